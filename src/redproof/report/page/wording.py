"""The sentence at the top of the page."""

from redproof.report.summary import headline
from redproof.report.terminal import count
from redproof.workflows.page.view import View


def headline_of(view: View) -> str:
    trace = view.trace
    if trace.verdict == "unchecked" and trace.depth == "static" and view.tests:
        return f"{count(len(view.tests), 'test')} run so far; a verdict takes the whole check"
    return headline(trace)
