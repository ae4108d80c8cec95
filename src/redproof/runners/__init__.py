"""Running tests. Each test runner has a package, listed in `registry`."""
