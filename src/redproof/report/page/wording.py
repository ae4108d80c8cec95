"""The sentence at the top of the page."""

from redproof.report.phrases import count
from redproof.report.summary import headline
from redproof.workflows.page.view import View


def headline_of(view: View) -> str:
    """The terminal's headline, unless re-runs on the page have left the trace without a verdict."""
    trace = view.trace
    if trace.verdict == "unchecked" and trace.depth == "static" and view.tests:
        return f"{count(len(view.tests), 'test')} run so far; a verdict takes the whole check"
    if trace.verdict == "unchecked" and view.observed.state == "current" and view.observed.why:
        return "a re-run disagrees with the last check; a verdict takes the whole check again"
    return headline(trace)
