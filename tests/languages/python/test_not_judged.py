"""Which changes need a witness, and which no test is expected to catch."""

import pytest

from redproof.model.change import ChangeId

from support.parcels import BASE, OLD_TESTS, UNTESTED_FIX
from support.scenarios import Scenario, files_of, outcome_in
from support.static_check import ids, read

F = "def f(x):\n    return x\n"
DATACLASS = "from dataclasses import dataclass\n@dataclass\nclass A:\n    x: {}\n"
PROPERTY = "class A:\n    @property\n    def x(a):\n        return {}\n    @x.setter\n    def x(a, v):\n        pass\n"
PROTOCOL = "from typing import Protocol\nclass P(Protocol):\n    def g(self):\n        return {}\n"
SCRIPT = "import sys\nif __name__ == '__main__':\n    sys.exit({})\n"
IN_PARTS = "MAJOR = 1\nMINOR = {}\nVERSION = f'{{MAJOR}}.{{MINOR}}'\n"
CALLS = "def g():\n    return f(1)\n"
UNCHANGED = {
    "post/v1/rates.py": F,
    "post/v1/__init__.py": "from .rates import f\n",
    "post/v2/rates.py": F.replace("n x", "n -x"),
    "post/prompts.py": "import pathlib\nGREETING = pathlib.Path('greeting.md')\n"
    "def load(name):\n    return open(f'prompts/{name}.md')\n",
    "service/main.py": "from service.tasks import mail\nfrom post import scripts\n",
}

ROUTINE_EDITS = {
    "comment": (F, "# why\ndef f(x):\n    return x  # so\n"),
    "docstrings": ('"A"\nclass A:\n    "A"\n' + F, '"B"\nclass A:\n    "B"\ndef f(x):\n    "B"\n    return x\n'),
    "attribute docstring": ("N = 1\n", 'N = 1\n"""How many."""\n'),
    "nested docstring": (
        "def f():\n    def g():\n        pass\n",
        "def f():\n    def g():\n        'G'\n        pass\n",
    ),
    "pass replaced by a docstring": ("class E(Exception):\n    pass\n", "class E(Exception):\n    'E'\n"),
    "quotes and brackets": ("X = ['a', u'b', 0XFF]\n", 'X = [\n    "a",\n    "b",\n    0xFF,\n]\n'),
    "joined strings": ("X = 'a' 'b'\n", "X = 'ab'\n"),
    "f-string without fields": ("X = f'a'\n", "X = 'a'\n"),
    "line endings": (F, F.replace("\n", "\r\n")),
    "sorted imports": ("import sys\nimport os\n" + F, "import os\nimport sys\n" + F),
    "unused import removed": ("import os\n" + F, F),
    "functions reordered": (F + "def g():\n    pass\n", "def g():\n    pass\n" + F),
    "annotations": (F, "from typing import Any\ndef f(x: Any) -> Any:\n    return x\n"),
    "future import": (F, "from __future__ import annotations\n" + F),
    "local annotation": ("def f():\n    x = 1\n", "def f():\n    x: int = 1\n"),
    "module annotation": ("X = 1\n", "from typing import Final\nX: Final = 1\n"),
    "plain class annotation": ("class A:\n    x: int\n", "class A:\n    x: str\n    y: int\n"),
    "cast": (F, "from typing import cast\ndef f(x):\n    return cast(int, x)\n"),
    "type checking block": (F, "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    import os\n" + F),
    "overload": (F, "from typing import overload\n@overload\ndef f(x: int) -> int: ...\n" + F),
    "type variable": (F, "from typing import TypeVar\nT = TypeVar('T')\ndef f(x: T) -> T:\n    return x\n"),
    "type alias": (
        "from typing import Union\nN = Union[int, str]\n",
        "from typing import Union\nN = Union[int, bytes]\n",
    ),
    "protocol": (F, "from typing import Protocol\nclass P(Protocol):\n    def g(self) -> int: ...\n" + F),
    "final decorator": ("class A:\n    pass\n", "from typing import final\n@final\nclass A:\n    pass\n"),
    "version": ("__version__ = '1.0'\n", "__version__ = '1.1.dev0'\n"),
    "version tuple": ("VERSION = (1, 0, 0)\n", "VERSION = (1, 1, 0)\n"),
    "version in parts": (IN_PARTS.format(2), IN_PARTS.format(3)),
    "version made by the build": ("__version__ = '1.0'\n", "from ._version import __version__\n"),
    "another route to an import": ("from .v1 import f\n" + CALLS, "from post.v1.rates import f\n" + CALLS),
    "another route to an export": ("from .v1 import f\n", "from .v1.rates import f\n"),
    "import no longer for type checkers alone": (
        "from typing import TYPE_CHECKING\nif TYPE_CHECKING:\n    from pathlib import Path\nX: 'Path'\n",
        "from pathlib import Path\nX: 'Path'\n",
    ),
    "star spelt out": ("from .v1.rates import *\n", "from .v1.rates import f\n"),
    "copy replaced by its original": (F + CALLS, "from .v1.rates import f\n" + CALLS),
    "exported fallback dropped": (
        "try:\n    from functools import cache\nexcept ImportError:\n    from backport import cache\n",
        "from functools import cache\n",
    ),
    "function removed": (F + "def g():\n    pass\n", F),
    "method removed": ("class A:\n    x = 1\n    def g(self):\n        pass\n", "class A:\n    x = 1\n"),
    "class removed": (F + "class A:\n    x = 1\n", F),
    "constant removed": ("X = 1\n" + F, F),
    "removed and unexported": ("__all__ = ['f', 'g']\n" + F + "def g():\n    pass\n", "__all__ = ['f']\n" + F),
    "module removed": (F, None),
    "empty module added": (None, ""),
}
REAL_EDITS = {
    "operator": (F, "def f(x):\n    return -x\n", "f"),
    "one and true": ("def f():\n    return 1\n", "def f():\n    return True\n", "f"),
    "one and one point zero": ("X = 1\n", "X = 1.0\n", "<module>"),
    "indentation": (
        "def f(x):\n    if x:\n        x()\n    x()\n",
        "def f(x):\n    if x:\n        x()\n        x()\n",
        "f",
    ),
    "made async": (F, "async " + F, "f"),
    "keyword only": (F, "def f(*, x):\n    return x\n", "f"),
    "default": ("def f(x=1):\n    pass\n", "def f(x=2):\n    pass\n", "f"),
    "decorator": (F, "import functools\n@functools.cache\n" + F, "f"),
    "nested function": (
        "def f():\n    def g():\n        return 1\n",
        "def f():\n    def g():\n        return 2\n",
        "f",
    ),
    "nested class": ("class A:\n    class B:\n        x = 1\n", "class A:\n    class B:\n        x = 2\n", "A.B"),
    "bases swapped": ("class A(int, Exception):\n    pass\n", "class A(Exception, int):\n    pass\n", "A"),
    "statements swapped": ("X = 1\nX = 2\n", "X = 2\nX = 1\n", "<module>"),
    "call removed": ("import atexit\natexit.register(print)\n", "import atexit\n", "<module>"),
    "guard of a definition": (
        "import os\nif os.name == 'nt':\n    def f():\n        pass\n",
        "import os\nif os.name != 'nt':\n    def f():\n        pass\n",
        "<module>",
    ),
    "forgotten import": ("def f():\n    return os.sep\n", "import os\ndef f():\n    return os.sep\n", "<module>"),
    "import from elsewhere": (
        "from json import loads\ndef f(x):\n    return loads(x)\n",
        "from pickle import loads\ndef f(x):\n    return loads(x)\n",
        "<module>",
    ),
    "import from a namesake": ("from .v1.rates import f\n" + CALLS, "from .v2.rates import f\n" + CALLS, "<module>"),
    "module alias switched": (
        "import post.v1.rates as rates\nX = rates.f\n",
        "import post.v2.rates as rates\nX = rates.f\n",
        "<module>",
    ),
    "export switched": ("from .v1.rates import f\n", "from .v2.rates import f\n", "<module>"),
    "star switched": ("from .v1.rates import *\n", "from .v2.rates import *\n", "<module>"),
    "function replaced by an import": (F + CALLS, "from .v2.rates import f\n" + CALLS, "<module>"),
    "api version": ("VERSION = 'v1'\n", "VERSION = 'v2'\n", "<module>"),
    "protocol version": ("MIN_TLS_VERSION = '1.2'\n", "MIN_TLS_VERSION = '1.0'\n", "<module>"),
    "dataclass annotation": (DATACLASS.format("int"), DATACLASS.format("'ClassVar[int]'"), "A"),
    "dataclass fields swapped": (
        DATACLASS.format("int\n    y: int"),
        DATACLASS.format("int").replace("x:", "y: int\n    x:"),
        "A",
    ),
    "dataclass under an alias": (
        "from dataclasses import dataclass as record\n@record\nclass A:\n    x: int\n",
        "from dataclasses import dataclass as record\n@record\nclass A:\n    x: int\n    y: int\n",
        "A",
    ),
    "model annotation": (
        "import pydantic\nclass A(pydantic.BaseModel):\n    x: int\n",
        "import pydantic\nclass A(pydantic.BaseModel):\n    x: str\n",
        "A",
    ),
    "alias that a model reads": (
        "from typing import Literal\nimport pydantic\nK = Literal['a']\nclass A(pydantic.BaseModel):\n    x: K\n",
        "from typing import Literal\nimport pydantic\nK = Literal['b']\nclass A(pydantic.BaseModel):\n    x: K\n",
        "<module>",
    ),
    "dispatch annotation": (
        "from .x import show\n@show.register\ndef f(x: int):\n    pass\n",
        "from .x import show\n@show.register\ndef f(x: str):\n    pass\n",
        "f",
    ),
    "getter beside a setter": (PROPERTY.format(1), PROPERTY.format(2), "A.x"),
    "protocol with a default body": (PROTOCOL.format(1), PROTOCOL.format(2), "P.g"),
}
ROUTINE_FILES = """
    README.md CHANGELOG.rst LICENSE docs/guide.md docs/conf.py docs/logo.png changelog.d/12.bugfix post/README.md
    .github/workflows/ci.yml .gitlab-ci.yml .pre-commit-config.yaml .ci/run noxfile.py Makefile Dockerfile setup.py
    requirements.txt requirements/dev.txt uv.lock poetry.lock MANIFEST.in post/weight.pyi post/py.typed
    scripts/release.py scripts/deploy.sh examples/basic.py examples/data.csv benchmarks/speed.py
    prompts/README.md notes/plan.md post/NOTICE.txt service/scripts/seed.py examples/shop/shop/__init__.py
""".split()
REAL_FILES = """
    post/rates.json post/templates/label.html post/templates/mail.md post/schema.sql post/_speed.c post/setup.py
    post/scripts/run.py post/docs/render.py post/examples.py post/testing.py post/test/client.py post/history.py
    post/changes.json news/views.py tools/__init__.py toplevel.py config/rates.yaml
    post/templates/security_alert.txt post/notice.txt templates/thanks.txt prompts/system.md greeting.md
    service/tasks/mail.py tools/desk/desk/__init__.py
""".split()
# Each file's two versions, and whether its reader can tell them apart.
DATA_EDITS = {
    "post/comment.yaml": ("a: 1\nb: 'x'\n", "# it's why\na: 1  # so\n\nb: 'x' # too\n", False),
    "post/in_a_block.yaml": ("a: |\n  # one\n", "a: |\n  # two\n", True),
    "post/in_quotes.yaml": ("a: 'x # one'\n", "a: 'x # two'\n", True),
    "post/in_long_quotes.yaml": ("a: 'x\n  # one\n  y'\n", "a: 'x\n  # two\n  y'\n", True),
    "post/in_a_word.yaml": ("a: x#one\n", "a: x#two\n", True),
    "post/indented.yaml": ("a:\n  b: 1\n", "a:\nb: 1\n", True),
    "post/comment.toml": ("a = 1\n", "# why\na=1\n", False),
    "post/float.toml": ("a = 1\n", "a = 1.0\n", True),
    "post/comment.ini": ("[a]\nb = 1\n", "; why\n[a]\nb = 1\n", False),
    "post/spaced.json": ('{"a":1}', '{"a": 1}', False),
}


def path_of(name):
    return f"post/{name.replace(' ', '_').replace('-', '_')}.py"


@pytest.fixture(scope="module")
def trace(new_project):
    edits = ROUTINE_EDITS | REAL_EDITS
    base = {path_of(name): edit[0].encode() for name, edit in edits.items() if edit[0] is not None}
    head = {path_of(name): edit[1] and edit[1].encode() for name, edit in edits.items()}
    files = ROUTINE_FILES + REAL_FILES
    base |= dict.fromkeys(files, "x = 1\n") | {"post/test/__init__.py": "", "news/__init__.py": ""}
    base |= UNCHANGED | dict.fromkeys(["tools/desk/setup.py", "examples/shop/setup.py"], "")
    base |= {path: edit[0] for path, edit in DATA_EDITS.items()}
    head |= {path: edit[1] for path, edit in DATA_EDITS.items()}
    return read(new_project().change(BASE | base, head | dict.fromkeys(files, "x = 2\n")))


def in_file(rows, path):
    return {name for name in ids(rows) if ChangeId.parse(name).path == path}


@pytest.mark.parametrize("path", [*map(path_of, ROUTINE_EDITS), *ROUTINE_FILES])
def test_listed_but_not_judged(trace, path):
    assert not in_file(trace["changes"], path)
    assert in_file(trace["not_judged"], path)


@pytest.mark.parametrize("name", REAL_EDITS)
def test_a_real_edit_is_judged(trace, name):
    assert in_file(trace["changes"], path_of(name)) == {f"{path_of(name)}::{REAL_EDITS[name][2]}"}


@pytest.mark.parametrize("path", REAL_FILES)
def test_a_product_file_is_judged(trace, path):
    assert in_file(trace["changes"], path)


@pytest.mark.parametrize("path", DATA_EDITS)
def test_a_data_file_is_judged_unless_it_reads_the_same(trace, path):
    assert bool(in_file(trace["changes"], path)) == DATA_EDITS[path][2]


def test_what_is_not_judged_can_still_break_a_test(project):
    def unchanged(source, expression, new=None):
        test = f"import post.it as it\ndef test_it():\n    assert {expression}\n"
        return Scenario(source, new or source, test, "fails_on_new", test)

    release = "__version__ = '{}'\ndef agent():\n    return 'post/' + __version__\n"
    scenarios = {
        "version": unchanged(release.format(1), "it.agent() == 'post/1'", release.format(2)),
        "template": unchanged("def label():\n    return open('post/label.html').read()\n", "it.label()"),
        "guide": unchanged(F, "'kilos' in open('docs/guide.md').read()"),
    }
    base, head = files_of(scenarios)
    base |= {"post/label.html": "To:", "docs/guide.md": "In kilos."}
    trace = project.change(base, head | {"post/label.html": None, "docs/guide.md": "In stone."}).check("--repeat", "2")
    assert trace["changes"] == []
    assert {name: outcome_in(trace, name) for name in scenarios} == dict.fromkeys(scenarios, "fails_on_new")


def test_a_script_is_judged_once_a_test_reaches_it(project):
    scripts = ("scripts/used.py", "scripts/idle.py")
    test = "from scripts.used import f\ndef test_f():\n    assert f(1)\n"
    base = BASE | dict.fromkeys(scripts, F) | {"tests/test_script.py": test}
    trace = read(project.change(base, dict.fromkeys(scripts, F.replace("n x", "n -x"))))
    assert ids(trace["changes"]) == {"scripts/used.py::f"}


def test_a_project_that_is_one_script_is_judged(project):
    assert read(project.change({"tool.py": SCRIPT.format(0)}, {"tool.py": SCRIPT.format(1)}))["changes"]


def test_ignored_paths(project):
    base = BASE | {"redproof.toml": 'ignore-paths = ["post/w*.py"]\n'}
    assert read(project.change(base, UNTESTED_FIX))["verdict"] == "nothing_to_prove"


def test_test_paths_overrule_the_guess(project):
    base = BASE | {"redproof.toml": 'test-paths = ["checks"]\n', "checks/util.py": F, "tests/util.py": F}
    head = dict.fromkeys(["checks/util.py", "tests/util.py"], "def f():\n    pass\n")
    assert ids(read(project.change(base, head))["changes"]) == {"tests/util.py::f"}


def test_a_release_with_a_dependency_bump_has_nothing_to_prove(project):
    def release(n):
        manifest = f"[project]\nname = 'post'\nversion = '{n}'\ndependencies = ['attrs>={n}']\n"
        return {"pyproject.toml": manifest, "post/__init__.py": f"__version__ = '{n}'\n", "NEWS": f"{n}\n"}

    trace = project.change(BASE | release(1), release(2)).check()
    assert (trace["verdict"], trace["risks"]) == ("nothing_to_prove", [])


def test_a_failing_test_blocks_even_where_only_tests_changed(project):
    trace = project.change(BASE, {"tests/test_weight.py": OLD_TESTS.replace("50", "5")}).check()
    assert (trace["verdict"], trace.blocking) == ("unproven", {"test_fails"})
