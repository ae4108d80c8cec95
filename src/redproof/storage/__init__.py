"""redproof's own files: the cache and temporary folders."""
