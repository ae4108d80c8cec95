"""`redproof demo`."""

import click

from redproof.cli import options


@click.command()
@options.output_format()
def demo(output_format: str) -> int:
    """Make a small sample repository, and check it."""
    import sys

    from redproof.cli import console
    from redproof.report.documents import as_json
    from redproof.report.trace_text import trace_text
    from redproof.workflows.demo import STORY, sample_repository

    ending = "See it as a page with `redproof ui --demo`, or try `redproof check` in a project of your own."
    with sample_repository(sys.executable, console.live_progress) as (_, trace):
        text = f"{STORY}\n\n{trace_text(trace, console.page())}\n\n{ending}"
    console.show(as_json(trace) if output_format == "json" else text)
    return 0
