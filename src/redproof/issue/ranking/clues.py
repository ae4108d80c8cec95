"""What an issue's text says about where to look."""

import builtins
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from math import log
from typing import NamedTuple

from redproof.issue.criteria.headings import topic_of
from redproof.issue.criteria.markup import FENCE
from redproof.issue.ranking.words import STOP_WORDS, stem, terms_of

_LONGEST_LINE = 2000
_MOST_PHRASES = 40
_WEIGHTS = {"prose": 1.0, "code": 0.4}  # an example names much that only sets the scene
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_HEADING = re.compile(r"#{2,6} |\*\*[^*]+\*\*:?\s*$")
_ENVIRONMENT = re.compile(r"(versions?|environment( info\w*)?|system( info\w*)?|platform)\W*$", re.IGNORECASE)
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]+\.[A-Za-z]\w{0,9}\b")
_DOTTED = re.compile(r"(?<![\w./])[^\W\d]\w*(?:\.[^\W\d]\w*)+")
_IMPORT = re.compile(r"\bfrom ([\w.]+) import \(?([\w, ]+)")
_OWN_VARIABLE = re.compile(r"(?:>>> |In \[\d+\]: )?(\w+) = ")
_HYPHENATED = re.compile(r"(?<![\w./-])(?:--|`|'|\"|=|\()([a-z]{2,}(?:-[a-z]{2,})+)(?![\w./-])")
_OPTION = re.compile(r"(?<![\w./-])(?:(--[a-z]{3,})|(?:--)?([a-z]{2,}(?:-[a-z]{2,})+))(?![\w/-]|\.\w)")
_CODE_SPELLING = re.compile(r"[A-Za-z\d]_[A-Za-z\d]|^__|[a-z][A-Z]|[A-Z]{2}[a-z]{2}|^[A-Z]+\d{3}")
_BOILERPLATE = re.compile(r"\s*(?:[-*] \[[ xX]\] I\b|Traceback \(most recent|During handling of|The above exception)")
_PATCHED = ("diff --git ", "--- a/", "+++ b/")
_EXCEPTION = re.compile(r"\w(?:Error|Exception|Warning)$")
_URL = re.compile(r"https?://\S+")
_CODE_LINE = re.compile(
    r"\s*(>>>|\.\.\. |In \[|Out\[|\$ |(from \S+ )?import |def |class |[\w.]+ = |[\w.@]+\(.*[(),]\s*$)|    |\t"
)
_VERSION_LINE = re.compile(r"[\s*-]*[\w. -]{1,30}(:|==|\s)\s*v?(\d+\.\d+\S*|None)\s*")
_FRAMES = [
    re.compile(pattern)
    for pattern in (
        r'File "(?P<path>[^"]+)"(?:, line \d+|(?= in ))(?:,? in (?P<function>\S+))?',
        r"^\s*(?:File )?(?P<path>\S+\.\w+):\d+[,:] (?:in (?:\w+\.)*(?P<function>\w+)|\w*(?:Error|Exception)$|$)",
        r"^\s*(?P<path>\S+\.py)c? in (?P<function>[\w<>]+)\(",
        r"^\s*at (?:(?:\S+\.)?(?P<function>\w+) ?\()?(?P<path>[^\s():]+):\d+",
    )
]
_MESSAGE = re.compile(
    r"(?:Error|Exception|Warning|error|warning|ERROR|WARNING|\b[A-Z]\d{3,4}\)?): (.+)|^[a-z_.]+\.[A-Z]\w+: (.+)"
    r"|\"([^\"]{12,})\"|(?<!\w)'([^']{12,})'(?!\w)|“([^”]{12,})”|`([^`]+)`"
)
_QUOTED_SOURCE = re.compile(r"[-+]?\s*(?!from |import |\s)([a-z_A-Z].{22,}[^\s])\s*")
_FIXED_WORDS = re.compile(r"[A-Za-z]+(?:,? [A-Za-z]+){2,}")


class Frame(NamedTuple):
    path: str
    function: str
    depth: int  # how many frames lie between this one and the error


@dataclass
class Clues:
    """Terms and names carry weights: a title says more than a log does."""

    terms: dict[str, float] = field(default_factory=dict)
    prose_terms: dict[str, float] = field(default_factory=dict)
    title_terms: dict[str, float] = field(default_factory=dict)
    spellings: dict[str, str] = field(default_factory=dict)
    names: dict[str, float] = field(default_factory=dict)
    title_names: dict[str, float] = field(default_factory=dict)
    symbols: dict[str, float] = field(default_factory=dict)  # names that can only be code, and options
    paths: dict[str, str] = field(default_factory=dict)  # each with where it stands: title, prose or code
    dotted: dict[str, float] = field(default_factory=dict)
    frames: list[Frame] = field(default_factory=list)
    phrases: list[str] = field(default_factory=list)
    code_lines: list[str] = field(default_factory=list)

    @cached_property
    def file_names(self) -> frozenset[str]:
        return frozenset(re.split(r"[/\\]", path)[-1] for path in self.paths)


def clues_in(title: str, body: str) -> Clues:
    lines = [line[:_LONGEST_LINE] for line in _without_environment(_COMMENT.sub("", body).splitlines())]
    title = (title or _opening(lines))[:_LONGEST_LINE]
    clues = Clues(frames=list(_frames(lines)), phrases=_phrases([title, *lines]))
    counts: dict[str, float] = defaultdict(float)
    for line, kind in [(title, "prose"), *_kinds(lines)]:
        if kind != "trace":
            place = "prose" if line.lstrip().startswith(_PATCHED) else kind
            clues.paths |= {path: place for path in _PATH.findall(line) if clues.paths.get(path) != "prose"}
            _raise_to(clues.dotted, _dotted_names(_URL.sub(" ", line)), _WEIGHTS[kind])
            _raise_to(clues.symbols, _symbols(_URL.sub(" ", line)), _WEIGHTS[kind] / 2)
        if kind == "prose":
            clues.prose_terms |= {term: 1.0 for name, _ in _names(_URL.sub(" ", line), kind) for term in _terms(name)}
        if kind == "code" and len(clues.code_lines) < _MOST_PHRASES and (quoted := _QUOTED_SOURCE.fullmatch(line)):
            clues.code_lines.append(quoted[1])
        for name, weight in _names(_URL.sub(" ", line), kind):
            clues.names[name] = max(weight, clues.names.get(name, 0))
            for term in _terms(name):
                counts[term] += 0.3 if kind == "trace" else 1
                clues.spellings.setdefault(term, name)
    for variable in {match[1] for line in lines if (match := _OWN_VARIABLE.match(line))}:
        if (
            variable.islower() and variable in clues.names
        ):  # the example's own name, which the project may share by chance
            clues.names[variable] *= 0.3
    clues.title_names = dict(_names(title, "prose"))
    clues.title_terms = dict.fromkeys(_title_terms(title), 1.0)
    clues.terms = clues.title_terms | {term: log(1 + count, 2) for term, count in counts.items()}
    clues.paths |= dict.fromkeys(_PATH.findall(title), "title")
    _raise_to(clues.symbols, _symbols(title), 1.0)
    return clues


def _terms(name: str) -> list[str]:
    """`KeyError` says nothing of keys or errors."""
    return terms_of(name)[-1:] if _EXCEPTION.search(name) and hasattr(builtins, name) else terms_of(name)


def _raise_to(weights: dict[str, float], names: Iterable[str], weight: float) -> None:
    weights.update({name: max(weight, weights.get(name, 0)) for name in names})


def _symbols(line: str) -> Iterator[str]:
    names = _IDENTIFIER.findall(line)
    yield from (name for name in names if _CODE_SPELLING.search(name) and not _EXCEPTION.search(name))
    yield from (word or words for word, words in _OPTION.findall(line))


def _opening(lines: list[str]) -> str:
    """What stands in for a title that is missing."""
    return next((line for line, kind in _kinds(lines) if kind == "prose"), "")


def _without_environment(lines: list[str]) -> Iterator[str]:
    """A bug form's section on versions names many things, and none that is at fault."""
    skipping = fenced = False
    for line in lines:
        fenced ^= bool(FENCE.match(line))
        if not fenced and _HEADING.match(line):
            skipping = len(line) < 80 and bool(_ENVIRONMENT.search(line))
            if len(line.split()) <= 6 and (topic_of(line.strip("#* ")) or _is_plain_caption(line)):
                continue  # the form's words, not the reporter's
        if not (skipping or _BOILERPLATE.match(line)) or _frame_in(line[:_LONGEST_LINE]):
            yield line


def _is_plain_caption(heading: str) -> bool:
    return heading.startswith("###") and "`" not in heading and not any(_symbols(heading))


def _title_terms(title: str) -> Iterator[str]:
    words = _IDENTIFIER.findall(title)
    for word in words:
        yield from _terms(word)
    for name in _HYPHENATED.findall(title):
        yield from terms_of(name)
    for first, second in pairwise(words):  # "query set" may be `QuerySet`
        if STOP_WORDS.isdisjoint((first.lower(), second.lower())):
            yield stem(first + second)


def _frame_in(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(line) for pattern in _FRAMES)), None)


def _kinds(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Each line that says something, and whether it is prose, code or part of a traceback."""
    fenced = in_trace = False
    for line in lines:
        if FENCE.match(line):
            fenced, in_trace = not fenced, False
        elif frame := _frame_in(line):
            in_trace = True
            yield frame["function"] or "", "trace"
        elif in_trace and line.startswith((" ", "\t", "-")):
            yield line, "trace"
        elif line.strip() and not _VERSION_LINE.fullmatch(line.strip()):
            in_trace = False
            yield line, "code" if fenced or _CODE_LINE.match(line) else "prose"


def _names(line: str, kind: str) -> Iterator[tuple[str, float]]:
    for match in _IDENTIFIER.finditer(line):
        name, start, end = match[0], match.start(), match.end()
        is_spelled_as_code = "_" in name or name[1:] != name[1:].lower() or line[end : end + 1] == "("
        is_marked_as_code = line.count("`", 0, start) % 2 or line[start - 1 : start] == "."
        if len(name) < 2 or (name.lower() in STOP_WORDS and not is_spelled_as_code):
            continue
        if _EXCEPTION.search(name):  # the fault is where it is raised, not where it is defined
            yield name, 0.15
        elif kind != "prose":
            yield name, _WEIGHTS.get(kind, 0.15)
        elif is_spelled_as_code or is_marked_as_code:
            yield name, 1.0
        else:
            yield name, 0.6 if name[0].isupper() and start else 0.3
    if kind != "trace":  # `--dry-run` is `dry_run` in the code
        yield from ((name.replace("-", "_"), _WEIGHTS[kind]) for name in _HYPHENATED.findall(line))


def _dotted_names(line: str) -> Iterator[str]:
    for module, names in _IMPORT.findall(line):
        yield from (f"{module}.{name}" for name in _IDENTIFIER.findall(names))
    yield from (name for name in _DOTTED.findall(line) if not _EXCEPTION.search(name))


def _frames(lines: list[str]) -> Iterator[Frame]:
    matches = [match for line in lines if (match := _frame_in(line))]
    # Python prints the failing frame last; JavaScript and Java print it first.
    if matches and not matches[0][0].lstrip().startswith("at "):
        matches.reverse()
    for depth, match in enumerate(matches):
        yield Frame(match["path"], match["function"] or "", depth)


def _phrases(lines: list[str]) -> list[str]:
    """The parts of messages that a program is likely to hold word for word."""
    phrases = []
    for line in lines:
        for match in _MESSAGE.finditer(line):
            for run in _FIXED_WORDS.findall(match[match.lastindex or 0]):
                words = run.split()
                phrases += [" ".join(words[start : start + 4]) for start in range(0, max(1, len(words) - 3), 2)]
    return [phrase for phrase in dict.fromkeys(phrases) if len(phrase) >= 12][:_MOST_PHRASES]
