"""A summary's claims, held against the trace."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from redproof.model.change import ChangeId
from redproof.model.claims import ClaimRow
from redproof.model.test_ids import TestId
from redproof.model.trace import ChangeRow, Risk, TestRow


def with_findings(
    claim: ClaimRow, tests: Sequence[TestRow], changes: Sequence[ChangeRow], changed_paths: Collection[str]
) -> ClaimRow:
    """The claim, with what the trace knows of its subject."""
    if claim.found == "neither":
        return replace(claim, known="in neither tree")
    if claim.found == "base":
        return replace(claim, known="removed by this change")
    findings = Counter(_findings(TestId.parse(claim.subject), tests, changes))
    remarks = [claim.known] if claim.known else []
    if claim.kind == "file":
        remarks.append("changed" if claim.subject in changed_paths else "unchanged")
    elif not findings:
        remarks.append("exists, and was not run" if claim.kind == "test" else "exists, and is unchanged")
    remarks += [f"{finding} ({times})" if times > 1 else finding for finding, times in findings.items()]
    return replace(claim, known=", ".join(remarks).replace("_", " "))


def _findings(subject: TestId, tests: Sequence[TestRow], changes: Sequence[ChangeRow]) -> Iterator[str]:
    """The result of each test, and the status of each change, that is the subject or lies in it."""
    for test in tests:
        test_id = TestId.parse(test.id)
        if _is_part_of(subject, test_id.path, ".".join(test_id.names)):
            yield f"test {test.result}"
    for change in changes:
        change_id = ChangeId.parse(change.id)
        if _is_part_of(subject, change_id.path, change_id.name):
            yield f"change {change.status}"


def _is_part_of(subject: TestId, path: str, dotted_name: str) -> bool:
    """Whether a name in a file is the subject or lies in it. The subject may leave out enclosing classes."""
    if path != subject.path:
        return False
    return not subject.name or f".{'.'.join(subject.names)}." in f".{dotted_name}."


def false_claims(claims: Sequence[ClaimRow]) -> Iterator[Risk]:
    """A risk for each claim whose subject is in neither tree."""
    for claim in claims:
        if claim.found == "neither":
            yield Risk(
                kind="false_claim",
                subject=claim.subject,
                message=f"Line {claim.line} of the claims names this {claim.kind}, which is in neither tree.",
                hint="Correct the text, or add what it describes.",
            )
