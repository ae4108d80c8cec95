"""Evidence that a code change does what it claims."""

__version__ = "0.2.0"
