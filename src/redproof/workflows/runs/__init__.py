"""Runs and sessions: writing to the ledger, and bringing its records into a check."""
