"""`redproof check`: plan what to run, run it, and hand the results to the judge."""
