"""What GitHub's events and a coding agent's hooks ask of a check."""
