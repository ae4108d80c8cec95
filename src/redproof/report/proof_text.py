"""`prove`'s report, for a terminal and as the Markdown in its evidence folder."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redproof.model.proof import Proof, ProofAttempt
from redproof.report.plain import code_block, code_span
from redproof.report.terminal import DIM, TerminalPage

_RESULTS = {
    "supported": ("SUPPORTED", "green"),
    "not_supported": ("NOT SUPPORTED", "red"),
    "inconclusive": ("INCONCLUSIVE", "yellow"),
}


class _SideAttempts(NamedTuple):
    name: str
    sha: str
    attempts: list[ProofAttempt]


def _outcome(attempt: ProofAttempt) -> str:
    if attempt.outcome == "failed":
        return "red at the marker" if attempt.at_marker else "red elsewhere"
    return "green" if attempt.outcome == "passed" else attempt.outcome


def _tally(attempts: Sequence[ProofAttempt]) -> str:
    """The outcomes with their counts, as in "red at the marker 2/3, green 1/3"."""
    outcomes = [_outcome(attempt) for attempt in attempts]
    return ", ".join(f"{outcome} {outcomes.count(outcome)}/{len(outcomes)}" for outcome in dict.fromkeys(outcomes))


def _sides(proof: Proof) -> list[_SideAttempts]:
    """The sides on which the test ran."""
    sides = [
        _SideAttempts("before", proof.before, [attempt for attempt in proof.attempts if attempt.side == "before"]),
        _SideAttempts("after", proof.after, [attempt for attempt in proof.attempts if attempt.side == "after"]),
        _SideAttempts("control", proof.before, proof.controls),
    ]
    return [side for side in sides if side.attempts]


def proof_text(proof: Proof, folder: str, page: TerminalPage) -> str:
    """The report for a terminal. `folder` holds the evidence."""
    page.headline(*_RESULTS[proof.result], proof.reason or "the test catches the old behaviour", proof.seconds)
    page.paragraph(proof.detail, 2)
    if proof.hint:
        page.hint(proof.hint, 2)
    page.heading(page.fit(proof.test, page.width))
    for name, sha, attempts in _sides(proof):
        page.item("·", DIM, f"{name:<7} {sha[:8]}", _tally(attempts))
        if failure := attempts[0].failure:
            page.code(failure.source, 8, where=f"{failure.path}:{failure.line}")
    page.lines.append("")
    page.paragraph(f"Evidence: {folder}", 0)
    for note in (*proof.notes, *proof.limits):
        page.paragraph(note, 0, DIM)
    return str(page)


def proof_markdown(proof: Proof) -> str:
    """The evidence folder's `report.md`."""
    sections = (_result_section, _attempts_section, _change_section, _limits_section)
    return "\n\n".join("\n".join(section(proof)) for section in sections) + "\n"


def _result_section(proof: Proof) -> Iterator[str]:
    word, _ = _RESULTS[proof.result]
    yield f"# {word} ({code_span(proof.reason)})\n" if proof.reason else f"# {word}\n"
    yield code_block(f"{proof.detail}\n{proof.hint}" if proof.hint else proof.detail) + "\n"
    facts = {"Test": proof.test, "Marker": proof.marker, "Before": proof.before, "After": proof.after}
    facts |= {name.capitalize().replace("Pytest", "pytest"): value for name, value in proof.environment.items()}
    for name, value in facts.items():
        yield f"- {name}: {code_span(value)}"


def _attempts_section(proof: Proof) -> Iterator[str]:
    yield "## Attempts\n"
    yield "Each ran in a fresh snapshot, with the after revision's test file.\n"
    yield "| Side | Attempt | Outcome | Seconds | Log |"
    yield "|---|---|---|---|---|"
    for side in _sides(proof):
        for attempt in side.attempts:
            log = f"[{attempt.log}]({attempt.log})"
            yield f"| {side.name} | {attempt.number} | {_outcome(attempt)} | {attempt.seconds:.3f} | {log} |"
    for side in _sides(proof):
        if failure := side.attempts[0].failure:
            yield f"\nThe failure on the {side.name} side, at {code_span(f'{failure.path}:{failure.line}')}:\n"
            yield code_block(f"{failure.source}\n{failure.message}")


def _change_section(proof: Proof) -> Iterator[str]:
    yield "## The change\n"
    yield "[fix.diff](fix.diff) holds all of it, and [selected-test.py](selected-test.py) the test's file.\n"
    for path in proof.changed_paths:
        remark = " (test-side, not overlaid)" if path in proof.confounds else ""
        yield f"- {code_span(path)}{remark}"
    if proof.controls:
        yield "\nThe control is the before side with those test-side files overlaid too."


def _limits_section(proof: Proof) -> Iterator[str]:
    yield "## Limits\n"
    for note in proof.notes:
        yield f"- {code_span(note)}"
    for limit in proof.limits:
        yield f"- {limit}"
