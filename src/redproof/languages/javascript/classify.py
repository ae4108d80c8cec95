"""What a failure says: a check that did not hold, a crash, or only that a name is missing.

A missing export is no error in JavaScript. It is `undefined`, and fails somewhere later, even as an assertion. So any
failure of a test that had used a name which its side lacks is put down to that name, and stubs then tell.
"""

import posixpath
import re
from collections.abc import Iterator

from msgspec.structs import replace
from tree_sitter import Node

from redproof.languages.javascript.exports import OwnNames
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


def names_something_missing(message: str) -> bool:
    """Whether an error's text alone suggests a missing name, where nothing else is known of the run."""
    return bool(_MISSING_MODULE.search(message) or re.search(r"is not (a function|a constructor|defined)$", message))


class Classifier:
    def __init__(self, suite: TreeSitterSuite) -> None:
        self._suite, self._trees = suite, suite.trees
        self.added = OwnNames(self._trees, self._trees.head, self._trees.base)
        self.removed = OwnNames(self._trees, self._trees.base, self._trees.head)

    def classify(self, attempt: Attempt, case: Case) -> Attempt:
        failures = tuple(self._with_kind(failure, attempt.side, case) for failure in attempt.failures)
        names = (self.added.exports | self.added.members) - {"default", case.selector.short_name}
        texts = " ".join(f"{each.message} {each.frames[-1].source if each.frames else ''}" for each in failures)
        quotes_a_name = not names.isdisjoint(re.findall(r"""["'`]([\w$]+)(?=["'`])""", texts))
        return replace(attempt, failures=failures, inspects_code=quotes_a_name, quotes_added_name=quotes_a_name)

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
            is_named = name in lacked.exports | lacked.members and not is_in_the_product
            return "added" if is_named or self._has_used(lacked, failure, side, case) else None
        if name in lacked.exports | lacked.members:
            return "removed but used" if is_in_the_product else "removed"
        if side.is_variant and failure.type == "ReferenceError":
            return "other"  # a variant's text does not fit its surroundings
        return "removed" if self._has_used(lacked, failure, side, case) else None

    def _has_used(self, lacked: OwnNames, failure: Failure, side: SideName, case: Case) -> bool:
        """Whether the test, up to where it failed, names something that its side lacks.

        A property of that name is enough for an added one, as stubs give the final answer. A removed one excuses the
        failure, so there the file must import it.
        """
        at_base = side in WITH_THE_BASES_TESTS
        file = self._trees.file(self._trees.base if at_base else self._trees.head, case.path)
        if file is None or not (lacked.exports or lacked.members):
            return False
        imported = lacked.imported_by(file)
        properties = lacked.exports | lacked.members if lacked is self.added else set()
        for node in self._code_before(failure, file, case, at_base):
            is_a_property = node.type.endswith(("property_identifier", "identifier_pattern"))
            is_read = is_a_property and not (node.parent and node.parent.type in ("pair", "method_definition"))
            if node.type in self._trees.grammar.names and text_of(node) in (
                imported | properties if is_read else imported
            ):
                return True
        return False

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


def _stem(path: str) -> str:
    """The last name in a path or an import, as both would spell it."""
    folder, name = posixpath.split(path.rstrip("/"))
    stem = name.partition(".")[0]
    return posixpath.basename(folder.removesuffix("/src")) if stem == "index" else stem
