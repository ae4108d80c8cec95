"""Which tests can reach a definition, judged from the source alone.

The search starts at a changed function and walks back through the code that uses it, until it arrives at tests:

    cart.py::total  <-- call --  cart.py::checkout  <-- import --  test_cart.py::test_checkout

`find_tests.reach_of` is the way in. The modules, in the order in which they build on each other:

    What is in one file?        outline, references, build_outline, outline_cache
    What does a name mean?      find_module, resolver, fixture_scope
    Who uses a symbol?          links, code_links, string_links, implicit_calls, grep, namesakes, callers
    Which tests get there?      liveness, rank_tests, starting_points, dynamic_lookups, find_tests
"""
