"""Splitting a change into one pair of trees for each project that has to check it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from posixpath import basename, commonpath, dirname

from msgspec.structs import replace

from redproof.languages.registry import LANGUAGES, MANIFESTS, SUFFIXES, language_name_of
from redproof.model.project import NO_PROJECT, Project
from redproof.model.trace import WhyNotJudged
from redproof.project.paths import ancestors, in_test_folder, is_sample, is_test_file, is_within, routine_kind
from redproof.project.tree_pair import TreePair
from redproof.storage.cache import Cache
from redproof.workflows.projects.find import find_projects, manifests_in
from redproof.workflows.projects.owners import Owners


class Split:
    """The projects of a change. `whole` is the pair with every changed file."""

    def __init__(self, whole: TreePair, cache: Cache) -> None:
        self.whole, self._cache = whole, cache
        self.projects = find_projects(whole.base, whole.head, whole.settings)
        self.owners = Owners(whole.base, whole.head, self.projects)

    @cached_property
    def pairs(self) -> list[TreePair]:
        """A pair for each touched project, for each that uses a touched one, and for the files of no project.

        There is always at least one.
        """
        own = self._own_paths
        if len(self.projects) == 1 and not own:
            return [self.pair(self.projects[0])]
        borrowed: dict[Project, dict[str, Project]] = defaultdict(dict)
        for user, path, owner in self._uses():
            borrowed[user][path] = owner
        projects = [project for project in (*self.projects, NO_PROJECT) if project in own or project in borrowed]
        return [self.pair(project, own.get(project, ()), borrowed[project]) for project in projects or [NO_PROJECT]]

    @property
    def own_pairs(self) -> list[TreePair]:
        """A pair for each touched project, in which every changed file is judged once."""
        return [self.pair(project, paths) for project, paths in self._own_paths.items()]

    def with_owners_of(self, paths: Iterable[str]) -> list[TreePair]:
        """The `pairs`, and one more for each untouched project that holds one of these files."""
        missing = set(map(self.owners.of, paths)) - {pair.project for pair in self.pairs}
        return [*self.pairs, *(self.pair(project) for project in self.projects if project in missing)]

    def pair(
        self, project: Project, own: Sequence[str] = (), borrowed: Mapping[str, Project] | None = None
    ) -> TreePair:
        """The pair of trees in which a project judges these files."""
        whole, settings = self.whole, self.whole.settings
        others = [other for other in self.projects if other != project]
        if project.language == "python" and project.tests:
            settings = replace(settings, test_paths=project.tests)
        return TreePair(whole.base, whole.head, settings, project, [*own, *(borrowed or ())], others, borrowed)

    def place_of(self, pair: TreePair) -> str:
        """The folder by which reports name a project. For Python, that of the manifests above its changed files."""
        if pair.project.language != "python" or pair.project.root:
            return pair.project.root
        own = [path for path in pair.changed_paths if path not in pair.borrowed]
        sources = [path for path in own if language_name_of(path) == "python" and not is_sample(path, False)]
        folders = {self.owners.python_folder_of(path) for path in sources or own}
        return commonpath(list(folders)) if folders and not any(map(in_test_folder, (f"{f}/" for f in folders))) else ""

    @cached_property
    def _own_paths(self) -> dict[Project, list[str]]:
        """The changed files by their owners. Among several projects, documents and tooling alone touch none."""
        own: dict[Project, list[str]] = defaultdict(list)
        for path in self.whole.changed_paths:
            own[self._owner_of(path)].append(path)
        for project in self.projects if len(self.projects) > 1 else ():
            if project in own and all(self._is_prose(path, project) for path in own[project]):
                own[NO_PROJECT] += own.pop(project)
        return dict(own)

    def _owner_of(self, path: str) -> Project:
        owner, language = self.owners.of(path), language_name_of(path)
        if language in MANIFESTS and (owner is None or owner.language not in (language, "files")):
            owner = self._user_of_package(path, language) or owner
        return owner or NO_PROJECT

    def _user_of_package(self, path: str, language: str) -> Project | None:
        """For source in a package that has no test runner, the first project that depends on that package."""
        holders = [package for package in self._packages_without_runner(language) if is_within(path, package.root)]
        package = max(holders, key=lambda holder: len(holder.root), default=None)
        return next((project for project in self.projects if package in self._dependencies(project)), None)

    def _packages_without_runner(self, language: str) -> list[Project]:
        roots = [project.root for project in self.projects if project.language == language]
        folders = map(dirname, manifests_in(self.whole.head, language)) if roots else ()
        free = (folder for folder in folders if folder and not any(is_within(folder, root) for root in roots))
        return [Project(folder, language, NO_PROJECT.runner) for folder in free]

    def _is_prose(self, path: str, project: Project) -> bool:
        conventions, tree = LANGUAGES[project.language].conventions, self.whole.head
        in_package = any(f"{folder}/{conventions.package_marker}" in tree for folder in ancestors(path))
        if in_test_folder(path) or is_sample(path) or language_name_of(path):
            return False
        kind = routine_kind(path, in_package, conventions)
        return kind == WhyNotJudged.DOCS or (kind == WhyNotJudged.TOOLING and basename(path) not in conventions.tooling)

    # What projects use of each other

    def _uses(self) -> Iterator[tuple[Project, str, Project]]:
        """Each project, with each changed product file of another that it uses, and that file's owner."""
        for owner, paths in self._own_paths.items():
            others = [project for project in self.projects if project != owner]
            dependents = [project for project in others if self._depends_on(project, owner, paths)]
            named = [(user, path) for user, path in self._named_by_tests(paths, others) if user not in dependents]
            if dependents or named:
                analysis = LANGUAGES[owner.language].analyse(self.pair(owner, paths), self._cache)
                product = set(analysis.product_paths)
                uses = [*named, *((user, path) for user in dependents for path in paths)]
                yield from ((user, path, owner) for user, path in uses if path in product)

    def _depends_on(self, project: Project, owner: Project, paths: Sequence[str]) -> bool:
        return any(
            used == owner or (used.runner == NO_PROJECT.runner and any(is_within(path, used.root) for path in paths))
            for used in self._dependencies(project)
        )

    def _dependencies(self, project: Project) -> list[Project]:
        """The packages that a project uses, directly or through others."""
        reached = [project]
        for user in reached:
            reached += [used for used in self._direct_dependencies.get(user, ()) if used not in reached]
        return reached[1:]

    @cached_property
    def _direct_dependencies(self) -> dict[Project, list[Project]]:
        direct = {}
        for language in MANIFESTS:
            packages = [project for project in self.projects if project.language == language]
            packages += self._packages_without_runner(language)
            for project in packages if len(packages) > 1 else ():
                others = [other for other in packages if other != project]
                direct[project] = LANGUAGES[language].dependencies(self.whole.head, project, others)
        return direct

    def _named_by_tests(self, paths: Sequence[str], others: Sequence[Project]) -> Iterator[tuple[Project, str]]:
        """The projects whose tests name one of the files, as a test does that starts a program in another language."""
        head, words = self.whole.head, {path: _words_for(path) for path in paths if not is_test_file(path)}
        if not others or not words:
            return
        pathspecs = {f"*{suffix}" for project in others for suffix in SUFFIXES.get(project.language, ("",))}
        wanted = {word for ways in words.values() for way in ways for word in way}
        for reader, found in head.mentions(wanted, sorted(pathspecs)).items():
            user = self.owners.of(reader) if is_test_file(reader) or in_test_folder(reader) else None
            if user and user in others and (language_name_of(reader) or user.language == "files"):
                named = (path for path, ways in words.items() if any(way <= found for way in ways))
                yield from ((user, path) for path in named if not self._is_prose(path, user))


def _words_for(path: str) -> list[set[str]]:
    """The ways to name `cmd/serve/main.go`: by `main.go` and `serve` or, as Go runs a folder, by `cmd/serve`."""
    folder = dirname(path)
    ways = [{basename(path), basename(folder)} - {""}] if folder or language_name_of(path) else []
    return [*ways, {folder}] if "/" in folder and language_name_of(path) == "go" else ways
