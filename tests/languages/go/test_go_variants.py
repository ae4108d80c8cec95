"""Go's stubs, undone statements and mutants."""

import pytest

from redproof.model.observation import SideName

from support.go_projects import analyse

pytestmark = pytest.mark.fast

P = "package shop\n"
LATE = "func %s(a, b int) bool { return a %s b }"


def written(analysis, variant):
    return " ".join(variant.contents(analysis.trees.head.read)["a.go"].decode().split())


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("", "func F() (int, error) { return 1, nil }", "{ return 0, nil }"),
        ("", "func F(url string) url.URL { return x }", "recover()"),
        ("", 'import "strings"\nfunc F() string { return strings.ToUpper("") }', 'import _ "strings"'),
        ('import "os"\nfunc F() { os.Exit(1) }', "func F() {}", 'package shop; import "os" func F() { os.Exit(1) }'),
        ("func F() { g() }\nfunc g() { h() }\nvar h = i", "func F() {}", "func F() { g() } func g() { h() } var h = i"),
        ("func F(a int) int { return a }", "func F(b bool, a int) (int, error) {}", "redproofOut0 = F(redproofIn1)"),
        (LATE % ("F", ">"), LATE % ("G", ">="), LATE % ("G", ">")),
        (LATE % ("F", ">"), LATE % ("(s *Shop) F", ">="), LATE % ("(_ *Shop) F", ">")),
        (LATE % ("F", ">"), "func F(a, b int) bool { return G(a, b) }\n" + LATE % ("G", ">="), LATE % ("G", ">")),
        ("var n = 1\nfunc F() int { return n }", "var m = 1\nfunc F() int { return -m }", "F() int { return m }"),
    ],
)
def test_stubs(old, new, expected):
    analysis = analyse({"a.go": P + old + "\n"}, {"a.go": P + new + "\n"})
    assert expected in written(analysis, analysis.variants.stubs(SideName.STUBS))


def test_the_second_kind_of_stubs_spares_what_runs_on_load():
    code = "var n = *F()\nfunc F() *int { return G() }\nfunc G() *int { return new(int) }\nfunc H() int { return 1 }"
    analysis = analyse({}, {"a.go": P + code})
    stubs = written(analysis, analysis.variants.stubs(SideName.STUBS_OPAQUE))
    assert stubs.endswith("{ return G() } func G() *int { return new(int) } func H() int { return 0 }")


def test_no_argument_is_made_up_for_an_old_function():
    analysis = analyse({"a.go": P + "func F(a int) {}"}, {"a.go": P + "func F(b string) {}"})
    assert analysis.variants.stubs(SideName.STUBS).paths == []


def variants(old, new, results="bool"):
    start = f"func F(a, b int) {results}{{"
    analysis = analyse({"a.go": f"{P}{start}\n{old}\n}}\n"}, {"a.go": f"{P}{start}\n{new}\n}}\n"})
    [change] = analysis.difference.changes
    found = (
        each for statement in analysis.variants.statements(change) for each in analysis.variants.variants_of(statement)
    )
    return {written(analysis, each).partition(start)[2][1:-2]: each for each in found}


@pytest.mark.parametrize(
    ("old", "new", "results", "expected"),
    [
        ("return a > b", "return a >= b", "bool", ["return a > b", "return false", "return true"]),
        (
            "c := a\nreturn c == 0",
            "c := a\nreturn c == b",
            "bool",
            ["c := a return c == 0", "c := a return false && (c == b)", "c := a return true || (c == b)"],
        ),
        ("g()\nh()", "h()", "", ["g() h()"]),
        ("g()", "g()\nh()", "", ["g()"]),
        ("return 1, nil", 'return 0, errors.New("no")', "(int, error)", ["return 1, nil", "return 0, nil"]),
        ("g()", 'g()\nlog.Printf("%d", a+1)', "", []),
        ("g()", "g()\nh() // pragma: no mutate", "", []),
        ('return errors.New("a")', 'return errors.New("b")', "error", []),
    ],
)
def test_variants_of_changed_statements(old, new, results, expected):
    assert list(variants(old, new, results)) == expected


def test_what_guards_a_deletion_may_do_harm():
    found = variants("if a > b {\nreturn\n}\nos.RemoveAll(x)", "if a >= b {\nreturn\n}\nos.RemoveAll(x)", "")
    assert found and all(variant.may_do_harm for variant in found.values())
