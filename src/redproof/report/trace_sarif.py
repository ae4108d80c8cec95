"""A trace's risks as SARIF 2.1.0."""

import hashlib
import json
import os
from urllib.parse import quote

from redproof import __version__
from redproof.model.trace import Risk, RiskKind, Trace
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
    kinds = list(dict.fromkeys(risk.kind for risk in trace.risks))
    remarks = {
        "suite": suite_line(trace),
        "refactorClaimedBy": refactor_claimant(trace),
        "reportOnly": report_only_note(trace),
    }
    run = {
        "tool": {"driver": {"name": "redproof", "version": __version__, "rules": [_rule(kind) for kind in kinds]}},
        "invocations": [{"executionSuccessful": True}],
        "results": [_result(risk, kinds.index(risk.kind)) for risk in trace.risks[:MOST_RESULTS]],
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


def _result(risk: Risk, rule_index: int) -> dict[str, object]:
    identity = hashlib.sha256(ascii((risk.kind, risk.subject)).encode()).hexdigest()[:32]
    result: dict[str, object] = {
        "ruleId": risk.kind,
        "ruleIndex": rule_index,
        "level": "error" if risk.blocking else "warning",
        # In a SARIF message, `[text](target)` is a link and `{0}` a placeholder.
        "message": {"text": risk_sentence(risk).replace("](", "] (").replace("{", "{{").replace("}", "}}")},
        "partialFingerprints": {"redproofRisk/v1": identity},
    }
    if risk.path:
        file = {"uri": quote(os.fsencode(risk.path)), "uriBaseId": "%SRCROOT%"}
        result["locations"] = [
            {"physicalLocation": {"artifactLocation": file, "region": {"startLine": risk.line or 1}}}
        ]
    # SARIF wants this on every result of a run, or on none.
    waivers = [risk.waiver] if risk.waiver else []
    result["suppressions"] = [{"kind": "external", "justification": printable(waiver.reason)} for waiver in waivers]
    return result
