"""ProofBench's results for the terminal."""

import json

import click

from redproof.model.bench import BenchResult, FieldComparison
from redproof.report.plain import printable

_ALWAYS_SHOWN = ("verdict", "test_status")
_EXPECTED_WIDTH = 41


def bench_as_text(result: BenchResult, verbose: bool) -> str:
    lines = [f"{'':26}{'expected':{_EXPECTED_WIDTH}}actual"]
    for fixture in result.fixtures:
        mark = click.style("pass", fg="green") if fixture.passed else click.style("FAIL", fg="red", bold=True)
        lines.append(f"{mark}  {printable(fixture.name)}")
        if verbose or not fixture.passed:
            lines.append(f"      {printable(fixture.invariant)}")
        lines += [_row(row) for row in fixture.comparisons if verbose or not row.matches or row.field in _ALWAYS_SHOWN]
    return "\n".join([*lines, "", f"{result.passed} passed, {result.failed} failed"])


def _row(row: FieldComparison) -> str:
    mark = " " if row.matches else "!"
    expected = _value_text(row.expected) + "  "
    return printable(f"    {mark} {row.field:20}{expected:{_EXPECTED_WIDTH}}{_value_text(row.actual)}")


def _value_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
