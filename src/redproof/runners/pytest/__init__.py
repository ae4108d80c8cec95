"""Running pytest: in a snapshot for a check, or in the working tree for `redproof test`."""
