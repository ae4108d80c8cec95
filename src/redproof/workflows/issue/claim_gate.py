"""Putting redproof's own findings and a draft's through the Claim Gate, and merging what comes out."""

from collections.abc import Sequence

from msgspec.structs import replace

from redproof.issue import setup_commands
from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.parser import free_ids
from redproof.judge.issue import quotes
from redproof.judge.issue.claim_gate import ClaimGate
from redproof.languages.registry import DEFAULT_LANGUAGE
from redproof.model.issue import (
    BODY,
    TREE,
    CommandClaim,
    CriterionClaim,
    CriterionRow,
    Draft,
    FileClaim,
    FileRow,
    Setup,
    Source,
)
from redproof.project.roles import roles_of
from redproof.workflows.issue.comments import Discussion
from redproof.workflows.issue.likely_files import Likely


def gated_criteria(gate: ClaimGate, discussion: Discussion, draft: Draft) -> list[CriterionRow]:
    rows = [gate.found_criterion(criterion, "EXPLICIT") for criterion in discussion.explicit]
    inferred = [gate.found_criterion(criterion, "INFERRED") for criterion in discussion.inferred]
    ids = free_ids([row.id for row in rows + inferred])
    for entry in draft.criteria or []:
        claim = CriterionClaim(entry) if isinstance(entry, str) else entry
        row = gate.drafted_criterion(claim)
        if claim.text.strip() and not any(_repeats(row, earlier) for earlier in rows):
            undecided = filler.open_question_in(row.quote or "")
            rows.append(
                replace(row, id=next(ids), keep=notations.asks_for_no_change(row.quote or ""), open_question=undecided)
            )
    order = ("EXPLICIT", "INFERRED", "AI-PROPOSED")
    unconfirmed = [guess for guess in inferred if not any(row.quote and _repeats(row, guess) for row in rows)]
    return sorted(rows + unconfirmed, key=lambda row: order.index(row.label))


def _repeats(row: CriterionRow, earlier: CriterionRow) -> bool:
    if row.label == "EXPLICIT":
        return earlier.quote is not None and not quotes.uncarried_words(row.text, earlier.text)
    return earlier.label == row.label and earlier.text == row.text


def gated_files(
    gate: ClaimGate, likely: Likely, sources: Sequence[Source], unlisted: list[str], draft: Draft
) -> tuple[list[FileRow], list[FileRow]]:
    """The product's files and the tests. Whoever names a file, its path decides which it is."""
    ids = {source.where: source.id for source in sources if source.kind == "file"}
    ours = [FileClaim(row.path, ids.get(row.path, TREE), row.why) for row in [*likely.files, *likely.tests]]
    ours += [FileClaim(path, BODY, "the issue names this file") for path in unlisted]
    drafted = [
        FileClaim(entry) if isinstance(entry, str) else entry for entry in [*(draft.files or []), *(draft.tests or [])]
    ]
    rows: dict[str, FileRow] = {}
    for row in [*(gate.file(claim, "rules") for claim in ours), *(gate.file(claim, "draft") for claim in drafted)]:
        if row:
            rows.setdefault(row.path, row)
    roles = {**roles_of(rows, DEFAULT_LANGUAGE.conventions), **likely.roles}
    tests = {path for path in rows if roles[path] in ("test", "test_support")}
    return [row for row in rows.values() if row.path not in tests], [row for row in rows.values() if row.path in tests]


def gated_setup(gate: ClaimGate, documents: Sequence[Source], draft: Draft) -> Setup:
    ours = setup_commands.documented_commands([document for document in documents if document.kind == "document"])
    drafted = [CommandClaim(entry) if isinstance(entry, str) else entry for entry in draft.setup_commands or []]
    rows = [*(gate.command(claim, "rules") for claim in ours), *(gate.command(claim, "draft") for claim in drafted)]
    commands = list({row.command: row for row in rows if row}.values())
    return Setup("DOCUMENTED" if commands else "UNKNOWN", commands)
