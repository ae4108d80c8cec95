"""Which files of a JavaScript project are tests, their support, tooling or product."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from redproof.git.tree import Tree
from redproof.languages.javascript.conventions import JAVASCRIPT_CONVENTIONS
from redproof.languages.javascript.packages import MANIFEST, SUFFIXES, packages_of
from redproof.languages.javascript.resolve import ImportResolver
from redproof.languages.treesitter.layout import SourceLayout
from redproof.languages.treesitter.outline import Import
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import in_script_folder, is_test_folder_name, is_within, matches_any, routine_kind
from redproof.project.tree_pair import TreePair

_SOURCE = r"\.[cm]?[jt]sx?"
_TEST_NAME = re.compile(rf"(.+[.\-_])?(test|spec){_SOURCE}")
_SURE_TEST_NAME = re.compile(rf".+\.(test|spec){_SOURCE}")
_SUPPORT_NAME = re.compile(rf"(test[-_.]?(utils?|helpers?)|.+\.(cy|e2e|test-d|spec-d|mocks?|fixtures?)){_SOURCE}", re.I)
_SUPPORT_FOLDERS = frozenset(
    """__mocks__ __fixtures__ __helpers__ __utils__ __test__ __testfixtures__ __file_snapshots__ e2e cypress
    test-utils testUtils test-helpers""".split()
)
_CONFIGURATION = re.compile(
    rf"((vitest|jest)[.\-][\w.\-]*(config|workspace|projects|setup|preset)[\w.\-]*|setupTests?|test[-.]?[sS]etup)"
    rf"({_SOURCE}|\.json)"
)
_VITE_CONFIGURATION = re.compile(rf"vite\.config{_SOURCE}")
_SET_UP_FILES = re.compile(r"(?:setupFiles\w*|globalSetup|globalTeardown)\W*?:\s*(\[[^\]]*\]|[^,\n]*)")
_TOOL_CONFIGURATION = re.compile(rf"[\w.\-]+\.config(\.\w+)?({_SOURCE}|\.json)")
_DEFINES_TESTS = re.compile(rb"^(describe|suite|it|test)\b[.\w]*\s*[(`]", re.M)
_FOR_ANOTHER_RUNNER = re.compile(rb"""(from|require\()\s*["'](@playwright/test|node:test|bun:test|ava|uvu|tape?)["']""")
_UNCHECKABLE = tuple(".css .scss .sass .less .styl .html .svg .png .jpg .ico .webp .woff .woff2 .ttf".split())


class JavaScriptLayout(SourceLayout):
    """Folder names count from the package that holds a file, so that a package may be called `testing`."""

    conventions = JAVASCRIPT_CONVENTIONS

    def __init__(self, pair: TreePair) -> None:
        super().__init__(pair)
        self._resolvers: dict[str, ImportResolver] = {}
        self._test_files: dict[str, bool] = {}

    def is_test_file(self, path: str) -> bool:
        if path not in self._test_files:
            self._test_files[path] = path.endswith(SUFFIXES) and self._is_own(path) and self._holds_tests(path)
        return self._test_files[path]

    def _holds_tests(self, path: str) -> bool:
        name = posixpath.basename(path)
        if not _TEST_NAME.fullmatch(name) and not self._in_test_folder(path) and not self._is_named_by_a_setting(path):
            return False
        content = (self.pair.head if path in self.pair.head else self.pair.base).skim(path)
        is_likely = _SURE_TEST_NAME.fullmatch(name) or _DEFINES_TESTS.search(content)
        return bool(is_likely) and not _FOR_ANOTHER_RUNNER.search(content)

    def _is_own(self, path: str) -> bool:
        return is_within(path, self.pair.project.root) and not self.is_of_an_inner_project(path)

    def is_of_an_inner_project(self, path: str) -> bool:
        """Whether the file lies in a package below this project that has a runner of its own."""
        own = self.pair.project.root
        inner = (other.root for other in self.pair.others if other.language == "javascript" and other.root != own)
        return any(is_within(path, root) and is_within(root, own) for root in inner)

    def is_test_side(self, path: str) -> bool:
        name = posixpath.basename(path)
        has_such_a_name = _SURE_TEST_NAME.fullmatch(name) or _SUPPORT_NAME.fullmatch(name) or name.endswith(".snap")
        if has_such_a_name or self._in_test_folder(path) or self._is_named_by_a_setting(path):
            return True
        return self.is_runner_configuration(path) or self.is_test_file(path)

    def _is_named_by_a_setting(self, path: str) -> bool:
        project = self.pair.project
        in_project = path.removeprefix(f"{project.root}/")
        return matches_any(in_project, project.tests) or matches_any(path, self.pair.settings.test_paths or ())

    def _in_test_folder(self, path: str) -> bool:
        folders = self._in_package(path).split("/")[:-1]
        return any(is_test_folder_name(name) or name in _SUPPORT_FOLDERS for name in folders) or folders[:1] == ["spec"]

    def _in_package(self, path: str) -> str:
        """The path from its package's folder. A package among the tests' samples does not count."""
        for tree in (self.pair.head, self.pair.base):
            package = packages_of(tree).around(path)
            if package and package.folder and not any(map(is_test_folder_name, package.folder.split("/")[:-1])):
                return path.removeprefix(f"{package.folder}/")
        return path

    def is_runner_configuration(self, path: str) -> bool:
        return self._is_configuration_by_name(path) or path in self._set_up_files

    def _is_configuration_by_name(self, path: str) -> bool:
        name = posixpath.basename(path)
        is_vites = self.pair.project.runner == "vitest" and _VITE_CONFIGURATION.fullmatch(name)
        return bool(is_vites or _CONFIGURATION.fullmatch(name))

    @cached_property
    def _set_up_files(self) -> set[str]:
        """The files that the runner's configuration loads before the tests."""
        head, found = self.pair.head, set()
        for path in head.entries:
            if path.endswith(MANIFEST) or (".config." in path and self._is_configuration_by_name(path)):
                for value in _SET_UP_FILES.findall(head.skim(path).decode(errors="replace")):
                    for source in re.findall(r"""["']([^"']+)["']""", value):
                        found.update(self.resolver(head).resolve(path, "./" + source.removeprefix("<rootDir>/")))
        return found

    def resolver(self, tree: Tree) -> ImportResolver:
        if tree.oid not in self._resolvers:
            self._resolvers[tree.oid] = ImportResolver(tree)
        return self._resolvers[tree.oid]

    def resolve(self, tree: Tree, path: str, imported: Import) -> Iterable[str]:
        return self.resolver(tree).resolve(path, imported.source)

    def is_searched(self, path: str) -> bool:
        return "node_modules/" not in path and not path.endswith((".min.js", ".d.ts")) and not path.startswith(".yarn/")

    def is_data_of(self, path: str, test_path: str) -> bool:
        folder, name = posixpath.split(test_path)
        return path in (posixpath.join(folder, "__snapshots__", f"{name}.snap"), f"{test_path}.snap")

    def why_not_judged(self, path: str) -> WhyNotJudged | None:
        if path.endswith((".d.ts", ".d.mts", ".d.cts")):
            return WhyNotJudged.TYPING
        inner = self._in_package(path)
        if _TOOL_CONFIGURATION.fullmatch(inner):
            return WhyNotJudged.TOOLING
        why = routine_kind(path, False, self.conventions)
        is_code_with_a_documents_name = why is WhyNotJudged.DOCS and path.endswith((*SUFFIXES, ".vue", ".svelte"))
        return None if is_code_with_a_documents_name else why

    def is_script(self, path: str) -> bool:
        """Below `src`, a folder such as `tools` is a part of the product."""
        inner = self._in_package(path)
        above = posixpath.dirname(path.removesuffix(inner).rstrip("/"))
        return in_script_folder(f"{above}/") or in_script_folder("/".join(inner.split("/")[:2]))

    def is_checkable(self, path: str) -> bool:
        return not path.endswith(_UNCHECKABLE)
