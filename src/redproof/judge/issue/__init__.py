"""The rules for an issue's readiness, and for what a draft or a summary claims."""
