"""`--format html`: the Proof page as one file that loads nothing."""

import base64
import hashlib
import time
from dataclasses import replace

from redproof.model.page import ObservationState
from redproof.model.wire import as_bytes
from redproof.report.page.bundle import assets, joined_script, split_off_styles
from redproof.report.page.diffs import diff_of
from redproof.report.page.wording import wording_of
from redproof.report.redaction import Redactor
from redproof.workflows.check.steps import FinishedCheck
from redproof.workflows.page.load_results import describe_pass, timestamp
from redproof.workflows.page.paging import Pages
from redproof.workflows.page.view import View

_SERVED_SCRIPT = '<script type="module" src="/assets/main.js"></script>'


class HtmlReport:
    """Give `take` to the check; `text` is ready once that has returned."""

    def __init__(self, with_logs: bool = True) -> None:
        self.with_logs = with_logs

    def take(self, finished: FinishedCheck) -> None:
        observed, depth = ObservationState("none"), finished.trace.depth
        if finished.options and depth != "static":
            now = timestamp(time.time())
            only_pass = describe_pass(finished.options, now, depth, len(finished.tests))
            judged_with = finished.options.judging.as_typed()
            observed = ObservationState("current", now, depth, passes=[only_pass], judged_with=judged_with)
        self.view = View.of(finished.trace, finished.planned, finished.observations, observed)

    def text(self) -> str:
        redactor = Redactor.of_this_process()
        # Highlighting would split a secret into tokens, so sources are redacted first; by line, to keep their numbers.
        sources = {
            path: (redactor.lines(texts[0]), redactor.lines(texts[1])) if texts else None
            for path, texts in self.view.sources.items()
        }
        view = replace(self.view, sources=sources)
        pages = Pages(view, wording_of(view))
        document = {
            "proof": pages.whole(),
            "risks": pages.risk_numbers(),
            "logs": {test: pages.logs(test) for test in view.tests if self.with_logs},
            "raised": {test: pages.raised(test) for test in view.tests if self.with_logs},
        }
        diffs = {change.id: diff_of(view, change) for change in view.trace.changes}
        document = redactor.value(document) | {"diffs": diffs}
        # With no "<" left in it, no text of the project's can end the element or start a comment.
        data = as_bytes(document).decode().replace("<", "\\u003c")
        files = assets()
        (page, style), script = split_off_styles(files), joined_script(files)
        policy = (
            f"default-src 'none'; script-src {_hash(script)}; style-src {_hash(style)}; img-src data:; base-uri 'none'"
        )
        head = f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n<style>{style}</style>\n'
        scripts = (
            f'<script type="application/json" id="embedded">{data}</script>\n<script type="module">{script}</script>'
        )
        return _ascii_safe(page.replace("</head>", head + "</head>").replace(_SERVED_SCRIPT, scripts))


def _ascii_safe(page: str) -> str:
    """The page with JavaScript escapes for all but ASCII, so that it survives a stdout of any encoding.

    Only its scripts and JSON hold such characters.
    """
    return (
        page
        if page.isascii()
        else page.translate({ord(char): _escape(char) for char in set(page) if not char.isascii()})
    )


def _escape(character: str) -> str:
    units = character.encode("utf-16-be").hex()
    return "".join(f"\\u{units[start : start + 4]}" for start in range(0, len(units), 4))


def _hash(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(_ascii_safe(source).encode()).digest()).decode()}'"
