"""Versions of the head with changes taken back: stubs, and single definitions undone.

Start at `stubs`, which the rest of redproof calls. It works in two stages.

1. `aligned_base` rewrites the base so that it differs from the head only where behaviour may. `moved_files`, `renames`
   and `moved_definitions` do that, in this order, and `match_functions` finds each new function's predecessor.
2. `revert_file` rewrites a file of the head. `put_back` places the base's statements in it, and `revert_function`
   gives each changed function its old body (`restore_function`, `adapt_calls`) or an empty one (`empty_function`).

Throughout, `old` is the base's version of a thing and `new` is the head's.
"""
