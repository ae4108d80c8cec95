"""Assessing an issue: gather facts, put every statement through the Claim Gate, then judge."""

from collections.abc import Iterator
from itertools import count

from redproof.issue import advice, setup_commands
from redproof.issue.mentions import mentions_in
from redproof.issue.ranking.clues import clues_in
from redproof.judge.issue.claim_gate import ClaimGate, FetchedEvidence
from redproof.judge.issue.named_paths import PathIndex
from redproof.judge.issue.readiness import readiness, status_of_tests
from redproof.languages.registry import LANGUAGES
from redproof.model.issue import (
    BODY,
    TREE,
    Assessment,
    Audit,
    CitableSource,
    Draft,
    Issue,
    Scan,
    SourceRow,
)
from redproof.model.scan import Files
from redproof.system.text import decode
from redproof.workflows.issue.claim_gate import gated_criteria, gated_files, gated_setup
from redproof.workflows.issue.comments import Discussion, read_discussion
from redproof.workflows.issue.likely_files import LikelyFiles, likely_files

_MANIFESTS = (*LANGUAGES["python"].conventions.main_manifests, "package.json", "Cargo.toml", "go.mod")
_MOST_ABSENT_PATHS = 5


def assess(issue: Issue, files: Files, draft: Draft | None = None) -> Assessment:
    """Whether the issue is ready to work on, with its criteria, likely files and set-up commands."""
    discussion = read_discussion(issue)
    documents = _documents(files)
    likely = likely_files(clues_in(issue.title, discussion.trusted_text, LANGUAGES["python"].conventions), files)
    sources = [*discussion.sources, *_repository_sources(files, documents, likely)]
    gate = ClaimGate(_evidence(sources, discussion, files, with_requests=draft is not None))
    draft = draft or Draft()
    criteria = gated_criteria(gate, discussion, draft)
    absent = _absent_paths(issue, files)
    product, tests = gated_files(gate, likely, sources, absent if files.gaps else [], draft)
    setup = gated_setup(gate, documents, draft)
    audit = gate.audit()

    gaps = list(dict.fromkeys([*files.gaps, *issue.gaps, *files.read_failures]))
    verdict, reason = readiness(criteria, issue.state == "closed", gaps)
    unreported = [] if files.gaps else _not_rejected(absent, audit)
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
            *([advice.UNCLOSED_COMMENT] if discussion.documents[BODY].is_cut_short() else []),
            *(f"The scan is incomplete: {gap}." for gap in gaps),
            *(f"The issue names `{path}`, which is not among the scanned files." for path in unreported),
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


def _not_rejected(paths: list[str], audit: Audit) -> list[str]:
    """The paths that the audit does not report already."""
    return [path for path in paths if all(path not in rejection.value for rejection in audit.rejected)]


def _evidence(
    sources: list[CitableSource], discussion: Discussion, files: Files, with_requests: bool
) -> FetchedEvidence:
    """What the gate checks against. Only a draft needs the requests' text, which takes a second pass to get."""
    guides = [source for source in sources if source.kind == "document"]
    return FetchedEvidence(
        sources={source.id: source for source in sources},
        requests={name: text.asking_text if with_requests else "" for name, text in discussion.documents.items()},
        documented={guide.id: {code for _, code in setup_commands.code_in(guide.text)} for guide in guides},
        paths=files.paths,
        listing_is_complete=not files.gaps,
    )


def _documents(files: Files) -> list[CitableSource]:
    """The guides and the manifest. One with no fixed id has a `file-N`."""
    numbered_ids = (f"file-{number}" for number in count(1))
    documents = [
        CitableSource(source_id or next(numbered_ids), "document", path, text)
        for path, source_id in setup_commands.guides_among(files.paths)
        if (content := files.read(path)) is not None and (text := decode(content)) is not None
    ]
    manifest = next((name for name in _MANIFESTS if name in files.paths), None)
    if manifest and (content := files.read(manifest)) is not None:
        documents.append(CitableSource("manifest", "file", manifest, decode(content) or ""))
    return documents


def _repository_sources(files: Files, documents: list[CitableSource], likely: LikelyFiles) -> Iterator[CitableSource]:
    """What may be cited of the repository: its listing, its documents, and the likely files that were read."""
    if files.paths or not files.gaps:
        yield CitableSource(TREE, "tree", f"the list of files in {files.origin}")
    yield from documents
    first = 1 + sum(document.id.startswith("file-") for document in documents)
    read = [row.path for row in [*likely.files, *likely.tests] if row.path in likely.read]
    yield from (CitableSource(f"file-{number}", "file", path) for number, path in enumerate(read, first))


def _absent_paths(issue: Issue, files: Files) -> list[str]:
    """Paths that the issue names as the project's, and that the listing lacks."""
    index = PathIndex(files.paths, LANGUAGES["python"].conventions)
    mentions = [mention for mention in mentions_in(issue.body, LANGUAGES["python"].conventions) if "/" in mention.path]
    absent = [
        mention.path for mention in mentions if not index.files_meant(mention.path) and index.is_meant_as_ours(mention)
    ]
    return list(dict.fromkeys(absent))[:_MOST_ABSENT_PATHS]
