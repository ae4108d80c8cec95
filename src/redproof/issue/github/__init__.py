"""Reading issues and files through the GitHub REST API. Nothing here writes to GitHub."""
