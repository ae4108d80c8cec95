"""The ledger: append-only events in SQLite, each chained to the one before."""
