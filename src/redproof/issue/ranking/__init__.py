"""Which files an issue concerns."""
