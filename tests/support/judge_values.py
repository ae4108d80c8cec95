"""Changes and attempts as plain values, for the tables that test the judge."""

import pytest
from msgspec.structs import replace

from redproof.judge.check.attempts import Pending, TestAttempts
from redproof.judge.check.facts import ChangeFacts
from redproof.model.change import Change, Difference
from redproof.model.observation import Attempt, Case, Failure, Footprint, Frame, SideName
from redproof.model.test_ids import TestId

FEE = Change(path="shop.py", name="fee", kind="function", edit="modified", statements=((2, 2), (4, 6)))
LABEL = Change(path="shop.py", name="label", kind="function", edit="modified")
DISCOUNT = Change(path="shop.py", name="discount", kind="function", edit="added")
LIMIT = Change(path="limits.py", name="<module>", kind="values", edit="modified", names=("LIMIT",), at_import=True)
PRICES = Change(path="prices.csv", kind="file", edit="modified", at_import=True, is_source=False)
CART_TS = Change(path="web/cart.ts", kind="file", edit="modified", at_import=True, is_source=False)

TEST = "test_shop.py::test_fee"
IN_THE_TEST = Frame("test_shop.py", 2, "test_fee", "assert fee(3) == 15")
IN_THE_PRODUCT = Frame("shop.py", 2, "fee", "return days * rate")
UNTRACED = Footprint(complete=False)


def table(names, rows):
    """Parametrises a test with a dict from each row's name to its values."""
    return pytest.mark.parametrize(names, list(rows.values()), ids=list(rows))


def facts_of(*changes, repeat=3, hazards=(), built=False, product_changed=True, **difference):
    return ChangeFacts(Difference(changes=list(changes), **difference), repeat, product_changed, hazards, built)


def ran(*changes, **fields):
    """The footprint of a run of these changed functions."""
    return Footprint(ran=frozenset(change.id for change in changes), **fields)


def loaded(*paths):
    return Footprint(loaded=frozenset(paths))


def ended(outcome, **fields):
    """An attempt. Unless `fields` say otherwise, it ran `FEE`, alone on the new side."""
    defaults = {"side": SideName.NEW, "number": 0, "alone": True, "footprint": ran(FEE), "at_import": ran()}
    return Attempt(outcome=outcome, **defaults | fields)


def green(**fields):
    return ended("passed", **fields)


def red(kind="assertion", missing=None, outcome="failed", frames=(IN_THE_TEST,), **fields):
    error = "AssertionError" if kind == "assertion" else "TypeError"
    failure = Failure("call", error, "MARK", kind == "assertion", frames, kind=kind, missing=missing)
    return ended(outcome, failures=(failure,), **fields)


GREEN, RED = green(), red()
UNCLASSIFIED = red("unclassified", frames=(Frame("web/cart.ts", 7, "total", "items.map(price)"),), footprint=UNTRACED)


def attempts_at(test_id=TEST, edit="added", case=None, **sides):
    """A test with one attempt on each side that is named, as in `new=GREEN`. `case` holds fields of its `Case`."""
    function = TestId.parse(test_id).function
    attempts = [replace(attempt, side=SideName[side.upper()]) for side, attempt in sides.items()]
    return TestAttempts(Case(test_id, function.path, function.name, function.id, **case or {}), edit, attempts)


def settle(rule, facts, edit="added", **script):
    """The rule's answer, once it was given each attempt that it asks for.

    `old=RED` answers for every attempt on the old side, and `old=[RED, GREEN, RED]` for each in turn. `old_among=GREEN`
    is a first attempt among other tests. A rule that asks for a side which is not in the script fails the test.
    """
    test = attempts_at(edit=edit)
    for _ in range(20):
        try:
            return rule(test, facts)
        except Pending as pending:
            test.attempts += [_scripted(need, script) for need in pending.needs]
    pytest.fail("the rule keeps asking")


def _scripted(need, script):
    side = need.side.name.lower()
    if not need.alone and f"{side}_among" in script:
        return replace(script[f"{side}_among"], side=need.side, alone=False)
    assert side in script, f"the rule asks for a needless run on {side}"
    attempt = script[side][need.number] if isinstance(script[side], list) else script[side]
    return replace(attempt, side=need.side, number=need.number)
