"""What a failure says: a check that did not hold, a crash, or only that a name is missing.

A missing export is no error in JavaScript. It is `undefined`, and fails somewhere later, even as an assertion. So any
failure of a test that had used a name which its side lacks is put down to that name, and stubs then tell.
"""

import posixpath
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from msgspec.structs import replace
from tree_sitter import Node

from redproof.languages.javascript.exports import OwnNames
from redproof.languages.javascript.inner_methods import added_inner_methods
from redproof.languages.javascript.source_checks import only_reads_files
from redproof.languages.javascript.syntax import chain_of
from redproof.languages.treesitter.difference import Comparison
from redproof.languages.treesitter.nodes import first_line, lines_of, text_of, walk
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.suite import TreeSitterSuite
from redproof.model.observation import Attempt, Case, Failure, Missing, SideName

WITH_THE_BASES_TESTS = (SideName.BASE, SideName.BASE_IN_SUITE, SideName.OLD_TESTS, SideName.OLD_TESTS_RESTORED)
_WITH_THE_BASES_PRODUCT = (SideName.OLD, SideName.BASE, SideName.BASE_IN_SUITE)

_MISSING_MODULE = re.compile(
    r"(?:Cannot find (?:module|package)|Failed to resolve (?:import|entry for package)) ['\"](?P<name>[^'\"]+)"
    r"|(?:Failed to load url|Could not locate module|Missing) \"?(?P<other>[^\s\"]+)\"? (?:\(res|mapped|specifier)"
    r"|Package subpath '(?P<subpath>[^']+)' is not defined"
)
_MISSING_NAME = re.compile(
    r"(?P<called>[\w$]+)\)? is not (?:a function|a constructor|defined)"
    r"|(?:export named|no exported member(?: named)?|[Pp]roperty|Cannot spy on the) [`'\"](?P<quoted>[\w$]+)[`'\"]"
    r"|^(?P<spied>[\w$]+) does not exist"
)
_EXPECTS_AN_ERROR = frozenset({"toThrow", "toThrowError", "throw", "throws", "rejects"})


def names_something_missing(message: str) -> bool:
    """Whether an error's text alone suggests a missing name, where nothing else is known of the run."""
    return bool(_MISSING_MODULE.search(message) or re.search(r"is not (a function|a constructor|defined)$", message))


class ErrorClassifier:
    def __init__(self, suite: TreeSitterSuite, comparison: Comparison) -> None:
        self._suite, self._trees = suite, suite.trees
        self.added = OwnNames(self._trees, self._trees.head, self._trees.base)
        self.removed = OwnNames(self._trees, self._trees.base, self._trees.head)
        edits = (edit for edits in comparison.judged.values() for edit in edits)
        self._inner_methods = {each.binds[0] for edit in edits for each in added_inner_methods(self._trees, edit)}

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        failures = tuple(self._with_kind(failure, attempt.side, case) for failure in attempt.failures)
        names = self.added.names - {"default", case.selector.short_name}
        texts = " ".join(f"{each.message} {each.frames[-1].source if each.frames else ''}" for each in failures)
        quotes_a_name = not names.isdisjoint(re.findall(r"""["'`]([\w$]+)(?=["'`])""", texts))
        attempt = replace(attempt, failures=failures, inspects_code=quotes_a_name, quotes_added_name=quotes_a_name)
        return replace(attempt, checks_source_text=self._checks_source_text(attempt, case))

    def without_a_false_pass(self, attempt: Attempt, case: Case) -> Attempt:
        """To call a missing export throws, so `expect(() => parse("")).toThrow()` passes without `parse`."""
        is_in_doubt = attempt.side is SideName.OLD and attempt.outcome == "passed" and self.added.names
        found = self._suite.tests.find(case.selector) if is_in_doubt else None
        if not found:
            return attempt
        (file, test), grammar = found, self._trees.grammar
        for check in filter(grammar.is_check, walk(test.node)):
            matchers = chain_of(check)
            if "not" in matchers or _EXPECTS_AN_ERROR.isdisjoint(matchers):
                continue
            if name := self._lacked_name_in(walk(check), self.added, file):
                message = f"the error that it expects would come from the lack of `{name}`"
                failure = Failure("call", "Missing name", message, kind="missing_name", missing="added")
                return replace(attempt, outcome="failed", phases=(("call", "failed"),), failures=(failure,))
        return attempt

    def _checks_source_text(self, attempt: Attempt, case: Case) -> bool:
        file = self._test_file(attempt.side, case)
        if file is None or not (attempt.footprint.read_source or attempt.at_import.read_source):
            return False
        statements = (self._failing_statement(failure, file) for failure in attempt.failures)
        return all(statement and only_reads_files(self._trees, file, statement) for statement in statements)

    def _test_file(self, side: SideName, case: Case) -> SourceFile | None:
        return self._trees.file(self._trees.base if side in WITH_THE_BASES_TESTS else self._trees.head, case.path)

    def _failing_statement(self, failure: Failure, file: SourceFile) -> Node | None:
        """The innermost check, or else statement, at the line of the test's file where it failed."""
        grammar, lines = self._trees.grammar, [frame.line for frame in failure.frames if frame.path == file.path]
        around = list(walk(file.root, skip=lambda node: lines[-1] not in lines_of(node))) if lines else []
        return next(chain(filter(grammar.is_check, around), filter(grammar.is_statement, reversed(around))), None)

    def _fails_at_an_inner_method(self, failure: Failure, side: SideName, case: Case) -> bool:
        """Such names are often common words, so only the statement that failed is searched."""
        file = self._test_file(side, case) if self._inner_methods else None
        statement = self._failing_statement(failure, file) if file else None
        nodes = walk(statement, skip=_is_a_key) if statement else ()
        return any(text_of(node).strip("\"'") in self._inner_methods for node in nodes)

    def _with_kind(self, failure: Failure, side: SideName, case: Case) -> Failure:
        if missing := self._missing_module(failure) or self._missing_name(failure, side, case):
            return replace(failure, kind="missing_name", missing=missing)
        return replace(failure, kind="assertion" if failure.is_assertion else "crash")

    def _missing_module(self, failure: Failure) -> Missing | None:
        texts = [failure.message, *(message for _, message in failure.causes)]
        match = next(filter(None, map(_MISSING_MODULE.search, texts)), None)
        if match is None:
            return None
        source = match["name"] or match["other"] or match["subpath"]
        if _stem(source) in map(_stem, self.added.files):
            return "added"
        if _stem(source) in map(_stem, self.removed.files):
            importer = re.search(r"from ['\"]?([^'\"\n]+\.\w+)", failure.message[match.end() :])
            is_by_the_product = importer is not None and not self._trees.is_test_side(importer[1])
            return "removed but used" if is_by_the_product else "removed"
        if _stem(source) in map(_stem, self._trees.test_paths):
            return "test support"
        is_the_projects = source.startswith((".", "/", "@/", "~")) or source in self._trees.head
        return "other" if is_the_projects else "dependency"

    def _missing_name(self, failure: Failure, side: SideName, case: Case) -> Missing | None:
        lacks_added = side in _WITH_THE_BASES_PRODUCT
        lacked = self.added if lacks_added else self.removed
        match = _MISSING_NAME.search(failure.message)
        name = match and (match["called"] or match["quoted"] or match["spied"])
        is_in_the_product = bool(failure.frames) and not self._trees.is_test_side(failure.frames[-1].path)
        if lacks_added:
            # The old product's own use of a name that it lacks is the very bug that a change may fix.
            is_named = name in lacked.names | self._inner_methods and not is_in_the_product
            is_used = self._has_used(lacked, failure, side, case) or self._fails_at_an_inner_method(failure, side, case)
            return "added" if is_named or is_used else None
        # Stubs have the base's version of a file that does not parse, so they lack its new names too.
        if side.startswith("stubs") and self.added.unparsed and self._has_used(self.added, failure, side, case):
            return "added"
        if name in lacked.names:
            return "removed but used" if is_in_the_product else "removed"
        if side.is_variant and failure.type == "ReferenceError":
            return "other"  # a variant's text does not fit its surroundings
        return "removed" if self._has_used(lacked, failure, side, case) else None

    def _has_used(self, lacked: OwnNames, failure: Failure, side: SideName, case: Case) -> bool:
        """Whether the test, up to where it failed, names something that its side lacks."""
        file = self._test_file(side, case)
        if file is None or not lacked.names:
            return False
        return bool(
            self._lacked_name_in(self._code_before(failure, file, case, side in WITH_THE_BASES_TESTS), lacked, file)
        )

    def _lacked_name_in(self, nodes: Iterable[Node], lacked: OwnNames, file: SourceFile) -> str | None:
        """The first of the lacked names that this code of a test file uses.

        A property of that name is enough for an added one, as stubs give the final answer. A removed one excuses the
        failure, so there the file must import it.
        """
        imported = lacked.imported_by(file)
        properties = lacked.names if lacked is self.added else set()
        for node in nodes:
            is_a_property = node.type.endswith(("property_identifier", "identifier_pattern"))
            is_read = is_a_property and not (node.parent and node.parent.type in ("pair", "method_definition"))
            if node.type in self._trees.grammar.names and text_of(node) in (
                imported | properties if is_read else imported
            ):
                return text_of(node)
        return None

    def _code_before(self, failure: Failure, file: SourceFile, case: Case, at_base: bool) -> Iterator[Node]:
        """The nodes of a test up to the statement that failed, and those of its helpers and set-up."""
        test = file.tests.get(case.name)
        if test is None or failure.phase == "load":
            yield from walk(file.root)
            return
        lines = [
            frame.line for frame in failure.frames if frame.path == file.path and frame.line in lines_of(test.node)
        ]
        statements = [node for node in walk(test.node) if self._trees.grammar.is_statement(node)]
        failing = [node for node in statements if lines and lines[-1] in lines_of(node)]
        is_repeated = any(node.type in self._trees.grammar.loops for node in failing)
        last = lines_of(failing[-1] if failing and not is_repeated else test.node)[-1]
        yield from (node for node in walk(test.node) if first_line(node) <= last)
        context = (self._suite.tests.on_base if at_base else self._suite.tests.on_head).of(file, test)
        for root in (*test.around, *(each.declaration.node for each in (*context.named, *context.set_up))):
            yield from walk(root)


def _is_a_key(node: Node) -> bool:
    return node.parent is not None and node.parent.type == "pair" and node.parent.child_by_field_name("key") == node


def _stem(path: str) -> str:
    """The last name in a path or an import, as both would spell it."""
    folder, name = posixpath.split(path.rstrip("/"))
    stem = name.partition(".")[0]
    return posixpath.basename(folder.removesuffix("/src")) if stem == "index" else stem
