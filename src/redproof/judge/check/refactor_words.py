"""Reading a commit's words: do they call it a refactor, or say that behaviour changes?

A claim lets a change pass without a test of its own. So where the words are in doubt, they claim nothing.
The patterns stay strings until they are used, as most checks need few of them.
"""

import re

_KEEPING_TYPES = {"refactor", "perf", "style", "ref", "sty", "cln", "cleanup"}
_UPKEEP_TYPES = {"mnt", "maint"}  # projects file small fixes under these too
_CHANGING_TYPES = {"fix", "bug", "bugfix", "hotfix", "feat", "feature", "api", "dep", "depr", "security", "revert"}
_SIDE_TYPES = {"doc", "docs", "test", "tests", "tst", "ci"}

# `area: `, `type(scope)!: `, `MAINT,TST: `, `Merged PR 12: `, `[area]`, `:fire:` or an emoji
_PREFIX = (
    r"(?:(?P<types>[\w./-]+(?:[,+&] ?[\w./-]+)*|(?:merged pr|issue) #?\d+)(?:\([^)\n]*\))?(?P<bang>!)?:\s"
    r"|\[(?P<tags>[^\]]*)\]:?|:\w+:|[^\x00-\x7f\w]+)\s*"
)
_BETWEEN_CLAUSES = r"(?:[,;.]|\s[-–—+&/])\s+(?:and\s+|also\s+)*|\s+(?:and|but|plus)\s+(?:also\s+)?|\s+\("
_SMALL = r"(?:(?:a|an|some|more|minor|small|slight|slightly|further|tiny|little|various|misc|code|internal)\s+)*"
_SLOWNESS = r"(?:quadratic|exponential (?:time|blow)|o\(n|slowness|slowdown|perf(?:ormance)?\b)"
_SPEED_UP = (
    r"speed(?:s|ed|ing)?[ -]?ups?\b|sped up\b|(?:micro-?)?optimi[sz](?:e[sd]?|ing|ations?)\b|faster\b"
    rf"|(?:avoid|remove|eliminate|fix)\w* (?:an? |the |accidental\w* )*{_SLOWNESS}"
    r"|improve\w* (?:\S+ ){0,2}(?:performance|speed)\b|perf(?:ormance)? (?:improvement|optimi[sz]ation)"
    r"|ma[kd]es? (?:\S+ ){1,5}faster\b"
)
_MEASURED_SPEED_UP = r"\d ?(?:%|x|×|times) (?:faster|speed-?up)\b|\bfor (?:better )?(?:speed|performance)$"
_DEAD_CODE = (
    r"(?:remov(?:e[sd]?|ing)|delet(?:e[sd]?|ing)|drop(?:s|ped)?|rm) (?:\S+ ){0,2}?(?:\w+-)?(?:dead|unused|unreachable) "
)
_TIDYING = (
    r"(?:simplif(?:y|ies|ied|ying|ications?)|refactor(?:s|ed|ings?)?|clean(?:s|ed|ing)?[ -]?ups?|tid(?:y|ied|ying))"
    r"(?![\w(])"
)
_SIDE_MATTER = (
    r"(?:typos?|spelling|grammar|docs?|docstrings?|documentation|comments?|readme|changelog|tests?|examples?|ci"
    r"|lint\w*|flake8|ruff|mypy|pre-commit|formatting|style|pep ?8|typing|type (?:hints?|annotations?))"
)
_UPKEEP_VERB = r"(?:add|updat|improv|fix|reword|remov|simplif|clean|refactor|tid[iy]|speed|optimi|minor|more)\w*"
_IS_ABOUT_SIDE_MATTER = rf"(?:{_UPKEEP_VERB} (?:\S+ ){{0,2}})?{_SIDE_MATTER}(?: (?:in|of|for) .*)?\.?$"

_FIX = r"\b(?:bug-?|hot-?)?fix(?:e[sd]|ing|up)?\b(?![(-])"
_ISSUE = r":? (?:issue )?(?:[\w./-]*#\d+|gh-\d+|https?://\S+)"
_FEW = r"(?:(?:a|an|the|some|few|more|minor|small|two|several|failing|broken|flaky) )*"
# Each of these holds a word that would otherwise tell of a change.
_HARMLESS = (
    rf"{_FIX}:? {_FEW}(?:{_SIDE_MATTER}(?= *$| *[^\w\s-]| (?:in|and|errors?|warnings?|issues?)\b)|{_SLOWNESS})"
    rf"|\b(?:{_SIDE_MATTER}|auto) fix(?:es)?\b"
    r"|\b(?:no|not|non|without|never|\w+n't)[ -](?:(?:a|any|be|intended|functional|visible|observable) )*"
    r"(?:breaking|bug ?fix\w*|(?:chang|alter)\w* (?:\w+ ){0,2}behaviou?r|behaviou?r\w* changes?)"
)
_NOT_PROSE = (
    r"(?s:<!--.*?-->|```.*?```)|`[^`\n]*`|^\s*[-*] \[ \].*|^[\w-]+-by:.*|^redproof-allow:.*"  # also an unticked box
)
_STATES_A_CHANGE = (
    rf"{_FIX}(?!{_ISSUE})|\bbugs?\b|\bbreaking\b|\bdeprecat(?:e|es|ing)\b|\bincompatib|\bcve-\d|\bvulnerab"
    r"|\b(?:chang|alter)\w* (?:\w+ ){0,2}(?:behaviou?r|default|semantics)|\bbehaviou?r\w* (?:chang|differ)"
    r"|\bnew (?:feature|option|flag|setting|behaviou?r)"
    r"|\b(?:add|introduc|implement|drop|remov)\w* (?:\S+ ){0,3}(?:support|feature)\b"
    r"|\b(?:add|introduc)\w* (?:\S+ ){0,3}(?:option|flag|setting)s?\b"
    r"|\bnow (?:\w+ )?(?:raise|return|accept|reject|allow|support|handle|warn|fail|ignore|default)s?\b"
    r"|\bno longer (?:raise|return|accept|reject|allow|crash|hang|warn|fail|ignore)"
)
_SUGGESTS_A_FAULT = (
    r"\b(?:crash\w*|hangs?|deadlocks?|leaks?|race|infinite|overflow\w*|segfault\w*|regression|off[- ]by[- ]one"
    r"|wrong\w*|incorrect\w*|correctly|properly|broken|(?:edge|corner) cases?|compatible|work with|deprecat\w+)\b"
    r"|\b(?:avoid|prevent)\w* (?:\S+ ){0,2}\w*(?:error|exception|warning)"
    r"|\b(?:to|by) (?:also )?(?:allow|support|accept|reject|handl|prevent|rais|treat|ignor)"
    r"|\b(?:on|upon|after|at) (?:exit|error|failure|close|shutdown|cancel\w*|disconnect|timeout|teardown)\b"
)
_CHANGING_VERB = (
    r"(?:add|allow|support|handle|accept|reject|raise|return|warn|prevent|correct|repair|resolve|restore|ensure|enable"
    r"|disable|implement|introduce|expose|treat|ignore|skip|validate|require|respect|honou?r|stop|forbid|disallow"
    r"|change|make|don't|do not|always|never|only)(?:s|d|ed|ing)? "
)
_INTERNAL_ADDITION = r"add\w* (?:\S+ ){0,3}(?:helpers?|benchmarks?)\b"


def says_refactor(message: str, matches_a_pattern: bool = False) -> bool:
    """Whether a message claims a refactor. `matches_a_pattern` says that one of the project's own fits its subject."""
    types, subject = _split_subject(message)
    if matches_a_pattern or types & _KEEPING_TYPES:
        return not _states_a_change(message)
    if not (types & _UPKEEP_TYPES or _claims_in_plain_words(types, subject)):
        return False
    return not says_behaviour_changes(message)


def says_behaviour_changes(message: str) -> bool:
    """Whether a message says or suggests that behaviour changes."""
    _, subject = _split_subject(message)
    if _states_a_change(message) or re.search(_SUGGESTS_A_FAULT, _prose(subject)):
        return True
    if re.search(_FIX + _ISSUE, _prose(message)) and not _is_speed_up(subject):
        return True  # the issue may well be a bug
    # An opening "Change" says only that code was edited. After "Simplify … and", it says more.
    return any(map(_describes_new_behaviour, _clauses(re.sub(r"^change[sd]? ", "edit ", subject))))


def _split_subject(message: str) -> tuple[set[str], str]:
    """The first line's prefixes and its rest, in lower case: `({"mnt", "io"}, "tidy")` for `MNT: [io] Tidy (#1)`."""
    subject = message.strip().partition("\n")[0].strip().lower()
    types: set[str] = set()
    while prefix := re.match(_PREFIX, subject):
        types.update(re.split(r"[,/+& ]+", prefix["types"] or prefix["tags"] or ""))
        if prefix["bang"]:
            types.add("!")
        subject = subject[prefix.end() :]
    return types, re.sub(r"(?: ?\([#!]\d+\))+$", "", subject)


def _prose(text: str) -> str:
    """The text in lower case, without code, trailers and phrases such as "fix typo" or "no behaviour change"."""
    text = re.sub(_NOT_PROSE, "_", text.lower().replace("\r", ""), flags=re.MULTILINE)
    return re.sub(_HARMLESS, "_", text, flags=re.MULTILINE)


def _states_a_change(message: str) -> bool:
    types, _ = _split_subject(message)
    if "!" in types or types & _CHANGING_TYPES:
        return True
    return bool(re.search(_STATES_A_CHANGE, " ".join(_prose(message).split())))


def _clauses(subject: str) -> list[str]:
    return re.split(_BETWEEN_CLAUSES, subject)


def _claims_in_plain_words(types: set[str], subject: str) -> bool:
    """Whether the first thing that the subject says of the product is a claim. "Simplify tests" says nothing of it."""
    clauses = [clause for clause in _clauses(subject) if not re.match(_IS_ABOUT_SIDE_MATTER, clause)]
    if types & _SIDE_TYPES:
        clauses = [clause for clause in clauses if re.match(rf"{_DEAD_CODE}code\b", clause)]
    if not clauses:
        return False
    return bool(re.match(rf"{_SMALL}(?:{_TIDYING}|{_DEAD_CODE})", clauses[0])) or _is_speed_up(" - ".join(clauses))


def _is_speed_up(subject: str) -> bool:
    return bool(re.match(rf"{_SMALL}(?:{_SPEED_UP})", subject) or re.search(_MEASURED_SPEED_UP, subject))


def _describes_new_behaviour(clause: str) -> bool:
    if not re.match(_CHANGING_VERB, clause):
        return False
    return not re.match(rf"{_IS_ABOUT_SIDE_MATTER}|{_SPEED_UP}|{_INTERNAL_ADDITION}", clause)
