"""A trace's risks and gaps as SARIF 2.1.0."""

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator
from urllib.parse import quote

import msgspec

from redproof import __version__
from redproof.model.change import ChangeId
from redproof.model.trace import Risk, RiskKind, Trace, Waiver
from redproof.report.findings_on_lines import LineFinding, findings_on_lines
from redproof.report.plain import printable
from redproof.report.summary import headline, refactor_claimant, report_only_note, risk_sentence, suite_line

MOST_RESULTS = 5000  # GitHub shows no more of a run
RULES: dict[RiskKind, str] = {
    "test_fails": "A test fails on the new code",
    "test_silenced": "A test that would fail was removed or switched off",
    "refactor_unproven": "The old tests do not vouch for this refactor",
    "criterion_untested": "A criterion is linked to no test",
    "criterion_unproven": "A criterion's tests do not prove it",
    "gate_red": "A gate's latest run failed",
    "false_claim": "The description names something that does not exist",
    "no_witness": "No test tells the new code from the old",
    "expectation_changed": "A test now expects something else",
    "change_untested": "No test runs this change",
    "change_unpinned": "The tests still pass with this change undone",
    "test_gap": "The tests do not hold these changed lines",
    "test_never_red": "A new test passes on the old code too",
    "suite_incomplete": "Some of the suite was not run, or gave no answer",
    "not_checkable": "No runner here can test this file",
    "change_reverted": "The change exactly undoes an earlier commit",
    "test_inconclusive": "A changed test gave no answer",
    "untracked_test": "A test file is not tracked by git",
    "removed_but_used": "Something was removed, and other code still uses it",
    "blast_radius": "Much other code uses this definition",
    "gate_skipped": "A gate was skipped",
    "approval_stale": "What was approved has changed since",
    "criterion_removed": "A criterion was dropped from the spec",
    "self_reported": "The evidence was reported, not observed",
    "rewritten_since_red": "A test was edited after it was seen to fail",
    "code_changed_since_green": "The code was edited after its test passed",
}


def trace_sarif(trace: Trace) -> str:
    # GitHub ignores `suppressions`, and would open an alert for what was waived. So that is no result.
    found = [finding for finding in findings_on_lines(trace, trace.risks, trace.gaps) if not finding.waiver]
    kinds = list(dict.fromkeys(finding.kind for finding in found))
    remarks = {
        "suite": suite_line(trace),
        "refactorClaimedBy": refactor_claimant(trace),
        "reportOnly": report_only_note(trace),
        "held": msgspec.structs.asdict(trace.held) if trace.held.of else None,
        "waived": [_waived(risk, risk.waiver) for risk in trace.risks if risk.waiver],
    }
    run = {
        "tool": {"driver": {"name": "redproof", "version": __version__, "rules": [_rule(kind) for kind in kinds]}},
        "invocations": [{"executionSuccessful": True}],
        "results": list(_results(found[:MOST_RESULTS], kinds, _any_path(trace))),
        "properties": {
            "verdict": trace.verdict,
            "summary": headline(trace),
            "evidence": trace.evidence,
            "base": trace.target.base,
            "head": trace.target.head,
            "risks": len(trace.risks),
            **{name: remark for name, remark in remarks.items() if remark},
        },
    }
    document = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(document, indent=2)


def _rule(kind: RiskKind) -> dict[str, object]:
    text = {"text": f"{RULES[kind]}."}
    return {"id": kind, "shortDescription": {"text": RULES[kind]}, "fullDescription": text, "help": text}


def _waived(risk: Risk, waiver: Waiver) -> dict[str, str]:
    return {"ruleId": risk.kind, "message": risk_sentence(risk), "justification": printable(waiver.reason)}


def _any_path(trace: Trace) -> str:
    """Where to put a result that is about no file. GitHub refuses the whole upload if one has no location."""
    paths = [ChangeId.parse(change.id).path for change in trace.changes]
    paths += [ChangeId.parse(change.id).path for change in trace.not_judged]
    paths += [risk.path for risk in trace.risks if risk.path]
    return paths[0] if paths else "."


def _results(found: list[LineFinding], kinds: list[RiskKind], default_path: str) -> Iterator[dict[str, object]]:
    seen: Counter[tuple[str | None, ...]] = Counter()
    for finding in found:
        identity = (*finding.identity, seen[finding.identity]) if seen[finding.identity] else finding.identity
        seen[finding.identity] += 1
        # In a SARIF message, `[text](target)` is a link and `{0}` a placeholder.
        text = "\n".join(finding.text).replace("](", "] (").replace("{", "{{").replace("}", "}}")
        yield {
            "ruleId": finding.kind,
            "ruleIndex": kinds.index(finding.kind),
            "level": "error" if finding.blocking else "warning",
            "message": {"text": text},
            "partialFingerprints": {"redproofRisk/v1": hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]},
            "locations": [_location(finding, default_path)],
        }


def _location(finding: LineFinding, default_path: str) -> dict[str, object]:
    file = {"uri": quote(os.fsencode(finding.path or default_path)), "uriBaseId": "%SRCROOT%"}
    region = {"startLine": finding.line or 1}
    if finding.end_line:
        region["endLine"] = finding.end_line
    return {"physicalLocation": {"artifactLocation": file, "region": region}}
