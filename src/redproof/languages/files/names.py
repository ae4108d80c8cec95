"""The names that a change adds or removes, guessed from the words of its files."""

import re
from collections.abc import Iterable

from redproof.git.tree import Tree
from redproof.languages.files.layout import FileLayout

_COMMENT_OR_STRING = re.compile(
    r"""/\*.*?\*/|//[^\n]*|(?<!\S)#(?![\w\[])[^\n]*|(?P<quote>["'])(?P<text>(?:\\.|[^\n\\])*?)(?P=quote)(?P<key>\s*[:\]])?""",
    re.DOTALL,
)
# A word that is not a member of something else, or one that is assigned to, as in `exports.fee = …`.
_MAY_BE_DEFINED = re.compile(r"(?<![\w.$])[A-Za-z_$][\w$]*|(?<=\.)[A-Za-z_$][\w$]*(?=\s*=(?!=))")
_EXPORTS = re.compile(r"^.*\bexports?\b\s*=?\s*\{[^}]*\}|^\s*(?:export|pub|public)\b[^=({\n]*", re.MULTILINE)
_IMPORTS = re.compile(r"\{[^{}]*\}\s*(?:=[^=>]|from\b)|^\s*(?:import|use|from|using)\b[^\n]*", re.MULTILINE)
_MEMBER = re.compile(r"""(?:\.|::|->|\[\s*["':])([A-Za-z_$][\w$]*)|["'](\w+)["']\s*(?:in\b|\))""")
_WORD = re.compile(r"[A-Za-z_$][\w$]*")


def names_only_in(layout: FileLayout, having: Tree, lacking: Tree, paths: Iterable[str]) -> set[str]:
    """The words that may be defined, or are exported, in one tree's version of a file and not in the other's."""
    names: set[str] = set()
    for path in paths:
        one, other = (_code(layout.text(tree, path)) for tree in (having, lacking))
        names |= set(_MAY_BE_DEFINED.findall(one)) - set(_WORD.findall(other))
        names |= _words_in(_EXPORTS, one) - _words_in(_EXPORTS, other)
    return names - _KEYWORDS


def names_used(test: str, file: str) -> set[str]:
    """The words of a test that may be the product's: members of something, and what its file imports."""
    members = {word for match in _MEMBER.findall(test) for word in match if word}
    return members | (_words_in(_IMPORTS, file) & set(_WORD.findall(_code(test))))


def words_of(text: str) -> set[str]:
    return set(_WORD.findall(text))


def _code(source: str) -> str:
    """The source without its comments and strings. A string that serves as a key stays, as a word."""
    return _COMMENT_OR_STRING.sub(lambda match: f" {match['text']} " if match["key"] else " ", source)


def _words_in(pattern: re.Pattern[str], source: str) -> set[str]:
    return {word for match in pattern.finditer(source) for word in _WORD.findall(match[0])}


_KEYWORDS = frozenset(
    (
        "as async await class const else export exports false for from function if import in let module new null "
        "of public require return static this throw true typeof undefined var void"
    ).split()
)
