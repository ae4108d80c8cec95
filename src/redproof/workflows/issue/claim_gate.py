"""Putting redproof's own findings and a draft's through the Claim Gate, and merging what comes out."""

from collections.abc import Callable, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from redproof.issue import setup_commands
from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.parser import free_ids
from redproof.judge.issue import quotes
from redproof.judge.issue.claim_gate import ClaimGate
from redproof.languages.registry import LANGUAGES
from redproof.model.issue import (
    BODY,
    TREE,
    CitableSource,
    CommandClaim,
    CriterionClaim,
    CriterionRow,
    Draft,
    FileClaim,
    FileRow,
    Setup,
)
from redproof.model.scan import Role
from redproof.project.roles import roles_of
from redproof.workflows.issue.comments import Discussion
from redproof.workflows.issue.likely_files import LikelyFiles

_LABEL_ORDER = ("EXPLICIT", "INFERRED", "AI-PROPOSED")
_Claim = TypeVar("_Claim", CriterionClaim, FileClaim, CommandClaim)


def gated_criteria(gate: ClaimGate, discussion: Discussion, draft: Draft) -> list[CriterionRow]:
    """The criteria of the issue and of the draft, without repeats, the best founded first."""
    rows = [gate.parsed_criterion(criterion, "EXPLICIT") for criterion in discussion.explicit]
    inferred = [gate.parsed_criterion(criterion, "INFERRED") for criterion in discussion.inferred]
    ids = free_ids([row.id for row in rows + inferred])
    for claim in _drafted(draft.criteria, CriterionClaim):
        row = gate.drafted_criterion(claim)
        if claim.text.strip() and not any(_repeats(row, earlier) for earlier in rows):
            rows.append(_completed(row, next(ids)))
    unconfirmed = [guess for guess in inferred if not any(row.quote and _repeats(row, guess) for row in rows)]
    return sorted(rows + unconfirmed, key=lambda row: _LABEL_ORDER.index(row.label))


def _drafted(entries: Sequence[_Claim | str] | None, from_text: Callable[[str], _Claim]) -> list[_Claim]:
    """One list of a draft as claims. A draft may give a claim as a bare string."""
    return [from_text(entry) if isinstance(entry, str) else entry for entry in entries or []]


def _completed(row: CriterionRow, criterion_id: str) -> CriterionRow:
    """A draft's criterion with its id, and with what its quote says of keeping things and of open questions."""
    quote = row.quote or ""
    keep = notations.asks_for_no_change(quote)
    return replace(row, id=criterion_id, keep=keep, open_question=filler.open_question_in(quote))


def _repeats(row: CriterionRow, earlier: CriterionRow) -> bool:
    if row.label == "EXPLICIT":
        return earlier.quote is not None and not quotes.uncarried_words(row.text, earlier.text)
    return earlier.label == row.label and earlier.text == row.text


def gated_files(
    gate: ClaimGate, likely: LikelyFiles, sources: Sequence[CitableSource], unlisted: list[str], draft: Draft
) -> tuple[list[FileRow], list[FileRow]]:
    """The product's files and the tests. Whoever names a file, its path decides which it is."""
    ids = {source.where: source.id for source in sources if source.kind == "file"}
    ours = [FileClaim(row.path, ids.get(row.path, TREE), row.why) for row in [*likely.files, *likely.tests]]
    ours += [FileClaim(path, BODY, "the issue names this file") for path in unlisted]
    drafted = _drafted(draft.files, FileClaim) + _drafted(draft.tests, FileClaim)
    rows: dict[str, FileRow] = {}
    for row in [*(gate.file(claim, "rules") for claim in ours), *(gate.file(claim, "draft") for claim in drafted)]:
        if row:
            rows.setdefault(row.path, row)
    return _product_and_tests(rows, {**roles_of(rows, LANGUAGES["python"].conventions), **likely.roles})


def _product_and_tests(rows: Mapping[str, FileRow], roles: Mapping[str, Role]) -> tuple[list[FileRow], list[FileRow]]:
    product, tests = [], []
    for path, row in rows.items():
        if roles[path] in ("test", "test_support"):
            tests.append(row)
        else:
            product.append(row)
    return product, tests


def gated_setup(gate: ClaimGate, documents: Sequence[CitableSource], draft: Draft) -> Setup:
    """The set-up commands that the project's documents give word for word."""
    ours = setup_commands.documented_commands([document for document in documents if document.kind == "document"])
    drafted = _drafted(draft.setup_commands, CommandClaim)
    rows = [*(gate.command(claim, "rules") for claim in ours), *(gate.command(claim, "draft") for claim in drafted)]
    commands = list({row.command: row for row in rows if row}.values())
    return Setup("DOCUMENTED" if commands else "UNKNOWN", commands)
