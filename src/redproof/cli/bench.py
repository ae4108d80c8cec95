"""`redproof bench`."""

from pathlib import Path

import click

from redproof.cli import options


@click.command()
@click.argument("folder", type=click.Path(exists=True, path_type=Path), required=False)
@click.option("-v", "--verbose", is_flag=True, help="Show every comparison, also those that match.")
@options.output_format()
def bench(folder: Path | None, verbose: bool, output_format: str) -> int:
    """Run ProofBench, the fixtures that hold `issue` to its rules.

    FOLDER holds fixtures, or is one (default: those that come with redproof). Exit 1 on any mismatch.
    """
    from redproof.report.bench_text import bench_as_text
    from redproof.report.documents import as_json
    from redproof.workflows.issue.bench import run_bench

    result = run_bench(folder)
    click.echo(as_json(result) if output_format == "json" else bench_as_text(result, verbose))
    return 1 if result.failed else 0
