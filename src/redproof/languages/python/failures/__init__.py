"""What kind of failure an exception is, and what the failed check looked at."""
