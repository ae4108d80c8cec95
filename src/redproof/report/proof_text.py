"""`prove`'s report, for a terminal and as the Markdown in its evidence folder."""

from collections.abc import Sequence

from redproof.model.proof import Proof, ProofAttempt
from redproof.report.plain import code_block, code_span
from redproof.report.terminal import DIM, Page

_RESULTS = {
    "supported": ("SUPPORTED", "green"),
    "not_supported": ("NOT SUPPORTED", "red"),
    "inconclusive": ("INCONCLUSIVE", "yellow"),
}


def _outcome(attempt: ProofAttempt) -> str:
    if attempt.outcome == "failed":
        return "red at the marker" if attempt.at_marker else "red elsewhere"
    return "green" if attempt.outcome == "passed" else attempt.outcome


def _tally(attempts: Sequence[ProofAttempt]) -> str:
    outcomes = [_outcome(attempt) for attempt in attempts]
    return ", ".join(f"{outcome} {outcomes.count(outcome)}/{len(outcomes)}" for outcome in dict.fromkeys(outcomes))


def _sides(proof: Proof) -> list[tuple[str, str, list[ProofAttempt]]]:
    before, after = ([attempt for attempt in proof.attempts if attempt.side == side] for side in ("before", "after"))
    sides = [("before", proof.before, before), ("after", proof.after, after), ("control", proof.before, proof.controls)]
    return [side for side in sides if side[2]]


def proof_text(proof: Proof, folder: str, page: Page) -> str:
    page.headline(*_RESULTS[proof.result], proof.reason or "the test catches the old behaviour", proof.seconds)
    page.paragraph(proof.detail, 2)
    if proof.hint:
        page.paragraph(proof.hint, 2, "cyan", "→ ")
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
    reason = f" ({code_span(proof.reason)})" if proof.reason else ""
    lines = [
        f"# {_RESULTS[proof.result][0]}{reason}",
        "",
        code_block(proof.detail + (f"\n{proof.hint}" if proof.hint else "")),
        "",
    ]
    facts = {"Test": proof.test, "Marker": proof.marker, "Before": proof.before, "After": proof.after}
    facts |= {name.capitalize().replace("Pytest", "pytest"): value for name, value in proof.environment.items()}
    lines += [f"- {name}: {code_span(value)}" for name, value in facts.items()]
    lines += ["", "## Attempts", "", "Each ran in a fresh snapshot, with the after revision's test file."]
    lines += ["", "| Side | Attempt | Outcome | Seconds | Log |", "|---|---|---|---|---|"]
    for name, _, attempts in _sides(proof):
        lines += [
            f"| {name} | {row.number} | {_outcome(row)} | {row.seconds:.3f} | [{row.log}]({row.log}) |"
            for row in attempts
        ]
    for name, _, attempts in _sides(proof):
        if failure := attempts[0].failure:
            lines += ["", f"The failure on the {name} side, at {code_span(f'{failure.path}:{failure.line}')}:", ""]
            lines.append(code_block(f"{failure.source}\n{failure.message}"))
    lines += [
        "",
        "## The change",
        "",
        "[fix.diff](fix.diff) holds all of it, and [selected-test.py](selected-test.py) the test's file.",
        "",
    ]
    lines += [
        f"- {code_span(path)}" + " (test-side, not overlaid)" * (path in proof.confounds)
        for path in proof.changed_paths
    ]
    if proof.controls:
        lines += ["", "The control is the before side with those test-side files overlaid too."]
    lines += [
        "",
        "## Limits",
        "",
        *(f"- {code_span(note)}" for note in proof.notes),
        *(f"- {limit}" for limit in proof.limits),
    ]
    return "\n".join(lines) + "\n"
