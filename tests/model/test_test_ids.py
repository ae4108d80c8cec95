"""The parts of a test id."""

import pytest

from redproof.model.test_ids import TestId
from redproof.workflows.runs.vague_ids import could_mean

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    ("text", "path", "name", "case"),
    [
        ("tests/test_a.py", "tests/test_a.py", "", ""),
        ("test_a.py::test_f", "test_a.py", "test_f", ""),
        ("test_a.py::TestA::TestB::test_f[1-2]", "test_a.py", "TestA::TestB::test_f", "[1-2]"),
        ("test_a.py::test_f[]", "test_a.py", "test_f", "[]"),
        ("test_a.py::test_f[::1]", "test_a.py", "test_f", "[::1]"),
        ("test_a.py::test_f[a[0]-]b]", "test_a.py", "test_f", "[a[0]-]b]"),
        ("app/[id]/test_a.py::test_f", "app/[id]/test_a.py", "test_f", ""),
        ("app/[id]/test_a.py::test_f[x]", "app/[id]/test_a.py", "test_f", "[x]"),
        ("web/cart.test.ts::cart::adds an item", "web/cart.test.ts", "cart::adds an item", ""),
        ("test_f", "test_f", "", ""),
        ("test_f[b.py::g]", "test_f", "", "[b.py::g]"),
    ],
)
def test_parsing_loses_nothing(text, path, name, case):
    assert TestId.parse(text) == TestId(path, name, case)
    assert TestId.parse(text).id == text


def test_the_parts_of_a_method_s_case():
    test = TestId.parse("test_a.py::TestA::test_f[x::y]")
    assert (test.names, test.short_name) == (["TestA", "test_f"], "test_f")
    assert test.function.id == "test_a.py::TestA::test_f"
    assert (test.parent.id, test.parent.parent.id) == ("test_a.py::TestA", "test_a.py")


@pytest.mark.parametrize(
    ("group", "expected"),
    [
        ("test_a.py", True),
        ("test_a.py::TestAB", True),
        ("test_a.py::TestAB::test_f", True),
        ("test_a.py::TestA", False),
        ("test_a.py::test_f", False),
        ("test_b.py::TestAB", False),
    ],
)
def test_which_groups_hold_a_test(group, expected):
    test = TestId.parse("test_a.py::TestAB::test_f[1]")
    assert TestId.parse(group).covers(test) == expected
    assert test.is_among({TestId.parse(group)}) == expected


@pytest.mark.parametrize(
    ("vague", "expected"),
    [
        ("test_f", True),
        ("tests.test_a.TestA.test_f", True),
        ("/app/tests/test_a.py::TestA::test_f[1]", True),
        ("test_b.py::test_f", False),
        ("TestA", False),
    ],
)
def test_what_a_vague_id_could_mean(vague, expected):
    assert could_mean(vague, "tests/test_a.py::TestA::test_f") == expected
