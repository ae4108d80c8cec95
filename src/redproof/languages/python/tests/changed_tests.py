"""The tests that a change adds or modifies, itself or through a fixture, helper, table or data file."""

import ast
import re
from collections.abc import Iterator
from posixpath import basename, dirname, splitext

from redproof.languages.python.changes.module_difference import same_function
from redproof.languages.python.changes.rebound_imports import Bindings
from redproof.languages.python.conventions import routine_kind
from redproof.languages.python.reach.callers import Users
from redproof.languages.python.reach.grep import Search
from redproof.languages.python.reach.links import COSTS
from redproof.languages.python.reach.resolver import Key, Resolver
from redproof.languages.python.syntax.fingerprint import class_header, fingerprint
from redproof.languages.python.syntax.module import Import, Module, bound_names, qualify
from redproof.languages.python.syntax.statements import affected_names, differing, import_sources, is_routine
from redproof.languages.python.tests.discovery import DOCTEST, Suite
from redproof.languages.python.tests.doctests import changed_examples, examples_in
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES
from redproof.languages.python.trees import PythonTrees
from redproof.model.change import MODULE
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors, is_test_folder_name
from redproof.storage.cache import Cache

_DEPENDENCIES = frozenset(COSTS) - {"string", "on import"}


def suite_of(trees: PythonTrees, cache: Cache, at_base: bool = False) -> Suite:
    layout = trees.base_layout if at_base else trees.layout
    return Suite(Users(Resolver(layout, cache), Search(layout, cache, layout.is_test_side)))


def changed_tests(trees: PythonTrees, suite: Suite, base_suite: Suite) -> list[TestId]:
    """Also those that remain and have lost something that they used, which only the base can show."""
    found = ChangedTests(trees, suite).find()
    if not any(_loses_something(trees, path) for path in trees.test_paths):
        return found
    bereft = base_suite.spelled_out(ChangedTests(trees, base_suite, reverse=True).find())
    return _without_overlap([*found, *(test for test in bereft if test in suite.tests_in(test.path))])


def _loses_something(trees: PythonTrees, path: str) -> bool:
    if modules := trees.modules(path):
        old, new = modules
        return any(bound_names(body) - bound_names(new.scopes.get(scope, ())) for scope, body in old.scopes.items())
    return path not in trees.head


def _without_overlap(tests: list[TestId]) -> list[TestId]:
    whole = {test.path for test in tests if not test.name}
    return sorted({test for test in tests if not test.name or test.path not in whole})


class ChangedTests:
    """The head's changed tests. With `reverse`, the base's tests that the change edits or removes."""

    def __init__(self, trees: PythonTrees, suite: Suite, reverse: bool = False) -> None:
        self.trees, self.suite, self.reverse, self.layout = trees, suite, reverse, suite.layout
        self.bindings = Bindings(trees)

    def find(self) -> list[TestId]:
        seeds: list[Key] = []
        tests: list[TestId] = []
        for path in self.trees.changed_paths:
            if path not in self.layout.tree:
                continue
            tests += self._doctests(path)
            if path not in self.trees.test_paths or basename(path) in DEDICATED_FILES:
                continue
            if path.endswith(".py"):
                seeds += self._changed_symbols(path, tests)
            elif not self.layout.is_doctest_file(path):
                seeds += self._readers(path, tests)
        self.suite.explore(seeds, _DEPENDENCIES)
        tests += [
            test for key in self._dependents(seeds) for test in self.suite.tests_of(key) if DOCTEST not in test.name
        ]
        return _without_overlap(tests)

    def _modules(self, path: str) -> tuple[Module, Module] | None:
        modules = self.trees.modules(path)
        return modules and (modules[::-1] if self.reverse else modules)

    def _doctests(self, path: str) -> list[TestId]:
        if not self.layout.is_in_suite(path):
            return []
        if self.layout.is_doctest_file(path):
            old, new = (tree.skim(path).decode(errors="replace") for tree in (self.trees.base, self.trees.head))
            return [TestId(path)] * (examples_in(old) != examples_in(new))
        modules = self._modules(path) if self.layout.config_for(path).has_doctest_modules else None
        return [TestId(path, DOCTEST + name) for name in changed_examples(*modules)] if modules else []

    def _changed_symbols(self, path: str, tests: list[TestId]) -> list[Key]:
        modules = self._modules(path)
        is_test_module = self.layout.is_test_module(path)
        if modules is None:
            tests += [TestId(path)] * is_test_module
            return []
        old, new = modules
        names = [name for name in new.functions | old.functions if not _same_behaviour(old, new, name)]
        for name, nodes in new.classes.items():
            if [class_header(node, False) for node in nodes] != [
                class_header(node, False) for node in old.classes.get(name, ())
            ]:
                names.append(name)
        for scope in list(new.scopes):
            before, after = (
                [part for part in module.own_statements(scope) if not is_routine(part, not scope)] for module in modules
            )
            if old.source(before) == new.source(after):
                continue
            gone, come = differing(before, after, typed=False)
            affected = affected_names(gone + come)
            names += [qualify(scope, name) for name in affected] + [scope] * bool(scope and (gone or come))
            # A loop or a call can generate tests, or set the scene for all of them.
            if not scope and is_test_module and any(_has_unnamed_effect(part, new) for part in come + gone):
                tests.append(TestId(path))
        sources, known = import_sources(new), import_sources(old)
        config = self.layout.config_for(path)
        for name in sources:
            if name not in known and is_test_module and (config.names_a_test(name) or config.names_a_test_class(name)):
                tests += [TestId(path, name)] * self._is_imported_test(path, name)
        if is_test_module and not old.text.strip():
            tests.append(TestId(path))
        return [Key(path, name) for name in names] + list(self._users_of_edited_imports(path, old, new))

    def _users_of_edited_imports(self, path: str, old: Module, new: Module) -> Iterator[Key]:
        """A name that is imported on one side only, or stands for other code. One that merely moved is the same."""
        before, after = import_sources(old), import_sources(new)
        if before == after or (not old.text.strip() and self.layout.is_test_module(path)):
            return
        was_bound, words = bound_names(old.tree.body), self.suite.resolver.outline(path).words
        names = {name for name in before | after if before.get(name) != after.get(name)}
        for name in sorted(names | set(words) if "*" in names else names):
            sources = [side.get(name, set()) for side in ((after, before) if self.reverse else (before, after))]
            is_new = name not in was_bound and "*" not in was_bound
            if name != "*" and (is_new or self.bindings.is_switched(path, name, *sources)):
                yield from self._users_of_import(path, name)

    def _users_of_import(self, path: str, name: str) -> Iterator[Key]:
        resolver = self.suite.resolver
        outline = resolver.outline(path)
        for user in outline.words.get(name, ()):
            if any(re.match(rf"{re.escape(name)}\b", chain) for chain in outline.symbols[user].refs):
                yield Key(path, user)
        if self.reverse:  # a fixture is imported to be offered, and its users do not refer to the import
            keys = (meaning.key for meaning in resolver.global_name(path, name) if meaning.kind == "symbol")
            yield from (key for key in keys if (symbol := resolver.symbol(key)) and symbol.fixture)

    def _is_imported_test(self, path: str, name: str) -> bool:
        meanings = self.suite.resolver.global_name(path, name)
        return any(meaning.kind == "symbol" and self.layout.is_test_side(meaning.key.path) for meaning in meanings)

    def _readers(self, path: str, tests: list[TestId]) -> list[Key]:
        """Who reads a data file: the test that it is named after, or code that names it, its kind or its folder."""
        name = basename(path)
        if routine_kind(name, in_package=True) or name.startswith("."):
            return []
        if named := list(self._named_after(path)):
            tests += named
            return []
        stem, suffix = name.partition(".")[0], splitext(name)[1]
        folders = [
            basename(folder) for folder in ancestors(path) if folder and self.layout.in_test_folder(f"{folder}/x")
        ]
        words = [name, stem, *(folder for folder in folders if folder not in ("test", "tests"))]
        patterns = [(word, rf"[\0/]{re.escape(word)}(\0|/|$)") for word in words]
        patterns.append((suffix[1:], rf"[\0*]{re.escape(suffix)}(\0|$)"))
        files = self.suite.users.search.files_with(word for word, _ in patterns if word)
        for word, pattern in patterns:
            found = [
                use.user
                for file in files.get(word, ())
                for use in self.suite.users.links.mentions(file, re.compile(pattern))
            ]
            if found:
                return found
        if name.startswith("test") and suffix in (".yml", ".yaml") and is_test_folder_name(basename(dirname(path))):
            tests.append(TestId(path))  # a plugin may collect it
        return []

    def _named_after(self, path: str) -> Iterator[TestId]:
        """Snapshot libraries keep `test_x.py`'s files in `test_x/` or as `test_x.ambr`, often by test."""
        words = set(re.findall(r"\w+", path))
        folder = next((folder for folder in ancestors(path) if self.layout.test_modules_in(folder)), "")
        for module in self.layout.test_modules_in(folder):
            stem = basename(module).removesuffix(".py")
            if stem in words:
                own = [test for test in self.suite.tests_in(module) if test.name.rpartition("::")[2] in words - {stem}]
                yield from own or [TestId(module)]

    def _may_hold_one(self, path: str, member: Key) -> bool:
        """Whether a file's tests can get an object of the member's class: from the file, or from a shared module."""
        heirs = self.suite.heirs(Key(member.path, member.name.rpartition(".")[0]))
        users = {use.user.path for cls in heirs for use in self.suite.users.uses.get(cls, ())}
        shared = (user for user in users if user != member.path or basename(user) == "conftest.py")
        return path in users or path == member.path or any(not self.layout.is_test_module(user) for user in shared)

    def _dependents(self, seeds: list[Key]) -> list[Key]:
        found = dict.fromkeys(seeds)
        queue = list(found)
        for key in queue:
            for user, method in self.suite.users.uses.get(key, ()):
                is_test_class = (
                    method == "implicit" and key.name.rpartition(".")[0] == user.name and self.suite.tests_of(user)
                )
                is_a_namesake = method == "name" and not self._may_hold_one(user.path, key)
                if method in _DEPENDENCIES and user not in found and not is_test_class and not is_a_namesake:
                    found[user] = None
                    queue.append(user)
        # What a conftest.py does on import is configuration, not part of any one test.
        return [key for key in found if key.name != MODULE or self.layout.is_test_module(key.path)]


def _same_behaviour(old: Module, new: Module, name: str) -> bool:
    if name not in old.functions or name not in new.functions:
        return False
    if same_function(old, new, name):
        return True
    return fingerprint(old.functions[name], typed=False) == fingerprint(new.functions[name], typed=False)


def _has_unnamed_effect(statement: ast.stmt, module: Module) -> bool:
    if isinstance(statement, ast.If) and "__main__" in ast.unparse(statement.test):
        return False
    names = affected_names([statement])
    own = bound_names(part for part in (*module.tree.body, statement) if not isinstance(part, Import))
    return isinstance(statement, ast.For | ast.While) or not names or not names <= own
