"""Each use of redproof from start to end: gather the facts, then have them judged."""
