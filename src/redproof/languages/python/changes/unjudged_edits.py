"""Edits that need no witness and modify no test, and can still break one.

    before                  after
    __version__ = "1.0"     __version__ = "1.1"

This needs no test of its own, but `assert user_agent() == "post/1.0"` now fails. So each such edit is returned as a
`Change`, only to find the tests that it reaches.
"""

from collections.abc import Collection, Iterator

from redproof.languages.python.syntax.statements import affected_names, statement_edits, version_statements
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE, Change, ChangeId, Difference
from redproof.model.trace import NotJudged, WhyNotJudged
from redproof.project.paths import is_change_log


def unjudged_edits(trees: PythonTrees, difference: Difference) -> Iterator[Change]:
    """The documents and data files that were edited or removed, and the edited versions."""
    for item in difference.not_judged:
        if _is_a_file_that_tests_may_read(item):
            yield Change(path=item.id, kind="file", edit="modified", at_import=not item.why.is_prose)
    ignored = {item.id for item in difference.not_judged if item.why == WhyNotJudged.IGNORED}
    for path in trees.product_paths:
        if path in trees.head and path in trees.base and path not in ignored:
            if names := _edited_version_names(trees, path):
                yield Change(path=path, name=MODULE, kind="values", edit="modified", names=tuple(sorted(names)))


def _is_a_file_that_tests_may_read(item: NotJudged) -> bool:
    if ChangeId.parse(item.id).name or item.id.endswith(".py"):
        return False
    if item.why in (WhyNotJudged.REMOVED, WhyNotJudged.FORMATTING):
        return True
    # Nearly every fix edits the change log, and should not pay for a search.
    return item.why.is_prose and not is_change_log(item.id)


def _edited_version_names(trees: PythonTrees, path: str) -> set[str]:
    modules = trees.modules(path)
    if not modules:
        return set()
    old, new = modules
    edits = statement_edits(version_statements(old), version_statements(new), typed=False)
    return affected_names(edits.removed + edits.added)


def edits_to_test_set_up(trees: PythonTrees, tried: Collection[str]) -> Iterator[Change]:
    """The test-side modules that now do something else on import.

    Those in `tried` are left out, since a changed test imports them anyway.
    """
    for path in trees.test_paths:
        if path.endswith(".py") and path not in tried and _may_differ_on_import(trees, path):
            yield Change(path=path, name=MODULE, kind="values", edit="modified")


def _may_differ_on_import(trees: PythonTrees, path: str) -> bool:
    modules = trees.modules(path)
    if not modules:
        return True
    old, new = modules
    return not statement_edits(old.own_statements(""), new.own_statements(""), typed=False).is_empty
