"""An issue, the statements made about it, and the answer of `redproof issue`."""

from typing import Literal

from msgspec import Struct

Readiness = Literal["ACTIONABLE", "CLARIFY FIRST", "EVIDENCE-LIMITED"]
TestStatus = Literal["TEST EVIDENCE FOUND", "NO TEST EVIDENCE FOUND IN SCANNED FILES", "SCAN INCOMPLETE / UNKNOWN"]
Confirmation = Literal["VERIFIED", "UNVERIFIED"]
CriterionLabel = Literal["EXPLICIT", "INFERRED", "AI-PROPOSED"]
ClaimOrigin = Literal["rules", "draft"]
EXIT_CODES: dict[Readiness, int] = {"ACTIONABLE": 0, "CLARIFY FIRST": 1, "EVIDENCE-LIMITED": 2}
TITLE, BODY, TREE = "issue-title", "issue-body", "repo-tree"


class Comment(Struct, kw_only=True, forbid_unknown_fields=True):
    """A comment on an issue, and its writer's standing. Only the issue's author and maintainers can add criteria."""

    body: str
    role: Literal["author", "maintainer", "other"] = "other"


class Issue(Struct, kw_only=True, forbid_unknown_fields=True):
    """An issue as it was read. Comment N of `comments`, counted from 1, is the source `comment-N`."""

    title: str = ""
    body: str = ""
    url: str | None = None
    state: Literal["open", "closed"] = "open"
    comments: list[Comment] = []
    assignees: list[str] = []
    linked_pull_requests: list[str] = []
    is_pull_request: bool = False
    gaps: list[str] = []  # parts of the discussion that could not be read
    notes: list[str] = []


class Criterion(Struct, kw_only=True, frozen=True):
    """An acceptance criterion found in a text. `quote` stands in that text, from `line` on."""

    id: str
    text: str
    quote: str
    context: str = ""  # the captions above it and the headings of its table, which `text` may repeat
    source_id: str
    line: int
    keep: bool = False  # it asks that something stays as it is
    tests: tuple[str, ...] = ()  # full test ids written on it
    open_question: str | None = None


class CitableSource(Struct, frozen=True):
    """A text that was fetched, and that statements may cite."""

    id: str
    kind: Literal["issue", "comment", "bystander", "document", "file", "tree"]
    where: str  # its path, or a description such as "the title"
    text: str = ""


class CriterionClaim(Struct):
    """A criterion that a draft proposes, with the quote that is to support it."""

    text: str
    quote: str | None = None
    source_id: str | None = None


class FileClaim(Struct):
    """A file that is said to concern the issue, before the Claim Gate has checked it."""

    path: str
    source_id: str | None = None
    why: str | None = None


class CommandClaim(Struct):
    """A command that is said to set the project up, before the Claim Gate has checked it."""

    command: str
    source_id: str | None = None


class Draft(Struct):
    """An analysis written elsewhere. Any other field, such as a verdict or a label, is ignored."""

    criteria: list[CriterionClaim | str] | None = None
    files: list[FileClaim | str] | None = None
    tests: list[FileClaim | str] | None = None
    setup_commands: list[CommandClaim | str] | None = None


class CriterionRow(Struct, kw_only=True):
    """A criterion as reported. `quote` is null where none holds; `source_id`, where no fetched source was cited."""

    id: str
    text: str
    label: CriterionLabel
    quote: str | None
    source_id: str | None
    source_label: Confirmation
    origin: ClaimOrigin
    keep: bool = False
    tests: list[str] = []
    open_question: str | None = None


class FileRow(Struct, kw_only=True):
    """A likely file as reported. `label` says whether the file exists, not whether it needs the change."""

    path: str
    label: Confirmation
    why: str
    source_id: str | None
    source_label: Confirmation
    origin: ClaimOrigin


class CommandRow(Struct, frozen=True):
    command: str
    source_id: str


class Setup(Struct):
    """The commands that the project's documents give for setting it up."""

    label: Literal["DOCUMENTED", "UNKNOWN"]
    commands: list[CommandRow]


class Rejection(Struct, frozen=True):
    """A statement that did not pass the Claim Gate."""

    kind: Literal["path", "source_id", "quote", "command"]
    value: str
    reason: str
    origin: ClaimOrigin


class Audit(Struct, kw_only=True):
    """What the Claim Gate rejected."""

    rejected_paths_count: int
    rejected_source_ids_count: int
    rejected_quotes_count: int
    rejected_commands_count: int
    rejected: list[Rejection]


class SourceRow(Struct):
    id: str
    where: str


class Scan(Struct, kw_only=True):
    """What was looked at. No statement reaches further."""

    origin: str
    complete: bool
    files_listed: int
    files_read: int
    gaps: list[str] = []


class Assessment(Struct, kw_only=True):
    """The answer of `redproof issue`."""

    version: Literal[1] = 1
    verdict: Readiness
    reason: str
    title: str
    url: str | None
    criteria: list[CriterionRow]
    files: list[FileRow]
    tests: list[FileRow]
    test_status: TestStatus
    setup: Setup
    claim_gate_audit: Audit
    questions: list[str]
    warnings: list[str]
    scan: Scan
    sources: list[SourceRow]
