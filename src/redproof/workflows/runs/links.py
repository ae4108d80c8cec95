"""The links that `--ac` makes."""

from collections.abc import Mapping, Sequence

from redproof.model.errors import RedproofError
from redproof.model.events import Linked, SpecRead
from redproof.workflows.runs.resolve_id import EXAMPLE_ID, IdResolver
from redproof.workflows.runs.specs import criterion_named


def links_from(
    typed: Sequence[str], spec: SpecRead | None, resolver: IdResolver, full_ids: Mapping[str, str] | None = None
) -> list[Linked]:
    """The links for pairs typed as `CRITERION=TEST_ID`. `full_ids` holds what a runner's report made of bare names."""
    links = []
    for pair in typed:
        criterion, _, test = (part.strip() for part in pair.partition("="))
        if not criterion or not test or "::" in criterion:
            hint = f"Write it as --ac AC-1={EXAMPLE_ID}."
            raise RedproofError("usage", f"--ac {pair!r} is not CRITERION=TEST_ID", hint)
        if spec:
            criterion = criterion_named(criterion, (listed.id for listed in spec.criteria), "--ac")
        links.append(Linked(criterion=criterion, test=(full_ids or {}).get(test) or resolver.resolve_link(test).id))
    return list(dict.fromkeys(links))
