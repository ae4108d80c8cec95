"""Compiling a package's test program for a side, and keeping it for that side's other attempts."""

import contextlib
import json
import re
import tempfile
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from posixpath import join

from redproof.execute.commands.launcher import Ended
from redproof.interfaces.runner import Job
from redproof.languages.go.layout import GoLayout
from redproof.model.observation import SideName
from redproof.runners.go.go_command import GoCommand
from redproof.runners.go.packages import GoPackage, read_test_file
from redproof.runners.go.repairs import CompileError, Repairs, errors_in, imports_of_empty_packages
from redproof.runners.go.tracing import Mark, Tracing
from redproof.storage.cache import digest
from redproof.system.disk import remove_tree

MOST_KEPT = 16  # a test program takes megabytes
MOST_REPAIRS = 12
_OVERLAY = "redproof-overlay"
_MIXED_SIDES = (SideName.OLD, SideName.OLD_TESTS, SideName.OLD_TESTS_RESTORED)
_FINDS_FILES_BY_THE_SOURCE = re.compile(rb"snap|golden|approval|cupaloy|ginkgo")  # among the modules that are required


@dataclass
class Build:
    """A test program in `folder`, or the `log` that says why there is none."""

    folder: Path
    root: Path  # the snapshot that it was compiled in, whose paths it prints
    log: str | None = None
    errors: list[CompileError] = field(default_factory=list)
    marks: list[Mark] | None = None  # None if it is not traced
    left_out: dict[tuple[str, str], CompileError] = field(default_factory=dict)
    not_undone: list[str] = field(default_factory=list)

    @property
    def program(self) -> Path:
        return self.folder / "package.test"


@dataclass
class _Slot:
    lock: threading.Lock = field(default_factory=threading.Lock)
    build: Build | None = None
    users: int = 0


class Builds:
    """The test programs of one check. Several threads may share it.

    `go test -c` only compiles, so no result can come from Go's test cache, while its build cache is used as usual.
    """

    def __init__(self, go: GoCommand, layout: GoLayout, scratch: Path) -> None:
        self._go, self._layout, self._trees, self._scratch = go, layout, layout.pair, scratch
        self._slots: dict[tuple[object, ...], _Slot] = {}  # the least recently used first
        self._lock = threading.Lock()

    @contextlib.contextmanager
    def lend(self, package: GoPackage, job: Job, root: Path) -> Iterator[Build]:
        side = job.side
        content = digest(*(f"{path} {source.key}" for path, source in sorted(side.files.items())))
        place = root if self._depends_on_its_place else None
        key = (content, package.folder, package.tags, bool(side.spans), _may_be_repaired(side.name), place)
        with self._lock:
            slot = self._slots[key] = self._slots.pop(key, _Slot())
            slot.users += 1
        try:
            with slot.lock:
                slot.build = slot.build or self._build(package, job, root)
            yield slot.build
        finally:
            with self._lock:
                slot.users -= 1
                self._evict()

    @cached_property
    def _depends_on_its_place(self) -> bool:
        """Whether code may find files by the path of its source, which would lead into another side's snapshot."""
        head = self._trees.head
        has_such_a_library = _FINDS_FILES_BY_THE_SOURCE.search(head.skim(join(self._trees.project.root, "go.mod")))
        return bool(has_such_a_library or head.mentions(["runtime.Caller"], ["*.go", ":(exclude)*vendor/*"]))

    def _evict(self) -> None:
        idle = [key for key, slot in self._slots.items() if not slot.users]
        for key in idle[:-MOST_KEPT]:
            if build := self._slots.pop(key).build:
                remove_tree(build.folder)

    def _build(self, package: GoPackage, job: Job, root: Path) -> Build:
        build, side = Build(Path(tempfile.mkdtemp(prefix="go", dir=self._scratch)), root), job.side
        is_stubs = side.name.startswith("stubs")
        repairs = Repairs(root, self._layout.is_test_side, self._trees.head if is_stubs else None)
        is_traced = bool(side.spans)
        for _ in range(MOST_REPAIRS):
            tracing = self._tracing(package, job, repairs) if is_traced else None
            ended = self._compile(package, job, build, repairs.files | (tracing.files if tracing else {}))
            if ended.status == 0 and build.program.exists():
                build.log, build.marks = None, tracing.marks if tracing else None
                break
            build.log = ended.log.strip() or "the package has no tests"
            build.errors = errors_in(ended.log, self._trees.project.root, _OVERLAY)
            build.errors += imports_of_empty_packages(ended.log, map(repairs.read, self._test_side_of(package)))
            if _may_be_repaired(side.name) and repairs.mend(build.errors):
                continue
            if not is_traced or repairs.lost_set_up:
                break
            is_traced = False  # the fault may lie with tracing
        build.left_out, build.not_undone = repairs.left_out, repairs.not_undone
        if repairs.lost_set_up:
            build.left_out = {(case.path, case.name): repairs.lost_set_up for case in package.cases}
        return build

    def _test_side_of(self, package: GoPackage) -> Iterator[str]:
        """Its test files, and the changed helpers that they may import."""
        yield from (file.source.path for file in package.files)
        helpers = (path for path in self._trees.changed_paths if path.endswith(".go") and not path.endswith("_test.go"))
        yield from filter(self._layout.is_test_side, helpers)

    def _tracing(self, package: GoPackage, job: Job, repairs: Repairs) -> Tracing | None:
        tracing = Tracing()
        for path, spans in job.side.spans.items():
            file = repairs.read(path)
            if file.error:
                return None
            if b"//go:build ignore" not in file.content:  # such a file may belong to another package
                tracing.watch(file, spans)
        for test_file in package.files:
            if (path := test_file.source.path) in repairs.files:
                test_file = read_test_file(path, repairs.files[path])
            if test_file.starts:
                tracing.clear_at(test_file.source, test_file.starts)
        return tracing

    def _compile(self, package: GoPackage, job: Job, build: Build, files: dict[str, bytes]) -> Ended:
        overlay = {}
        for path, content in files.items():
            file = build.folder / _OVERLAY / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
            overlay[str(build.root / path)] = str(file)
        (build.folder / "overlay.json").write_text(json.dumps({"Replace": overlay}))
        arguments = ["test", "-c", "-vet=off", f"-o={build.program}", f"-overlay={build.folder / 'overlay.json'}"]
        if "ldflags" not in self._go.toolchain.flags:
            arguments.append("-ldflags=-s -w")  # as `go test` links a program that it does not keep
        if build.errors:
            arguments.append("-gcflags=-e")  # every error, and not the first ten
        arguments += [*self._go.tags(package.tags), self._go.pattern(package.folder)]
        return self._go.run(arguments, job, build.root, writable=[build.folder])[0]


def _may_be_repaired(side: SideName) -> bool:
    """A commit that does not compile is broken as a whole, and a mutant that does not compile says nothing."""
    return side in _MIXED_SIDES or side.startswith("stubs")
