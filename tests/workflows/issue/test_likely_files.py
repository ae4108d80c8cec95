"""Ranking files and tests, and finding set-up commands."""

import pytest

from redproof.issue.local import issue_from_text
from redproof.issue.memory import GivenFiles
from redproof.issue.ranking.words import stem
from redproof.languages.python.conventions import PYTHON_CONVENTIONS
from redproof.model.issue import Issue
from redproof.project.roles import roles_of
from redproof.workflows.issue.assess import assess

PROJECT = {
    "src/shop/__init__.py": "from shop.cart import Cart\n",
    "src/shop/cart.py": "class Cart:\n    def total(self):\n        return sum(line.price for line in self.lines)\n",
    "src/shop/invoice.py": "def total(self):\n    raise ValueError(f'{self} was already sent out')\n",
    "src/shop/tax/utils.py": "def rate(country):\n    return RATES[country]  # value added tax\n",
    "src/shop/web/utils.py": "def slugify(text):\n    return text.lower().replace(' ', '-')\n",
    "src/shop/web/page.html": "<p>total</p>",
    "examples/cart.py": "class Cart:\n    def total(self): ...\n",
    "tests/test_cart.py": "from shop import Cart\n",
    "tests/tax/test_utils.py": "def test_nothing(): ...\n",
    "tests/web/test_utils.py": "def test_nothing(): ...\n",
    "tests/test_billing.py": "from shop import (\n    invoice,\n)\n",
}
TRACEBACK = """Traceback (most recent call last):
  File "C:\\venv\\Lib\\site-packages\\shop\\cart.py", line 3, in total
  File "C:\\venv\\Lib\\site-packages\\shop\\tax\\utils.py", line 2, in rate
  File "C:\\Python\\Lib\\json\\utils.py", line 9, in load
KeyError: 'NZ'
"""


def assessed(body, contents):
    return assess(Issue(body=body), GivenFiles("a test", [], contents, []))


@pytest.mark.fast
@pytest.mark.parametrize(
    ("body", "file", "why", "test"),
    [
        ("`Cart.total` is off by one", "src/shop/cart.py", "defines", "tests/test_cart.py"),
        (TRACEBACK, "src/shop/tax/utils.py", "traceback (`rate`)", "tests/tax/test_utils.py"),
        (
            "See https://github.com/a/b/blob/1f/src/shop/web/utils.py#L2",
            "src/shop/web/utils.py",
            "names this file",
            "tests/web/test_utils.py",
        ),
        ("Importing shop.web.utils takes long", "src/shop/web/utils.py", "module", "tests/web/test_utils.py"),
        ("ValueError: #12 was already sent out", "src/shop/invoice.py", "message", "tests/test_billing.py"),
        (
            "Rates are off\n### Versions\n`Cart.total`: shop.cart",
            "src/shop/tax/utils.py",
            "words",
            "tests/tax/test_utils.py",
        ),
        ("Some countries get the wrong rates", "src/shop/tax/utils.py", "words", "tests/tax/test_utils.py"),
    ],
)
def test_each_kind_of_clue(body, file, why, test):
    report = assessed(body, PROJECT)
    assert (report.files[0].path, report.tests[0].path) == (file, test)
    assert why in report.files[0].why


@pytest.mark.fast
def test_a_file_that_is_no_code_is_ranked_where_it_is_named():
    assert assessed("A typo in page.html", PROJECT).files[0].path == "src/shop/web/page.html"


@pytest.mark.fast
def test_the_reporters_own_settings_are_not_the_likeliest_file():
    body = "Rates are off\n\nMy setup.cfg is attached.\n```\nconfigfile: setup.cfg\n```"
    assert assessed(body, PROJECT | {"setup.cfg": ""}).files[0].path == "src/shop/tax/utils.py"


@pytest.mark.fast
def test_an_exception_points_to_where_it_is_raised():
    files = {"shop/errors.py": "class LateError(Exception): ...", "shop/pay.py": "def pay():\n    raise LateError"}
    assert assessed("I get `LateError` when I pay", files).files[0].path == "shop/pay.py"


@pytest.mark.fast
def test_an_option_is_found_under_its_name_in_code():
    files = {"shop/one.py": "def dry(): ...\ndef run(): ...", "shop/two.py": "def dry_run(): ..."}
    assert assessed("Nothing comes of --dry-run", files).files[0].path == "shop/two.py"


@pytest.mark.fast
@pytest.mark.parametrize(
    ("body", "decoy", "content", "why"),
    [
        ("Nothing comes of --keep-going", "print(keep, going)", 'add("--keep-going")', "uses `keep-going`"),
        ("I get E0421 for no reason", "E0420 = 1", 'report("E0421")', "uses `E0421`"),
        ("A Priceset cannot be pickled", "# priceset", "class PriceSet: ...", "defines `PriceSet`"),
        ("It says `no stock is left in` 3", "# left no stock in", 'f"no stock is left in {n}"', "holds the message"),
        ("```one``` is fine\nbut shop.two.Cart is not", "class Cart: ...", "class Cart: ...", "module `shop.two`"),
        ('File "/srv/shop/two.py" in pay', "def pay(): ...", "def pay(): ...", "traceback (`pay`)"),
        (
            "Refunding a coupon is wrong",
            "def one():\n    refund\ndef two():\n    coupon",
            "def one():\n    refund, coupon\ndef two():\n    pass",
            "like words in `one`",
        ),
    ],
)
def test_what_tells_two_like_files_apart(body, decoy, content, why):
    first = assessed(body, {"shop/one.py": decoy, "shop/two.py": content}).files[0]
    assert first.path == "shop/two.py"
    assert why in first.why


@pytest.mark.fast
def test_a_name_that_a_package_passes_on_is_found_where_it_is_defined():
    files = {
        "shop/tax/__init__.py": "from shop.tax._table import Rate",
        "shop/tax/_table.py": "class Rate: ...",
        "shop/post/_table.py": "class Rate: ...",
    }
    first = assessed("`shop.tax.Rate` is off", files).files[0]
    assert (first.path, "`tax.Rate`" in first.why) == ("shop/tax/_table.py", True)


@pytest.mark.fast
@pytest.mark.parametrize("generated", ["shop/migrations/0001_initial.py", "shop/locale/pt_BR/formats.py"])
def test_generated_files_come_after_the_product(generated):
    files = dict.fromkeys([generated, "shop/order.py"], "deadline = None")
    assert assessed("The deadline is lost", files).files[0].path == "shop/order.py"


@pytest.mark.fast
@pytest.mark.parametrize(
    "words", ["filter filters filtering", "validate validator validation", "serialize serializers serialization"]
)
def test_forms_of_a_word_meet(words):
    assert len(set(map(stem, words.split()))) == 1


def test_past_commits_decide_between_like_files(work_folder):
    work_folder.commit({"shop/one.py": "def total(): ...", "shop/two.py": "def total(): ..."})
    work_folder.write({"shop/two.py": "def total(): return 0"})
    work_folder.git("commit", "-am", "Fix the rounding of coupons")
    first = work_folder.json("issue", "-", stdin="Coupons are rounded badly")[1]["files"][0]
    assert first["path"] == "shop/two.py"
    assert "commits about" in first["why"]


def test_a_test_that_changes_with_a_file_belongs_to_it(work_folder):
    work_folder.commit({"shop/cart.py": "def total(): ...", "tests/test_money.py": "", "tests/test_other.py": ""})
    work_folder.commit({"shop/cart.py": "def total(): return 0", "tests/test_money.py": "def test_zero(): ..."})
    (test,) = work_folder.json("issue", "-", stdin="`total` is off")[1]["tests"]
    assert (test["path"], test["why"]) == ("tests/test_money.py", "changed together with `shop/cart.py`")


def test_a_repository_with_no_commit_is_ranked(work_folder):
    work_folder.write(PROJECT)
    work_folder.git("init")
    assert work_folder.json("issue", "-", stdin="`Cart.total` is off")[1]["files"][0]["path"] == "src/shop/cart.py"


@pytest.mark.fast
def test_a_title_may_end_like_a_heading():
    assert issue_from_text("# Show the routes' domain information").title == "Show the routes' domain information"
    assert issue_from_text("# Proposal - hide late orders").title == "Proposal - hide late orders"
    assert issue_from_text("# Additional information").title == ""


@pytest.mark.fast
def test_an_issue_with_no_clue_gets_no_files():
    assert assessed("Good morning", PROJECT).files == []


@pytest.mark.fast
def test_a_named_path_that_is_absent_is_a_warning():
    (warning,) = assessed("See `src/shop/clock.py` and django/db/models.py", PROJECT).warnings
    assert "src/shop/clock.py" in warning


@pytest.mark.fast
def test_roles_in_other_layouts():
    expected = {
        "app/__init__.py": "code",
        "app/tests.py": "test",
        "app/test/client.py": "code",
        "app/tools/sync.py": "code",
        "app/_vendor/six.py": "aside",
        "setup.py": "aside",
        "tests/__init__.py": "test_support",
        "tests/data/input.py": "test_support",
        "web/cart.spec.ts": "test",
        "web/latest.js": "code",
        "cmd/cart_test.go": "test",
        "docs/test_plan.md": "other",
    }
    assert roles_of(expected, PYTHON_CONVENTIONS) == expected


@pytest.mark.fast
@pytest.mark.parametrize(
    ("documents", "commands"),
    [
        ({"README.rst": "Tests\n~~~~~\n\nRun::\n\n    $ tox -e py  # all of them\n"}, ["tox -e py"]),
        ({"README.md": "<pre><code>task setup\n</code></pre>"}, ["task setup"]),
        ({"README.md": "We like `pytest`. Run `uv sync`, then run `pytest`."}, ["uv sync", "pytest"]),
        ({"README.md": "```\npip install shop\n```", ".github/CONTRIBUTING.md": "```\nmake dev\n```"}, ["make dev"]),
        ({"README.md": "```\npip install shop\n```\n## Hacking\n```\npoetry install\n```"}, ["poetry install"]),
        ({"README.md": "```\npip install shop\n```"}, ["pip install shop"]),
        ({"docs/development.md": "```\npip install \\\n  -e .\n```"}, ["pip install \\\n  -e ."]),
        ({"README.md": "<!-- `make old` -->\n```python\nimport shop\nmake = 1\n```\n## Releasing\n`make upload`"}, []),
        ({"README.md": "- Notes\n    make sure that it works", "Makefile": "test:\n\tpytest\n"}, []),
    ],
)
def test_set_up_commands(documents, commands):
    report = assessed("Hello", documents)
    assert [row.command for row in report.setup.commands] == commands
    assert report.setup.label == ("DOCUMENTED" if commands else "UNKNOWN")
    places = {source.id: source.where for source in report.sources}
    assert all(row.command in documents[places[row.source_id]] for row in report.setup.commands)
