"""Tracing the changed functions, by compiling a call in front of each of their statements.

The first time that a test reaches one, the call appends a mark to the file that also gets the test program's events. A
table of flags, which all packages share through a mapped file, keeps it from doing so again. Each test clears the table
when it starts. No line moves, and the files in the snapshot stay as they are: the compiler reads an overlay.
"""

from collections.abc import Iterable, Iterator, Sequence
from posixpath import dirname, join
from typing import NamedTuple

from tree_sitter import Node

from redproof.interfaces.side import Span
from redproof.languages.go.grammar import CLAUSES, GO_GRAMMAR
from redproof.languages.go.outline import package_name
from redproof.languages.treesitter.nodes import first_line, parts, walk
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.statements import header_lines
from redproof.model.observation import Footprint
from redproof.model.variant import Replacement, replaced

EVENTS_VARIABLE, FLAGS_VARIABLE = "REDPROOF_GO_EVENTS", "REDPROOF_GO_FLAGS"

# It must compile in a module of any age. SUFFIX keeps the names of a package's tests apart from its own.
_SUPPORT = """package PACKAGE

import (
	redproofStrconv "strconv"
	redproofSync "sync"
	redproofSyscall "syscall"
)

var redproofSUFFIX struct {
	once   redproofSync.Once
	events int
	flags  []byte
}

func init() { redproofSUFFIX.once.Do(redproofOpenSUFFIX) }

func redproofOpenSUFFIX() {
	events, _ := redproofSyscall.Getenv("REDPROOF_GO_EVENTS")
	flags, _ := redproofSyscall.Getenv("REDPROOF_GO_FLAGS")
	file, err := redproofSyscall.Open(flags, redproofSyscall.O_RDWR|redproofSyscall.O_CLOEXEC, 0)
	if err == nil {
		mode := redproofSyscall.O_WRONLY | redproofSyscall.O_APPEND | redproofSyscall.O_CLOEXEC
		redproofSUFFIX.events, _ = redproofSyscall.Open(events, mode, 0)
		access := redproofSyscall.PROT_READ | redproofSyscall.PROT_WRITE
		redproofSUFFIX.flags, _ = redproofSyscall.Mmap(file, 0, COUNT, access, redproofSyscall.MAP_SHARED)
		redproofSyscall.Close(file)
	}
}

func redproofRanSUFFIX(mark int) int {
	redproofSUFFIX.once.Do(redproofOpenSUFFIX)
	if flags := redproofSUFFIX.flags; flags != nil && flags[mark] == 0 {
		flags[mark] = 1
		redproofSyscall.Write(redproofSUFFIX.events, []byte("\\x16=== MARK "+redproofStrconv.Itoa(mark)+"\\n"))
	}
	return 0
}

func redproofStartSUFFIX() {
	for mark := range redproofSUFFIX.flags {
		redproofSUFFIX.flags[mark] = 0
	}
}
"""


class Mark(NamedTuple):
    """What it means that a call was reached. Without a `change`, that the file was loaded."""

    path: str
    change: str = ""
    lines: Sequence[int] = ()


class Tracing:
    """The files of one build that differ from the snapshot's, so that it is traced."""

    def __init__(self) -> None:
        self.marks: list[Mark] = []
        self._files: dict[str, bytes] = {}
        self._support: dict[str, tuple[str, str]] = {}  # the package and the suffix, by the file that is added

    @property
    def files(self) -> dict[str, bytes]:
        code = _SUPPORT.replace("COUNT", str(len(self.marks) + 1))
        return self._files | {
            path: code.replace("SUFFIX", suffix).replace("PACKAGE", package).encode()
            for path, (package, suffix) in self._support.items()
        }

    def watch(self, file: SourceFile, spans: Sequence[Span]) -> None:
        """Trace the loading of a file, and these of its functions."""
        end, loaded = len(file.content), self._call(Mark(file.path))
        insertions = [Replacement("", end, end, b"\nfunc init() { " + loaded + b" }\n")]
        for declaration in file.outline.declarations:
            line = first_line(declaration.node)
            span = next((span for span in spans if span.first <= line <= span.last), None)
            if span and declaration.kind == "function" and declaration.body:
                entry = self._call(Mark(file.path, span.change, [line]))
                calls = {declaration.body.start_byte + 1: entry + b";"}
                for place, text in self._calls_in(declaration.body, file.path, span.change):
                    calls[place] = calls.get(place, b"") + text
                insertions += [Replacement("", place, place, text) for place, text in calls.items()]
        self._files[file.path] = replaced(file.content, insertions)
        self._support[join(dirname(file.path), "redproof_trace.go")] = (package_name(file.root), "Trace")

    def clear_at(self, file: SourceFile, starts: Iterable[int]) -> None:
        """Have the tests that begin at these bytes start with no marks."""
        package = package_name(file.root)
        suffix = "Outside" if package.endswith("_test") else "Inside"
        call = f"redproofStart{suffix}();".encode()
        self._files[file.path] = replaced(file.content, [Replacement("", start, start, call) for start in starts])
        self._support[join(dirname(file.path), f"redproof_{suffix.lower()}_test.go")] = (package, suffix)

    def _call(self, mark: Mark) -> bytes:
        self.marks.append(mark)
        return b"redproofRanTrace(%d)" % (len(self.marks) - 1)

    def _calls_in(self, body: Node, path: str, change: str) -> Iterator[tuple[int, bytes]]:
        for node in filter(GO_GRAMMAR.is_statement, walk(body)):
            first, last = header_lines(GO_GRAMMAR, node)
            call, holder = self._call(Mark(path, change, range(first, last + 1))), node.parent
            assert holder
            if node.type in CLAUSES:
                yield next(part.end_byte for part in node.children if part.type == ":"), call + b";"
            elif holder.type == "if_statement":  # no statement can stand between `else` and `if`
                condition = node.child_by_field_name("condition") or parts(node)[0]
                yield condition.start_byte, call + b" == 0 && ("
                yield condition.end_byte, b")"
            else:
                yield (holder if holder.type == "labeled_statement" else node).start_byte, call + b";"


def footprint_of(marks: Sequence[Mark], reached: Iterable[int], complete: bool) -> Footprint:
    found = [marks[number] for number in reached if number < len(marks)]
    lines: dict[str, set[int]] = {}
    for mark in found:
        if mark.change:
            lines.setdefault(mark.path, set()).update(mark.lines)
    return Footprint(
        ran=frozenset(mark.change for mark in found if mark.change),
        lines={path: frozenset(numbers) for path, numbers in lines.items()},
        loaded=frozenset(mark.path for mark in found),
        complete=complete,
    )
