"""What the languages that are read with tree-sitter share.

A language supplies three things. Its `Language` class imports them, and this package, only when they are used.

    Grammar       what is in one file, and how to write the few kinds of replacement text
    Layout        which files are tests, and which files an import leads to
    classify()    what a failure means, in a subclass of `TreeSitterAnalysis`
"""
