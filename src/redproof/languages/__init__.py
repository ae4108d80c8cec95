"""What source code says without being run. Each language has a package, listed in `registry`."""
