"""However a missing name is worded, it is not the old behaviour. A crash that merely mentions the name is."""

import pytest

from support.scenarios import Scenario, files_of, outcome_in

IDLE, ON_STUBS, CRASH = "passes_on_both", "witness assertion stubs", "witness crash base"
# Stands in for an ORM. It is written outside the repository, as a library would be installed.
RECORDS = """\
class Record:
    def __init__(self, **values):
        for name in values:
            if not hasattr(type(self), name):
                raise TypeError(f"{name!r} is no column")
        vars(self).update(values)

    @classmethod
    def sorted_by(cls, name):
        if not hasattr(cls, name):
            raise LookupError(f"cannot resolve {name!r}")
"""
ROW = "from records import Record\nclass Row(Record):\n    weight = 0\n"
HEIR = "class Box:\n    def __init__(self):\n        self.sides = 6\nclass Tin(Box):\n    pass\n"
PRINTS = "def main():\n    print(7)\n"


def case(*lines):
    head = "import subprocess, sys\nfrom unittest import mock\nimport post.it as it\ndef test_it():\n"
    return head + "".join(f"    {line}\n" for line in lines)


def with_a_new_parameter(name, call):
    test = case(f"with mock.patch.object(it, '{name}', autospec=True) as spy:", f"    it.{call}", "assert spy.called")
    return Scenario(f"def {name}(a):\n    return a\n", f"def {name}(a, via=0):\n    return a + via\n", test, IDLE)


SCENARIOS = {
    "column": Scenario(ROW, ROW + "    depth = 0\n", case("it.Row(", "    weight=1,", "    depth=2,", ")"), IDLE),
    "column_beside_a_check": Scenario(
        ROW, ROW + "    width = 0\n", case("assert it.Row(weight=1, width=2).weight == 1"), IDLE
    ),
    "column_in_a_query": Scenario(ROW, ROW + "    height = 0\n", case("it.Row.sorted_by('height')"), IDLE),
    "autospec_by_name": with_a_new_parameter("send", "send(1, via=2)"),
    "autospec_by_position": with_a_new_parameter("ship", "ship(1, 2)"),
    "slot": Scenario(
        "class Tag:\n    __slots__ = ('text',)\n",
        "class Tag:\n    __slots__ = ('text', 'ink')\n",
        case("it.Tag().ink = 1"),
        IDLE,
    ),
    "callback_that_old_code_shortchanges": Scenario(
        "def each(call, unit=1):\n    return call(1)\n",
        "def each(call, unit=1, spare=0):\n    return call(1, unit=unit)\n",
        case("assert it.each(lambda n, unit: n * unit, unit=2) == 2"),
        CRASH,
    ),
    "first_constructor": Scenario(
        HEIR,
        HEIR.replace("pass", "def __init__(self, lid=0):\n        super().__init__()"),
        case("it.Tin(lid=1)"),
        (IDLE, "inconclusive missing_api"),
    ),
    "imported_by_a_child": Scenario(
        "",
        PRINTS,
        case("assert subprocess.call([sys.executable, '-c', 'from post.it import main']) == 0"),
        IDLE,
    ),
    "run_by_a_child": Scenario(
        None,
        PRINTS + "main()\n",
        "import subprocess, sys\ndef test_it():\n"
        "    printed = subprocess.run([sys.executable, '-m', 'post.it'], capture_output=True).stdout\n"
        "    assert printed == b'7\\n'\n",
        ON_STUBS,
    ),
    "a_key_like_a_new_name": Scenario(
        "def rate(kind):\n    return {}[kind]\n",
        "def express():\n    return 2\ndef rate(kind):\n    return {'express': express()}[kind]\n",
        case("it.rate('express')"),
        CRASH,
    ),
    "an_old_parameter_in_the_message": Scenario(
        "def fee(zone):\n    raise TypeError('bad value for: zone')\n",
        "def fee(zone, rounded=True):\n    return 1\n",
        case("it.fee(zone=1)"),
        CRASH,
    ),
}


@pytest.fixture(scope="module")
def trace(new_project):
    project = new_project()
    (project.marks / "records.py").write_text(RECORDS)
    project.env["PYTHONPATH"] = str(project.marks)
    base, head = files_of(SCENARIOS)
    head["post/pairs.py"] = "def pair():\n    return 1, 2\n"
    head["tests/test_calls.txt"] = ">>> from post.pairs import pair\n>>> a, b = pair()\n"
    head["tests/test_shows.txt"] = head["tests/test_calls.txt"] + ">>> a\n1\n"
    return project.change(base, head).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", SCENARIOS)
def test_wording(trace, name):
    expected = SCENARIOS[name].expected
    assert outcome_in(trace, name) in ([expected] if isinstance(expected, str) else expected)


def test_a_doctest_that_crashes_on_stubs_must_go_on_to_show_something(trace):
    assert (trace.outcome("test_calls.txt"), trace.outcome("test_shows.txt")) == (IDLE, "witness crash stubs")
