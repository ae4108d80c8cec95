"""Snapshots of each side, and the workers that run tests in them."""
