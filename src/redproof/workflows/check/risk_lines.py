"""The line that each risk belongs on, for annotations and SARIF."""

import functools
from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from redproof.git.tree import Tree
from redproof.languages.registry import language_of
from redproof.model.change import ChangeId
from redproof.model.test_ids import TestId
from redproof.model.trace import Trace
from redproof.project.tree_pair import TreePair

if TYPE_CHECKING:
    from redproof.model.events import SpecRead

FileAndLine = tuple[str, int]


def locate_risks(trace: Trace, trees: TreePair, spec: "SpecRead | None") -> None:
    """Set each risk's path and line. One of the whole change, or of no file, goes on the first changed definition."""
    places = {row.id: (ChangeId.parse(row.id).path, row.line or 1) for row in trace.changes}
    fallback = next(iter(places.values()), None) or next(((path, 1) for path in trees.changed_paths), None)
    places |= _places_in_the_spec(spec, trees.head)
    places |= _places_of_failures(trace)
    for risk in trace.risks:
        subject = risk.subject or ""
        if risk.line is not None:  # the judge knew the very line
            continue
        if place := places.get(subject) or _where_defined(TestId.parse(subject), trees) or fallback:
            risk.path, risk.line = place


def _places_of_failures(trace: Trace) -> Iterator[tuple[str, FileAndLine]]:
    for test in trace.tests:
        if test.result == "fails_on_new" and test.failure and test.failure.path == TestId.parse(test.id).path:
            yield test.id, (test.failure.path, test.failure.line)


def _where_defined(subject: TestId, trees: TreePair) -> FileAndLine | None:
    """Where a test or definition stands. For a deleted one, where it stood, as far as the file still reaches."""
    path, name = subject.path, ".".join(subject.names)
    holders = [tree for tree in (trees.head, trees.base) if path in tree]
    for tree in holders if name else ():
        lines = _lines_of_definitions(tree, path)
        if line := lines.get((name, "function")) or lines.get((name.rpartition(".")[0], "class")):
            last_line = holders[0].skim(path).rstrip().count(b"\n") + 1
            return path, min(line, last_line) if tree is trees.base else line
    return (path, 1) if holders else None


@functools.lru_cache(maxsize=8)
def _lines_of_definitions(tree: Tree, path: str) -> dict[tuple[str, str], int]:
    language = language_of(path)
    definitions = language.definitions(tree.skim(path)) if language else None
    return {(definition.name, definition.kind): definition.line for definition in definitions or ()}


def _places_in_the_spec(spec: "SpecRead | None", head: Tree) -> Iterator[tuple[str, FileAndLine]]:
    """The line of each criterion.

    It may be wrapped or marked up, so of the lines with its rarest word this takes the one that shares most with it.
    """
    if not spec or not spec.path or spec.path not in head:
        return
    yield "spec", (spec.path, 1)
    lines = [{*line.replace(":", " ").split(), *line.split()} for line in spec.text.split("\n")]
    lines_with = defaultdict(list)
    for index, line in enumerate(lines):
        for word in line:
            lines_with[word].append(index)
    for criterion in spec.criteria:
        words = [criterion.id, *criterion.text.split()]
        candidates = min(filter(None, map(lines_with.get, words)), key=len, default=[0])
        best = max(candidates, key=lambda index: len(lines[index].intersection(words)))
        yield criterion.id, (spec.path, best + 1)
