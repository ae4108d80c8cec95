"""Parsing Python files, comparing their parts, and writing them back."""
