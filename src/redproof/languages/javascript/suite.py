"""What JavaScript adds to the comparison of tests: snapshots, and the runner's options in package.json."""

import posixpath
import re
from collections.abc import Iterator
from functools import cached_property

from redproof.languages.javascript.packages import MANIFEST, Package
from redproof.languages.javascript.test_file import function_behind
from redproof.languages.treesitter.changed_tests import TestComparison
from redproof.languages.treesitter.suite import TreeSitterSuite
from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.test_ids import TestId

_SNAPSHOT = re.compile(r"^exports\[`(.*?)(?: \d+)?`\] = (`(?:[^`\\]|\\.)*`);", re.M | re.S)


class JavaScriptTestComparison(TestComparison):
    @cached_property
    def data_paths(self) -> list[str]:
        """A source file that no test imports is data too: a sample, or a script that a test starts."""
        trees, layout = self._trees, self._layout
        others = [path for path in trees.test_paths if not layout.is_test_file(path)]
        others = [path for path in others if not layout.is_runner_configuration(path)]
        if not any(map(trees.is_source, others)):
            return others
        imported = {file.path for path in trees.test_files(trees.head) for file in self.on_head.visible_from(path)}
        return [path for path in others if path not in imported and (path in trees.head or not trees.is_source(path))]

    @cached_property
    def unclaimed_data(self) -> list[str]:
        """The changed data that no test names, so that only a run can show who uses it."""
        data = (path for path in self.data_paths if not path.endswith(".snap") and not self._trees.is_source(path))
        return [path for path in data if not self._users_of(path)]

    def _edited_in(self, path: str) -> Iterator[TestId]:
        """A file whose source shows no tests may make them in some other way, so it runs as a whole."""
        yield from super()._edited_in(path)
        old, new = self._trees.file(self._trees.base, path), self._trees.file(self._trees.head, path)
        if new and not new.error and not new.tests:
            fingerprint = self._trees.grammar.fingerprint
            if not old or fingerprint(old.root) != fingerprint(new.root):
                yield TestId(path)

    def _users_of(self, path: str) -> list[TestId]:
        """Of a snapshot file's tests, only those whose entries differ."""
        tests = super()._users_of(path)
        if not path.endswith(".snap"):
            return tests
        texts = (tree.skim(path).decode(errors="replace") for tree in (self._trees.base, self._trees.head))
        old, new = (set(_SNAPSHOT.findall(text.replace("\r\n", "\n"))) for text in texts)
        users = [self._owners_of(title, tests) for title, _ in old ^ new]
        is_obsolete = [entry not in new for entry in old ^ new]
        if not (old or new) or any(not owners and not gone for owners, gone in zip(users, is_obsolete, strict=True)):
            return tests
        return [test for test in tests if any(test in owners for owners in users)]

    def _owners_of(self, title: str, tests: list[TestId]) -> list[TestId]:
        """Vitest joins the titles in a snapshot's name with `>`, and Jest with a space. A hint may follow."""
        plain = title.replace(" > ", " ").replace("\\`", "`")
        owners = [test for test in tests if re.match(rf"{re.escape(test.name.replace('::', ' '))}(:? |$)", plain)]
        file = self._trees.file(self._trees.head, tests[0].path) if tests else None
        function = function_behind(file, title.replace(" > ", "::")) if file else None
        return [*owners, TestId(tests[0].path, function.name)] if function else owners


class JavaScriptSuite(TreeSitterSuite):
    tests: JavaScriptTestComparison

    def __init__(self, trees: SourceTrees) -> None:
        super().__init__(trees)
        self.tests = JavaScriptTestComparison(trees)

    @cached_property
    def has_other_options(self) -> bool:
        """Whether the project's package.json starts or configures the runner in another way."""
        project = self.trees.pair.project
        old, new = (Package.read(tree, project.root) for tree in (self.trees.base, self.trees.head))
        before, after = ((each.test_command(project.runner), each.manifest.get("jest")) for each in (old, new))
        return before != after

    @property
    def support_paths(self) -> list[str]:
        manifest = posixpath.join(self.trees.pair.project.root, MANIFEST)
        return [*super().support_paths, *([manifest] if self.has_other_options else [])]

    @property
    def loose_files(self) -> list[str]:
        return self.tests.unclaimed_data

    @property
    def harness_changed(self) -> bool:
        return self.has_other_options or super().harness_changed

    @property
    def collection_may_differ(self) -> bool:
        return self.has_other_options or super().collection_may_differ
