"""Reading the JUnit XML that any runner can write."""
