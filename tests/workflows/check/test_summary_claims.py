"""`check --claims`: what a summary names, against both trees."""

import sys

import pytest

from redproof.git.repository import open_repository
from redproof.git.tree import Tree
from redproof.workflows.check.claims import claims_in

from support.issue_projects import SHOP, WorkFolder

AT = "tests/test_expiry.py::test_at_deadline"
CLASSES = """
class Shared:
    def test_shared(self): ...

class TestCart(Shared):
    def test_total(self): ...

class TestOther:
    test_paths = "test_mode"
"""


@pytest.fixture(scope="module")
def fixed(tmp_path_factory):
    work_folder = WorkFolder(tmp_path_factory.mktemp("claims"))
    work_folder.commit(SHOP | {"NOTES.md": "", "tests/test_cart.py": CLASSES})
    (work_folder.root / "NOTES.md").unlink()
    witness = SHOP["tests/test_expiry.py"] + "\n\ndef test_at_deadline():\n    assert expired(10, 10)\n"
    work_folder.commit({"shop/expiry.py": SHOP["shop/expiry.py"].replace(">", ">="), "tests/test_expiry.py": witness})
    return work_folder


@pytest.fixture
def look_up(fixed, tmp_path):
    with open_repository(fixed.root, tmp_path) as repository:
        base, head = (Tree.of_commit(repository, ref) for ref in ("HEAD~", "HEAD"))
        yield lambda summary: [(row.subject, row.found) for row in claims_in(summary, base, head)]


@pytest.mark.parametrize(
    ("summary", "subject", "found"),
    [
        ("Fixes shop/expiry.py.", "shop/expiry.py", "head"),
        (
            "See `./shop/expiry.py:2`, [it](shop/expiry.py#L2), b/shop/expiry.py and `expiry.py`",
            "shop/expiry.py",
            "head",
        ),
        ("Edited /home/dev/work/shop/expiry.py and shop\\expiry.py", "shop/expiry.py", "head"),
        ("Changes `shop/expiry.py::expired`", "shop/expiry.py::expired", "head"),
        ("Drops **NOTES.md**", "NOTES.md", "base"),
        ("Adds `test_at_deadline`", AT, "head"),
        ("Ran tests.test_expiry.test_at_deadline", AT, "head"),
        ("`tests/test_cart.py::TestCart::test_shared[a b]`", "tests/test_cart.py::TestCart::test_shared[a b]", "head"),
        ("`tests/test_cart.py::test_total`", "tests/test_cart.py::test_total", "head"),
        ("`tests/test_cart.py::test_*`", "tests/test_cart.py", "head"),
        ("`tests/test_cart.py::TestOther::test_total`", "tests/test_cart.py::TestOther::test_total", "neither"),
        ("`tests/test_cart.py::TestCart::test_tax`", "tests/test_cart.py::TestCart::test_tax", "neither"),
        ("`tests/test_cart.py::test_at_deadline`", "tests/test_cart.py::test_at_deadline", "neither"),
        ("```\ntests/test_tax.py::test_rate PASSED\n```", "tests/test_tax.py::test_rate", "neither"),
        ("No surprises in shop/clock.py", "shop/clock.py", "neither"),
        ("- Added `billing/invoice.py`", "billing/invoice.py", "neither"),
        ("- `billing/invoice.py`: new module", "billing/invoice.py", "neither"),
        ("Wrote _shop/clock.py_", "shop/clock.py", "neither"),
        ("Updated CHANGELOG.md", "CHANGELOG.md", "neither"),
        ("Exported from shop/__init__.py", "shop/__init__.py", "head"),
        ("The logic is in `clock.py`", "clock.py", "neither"),
        ("Covered by test\\_leap\\_year.", "test_leap_year", "neither"),
        ("Adds `test_mode` and `test_leap`", "test_leap", "neither"),
        ("`test_leap` fails before the fix", "test_leap", "neither"),
        ("## Tests\n\n- `test_leap`: February", "test_leap", "neither"),
        ("| test_leap | passed |", "test_leap", "neither"),
        ("See test_leap. The new test `test_leap` is quick.", "test_leap", "neither"),
        ("See test_expires_in_a_leap_year", "test_expires_in_a_leap_year", "neither"),
        ("Adds tests/test_cart.py:test_tax", "tests/test_cart.py::test_tax", "neither"),
        ("Adds `shop/py.typed` and `docs/clock.md`", "docs/clock.md", "neither"),
        ("Added `src/clock/zones.py`", "src/clock/zones.py", "neither"),
        ("Added a `conftest.py`", "conftest.py", "neither"),
        ("See `TestCart.test_tax`", "TestCart.test_tax", "neither"),
    ],
)
def test_what_is_named(look_up, summary, subject, found):
    assert look_up(summary) == [(subject, found)]


@pytest.mark.parametrize(
    "summary",
    [
        "Works with Node.js and/or Vue.js, e.g. v1.2.3, i.e. 24/7; uses os.path and `response.json()`.",
        "See https://example.com/shop/clock.py and example.com/tests/test_x.py, or write to a@example.py",
        "As in django/db/models.py, Django's `tests/runtests.py`, and `src/click/core.py` in pallets/click.",
        "Raised in /usr/lib/python3.11/json/decoder.py and .venv/lib/site-packages/shop/old.py",
        "Matches `tests/*.py`, `tests/test_<name>.py` and path/to/file.py; writes `report.json`.",
        "The options test_paths and `test_mode`, and `client.test_connection`.",
        "A follow-up could add `shop/clock.py`. I did not create tests/test_clock.py, and `setup.py` is not needed.",
        "Requests go through `test_client`, inside `test_request_context()`.",
        "Added a `test_client` fixture; the tests use test_db, and the setting `test_on_every_borrow`.",
        "## Changes\n- `test_size`: now 0.2\n\n## Tests\n- `test_client` is used for each request",
        "Add `test_size` support, and added `test_db` to the config.",
        "pytest does this in src/_pytest/main.py. Run `python manage.py migrate`; no changes to `setup.py`.",
        "With this pattern `tests/test_foo.py` would be collected.",
        "I wrote a scratch `repro.py`. Created `debug.py` to look at it, and removed it again.",
        "<!-- name your test, like tests/test_example.py -->",
    ],
)
def test_what_raises_no_alarm(look_up, summary):
    assert look_up(summary) == []


def test_a_bare_name_in_a_test_file_is_a_test(look_up):
    assert look_up("See `test_tax` in `tests/test_cart.py`") == [
        ("test_tax", "neither"),
        ("tests/test_cart.py", "head"),
    ]


def test_the_trace_says_what_it_knows(fixed):
    summary = f"Fixes `shop/expiry.py` and `shop/cart.py`; adds `{AT}`."
    code, trace = fixed.json("check", "HEAD~..HEAD", "--python", sys.executable, "--claims", "-", stdin=summary)
    assert (code, [row["known"] for row in trace["claims"]]) == (
        0,
        ["changed, change pinned", "unchanged", "test witness"],
    )


def test_a_false_claim_blocks_unless_allowed(fixed):
    args = ("check", "HEAD~..HEAD", "--static", "--claims", "-")
    done = fixed.run(*args, stdin="Adds tests/test_expiry.py::test_leap_year")
    assert done.returncode == 1
    assert "false_claim  tests/test_expiry.py::test_leap_year" in done.stdout
    assert fixed.run(*args, "--allow", "false_claim", stdin="Adds tests/test_leap.py").returncode == 0


def test_each_title_on_a_line_is_looked_up(tmp_path_factory, tmp_path):
    work_folder = WorkFolder(tmp_path_factory.mktemp("titles"))
    work_folder.commit({"cart.test.ts": 'it("adds the fee", () => {});\n'})
    with open_repository(work_folder.root, tmp_path) as repository:
        head = Tree.of_commit(repository, "HEAD")
        rows = claims_in("I added `cart.test.ts::adds the fee` and `cart.test.ts::adds a tip`.", head, head)
    found = {row.subject: row.found for row in rows}
    assert found == {"cart.test.ts::adds the fee": "head", "cart.test.ts::adds a tip": "neither"}
