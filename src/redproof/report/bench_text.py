"""ProofBench's results for the terminal."""

import json

import click

from redproof.model.bench import BenchResult, Comparison
from redproof.report.plain import printable

_ALWAYS_SHOWN = ("verdict", "test_status")
_COLUMN = 41


def bench_as_text(result: BenchResult, verbose: bool) -> str:
    lines = [f"{'':26}{'expected':{_COLUMN}}actual"]
    for fixture in result.fixtures:
        mark = click.style("pass", fg="green") if fixture.passed else click.style("FAIL", fg="red", bold=True)
        lines.append(f"{mark}  {printable(fixture.name)}")
        lines += [f"      {printable(fixture.invariant)}"] if verbose or not fixture.passed else []
        lines += [_row(row) for row in fixture.comparisons if verbose or not row.matches or row.field in _ALWAYS_SHOWN]
    return "\n".join([*lines, "", f"{result.passed} passed, {result.failed} failed"])


def _row(row: Comparison) -> str:
    return printable(
        f"    {' ' if row.matches else '!'} {row.field:20}{_shown(row.expected) + '  ':{_COLUMN}}{_shown(row.actual)}"
    )


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
