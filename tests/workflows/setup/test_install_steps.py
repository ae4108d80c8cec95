"""The steps that `init` writes for a project's manifests and lock files."""

import pytest
import yaml

from redproof.workflows.setup.install.python_version import oldest_allowed
from redproof.workflows.setup.project_files import ProjectFiles
from redproof.workflows.setup.workflow import install_steps, workflow_text

from support.linters import assert_actionlint_accepts

PACKAGE = '[project]\nname = "shop"\n'
PYTHON, NODE = "setup-python python-version=3.13", "setup-node node-version=lts/*"
VENV = "python -m venv .venv"
CASES = {
    "a uv workspace": (
        {
            "pyproject.toml": '[tool.uv.workspace]\nmembers = ["libs/*"]\n',
            "uv.lock": "",
            "libs/a/pyproject.toml": PACKAGE + 'requires-python = ">=3.10"\n[dependency-groups]\nqa = ["pytest>=8"]',
            "libs/b/pyproject.toml": PACKAGE + 'requires-python = "~=3.12"\n',
        },
        ["setup-python python-version=3.12", "setup-uv", "uv sync --locked --all-packages --group qa"],
    ),
    "uv without pytest, saved on Windows": (
        {"pyproject.toml": f"\ufeff{PACKAGE}[tool.uv]\r\n[tool.pytest.ini_options]\r\n", ".python-version": "3.11\r\n"},
        ["setup-python python-version-file=.python-version", "setup-uv", "uv sync", "uv pip install pytest"],
    ),
    "Poetry": (
        {
            "pyproject.toml": '[tool.poetry]\ndependencies.python = "^3.10"\ngroup.test.dependencies.pytest = "*"\n',
            ".python-version": "my-environment\n",
        },
        ["setup-python python-version=3.10", "pipx install poetry", VENV, "poetry install --with test"],
    ),
    "PDM": (
        {"pyproject.toml": PACKAGE + 'optional-dependencies.dev = ["pytest"]\n', "pdm.lock": ""},
        [PYTHON, "pipx install pdm", VENV, "pdm install --group dev"],
    ),
    "Pipenv": (
        {"Pipfile": 'dev-packages.pytest = "*"\nrequires.python_version = "3.11"\n', "Pipfile.lock": ""},
        ["setup-python python-version=3.11", "pipx install pipenv", VENV, "pipenv sync --dev"],
    ),
    "setuptools, and a list with hashes": (
        {
            "setup.py": 'setup(python_requires=">=3.6, <3.12", extras_require={"tests": ["mock"]})',
            "requirements.txt": "a==1 --hash=sha256:00\n",
            "docs/requirements.txt": "",
        },
        [
            "setup-python python-version=3.9",
            "python -m pip install -r requirements.txt",
            "python -m pip install pytest -e '.[tests]'",
        ],
    ),
    "two packages in one environment": (
        {"a/pyproject.toml": PACKAGE, "b/pyproject.toml": PACKAGE + 'requires-python = ">=3.12"'},
        ["setup-python python-version=3.12", *(f"{name}$ python -m pip install pytest -e ." for name in "ab")],
    ),
    "pip at the root, and a tool with a lock file": (
        {"setup.py": "", "lint/pyproject.toml": PACKAGE + 'dependencies = ["pytest"]', "lint/uv.lock": ""},
        [PYTHON, VENV, ".venv/bin/python -m pip install pytest -e .", "setup-uv", "lint$ uv sync --locked"],
    ),
    "only tests": ({"tests/test_a.py": ""}, [PYTHON, "python -m pip install pytest"]),
    "npm workspaces, with a Python linter's settings": (
        {
            "package.json": '{"workspaces": ["apps/*"], "engines": {"node": ">=20"}}',
            "package-lock.json": "",
            "apps/a/package.json": '{"dependencies": {}}',
            "examples/b/package.json": '{"dependencies": {}}',
            "pyproject.toml": "[tool.ruff]\n",
            "scripts/release.py": "",
        },
        ["setup-node node-version-file=package.json", "npm ci"],
    ),
    "pnpm by its manifest": (
        {"package.json": '{"packageManager": "pnpm@9.1.0"}', "pnpm-lock.yaml": "", ".nvmrc": "22"},
        ["setup-node node-version-file=.nvmrc", "action-setup", "pnpm install --frozen-lockfile"],
    ),
    "pnpm by its lock file": (
        {"package.json": "{}", "pnpm-lock.yaml": "lockfileVersion: '6.0'\n"},
        [NODE, "action-setup version=8", "pnpm install --frozen-lockfile"],
    ),
    "Yarn 1": ({"package.json": "[broken", "yarn.lock": ""}, [NODE, "yarn install --frozen-lockfile"]),
    "Yarn 4": (
        {"package.json": '{"packageManager": "yarn@4.5.0"}', "yarn.lock": ""},
        [NODE, "command -v corepack || npm install --global corepack", "corepack enable", "yarn install --immutable"],
    ),
    "Go": (
        {"go.mod": "go 1.22\n", "go.sum": "", "testdata/x/go.mod": "go 1.30\n"},
        ["setup-go go-version-file=go.mod", "go mod download"],
    ),
    "three languages": (
        {
            "the: api/requirements.txt": "",
            "the: api/app.py": "",
            "web/package.json": "{}",
            "a/go.mod": "go 1.9\n",
            "a/vendor/modules.txt": "",
            "b/go.mod": "go 1.21\n",
        },
        [
            *(PYTHON, "the: api$ python -m pip install pytest -r requirements.txt"),
            *(NODE, "web$ npm install", "setup-go go-version-file=b/go.mod cache=False", "b$ go mod download"),
        ],
    ),
    "none that is known": ({"Cargo.toml": ""}, []),
}


def workflow_for(folder, files, source=None):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return workflow_text(install_steps(ProjectFiles(folder, files)), source)


def in_short(step):
    if "uses" in step:
        inputs = (f"{name}={value}" for name, value in step.get("with", {}).items())
        return [" ".join([step["uses"].partition("/")[2].partition("@")[0], *inputs])]
    prompt = f"{step['working-directory']}$ " if "working-directory" in step else ""
    return [prompt + command for command in step["run"].splitlines()]


@pytest.mark.fast
@pytest.mark.parametrize("case", CASES)
def test_the_steps(tmp_path, case):
    files, expected = CASES[case]
    workflow = yaml.safe_load(workflow_for(tmp_path, files, "https://github.com/example/redproof@v1"))
    _checkout, *steps, _check = workflow["jobs"]["check"]["steps"]
    assert [line for step in steps for line in in_short(step)] == expected


def test_actionlint_accepts_them_all(project, tmp_path):
    for number, (files, _) in enumerate(CASES.values()):
        project.write({f".github/workflows/{number}.yml": workflow_for(tmp_path / str(number), files).encode()})
    assert_actionlint_accepts(project.root)


@pytest.mark.fast
@pytest.mark.parametrize(
    ("demands", "version"),
    [
        ([">=3.14"], "3.14"),
        ([">=3.11.4"], "3.11"),
        (["==3.12.*", ">=3.8"], "3.12"),
        (["==3.11.4"], "3.11.4"),
        ([">=3.9,!=3.9.*"], "3.10"),
        (["~2.7 || ~3.11"], "3.11"),
        ([">=3.10 <3.12"], "3.10"),
        (["<3.9"], "3.8"),
        (["*"], None),
        ([">>3"], None),
        ([">=3.12", "<3.11"], None),
    ],
)
def test_the_python_version(demands, version):
    assert oldest_allowed(demands) == version
