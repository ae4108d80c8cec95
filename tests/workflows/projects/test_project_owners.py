"""Which projects a repository has, and which of them judges a file."""

import contextlib
import json

import pytest

from redproof.git.tree import Tree
from redproof.model.errors import RedproofError
from redproof.model.settings import RunnerSetting, Settings
from redproof.project.settings import read_settings
from redproof.project.tree_pair import TreePair
from redproof.workflows.projects.split import Split
from redproof.workflows.workspace import working_in

VITEST = json.dumps({"devDependencies": {"vitest": "3"}, "scripts": {"test": "vitest"}})
PYTHON = {"pyproject.toml": "", "shop/__init__.py": "", "shop/cart.py": "", "tests/test_cart.py": ""}
WEB = {"package.json": VITEST, "src/cart.ts": "", "src/cart.test.ts": ""}
GO = {"go.mod": "module example.com/shop\n", "cart.go": "package shop\n", "cart_test.go": "package shop\n"}


def inside(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


@contextlib.contextmanager
def split_of(project, base, head, **settings):
    project.change(base, head)
    with working_in(project.root, keep_cache=False) as workspace:
        trees = (Tree.of_commit(workspace.repository, tag) for tag in ("old", "new"))
        yield Split(TreePair(*trees, Settings(**settings)), workspace.cache)


def command(root, *tests):
    return {"runners": (RunnerSetting(root, command="make {report}", tests=tests),)}


OWNERS = {
    "tooling in package.json": (
        PYTHON | {"package.json": '{"devDependencies": {"eslint": "9"}}'},
        {},
        {"shop/static/cart.js": ". (pytest)", "package.json": ". (pytest)"},
    ),
    "a front end beside Python": (
        PYTHON | inside("web", WEB),
        {},
        {
            "shop/static/cart.js": ". (pytest)",
            "web/src/cart.css": "web (vitest)",
            "web/build.py": ". (pytest)",
            "web/package.json": "web (vitest)",
        },
    ),
    "two languages at the root": (
        PYTHON | WEB,
        {},
        {
            "shop/rates.json": ". (pytest)",
            "src/rates.json": ". (vitest)",
            "tests/data/sample.js": ". (pytest)",
            "spec/new.test.ts": ". (vitest)",
            "package.json": ". (vitest)",
            "requirements.txt": ". (pytest)",
        },
    ),
    "scripts and samples make no project": (
        GO | {"tools/generate.py": ""} | inside("testdata/app", WEB | PYTHON),
        {},
        {"tools/generate.py": ". (go)", "testdata/app/src/cart.ts": ". (go)", "static/cart.js": ". (go)"},
    ),
    "documents alone touch no project": (
        PYTHON | inside("web", WEB),
        {},
        {"README.md": ". (none)", ".github/workflows/ci.yml": ". (none)", "web/src/cart.ts": "web (vitest)"},
    ),
    "a language with no runner": (inside("web", WEB), {}, {"engine/main.rs": ". (none)"}),
    "a command replaces the guess": (GO, command(""), {"cart.go": ". (command)"}),
    "a command for other tests": (
        PYTHON | {"lib/fee.c": "", "spec/fee.sh": ""},
        command("", "spec"),
        {"shop/cart.py": ". (pytest)", "lib/fee.c": ". (command)", "spec/helper.py": ". (command)"},
    ),
    "a command in a folder": (PYTHON, command("engine"), {"engine/build.py": "engine (command)"}),
}


@pytest.mark.parametrize("layout", OWNERS)
def test_owners(project, layout):
    files, settings, expected = OWNERS[layout]
    head = {path: (files.get(path) or "0") + "\n" for path in expected}
    with split_of(project, files, head, **settings) as split:
        assert {path: pair.project.label for pair in split.own_pairs for path in pair.changed_paths} == expected


def test_a_project_goes_with_its_code_and_not_with_its_runner(project):
    gone, disarmed = inside("gone", WEB), inside("web", WEB)
    with split_of(project, gone | disarmed, dict.fromkeys(gone) | {"web/package.json": "{}"}) as split:
        assert [each.label for each in split.projects] == ["web (vitest)"]


def test_python_is_named_by_the_folder_of_its_manifest(project):
    with split_of(project, inside("api", PYTHON), {"api/shop/cart.py": "a = 1", "README.md": "new"}) as split:
        assert list(map(split.place_of, split.pairs)) == ["api"]


def test_mistakes_in_the_setting(project):
    mistakes = {
        '[runners]\nkind = "go"': "double brackets",
        '[[runners]]\nroot = "web"': "neither kind nor command",
        '[[runners]]\nkind = "mocha"': "The kinds are",
        '[[runners]]\ncommand = "make test"': "{report}",
        '[[runners]]\nkind = "jest"\ncommand = "jest {report}"': "does not take",
        '[[runners]]\nkind = "go"\nroot = "../other"': "outside the repository",
        '[[runners]]\nkind = "go"\ntest = ["spec"]': "Did you mean tests?",
        '[[runners]]\nkind = "go"\nstrict = true': "above the first entry",
        '[[runners]]\nkind = "jest"\n[[runners]]\nkind = "vitest"\nroot = "."': "same root",
    }
    for text, words in mistakes.items():
        project.commit({"redproof.toml": text})
        with working_in(project.root, keep_cache=False) as workspace, pytest.raises(RedproofError) as raised:
            read_settings(Tree.of_commit(workspace.repository, "HEAD"))
        assert raised.value.code == "bad_setting" and words in f"{raised.value.message} {raised.value.hint}"
