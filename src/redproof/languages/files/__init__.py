"""Any other language, which redproof does not parse: each changed file is one change.

It serves the `command` runner, and the files that lie in no project.
"""
