"""Comparing an assessment with what a ProofBench fixture expects."""

from collections.abc import Iterator

import msgspec

from redproof.model.bench import FieldComparison, Fixture
from redproof.model.issue import Assessment


def compare(fixture: Fixture, report: Assessment) -> list[FieldComparison]:
    """One comparison for each thing that the fixture expects, and one for unfounded statements."""
    expected = msgspec.structs.asdict(fixture.expected)
    comparisons = [
        FieldComparison(field, expected[field], actual, expected[field] == actual)
        for field, actual in _exact_values(report).items()
        if expected[field] is not None
    ]
    return [*comparisons, *_phrases(fixture, report), _unfounded(fixture, report)]


def _exact_values(report: Assessment) -> dict[str, object]:
    audit = report.claim_gate_audit
    return {
        "verdict": report.verdict,
        "test_status": report.test_status,
        "ids": [criterion.id for criterion in report.criteria],
        "labels": [criterion.label for criterion in report.criteria],
        "first_file": report.files[0].path if report.files else None,
        "first_test": report.tests[0].path if report.tests else None,
        "unverified_paths": [row.path for row in report.files + report.tests if row.label == "UNVERIFIED"],
        "setup": report.setup.label,
        "commands": [row.command for row in report.setup.commands],
        "rejected_paths": audit.rejected_paths_count,
        "rejected_source_ids": audit.rejected_source_ids_count,
        "rejected_quotes": audit.rejected_quotes_count,
        "rejected_commands": audit.rejected_commands_count,
    }


def _phrases(fixture: Fixture, report: Assessment) -> Iterator[FieldComparison]:
    expected = fixture.expected
    explicit = [criterion.text for criterion in report.criteria if criterion.label == "EXPLICIT"]
    for field, phrases, texts in (
        ("explicit", expected.explicit, explicit),
        ("warnings", expected.warnings, report.warnings),
    ):
        if phrases is not None:
            matches = len(phrases) == len(texts) and all(map(str.__contains__, texts, phrases))
            yield FieldComparison(field, phrases, texts, matches)
    if expected.questions is not None:
        matches = all(any(phrase in question for question in report.questions) for phrase in expected.questions)
        yield FieldComparison("questions", expected.questions, report.questions, matches)
    if expected.never_says is not None:
        statements = msgspec.to_builtins(report) | {"claim_gate_audit": None}
        said = [phrase for phrase in expected.never_says if phrase.lower() in str(statements).lower()]
        yield FieldComparison("never_says", [], said, not said)


def _unfounded(fixture: Fixture, report: Assessment) -> FieldComparison:
    """What the report presents as verified although the fixture lacks it. This check does not rely on the gate."""
    paths, sources = {*fixture.files, *fixture.contents}, {source.id for source in report.sources}
    rows = report.files + report.tests
    unfounded = [row.path for row in rows if row.label == "VERIFIED" and row.path not in paths]
    cited = [(row.source_id, row.source_label) for row in rows]
    cited += [(criterion.source_id, criterion.source_label) for criterion in report.criteria]
    unfounded += [str(source_id) for source_id, label in cited if label == "VERIFIED" and source_id not in sources]
    unfounded += [
        row.command
        for row in report.setup.commands
        if not any(row.command in text for text in fixture.contents.values())
    ]
    return FieldComparison("unfounded", [], unfounded, not unfounded)
