"""Which tests a side holds. Go finds tests by their names alone, so the source tells, once the files are known."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from posixpath import basename, dirname, join
from typing import NamedTuple

from redproof.interfaces.runner import Job
from redproof.interfaces.side import Side
from redproof.languages.go.grammar import GO_GRAMMAR
from redproof.languages.go.modules import is_left_out
from redproof.languages.go.outline import outline_of, package_name
from redproof.languages.go.platforms import PROCESSORS, SYSTEMS, constraint_of, platforms_in_name
from redproof.languages.treesitter.nodes import first_line
from redproof.languages.treesitter.source_file import SourceFile
from redproof.model.observation import Case
from redproof.model.test_ids import TestId
from redproof.project.paths import ancestors, is_within
from redproof.runners.go.go_command import GoCommand

_SET_BY_GO = SYSTEMS | PROCESSORS | {"asan", "cgo", "gc", "gccgo", "ignore", "msan", "race", "unix"}
_KINDS = ("Test", "Fuzz", "Exam")  # in the order in which they run


class TestFile(NamedTuple):
    """A `_test.go` file. `starts` has the byte at which each test's body begins."""

    source: SourceFile
    cases: list[Case]
    starts: list[int]
    is_external: bool  # it is in the package `x_test`
    constraint: str


class GoPackage(NamedTuple):
    """The test files that are compiled together, with these build tags besides the user's."""

    folder: str
    files: tuple[TestFile, ...]
    tags: tuple[str, ...] = ()

    @property
    def cases(self) -> list[Case]:
        """Its tests, in the order in which they run."""
        files = sorted(self.files, key=lambda file: (file.is_external, file.source.path))
        return sorted((case for file in files for case in file.cases), key=lambda case: _KINDS.index(case.name[:4]))


class GoPackages:
    """Finds the packages of one module on any side. Several threads may share it."""

    def __init__(self, go: GoCommand, module: str) -> None:
        self._go, self._module = go, module
        self._files: dict[tuple[str, str], TestFile] = {}
        self._built: dict[tuple[object, ...], set[str] | None] = {}

    def test_paths(self, side: Side) -> dict[str, list[str]]:
        """The module's test files, by their folder."""
        by_folder: dict[str, list[str]] = {}
        for path in sorted(self._own_files(side, "_test.go")):
            by_folder.setdefault(dirname(path), []).append(path)
        return by_folder

    def folders(self, side: Side) -> set[str]:
        """The folders of all of the module's packages."""
        return {dirname(path) for path in self._own_files(side, ".go")}

    def _own_files(self, side: Side, ending: str) -> Iterator[str]:
        for path in (path for path in side.files if path.endswith(ending) and is_within(path, self._module)):
            nearest = next((folder for folder in ancestors(path) if join(folder, "go.mod") in side.files), None)
            if nearest == self._module and not is_left_out(path[len(self._module) :].lstrip("/")):
                yield path

    def read(self, path: str, side: Side, root: Path) -> TestFile:
        key = (path, side.files[path].key)
        if key not in self._files:
            content = (root / path).read_bytes() if (root / path).is_file() else b""
            self._files[key] = read_test_file(path, content)
        return self._files[key]

    def package(self, paths: list[str], job: Job, root: Path, tags: tuple[str, ...] = ()) -> GoPackage:
        """The package of these test files, without those that their build constraints leave out."""
        folder, files = dirname(paths[0]), [self.read(path, job.side, root) for path in paths]
        if any(file.constraint or platforms_in_name(file.source.path) for file in files):
            key = (tags, *((file.source.path, file.constraint) for file in files))
            if key not in self._built:
                self._built[key] = self._ask_go(folder, tags, job, root)
            if (built := self._built[key]) is not None:
                files = [file for file in files if basename(file.source.path) in built]
        return GoPackage(folder, tuple(files), tags)

    def _ask_go(self, folder: str, tags: tuple[str, ...], job: Job, root: Path) -> set[str] | None:
        """The names of the test files that `go test` would compile. None if the module is too broken to tell."""
        fields = ("TestGoFiles", "XTestGoFiles", "InvalidGoFiles")
        arguments = ["list", "-e", "-json=" + ",".join(fields), *self._go.tags(tags), self._go.pattern(folder)]
        ended, output = self._go.run(arguments, job, root)
        if ended.status or not output:
            return None
        listing = json.loads(output)
        return {name for field in fields for name in listing.get(field, ())}


def read_test_file(path: str, content: bytes) -> TestFile:
    """A file with syntax that the parser does not know may still compile, so its tests are read all the same."""
    source = SourceFile(GO_GRAMMAR, path, content, is_test_side=True)
    tests = outline_of(path, source.root, is_test_side=True).tests
    cases = []
    for test in tests:
        test_id = TestId(path, test.name).id
        cases.append(Case(test_id, path, test.name, test_id, defined_at=(path, first_line(test.node))))
    starts = [test.body.start_byte + 1 for test in tests if test.body]
    is_external = package_name(source.root).endswith("_test")
    return TestFile(source, cases, starts, is_external, constraint_of(content))


def own_tags(file: TestFile) -> tuple[str, ...]:
    """The tags of the project's own that a file asks for, such as `integration`."""
    words = re.findall(r"(?<![!\w.])[\w.]+", file.constraint)
    return tuple(sorted({word for word in words if word not in _SET_BY_GO and "." not in word}))
