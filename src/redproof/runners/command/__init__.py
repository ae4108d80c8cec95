"""Any command that writes JUnit XML. It cannot be told which tests to run, so every session runs them all."""
