"""What an issue's text says about where to look."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import log
from typing import Literal, NamedTuple

from redproof.issue.criteria.headings import topic_of
from redproof.issue.criteria.markup import FENCE
from redproof.issue.ranking.words import STOP_WORDS, stem, terms_of
from redproof.model.conventions import Conventions

_LONGEST_LINE = 2000
_MOST_PHRASES = 40
_LineKind = Literal["prose", "code", "trace"]
_WEIGHTS = {"prose": 1.0, "code": 0.4, "trace": 0.15}  # an example names much that only sets the scene
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"#{2,6} |\*\*[^*]+\*\*:?\s*$")
_ENVIRONMENT = re.compile(r"(versions?|environment( info\w*)?|system( info\w*)?|platform)\W*$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]+\.[A-Za-z]\w{0,9}\b")
_DOTTED = re.compile(r"(?<![\w./])[^\W\d]\w*(?:\.[^\W\d]\w*)+")
_IMPORT = re.compile(r"\bfrom ([\w.]+) import \(?([\w, ]+)")
_ASSIGNMENT = re.compile(r"(?:>>> |In \[\d+\]: )?(\w+) = ")
_HYPHENATED = re.compile(r"(?<![\w./-])(?:--|`|'|\"|=|\()([a-z]{2,}(?:-[a-z]{2,})+)(?![\w./-])")
_OPTION = re.compile(r"(?<![\w./-])(?:(--[a-z]{3,})|(?:--)?([a-z]{2,}(?:-[a-z]{2,})+))(?![\w/-]|\.\w)")
_CODE_SPELLING = re.compile(r"[A-Za-z\d]_[A-Za-z\d]|^__|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|^[A-Z]+\d{3}")
_PLEDGE_PATTERN = r"[-*] \[[ xX]\] I\b"  # as in "- [x] I have searched the issues"
_DIFF_HEADERS = ("diff --git ", "--- a/", "+++ b/")
_EXCEPTION = re.compile(r"\w(?:Error|Exception|Warning)$")
_URL = re.compile(r"https?://\S+")
_CODE_LINE = re.compile(
    r"\s*(>>>|\.\.\. |In \[|Out\[|\$ |(from \S+ )?import |def |class |[\w.]+ = |[\w.@]+\(.*[(),]\s*$)|    |\t"
)
_VERSION_LINE = re.compile(r"[\s*-]*[\w. -]{1,30}(:|==|\s)\s*v?(\d+\.\d+\S*|None)\s*")
# Forms of a traceback's frame that many tools print. A language's `Conventions` add its own.
_FRAME_PATTERNS = (
    r"^\s*(?:File )?(?P<path>\S+\.\w+):\d+[,:] (?:in (?:\w+\.)*(?P<function>\w+)|\w*(?:Error|Exception)$|$)",
    r"^\s*at (?:(?:\S+\.)?(?P<function>\w+) ?\()?(?P<path>[^\s():]+):\d+",
)
_MESSAGE = re.compile(
    r"(?:Error|Exception|Warning|error|warning|ERROR|WARNING|\b[A-Z]\d{3,4}\)?): (.+)|^[a-z_.]+\.[A-Z]\w+: (.+)"
    r"|\"([^\"]{12,})\"|(?<!\w)'([^']{12,})'(?!\w)|“([^”]{12,})”|`([^`]+)`"
)
_QUOTED_SOURCE = re.compile(r"[-+]?\s*(?!from |import |\s)([a-z_A-Z].{22,}[^\s])\s*")
_FIXED_WORDS = re.compile(r"[A-Za-z]+(?:,? [A-Za-z]+){2,}")


class TracebackFrame(NamedTuple):
    """One frame of a traceback that an issue quotes."""

    path: str
    function: str
    depth: int  # how many frames lie between this one and the error


@dataclass
class Clues:
    """The words, names, paths and messages of an issue. The numbers are weights: a title says more than a log does."""

    terms: dict[str, float] = field(default_factory=dict)  # word stems, as `terms_of` gives them
    prose_terms: dict[str, float] = field(default_factory=dict)
    title_terms: dict[str, float] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)  # term -> the word that it came from
    names: dict[str, float] = field(default_factory=dict)
    title_names: dict[str, float] = field(default_factory=dict)
    symbols: dict[str, float] = field(default_factory=dict)  # names that can only be code, and options
    paths: dict[str, str] = field(default_factory=dict)  # each with where it stands: title, prose or code
    dotted: dict[str, float] = field(default_factory=dict)  # names such as `shop.Cart.total`
    frames: list[TracebackFrame] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)  # parts of quoted messages
    code_lines: list[str] = field(default_factory=list)

    @cached_property
    def file_names(self) -> frozenset[str]:
        return frozenset(re.split(r"[/\\]", path)[-1] for path in self.paths)


def clues_in(title: str, body: str, conventions: Conventions) -> Clues:
    """The clues in an issue. Without a title, the first line of prose stands in for one."""
    return _ClueReader(conventions).read(title, body)


class _ClueReader:
    """Collects the clues of one issue."""

    def __init__(self, conventions: Conventions) -> None:
        self._builtin_names = conventions.builtin_names
        self._frame_forms = [re.compile(pattern) for pattern in (*conventions.frame_patterns, *_FRAME_PATTERNS)]
        self._boilerplate = re.compile(rf"\s*(?:{_PLEDGE_PATTERN}|{conventions.traceback_heading_pattern})")
        self._clues = Clues()
        self._term_counts: dict[str, float] = defaultdict(float)

    def read(self, title: str, body: str) -> Clues:
        lines = [line[:_LONGEST_LINE] for line in self._without_form_text(_COMMENT.sub("", body).splitlines())]
        classified = list(self._classified(lines))
        title = title[:_LONGEST_LINE] or next((line for line, kind in classified if kind == "prose"), "")
        self._clues.frames = list(self._frames(lines))
        self._clues.phrases = _phrases([title, *lines])
        self._add_line(title, "prose")
        for line, kind in classified:
            self._add_line(line, kind)
        self._discount_example_variables(lines)
        self._add_title(title)
        counted_terms = {term: log(1 + count, 2) for term, count in self._term_counts.items()}
        self._clues.terms = self._clues.title_terms | counted_terms
        return self._clues

    def _add_line(self, line: str, kind: _LineKind) -> None:
        clues, without_urls = self._clues, _URL.sub(" ", line)
        if kind != "trace":
            place = "prose" if line.lstrip().startswith(_DIFF_HEADERS) else kind
            clues.paths |= {path: place for path in _PATH.findall(line) if clues.paths.get(path) != "prose"}
            _raise_to(clues.dotted, _dotted_names(without_urls), _WEIGHTS[kind])
            _raise_to(clues.symbols, _symbols(without_urls), _WEIGHTS[kind] / 2)
        if kind == "code" and len(clues.code_lines) < _MOST_PHRASES and (quoted := _QUOTED_SOURCE.fullmatch(line)):
            clues.code_lines.append(quoted[1])
        for name, weight in _weighted_names(without_urls, kind):
            self._add_name(name, weight, kind)

    def _add_name(self, name: str, weight: float, kind: _LineKind) -> None:
        _raise_to(self._clues.names, [name], weight)
        for term in self._terms(name):
            self._term_counts[term] += 0.3 if kind == "trace" else 1
            self._clues.spellings.setdefault(term, name)
            if kind == "prose":
                self._clues.prose_terms[term] = 1.0

    def _discount_example_variables(self, lines: list[str]) -> None:
        """Lower the weight of names that the issue's example assigns. The project shares those only by chance."""
        for variable in {match[1] for line in lines if (match := _ASSIGNMENT.match(line))}:
            if variable.islower() and variable in self._clues.names:
                self._clues.names[variable] *= 0.3

    def _add_title(self, title: str) -> None:
        self._clues.title_names = dict(_weighted_names(title, "prose"))
        self._clues.title_terms = dict.fromkeys(self._title_terms(title), 1.0)
        self._clues.paths |= dict.fromkeys(_PATH.findall(title), "title")
        _raise_to(self._clues.symbols, _symbols(title), 1.0)

    def _terms(self, name: str) -> list[str]:
        """The terms of a name. A built-in error counts only as a whole: `KeyError` says nothing of keys or errors."""
        is_builtin_error = _EXCEPTION.search(name) and name in self._builtin_names
        return terms_of(name)[-1:] if is_builtin_error else terms_of(name)

    def _title_terms(self, title: str) -> Iterator[str]:
        words = _IDENTIFIER.findall(title)
        for word in words:
            yield from self._terms(word)
        for name in _HYPHENATED.findall(title):
            yield from terms_of(name)
        for first, second in pairwise(words):  # "query set" may be `QuerySet`
            if STOP_WORDS.isdisjoint((first.lower(), second.lower())):
                yield stem(first + second)

    def _without_form_text(self, lines: list[str]) -> Iterator[str]:
        """The lines less a bug form's captions, boilerplate and section on versions, which names nothing at fault."""
        in_environment = fenced = False
        for line in lines:
            fenced ^= bool(FENCE.match(line))
            if not fenced and _HEADING.match(line):
                in_environment = len(line) < 80 and bool(_ENVIRONMENT.search(line))
                if _is_form_caption(line):
                    continue
            if not (in_environment or self._boilerplate.match(line)) or self._frame_in(line[:_LONGEST_LINE]):
                yield line

    def _classified(self, lines: list[str]) -> Iterator[tuple[str, _LineKind]]:
        """Each line that says something, and whether it is prose, code or part of a traceback."""
        fenced = in_trace = False
        for line in lines:
            if FENCE.match(line):
                fenced, in_trace = not fenced, False
            elif frame := self._frame_in(line):
                in_trace = True
                yield frame["function"] or "", "trace"
            elif in_trace and line.startswith((" ", "\t", "-")):
                yield line, "trace"
            elif line.strip() and not _VERSION_LINE.fullmatch(line.strip()):
                in_trace = False
                yield line, "code" if fenced or _CODE_LINE.match(line) else "prose"

    def _frame_in(self, line: str) -> re.Match[str] | None:
        return next(filter(None, (form.search(line) for form in self._frame_forms)), None)

    def _frames(self, lines: list[str]) -> Iterator[TracebackFrame]:
        """The frames, the failing one first."""
        matches = [match for line in lines if (match := self._frame_in(line))]
        # Tracebacks of `at …` lines, as in JavaScript and Java, start with the failing frame. Others end with it.
        if matches and not matches[0][0].lstrip().startswith("at "):
            matches.reverse()
        for depth, match in enumerate(matches):
            yield TracebackFrame(match["path"], match["function"] or "", depth)


def _raise_to(weights: dict[str, float], names: Iterable[str], weight: float) -> None:
    """Give each name at least this weight."""
    for name in names:
        weights[name] = max(weight, weights.get(name, 0))


def _symbols(line: str) -> Iterator[str]:
    """The names that are spelt as only code is, and the command-line options."""
    names = _IDENTIFIER.findall(line)
    yield from (name for name in names if _CODE_SPELLING.search(name) and not _EXCEPTION.search(name))
    yield from (one_word or hyphenated for one_word, hyphenated in _OPTION.findall(line))


def _is_form_caption(heading: str) -> bool:
    """Whether a heading is in a form's words, not the reporter's."""
    if len(heading.split()) > 6:
        return False
    if topic_of(heading.strip("#* ")):
        return True
    return heading.startswith("###") and "`" not in heading and not any(_symbols(heading))


def _weighted_names(line: str, kind: _LineKind) -> Iterator[tuple[str, float]]:
    for match in _IDENTIFIER.finditer(line):
        name = match[0]
        if len(name) >= 2 and (name.lower() not in STOP_WORDS or _is_spelled_as_code(match)):
            yield name, _weight_of(match, kind)
    if kind != "trace":  # `--dry-run` is `dry_run` in the code
        yield from ((name.replace("-", "_"), _WEIGHTS[kind]) for name in _HYPHENATED.findall(line))


def _is_spelled_as_code(identifier: re.Match[str]) -> bool:
    name = identifier[0]
    return "_" in name or name[1:] != name[1:].lower() or identifier.string.startswith("(", identifier.end())


def _weight_of(identifier: re.Match[str], kind: _LineKind) -> float:
    name, line, start = identifier[0], identifier.string, identifier.start()
    if _EXCEPTION.search(name):  # the fault is where it is raised, not where it is defined
        return 0.15
    if kind != "prose":
        return _WEIGHTS[kind]
    is_marked_as_code = line.count("`", 0, start) % 2 == 1 or line[start - 1 : start] == "."
    if is_marked_as_code or _is_spelled_as_code(identifier):
        return 1.0
    return 0.6 if name[0].isupper() and start > 0 else 0.3


def _dotted_names(line: str) -> Iterator[str]:
    for module, names in _IMPORT.findall(line):
        yield from (f"{module}.{name}" for name in _IDENTIFIER.findall(names))
    yield from (name for name in _DOTTED.findall(line) if not _EXCEPTION.search(name))


def _phrases(lines: list[str]) -> list[str]:
    """The parts of messages that a program is likely to hold word for word."""
    phrases = []
    for line in lines:
        for match in _MESSAGE.finditer(line):
            for run in _FIXED_WORDS.findall(match[match.lastindex or 0]):
                words = run.split()
                phrases += [" ".join(words[start : start + 4]) for start in range(0, max(1, len(words) - 3), 2)]
    return [phrase for phrase in dict.fromkeys(phrases) if len(phrase) >= 12][:_MOST_PHRASES]
