"""Versions of the head with changes taken back: stubs, and single definitions undone."""
