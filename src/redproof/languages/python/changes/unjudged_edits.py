"""Edits that need no witness and modify no test, and can still break one."""

from collections.abc import Collection, Iterator

from redproof.languages.python.syntax.statements import affected_names, differing, version_statements
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE, Change, Difference
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import is_change_log


def unjudged_edits(trees: PythonTrees, difference: Difference) -> Iterator[Change]:
    """Versions, and the documents and data files that were edited or removed."""
    for item in difference.not_judged:
        if "::" not in item.id and not item.id.endswith(".py"):
            is_document = item.why.is_prose
            # Nearly every fix edits the change log, and should not pay for a search.
            if item.why in (WhyNotJudged.REMOVED, WhyNotJudged.FORMATTING) or (
                is_document and not is_change_log(item.id)
            ):
                yield Change(path=item.id, kind="file", edit="modified", at_import=not is_document)
    ignored = {item.id for item in difference.not_judged if item.why == WhyNotJudged.IGNORED}
    for path in trees.product_paths:
        if path in trees.head and path in trees.base and path not in ignored and (modules := trees.modules(path)):
            gone, come = differing(version_statements(modules[0]), version_statements(modules[1]), typed=False)
            if names := affected_names(gone + come):
                yield Change(path=path, name=MODULE, kind="values", edit="modified", names=tuple(sorted(names)))


def edits_to_test_set_up(trees: PythonTrees, tried: Collection[str]) -> Iterator[Change]:
    """Test-side modules that do something else on import. Those in `tried` are imported by a changed test anyway."""
    for path in trees.test_paths:
        if path.endswith(".py") and path not in tried:
            modules = trees.modules(path)
            if not modules or differing(modules[0].own_statements(""), modules[1].own_statements(""), False) != (
                [],
                [],
            ):
                yield Change(path=path, name=MODULE, kind="values", edit="modified")
