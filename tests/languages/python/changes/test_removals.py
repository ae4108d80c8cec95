"""Which removals are changes that need a test."""

import pytest

from support.differences import changes_in, difference_of
from support.scenarios import Scenario, files_of, outcome_in
from support.static_check import ids, read

G = "def g():\n    return 1\n"
BASE_CLASS = "class Base:\n    def m(self):\n        return 1\n"
A = "class A{}:\n    x = 1\n"
METHOD = "    def {}(self):\n        return {}\n"


def without_method(name, result=2, bases="", before="", after=""):
    return before + A.format(bases) + METHOD.format(name, result) + after, before + A.format(bases) + after


# The two versions of `it.py`, a file beside it, and the name of the change if there is one.
REMOVALS = {
    "imported": (G, "", "from post.it import g\n", "<module>"),
    "imported in a function": (G, "", "def f():\n    from .it import g as h\n", "<module>"),
    "used through its module": (G, "", "from post import it\nX = it.g\n", "<module>"),
    "used through a star": (G, "", "from .it import *\nX = g\n", "<module>"),
    "used at home": (G + "def f():\n    return g()\n", "def f():\n    return g()\n", "", "<module>"),
    "class": (A.format(""), "", "import post.it\nX = post.it.A\n", "<module>"),
    "import in use": ("import os\nX = os.sep\n", "X = os.sep\n", "", "<module>"),
    "module": (G, None, "import post.it\n", ""),
    "module by its package": (G, None, "from . import it\n", ""),
    "unused": (G, "", "import post.it\ndef f(g):\n    return g  # g\n", None),
    "namesake": (G, "", "import post.it\nfrom lib import g\nX = g\n", None),
    "unused module": (G, None, "it = 1\n", None),
    "made on demand": (G + "def __getattr__(n): ...\n", "def __getattr__(n): ...\n", "from .it import g\n", None),
    "special method": (*without_method("__iter__"), "", "A"),
    "special attribute": (A.format("") + "    __hash__ = None\n", A.format(""), "", "A"),
    "override": (*without_method("m", 2, "(Base)", BASE_CLASS), "", "A"),
    "override of a builtin": (*without_method("get", 2, "(dict)"), "", "A"),
    "hook of a library": (*without_method("on_start", 2, "(lib.Base)", "import lib\n"), "", "A"),
    "method in use": (*without_method("helper", after=METHOD.format("f", "self.helper()")), "", "A"),
    "unused method": (*without_method("spare"), "", None),
    "special method of python 2": (*without_method("__unicode__"), "", None),
    "copy of the inherited method": (*without_method("m", 1, "(Base)", BASE_CLASS), "", None),
    "only called super": (*without_method("m", "super().m()", "(Base)", BASE_CLASS), "", None),
}


@pytest.fixture(scope="module")
def removals(new_project):
    base, head = {}, {}
    for n, (old, new, user, _) in enumerate(REMOVALS.values()):
        base |= {f"p{n}/__init__.py": "", f"p{n}/it.py": old, f"p{n}/user.py": user.replace("post", f"p{n}")}
        head[f"p{n}/it.py"] = new
    return new_project().change(base, head)


@pytest.fixture(scope="module")
def difference(removals):
    return difference_of(removals)


@pytest.mark.parametrize("name", REMOVALS)
def test_a_removal(difference, name):
    path, expected = f"p{list(REMOVALS).index(name)}/it.py", REMOVALS[name][3]
    assert [change.name for change in difference.changes if change.path == path] == (
        [] if expected is None else [expected]
    )
    assert not difference.routine


def test_a_static_check_lists_them(removals, difference):
    trace = read(removals)
    assert ids(trace["changes"]) == changes_in(difference)
    assert trace["verdict"] != "nothing_to_prove"


def test_a_removed_module_that_is_still_imported_is_unproven(project):
    base = {"post/__init__.py": "", "post/it.py": G, "post/user.py": "import post.it\n"}
    base |= {"tests/test_post.py": "import post\ndef test_post():\n    assert post\n"}
    assert project.change(base, {"post/it.py": None}).check()["verdict"] == "unproven"


def scenario(versions, check, expected="witness assertion"):
    imports = "import pytest, post.it as it\nfrom collections.abc import Iterable\n"
    return Scenario(*versions, f"{imports}def test_it():\n    {check}\n", expected)


ITERABLE = without_method("__iter__", "iter([])")
SLOTS = (A.format(""), A.format("") + "    __slots__ = ()\n")
MISSES = "inconclusive misses_change"
TESTS = {
    "isinstance": scenario(ITERABLE, "assert not isinstance(it.A(), Iterable)"),
    "raises": scenario(ITERABLE, "with pytest.raises(TypeError):\n        iter(it.A())"),
    "hasattr": scenario(ITERABLE, "assert not hasattr(it.A(), '__iter__')"),
    "override": scenario(without_method("m", 2, "(Base)", BASE_CLASS), "assert it.A().m() == 1"),
    "no_dict": scenario(SLOTS, "obj = it.A()\n    assert not hasattr(obj, '__dict__')"),
    "no_new_attribute": scenario(SLOTS, "with pytest.raises(AttributeError):\n        it.A().y = 1"),
    "no_vars": scenario(SLOTS, "with pytest.raises(TypeError):\n        vars(it.A())"),
    "new_name": scenario((SLOTS[0], SLOTS[1] + G), "assert hasattr(it, 'g')", MISSES),
    "both": scenario((SLOTS[0], SLOTS[1] + G), "assert hasattr(it, 'g') or hasattr(it, '__weakref__')", MISSES),
}


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(*files_of(TESTS)).check("--repeat", "2")


@pytest.mark.parametrize("name", TESTS)
def test_what_an_object_lost_can_be_witnessed(trace, name):
    assert outcome_in(trace, name).startswith(TESTS[name].expected)


def test_a_removed_function_that_a_test_still_imports_is_a_change(project):
    base = {"post/__init__.py": G, "tests/test_g.py": "from post import g\ndef test_g():\n    assert g()\n"}
    trace = read(project.change(base, {"post/__init__.py": ""}))
    assert ids(trace["changes"]) == {"post/__init__.py::<module>"}
    assert trace["verdict"] != "nothing_to_prove"
