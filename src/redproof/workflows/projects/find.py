"""Finding the projects of two trees, from their manifests and the `runners` setting."""

import json
from collections.abc import Iterable, Sequence
from posixpath import basename, dirname

from redproof.git.tree import Tree
from redproof.languages.registry import LANGUAGES, MANIFESTS, SUFFIXES
from redproof.model.project import PYTHON_PROJECT, Project
from redproof.model.settings import Settings
from redproof.project.declared import declared_projects
from redproof.project.paths import is_sample, is_test_file, is_within, matches_any

_OF_A_PYTHON_PROJECT = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "conftest.py")


def find_projects(base: Tree, head: Tree, settings: Settings) -> list[Project]:
    """The declared projects, and the guessed ones that those do not replace. Python's is the first, if there is one."""
    declared = declared_projects(settings.runners)
    declared = [project for project in declared if has_folder(project, base) or has_folder(project, head)]
    guessed = [project for language in MANIFESTS for project in _guess(language, base, head)]
    if _has_python((base, head), is_alone=not guessed and not declared):
        guessed.append(PYTHON_PROJECT)
    kept = [project for project in guessed if not any(_replaces(other, project, head) for other in declared)]
    python = [project for project in declared if project.language == "python"]
    others = [project for project in (*declared, *kept) if project not in python]
    if python:  # pytest runs all Python as one project, which has a suite for each of these
        tests = tuple(glob for project in python for glob in project.tests)
        others.append(Project(python[0].root if len(python) == 1 else "", "python", "pytest", tests=tests))
    return sorted(others, key=lambda project: (project.language != "python", project.root))


def manifests_in(tree: Tree, language: str) -> list[str]:
    """The language's manifests, without those of samples and vendored code."""
    name = MANIFESTS[language]
    return [path for path in tree.entries if path.endswith(name) and basename(path) == name and not is_sample(path)]


def _guess(language: str, base: Tree, head: Tree) -> list[Project]:
    """The head's projects, and those of the base whose code remains: to drop a runner must not hide its tests."""
    if language not in LANGUAGES:
        return []
    found: dict[str, Project] = {}
    for tree in dict.fromkeys((head, base)):
        manifests = manifests_in(tree, language)
        for project in LANGUAGES[language].find_projects(tree, manifests) if manifests else ():
            if tree is head or any(_sources(head, project)):
                found.setdefault(project.root, project)
    return list(found.values())


def _sources(tree: Tree, project: Project) -> Iterable[str]:
    suffixes = SUFFIXES[project.language]
    return (path for path in tree.entries if path.endswith(suffixes) and is_within(path, project.root))


def _has_python(trees: Sequence[Tree], is_alone: bool) -> bool:
    """Beside other projects, a few scripts are none. It takes tests, or a manifest too."""
    if is_alone:
        return any(path.endswith((".py", ".pyi", "pytest.ini")) for tree in trees for path in tree.entries)
    for tree in trees:
        sources = [path for path in _sources(tree, PYTHON_PROJECT) if not is_sample(path, among_tests=False)]
        manifests = (path for path in tree.entries if basename(path) in _OF_A_PYTHON_PROJECT and not is_sample(path))
        folders = {dirname(path) for path in manifests}
        if any(is_test_file(path) or any(is_within(path, folder) for folder in folders) for path in sources):
            return True
    return False


def _replaces(declared: Project, guessed: Project, head: Tree) -> bool:
    """A command replaces the guess for its folder, unless its `tests` show that it is there for other tests."""
    if declared.language != "files":
        is_python = declared.language == "python"
        return declared.language == guessed.language and (is_python or declared.root == guessed.root)
    sources = list(_sources(head, guessed))
    if guessed == PYTHON_PROJECT:
        is_same_place = all(is_within(path, declared.root) for path in sources)
    else:
        is_same_place = declared.root == guessed.root
    tests = [path for path in sources if is_test_file(path)]
    is_for_others = declared.tests and tests and not any(matches_any(path, declared.tests) for path in tests)
    return is_same_place and not is_for_others


def has_folder(project: Project, tree: Tree) -> bool:
    return any(is_within(path, project.root) for path in tree.entries)


def notes_on_projects(base: Tree, head: Tree, settings: Settings) -> list[str]:
    """A note for each project that may have been missed: its declared folder is absent, or its manifest is broken."""
    notes = [
        f"The setting runners has the root {project.root!r}, but there is no such folder, so that entry is not used."
        for project in declared_projects(settings.runners)
        if not has_folder(project, base) and not has_folder(project, head)
    ]
    for path in manifests_in(head, "javascript"):
        try:
            json.loads(head.skim(path, if_too_large=b"{}"))
        except (ValueError, RecursionError) as error:
            notes.append(f"{path} is not valid JSON, so its test runner cannot be read from it: {error}.")
    return notes
