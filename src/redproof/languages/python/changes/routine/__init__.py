"""The changes that need no witness, because they provably leave the behaviour alone or only reword a message.

Both versions of a changed definition are brought into a normal form. The change is routine if the two are then equal,
so a doubt anywhere leaves it an ordinary change. `comparison.find_routine` is the way in.

    What was renamed or moved?      guess_renames, check_renames, renamed_parameters
    What does each name mean?       canonical, renamed_locals
    The normal forms                unreachable, same_meaning, format_strings, wording
"""
