"""The tests of all projects as one `TestIndex`, for the ledger's records."""

from collections.abc import Collection, Iterator

from redproof.interfaces.records import TestIndex, WhyUnlocated
from redproof.languages.registry import LANGUAGES, language_name_of
from redproof.model.events import Stamp
from redproof.model.project import NO_PROJECT, PYTHON_PROJECT, Project
from redproof.model.test_ids import TestId, function_of
from redproof.storage.cache import Cache
from redproof.workflows.projects.split import Split


class RepositoryTests:
    """Passes each question on to the index of the project that owns the file."""

    def __init__(self, split: Split, cache: Cache, is_on_disk: bool = False) -> None:
        self._split, self._cache, self._is_on_disk = split, cache, is_on_disk
        self._indexes: dict[Project, TestIndex] = {}

    def project_of(self, path: str) -> Project:
        """An id that names no file is a command's, if there is one: its report may give only a class."""
        split = self._split
        commands = [project for project in split.projects if project.runner == "command"]
        owner = split.owners.of(path) or (NO_PROJECT if split.projects else PYTHON_PROJECT)
        names_no_file = path not in split.whole.head and not language_name_of(path)
        return commands[0] if commands and names_no_file and owner not in commands else owner

    @property
    def runners(self) -> list[str]:
        """The names of the repository's test runners."""
        return list(dict.fromkeys(project.runner for project in self._split.projects or [PYTHON_PROJECT]))

    def is_named_by_its_class(self, test: str) -> bool:
        """Whether it is the id of a command's test, and starts with a class since the report gives no file."""
        holder = TestId.parse(test).path
        is_a_class = "/" not in holder and holder not in self._split.whole.head and not language_name_of(holder)
        return is_a_class and self.project_of(holder).runner == "command" and not self.why_unlocated(function_of(test))

    def _index_of(self, project: Project) -> TestIndex:
        if project not in self._indexes:
            pair = next((pair for pair in self._split.pairs if pair.project == project), self._split.pair(project))
            self._indexes[project] = LANGUAGES[project.language].index_tests(pair, self._cache, self._is_on_disk)
        return self._indexes[project]

    def _for(self, path_or_id: str) -> TestIndex:
        return self._index_of(self.project_of(TestId.parse(path_or_id).path))

    def tests_in(self, path: str) -> list[str]:
        return self._for(path).tests_in(path)

    def tests_under(self, holder: str) -> list[str]:
        return self._for(holder).tests_under(holder)

    def is_class(self, path: str, name: str) -> bool:
        return self._for(path).is_class(path, name)

    def is_implicit(self, path: str, name: str) -> bool:
        return self._for(path).is_implicit(path, name)

    def why_unlocated(self, function: str, observed_stamps: Collection[Stamp | None] = ()) -> WhyUnlocated | None:
        return self._for(function).why_unlocated(function, observed_stamps)

    def selector(self, function: str) -> TestId:
        return self._for(function).selector(function)

    def stamp(self, path: str, name: str) -> Stamp | None:
        return self._for(path).stamp(path, name)

    def read_ahead(self, path: str) -> None:
        self._for(path).read_ahead(path)

    def citing(self, criteria: Collection[str]) -> Iterator[tuple[str, str]]:
        for project in self._split.projects:
            for criterion, test in self._index_of(project).citing(criteria):
                if self.project_of(TestId.parse(test).path) == project:
                    yield criterion, test
