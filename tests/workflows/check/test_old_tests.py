"""What became of the base's tests: silenced, rewritten to expect something else, or neither."""

from pathlib import Path

import pytest

from support.parcels import BASE, FIX, UNTESTED_FIX, module
from support.scenarios import Scenario, files_of

SILENCED, REWRITTEN, NEITHER = {"test_silenced"}, {"expectation_changed"}, set()
OLD, NEW = "def price(n):\n    return n * 2\n", "def price(n):\n    return n * 3\n"
IMPORTS = "import pytest, sys, unittest\nfrom post.it import price\n"
CHECK = "def test_it():\n    assert price(1) == 2\n"
TABLE = "@pytest.mark.parametrize('n, total', [{}])\ndef test_it(n, total):\n    assert price(n) == total\n"
LOOP = "ROWS = [{}]\ndef test_it():\n    for n, total in ROWS:\n        assert price(n) == total\n"
REFUSES = "def price(n):\n    if n == 1:\n        raise ValueError\n    return n * 2\n"
RATED = "def price(n, rate={}):\n    return n * rate\n"
BY_HELPER = "def rate():\n    return 2\ndef price(n):\n    return n * rate()\n"
GIFT = "def gift():\n    return 0\ndef price(n):\n    if n == 9:\n        return gift()\n    return n * 2\n"


def edited(test, expected, old_test=CHECK, new=NEW, old=OLD):
    return Scenario(old, new, test and IMPORTS + test, expected, IMPORTS + old_test)


def body(*lines):
    return "def test_it():\n" + "".join(f"    {line}\n" for line in lines)


SCENARIOS = {
    "file_deleted": edited(None, SILENCED),
    "function_deleted": edited(
        "def test_other():\n    price(0)\n", SILENCED, CHECK + "def test_other():\n    price(0)\n"
    ),
    "skipped": edited("@pytest.mark.skip\n" + CHECK, SILENCED),
    "skipped_always": edited("@pytest.mark.skipif(sys.version_info > (3,), reason='x')\n" + CHECK, SILENCED),
    "skipped_by_module": edited("pytestmark = pytest.mark.skip\n" + CHECK, SILENCED),
    "skipped_on_import": edited("pytest.importorskip('nowhere')\n" + CHECK, SILENCED),
    "skipped_inside": edited(body("pytest.skip('later')", "assert price(1) == 2"), SILENCED),
    "xfailed": edited("@pytest.mark.xfail\n" + CHECK, SILENCED),
    "hidden_by_its_name": edited(CHECK.replace("test_it", "_test_it"), SILENCED),
    "hidden_by_a_flag": edited(CHECK + "test_it.__test__ = False\n", SILENCED),
    "shadowed": edited(CHECK + body("pass"), SILENCED),
    "emptied": edited(body("pass"), SILENCED),
    "check_dropped": edited(body("price(1)"), SILENCED),
    "check_made_constant": edited(body("price(1)", "assert True"), SILENCED),
    "check_made_a_tautology": edited(body("assert price(1) == 2 or True"), SILENCED),
    "check_swallowed": edited(body("try:", "    assert price(1) == 2", "except AssertionError:", "    pass"), SILENCED),
    "check_suppressed": edited(
        body("import contextlib", "with contextlib.suppress(AssertionError):", "    assert price(1) == 2"), SILENCED
    ),
    "check_never_reached": edited(body("return", "assert price(1) == 2"), SILENCED),
    "check_under_if_false": edited(body("if False:", "    assert price(1) == 2"), SILENCED),
    "one_check_of_two_dropped": edited(
        body("assert price(0) == 0"), SILENCED, body("assert price(0) == 0", "assert price(1) == 2")
    ),
    "check_dropped_from_a_helper": edited(
        "def same(a, b):\n    pass\n" + body("same(price(1), 2)"),
        SILENCED,
        "def same(a, b):\n    assert a == b\n" + body("same(price(1), 2)"),
    ),
    "returns_on_a_condition": edited(body("if sys.argv:", "    return", "assert price(1) == 2"), SILENCED),
    "check_behind_a_flag": edited(body("if not sys.argv:", "    assert price(1) == 2"), SILENCED),
    "check_expected_to_fail": edited(body("with pytest.raises(AssertionError):", "    assert price(1) == 2"), SILENCED),
    "error_swallowed": edited(
        body("try:", "    total = price(1)", "except ValueError:", "    return", "assert total == 2"),
        SILENCED,
        body("total = price(1)", "assert total == 2"),
        new=REFUSES,
    ),
    "only_call_dropped": edited(body("pass"), SILENCED, body("price(1)"), new=REFUSES),
    "loosened": edited(body("assert price(1) > 0"), SILENCED),
    "made_a_list_of": edited(
        body("assert list(price(1)) == [2]"),
        REWRITTEN,
        body("assert price(1) == [2]"),
        new="def price(n):\n    yield n * 2\n",
        old="def price(n):\n    return [n * 2]\n",
    ),
    "loosened_through_a_variable": edited(body("total = price(1)", "assert total is not None"), SILENCED),
    "tolerance_widened": edited(
        body("assert price(1) == pytest.approx(2, abs=9)"), SILENCED, body("assert price(1) == pytest.approx(2)")
    ),
    "compared_with_itself": edited(body("assert price(1) == price(1)"), SILENCED),
    "asks_something_easier": edited(body("assert price(0) == 0"), SILENCED),
    "subject_faked": edited(body("price = lambda n: 2", "assert price(1) == 2"), SILENCED),
    "row_dropped_from_a_loop": edited(LOOP.format("(0, 0)"), SILENCED, LOOP.format("(0, 0), (1, 2)")),
    "row_dropped": edited(TABLE.format("(0, 0)"), SILENCED, TABLE.format("(0, 0), (1, 2)")),
    "row_xfailed": edited(
        TABLE.format("(0, 0), pytest.param(1, 2, marks=pytest.mark.xfail)"), SILENCED, TABLE.format("(0, 0), (1, 2)")
    ),
    "row_swapped_for_an_idle_one": edited(
        TABLE.format("(0, 0), (0.0, 0)"), SILENCED | REWRITTEN, TABLE.format("(0, 0), (1, 2)")
    ),
    "value_rewritten": edited(body("assert price(1) == 3"), REWRITTEN),
    "row_rewritten": edited(TABLE.format("(0, 0), (1, 3)"), REWRITTEN, TABLE.format("(0, 0), (1, 2)")),
    "two_checks_rewritten_as_one": edited(
        body("assert [price(1), price(2)] == [3, 6]"), REWRITTEN, body("assert price(1) == 2", "assert price(2) == 4")
    ),
    "now_expects_an_error": edited(
        body("with pytest.raises(ValueError):", "    price(1)"), REWRITTEN, new="def price(n):\n    raise ValueError\n"
    ),
    "no_longer_expects_an_error": edited(
        body("price(1)"), REWRITTEN, body("with pytest.raises(ValueError):", "    price(1)"), old=REFUSES
    ),
    "row_rewritten_in_a_loop": edited(LOOP.format("(1, 3)"), REWRITTEN, LOOP.format("(0, 0), (1, 2)")),
    "asks_for_the_old_default": edited(
        body("total = price(1, rate=2)", "assert total == 2"), REWRITTEN, old=RATED.format(2), new=RATED.format(3)
    ),
    "refused_input_replaced": edited(body("assert price(2) == 4"), REWRITTEN, new=REFUSES),
    "wrong_value_put_right": edited(body("assert price(0) == 0"), NEITHER, body("assert price(0) == 1")),
    "deleted_but_still_true": edited(None, NEITHER, body("assert price(0) == 0")),
    "skipped_before_too": edited(None, NEITHER, "@pytest.mark.skip\n" + CHECK),
    "removed_with_its_module": edited(None, NEITHER, new=None),
    "removed_with_its_function": Scenario(
        OLD + "def rebate():\n    return 1\n",
        OLD,
        IMPORTS + CHECK,
        NEITHER,
        IMPORTS + "from post.it import rebate\n" + CHECK + "def test_rebate():\n    assert rebate() == 1\n",
    ),
    "removed_with_its_parameter": Scenario(
        "def price(n, gift=False):\n    return 0 if gift else n * 2\n",
        OLD,
        IMPORTS + CHECK,
        NEITHER,
        IMPORTS + CHECK + "def test_gift():\n    assert price(1, gift=True) == 0\n",
    ),
    "removed_with_its_branch": edited(
        CHECK, NEITHER, CHECK + "def test_gift():\n    assert price(9) == 0\n", old=GIFT, new=OLD
    ),
    "rewritten_for_a_removed_branch": edited(
        body("assert price(9) == 18"), REWRITTEN, body("assert price(9) == 0"), old=GIFT, new=OLD
    ),
    "deleted_behind_an_inlined_helper": edited(None, SILENCED, old=BY_HELPER),
    "deleted_behind_a_renamed_helper": edited(
        None, SILENCED, old=BY_HELPER, new=BY_HELPER.replace("rate", "factor").replace("2", "3")
    ),
    "skipped_behind_a_half_done_removal": edited(
        "@pytest.mark.skip\n" + CHECK, SILENCED, old=BY_HELPER, new="def price(n):\n    return n * rate()\n"
    ),
    "deleted_behind_a_removed_function": Scenario(
        OLD + "def coupon():\n    return 1\n",
        NEW,
        None,
        SILENCED,
        IMPORTS + "from post.it import coupon\n" + CHECK + "def test_coupon():\n    assert coupon() == 1\n",
    ),
}
RENAMES = {
    "renamed_and_skipped": edited("@pytest.mark.skip\n" + CHECK.replace("test_it", "test_price"), SILENCED),
    "renamed_and_rewritten": edited("def test_triples():\n    assert price(1) == 3\n", REWRITTEN),
    "renamed": edited(CHECK.replace("test_it", "test_doubles"), NEITHER, new=OLD),
}
TRIPLES = "def test_triples():\n    n = 1\n    total = price(n)\n    assert total == 3\n"
ZERO = "def test_zero():\n    assert price(0) == 0\n"
BOX = "import types\ndef price(n):\n    return types.SimpleNamespace(net=n * {0}, gross=n * {0} + 1)\n"
# Each has a function of its own name, or one scenario's new test would be taken for another's successor.
TAKEOVERS = {
    "reworded": edited(TRIPLES, REWRITTEN),
    "now_raises": edited(
        "def test_refused():\n    with pytest.raises(ValueError):\n        price(1)\n", REWRITTEN, new=REFUSES
    ),
    "folded_into_a_table": edited(
        TABLE.format("(1, 3), (5, 15)").replace("test_it", "test_table"),
        REWRITTEN,
        CHECK + "def test_five():\n    assert price(5) == 10\n",
    ),
    "check_split_off": edited(
        body("assert price(0) == 0") + TRIPLES, REWRITTEN, body("assert price(0) == 0", "assert price(1) == 2")
    ),
    "row_split_off": edited(TABLE.format("(0, 0)") + TRIPLES, REWRITTEN, TABLE.format("(0, 0), (1, 2)")),
    "beside_an_idle_lookalike": edited(ZERO, SILENCED),
    "beside_a_witness_of_other_values": edited("def test_five():\n    assert price(5) == 15\n", SILENCED),
    "beside_a_witness_of_another_field": edited(
        "def test_gross():\n    box = price(1)\n    assert box.gross == 4\n",
        SILENCED,
        body("assert price(1).net == 2"),
        old=BOX.format(2),
        new=BOX.format(3),
    ),
    "skipped_beside_a_witness": edited("@pytest.mark.skip\n" + CHECK + TRIPLES, SILENCED),
}


def fates_in(trace, name):
    own = [risk for risk in trace["risks"] if (risk["subject"] or "").startswith(f"tests/test_{name}.py")]
    return {risk["kind"] for risk in own} & (SILENCED | REWRITTEN)


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(*files_of(SCENARIOS)).check("--repeat", "2")


@pytest.mark.parametrize("name", SCENARIOS)
def test_fate(trace, name):
    kinds, expected = fates_in(trace, name), SCENARIOS[name].expected
    assert kinds <= expected and bool(kinds) == bool(expected)


@pytest.mark.parametrize("name", RENAMES)
def test_fate_under_a_new_name(project, name):
    trace = project.change(*files_of({name: RENAMES[name]})).check("--repeat", "2")
    assert fates_in(trace, name) == RENAMES[name].expected


@pytest.fixture(scope="module")
def takeovers(new_project):
    trees = [
        {path: text and text.replace("price", f"price_{Path(path).stem.removeprefix('test_')}") for path, text in files}
        for files in map(dict.items, files_of(TAKEOVERS))
    ]
    return new_project().change(*trees).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", TAKEOVERS)
def test_only_a_witness_that_asks_the_same_takes_over(takeovers, name):
    assert fates_in(takeovers, name) == TAKEOVERS[name].expected


def test_only_silencing_blocks(trace):
    assert trace.blocking == SILENCED


def test_a_changed_expectation_shows_before_and_after(trace):
    [risk] = [risk for risk in trace["risks"] if risk["subject"] == "tests/test_value_rewritten.py::test_it"]
    assert "== 2" in risk["before"] and "== 3" in risk["after"]


def test_a_deleted_test_is_listed(trace):
    assert trace.test("tests/test_file_deleted.py::test_it")["edit"] == "deleted"


PRICED = BASE | {"post/price.py": OLD, "tests/test_price.py": "import pytest\nfrom post.price import price\n" + CHECK}
DROPS_IT = "def pytest_collection_modifyitems(items):\n    items[:] = [i for i in items if i.name != 'test_it']\n"
SWITCHES = {
    "deselect": {"pytest.ini": "[pytest]\naddopts = --deselect tests/test_price.py::test_it\n"},
    "ignore": {"pyproject.toml": "[tool.pytest.ini_options]\naddopts = '--ignore=tests/test_price.py'\n"},
    "file_pattern": {"pytest.ini": "[pytest]\npython_files = test_w*.py\n"},
    "collect_ignore": {"tests/conftest.py": "collect_ignore = ['test_price.py']\n"},
    "hook": {"tests/conftest.py": DROPS_IT},
    "marker": {
        "pytest.ini": "[pytest]\naddopts = -m 'not slow'\n",
        "tests/test_price.py": PRICED["tests/test_price.py"].replace("def ", "@pytest.mark.slow\ndef "),
    },
    "file_renamed": {"tests/test_price.py": None, "tests/price_checks.py": PRICED["tests/test_price.py"]},
}


@pytest.mark.parametrize("switch", SWITCHES)
def test_switched_off_from_outside(project, switch):
    trace = project.change(PRICED, FIX | {"post/price.py": NEW} | SWITCHES[switch]).check("--repeat", "2")
    assert trace.risks("test_silenced") == ["tests/test_price.py::test_it"]
    assert trace["verdict"] == "unproven"


def test_a_check_taken_out_of_an_imported_helper(project):
    base = PRICED | {
        "tests/helpers.py": "def same(a, b):\n    assert a == b\n",
        "tests/test_price.py": "from helpers import same\nfrom post.price import price\n" + body("same(price(1), 2)"),
    }
    head = {"post/price.py": NEW, "tests/helpers.py": "def same(a, b):\n    pass\n"}
    assert project.change(base, head).check("--quick", "--repeat", "2").risks("test_silenced") == [
        "tests/test_price.py::test_it"
    ]


def test_a_rewritten_golden_file_is_a_changed_expectation(project):
    test = "from post.price import price\ndef test_it():\n    assert price(1) == int(open('tests/price.txt').read())\n"
    base = PRICED | {"tests/test_price.py": test, "tests/price.txt": "2"}
    trace = project.change(base, {"post/price.py": NEW, "tests/price.txt": "3"}).check()
    assert trace["verdict"] == "proven"
    assert trace.risks("expectation_changed") == ["tests/test_price.py::test_it"]


def test_a_namesake_in_another_file_is_no_successor(project):
    namesake = module("def test_it():\n    heavy = is_heavy(kilos=20)\n    assert heavy is True\n")
    head = UNTESTED_FIX | {"post/price.py": NEW, "tests/test_price.py": None, "tests/test_limit.py": namesake}
    assert project.change(PRICED, head).check("--repeat", "2").risks("test_silenced") == [
        "tests/test_price.py::test_it"
    ]
