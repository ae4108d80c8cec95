"""How projects in one language name their files, and how its errors look in a text."""

from msgspec import Struct


class Conventions(Struct, kw_only=True, frozen=True):
    """A language's naming habits, for rules that see only paths and text. The examples are Python's."""

    source_suffix: str  # `.py`
    type_stub_suffix: str  # `.pyi`
    generated_endings: tuple[str, ...]  # of source files that a tool writes: `_pb2.py`
    package_marker: str  # the file that makes its folder a package: `__init__.py`
    common_file_names: frozenset[str]  # names that stand for a kind of file, which any project may have: `manage.py`

    test_name_pattern: str  # a regular expression for test files' names, beyond `test_*` and `*_test`
    test_set_up_file: str  # supports tests wherever it lies: `conftest.py`
    test_tools: tuple[str, ...]  # what runs tests, the usual one first: `pytest`

    main_manifests: tuple[str, ...]  # the files that describe a project, the most telling first
    other_manifests: tuple[str, ...]  # globs for lock files, lists of requirements and the like
    tooling: tuple[str, ...]  # globs for the settings of development tools

    frame_patterns: tuple[str, ...]  # regular expressions for a traceback's frame, with groups `path` and `function`
    traceback_heading_pattern: str  # a regular expression for the lines that introduce a traceback
    builtin_names: frozenset[str]  # what the language itself defines: `KeyError`
