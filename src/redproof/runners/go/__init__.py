"""`go test`: each package is compiled once for each side, and its test program is then run for every attempt."""
