"""Issues and specs: their criteria, the files they concern, set-up commands, and GitHub."""
