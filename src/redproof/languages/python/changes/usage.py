"""Who uses a name, in one whole tree.

Each search of a tree starts a process. So call `look_up` with all the words first, and then ask about each.
"""

import ast
import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain
from posixpath import basename, dirname
from typing import NamedTuple

from redproof.git.tree import Tree
from redproof.languages.python.changes.origins import Origin, Origins
from redproof.languages.python.changes.scopes import variables_bound
from redproof.languages.python.reach.grep import WordSearch
from redproof.languages.python.reach.links import module_word
from redproof.languages.python.reach.resolver import Resolver, SymbolId
from redproof.languages.python.syntax.module import Module, is_docstring
from redproof.languages.python.trees import PythonTrees
from redproof.storage.cache import Cache

_IMPORT_STATEMENT = re.compile(r"\b(?:from \S+ )?import (?:\([^)]*|(?:.*\\\n)*.*)")
_LOOKS_LIKE_A_NAME = re.compile(r"[\w.:/-]+")


class Vocabulary(NamedTuple):
    """The words of one file, by their role."""

    attributes: set[str]  # after a dot
    members: set[str]  # bound in a class, or assigned as an attribute
    strings: set[str]  # whole strings, such as "total"
    dotted: set[str]  # the parts of strings such as "shop.cart:total", and the attributes in "{cart.total}"


class Usage:
    """The uses of names in the base or in the head."""

    def __init__(self, trees: PythonTrees, tree: Tree) -> None:
        self.trees, self.tree, self.layout = trees, tree, trees.layout_of(tree)
        self.origins = Origins(trees, tree)
        self._files: dict[str, set[str]] = {}
        self._vocabularies: dict[str, Vocabulary] = {}
        self._import_words: dict[str, set[str]] = {}

    @cached_property
    def _cache(self) -> Cache:
        folder = self.tree.repository.private / "bindings"  # too few files to need a lasting cache
        return Cache(folder).prepared(folder)

    @cached_property
    def resolver(self) -> Resolver:
        return Resolver(self.layout, self._cache)

    @cached_property
    def search(self) -> WordSearch:
        return WordSearch(self.layout, self._cache)

    def look_up(self, words: Iterable[str]) -> None:
        """Searches for all the words at once."""
        if new_words := {word for word in words if word not in self._files}:
            self._files |= {word: set(paths) for word, paths in self.search.files_with(new_words).items()}

    def files_with(self, word: str) -> set[str]:
        """The Python files that mention the word, tests included."""
        if word not in self._files:
            self.look_up([word])
        return self._files[word]

    def product_files_with(self, word: str) -> list[str]:
        return sorted(path for path in self.files_with(word) if not self.layout.is_test_side(path))

    def text(self, path: str) -> str:
        return self.tree.skim(path).decode(errors="replace")

    def vocabulary(self, path: str) -> Vocabulary:
        """In a file that does not parse, each word may have any role."""
        if path not in self._vocabularies:
            if module := self.origins.module(path):
                self._vocabularies[path] = _vocabulary_of(module)
            else:
                words = set(re.findall(r"\w+", self.text(path)))
                self._vocabularies[path] = Vocabulary(words, words, words, words)
        return self._vocabularies[path]

    def is_used(self, key: SymbolId) -> bool:
        """Whether the product or a test refers to this definition or, if it has no name, to this module."""
        origin = Origin("definition" if key.name else "module", key)
        paths = self.files_with(word_for(key))
        likeliest_first = chain(paths & self.files_with(module_word(key.path)), paths)
        return any(origin in self.origins.references(path) for path in likeliest_first)

    def dangling(self, absent: Collection[SymbolId], other: "Usage") -> set[SymbolId]:
        """Those of the `other` tree's names and modules that this tree lacks, and that its code still uses."""
        keys_by_word = defaultdict(list)
        for key in absent:
            keys_by_word[word_for(key)].append(key)
        self.look_up(keys_by_word)
        paths = {path for word, keys in keys_by_word.items() for path in self._possible_users(word, keys)}
        paths = {path for path in paths if not self._expects_it_to_be_gone(path)}
        missing = {origin.key for path in paths for origin in self.origins.references(path) if origin.kind == "missing"}
        re_exported = {other.origins.of_name(*key).key for key in missing if key.name in keys_by_word}
        return (missing | re_exported).intersection(absent)

    def _expects_it_to_be_gone(self, path: str) -> bool:
        """Whether it is an edited test that checks for a failing import. A run tells whether that is all it does."""
        is_edited_test = path in self.trees.test_paths
        return is_edited_test and bool(
            re.search(r"[rR]aises\w*\((Import|ModuleNotFound|Attribute)Error", self.text(path))
        )

    def _possible_users(self, word: str, keys: list[SymbolId]) -> Iterable[str]:
        """The files that may mean one of these by the word. A common word would have most files parsed otherwise."""
        homes = {key.path for key in keys}
        signs = {word, "*", *map(module_word, homes)}
        through_a_package = {f"{basename(dirname(home))}.{word}" for home in homes}
        for path in self.files_with(word):
            if (
                path in homes
                or not signs.isdisjoint(self._words_in_imports(path))
                or any(map(self.text(path).__contains__, through_a_package))
            ):
                yield path

    def _words_in_imports(self, path: str) -> set[str]:
        if path not in self._import_words:
            self._import_words[path] = set(re.findall(r"\w+|\*", " ".join(_IMPORT_STATEMENT.findall(self.text(path)))))
        return self._import_words[path]


class BothUsages(NamedTuple):
    base: Usage
    head: Usage


def word_for(key: SymbolId) -> str:
    """The word by which code names a definition or, if it has no name, a module."""
    return key.short_name or module_word(key.path)


def _vocabulary_of(module: Module) -> Vocabulary:
    words = Vocabulary(set(), set(), set(), set())
    docstrings = set()
    for node in ast.walk(module.tree):
        if is_docstring(node):
            docstrings.add(node.value)
        elif isinstance(node, ast.Attribute):
            words.attributes.add(node.attr)
            if isinstance(node.ctx, ast.Store):
                words.members.add(node.attr)
        elif isinstance(node, ast.MatchClass):
            words.attributes.update(node.kwd_attrs)
        elif isinstance(node, ast.ClassDef):
            words.members.update(variables_bound(node.body))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node not in docstrings:
            _add_string(words, node.value)
    return words


def _add_string(words: Vocabulary, text: str) -> None:
    if text.isidentifier():
        words.strings.add(text)
    elif _LOOKS_LIKE_A_NAME.fullmatch(text):
        words.dotted.update(re.findall(r"\w+", text))
    else:
        words.dotted.update(re.findall(r"(?<=\w[.:])\w+", text))
