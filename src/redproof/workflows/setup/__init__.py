"""`redproof init`."""
