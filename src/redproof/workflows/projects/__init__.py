"""The projects of a repository: finding them, and giving each changed file to the one that has to judge it."""
