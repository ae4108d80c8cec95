"""The formats of a trace that are made to be passed on. Each is rendered from a redacted copy."""

from collections.abc import Mapping

from redproof.model.trace import Trace
from redproof.report.documents import as_json
from redproof.report.redaction import Redactor, redacted

FILES = {"text": "report.txt", "json": "report.json", "markdown": "report.md", "sarif": "report.sarif"}
_TEXT_WIDTH = 110


def shareable(trace: Trace, name: str) -> str:
    return _render(redacted(trace), name)


def output_files(trace: Trace, logs: Mapping[str, str]) -> dict[str, str]:
    redactor = Redactor.of_this_process()
    trace = redactor.record(trace)
    reports = {file: _render(trace, name) + "\n" for name, file in FILES.items()}
    return reports | {file: redactor.text(log) for file, log in logs.items()}


def _render(trace: Trace, name: str) -> str:
    if name == "markdown":
        from redproof.report.trace_markdown import trace_markdown

        return trace_markdown(trace)
    if name == "sarif":
        from redproof.report.trace_sarif import trace_sarif

        return trace_sarif(trace)
    if name == "text":
        from redproof.report.terminal import Page
        from redproof.report.trace_text import trace_text

        return trace_text(trace, Page(_TEXT_WIDTH, colour=False, verbose=True))
    return as_json(trace)
