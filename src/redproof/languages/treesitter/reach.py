"""Which tests can reach a change, by the graph of imports. Those that name it come first."""

from collections import defaultdict
from functools import cached_property

from redproof.languages.treesitter.trees import SourceTrees
from redproof.model.change import Change, Reach, ReachingTest
from redproof.model.test_ids import TestId


class ImportGraph:
    """The imports of the head, followed backwards."""

    def __init__(self, trees: SourceTrees) -> None:
        self._trees, self._layout = trees, trees.layout

    @cached_property
    def _importers(self) -> dict[str, list[str]]:
        """For each unit, the files that import it or are a part of it."""
        importers = defaultdict(list)
        for unit, paths in self._trees.units(self._trees.head).items():
            for path in paths:
                for imported in {unit, *self._trees.imported_units(self._trees.head, path)}:
                    importers[imported].append(path)
        return dict(importers)

    def test_files_above(self, path: str) -> dict[str, int]:
        """The test files that load a file, each with the number of imports on the way."""
        units = [self._layout.unit_of(path)]
        depths = {units[0]: 0}
        test_files: dict[str, int] = {}
        for unit in units:
            for importer in self._importers.get(unit, ()):
                own_unit = self._layout.unit_of(importer)
                if self._layout.is_test_file(importer):
                    test_files.setdefault(importer, depths[unit] + (own_unit != unit))
                elif own_unit not in depths:
                    depths[own_unit] = depths[unit] + 1
                    units.append(own_unit)
        return test_files

    def reach(self, change: Change) -> Reach:
        names = {*change.names, change.name.rpartition(".")[2]}
        links = []
        for path, depth in self.test_files_above(change.path).items():
            file = self._trees.file(self._trees.head, path)
            for test in file.outline.tests if file else ():
                assert file
                is_named = not names.isdisjoint(file.words(test))
                method, distance = ("call", 1) if is_named else ("import", depth + 2)
                links.append(ReachingTest(TestId(path, test.name), method, distance))
        doubt = None if change.is_source else "it is no source code, so no import need lead to it"
        return Reach(tests=sorted(links, key=lambda link: link.distance), doubt=doubt)
