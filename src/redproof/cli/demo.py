"""`redproof demo`."""

import click

from redproof.cli import options


@click.command()
@options.output_format()
def demo(output_format: str) -> None:
    """Make a small sample repository, and check it."""
    from redproof.cli import console
    from redproof.report.documents import as_json
    from redproof.report.trace_text import trace_text
    from redproof.workflows import demo as workflow

    with console.live_progress() as progress:
        trace = workflow.demo(progress)
    ending = "Now try `redproof check` in a project of your own."
    text = f"{workflow.STORY}\n\n{trace_text(trace, console.page())}\n\n{ending}"
    console.show(as_json(trace) if output_format == "json" else text)
