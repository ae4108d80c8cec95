"""The line that each risk belongs on."""

from collections import defaultdict
from collections.abc import Iterator
from typing import TYPE_CHECKING

from redproof.languages.python.trees import PythonTrees
from redproof.model.trace import Risk, Trace

if TYPE_CHECKING:
    from redproof.model.events import SpecRead

Line = tuple[str, int]


def locate_risks(trace: Trace, trees: PythonTrees, spec: "SpecRead | None") -> None:
    """A risk of the whole change, or of something that is in no file, goes on the first changed definition."""
    known: dict[str, Line] = {row.id: (row.id.partition("::")[0], row.line or 1) for row in trace.changes}
    fallback = next(iter(known.values()), None) or next(((path, 1) for path in trees.changed_paths), None)
    if spec and spec.path and spec.path in trees.head:
        known["spec"] = spec.path, 1
        known |= {criterion: (spec.path, line) for criterion, line in _lines_of_criteria(spec)}
    failures = {test.id: test.failure for test in trace.tests if test.result == "fails_on_new"}
    for risk in trace.risks:
        failure = failures.get(risk.subject or "")
        if failure and failure.path == str(risk.subject).partition("::")[0]:
            risk.path, risk.line = failure.path, failure.line
        elif found := known.get(risk.subject or "") or _definition(risk, trees) or fallback:
            risk.path, risk.line = found


def _definition(risk: Risk, trees: PythonTrees) -> Line | None:
    """Where the subject is defined. For a deleted one, where it was."""
    path, _, name = (risk.subject or "").partition("::")
    name = name.partition("[")[0].replace("::", ".")
    holders = [tree for tree in (trees.head, trees.base) if path in tree]
    for tree in holders if name and path.endswith(".py") else ():
        module = trees.module(tree, path)
        if module and (nodes := module.functions.get(name) or module.classes.get(name.rpartition(".")[0])):
            last_line = (holders[0].read(path) or b"").rstrip().count(b"\n") + 1 if tree is trees.base else None
            return path, min(nodes[-1].lineno, last_line or nodes[-1].lineno)
    return (path, 1) if holders else None


def _lines_of_criteria(spec: "SpecRead") -> Iterator[tuple[str, int]]:
    """Of the lines with a criterion's rarest word, the one that shares most with it: it may be wrapped or marked up."""
    lines = [{*line.replace(":", " ").split(), *line.split()} for line in spec.text.split("\n")]
    holding = defaultdict(list)
    for index, line in enumerate(lines):
        for word in line:
            holding[word].append(index)
    for criterion in spec.criteria:
        words = [criterion.id, *criterion.text.split()]
        candidates = min(filter(None, map(holding.get, words)), key=len, default=[0])
        yield criterion.id, max(candidates, key=lambda index: len(lines[index].intersection(words))) + 1
