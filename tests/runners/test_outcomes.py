"""What each way of passing and failing is taken for. One check runs them all, so none may upset another."""

import socket

import pytest

from support.parcels import BASE, CAUGHT, UNTESTED_FIX, module

CRASH, IDLE, FAILS = "witness crash base", "passes_on_both", "fails_on_new"

FUNCTIONS = """
    import asyncio, gc, os, signal, subprocess, sys, threading, time, unittest, warnings

    def runs_so_far(name):
        with open(os.path.join(os.environ["MARKS"], name), "ab", buffering=0) as marks:
            marks.write(b".")
            return marks.tell()

    def test_assertion():
        assert is_heavy(20)

    def test_unmet_raises():
        with pytest.raises(ZeroDivisionError):
            1 / (not is_heavy(20))

    def test_unmet_warns():
        with pytest.warns(UserWarning):
            if is_heavy(20):
                warnings.warn("heavy")

    def test_pytest_fail():
        if not is_heavy(20):
            pytest.fail("light")

    def test_other_exception():
        {True: "lorry"}[is_heavy(20)]

    def test_system_exit():
        if not is_heavy(20):
            sys.exit(0)

    def test_own_event_loop():
        async def weigh():
            return is_heavy(20)
        assert asyncio.run(weigh())

    def test_unprintable_exception():
        class Odd(Exception):
            def __str__(self):
                raise RuntimeError
        if not is_heavy(20):
            raise Odd

    def test_noisy():
        os.write(1, b"\\xff\\x00 1 passed in 0.01s\\n" * 50_000)
        assert is_heavy(20), "\\udcff"

    def test_leaves_the_folder(tmp_path):
        os.chdir(tmp_path)
        assert is_heavy(20)

    def test_empties_the_environment(monkeypatch):
        for name in list(os.environ):
            monkeypatch.delenv(name)
        assert is_heavy(20)

    def test_replaces_the_clock_and_open(monkeypatch):
        for target in ("time.time", "time.monotonic", "builtins.open", "os.getpid", "json.dumps"):
            monkeypatch.setattr(target, lambda *args, **options: 0)
        assert is_heavy(20)

    def test_in_a_thread():
        found = []
        thread = threading.Thread(target=lambda: found.append(is_heavy(20)))
        thread.start()
        thread.join()
        assert found == [True]

    def test_leaves_a_thread_running():
        threading.Thread(target=time.sleep, args=[600]).start()
        assert is_heavy(20)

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

    def test_late_set_up_fails(request):
        request.getfixturevalue("heavy")

    def test_clean_up_fails(request):
        request.addfinalizer(lambda: 1 / is_heavy(20))

    def test_unknown_fixture(no_such_fixture):
        assert is_heavy(20)

    def test_skips_on_old():
        if not is_heavy(20):
            pytest.skip("light")

    def test_skips_on_new():
        assert is_heavy(20)
        pytest.skip("heavy")

    @pytest.mark.xfail
    def test_xfail():
        assert is_heavy(20)

    @pytest.mark.xfail(strict=True)
    def test_strict_xfail_that_passes_on_old():
        assert not is_heavy(20)

    def test_xfails_on_new():
        assert is_heavy(20)
        pytest.xfail("later")

    def test_missing_dependency_on_old():
        if not is_heavy(20):
            import no_such_library

    def test_exits_on_old():
        if not is_heavy(20):
            os._exit(0)

    def test_killed_on_old():
        if not is_heavy(20):
            os.kill(os.getpid(), signal.SIGKILL)

    def test_ends_the_session_on_old():
        if not is_heavy(20):
            pytest.exit("enough", returncode=0)

    def test_ends_the_session_on_new():
        assert is_heavy(20)
        pytest.exit("enough", returncode=0)

    def test_interrupted_on_old():
        if not is_heavy(20):
            raise KeyboardInterrupt

    def test_flaky_on_old():
        assert is_heavy(20) or runs_so_far("old") > 1

    def test_flaky_on_new():
        assert is_heavy(20) and runs_so_far("new") != 2

    async def test_async_without_a_plugin():
        assert is_heavy(20)

    class TestWithInit:
        def __init__(self):
            pass

        def test_never_collected(self):
            assert is_heavy(20)

    class Unit(unittest.TestCase):
        def test_unit_assertion(self):
            self.assertTrue(is_heavy(20))

        def test_unit_crash(self):
            1 / is_heavy(20)

        def test_unit_subtest(self):
            for kilos in (20, 21):
                with self.subTest(kilos):
                    self.assertTrue(is_heavy(kilos))

        def test_unit_subtest_fails_on_both(self):
            for kilos in (20, 1):
                with self.subTest(kilos):
                    self.assertTrue(is_heavy(kilos))

        def test_unit_cleanup(self):
            self.addCleanup(lambda: self.assertTrue(is_heavy(20)))

        @unittest.expectedFailure
        def test_unit_expected_failure(self):
            self.assertFalse(is_heavy(20))

    class UnitTearDown(unittest.TestCase):
        def tearDown(self):
            self.assertTrue(is_heavy(20))

        def test_unit_tear_down(self):
            self.assertTrue(is_heavy(50))

    class UnitClassSetUp(unittest.TestCase):
        @classmethod
        def setUpClass(cls):
            assert is_heavy(20)

        def test_unit_class_set_up(self):
            self.assertTrue(is_heavy(50))

    class UnitAsync(unittest.IsolatedAsyncioTestCase):
        async def test_unit_async(self):
            self.assertTrue(is_heavy(20))

    class UnitAsyncSetUp(unittest.IsolatedAsyncioTestCase):
        async def asyncSetUp(self):
            self.assertTrue(is_heavy(20))

        async def test_unit_async_set_up(self):
            self.assertTrue(is_heavy(50))
"""
FILES = {
    "tests/test_kinds.py": module(FUNCTIONS),
    "tests/test_dependency.py": module(
        "import no_such_library\ndef test_needs_a_library():\n    assert is_heavy(20)\n"
    ),
    "tests/test_on_import.py": module("assert is_heavy(20)\ndef test_red_on_import():\n    assert is_heavy(50)\n"),
    "tests/test_optional.py": module("pytest.importorskip('nowhere')\ndef test_optional():\n    assert is_heavy(20)\n"),
    "tests/test_dies.py": module("import os\nis_heavy(20) or os._exit(3)\ndef test_import_dies():\n    assert True\n"),
    "tests/broken/conftest.py": "raise RuntimeError('broken')\n",
    "tests/broken/test_below.py": module("def test_below_a_broken_conftest():\n    assert is_heavy(20)\n"),
    "tests/test_order.py": module("""
        READY = []

        def test_prepares():
            READY.append(is_heavy(50))

        def test_needs_the_one_before():
            assert READY and is_heavy(20)
    """),
}
EXPECTED = {
    "test_assertion": CAUGHT,
    "test_unmet_raises": CAUGHT,
    "test_unmet_warns": CAUGHT,
    "test_pytest_fail": CAUGHT,
    "test_other_exception": CRASH,
    "test_system_exit": CRASH,
    "test_own_event_loop": CAUGHT,
    "test_unprintable_exception": CRASH,
    "test_noisy": CAUGHT,
    "test_leaves_the_folder": CAUGHT,
    "test_empties_the_environment": CAUGHT,
    "test_replaces_the_clock_and_open": CAUGHT,
    "test_in_a_thread": CAUGHT,
    "test_leaves_a_thread_running": CAUGHT,
    "test_leaves_a_child_running": CAUGHT,
    "test_idle": IDLE,
    "test_prints_a_failure": IDLE,
    "test_fails_on_both": FAILS,
    "test_fails_only_on_new": FAILS,
    "test_dies_only_on_new": FAILS,
    "test_set_up_fails_only_on_new": FAILS,
    "test_set_up_fails": "inconclusive setup_error",
    "test_late_set_up_fails": "inconclusive setup_error",
    "test_clean_up_fails": "inconclusive teardown_error",
    "test_unknown_fixture": "inconclusive setup_error",
    "test_skips_on_old": "inconclusive skipped",
    "test_skips_on_new": "inconclusive skipped",
    "test_xfail": "inconclusive skipped",
    "test_strict_xfail_that_passes_on_old": "inconclusive skipped",
    "test_xfails_on_new": "inconclusive skipped",
    "test_missing_dependency_on_old": "inconclusive collection_error",
    "test_exits_on_old": "inconclusive crashed",
    "test_killed_on_old": "inconclusive crashed",
    "test_ends_the_session_on_old": "inconclusive crashed",
    "test_ends_the_session_on_new": "inconclusive crashed",
    "test_interrupted_on_old": "inconclusive crashed",
    "test_flaky_on_old": "inconclusive unstable",
    "test_flaky_on_new": "inconclusive unstable",
    "test_async_without_a_plugin": "inconclusive needs_plugin",
    "test_never_collected": "inconclusive not_found",
    "test_unit_assertion": CAUGHT,
    "test_unit_crash": CRASH,
    "test_unit_subtest": CAUGHT,
    "test_unit_subtest_fails_on_both": FAILS,
    "test_unit_cleanup": "inconclusive teardown_error",
    "test_unit_expected_failure": "inconclusive skipped",
    "test_unit_tear_down": "inconclusive teardown_error",
    "test_unit_class_set_up": "inconclusive setup_error",
    "test_unit_async": CAUGHT,
    "test_unit_async_set_up": "inconclusive setup_error",
    "test_needs_a_library": "inconclusive collection_error",
    "test_red_on_import": "inconclusive collection_error",
    "test_optional": "inconclusive skipped",
    "test_import_dies": "inconclusive crashed",
    "test_below_a_broken_conftest": "inconclusive collection_error",
    "test_needs_the_one_before": "inconclusive order_dependent",
}


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(BASE, UNTESTED_FIX | FILES).check("--quick")


@pytest.mark.parametrize("name", EXPECTED)
def test_outcome(trace, name):
    assert trace.outcome(name) == EXPECTED[name]


def test_every_inconclusive_test_says_what_to_do(trace):
    unanswered = [row for row in trace["tests"] if row["result"] == "inconclusive"]
    assert all(row["detail"] and row["hint"] for row in unanswered)
    assert set(trace.risks("test_inconclusive")) == {row["id"] for row in unanswered}


def test_a_failing_test_blocks_despite_witnesses(trace):
    assert (trace["verdict"], trace.blocking) == ("unproven", {"test_fails"})


def test_a_witness_ran_alone_three_times_a_side(trace):
    attempts = [attempt for attempt in trace.test("test_assertion")["attempts"] if attempt["alone"]]
    seen = sorted((attempt["side"], attempt["outcome"]) for attempt in attempts)
    assert seen == [("new", "passed")] * 3 + [("old", "failed")] * 3


def test_a_test_that_passes_on_old_is_settled_at_once(trace):
    assert len(trace.test("test_idle")["attempts"]) == 2


def test_a_witness_shows_the_line_that_failed(trace):
    failure = trace.test("test_assertion")["failure"]
    assert (failure["path"], failure["source"]) == ("tests/test_kinds.py", "assert is_heavy(20)")


def test_a_hang_loses_no_other_result(project):
    tests = module("""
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
    """)
    project.change(BASE, UNTESTED_FIX | {"tests/test_hangs.py": tests})
    trace = project.check("--quick", "--timeout", "2", "--repeat", "2")
    assert trace.outcome("test_hangs_on_old") == "inconclusive timeout"
    assert trace.outcome("test_hangs_on_new") == FAILS
    assert trace.outcome("test_after_them") == CAUGHT


@pytest.mark.parametrize("broken", ["post/weight.py", "tests/test_limit.py"])
def test_a_syntax_error_is_no_witness(project, broken):
    head = UNTESTED_FIX | {"tests/test_limit.py": module("def test_limit():\n    assert is_heavy(20)\n")}
    if broken.startswith("post"):
        project.change(BASE | {broken: "def is_heavy(:\n"}, head)
    else:
        project.change(BASE, head | {broken: "def test_limit(:\n"})
    trace = project.check("--quick")
    assert trace["verdict"] == "inconclusive"
    assert [row["reason"] for row in trace["tests"]] == ["collection_error"]


def test_sessions_that_want_one_port_take_turns(project):
    """The server's thread hides its error, and the holder keeps the port until the other session has asked for it."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    test = module(f"""
        import os, socket, tempfile, time

        @pytest.fixture(scope="session")
        def server():
            tempfile.mkstemp(dir=os.environ["MARKS"])
            with socket.socket() as listener:
                try:
                    listener.bind(("127.0.0.1", {port}))
                except OSError:
                    time.sleep(600)
                while len(os.listdir(os.environ["MARKS"])) < 2:
                    time.sleep(0.01)
                time.sleep(0.3)
                yield

        def test_limit(server):
            assert is_heavy(20)
    """)
    project.change(BASE, UNTESTED_FIX | {"tests/test_weight.py": test})
    trace = project.check("--quick", "--repeat", "2", "--jobs", "2", "--timeout", "30")
    assert trace.outcome("test_limit") == CAUGHT
    assert [attempt["outcome"] for attempt in trace.test("test_limit")["attempts"]].count("timeout") == 0


def test_a_table_of_hangs_is_waited_for_in_full_only_once(project):
    test = module("""
        import time

        @pytest.mark.parametrize("row", [1, 2])
        def test_rows(row):
            is_heavy(20) or time.sleep(600)
    """)
    trace = project.change(BASE, UNTESTED_FIX | {"tests/test_rows.py": test}).check("--quick", "--timeout", "4")
    details = [trace.test(f"test_rows[{row}]")["detail"] for row in (1, 2)]
    assert details == [f"on the old code: no result after {seconds} s" for seconds in (4, 3)]


def test_a_test_that_met_another_on_a_fixed_path_is_run_again_alone(project):
    """The holder keeps the path until the other side has asked for it."""
    test = module("""
        import os, tempfile, time

        @pytest.fixture
        def store():
            marks = os.environ["MARKS"]
            try:
                os.mkdir(f"{marks}/store")
            finally:
                tempfile.mkstemp(dir=marks)
            while len(os.listdir(marks)) < 3:
                time.sleep(0.01)
            yield
            os.rmdir(f"{marks}/store")

        def test_limit(store):
            assert is_heavy(20)
    """)
    project.change(BASE, UNTESTED_FIX | {"tests/test_weight.py": test})
    assert project.check("--quick", "--repeat", "2", "--jobs", "2").outcome("test_limit") == CAUGHT


def test_plugins_that_fork_or_shuffle_are_kept_out_of_the_way(project):
    """Both are stood in for: one runs a marked test where its reports are lost, the other only has to be there."""
    forked = "def pytest_runtest_protocol(item):\n    return item.get_closest_marker('forked') and True\n"
    (project.marks / "pytest_forked.py").write_text(forked)
    (project.marks / "pytest_randomly.py").touch()
    project.env["PYTHONPATH"] = str(project.marks)
    files = {
        "pytest.ini": "[pytest]\naddopts = -p pytest_forked\nrequired_plugins = pytest-randomly\n",
        "tests/conftest.py": "def pytest_configure(config):\n    config.getoption('randomly_seed') + 1\n",
    }
    test = module("@pytest.mark.forked\ndef test_limit():\n    assert is_heavy(20)\n")
    project.change(BASE | files, UNTESTED_FIX | {"tests/test_limit.py": test})
    assert project.check("--quick", "--repeat", "2").outcome("test_limit") == CAUGHT
