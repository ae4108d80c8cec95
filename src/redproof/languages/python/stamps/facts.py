"""All that locating and stamping need to know of one file, small enough to cache."""

import ast
import re
from collections import defaultdict

from msgspec import Struct

from redproof.languages.python.stamps.citations import Citations
from redproof.languages.python.stamps.collection import Collection, Problem, is_fixture, unreached_on_import
from redproof.languages.python.stamps.digests import Digested, digested, short_digest
from redproof.languages.python.syntax.module import DefinitionNode, Module
from redproof.languages.python.tests.pytest_config import PytestConfig

FORMAT = "test facts 2"


class Defined(Struct, array_like=True):
    """A function or a class. `context` is a digest of what its file adds to its `body`."""

    problem: Problem | None
    body: str
    context: str
    cites: list[str] = []


class FileFacts(Struct, array_like=True):
    """Names are qualified with `::`, but for those of doctests. `shared` is a digest of the code that is no test's."""

    parsed: bool = True
    shared: str = ""
    functions: dict[str, Defined] = {}
    classes: dict[str, Defined] = {}
    doctests: dict[str, str] = {}


class _Pieces:
    """A file cut into its tests, its test classes less their tests, and the rest, which all of them share."""

    def __init__(self, module: Module, collection: Collection) -> None:
        tests = {
            name: nodes
            for name, nodes in module.functions.items()
            if collection.is_named_as_test(name) and not is_fixture(nodes[-1])
        }
        owners = {name.rpartition(".")[0] for name in tests}
        classes = {
            name: nodes
            for name, nodes in module.classes.items()
            if (name in owners or (nodes[-1].bases and name.startswith("Test"))) and not collection.of_class(name)
        }
        apart: set[ast.AST] = {node for nodes in (tests | classes).values() for node in nodes}
        self.own = {name: digested(nodes, apart) for name, nodes in (tests | classes).items()}
        self._by_word: dict[str, list[str]] = defaultdict(list)
        for name in self.own:
            self._by_word[name.rpartition(".")[2]].append(name)
        # What only runs as a script often calls every test, and ties none of them to another.
        apart.update(part for statement in module.tree.body for part in unreached_on_import(statement))
        shared = digested([module.tree], apart)
        self.shared = short_digest(shared.digest, *self._used_by([shared], set()))

    def context_of(self, name: str) -> str:
        """The shared code, the classes around it, and the other tests and test classes that those use."""
        parts = name.split(".")
        names = [own for end in range(len(parts)) if (own := ".".join(parts[: end + 1])) in self.own]
        around = [self.own[own].digest for own in names if own != name]
        return short_digest(self.shared, *around, *self._used_by([self.own[own] for own in names], set(names)))

    def _used_by(self, pending: list[Digested], known: set[str]) -> list[str]:
        found = []
        while pending:
            for word in pending.pop().words:
                for name in self._by_word.get(word, ()):
                    if name not in known:
                        known.add(name)
                        found.append(self.own[name].digest)
                        pending.append(self.own[name])
        return sorted(found)


def facts_of(module: Module | None, config: PytestConfig) -> FileFacts:
    if module is None:
        return FileFacts(parsed=False)
    collection, citations = Collection(module, config), Citations(module)
    pieces = _Pieces(module, collection)
    facts = FileFacts(shared=pieces.shared, doctests=_doctests(module))
    for name, nodes in module.functions.items():
        body = (pieces.own.get(name) or digested(nodes)).digest
        cites = citations.of(name, nodes[-1]) if name in pieces.own else []
        facts.functions[name.replace(".", "::")] = Defined(
            collection.of_function(name), body, pieces.context_of(name), cites
        )
    for name in module.classes:
        body = pieces.own[name].digest if name in pieces.own else ""
        facts.classes[name.replace(".", "::")] = Defined(collection.of_class(name), body, pieces.context_of(name))
    return facts


def _doctests(module: Module) -> dict[str, str]:
    holders: dict[str, DefinitionNode | ast.Module] = {"": module.tree}
    holders |= {name: nodes[-1] for name, nodes in (module.functions | module.classes).items()}
    texts = {name: ast.get_docstring(node) or "" for name, node in holders.items()} if ">>>" in module.text else {}
    return {name: examples_digest(text) for name, text in texts.items() if ">>>" in text}


def examples_digest(text: str) -> str:
    """Of a doctest's examples and their expected output, without the prose between them."""
    examples = re.findall(r">>>.*(?:\n.*\S.*)*", text)
    return short_digest(*(line.strip() for example in examples for line in example.splitlines()))
