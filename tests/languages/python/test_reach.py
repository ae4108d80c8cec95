"""`--static`: the tests that can reach each change, and its callers, without running anything."""

import pytest

from support.parcels import BASE, IS_HEAVY, UNTESTED_FIX, WRONG
from support.static_check import read

FUNCTION = "def TARGET():\n    return NUMBER\n"
METHOD = "class Thing:\n    def TARGET(self):\n        return NUMBER\n"


def calling(imports, expression, parameters=""):
    return f"{imports}\ndef test_it({parameters}):\n    assert {expression}\n"


# Each is a package PKG with a test file. In `core.py`, NUMBER goes from 1 to 2.
REACHED = {
    "from_import": {"core": FUNCTION, "test": calling("from PKG.core import TARGET", "TARGET()")},
    "dotted": {"core": FUNCTION, "test": calling("import PKG.core", "PKG.core.TARGET()")},
    "module_alias": {"core": FUNCTION, "test": calling("import PKG.core as c", "c.TARGET()")},
    "name_alias": {"core": FUNCTION, "test": calling("from PKG.core import TARGET as t", "t()")},
    "assigned_alias": {"core": FUNCTION + "short = TARGET\n", "test": calling("from PKG.core import short", "short()")},
    "re_export": {
        "core": FUNCTION,
        "__init__": "from .core import TARGET as public\n",
        "test": calling("import PKG", "PKG.public()"),
    },
    "star": {"core": FUNCTION, "__init__": "from .core import *\n", "test": calling("from PKG import *", "TARGET()")},
    "local_import": {
        "core": FUNCTION,
        "api": "def go():\n    from . import core\n    return core.TARGET()\n",
        "test": calling("from PKG.api import go", "go()"),
    },
    "callback": {"core": FUNCTION, "test": calling("from PKG import core", "map(core.TARGET, [])")},
    "dispatch_table": {
        "core": FUNCTION + "TABLE = {'a': TARGET}\ndef go(k):\n    return TABLE[k]()\n",
        "test": calling("from PKG.core import go", "go('a')"),
    },
    "own_method": {
        "core": METHOD + "    def go(self):\n        return self.TARGET()\n",
        "test": calling("from PKG.core import Thing", "Thing().go()"),
    },
    "inherited": {
        "core": METHOD,
        "api": "from .core import Thing\nclass Child(Thing):\n    def go(self):\n        return super().TARGET()\n",
        "test": calling("from PKG.api import Child", "Child().go()"),
    },
    "override": {
        "api": "class Base:\n    def go(self):\n        return self.TARGET()\n    def TARGET(self):\n        pass\n",
        "core": "from .api import Base\n" + METHOD.replace("Thing", "Thing(Base)"),
        "test": calling("from PKG.core import Thing", "Thing().go()"),
    },
    "constructor": {
        "core": "class Thing:\n    def __init__(self):\n        self.n = NUMBER\nclass Child(Thing):\n    pass\n",
        "test": calling("from PKG.core import Child", "Child()"),
    },
    "operator": {
        "core": "class Thing:\n    def __add__(self, other):\n        return NUMBER\n",
        "test": calling("from PKG.core import Thing", "Thing() + 1"),
    },
    "property": {
        "core": METHOD.replace("    def", "    @property\n    def"),
        "test": calling("from PKG.core import Thing", "Thing().TARGET"),
    },
    "fixture": {
        "core": METHOD,
        "test": calling(
            "import pytest\nfrom PKG.core import Thing\n@pytest.fixture\ndef thing():\n    return Thing()",
            "thing.TARGET()",
            "thing",
        ),
    },
    "autouse": {
        "core": FUNCTION,
        "test": calling(
            "import pytest, PKG.core\n@pytest.fixture(autouse=True)\ndef go():\n    PKG.core.TARGET()", "1"
        ),
    },
    "decorator": {
        "core": "def TARGET(f):\n    return lambda: f() + NUMBER\n",
        "api": "from .core import TARGET\n@TARGET\ndef go():\n    return 1\n",
        "test": calling("from PKG.api import go", "go()"),
    },
    "unknown_receiver": {
        "core": METHOD,
        "api": "def go(anything):\n    return anything.TARGET()\n",
        "test": calling("from PKG.api import go\nfrom PKG.core import Thing", "go(Thing())"),
    },
    "found_among_subclasses": {
        "api": "class Base:\n    pass\ndef go():\n    return [kind().TARGET() for kind in Base.__subclasses__()]\n",
        "core": "from .api import Base\n" + METHOD.replace("Thing", "Thing(Base)"),
        "test": calling("import PKG.core\nfrom PKG.api import go", "go()"),
    },
    "prefix_on_another_object": {
        "api": "def go(anything, event):\n    return getattr(anything, f'upon_{event}')()\n",
        "core": METHOD.replace("TARGET", "upon_arrival"),
        "test": calling("from PKG.api import go\nfrom PKG.core import Thing", "go(Thing(), 'arrival')"),
    },
    "prefix_on_a_module": {
        "api": "from . import core\ndef go(kind):\n    return getattr(core, 'ship_' + kind)()\n",
        "core": FUNCTION.replace("TARGET", "ship_by_air"),
        "test": calling("from PKG.api import go", "go('by_air')"),
    },
    "enum_hook": {
        "core": "import enum\nclass Size(enum.Enum):\n    S = 0\n    @classmethod\n    def _missing_(cls, value):\n"
        "        return NUMBER and cls.S\n",
        "test": calling("from PKG.core import Size", "Size(5)"),
    },
    "constant": {
        "core": "TARGET = NUMBER\n",
        "api": "from .core import TARGET\ndef go():\n    return TARGET\n",
        "test": calling("from PKG.api import go", "go()"),
    },
}
UNREACHED = {
    "only_its_neighbour": {
        "core": FUNCTION + "def near():\n    pass\n",
        "test": calling("import PKG.core as c", "c.near()"),
    },
    "namesake": {
        "core": FUNCTION,
        "api": "def TARGET():\n    pass\n",
        "test": calling("import PKG.api as a", "a.TARGET()"),
    },
    "namesake_method": {
        "core": METHOD,
        "api": "class Other:\n    def TARGET(self):\n        pass\n",
        "test": calling("from PKG.api import Other", "Other().TARGET()"),
    },
    "variable_named_like_its_module": {
        "core": FUNCTION,
        "api": "def go(core, name):\n    return getattr(core, name)\n",
        "test": calling("from PKG.api import go", "go(1, 'real')"),
    },
    "imported_unused": {"core": FUNCTION, "test": calling("from PKG.core import TARGET", "1")},
    "shadowed": {"core": FUNCTION, "test": calling("from PKG.core import TARGET", "TARGET", "TARGET=1")},
    "in_a_comment": {"core": FUNCTION, "test": calling("import PKG.core", "1  # TARGET()")},
    "untested_caller": {"core": FUNCTION + "def go():\n    return TARGET()\n", "test": calling("import PKG.core", "1")},
}
DYNAMIC = {
    "built_name": {
        "core": "class Thing:\n    def visit(self, kind):\n        return getattr(self, 'visit_' + kind)()\n"
        "    def visit_leaf(self):\n        return NUMBER\n",
        "test": calling("from PKG.core import Thing", "Thing().visit('leaf')"),
    },
    "called_by_a_library": {
        "core": "import json\nclass Thing(json.JSONEncoder):\n    def default(self, o):\n        return NUMBER\n",
        "test": calling("import json\nfrom PKG.core import Thing", "json.dumps(object(), cls=Thing)"),
    },
    "registered": {
        "api": "ALL = []\ndef register(f):\n    ALL.append(f)\ndef go():\n    return ALL[0]()\n",
        "core": "from .api import register\n@register\n" + FUNCTION,
        "test": calling("import PKG.core\nfrom PKG.api import go", "go()"),
    },
    "imported_by_name": {
        "core": FUNCTION,
        "test": calling("import importlib", "importlib.import_module('PKG.core').TARGET()"),
    },
    "run_as_a_program": {
        "core": FUNCTION,
        "__main__": "from .core import TARGET\nprint(TARGET())\n",
        "test": calling("import subprocess, sys", "subprocess.check_output([sys.executable, '-m', 'PKG'])"),
    },
    "lazy_export": {
        "core": FUNCTION,
        "__init__": "def __getattr__(name):\n    from . import core\n    return getattr(core, name)\n",
        "test": calling("import PKG", "PKG.TARGET()"),
    },
    "registered_by_its_base": {
        "api": "ALL = []\nclass Base:\n    def __init_subclass__(cls):\n        ALL.append(cls)\n",
        "core": "from .api import Base\n" + METHOD.replace("Thing", "Thing(Base)"),
        "test": calling("import PKG.core\nfrom PKG.api import ALL", "ALL[0]().TARGET()"),
    },
    "registered_by_a_metaclass": {
        "api": "ALL = []\nclass Listed(type):\n    def __init__(cls, *rest):\n        ALL.append(cls)\n",
        "core": "from .api import Listed\n" + METHOD.replace("Thing", "Thing(metaclass=Listed)"),
        "test": calling("import PKG.core\nfrom PKG.api import ALL", "ALL[0]().TARGET()"),
    },
    "found_by_a_framework": {
        "core": "from django.core.management import BaseCommand\n" + METHOD.replace("Thing", "Command(BaseCommand)"),
        "test": calling("from django.core.management import call_command", "call_command('core')"),
    },
    "module_looked_through": {
        "core": FUNCTION,
        "api": "import inspect\nfrom . import core as steps\n"
        "def go():\n    return [step() for _, step in inspect.getmembers(steps, inspect.isfunction)]\n",
        "test": calling("from PKG.api import go", "go()"),
    },
    "looked_up_in_its_own_module": {
        "core": FUNCTION + "import sys\ndef go(name):\n    return getattr(sys.modules[__name__], name)()\n",
        "test": calling("from PKG.core import go", "go(input())"),
    },
    "looked_up_in_globals": {
        "core": "def do_leaf():\n    return NUMBER\ndef go(kind):\n    return globals()[f'do_{kind}']()\n",
        "test": calling("from PKG.core import go", "go('leaf')"),
    },
}


@pytest.fixture(scope="module")
def trace(new_project):
    def files(number):
        return {
            f"tests/test_{name}.py" if part == "test" else f"p_{name}/{part}.py": (
                source.replace("PKG", f"p_{name}").replace("TARGET", f"{name}_target").replace("NUMBER", number)
            )
            for name, parts in (REACHED | UNREACHED | DYNAMIC).items()
            for part, source in ({"__init__": ""} | parts).items()
        }

    return read(new_project().change(files("1"), files("2")))


def change_in(trace, name):
    [row] = [row for row in trace["changes"] if row["id"].startswith(f"p_{name}/")]
    return row


@pytest.mark.parametrize("name", REACHED)
def test_reached(trace, name):
    row = change_in(trace, name)
    assert (row["status"], row["tests"][:1]) == ("reached", [f"tests/test_{name}.py::test_it"])
    assert all(link["method"] for link in row["links"])


@pytest.mark.parametrize("name", UNREACHED)
def test_unreached(trace, name):
    assert change_in(trace, name)["status"] == "unreached"
    assert change_in(trace, name)["id"] in trace.risks("change_untested")


@pytest.mark.parametrize("name", DYNAMIC)
def test_what_a_test_runs_is_never_called_unreached(trace, name):
    row = change_in(trace, name)
    assert row["status"] == "reached" or (row["status"] == "unknown" and row["reason"])


def test_a_link_by_bare_name_says_so(trace):
    assert change_in(trace, "unknown_receiver")["links"][0]["method"] == "name"


def test_nearer_tests_come_first(project):
    more = {
        "post/van.py": "from .weight import is_heavy\ndef needs_van(n):\n    return is_heavy(n)\n",
        "tests/test_a_far.py": calling("from post.van import needs_van", "needs_van(50)"),
    }
    row = read(project.change(BASE | more, UNTESTED_FIX)).change(IS_HEAVY)
    assert row["tests"] == ["tests/test_weight.py::test_anvil", "tests/test_a_far.py::test_it"]
    assert row["callers"] == ["post/van.py::needs_van"]


def test_naming_a_class_as_a_type_is_no_call(project):
    error = "class Late(Exception):\n    def __init__(self):\n        self.days = {}\n"
    users = """
        import typing
        from post import errors
        from post.errors import Late, Late as Tardy

        def annotated(error: Late) -> Late:
            return error.days

        def checked(error):
            return isinstance(error, (int, errors.Late)) or issubclass(error, Tardy) or typing.cast(Late, error)

        def caught(work):
            try:
                match work():
                    case Late():
                        pass
            except Late:
                pass

        def made(error: Late):
            return error if isinstance(error, Late) else Late()

        def made_in_a_check(error):
            return isinstance(error, type(Late()))

        def made_by_default(error: Late = Late()):
            return error
        """
    project.change({"post/errors.py": error.format(1), "post/use.py": users}, {"post/errors.py": error.format(2)})
    callers = read(project).change("Late.__init__")["callers"]
    assert callers == [f"post/use.py::{name}" for name in ("made", "made_by_default", "made_in_a_check")]


@pytest.mark.parametrize(("threshold", "warned"), [(2, [IS_HEAVY]), (3, [])])
def test_blast_radius(project, threshold, warned):
    callers = "".join(f"def caller_{n}():\n    return is_heavy({n})\n" for n in range(3))
    more = {"post/van.py": "from .weight import is_heavy\n" + callers, "redproof.toml": f"blast-radius = {threshold}\n"}
    assert read(project.change(BASE | more, UNTESTED_FIX)).risks("blast_radius") == warned


def test_an_uncommitted_test_does_not_reach_committed_code(project):
    project.change({"post/__init__.py": "", "post/weight.py": WRONG}, UNTESTED_FIX).write(BASE | UNTESTED_FIX)
    assert read(project).change(IS_HEAVY)["status"] == "unreached"
    assert read(project, "old").change(IS_HEAVY)["status"] == "reached"


def test_it_needs_no_interpreter_and_does_not_block(project):
    project.python = project.home / "no-such-python"
    trace = project.change(BASE, UNTESTED_FIX).check("--static")
    assert (trace["verdict"], trace["risks"], trace["evidence"]) == ("unchecked", [], None)


def test_files_that_have_nothing_to_do_with_the_change_are_not_parsed(project):
    strangers = {f"post/other_{n}.py": f"def other_{n}():\n    return {n}\n" for n in range(200)}
    read(project.change(BASE | strangers, UNTESTED_FIX))
    assert 0 < len(list(project.cache.glob("parses/[!.]*"))) < 10


def test_a_repr_is_not_unreached_because_the_tests_that_ask_for_one_miss_it(project):
    box = "class Box:\n    def __repr__(self):\n        return {!r}\ndef label():\n    return f'{{Box()!r}}'\n"
    tests = "from post.box import Box, label\ndef test_repr():\n    assert repr(1) and Box\n"
    tests += "def test_label():\n    assert label()\n"
    base = {"post/__init__.py": "", "post/box.py": box.format("a"), "tests/test_box.py": tests}
    trace = project.change(base, {"post/box.py": box.format("b")}).check()
    assert trace.change("Box.__repr__")["tests"] == ["tests/test_box.py::test_label"]
