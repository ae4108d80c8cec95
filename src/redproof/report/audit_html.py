"""An audit as one HTML file that loads nothing and runs no script. It is written in parts, a commit at a time."""

import re
from collections.abc import Callable, Iterable, Iterator
from html import escape
from pathlib import Path

from redproof.model.audit import AuditedCommit, AuditResult, AuditSummary
from redproof.model.trace import Trace
from redproof.report import audit_words as words
from redproof.report.audit_charts import MARKS, TONES, bar, commit_squares, held_columns, legend, literal
from redproof.report.phrases import count
from redproof.report.terminal import TerminalPage
from redproof.report.trace_sarif import RULES
from redproof.report.trace_text import trace_text

_STYLES = ("page/assets/theme.css", "audit.css")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'"
_EVIDENCE_WIDTH = 110
_MOST_FILES = 12
_HELD = "A line is held if every small fault put into it makes a test fail."
_SETTINGS = "<code>allow</code> drops a reason to block. <code>fail-on</code> and <code>strict</code> add some."
_FILES = "How often a change to the file was not fully tested."
# A terminal page makes users' text printable, so every escape code in it is one of its own colours.
_PAINTED = re.compile(r"((?:\x1b\[\d+m)+)([^\x1b]*)\x1b\[0m")
_CLASS_OF_A_CODE = {"1": "strong", "2": "muted", "31": "bad", "32": "good", "33": "warn", "36": "note"}


def audit_html(audit: AuditResult, trace_of: Callable[[str], Trace | None]) -> Iterator[str]:
    """The parts of the file. `trace_of` reads a commit's trace."""
    style = "\n".join((Path(__file__).parent / name).read_text("utf-8") for name in _STYLES)
    yield (
        '<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>redproof audit of {literal(audit.repository)}</title>\n<style>{style}</style>\n</head>\n<body><main>\n"
    )
    yield from _header(audit)
    yield from _card("Each commit, oldest first", "Click one to see its evidence.", _overview(audit))
    yield '<div class="pair"><div>'
    yield from _card("Why commits were blocked", "A commit can have several reasons.", _reasons(audit.summary))
    yield from _card("Changed lines that tests held", _HELD, _held(audit))
    yield "</div><div>"
    yield from _card("With other settings", _SETTINGS, _settings(audit.summary))
    yield from _card("Where untested changes gather", _FILES, _files(audit.summary))
    yield "</div></div>"
    commits = (_commit(row, trace_of(row.commit)) for row in reversed(audit.commits))
    yield from _card("Evidence, newest first", "What <code>redproof check</code> says of each commit.", commits)
    yield "</main></body>\n</html>\n"


def _card(heading: str, explanation: str, parts: Iterable[str]) -> Iterator[str]:
    yield f'<section><h2>{heading}</h2><p class="muted lead">{explanation}</p>\n'
    yield from parts
    yield "</section>\n"


def _header(audit: AuditResult) -> Iterator[str]:
    facts = [f"redproof audit of <b>{literal(audit.repository)}</b>", f"<code>{literal(audit.range)}</code>"]
    if audit.commits:
        facts.append(f"{audit.commits[0].date[:10]} to {audit.commits[-1].date[:10]}")
    facts.append(f"{audit.depth} checks")
    yield f'<header><p class="muted">{" · ".join(facts)}</p><h1>{words.audit_headline(audit)}</h1>'
    if audit.not_reached:
        yield f'<p class="warn">Interrupted. Not checked yet: {count(audit.not_reached, "commit")}.</p>'
    yield "</header>\n"


def _overview(audit: AuditResult) -> Iterator[str]:
    yield from commit_squares(audit.commits)
    verdicts = {verdict: number for verdict, number in audit.summary.verdicts.items() if number}
    names = {verdict: f"<b>{number} {verdict.replace('_', ' ')}</b>" for verdict, number in verdicts.items()}
    yield legend(*((TONES[verdict], f"{name} ({words.VERDICTS[verdict]})") for verdict, name in names.items()))
    notes = [f"{words.LABELS[label].capitalize()}: {number}." for label, number in audit.summary.labels.items()]
    if audit.summary.no_answer:
        notes.append(words.NO_ANSWER_NOTE)
    if notes:
        yield f'<p class="muted">{" ".join(notes)}</p>'


def _table(rows: Iterable[tuple[str, str, str]], if_empty: str) -> Iterator[str]:
    """Each row is a name, a bar and an amount."""
    cells = [
        f'<tr><td>{name}</td><td>{chart}</td><td class="amount">{amount}</td></tr>' for name, chart, amount in rows
    ]
    yield f"<table>{''.join(cells)}</table>" if cells else f'<p class="muted">{if_empty}</p>'


def _reasons(summary: AuditSummary) -> Iterator[str]:
    rows = []
    for reason in summary.reasons:
        name = f'{RULES[reason.kind]}<br><code class="muted">{reason.kind}</code>'
        rows.append((name, bar(("bad", reason.commits), of=summary.blocked), count(reason.commits, "commit")))
    return _table(rows, "No commit was blocked.")


def _settings(summary: AuditSummary) -> Iterator[str]:
    tones = {"unblocks": "good", "blocks": "bad", "may_answer": "warn"}
    most, rows = max((effect.commits for effect in summary.settings), default=0), []
    for effect in summary.settings:
        chart = bar((tones[effect.effect], effect.commits), of=most)
        rows.append((f"<code>{literal(effect.setting)}</code>", chart, words.effect_sentence(effect)))
    return _table(rows, "No setting would change a result.")


def _held(audit: AuditResult) -> Iterator[str]:
    yield f"<p>{words.held_sentence(audit)}</p>"
    if audit.summary.held_over_time:
        yield from held_columns(audit.summary.held_over_time)
        yield legend(("good", "held"), ("bad", "not held"))
        yield '<p class="muted">A column is one or more commits. Below it: how many lines.</p>'


def _files(summary: AuditSummary) -> Iterator[str]:
    files, rows = summary.untested_files[:_MOST_FILES], []
    most = max((file.commits for file in files), default=0)
    for file in files:
        chart = bar(("bad", file.untested), ("plain", file.commits - file.untested), of=most)
        amount = f"in {file.untested} of {count(file.commits, 'commit')}"
        rows.append((f"<code>{literal(file.path)}</code>", chart, amount))
    return _table(rows, "No untested change was found.")


def _commit(row: AuditedCommit, trace: Trace | None) -> str:
    """A link to an element in closed `details` opens them, which is how a square shows its evidence."""
    tone = TONES[row.verdict]
    tried = row.held.of - row.held.untried if row.held else 0
    held = f"{row.held.lines} of {count(tried, 'line')} held" if row.held and tried else ""
    summary = (
        f'<span class="square {tone}">{MARKS[tone]}</span><span class="{tone}">{words.result_of(row)}</span>'
        f'<code class="muted">{row.commit[:8]}</code><span class="clipped">{literal(row.subject)}</span>'
        f'<span class="muted">{held}</span><span class="muted">{row.date[:10]}</span>'
    )
    evidence = f'<pre id="c-{row.commit}">{_evidence(row, trace)}</pre>'
    source = f'<p class="muted">The whole trace is in <code>commits/{row.commit}.json</code>.</p>'
    return f"<details><summary>{summary}</summary>{evidence}{source}</details>\n"


def _evidence(row: AuditedCommit, trace: Trace | None) -> str:
    """What `redproof check` would have printed for the commit."""
    if row.error:
        return "\n".join(map(literal, [*row.error.message.splitlines(), "", row.error.hint]))
    if trace is None:
        return ""
    return _PAINTED.sub(_span, escape(trace_text(trace, TerminalPage(_EVIDENCE_WIDTH, colour=True)), quote=False))


def _span(painted: re.Match[str]) -> str:
    classes = (_CLASS_OF_A_CODE.get(code, "") for code in re.findall(r"\d+", painted[1]))
    return f'<span class="{" ".join(classes)}">{painted[2]}</span>'
