"""What the probe's facts say that a run touched of the change."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from redproof.interfaces.side import Side
from redproof.model.observation import Footprint
from redproof.runners.pytest.build_products import is_compiled
from redproof.runners.pytest.events import Fact
from redproof.runners.pytest.probe.events import FactKind


def footprint_of(facts: Collection[Fact], side: Side, is_traced: bool) -> Footprint:
    lines = _lines_by_path(facts)
    changes_that_ran = {
        span.change
        for path, numbers in lines.items()
        for span in side.spans.get(path, ())
        if not numbers.isdisjoint(range(span.first, span.last + 1))
    }
    kinds = {fact.kind for fact in facts}
    return Footprint(
        ran=frozenset(changes_that_ran),
        lines=lines,
        loaded=frozenset(fact.path for fact in facts if fact.kind is FactKind.LOADED),
        test_files=used_test_files(facts),
        read_source=FactKind.READ in kinds,
        complete=is_traced and FactKind.GAP not in kinds,
    )


def used_test_files(facts: Iterable[Fact]) -> frozenset[str]:
    return frozenset(fact.path for fact in facts if fact.kind is FactKind.TEST_FILE)


def is_import(fact: Fact) -> bool:
    """Whether a watched module was imported, as opposed to a data file being opened."""
    return fact.kind is FactKind.LOADED and (fact.path.endswith(".py") or is_compiled(fact.path))


def outlasts_its_test(fact: Fact) -> bool:
    """Whether it also holds for later tests in the same process: what one test imported stays imported.

    Stray code does not: a child's is gone with the child, and the probe ends a session that has run any itself.
    """
    return fact.kind is FactKind.BORROWED or is_import(fact)


def _lines_by_path(facts: Iterable[Fact]) -> dict[str, frozenset[int]]:
    lines = defaultdict(set)
    for fact in facts:
        if fact.kind is FactKind.LINE:
            lines[fact.path].add(fact.line)
    return {path: frozenset(numbers) for path, numbers in lines.items()}
