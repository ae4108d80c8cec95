"""Where the packages, tests and data of a Go module are."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from posixpath import basename, dirname, join, relpath, splitext

from redproof.git.tree import Tree
from redproof.languages.go.conventions import GO_CONVENTIONS
from redproof.languages.go.modules import is_left_out, module_root, read_manifest
from redproof.languages.go.platforms import is_for_another_platform
from redproof.languages.treesitter.layout import SourceLayout
from redproof.languages.treesitter.outline import Import
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import NATIVE_SOURCES, ancestors, in_script_folder, is_within, matches_any
from redproof.project.tree_pair import TreePair

_FOR_TESTS = re.compile(r"tests?|e2e|_*(test[-_]?)?fixtures?_*|test[-_]?(utils?|helpers?|support|files)|__snapshots__")
_MAY_BE_A_HELPER = re.compile(r"(^|/)internal(/|$)|(test|testing|mock|fake)s?$")
_EXPECTED_OUTPUT = (".golden", ".snap")
_EMBED = re.compile(rb"^//go:embed[ \t]+(.+?)\s*$", re.MULTILINE)


class GoLayout(SourceLayout):
    """A unit is a package's folder. Data belongs to the nearest package above it."""

    conventions = GO_CONVENTIONS

    def __init__(self, pair: TreePair) -> None:
        super().__init__(pair)
        self._serves_tests: dict[str, bool] = {}
        self._is_helper: dict[str, bool] = {}
        self._embedders: dict[str, list[str]] = {}

    @cached_property
    def modules(self) -> dict[str, str]:
        """The folder of each module of the repository, by its name. The longest names come first."""
        found: dict[str, str] = {}
        for tree in (self.pair.base, self.pair.head):
            manifests = (path for path in tree.entries if basename(path) == "go.mod" and not is_left_out(path))
            found |= {read_manifest(tree.skim(path)).module: dirname(path) for path in manifests}
        return dict(sorted(found.items(), key=lambda item: -len(item[0])))

    @cached_property
    def _sources(self) -> dict[str, list[str]]:
        """The Go files of both trees, by their folder."""
        by_folder: dict[str, list[str]] = {}
        for path in self.pair.base.entries.keys() | self.pair.head.entries.keys():
            if path.endswith(".go") and self.is_searched(path):
                by_folder.setdefault(dirname(path), []).append(path)
        return by_folder

    def folder_of(self, import_path: str) -> str | None:
        """Where a package of the repository lies. None for any other."""
        for name, folder in self.modules.items():
            if name and is_within(import_path, name):
                return join(folder, import_path[len(name) + 1 :]).rstrip("/")
        return None

    def resolve(self, tree: Tree, path: str, imported: Import) -> list[str]:
        folder = self.folder_of(imported.source)
        return [] if folder is None else [folder]

    def unit_of(self, path: str) -> str:
        if path.endswith(".go"):
            return dirname(path)
        return next((folder for folder in ancestors(path) if folder in self._sources), "")

    def is_searched(self, path: str) -> bool:
        return not is_left_out(self._in_its_module(path))

    def is_test_file(self, path: str) -> bool:
        return path.endswith("_test.go") and self.is_searched(path) and self._root_of(path) == self.pair.project.root

    def is_test_side(self, path: str) -> bool:
        inner = self._in_its_module(path)
        folders = inner.split("/")[:-1]
        if "vendor" in folders:
            return False
        if path.endswith(("_test.go", *_EXPECTED_OUTPUT)) or matches_any(path, self.pair.project.tests):
            return True
        if "testdata" in folders:
            return True
        named_for_tests = [each for each in ancestors(path) if _FOR_TESTS.fullmatch(basename(each))]
        inside = (each for each in named_for_tests if len(each) > len(path) - len(inner))
        if any(map(self._only_serves_tests, inside)):
            return True
        return self._is_in_a_helper_package(path) if path.endswith(".go") else self._is_embedded_only_by_tests(path)

    def why_not_judged(self, path: str) -> WhyNotJudged | None:
        if "vendor" in self._in_its_module(path).split("/")[:-1]:
            return WhyNotJudged.MANIFEST
        if path.endswith(".go"):
            return None if self.is_searched(path) else WhyNotJudged.TOOLING
        return None if self.embedders_of(path) else super().why_not_judged(path)

    def is_script(self, path: str) -> bool:
        """Only a program can be one: a package such as `tools` or `contrib` is there to be imported."""
        is_program = re.search(rb"^package main\b", self.pair.head.skim(path), re.MULTILINE)
        return in_script_folder(self._in_its_module(path)) and (bool(is_program) or not path.endswith(".go"))

    def is_checkable(self, path: str) -> bool:
        is_compiled = splitext(path)[1] in {*NATIVE_SOURCES, ".s", ".S"} and dirname(path) in self._sources
        return is_compiled or bool(self.embedders_of(path) or self.pair.head.mentions([basename(path)], ["*.go"]))

    def never_runs(self, path: str) -> bool:
        """A file that the change itself takes off this platform is judged: its code did run here."""
        trees = (tree for tree in (self.pair.base, self.pair.head) if path in tree)
        return all(is_for_another_platform(path, tree.skim(path)) for tree in trees)

    def is_data_of(self, path: str, test_path: str) -> bool:
        return basename(path) == splitext(basename(test_path))[0] + ".snap" and self.unit_of(path) == dirname(test_path)

    def embedders_of(self, path: str) -> list[str]:
        """The Go files whose `//go:embed` takes in this file, or a folder above it."""
        if path not in self._embedders:
            self._embedders[path] = [
                source
                for folder in ancestors(path)
                for source in self._sources.get(folder, ())
                if any(_embeds(pattern, relpath(path, folder or ".")) for pattern in self._embed_patterns(source))
            ]
        return self._embedders[path]

    def _embed_patterns(self, source: str) -> Iterator[str]:
        for line in _EMBED.findall(self.pair.head.skim(source) or self.pair.base.skim(source)):
            for word in re.findall(r'"[^"]*"|`[^`]*`|\S+', line.decode(errors="replace")):
                yield word.strip('"`').removeprefix("all:")

    def _is_embedded_only_by_tests(self, path: str) -> bool:
        embedders = self.embedders_of(path)
        return bool(embedders) and all(source.endswith("_test.go") for source in embedders)

    def _is_in_a_helper_package(self, path: str) -> bool:
        """One that only tests import. A public package is one only if its name or its imports say so too."""
        folder = dirname(path)
        if folder not in self._is_helper:
            self._is_helper[folder] = False  # the search for its importers may lead back to it
            sources = self._sources.get(folder, ())
            if sources and not any(source.endswith("_test.go") for source in sources):
                seems_one = _MAY_BE_A_HELPER.search(self._in_its_module(folder)) or any(
                    b'"testing"' in self.pair.head.skim(source) for source in sources
                )
                importers = self._importers_of(folder) if seems_one else []
                self._is_helper[folder] = bool(importers) and all(map(self.is_test_side, importers))
        return self._is_helper[folder]

    def _only_serves_tests(self, folder: str) -> bool:
        """Whether no product imports a package in the folder, and it is no library of helpers with tests of its own."""
        if folder not in self._serves_tests:
            is_imported = any(not path.endswith("_test.go") for path in self._importers_of(folder))
            is_tested = any(path.endswith("_test.go") for path in self._sources.get(folder, ()))
            is_a_suite = basename(folder) in ("test", "tests", "e2e")
            self._serves_tests[folder] = not is_imported and (is_a_suite or not is_tested)
        return self._serves_tests[folder]

    def _importers_of(self, folder: str) -> list[str]:
        """The head's files outside a folder that name a package in it."""
        root = self._root_of(join(folder, "any.go")) or ""
        name = next((name for name, place in self.modules.items() if place == root), "")
        naming = self.pair.head.mentions([join(name, relpath(folder or ".", root or "."))], ["*.go"])
        return [path for path in naming if not is_within(path, folder)]

    def _root_of(self, path: str) -> str | None:
        root = module_root(self.pair.head, path)
        return module_root(self.pair.base, path) if root is None else root

    def _in_its_module(self, path: str) -> str:
        """The path from the project's root. A `go.mod` among the samples in `testdata` starts no module of ours."""
        root = self.pair.project.root
        return path[len(root) :].lstrip("/") if is_within(path, root) else path


def _embeds(pattern: str, path: str) -> bool:
    wanted, parts = pattern.split("/"), path.split("/")
    return len(wanted) <= len(parts) and all(map(fnmatchcase, parts, wanted))
