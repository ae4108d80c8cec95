"""The sides of a check, each made when it is first needed."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from redproof.execute.executor import Executor
from redproof.git.tree import Tree
from redproof.interfaces.analysis import Analysis, Graft
from redproof.interfaces.side import FileSource, Side
from redproof.model.observation import SideName
from redproof.model.variant import Variant

SideFiles = dict[str, FileSource | None]


class Sides:
    """Puts sides together from the two trees and from what the language writes."""

    def __init__(self, executor: Executor, analysis: Analysis) -> None:
        self._executor, self._analysis, self._trees = executor, analysis, executor.trees
        self._stubbed: dict[SideName, Side] = {}

    def named(self, name: SideName) -> Side:
        match name:
            case SideName.NEW | SideName.NEW_IN_FILE | SideName.NEW_IN_SUITE:
                return self._new
            case SideName.OLD:
                return self._old
            case SideName.BASE | SideName.BASE_IN_SUITE:
                return self._base
            case SideName.OLD_TESTS:
                return self._old_tests
            case SideName.OLD_TESTS_RESTORED:
                return self._old_tests_restored
        if name not in self._stubbed:
            self._stubbed[name] = self.of_variant(name, self._analysis.variants.stubs(name))
        return self._stubbed[name]

    def of_variant(self, name: SideName, variant: Variant) -> Side:
        """The head as a variant makes it. It is built anew only if the variant alters what a build may read."""
        changes, paths = self._analysis.difference.changes, variant.paths
        builds_its_source = self._trees.project.language == "javascript"
        is_read = (change.path in paths and (builds_its_source or not change.is_source) for change in changes)
        if self._trees.settings.build and any(is_read):
            return self._executor.built(self._executor.head.overlaid(name, self._files(variant)))
        return self._new.overlaid(name, self._files(variant))

    def with_the_heads_tests(self, side: Side, name: SideName) -> Side:
        """A side of the base's product, with the tests of the head."""
        return self._grafted(side, self._executor.head, name, self._heads_tests)

    @cached_property
    def _heads_tests(self) -> Graft:
        return self._analysis.variants.graft_tests(self._trees.base, self._trees.head)

    @cached_property
    def _new(self) -> Side:
        side = self._watched(self._executor.built(self._executor.head), self._trees.head, {})
        return replace(side, test_files=self._analysis.suite.loose_files)

    @cached_property
    def _old(self) -> Side:
        side = self._executor.built(self.with_the_heads_tests(self._executor.base, SideName.OLD))
        return self._watched(side, self._trees.base, self._heads_tests.rewritten)

    @cached_property
    def _base(self) -> Side:
        """Like each side below, it takes the build of the side with the same product."""
        side = self._executor.base
        if self._trees.settings.build:
            side = self._old.overlaid(SideName.BASE, self._from_base(self._trees.all_changed_paths), self._trees.base)
        return self._watched(side, self._trees.base, {})

    @cached_property
    def _old_tests(self) -> Side:
        graft = self._analysis.variants.graft_tests(self._trees.head, self._trees.base)
        side = self._grafted(self._new, self._executor.base, SideName.OLD_TESTS, graft)
        return self._watched(side, self._trees.head, graft.rewritten)

    @cached_property
    def _old_tests_restored(self) -> Side:
        variant, helpers = self._analysis.variants.restored()
        files = self._files(variant) | self._executor.head.part(helpers)
        return self._old_tests.overlaid(SideName.OLD_TESTS_RESTORED, files)

    def _grafted(self, product: Side, tests: Side, name: SideName, graft: Graft) -> Side:
        files = dict.fromkeys(product.part(graft.copied)) | tests.part(graft.copied) | self._written(graft.rewritten)
        return product.overlaid(name, files, tests.tests_from)

    def _files(self, variant: Variant) -> SideFiles:
        return self._from_base(list(variant.from_base)) | self._written(variant.contents(self._trees.head.read))

    def _from_base(self, paths: list[str]) -> SideFiles:
        return dict.fromkeys(self._executor.head.part(paths)) | self._executor.base.part(paths)

    def _written(self, contents: Mapping[str, bytes]) -> SideFiles:
        head, base = self._trees.head, self._trees.base
        return {
            path: FileSource.of_bytes(content, (head if path in head else base).entries[path].mode)
            for path, content in contents.items()
        }

    def _watched(self, side: Side, product: Tree, rewritten: Mapping[str, bytes]) -> Side:
        return replace(side, spans=self._analysis.variants.spans(product, rewritten))
