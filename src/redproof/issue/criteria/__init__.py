"""Acceptance criteria, as people write them."""
