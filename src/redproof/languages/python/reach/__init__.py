"""Which tests can reach a definition, judged from the source alone."""
