"""`redproof audit`: a check of every commit in a range, on this machine or on a cluster."""
