"""The formats of a trace that are made to be passed on. Each is rendered from a redacted copy."""

from collections.abc import Mapping

from redproof.model.trace import Trace
from redproof.report.documents import as_json
from redproof.report.redaction import Redactor, redacted

FILES = {"text": "report.txt", "json": "report.json", "markdown": "report.md", "sarif": "report.sarif"}
_TEXT_WIDTH = 110


def shareable(trace: Trace, output_format: str, verbose: bool = False) -> str:
    """A trace in one format, without secrets or home paths."""
    return _render(redacted(trace), output_format, verbose)


def output_files(trace: Trace, logs: Mapping[str, str]) -> dict[str, str]:
    """The redacted reports and logs of an `--output` folder, by file name."""
    redactor = Redactor.of_this_process()
    trace = redactor.record(trace)
    reports = {file: _render(trace, output_format) + "\n" for output_format, file in FILES.items()}
    return reports | {file: redactor.text(log) for file, log in logs.items()}


def _render(trace: Trace, output_format: str, verbose: bool = False) -> str:
    if output_format == "markdown":
        from redproof.report.trace_markdown import trace_markdown

        return trace_markdown(trace, verbose)
    if output_format == "sarif":
        from redproof.report.trace_sarif import trace_sarif

        return trace_sarif(trace)
    if output_format == "text":
        from redproof.report.terminal import TerminalPage
        from redproof.report.trace_text import trace_text

        return trace_text(trace, TerminalPage(_TEXT_WIDTH, colour=False, verbose=True))
    return as_json(trace)
