"""Go: what its source says without being run."""
