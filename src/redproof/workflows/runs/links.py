"""The links that `--ac` makes."""

from collections.abc import Mapping, Sequence

from redproof.model.errors import RedproofError
from redproof.model.events import Linked, SpecRead
from redproof.workflows.runs.resolve_id import Spelling
from redproof.workflows.runs.specs import criterion_named


def links_from(
    typed: Sequence[str], spec: SpecRead | None, spelling: Spelling, known: Mapping[str, str] | None = None
) -> list[Linked]:
    """`known` holds the full ids that a runner's report gave for ids as they were typed."""
    links = []
    for pair in typed:
        criterion, _, test = (part.strip() for part in pair.partition("="))
        if not criterion or not test or "::" in criterion:
            hint = "Write it as --ac AC-1=tests/test_x.py::test_y."
            raise RedproofError("usage", f"--ac {pair!r} is not CRITERION=TEST_ID", hint)
        if spec:
            criterion = criterion_named(criterion, (own.id for own in spec.criteria), "--ac")
        links.append(Linked(criterion=criterion, test=(known or {}).get(test) or spelling.of_link(test).id))
    return list(dict.fromkeys(links))
