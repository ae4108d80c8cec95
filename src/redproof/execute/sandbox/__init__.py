"""`--sandbox`: running the project's code inside bubblewrap."""
