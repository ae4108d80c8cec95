"""The changed statements of a Python file, and the wrong versions of each that the tests should notice.

Start at `changed_statements`. It uses the others:

    outline.py     lists the statements of a function or scope, flat
    alignment.py   pairs the head's statements with the base's
    undo.py        takes one statement back, with whatever only works together with it
    faults.py      puts a small fault into one
    noise.py       what no test should have to hold, and faults that mean the same
    pragmas.py     what comments exempt
    harm.py        what steers a call that deletes, starts or sends something
"""
