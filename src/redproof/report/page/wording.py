"""The sentences at the top of the page."""

from redproof.report.gaps_text import untried_sentence
from redproof.report.phrases import count
from redproof.report.summary import headline, verdict_word
from redproof.workflows.page.paging import Wording
from redproof.workflows.page.view import View


def wording_of(view: View) -> Wording:
    return Wording(verdict_word(view.trace).capitalize(), _headline(view), untried_sentence(view.trace))


def _headline(view: View) -> str:
    """The terminal's headline, unless re-runs on the page have left the trace without a verdict."""
    trace = view.trace
    if trace.verdict == "unchecked" and trace.depth == "static" and view.tests:
        return f"{count(len(view.tests), 'test')} run so far; a verdict takes the whole check"
    if trace.verdict == "unchecked" and view.observed.state == "current" and view.observed.why:
        return "a re-run disagrees with the last check; a verdict takes the whole check again"
    return headline(trace)
