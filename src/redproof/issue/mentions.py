"""The paths and tests that a text names."""

import re
from collections.abc import Iterator

from redproof.issue.criteria.markup import FENCE, without_comments
from redproof.model.claims import Mention
from redproof.model.conventions import Conventions

_LONGEST_LINE = 4000
_SUFFIXES = (
    "py|pyi|pyx|toml|cfg|ini|txt|md|rst|json|jsonl|ya?ml|lock|sh|sql|csv|xml|html|css|[cm]?[jt]s|[jt]sx|rs|go|c|h|cpp|java|rb"
    "|j2|jinja2?|feature|ipynb|proto|po|snap|ambr|png|svg"
)
_LINK = re.compile(r"(?<![\w.-])(?:[a-z+]+://|www\.|[\w.-]+\.(?:com|org|net|io|dev)/|[\w.-]+@)[^\s`)>]*")
_EMPHASIS = re.compile(r"(?<![\w/*])(\*{1,2})([\w`][^*]*)\1(?![\w/*])")
_UNDERSCORED = re.compile(r"(?<![\w/])_{1,2}([^\W_][\w./:-]*\.[\w:]*[^\W_])_{1,2}(?![\w/]|\.\w)")
_PATH_MENTION = (
    rf"(?<![\w./\\*<>{{}}$%~-])(?P<path>[~\w./\\-]*\w\.(?:{_SUFFIXES}))(?![\w*(/-]|\.\w)"
    r"(?:(?:::|:(?=test_|Test))(?P<name>\w+(?:(?:::|\.)\w+)*)(?P<parameters>\[[^\]\n]*\])?(?P<pattern>[*{]|\.\.\.|…)?)?"
)
_BARE_MENTION = r"(?<![\w./\\:*-])(?P<bare>(?:\w+(?:::|\.))*test_\w*[^\W_]%s)(?![\w*/={-]|\.\w)"
_CHANGED = re.compile(
    r"(?<!\bno )(?<!\bnot )\b(add(s|ed)?|creat(es?|ed)|new|modifie[sd]|updat(es?|ed)|edit(s|ed)|chang(es|ed)|wrote"
    r"|rewrote|implemented|fixe[sd](?! in\b))\b"
    r"( (a|the|new|file|module|tests?|in|to))*(?::? `[^` ]+`(?:,| and|, and))*[\s:*`\[]*$",
    re.IGNORECASE,
)
_MARKED_NEW = re.compile(r"[`*]*\s*[:(|–—-]\s*(?:new|added|created|modified|updated)\b", re.IGNORECASE)
# What was not done, or may be done later, is not said to exist.
_UNDONE = re.compile(
    r"\b(?:could|might|would|will|to-?do:?|plan to|did not|didn['’]t|have not|haven['’]t|no need to|instead of"
    r"|rather than)(?: (?:also|later|yet))? (?:add|creat|writ|introduc)\w*(?: (?:a|the|new|file|module|test))* [`*]*$",
    re.IGNORECASE,
)
_DENIED = re.compile(
    r"[`*]* (?:does(?: not|n['’]t) exist|(?:is|was)(?: not|n['’]t) (?:needed|added|created)|would\b|temporarily)"
    r"|[^.;`]{0,60}`?[^.;`]{0,60}\b(?:(?:removed|deleted) (?:it|them|again|afterwards)|since (?:removed|deleted))\b"
)
_FOREIGN = re.compile(
    r"(?<!\bit)(?<!\bthat)(?<!\bhere)(?<!\bthere)(?<!\bproject)(?<!\brepo)(?<!\bpackage)['’]s( own)? [`*]*$"
    r"|\b(upstream|third.party|another (project|repo\w*)|their|your|users?['’]?|e\.g\.|for example|such as"
    r"|similar to|scratch|throwaway|prior art)\b[^.;,]{0,30}$"
    r"|\bno [`*]*$",
    re.IGNORECASE,
)
_ELSEWHERE = re.compile(
    r"[`*]* (?:\(?upstream|(?:in|of|from) (?:upstream|(?:the )?\S+ (?:project|repo\w*|library)"
    r"|[\w-]+/[\w-]+(?![\w/]|\.\w)))"
)
# `test_client` may be a fixture, a method or a setting. Only the words around a bare name make it a test.
_OTHER_THING = (
    r"(?:fixture|method|attribute|property|helper|option|parameter|param|argument|arg|kwarg|flag|setting|variable|key"
    r"|field|column|table|database|schema|bucket|user|branch|job|target|folder|directory|package|extra|marker|mode"
    r"|support|config|configuration)s?"
)
_OTHER_BEFORE = re.compile(rf"\b{_OTHER_THING}(?: (?:named|called))?[\s:`]*$", re.IGNORECASE)
_ROW_START = re.compile(r"\s*(?:[-*+•|]|\d+[.)])\s+(?:\[[ xX]\] )?`?")
_ROW_GOES_ON = re.compile(r"`?\s*(?:$|[:|(—–-])")
_ABOUT_TESTS = re.compile(r"\btest(?:s|ing)?\b", re.IGNORECASE)
_FEWEST_WORDS_OF_A_TEST = 4


def mentions_in(text: str, conventions: Conventions, camel_case: bool = False) -> list[Mention]:
    """The paths and tests that a text names, in order, each once. With `camel_case`, `TestTotal` is a test too."""
    reader = _LineReader(conventions, camel_case)
    mentions: dict[str, Mention] = {}
    fenced = lists_tests = False
    for number, line in enumerate(without_comments(text).split("\n"), 1):
        fenced ^= bool(FENCE.match(line))
        if line.strip() and (not _ROW_START.match(line) or line.rstrip().endswith(":")):
            lists_tests = bool(_ABOUT_TESTS.search(line))
        for mention in reader.mentions(_without_markup(line[:_LONGEST_LINE]), number, fenced, lists_tests):
            first = mentions.setdefault(mention.text, mention)
            if mention.said_to_be_a_test and not first.said_to_be_a_test:
                mentions[mention.text] = mention
    return list(mentions.values())


def _without_markup(line: str) -> str:
    return _UNDERSCORED.sub(r"\1", _EMPHASIS.sub(r"\2", _LINK.sub(" ", line.replace("\\_", "_"))))


def _is_disowned(before: str, after: str) -> bool:
    """Whether the words around a name say that it is another project's, or does not exist."""
    return bool(_FOREIGN.search(before) or _UNDONE.search(before) or _ELSEWHERE.match(after) or _DENIED.match(after))


class _LineReader:
    """Finds the mentions in a line. It holds the patterns that depend on a language's conventions."""

    def __init__(self, conventions: Conventions, camel_case: bool) -> None:
        bare = _BARE_MENTION % (r"|Test[A-Z]\w*" if camel_case else "")
        self._mention = re.compile(f"{_PATH_MENTION}|{bare}")
        suffix = re.escape(conventions.source_suffix)
        usual_tool = re.escape(conventions.test_tools[0])
        any_tool = "|".join(map(re.escape, conventions.test_tools))
        self._single_colon = re.compile(rf"(?<={suffix}):(?!:)")  # written for the `::` of a test id
        self._command_or_listing = re.compile(rf"{usual_tool}|^\W*$|\|")
        self._other_after = re.compile(
            rf"(?:\(\))?`*(?: (?:{usual_tool}|as an?|is an?|to the))? \(?{_OTHER_THING}\b", re.IGNORECASE
        )
        self._test_before = re.compile(
            rf"(?:\b(?:add(?:s|ed)?|new|wrote|tests?(?: cases?)?(?: (?:named|called|is|are))?|ran|{any_tool}|passe[sd]"
            r"|(?:cover|verifi|prove|test|check|guard|caught|pinn|confirm|reproduc)\w* (?:by|in))|\s-k)"
            r"(?:[\s:,(`]|\b(?:and|a|the|test_\w+)\b)*$",
            re.IGNORECASE,
        )
        self._test_after = re.compile(
            r"(?:\[[^\]]*\]|\(\))?[\s`:|.(—–-]*(?:(?:which|that|now|still|also|is|was|are|both)\s+)*"
            r"(?:(?:pass(?:e[sd])?|fail(?:s|ed)?|green|red|ok|covers|verifies|proves|asserts|reproduces|checks|tests?)\b"
            rf"|[✅✓✔]|(?:in|to) `?[\w/]*\btest\w*{suffix})",
            re.IGNORECASE,
        )

    def mentions(self, line: str, number: int, fenced: bool, lists_tests: bool) -> Iterator[Mention]:
        """The mentions in a line. `lists_tests` is whether it stands in a list that is introduced as one of tests."""
        for match in self._mention.finditer(line):
            before, after = line[max(0, match.start() - 80) : match.start()], line[match.end() :]
            path = match["path"] or ""
            name = "" if match["pattern"] else match["name"] or match["bare"] or ""
            is_example = fenced and not (name and path) and not self._command_or_listing.search(before + after[:3])
            yield Mention(
                text=self._single_colon.sub("::", match[0]) if name else path,
                path=path.replace("\\", "/"),
                name=name.replace("::", "."),
                line=number,
                in_code=fenced or line.count("`", 0, match.start()) % 2 == 1,
                said_to_be_changed=bool(_CHANGED.search(before) or _MARKED_NEW.match(after)),
                said_to_be_foreign=is_example or _is_disowned(before, after),
                said_to_be_a_test=bool(match["bare"])
                and self._is_called_a_test(name, before, after[:200], lists_tests),
            )

    def _is_called_a_test(self, name: str, before: str, after: str, lists_tests: bool) -> bool:
        if _OTHER_BEFORE.search(before) and not re.search(r"(?i)\btest methods?\b", before):
            return False
        if self._other_after.match(after) or not name.lower().startswith("test"):  # as in `client.test_connection`
            return False
        is_spelled_like_one = len(name.split("_")) >= _FEWEST_WORDS_OF_A_TEST or bool(re.search(r"[.:]", name))
        is_listed = lists_tests and _ROW_START.fullmatch(before) and _ROW_GOES_ON.match(after)
        return bool(
            is_spelled_like_one or is_listed or self._test_before.search(before) or self._test_after.match(after)
        )
