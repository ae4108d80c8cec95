"""A red counts only where the test ran or used something that changed."""

import pytest

from support.parcels import BASE, CAUGHT, RIGHT, UNTESTED_FIX, WRONG, module
from support.scenarios import Scenario, files_of, outcome_in

MISSES = "inconclusive misses_change"
BYSTANDERS = {
    "reads_the_file": "assert '>=' in open('post/weight.py').read()",
    "reads_the_bytes": "import post.weight as w, pathlib; assert b'>=' in pathlib.Path(w.__file__).read_bytes()",
    "greps_the_file": "import subprocess; assert subprocess.call(['grep', '-q', '>=', 'post/weight.py']) == 0",
    "measures_the_file": f"import os; assert os.path.getsize('post/weight.py') == {len(RIGHT)}",
    "disassembles": "import dis; assert '>=' in [step.argrepr for step in dis.get_instructions(is_heavy)]",
    "calls_it_idly_first": "import inspect; is_heavy(1); assert '>=' in inspect.getsource(is_heavy)",
    "keeps_the_source": "import inspect; is_heavy(1)\n    it = inspect.getsource(is_heavy)\n    assert '>=' in it",
    "keeps_the_file": "is_heavy(1)\n    with open('post/weight.py') as f: it = f.read()\n    assert '>=' in it",
    "reads_the_changelog": "assert 'limit' in open('CHANGELOG.md').read()",
    "looks_for_a_new_document": "import os; assert os.path.exists('docs/limits.md')",
    "checks_the_version_after_a_call": "import post; assert is_heavy(21); assert post.__version__ == '2'",
    "checks_the_version": "import post; assert post.__version__ == '2'",
}


@pytest.fixture(scope="module")
def bystanders(new_project):
    tests = "".join(f"def test_{name}():\n    {body}\n" for name, body in BYSTANDERS.items())
    base = BASE | {"CHANGELOG.md": "# Changes\n", "post/__init__.py": "__version__ = '1'\n"}
    head = {"CHANGELOG.md": "# Changes\nThe limit.\n", "docs/limits.md": "20\n", "tests/test_text.py": module(tests)}
    head |= {"post/__init__.py": "__version__ = '2'\n"}
    return new_project().change(base, head | UNTESTED_FIX).check("--repeat", "2")


@pytest.mark.parametrize("name", BYSTANDERS)
def test_a_red_that_ran_nothing_changed_is_no_witness(bystanders, name):
    assert bystanders.outcome(f"test_{name}") == MISSES


def test_bystanders_prove_nothing(bystanders):
    assert bystanders["verdict"] == "inconclusive"
    assert bystanders.change("is_heavy")["status"] == "exercised"


def checking(expression):
    return f"import post.it as it\ndef test_it():\n    assert {expression}\n"


USERS = {
    "constant": Scenario("LIMIT = 1\n", "LIMIT = 2\n", checking("it.LIMIT == 2"), CAUGHT),
    "class_attribute": Scenario("class A:\n    n = 1\n", "class A:\n    n = 2\n", checking("it.A().n == 2"), CAUGHT),
    "default": Scenario("def f(n=1):\n    return n\n", "def f(n=2):\n    return n\n", checking("it.f() == 2"), CAUGHT),
    "function_run_on_import": Scenario(
        "def f():\n    return 1\nN = f()\n", "def f():\n    return 2\nN = f()\n", checking("it.N == 2"), CAUGHT
    ),
    "lambda_value": Scenario("f = lambda: 1\n", "f = lambda: 2\n", checking("it.f() == 2"), CAUGHT),
    "base_class": Scenario(
        "class E(Exception):\n    pass\n",
        "class E(KeyError):\n    pass\n",
        checking("issubclass(it.E, KeyError)"),
        CAUGHT,
    ),
    "rebound_import": Scenario(
        "from math import floor as fit\ndef f():\n    return fit(1.5)\n",
        "from math import ceil as fit\ndef f():\n    return fit(1.5)\n",
        checking("it.f() == 2"),
        CAUGHT,
    ),
    "removed_override": Scenario(
        "class A:\n    def f(self):\n        return 2\nclass B(A):\n    def f(self):\n        return 1\n",
        "class A:\n    def f(self):\n        return 2\nclass B(A):\n    pass\n",
        checking("it.B().f() == 2"),
        CAUGHT,
    ),
    "added_special_method": Scenario(
        "class A:\n    pass\n",
        "class A:\n    def __repr__(self):\n        return 'A'\n",
        checking("repr(it.A()) == 'A'"),
        CAUGHT,
    ),
    "hasattr_on_a_result": Scenario(
        "def f():\n    return 1\n", "def f():\n    return 'a'\n", checking("hasattr(it.f(), 'upper')"), CAUGHT
    ),
    "source_beside_a_changed_constant": Scenario(
        "N = 1\n" + WRONG, "N = 2\n" + RIGHT, checking("'>=' in open(it.__file__).read()"), MISSES
    ),
    "source_as_the_input_of_changed_code": Scenario(
        "def size(text):\n    return 0\n",
        "def size(text):\n    return len(text)\n",
        "import post.it as it\ndef test_it():\n    size = it.size(open(it.__file__).read())\n    assert size > 0\n",
        CAUGHT,
    ),
    "output_of_code_that_reads_itself": Scenario(
        "def save(to):\n    to.write_text(open(__file__).read()[:1])\n",
        "def save(to):\n    to.write_text(open(__file__).read()[:3])\n",
        "import post.it as it\ndef test_it(tmp_path):\n    it.save(out := tmp_path / 'a')\n"
        "    assert out.read_text() == 'def'\n",
        CAUGHT,
    ),
    "signature_in_a_variable": Scenario(
        "def f(a):\n    return a\n",
        "def f(a, b=1):\n    return a + b\n",
        "import inspect, post.it as it\ndef test_it():\n    names = inspect.signature(it.f).parameters\n"
        "    assert 'b' in names\n",
        MISSES,
    ),
    "docstring_after_a_call": Scenario(
        "def f():\n    return 1\n", "def f():\n    'Two.'\n    return 2\n", checking("it.f() and it.f.__doc__"), MISSES
    ),
    "docstring_that_the_change_passes_on": Scenario(
        "def wrap(f):\n    return lambda: f()\n",
        "import functools\ndef wrap(f):\n    return functools.wraps(f)(lambda: f())\n",
        checking("it.wrap(print).__doc__"),
        CAUGHT,
    ),
    "new_name_beside_a_changed_constant": Scenario(
        "N = 1\n", "N = 2\ndef fresh():\n    return 1\n", checking("'fresh' in dir(it)"), MISSES
    ),
}


@pytest.fixture(scope="module")
def users(new_project):
    return new_project().change(*files_of(USERS)).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", USERS)
def test_using_a_changed_value_counts_as_running_it(users, name):
    assert outcome_in(users, name) == USERS[name].expected
