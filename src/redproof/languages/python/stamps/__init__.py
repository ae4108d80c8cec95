"""Digests of tests and code, which tell whether a recorded result still applies."""
