"""`redproof ui`."""

from pathlib import Path
from typing import Any

import click

from redproof.cli import options


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="0 takes a free one (default: 7337, if free).")
@click.option("--no-open", is_flag=True, help="Print the address, and open no browser.")
@click.option("--demo", is_flag=True, help="Show a sample repository of redproof's own.")
@click.option(
    "--spec", metavar="FILE", shell_complete=options.complete_file, help="Criteria for every target that is not a run."
)
@options.repo
@options.python
@options.build
@options.sandbox
def ui(port: int | None, no_open: bool, demo: bool, repo: Path, python: str | None, **flags: Any) -> int:
    """Open the Proof page: a change's evidence at a glance."""
    import sys
    import threading
    import webbrowser

    from redproof.cli import console
    from redproof.web.server import serve
    from redproof.workflows.demo import sample_repository
    from redproof.workflows.page.query import Site

    def announce(address: str) -> None:
        console.show(f"The Proof page{' (SAMPLE)' if demo else ''} is at {address}\nPress Ctrl-C to stop.")
        if not no_open:  # in a thread, as some browsers do not return until they are closed
            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    if not demo:
        serve(Site(str(repo), python, **flags), port, False, announce)
        return 0
    with sample_repository(python or sys.executable, console.live_progress) as (folder, _):
        serve(Site(str(folder), python or sys.executable, **flags), port, True, announce)
    return 0
