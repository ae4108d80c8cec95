"""Runs inside the project's interpreter (Python 3.9+, pytest 7+), with only the standard library and pytest."""
