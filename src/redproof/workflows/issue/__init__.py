"""`redproof issue` and ProofBench."""
