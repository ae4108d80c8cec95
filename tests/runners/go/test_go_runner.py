"""`check` and the recording commands on Go modules, with the real `go`."""

import json

import pytest

from redproof.runners.go.reports import GoReportFormat

from support.go_projects import BUG, FIX, MODULE, go_test_file, use_go

EDGE = 'if !Expired(10, 10) {\nt.Fatal("not expired")\n}'
EMBEDS = 'package shop\n\nimport _ "embed"\n\n//go:embed greeting.txt\nvar Greeting string\n'
TAX = 'import "example.com/shop/tax"\n'
LIMITS = "package limits\n\nconst Most = %d\n"
OWNED = 'import "example.com/shop/limits"\n\nfunc owned() Cart { return Cart{Owner: "ada"} }\n'
ROWS = """
var rows = map[string]int{"late": 11%s}

func TestTable(t *testing.T) {
	for name, now := range rows {
		now := now
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			t.Log("trying", now)
			if !Expired(now, 10) {
				t.Errorf("open at %%d", now)
			}
		})
	}
}
"""
OUTSIDE = """
func ExampleExpired() {
	fmt.Println(shop.Expired(10, 10))
	// Output: true
}

func FuzzExpired(f *testing.F) {
	f.Add(10)
	f.Fuzz(func(t *testing.T, now int) {
		if now == 10 && !shop.Expired(now, 10) {
			t.Fatal("open")
		}
	})
}
"""
OLD_FEE = "package shop\n\ntype Cart struct{ Items int }\n\nfunc Fee(days int) int { return days }\n"
NEW_FEE = """package shop

import "strings"

type Cart struct {
	Items int
	Owner string
}

func (c Cart) Label() string { return strings.ToUpper(c.Owner) }

func Fee(days int, doubled bool) int {
	if doubled {
		return 2 * days
	}
	return days
}
"""


@pytest.fixture
def module(project):
    return use_go(project)


def test_each_kind_of_test_gets_its_own_answer(module):
    golden = 'want, _ := os.ReadFile("testdata/edge.txt")\nif fmt.Sprint(Expired(10, 10)) != string(want) { t.Fail() }'
    base = MODULE | {"shop.go": BUG, "fee.go": OLD_FEE, "embeds.go": EMBEDS, "greeting.txt": "Hi"}
    base |= {"table_test.go": go_test_file({"TestGolden": golden}, ROWS % ""), "testdata/edge.txt": "false"}
    base["limits/limits.go"] = LIMITS % 1
    new_tests = {
        "TestMethod": 'if owned().Label() != "ADA" { t.Fatal("no label") }',
        "TestOnlyCalls": "owned().Label()",
        "TestSignature": 'if Fee(2, true) != 4 { t.Fatal("not doubled") }',
        "TestEmbedded": 'if Greeting != "Hello" { t.Fatal(Greeting) }',
        "TestConstant": "if limits.Most != 2 { t.Fail() }",
        "TestReadsSource": 'code, _ := os.ReadFile("shop.go")\nif !bytes.Contains(code, []byte(">=")) { t.Fail() }',
    }
    head = {
        "shop.go": FIX,
        "fee.go": NEW_FEE,
        "greeting.txt": "Hello",
        "limits/limits.go": LIMITS % 2,
        "testdata/edge.txt": "true",
        "table_test.go": go_test_file({"TestGolden": golden}, ROWS % ', "at the edge": 10'),
        "new_test.go": go_test_file(new_tests, OWNED),
        "outside_test.go": go_test_file({}, OUTSIDE, package="shop_test"),
        "tax/tax.go": "package tax\n\nfunc Rate() int { return 19 }\n",
        "tax/tax_test.go": go_test_file(
            {"TestNewPackage": "if tax.Rate() != 19 { t.Fail() }"}, TAX, package="tax_test"
        ),
        "tax_test.go": go_test_file({"TestNewImport": "if tax.Rate() != 19 { t.Fail() }"}, TAX),
        "never_windows_test.go": go_test_file({"TestWindows": EDGE}),
        "tagged_test.go": "//go:build slow\n\n" + go_test_file({"TestTagged": EDGE}),
    }
    trace = module.change(base, head).check("--quick", "--repeat", "2")
    assert {row["id"].partition("::")[2]: trace.outcome(row["id"]) for row in trace["tests"]} == {
        "TestTable": "witness assertion base",
        "TestGolden": "witness assertion base",
        "ExampleExpired": "witness assertion base",
        "FuzzExpired": "witness assertion base",
        "TestTagged": "witness assertion base",
        "TestEmbedded": "witness assertion base",
        "TestConstant": "witness assertion base",
        "TestMethod": "witness assertion stubs",
        "TestSignature": "witness assertion stubs",
        "TestNewPackage": "witness assertion stubs",
        "TestNewImport": "witness assertion stubs",
        "TestOnlyCalls": "passes_on_both",
        "TestReadsSource": "inconclusive misses_change",
        "TestWindows": "inconclusive skipped",
    }
    assert "TestTable/at_the_edge: open at 10" in trace.test("TestTable")["failure"]["message"]
    assert "TestTable/at_the_edge" in trace.test("TestTable")["detail"]
    assert trace.risks("expectation_changed") == ["table_test.go::TestGolden"]


def test_a_name_that_is_missing_out_of_sight_makes_no_witness(module):
    """One test compiles a program that needs it. The other relies on set-up that cannot be compiled without it."""
    known = "\nvar Known = map[int]bool{}\n\nfunc Learn(n int) int { Known[n] = true; return n }\n"
    builds = 'if exec.Command("go", "build", "./testdata").Run() != nil { t.Fail() }'
    set_up = "var learnt = shop.Learn(int(shop.Day(1)))\n"
    head = {
        "shop.go": BUG + known.replace("true;", "n > 0;") + "\ntype Day int\n",
        "testdata/use.go": 'package use\n\nimport "example.com/shop"\n\nvar Today shop.Day\n',
        "use_test.go": go_test_file({"TestBuilds": builds}),
        "cart/a_test.go": go_test_file({"TestKnown": "if !shop.Known[1] { t.Fail() }"}, set_up, package="cart"),
    }
    trace = module.change(MODULE | {"shop.go": BUG + known}, head).check("--quick")
    assert (trace.outcome("TestBuilds"), trace.outcome("TestKnown")) == ("passes_on_both", "passes_on_both")


def test_a_suite_goes_on_after_a_panic_and_shows_the_lines_that_another_package_ran(module):
    module.env["GOFLAGS"] = "-vet=off"  # with an empty build cache, vet takes longer than all the rest
    unrun = "\tif now < 0 {\n\t\treturn false\n\t} else if now == 7 {\n\t\treturn true\n\t}\n\treturn"
    others = {"TestPanics": 'if shop.Expired(10, 10) { panic("late") }', "TestAfter": "", "TestQuiet": "t.Skip()"}
    base = MODULE | {"shop.go": BUG, "cart/cart_test.go": go_test_file(others, package="cart")}
    edge = go_test_file({"TestEdge": EDGE.replace("Expired", "shop.Expired")}, package="cart")
    trace = module.change(base, {"shop.go": FIX.replace("\treturn", unrun), "cart/edge_test.go": edge}).check()
    assert (trace.outcome("TestEdge"), trace.outcome("TestPanics")) == ("witness assertion base", "fails_on_new")
    assert trace["suite"] == {"collected": 4, "ran": 4, "not_run": 0, "no_answer": 0}
    assert trace.change("Expired")["unrun_lines"] == [5, 7]


def test_a_broken_package_without_tests_keeps_a_fix_from_being_proven(module):
    module.env["GOFLAGS"] = "-vet=off"
    user = 'package tool\n\nimport "example.com/shop"\n\nvar Fee = shop.Fee(1)\n'
    old_tests = go_test_file({"TestFee": "Fee(1)", "TestOpen": "if Expired(10, 10) { t.Fail() }"})
    base = MODULE | {"shop.go": BUG, "fee.go": OLD_FEE, "tool/tool.go": user, "shop_test.go": old_tests}
    head = {"shop.go": FIX, "fee.go": None, "shop_test.go": go_test_file({"TestEdge": EDGE})}
    trace = module.change(base, head).check("--repeat", "2", "--allow", "test_silenced")
    assert (trace["verdict"], trace.outcome("TestEdge")) == ("inconclusive", "witness assertion base")
    assert any("undefined: shop.Fee" in note for note in trace["notes"])
    assert trace.risks("test_silenced") == ["shop_test.go::TestOpen"]


def test_a_module_that_names_the_checkout_still_gets_each_sides_code(module):
    manifest = "module example.com/app\n\ngo 1.20\n\nrequire example.com/shop v0.0.0\n\n"
    manifest += f'replace example.com/shop => "{module.root}/lib"\n'
    base = {"lib/go.mod": MODULE["go.mod"], "lib/shop.go": BUG, "app/go.mod": manifest}
    test = go_test_file({"TestEdge": EDGE.replace("Expired", "shop.Expired")}, package="app")
    trace = module.change(base, {"lib/shop.go": FIX, "app/app_test.go": test}).check("--quick", "--sandbox")
    assert (trace["verdict"], trace.outcome("TestEdge")) == ("proven", "witness assertion base")


def test_a_dependency_that_is_not_downloaded_is_inconclusive(module):
    base = {"go.mod": MODULE["go.mod"] + "\nrequire example.com/fees v1.0.0\n", "shop.go": BUG}
    base["go.sum"] = "".join(f"example.com/fees v1.0.0{part} h1:{'A' * 43}=\n" for part in ("", "/go.mod"))
    test = go_test_file({"TestEdge": EDGE}, 'import _ "example.com/fees"\n')
    trace = module.change(base, {"shop.go": FIX, "shop_test.go": test}).check("--quick")
    assert trace["verdict"] == "inconclusive" and "go mod download" in json.dumps(trace)
    assert "go mod download" in module.run("doctor").stdout


def test_a_recorded_red_and_green_prove_a_criterion(module):
    module.env["GOFLAGS"] = "-vet=off"
    module.commit(MODULE | {"shop.go": BUG, "spec.md": "- AC-1: It expires at the deadline.\n"})
    assert module.run("run", "start", "edge", "--spec", "spec.md").returncode == 0
    module.write({"shop_test.go": go_test_file({"TestEdge": "// AC-1\n" + EDGE})})
    red = module.run("test")
    assert red.returncode == 1 and "not expired" in red.stdout
    assert module.write({"shop.go": FIX}).run("test").returncode == 0
    _, trace = module.json("check", "--run", "edge", "--static")
    assert [(row["id"], row["status"]) for row in trace["criteria"]] == [("AC-1", "proven")]


@pytest.mark.fast
@pytest.mark.parametrize(
    "report",
    [
        "--- FAIL: TestA (0.00s)\n    --- PASS: TestA/b (0.00s)\n--- SKIP: TestB (0.00s)\n".replace("\n", "\r\n"),
        "".join(
            json.dumps({"Action": action, "Package": "x", "Test": test}) + "\n"
            for action, test in [("run", "TestA"), ("pass", "TestA/b"), ("fail", "TestA"), ("skip", "TestB")]
        ),
    ],
)
def test_a_report_names_the_top_level_tests(report):
    lines = GoReportFormat().read(report.encode("utf-16"), "the report").lines
    assert [(line.id, line.outcome) for line in lines] == [("TestA", "failed"), ("TestB", "skipped")]
