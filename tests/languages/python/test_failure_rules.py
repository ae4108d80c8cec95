"""The kind that a Python failure gets on each side. Every error here is really raised, so its words are Python's."""

import itertools
import traceback

import pytest

from redproof.languages.python.changes.api_names import ApiNames
from redproof.languages.python.failures import rules
from redproof.languages.python.failures.error_messages import MissingName, missing_names
from redproof.model.observation import Failure, Frame, SideName

from support.judge_values import ended, table

pytestmark = pytest.mark.fast

SHOP = """
import dataclasses, enum

class Cart:
    @property
    def weight(self):
        return 0
    def fill(self):
        self.weight = 1

class Proxy:
    def __getattr__(self, name):
        return getattr(Cart(), name)

class Size(enum.Enum):
    SMALL = 1

@dataclasses.dataclass
class Parcel:
    width: int

def fee(days): return days
def checkout(): return late_fee()
def invoice(): return fee()
def forward(*args): return fee(*args)
def pack(): return Parcel(1, 2)
"""


def raised(test):
    """The failure of a line of test_shop.py that uses shop.py."""
    sources, names = {"shop.py": SHOP, "test_shop.py": test}, {"__name__": __name__}
    exec(compile(SHOP, "shop.py", "exec"), names)
    with pytest.raises(Exception) as caught:
        exec(compile(test, "test_shop.py", "exec"), names)
    error = caught.value
    steps = [step for step in traceback.extract_tb(error.__traceback__) if step.filename in sources]
    frames = tuple(
        Frame(step.filename, step.lineno, step.name, sources[step.filename].splitlines()[step.lineno - 1].strip())
        for step in steps
    )
    causes = tuple((type(cause).__name__, str(cause)) for cause in [error.__context__] if cause)
    return Failure("call", type(error).__name__, str(error), isinstance(error, AssertionError), frames, causes)


@pytest.mark.parametrize(
    ("test", "expected"),
    [
        ("import json.late_fees", ("module", "json.late_fees")),
        ("from json import late_fee", ("name", "late_fee", "json")),
        ("enum.late_fee", ("name", "late_fee", "enum")),
        ("late_fee", ("name", "late_fee")),
        ("def count(): total += 1\ncount()", ("name", "total")),
        ("Cart().total", ("attribute", "total")),
        ("Size.LARGE", ("attribute", "LARGE")),
        ("from unittest import mock; mock.patch.object(Cart, 'total').start()", ("attribute", "total")),
        ("fee(1, rate=2)", ("parameter", "rate", "fee")),
        ("fee(1, days=2)", ("parameter", "days", "fee")),
        ("Parcel(1, depth=2)", ("parameter", "depth", "Parcel")),
        ("fee(1, 2)", ("arguments", "", "fee")),
        ("fee()", ("arguments", "", "fee")),
        ("Cart(1)", ("arguments", "", "Cart")),
        ("Cart().fill(1)", ("arguments", "", "fill")),
        ("Cart[int]", ("arguments", "", "Cart")),
        ("try: late_fee\nexcept NameError: raise ValueError('no')", ("name", "late_fee")),
    ],
)
def test_what_an_error_says_is_missing(test, expected):
    assert missing_names(raised(test)) == [MissingName(*expected)]


@pytest.mark.parametrize(
    "test", ["None.total", "{}['total']", "1 + 'a'", "assert fee(0)", "Cart().fill()", "raise ValueError('total')"]
)
def test_errors_that_name_nothing_missing(test):
    assert missing_names(raised(test)) == []


def test_a_failed_hasattr_names_the_attribute():
    with pytest.raises(AssertionError) as caught:
        assert hasattr(1, "total")
    assert missing_names(Failure("call", "AssertionError", str(caught.value))) == [MissingName("attribute", "total")]


def kind(side, test, outcome="failed", goes_on_to_check=False, added=None, removed=None):
    failure = raised(test) if isinstance(test, str) else test
    change = rules.ChangedNames(added or ApiNames(), removed or ApiNames(), {"shop.py"}, lambda path: path != "shop.py")
    attempt = ended(outcome, side=side, failures=(failure,), goes_on_to_check=goes_on_to_check)
    return rules.kind_of(rules.Symptoms(failure, attempt, missing_names(failure)), change)


def row(side, test, expected, **options):
    return side, test, options, expected


OLD, NEW, OLD_TESTS, STUBS = SideName.OLD, SideName.NEW, SideName.OLD_TESTS, SideName.STUBS
LATE_FEE = ApiNames(names={"late_fee"})
LATE_FEES = ApiNames(modules={"src.json.late_fees"})
FEE_SIGNATURE = ApiNames(signatures={"fee"}, parameters={"rate"})
BOX_FIELD = ApiNames(signatures={"Box"})
TOTAL = ApiNames(names={"unrelated"}, attributes={"total"})
IMPORT = "from json import late_fee"
NO_FIXTURE = Failure("setup", "FixtureLookupError", "fixture 'db' not found")
ADDED, REMOVED, OTHER = ("missing_name", "added"), ("missing_name", "removed"), ("crash", "other")
LOST, STILL_USED = ("missing_name", "other"), ("crash", "removed but used")

# Each row's name starts with the rule that it is about. "not" rows are those that the rule must leave alone.
ROWS = {
    "uses_an_added_name: an import": row(OLD, IMPORT, ADDED, added=LATE_FEE),
    "uses_an_added_name: a module": row(OLD, "import json.late_fees", ADDED, added=LATE_FEES),
    "uses_an_added_name: a parameter": row(OLD, "fee(1, rate=2)", ADDED, added=FEE_SIGNATURE),
    "uses_an_added_name: in prove": row(SideName.BEFORE, IMPORT, ADDED, added=LATE_FEE),
    "uses_an_added_name: not another name": row(OLD, IMPORT, OTHER, added=TOTAL),
    "uses_an_added_name: not on the head": row(NEW, IMPORT, OTHER, added=LATE_FEE),
    "old_code_forgot_an_added_name: a name": row(OLD, "checkout()", ("crash", "added"), added=LATE_FEE),
    "old_code_forgot_an_added_name: an argument": row(
        OLD, "invoice()", ("crash", "added"), added=FEE_SIGNATURE, goes_on_to_check=True
    ),
    "old_code_forgot_an_added_name: not without a check": row(OLD, "invoice()", ADDED, added=FEE_SIGNATURE),
    "old_code_forgot_an_added_name: not the test's arguments": row(
        OLD, "forward()", ADDED, added=FEE_SIGNATURE, goes_on_to_check=True
    ),
    "old_code_forgot_an_added_name: not in the test": row(OLD, "late_fee()", ADDED, added=LATE_FEE),
    "old_code_forgot_an_added_name: not on stubs": row(STUBS, "checkout()", LOST, added=LATE_FEE),
    "passes_an_inherited_field: in the test": row(OLD, "Parcel(1, 2)", ADDED, added=BOX_FIELD),
    "passes_an_inherited_field: not in the product": row(OLD, "pack()", OTHER, added=BOX_FIELD),
    "passes_an_inherited_field: not if no class changed": row(OLD, "Parcel(1, 2)", OTHER, added=FEE_SIGNATURE),
    "passes_an_inherited_field: not on the head": row(NEW, "Parcel(1, 2)", OTHER, added=BOX_FIELD),
    "uses_an_added_attribute: state": row(OLD, "Cart().total", ("crash", "added attribute"), added=TOTAL),
    "uses_an_added_attribute: not on stubs": row(STUBS, "Cart().total", OTHER, added=TOTAL),
    "lacks_a_dependency: a module": row(NEW, "import json.late_fees", ("missing_name", "dependency")),
    "lacks_a_dependency: not a removed module": row(NEW, "import json.late_fees", OTHER, removed=LATE_FEES),
    "lacks_a_dependency: not on the old side": row(OLD, "import json.late_fees", OTHER),
    "lost_a_fixture_or_helper: a helper": row(
        NEW, IMPORT, ("missing_name", "test support"), outcome="collection_error"
    ),
    "lost_a_fixture_or_helper: a fixture": row(
        NEW, NO_FIXTURE, ("missing_name", "test support"), outcome="setup_error"
    ),
    "lost_a_fixture_or_helper: not any error on import": row(NEW, "1 / 0", ("crash", None), outcome="collection_error"),
    "lost_a_fixture_or_helper: not on the old side": row(OLD, NO_FIXTURE, ("crash", None), outcome="setup_error"),
    "uses_a_removed_name: an import": row(OLD_TESTS, IMPORT, REMOVED, removed=LATE_FEE),
    "uses_a_removed_name: an attribute": row(SideName.OLD_TESTS_RESTORED, "Cart().total", REMOVED, removed=TOTAL),
    "uses_a_removed_name: not on the head": row(NEW, IMPORT, OTHER, removed=LATE_FEE),
    "product_uses_a_removed_name: a name": row(OLD_TESTS, "checkout()", STILL_USED, removed=LATE_FEE),
    "product_uses_a_removed_name: a signature": row(OLD_TESTS, "invoice()", STILL_USED, removed=FEE_SIGNATURE),
    "product_uses_a_removed_name: not the test's arguments": row(
        OLD_TESTS, "forward(1, 2)", REMOVED, removed=FEE_SIGNATURE
    ),
    "product_uses_a_removed_name: not through a proxy": row(OLD_TESTS, "Proxy().total", REMOVED, removed=TOTAL),
    "product_uses_a_removed_name: not on the head": row(NEW, "checkout()", OTHER, removed=LATE_FEE),
    "undoing_lost_a_name: any name": row(SideName.UNDONE, "checkout()", LOST),
    "undoing_lost_a_name: a new parameter": row(SideName.UNDONE, "fee(1, rate=2)", LOST, added=FEE_SIGNATURE),
    "undoing_lost_a_name: a removed attribute": row(SideName.STUBS_OPAQUE, "Cart().total", LOST, removed=TOTAL),
    "undoing_lost_a_name: not a stub's None": row(STUBS, "None.total", ("crash", None), removed=TOTAL),
    "undoing_lost_a_name: not in the base's own code": row(OLD, "checkout()", OTHER),
    "undoing_sets_a_property: an old body": row(STUBS, "Cart().fill()", ("unclassified", None)),
    "undoing_sets_a_property: not in the test": row(STUBS, "Cart().weight = 1", ("crash", None)),
    "undoing_sets_a_property: not on the old side": row(OLD, "Cart().fill()", ("crash", None)),
    "has_no_error: no type": row(OLD, Failure("call", "", "it failed"), ("unclassified", None)),
    "has_no_error: not without a message": row(OLD, "raise ValueError", ("crash", None)),
    "misses_some_other_name: a typo": row(SideName.BASE, "Cart().totl", OTHER),
    "misses_some_other_name: not a key": row(SideName.BASE, "{}['totl']", ("crash", None)),
}


@table("side, test, options, expected", ROWS)
def test_the_first_rule_that_fits(side, test, options, expected):
    assert kind(side, test, **options) == expected


def test_every_rule_has_a_row_that_fits_and_one_that_does_not():
    lists = [value for value in vars(rules).values() if isinstance(value, tuple)]
    names = {rule.fits.__name__ for rule in itertools.chain(*lists) if isinstance(rule, rules.Rule)}
    assert {name.partition(":")[0] for name in ROWS if ": not " in name} == names
    assert {name.partition(":")[0] for name in ROWS if ": not " not in name} == names


@pytest.mark.parametrize("side", SideName)
def test_assertions_and_crashes_are_the_same_on_every_side(side):
    assert kind(side, "assert fee(0)", added=LATE_FEE, removed=TOTAL) == ("assertion", None)
    assert kind(side, "fee(1) + 'a'", added=FEE_SIGNATURE, removed=TOTAL) == ("crash", None)
