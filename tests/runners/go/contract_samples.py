"""`go test`'s samples for the runner contract."""

from support.go_projects import BUG, FIX, MODULE, go_test_file, use_go
from support.runner_contract import ContractSamples, SampleChange

BASE = MODULE | {"shop.go": BUG}
FAILING_LINE = 't.Fatal("not expired")'
CHECK = f"if !fixed() {{\n{FAILING_LINE}\n}}"
KILL = "syscall.Kill(os.Getpid(), syscall.SIGKILL); select {}"

# Each scenario's test, with its body.
IN_ONE_PACKAGE = {
    "needs the test before it": ("TestNeedsAnother", "if !prepared { t.Fail() }"),  # before any test exits
    "assertion": ("TestAssertion", CHECK),
    "crash": ("TestCrash", "var counts map[int]int\nif !fixed() { counts[1]++ }"),
    "assertion with an odd id": ("Test_Größe_1", CHECK),
    "assertion after much binary output": (
        "TestNoise",
        'os.Stdout.Write(bytes.Repeat([]byte("\\xff\\x00 noise"), 100000))\n' + CHECK,
    ),
    "assertion that leaves a child running": ("TestChild", 'exec.Command("sleep", "600").Start()\n' + CHECK),
    "pass": ("TestAssert", ""),  # its name is the start of another's
    "pass that prints a failure": ("TestPrints", 'os.Stdout.WriteString("--- FAIL: TestPrints (0.00s)\\nFAIL\\n")'),
    "fails on both": ("TestNever", "t.Fail()"),
    "fails only on new": ("TestBroken", "if fixed() { t.FailNow() }"),
    "process exits only on new": ("TestExitsOnNew", "if fixed() { os.Exit(0) }"),
    "set-up fails on old": ("TestSetUpOnOld", ""),
    "clean-up fails on old": ("TestCleanUp", ""),
    "skipped on old": ("TestSkipsOnOld", "if !fixed() { t.Skip() }"),
    "fails on old, skipped on new": ("TestSkipsOnNew", 'if fixed() { t.Skip("later") }\nt.Fail()'),
    "process exits on old": ("TestExitsOnOld", "if !fixed() { os.Exit(1) }"),
    "process is killed on old": ("TestKilled", f"if !fixed() {{ {KILL} }}"),
    "flaky on old": ("TestFlakyOnOld", 'if !fixed() && isFirst("old") { t.Fail() }'),
    "flaky on new": ("TestFlakyOnNew", 'if !fixed() || !isFirst("new") { t.Fail() }'),
}
HELPERS = """
var prepared bool

func fixed() bool { return Expired(10, 10) }

func isFirst(mark string) bool { return os.Mkdir(os.Getenv("MARKS")+"/"+mark, 0o700) == nil }

func TestPrepares(t *testing.T) { prepared = true }

func TestMain(m *testing.M) {
	flag.Parse()
	isAlone := func(name string) bool { return flag.Lookup("test.run").Value.String() == "^("+name+")$" }
	if isAlone("TestSetUpOnOld") && !fixed() {
		os.Exit(3)
	}
	status := m.Run()
	if isAlone("TestCleanUp") && !fixed() {
		status = 4
	}
	os.Exit(status)
}
"""
HANGS = {
    "hangs on old, ignoring signals": ("TestHangsOnOld", "signal.Ignore()\nif !fixed() { time.Sleep(time.Hour) }"),
    "hangs on new": ("TestHangsOnNew", "for fixed() { time.Sleep(time.Second) }"),
    "assertion after the hangs": ("TestAfter", CHECK),
}
MAIN_FAILS_ON_NEW = "func TestMain(m *testing.M) {\nif shop.Expired(10, 10) { os.Exit(3) }\nm.Run()\n}\n"
FIXED = "func fixed() bool { return Expired(10, 10) }\n"


def _ids(scenarios):
    return {scenario: f"shop_test.go::{name}" for scenario, (name, _) in scenarios.items()}


def _on_loading(package, statement):
    start = f"func init() {{ if !shop.Expired(10, 10) {{ {statement} }} }}\n"
    return go_test_file({"TestLoads": ""}, start, package=package)


SAMPLES = ContractSamples(
    outcomes=SampleChange(
        BASE,
        {
            "shop.go": FIX,
            "shop_test.go": go_test_file(dict(IN_ONE_PACKAGE.values()), HELPERS),
            "lacks/lacks_test.go": go_test_file({"TestLoads": ""}, 'import _ "example.com/absent"\n', package="lacks"),
            "main/main_test.go": go_test_file({"TestSetUp": ""}, MAIN_FAILS_ON_NEW, package="main"),
            "panics/panics_test.go": _on_loading("panics", 'panic("old")'),
            "exits/exits_test.go": _on_loading("exits", "os.Exit(1)"),
        },
        _ids(IN_ONE_PACKAGE)
        | {
            "set-up fails only on new": "main/main_test.go::TestSetUp",
            "file needs a missing library": "lacks/lacks_test.go::TestLoads",
            "file fails to load on old": "panics/panics_test.go::TestLoads",
            "process exits while the file loads on old": "exits/exits_test.go::TestLoads",
        },
    ),
    failing_line=FAILING_LINE,
    hangs=SampleChange(BASE, {"shop.go": FIX, "shop_test.go": go_test_file(dict(HANGS.values()), FIXED)}, _ids(HANGS)),
    new_name=SampleChange(
        BASE,
        {"fee.go": "package shop\n\nfunc Fee() int { return 2 }\n", "shop_test.go": go_test_file({"TestFee": "Fee()"})},
        {"missing name": "shop_test.go::TestFee"},
    ),
    unparsable_product=SampleChange(
        MODULE | {"shop.go": BUG + "func {\n"},
        {"shop.go": FIX, "shop_test.go": go_test_file({"TestAssertion": CHECK}, FIXED)},
    ),
    unparsable_test=SampleChange(BASE, {"shop.go": FIX, "shop_test.go": go_test_file({"TestAssertion": "if {"})}),
    prepare=use_go,
)
