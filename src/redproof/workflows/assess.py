"""Assessing an issue: gather facts, put every statement through the Claim Gate, then judge."""

from collections.abc import Iterator, Sequence
from itertools import count

from msgspec.structs import replace

from redproof.issue import advice, setup_commands
from redproof.issue.criteria import filler, notations
from redproof.issue.criteria.parser import free_ids
from redproof.issue.mentions import mentions_in
from redproof.issue.ranking.clues import clues_in
from redproof.issue.reading import decode
from redproof.judge import quotes
from redproof.judge.claim_gate import ClaimGate, Evidence
from redproof.judge.named_paths import PathIndex
from redproof.judge.readiness import readiness, status_of_tests
from redproof.model.issue import (
    BODY,
    TREE,
    Assessment,
    CommandClaim,
    CriterionClaim,
    CriterionRow,
    Draft,
    FileClaim,
    FileRow,
    Issue,
    Scan,
    Setup,
    Source,
    SourceRow,
)
from redproof.model.scan import Files
from redproof.source.roles import roles_of
from redproof.workflows.discussion import Discussion, read_discussion
from redproof.workflows.likely_files import Likely, likely_files

_MANIFESTS = ("pyproject.toml", "setup.cfg", "setup.py", "package.json", "Cargo.toml", "go.mod")
_MOST_ABSENT_PATHS = 5


def assess(issue: Issue, files: Files, draft: Draft | None = None) -> Assessment:
    discussion = read_discussion(issue)
    documents = _documents(files)
    own_words = "\n".join(source.text for source in discussion.sources[1:] if source.kind != "bystander")
    likely = likely_files(clues_in(issue.title, own_words), files)
    sources = [*discussion.sources, *_repository_sources(files, documents, likely)]
    gate = ClaimGate(
        Evidence(
            sources={source.id: source for source in sources},
            requests={name: text.asking_text if draft else "" for name, text in discussion.documents.items()},
            documented={
                text.id: {code for _, code in setup_commands.code_in(text.text)}
                for text in documents
                if text.kind == "document"
            },
            paths=files.paths,
            listing_is_complete=not files.gaps,
        )
    )
    draft = draft or Draft()
    criteria = _criteria(gate, discussion, draft)
    absent = _absent_paths(issue, files)
    product, tests = _files(gate, likely, sources, absent if files.gaps else [], draft)
    setup = _setup(gate, documents, draft)
    audit = gate.audit()

    gaps = list(dict.fromkeys([*files.gaps, *issue.gaps, *files.read_failures]))
    verdict, reason = readiness(criteria, issue.state == "closed", gaps)
    unrejected = [] if files.gaps else [path for path in absent if all(path not in r.value for r in audit.rejected)]
    return Assessment(
        verdict=verdict,
        reason=reason,
        title=issue.title,
        url=issue.url,
        criteria=criteria,
        files=product,
        tests=tests,
        test_status=status_of_tests("test" in likely.roles.values(), not files.gaps),
        setup=setup,
        claim_gate_audit=audit,
        questions=advice.questions_for(issue, criteria, product, discussion.documents[BODY].empty_headings()),
        warnings=[
            *advice.warnings_for(issue, sources),
            *discussion.notes,
            *(f"The scan is incomplete: {gap}." for gap in gaps),
            *(f"The issue names `{path}`, which is not among the scanned files." for path in unrejected),
            *files.notes,
        ],
        scan=Scan(
            origin=files.origin,
            complete=not gaps,
            files_listed=len(files.paths),
            files_read=len(likely.read.union(document.where for document in documents)),
            gaps=gaps,
        ),
        sources=[SourceRow(source.id, source.where) for source in sources],
    )


def _documents(files: Files) -> list[Source]:
    """The guides and the manifest. One with no fixed id has a `file-N`."""
    numbered_ids = (f"file-{number}" for number in count(1))
    documents = [
        Source(source_id or next(numbered_ids), "document", path, text)
        for path, source_id in setup_commands.guides_among(files.paths)
        if (content := files.read(path)) is not None and (text := decode(content)) is not None
    ]
    manifest = next((name for name in _MANIFESTS if name in files.paths), None)
    if manifest and (content := files.read(manifest)) is not None:
        documents.append(Source("manifest", "file", manifest, decode(content) or ""))
    return documents


def _repository_sources(files: Files, documents: list[Source], likely: Likely) -> Iterator[Source]:
    if files.paths or not files.gaps:
        yield Source(TREE, "tree", f"the list of files in {files.origin}")
    yield from documents
    first = 1 + sum(document.id.startswith("file-") for document in documents)
    read = [row.path for row in [*likely.files, *likely.tests] if row.path in likely.read]
    yield from (Source(f"file-{number}", "file", path) for number, path in enumerate(read, first))


def _criteria(gate: ClaimGate, discussion: Discussion, draft: Draft) -> list[CriterionRow]:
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


def _absent_paths(issue: Issue, files: Files) -> list[str]:
    """Paths that the issue names as the project's, and that the listing lacks."""
    index = PathIndex(files.paths)
    mentions = [mention for mention in mentions_in(issue.body) if "/" in mention.path]
    absent = [m.path for m in mentions if not index.files_meant(m.path) and index.is_meant_as_ours(m)]
    return list(dict.fromkeys(absent))[:_MOST_ABSENT_PATHS]


def _files(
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
    roles = {**roles_of(rows), **likely.roles}
    tests = {path for path in rows if roles[path] in ("test", "test_support")}
    return [row for row in rows.values() if row.path not in tests], [row for row in rows.values() if row.path in tests]


def _setup(gate: ClaimGate, documents: Sequence[Source], draft: Draft) -> Setup:
    ours = setup_commands.documented_commands([document for document in documents if document.kind == "document"])
    drafted = [CommandClaim(entry) if isinstance(entry, str) else entry for entry in draft.setup_commands or []]
    rows = [*(gate.command(claim, "rules") for claim in ours), *(gate.command(claim, "draft") for claim in drafted)]
    commands = list({row.command: row for row in rows if row}.values())
    return Setup("DOCUMENTED" if commands else "UNKNOWN", commands)
