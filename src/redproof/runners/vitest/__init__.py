"""Vitest."""
