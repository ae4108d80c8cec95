"""All that locating and stamping need to know of one file, small enough to cache."""

import ast
import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct

from redproof.interfaces.records import WhyUnlocated
from redproof.languages.python.stamps.citations import Citations
from redproof.languages.python.stamps.collection import CollectionRules, is_fixture, unreached_on_import
from redproof.languages.python.stamps.digests import Digested, digested
from redproof.languages.python.syntax.module import DefinitionNode, Module
from redproof.languages.python.tests.pytest_config import PytestConfig
from redproof.storage.digests import short_digest

FORMAT = "test facts 2"


class DefinitionFacts(Struct, array_like=True):
    """A function or a class. `context` is a digest of what its file adds to its `body`."""

    why_unlocated: WhyUnlocated | None
    body: str
    context: str
    cites: list[str] = []


class FileFacts(Struct, array_like=True):
    """The definitions of a file. `shared` is a digest of the code that belongs to no test.

    Names are qualified with `::`, and those of doctests with dots.
    """

    parsed: bool = True
    shared: str = ""
    functions: dict[str, DefinitionFacts] = {}
    classes: dict[str, DefinitionFacts] = {}
    doctests: dict[str, str] = {}


class _Pieces:
    """A file cut into pieces: each test, each test class without its tests, and the rest, which all of them share."""

    def __init__(self, module: Module, rules: CollectionRules) -> None:
        definitions = _test_definitions(module, rules)
        cut_out: set[ast.AST] = {node for nodes in definitions.values() for node in nodes}
        self.by_name = {name: digested(nodes, cut_out) for name, nodes in definitions.items()}
        self._names_by_short_name: dict[str, list[str]] = defaultdict(list)
        for name in self.by_name:
            self._names_by_short_name[name.rpartition(".")[2]].append(name)
        # Code that only runs as a script often calls every test. That must not tie their stamps together.
        cut_out.update(part for statement in module.tree.body for part in unreached_on_import(statement))
        rest = digested([module.tree], cut_out)
        self.shared = short_digest(rest.digest, *self._digests_used_by([rest], set()))

    def context_of(self, name: str) -> str:
        """A digest of the shared code, the classes around a definition, and the other pieces that these use."""
        parts = name.split(".")
        outer_names = (".".join(parts[: end + 1]) for end in range(len(parts)))
        pieces = {outer: self.by_name[outer] for outer in outer_names if outer in self.by_name}
        around = [piece.digest for outer, piece in pieces.items() if outer != name]
        return short_digest(self.shared, *around, *self._digests_used_by(list(pieces.values()), set(pieces)))

    def _digests_used_by(self, pending: list[Digested], visited: set[str]) -> list[str]:
        """The digests of the pieces that `pending` mentions, directly or through others."""
        digests = []
        while pending:
            for word in pending.pop().words:
                for name in self._names_by_short_name.get(word, ()):
                    if name not in visited:
                        visited.add(name)
                        digests.append(self.by_name[name].digest)
                        pending.append(self.by_name[name])
        return sorted(digests)


def _test_definitions(module: Module, rules: CollectionRules) -> dict[str, Sequence[ast.AST]]:
    """The test functions and test classes of a file, by their dotted names."""
    definitions: dict[str, Sequence[ast.AST]] = {
        name: nodes
        for name, nodes in module.functions.items()
        if rules.is_named_as_test(name) and not is_fixture(nodes[-1])
    }
    owners = {name.rpartition(".")[0] for name in definitions}
    for name, nodes in module.classes.items():
        may_inherit_tests = bool(nodes[-1].bases) and name.startswith("Test")
        if (name in owners or may_inherit_tests) and not rules.why_class_is_no_test(name):
            definitions[name] = nodes
    return definitions


def facts_of(module: Module | None, config: PytestConfig) -> FileFacts:
    """The facts of a file. `module` is None if it does not parse."""
    if module is None:
        return FileFacts(parsed=False)
    rules, citations = CollectionRules(module, config), Citations(module)
    pieces = _Pieces(module, rules)
    facts = FileFacts(shared=pieces.shared, doctests=_doctests(module))
    for name, nodes in module.functions.items():
        body = (pieces.by_name.get(name) or digested(nodes)).digest
        cites = citations.of(name, nodes[-1]) if name in pieces.by_name else []
        function = DefinitionFacts(rules.why_function_is_no_test(name), body, pieces.context_of(name), cites)
        facts.functions[name.replace(".", "::")] = function
    for name in module.classes:
        body = pieces.by_name[name].digest if name in pieces.by_name else ""
        cls = DefinitionFacts(rules.why_class_is_no_test(name), body, pieces.context_of(name))
        facts.classes[name.replace(".", "::")] = cls
    return facts


def _doctests(module: Module) -> dict[str, str]:
    """The digest of each docstring's examples. The module's own is under ""."""
    holders: dict[str, DefinitionNode | ast.Module] = {"": module.tree}
    holders |= {name: nodes[-1] for name, nodes in (module.functions | module.classes).items()}
    texts = {name: ast.get_docstring(node) or "" for name, node in holders.items()} if ">>>" in module.text else {}
    return {name: examples_digest(text) for name, text in texts.items() if ">>>" in text}


def examples_digest(text: str) -> str:
    """A digest of a doctest's examples and their expected output, without the prose between them."""
    examples = re.findall(r">>>.*(?:\n.*\S.*)*", text)
    return short_digest(*(line.strip() for example in examples for line in example.splitlines()))
