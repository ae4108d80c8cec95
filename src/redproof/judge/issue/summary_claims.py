"""A summary's claims, held against the trace."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from redproof.model.claims import ClaimRow
from redproof.model.trace import ChangeRow, Risk, TestRow


def with_findings(
    claim: ClaimRow, tests: Sequence[TestRow], changes: Sequence[ChangeRow], changed_paths: Collection[str]
) -> ClaimRow:
    """The claim, with what the trace knows of its subject."""
    if claim.found == "neither":
        return replace(claim, known="in neither tree")
    if claim.found == "base":
        return replace(claim, known="removed by this change")
    seen = [f"test {test.result}" for test in tests if _is_part(test.id, claim.subject)]
    seen += [f"change {change.status}" for change in changes if _is_part(change.id, claim.subject)]
    if claim.kind == "file":
        state = ["changed" if claim.subject in changed_paths else "unchanged"]
    else:
        state = [] if seen else ["exists, and was not run" if claim.kind == "test" else "exists, and is unchanged"]
    tally = [finding + f" ({times})" * (times > 1) for finding, times in Counter(seen).items()]
    return replace(claim, known=", ".join([*filter(None, [claim.known]), *state, *tally]).replace("_", " "))


def _is_part(row_id: str, subject: str) -> bool:
    path, _, name = row_id.partition("::")
    wanted_path, _, wanted = subject.partition("::")
    own, wanted = (f".{text.partition('[')[0].replace('::', '.')}." for text in (name, wanted))
    return path == wanted_path and (wanted == ".." or wanted in own)


def false_claims(claims: Sequence[ClaimRow]) -> Iterator[Risk]:
    for claim in claims:
        if claim.found == "neither":
            yield Risk(
                kind="false_claim",
                subject=claim.subject,
                message=f"Line {claim.line} of the claims names this {claim.kind}, which is in neither tree.",
                hint="Correct the text, or add what it describes.",
            )
