"""redproof's own files: the cache, stored observations and temporary folders."""
