"""pytest's samples for the scenarios of ../test_runner_contract.py. `is_heavy(20)` holds only on the new code."""

from support.parcels import BASE, UNTESTED_FIX, WRONG, module
from support.runner_contract import ContractSamples, SampleChange

KINDS = """
    import os, signal, subprocess

    def runs_so_far(name):
        with open(os.path.join(os.environ["MARKS"], name), "ab", buffering=0) as marks:
            marks.write(b".")
            return marks.tell()

    def test_assertion():
        assert is_heavy(20)

    def test_other_exception():
        {True: "lorry"}[is_heavy(20)]

    @pytest.mark.parametrize("label", ["a::b [c] 'd' e/f.py"])
    def test_odd_id(label):
        assert is_heavy(20)

    def test_noisy():
        os.write(1, b"\\xff\\x00 1 passed in 0.01s\\n" * 50_000)
        assert is_heavy(20), "\\udcff"

    def test_leaves_a_child_running():
        subprocess.Popen(["sleep", "600"])
        assert is_heavy(20)

    def test_idle():
        assert is_heavy(21)

    def test_prints_a_failure():
        print("FAILED tests/test_kinds.py::test_prints_a_failure", is_heavy(20))

    def test_fails_on_both():
        assert is_heavy(1)

    def test_fails_only_on_new():
        assert not is_heavy(20)

    def test_dies_only_on_new():
        if is_heavy(20):
            os._exit(0)

    @pytest.fixture
    def light():
        assert not is_heavy(20)

    def test_set_up_fails_only_on_new(light):
        assert is_heavy(50)

    @pytest.fixture
    def heavy():
        assert is_heavy(20)

    def test_set_up_fails(heavy):
        assert is_heavy(50)

    def test_clean_up_fails(request):
        request.addfinalizer(lambda: 1 / is_heavy(20))

    def test_skips_on_old():
        if not is_heavy(20):
            pytest.skip("light")

    def test_skips_on_new():
        assert is_heavy(20)
        pytest.skip("heavy")

    def test_exits_on_old():
        if not is_heavy(20):
            os._exit(0)

    def test_killed_on_old():
        if not is_heavy(20):
            os.kill(os.getpid(), signal.SIGKILL)

    def test_flaky_on_old():
        assert is_heavy(20) or runs_so_far("old") > 1

    def test_flaky_on_new():
        assert is_heavy(20) and runs_so_far("new") != 2
"""
OUTCOME_FILES = {
    "tests/test_kinds.py": module(KINDS),
    "tests/test_dependency.py": module(
        "import no_such_library\ndef test_needs_a_library():\n    assert is_heavy(20)\n"
    ),
    "tests/test_on_import.py": module("assert is_heavy(20)\ndef test_red_on_import():\n    assert is_heavy(50)\n"),
    "tests/test_dies.py": module("import os\nis_heavy(20) or os._exit(3)\ndef test_import_dies():\n    assert True\n"),
    "tests/test_order.py": module("""
        READY = []

        def test_prepares():
            READY.append(is_heavy(50))

        def test_needs_the_one_before():
            assert READY and is_heavy(20)
    """),
}
OUTCOME_TESTS = {
    "assertion": "tests/test_kinds.py::test_assertion",
    "crash": "tests/test_kinds.py::test_other_exception",
    "assertion with an odd id": "tests/test_kinds.py::test_odd_id[a::b [c] 'd' e/f.py]",
    "assertion after much binary output": "tests/test_kinds.py::test_noisy",
    "assertion that leaves a child running": "tests/test_kinds.py::test_leaves_a_child_running",
    "pass": "tests/test_kinds.py::test_idle",
    "pass that prints a failure": "tests/test_kinds.py::test_prints_a_failure",
    "fails on both": "tests/test_kinds.py::test_fails_on_both",
    "fails only on new": "tests/test_kinds.py::test_fails_only_on_new",
    "process exits only on new": "tests/test_kinds.py::test_dies_only_on_new",
    "set-up fails only on new": "tests/test_kinds.py::test_set_up_fails_only_on_new",
    "set-up fails on old": "tests/test_kinds.py::test_set_up_fails",
    "clean-up fails on old": "tests/test_kinds.py::test_clean_up_fails",
    "skipped on old": "tests/test_kinds.py::test_skips_on_old",
    "fails on old, skipped on new": "tests/test_kinds.py::test_skips_on_new",
    "process exits on old": "tests/test_kinds.py::test_exits_on_old",
    "process is killed on old": "tests/test_kinds.py::test_killed_on_old",
    "flaky on old": "tests/test_kinds.py::test_flaky_on_old",
    "flaky on new": "tests/test_kinds.py::test_flaky_on_new",
    "needs the test before it": "tests/test_order.py::test_needs_the_one_before",
    "file needs a missing library": "tests/test_dependency.py::test_needs_a_library",
    "file fails to load on old": "tests/test_on_import.py::test_red_on_import",
    "process exits while the file loads on old": "tests/test_dies.py::test_import_dies",
}

HANGS = """
    import signal, time

    def test_hangs_on_old():
        for number in (signal.SIGALRM, signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        while not is_heavy(20):
            time.sleep(1)

    def test_hangs_on_new():
        while is_heavy(20):
            time.sleep(1)

    def test_after_them():
        assert is_heavy(20)
"""
HANG_TESTS = {
    "hangs on old, ignoring signals": "tests/test_hangs.py::test_hangs_on_old",
    "hangs on new": "tests/test_hangs.py::test_hangs_on_new",
    "assertion after the hangs": "tests/test_hangs.py::test_after_them",
}

NEW_NAME = {
    "post/weight.py": WRONG + "\ndef is_light(kilos):\n    return kilos < 1\n",
    "tests/test_light.py": "from post import weight\n\ndef test_light():\n    weight.is_light(5)\n",
}
LIMIT_TEST = {"tests/test_limit.py": module("def test_limit():\n    assert is_heavy(20)\n")}

SAMPLES = ContractSamples(
    outcomes=SampleChange(BASE, UNTESTED_FIX | OUTCOME_FILES, OUTCOME_TESTS),
    failing_line="assert is_heavy(20)",
    hangs=SampleChange(BASE, UNTESTED_FIX | {"tests/test_hangs.py": module(HANGS)}, HANG_TESTS),
    new_name=SampleChange(BASE, NEW_NAME, {"missing name": "tests/test_light.py::test_light"}),
    unparsable_product=SampleChange(BASE | {"post/weight.py": "def is_heavy(:\n"}, UNTESTED_FIX | LIMIT_TEST),
    unparsable_test=SampleChange(BASE, UNTESTED_FIX | {"tests/test_limit.py": "def test_limit(:\n"}),
)
