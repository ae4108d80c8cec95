"""Which tests a change adds, edits, moves or weakens. This is product code that reads tests; it holds none.

The modules, by the question that they answer:

    Which tests are there?              pytest_config, discovery, doctests
    Which of them changed?              changed_tests, edited_symbols, data_files
    What does a test check?             assertions, marker_assertions, test_inputs
    What became of an old test?         successors, weakening
"""
