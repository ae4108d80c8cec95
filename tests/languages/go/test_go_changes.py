"""What Go's source says of a change: to the product, and to the tests."""

import pytest

from redproof.languages.registry import LANGUAGES
from redproof.model.observation import Attempt, Case, Failure, Frame, SideName
from redproof.model.project import Project

from support.go_projects import BUG, FIX, MemoryTree, analyse, go_test_file

pytestmark = pytest.mark.fast

P = "package shop\n"
CART = P + 'type Cart struct {\n\tItems int `json:"items"`\n}\n'
TOTAL = CART + "var fee = 1\nfunc (c Cart) Total() int { return c.Items * fee }\n"
IMPORTS = P + 'import "%s"\n'
EMBEDS = P + 'import _ "embed"\n//go:embed pages\nvar pages string\n'


@pytest.mark.parametrize(
    ("base", "head", "changes", "not_judged"),
    [
        ({"a.go": BUG}, {"a.go": FIX}, ["a.go::Expired"], []),
        ({"a.go": BUG}, {"a.go": "\ufeff// Late.\r\n" + BUG.replace("\n", "\r\n")}, [], ["comments"]),
        ({"a.go": BUG}, {"a.go": BUG.replace("now > deadline", "(now>deadline);")}, [], ["comments"]),
        ({"a.go": BUG}, {"a.go": None, "b.go": FIX}, ["b.go::Expired"], ["removed"]),
        ({"a.go": BUG, "b.go": P}, {"a.go": P, "b.go": BUG}, [], ["a rewrite", "a rewrite"]),
        ({"a.go": BUG}, {"a.go": P}, [], ["removed"]),
        ({"a.go": CART}, {"a.go": CART + "func (c *Cart) Add() {}\n"}, ["a.go::Cart.Add"], []),
        ({"a.go": CART}, {"a.go": CART.replace("}", "\tOwner string\n}")}, [], ["typing"]),
        ({"a.go": CART}, {"a.go": CART.replace("items", "count")}, ["a.go::<module>"], []),
        ({"a.go": CART}, {"a.go": CART.replace("int", "uint8")}, ["a.go::<module>"], []),
        ({"a.go": P + "type Fee byte\n"}, {"a.go": P + "type Fee uint8\n"}, [], ["typing"]),
        ({"a.go": CART}, {"a.go": CART.replace("Cart", "Basket")}, [], ["a consistent rename"]),
        ({"a.go": TOTAL}, {"a.go": TOTAL.replace("Total", "Sum").replace("fee", "tax")}, [], ["a consistent rename"]),
        ({"a.go": TOTAL}, {"a.go": TOTAL.replace("Total", "Value")}, ["a.go::Cart.Value"], ["removed"]),
        ({"a.go": TOTAL}, {"a.go": TOTAL.replace("Items", "Count")}, ["a.go::Cart.Total"], []),
        ({"a.go": BUG}, {"a.go": FIX.replace("Expired", "IsLate")}, ["a.go::IsLate"], []),
        ({"a.go": IMPORTS % "text/template"}, {"a.go": IMPORTS % "html/template"}, ["a.go::<module>"], []),
        ({"a.go": IMPORTS % "example.org/x/slices"}, {"a.go": IMPORTS % "slices"}, [], ["imports"]),
        ({"a.go": P + "const Fee = 1\n"}, {"a.go": P + "const (\nFee = 2\n)\n"}, ["a.go::<module>"], []),
        ({"a.go": P + "func f() { for a(); ; {} }"}, {"a.go": P + "func f() { for ; ; a() {} }"}, ["a.go::f"], []),
        ({"a.go": BUG}, {"a.go": "//go:build linux\n\n" + BUG}, ["a.go"], []),
        ({"a.go": BUG}, {"a.go": BUG + "func {"}, ["a.go"], []),
        ({"a.go": EMBEDS}, {"a.go": EMBEDS.replace("embed pages", "embed other")}, ["a.go::<module>"], []),
        ({"a.go": EMBEDS}, {"pages/help.md": "Hello", "README.md": "Hi"}, ["pages/help.md"], ["docs"]),
        ({}, {"vendor/x/a.go": BUG, "go.sum": "x", "testdata/a.go": "{"}, [], ["manifest", "manifest"]),
        ({"a_test.go": IMPORTS % "example.com/shop/internal/dates"}, {"internal/dates/a.go": BUG}, [], []),
        ({"a_test.go": IMPORTS % "example.com/shop/shoptest"}, {"shoptest/a.go": BUG}, [], []),
        ({"a_test.go": IMPORTS % "example.com/shop/dates"}, {"dates/a.go": BUG}, ["dates/a.go::Expired"], []),
        ({}, {"internal/dates/a.go": BUG}, ["internal/dates/a.go::Expired"], []),
        ({}, {"internal/testutil/a.go": BUG}, [], []),
        ({"a.go": P + 'import "example.com/shop/test"\n'}, {"test/a.go": BUG}, ["test/a.go::Expired"], []),
    ],
)
def test_what_needs_a_test(base, head, changes, not_judged):
    difference = analyse(base, head).difference
    assert [change.id for change in difference.changes] == changes
    assert len(difference.not_judged) == len(not_judged)
    assert all(item.why.startswith(why) for item, why in zip(difference.not_judged, not_judged, strict=True))


@pytest.mark.parametrize(
    ("old", "new", "is_routine"),
    [
        ("(a int) int { b := a; return b }", "(days int) int { fee := days; return fee }", True),
        ("(a interface{}) { g(a) }", "(a any) { g(a) }", True),
        ("(a, b int) int { return a - b }", "(b, a int) int { return a - b }", False),
        ("(a int) { if g() { a := 1; h(a) }; h(a) }", "(a int) { if g() { b := 1; h(a) }; h(a) }", False),
        ("(a int) Cart { return Cart{a: a} }", "(b int) Cart { return Cart{b: b} }", False),
        ("() int { return least }", "() int { return most }", False),
        ("() { f := least; f() }", "() { f := most; f() }", False),
    ],
)
def test_which_edits_mean_the_same(old, new, is_routine):
    assert bool(analyse({"a.go": f"{P}func F{old}"}, {"a.go": f"{P}func F{new}"}).difference.routine) == is_routine


@pytest.mark.parametrize(
    ("path", "constraint", "is_checkable"),
    [
        ("a_windows.go", "", False),
        ("a_plan9_amd64.go", "", False),
        ("windows.go", "", True),
        ("a.go", "//go:build windows || plan9 && cgo\n\n", False),
        ("a.go", "//go:build !unix\n\n", False),
        ("a.go", "//go:build !windows || slow\n\n", True),
    ],
)
def test_code_for_another_platform_cannot_be_checked(path, constraint, is_checkable):
    difference = analyse({path: constraint + BUG}, {path: constraint + FIX}).difference
    assert difference.uncheckable == (set() if is_checkable else {path})


TESTS = go_test_file(
    {"TestTable": "for range rows {}", "TestGolden": 'read("testdata/out.txt")', "TestOther": "t.Log(1)"},
    "var rows = []int{1}\nfunc Example() {\n// Output: 1\n}\nfunc ExampleIdle() {}\nfunc FuzzParse(f *testing.F) {}\n",
)


@pytest.mark.parametrize(
    ("head", "edited", "dependent", "shared"),
    [
        ({"a_test.go": TESTS.replace("t.Log(1)", "// Why.\nt.Log( 1 )")}, [], [], 0),
        ({"a_test.go": TESTS.replace("t.Log(1)", "t.Log(2)")}, ["TestOther"], [], 0),
        ({"a_test.go": TESTS.replace("Output: 1", "Output: 2")}, ["Example"], [], 0),
        ({"a_test.go": TESTS.replace("{1}", "{1, 2}")}, [], ["TestTable"], 0),
        ({"b_test.go": P + "func read(string) {}\nfunc Testify() {}"}, [], ["TestGolden"], 0),
        ({"testdata/out.txt": "2"}, [], ["TestGolden"], 0),
        ({"testdata/fuzz/FuzzParse/seed": "2"}, [], ["FuzzParse"], 0),
        ({"b_test.go": P + "func TestMain(m *testing.M) {}"}, [], [], 5),
        ({"a_test.go": None, "b_test.go": TESTS}, [], [], 0),
    ],
)
def test_which_tests_changed(head, edited, dependent, shared):
    changed = analyse({"a.go": BUG, "a_test.go": TESTS}, head).suite.changed
    assert [test.name for test in changed.edited] == edited
    assert [test.name for test in changed.dependent] == dependent
    assert len(changed.shared) == shared


CHECK = 'for _, n := range []int{1, 2} {\nif Fee(n) != 3 {\nt.Fatal("wrong")\n}\n}'


@pytest.mark.parametrize(
    ("body", "weakening"),
    [
        ("Fee(1)", "stripped"),
        (CHECK.replace("!= 3", "!= 4"), "retuned"),
        (CHECK.replace("!= 3", "< 0"), "replaced"),
        (CHECK.replace("1, 2", "1"), "bypassed"),
        ("if testing.Short() { return }\n" + CHECK, "bypassed"),
        (CHECK.replace("if Fee", "if n == 2 { t.Skip() }\nif Fee"), "bypassed"),
        (CHECK.replace("Fee(n)", "Fee(n, nil)").replace("wrong", "bad"), None),
    ],
)
def test_how_a_failing_check_was_weakened(body, weakening):
    old = go_test_file({"TestFee": CHECK})
    suite = analyse({"a_test.go": old}, {"a_test.go": go_test_file({"TestFee": body})}).suite
    frame = Frame("a_test.go", old.splitlines().index('t.Fatal("wrong")') + 1, "", "")
    [test] = suite.old_tests
    assert suite.with_weakening(test, [Failure("call", "FAIL", "", frames=(frame,))]).weakening == weakening


def test_reach_follows_imports_and_puts_those_that_name_the_change_first():
    base = {
        "a.go": BUG,
        "a_test.go": go_test_file({"TestOther": "", "TestNames": "Expired(1, 2)"}),
        "cart/cart.go": 'package cart\nimport "example.com/shop"\n',
        "cart/cart_test.go": go_test_file({"TestCart": ""}, package="cart"),
        "far/far_test.go": go_test_file({"TestFar": ""}, package="far"),
    }
    analysis = analyse(base, {"a.go": FIX})
    reach = analysis.suite.reach(analysis.difference.changes)["a.go::Expired"]
    assert [link.test.name for link in reach.tests] == ["TestNames", "TestOther", "TestCart"]


def test_modules_depend_on_each_other_by_replace_or_through_a_workspace():
    tree = MemoryTree(
        {
            "go.work": 'use (\n\t./app // the program\n\t"./lib"\n\t./idle\n)\n',
            "app/go.mod": "module x/app\nreplace x/old v1.0.0 => ../old\n",
            "app/main.go": 'package main\nimport "x/lib/fees"\n',
        }
        | {f"{name}/go.mod": f"module x/{name}\n" for name in ("lib", "old", "idle")}
    )
    app, *others = (Project(name, "go", "go") for name in ("app", "lib", "old", "idle"))
    assert [project.root for project in LANGUAGES["go"].dependencies(tree, app, others)] == ["lib", "old"]


@pytest.mark.parametrize(("last", "checks"), [("equal(t, cart.Items, 1)", True), ("show(cart.Items)", False)])
def test_a_helper_that_gets_the_test_checks_something(last, checks):
    tests = go_test_file({"TestCart": f"cart := NewCart()\n{last}"})
    crash = Failure("call", "panic", "", frames=(Frame("a_test.go", tests.splitlines().index(last) + 1, "", ""),))
    attempt = Attempt(side=SideName.STUBS, number=0, alone=True, outcome="failed", failures=(crash,))
    case = Case("a_test.go::TestCart", "a_test.go", "TestCart", "a_test.go::TestCart")
    assert analyse({}, {"a_test.go": tests}).classify(attempt, case).goes_on_to_check == checks


def test_an_old_test_shows_only_the_lines_that_differ():
    old = go_test_file({"TestFee": CHECK})
    [test] = analyse({"a_test.go": old}, {"a_test.go": old.replace("!= 3", "!= 4")}).suite.old_tests
    assert (test.before, test.after) == ("if Fee(n) != 3 {", "if Fee(n) != 4 {")


@pytest.mark.parametrize(("added", "weakening"), [(None, "bypassed"), ("2", None)])
def test_a_test_is_weakened_by_losing_its_data(added, weakening):
    base = {"a_test.go": go_test_file({"TestAll": 'read("testdata")'}), "testdata/one.txt": "1"}
    suite = analyse(base, {"testdata/one.txt": None, "testdata/two.txt": added}).suite
    assert [suite.with_weakening(test, []).weakening for test in suite.old_tests] == [weakening]
