"""The Proof page's workflows: keeping what checks saw, judging it anew, and re-running tests."""
