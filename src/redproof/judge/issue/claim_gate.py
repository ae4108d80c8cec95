"""The Claim Gate. Every statement about an issue passes here, whoever made it, and gets its label here alone."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from posixpath import normpath

from redproof.judge.issue import quotes
from redproof.model.issue import (
    TREE,
    Audit,
    CitableSource,
    ClaimOrigin,
    CommandClaim,
    CommandRow,
    Confirmation,
    Criterion,
    CriterionClaim,
    CriterionLabel,
    CriterionRow,
    FileClaim,
    FileRow,
    Rejection,
)


@dataclass(frozen=True)
class FetchedEvidence:
    """All that was fetched, against which claims are checked."""

    sources: Mapping[str, CitableSource]
    requests: Mapping[str, str]  # id of a source that may state criteria -> the part of it that asks for something
    documented: Mapping[str, Collection[str]]  # document id -> its lines of code
    paths: Collection[str]
    listing_is_complete: bool


class ClaimGate:
    """Checks claims against the evidence. Each method returns what may be shown, and notes the rest in the audit."""

    def __init__(self, evidence: FetchedEvidence) -> None:
        self._evidence = evidence
        self._rejected: list[Rejection] = []

    def parsed_criterion(self, criterion: Criterion, label: CriterionLabel) -> CriterionRow:
        """The row for a criterion that redproof's rules read or inferred. Its quote must be exact."""
        source_id = self._checked_source_id(criterion.source_id, "rules")
        is_in_source = (
            source_id in self._evidence.requests and criterion.quote in self._evidence.sources[source_id or ""].text
        )
        holds = is_in_source and not quotes.uncarried_words(criterion.text, f"{criterion.context} {criterion.quote}")
        if not holds:
            self._rejected.append(
                Rejection("quote", criterion.quote, "it does not carry the criterion in its source", "rules")
            )
        return CriterionRow(
            id=criterion.id,
            text=criterion.text,
            label=label if holds else "INFERRED",
            quote=criterion.quote if holds else None,
            source_id=source_id,
            source_label=_confirmation(source_id is not None),
            origin="rules",
            keep=criterion.keep,
            tests=list(criterion.tests),
            open_question=criterion.open_question,
        )

    def drafted_criterion(self, claim: CriterionClaim) -> CriterionRow:
        """The row for a draft's criterion: EXPLICIT if its quote carries it, or else AI-PROPOSED."""
        source_id = self._checked_source_id(claim.source_id, "draft")
        objection = self._objection_to_quote(claim, source_id) if claim.quote else None
        if objection:
            self._rejected.append(Rejection("quote", claim.quote or "", objection, "draft"))
        holds = bool(claim.quote) and not objection
        return CriterionRow(
            id="",
            text=claim.text,
            label="EXPLICIT" if holds else "AI-PROPOSED",
            quote=claim.quote if holds else None,
            source_id=source_id,
            source_label=_confirmation(source_id is not None),
            origin="draft",
        )

    def _objection_to_quote(self, claim: CriterionClaim, source_id: str | None) -> str | None:
        quote = claim.quote or ""
        if source_id is None:
            return "it cites no source that was fetched"
        if quotes.sentence_around(quote, self._evidence.sources[source_id].text) is None:
            return f"it does not stand in {source_id}"
        if source_id not in self._evidence.requests:
            return f"{source_id} is not the issue, nor a comment by its author or a maintainer"
        if (sentence := quotes.sentence_around(quote, self._evidence.requests[source_id])) is None:
            return f"it stands in a part of {source_id} that asks for nothing"
        return quotes.why_not_carried(claim.text, quote, sentence)

    def file(self, claim: FileClaim, origin: ClaimOrigin) -> FileRow | None:
        """The row for a file, or None if the repository cannot hold it."""
        source_id = self._checked_source_id(claim.source_id, origin)
        path = claim.path if claim.path in self._evidence.paths else normpath(claim.path.strip().replace("\\", "/"))
        if objection := self._objection_to_path(path):
            self._rejected.append(Rejection("path", claim.path, objection, origin))
            return None
        # A draft's own reason is a claim that nothing here can check, so it is not repeated.
        why = claim.why if origin == "rules" else "proposed by the draft"
        return FileRow(
            path=path,
            label=_confirmation(path in self._evidence.paths),
            why=why or "",
            source_id=source_id,
            source_label=_confirmation(source_id is not None),
            origin=origin,
        )

    def _objection_to_path(self, path: str) -> str | None:
        if path in self._evidence.paths:
            return None
        if re.match(r"/|~|\.\.?(/|$)|[A-Za-z][A-Za-z0-9+]*:|\.git/", path) or not path.isprintable():
            return "it is not a path inside the repository"
        if any(known.startswith(path + "/") for known in self._evidence.paths):
            return "it is a folder, not a file"
        return "the scanned tree holds no such file" if self._evidence.listing_is_complete else None

    def command(self, claim: CommandClaim, origin: ClaimOrigin) -> CommandRow | None:
        """The row for a set-up command, or None if no document gives it.

        It must be a whole line or span of code: `npm install` is not documented by `npm install -g shop`.
        """
        cited = self._checked_source_id(claim.source_id, origin)
        command = claim.command.strip()
        holders = [source_id for source_id, code in self._evidence.documented.items() if command and command in code]
        if not holders:
            self._rejected.append(
                Rejection("command", claim.command, "no scanned document gives it word for word", origin)
            )
            return None
        return CommandRow(command, cited if cited in holders else holders[0])

    def _checked_source_id(self, source_id: str | None, origin: ClaimOrigin) -> str | None:
        """The id, if that source was fetched. Any other id is rejected."""
        if source_id is None or source_id in self._evidence.sources:
            return source_id
        reason = "no files were listed" if source_id == TREE else "no source with this id was fetched"
        self._rejected.append(Rejection("source_id", source_id, reason, origin))
        return None

    def audit(self) -> Audit:
        rejected = list(dict.fromkeys(self._rejected))
        kinds: Sequence[str] = [rejection.kind for rejection in rejected]
        return Audit(
            rejected_paths_count=kinds.count("path"),
            rejected_source_ids_count=kinds.count("source_id"),
            rejected_quotes_count=kinds.count("quote"),
            rejected_commands_count=kinds.count("command"),
            rejected=rejected,
        )


def _confirmation(is_confirmed: bool) -> Confirmation:
    return "VERIFIED" if is_confirmed else "UNVERIFIED"
