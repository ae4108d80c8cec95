"""The Proof page's text, diffs and self-contained file."""
