"""Which edits outdate a proof."""

import pytest

from redproof.languages.python.stamps.facts import facts_of
from redproof.languages.python.syntax.module import parse
from redproof.languages.python.tests.pytest_config import PytestConfig

from support.parcels import LIMIT, NEW_TESTS, RIGHT
from support.recorded_runs import ANVIL, Run

FILE = """\
import pytest

LIMIT = 20

def helper():
    return 1

class Base:
    def setUp(self):
        self.a = 1

class TestOne(Base):
    def tool(self):
        return 2

    @pytest.mark.slow
    def test_it(self):
        assert test_called() == 'x'

    def test_sibling(self):
        assert 3

class TestOther:
    def setup_method(self):
        self.b = 4

    def test_it(self):
        assert 5

def test_called():
    assert 6
"""


def stamp(source):
    defined = facts_of(parse(source), PytestConfig("")).functions["TestOne::test_it"]
    return defined.body, defined.context


@pytest.mark.parametrize(
    "old, new",
    [
        ("'x'", '(\n"x"  # why\n)'),
        ("def tool(self):", 'def tool(self):\n        """Explained."""'),
        ("assert 3", "assert 0"),
        ("self.b = 4", "self.b = 0"),
        ("assert 5", "assert 0"),
        ("def test_called", "def test_added(): ...\nclass TestAdded(Base): ...\ndef test_called"),
    ],
)
def test_an_edit_that_cannot_matter_keeps_the_stamp(old, new):
    assert old in FILE and stamp(FILE.replace(old, new)) == stamp(FILE)


@pytest.mark.parametrize(
    "old, new, is_body",
    [
        ("'x'", "b'x'", True),
        ("mark.slow", "mark.skip", True),
        ("LIMIT = 20", "LIMIT = 20.0", False),
        ("import pytest", "import fake as pytest", False),
        ("return 1", "return True", False),
        ("self.a = 1", "self.a = 0", False),
        ("return 2", "return 0", False),
        ("class TestOne", "@pytest.mark.skip\nclass TestOne", False),
        ("assert 6", "assert 0", False),
    ],
)
def test_an_edit_that_can_matter_changes_it(old, new, is_body):
    before, after = stamp(FILE), stamp(FILE.replace(old, new))
    assert (before[0] != after[0], before != after) == (is_body, True)


def test_only_a_conftest_on_the_path_outdates_a_proof_and_a_new_run_renews_it(project):
    run = Run(project)
    run.proof(ANVIL)
    run.write({"tests/other/conftest.py": "X = 1\n"})
    assert run.tdd(ANVIL) == "proven"
    run.write({"conftest.py": "X = 1\n"})
    assert (run.tdd(ANVIL), run.status()) == ("stale", "unknown")
    run.record(ANVIL, "passed")
    assert run.check()["verdict"] == "proven"


def test_a_conftest_counts_if_it_is_ignored_or_a_link(project):
    run = Run(project, {".gitignore": "/conftest.py\n", "tests/common.py": "X = 1\n"})
    (project.root / "tests/conftest.py").symlink_to("common.py")
    run.record(ANVIL, "failed")
    for edit in ({"conftest.py": "X = 1\n"}, {"tests/common.py": "X = 22\n"}):
        run.record(ANVIL, "passed")
        assert run.tdd(ANVIL) == "proven"
        run.write(edit)
        assert run.tdd(ANVIL) == "stale"


def test_a_test_rewritten_after_its_red_must_be_observed(project):
    run = Run(project, {"tests/test_weight.py": NEW_TESTS})
    run.record(LIMIT, "failed")
    run.write({"tests/test_weight.py": NEW_TESTS.replace("(20)", "(21)"), "post/weight.py": RIGHT})
    run.record(LIMIT, "passed")
    assert run.check().blocking == {"rewritten_since_red"}


def test_only_product_code_outdates_a_green(project):
    run = Run(project)
    run.write({"post/weight.py": RIGHT})
    run.proof(ANVIL)
    run.write({"post/weight.py": "# Why.\n" + RIGHT, "README.md": "Hello\n", "junit.xml": "<testsuite/>"})
    project.sh("git add post README.md && git commit -qm Fix")
    assert run.check()["verdict"] == "proven"
    for edit in ({"post/rates.json": "{}"}, {"post/rates.json": None, "post/weight.py": None}):
        run.write(edit)
        assert run.check().blocking == {"code_changed_since_green"}
