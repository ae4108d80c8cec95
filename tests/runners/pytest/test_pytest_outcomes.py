"""What the ways of passing and failing that are particular to pytest and Python are taken for.

Those that every runner has are in ../test_runner_contract.py. One check runs them all, so none may upset another.
"""

import socket

import pytest

from support.parcels import BASE, CAUGHT, UNTESTED_FIX, module
from support.runner_contract import assert_every_inconclusive_test_says_what_to_do

CRASH, FAILS = "witness crash base", "fails_on_new"

FUNCTIONS = """
    import asyncio, os, sys, threading, time, unittest, warnings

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

    @pytest.fixture
    def heavy():
        assert is_heavy(20)

    def test_late_set_up_fails(request):
        request.getfixturevalue("heavy")

    def test_unknown_fixture(no_such_fixture):
        assert is_heavy(20)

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

    def test_ends_the_session_on_old():
        if not is_heavy(20):
            pytest.exit("enough", returncode=0)

    def test_ends_the_session_on_new():
        assert is_heavy(20)
        pytest.exit("enough", returncode=0)

    def test_interrupted_on_old():
        if not is_heavy(20):
            raise KeyboardInterrupt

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
    "tests/test_optional.py": module("pytest.importorskip('nowhere')\ndef test_optional():\n    assert is_heavy(20)\n"),
    "tests/broken/conftest.py": "raise RuntimeError('broken')\n",
    "tests/broken/test_below.py": module("def test_below_a_broken_conftest():\n    assert is_heavy(20)\n"),
}
EXPECTED = {
    "test_unmet_raises": CAUGHT,
    "test_unmet_warns": CAUGHT,
    "test_pytest_fail": CAUGHT,
    "test_system_exit": CRASH,
    "test_own_event_loop": CAUGHT,
    "test_unprintable_exception": CRASH,
    "test_leaves_the_folder": CAUGHT,
    "test_empties_the_environment": CAUGHT,
    "test_replaces_the_clock_and_open": CAUGHT,
    "test_in_a_thread": CAUGHT,
    "test_leaves_a_thread_running": CAUGHT,
    "test_late_set_up_fails": "inconclusive setup_error",
    "test_unknown_fixture": "inconclusive setup_error",
    "test_xfail": "inconclusive skipped",
    "test_strict_xfail_that_passes_on_old": "inconclusive skipped",
    "test_xfails_on_new": "inconclusive skipped",
    "test_missing_dependency_on_old": "inconclusive collection_error",
    "test_ends_the_session_on_old": "inconclusive crashed",
    "test_ends_the_session_on_new": "inconclusive crashed",
    "test_interrupted_on_old": "inconclusive crashed",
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
    "test_optional": "inconclusive skipped",
    "test_below_a_broken_conftest": "inconclusive collection_error",
}


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(BASE, UNTESTED_FIX | FILES).check("--quick")


@pytest.mark.parametrize("name", EXPECTED)
def test_outcome(trace, name):
    assert trace.outcome(name) == EXPECTED[name]


def test_every_inconclusive_test_says_what_to_do(trace):
    assert_every_inconclusive_test_says_what_to_do(trace)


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
