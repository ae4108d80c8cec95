"""How the ledger scales, and what `redproof test` adds to a suite. Every figure is a ratio from this one run.

python benchmarks/ledger.py                          a large run against a tenth of it
python benchmarks/ledger.py --suite REPO PYTHON      pytest against `redproof test`, on a copy of REPO
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from redproof.git.sample import commit_files
from redproof.model.events import TestOutcome, TestsRan
from redproof.model.test_ids import TestId
from redproof.workflows.runs.recorder import open_recorder

REDPROOF = (sys.executable, "-m", "redproof")
TESTS_PER_CRITERION, TESTS_PER_FILE, EVENTS_PER_TEST = 4, 100, 10


class Cost(NamedTuple):
    seconds: float
    megabytes: float
    processor_seconds: float


def measure(command, folder, output=os.devnull, exits=(0,)):
    with open(output, "w") as stdout:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=stdout)
        _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in exits:
        sys.exit(f"{command} exited with {process.returncode}")
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    return Cost(time.perf_counter() - started, megabytes, usage.ru_utime + usage.ru_stime)


def in_turns(rounds, *commands):
    """The median cost of each. They take turns, so that other load on the machine hits all alike."""
    costs = zip(*([measure(*command) for command in commands] for _ in range(rounds)), strict=True)
    return [Cost(*map(statistics.median, zip(*samples, strict=True))) for samples in costs]


def id_of(number):
    return f"tests/test_{number // TESTS_PER_FILE}.py::test_{number}"


def build(folder, criteria):
    """A run in which every test was red nine times and then green, each time in an event of its own."""
    tests = range(criteria * TESTS_PER_CRITERION)
    lines = (f"- AC-{number}: Order {number} is priced.\n" for number in range(1, criteria + 1))
    files = {"spec.md": "## Acceptance criteria\n" + "".join(lines), "shop.py": "def price(n):\n    return 0\n"}
    for number in tests:
        path = TestId.parse(id_of(number)).path
        test = f'def test_{number}():\n    """AC-{number // TESTS_PER_CRITERION + 1}"""\n    assert price({number})\n'
        files[path] = files.get(path, "from shop import price\n") + test
    commit_files(folder, files, "Start")
    measure([*REDPROOF, "run", "start", "large", "--spec", "spec.md"], folder)
    for outcome, times in (("failed", EVENTS_PER_TEST - 1), ("passed", 1)):
        if outcome == "passed":
            (folder / "shop.py").write_text("def price(n):\n    return n + 1\n")
        with open_recorder(folder, None) as recorder:
            outcomes = [
                TestOutcome(test=test, outcome=outcome, stamp=recorder.index.stamp(*test.split("::")))
                for test in map(id_of, tests)
            ]
            for _ in range(times):
                recorder.store(
                    [TestsRan(evidence="observed", code=recorder.code, outcomes=(result,)) for result in outcomes]
                )


def scaling(home, criteria, rounds):
    small, large, empty = home / "small", home / "large", home / "empty"
    for folder, size in ((small, criteria // 10), (large, criteria)):
        # In a process of its own, as a child's peak memory starts from its parent's.
        subprocess.run([sys.executable, __file__, "--build", folder, "--criteria", str(size)], check=True)
    check = [*REDPROOF, "check", "--run", "large", "--static", "--format", "json"]
    tenth, whole = in_turns(rounds, (check, small), (check, large, home / "trace.json"))
    subprocess.run(["git", "clone", "-q", large, empty], check=True)
    (empty / "shop.py").write_text((large / "shop.py").read_text())
    measure([*REDPROOF, "run", "start", "large", "--spec", "spec.md"], empty)
    record = [*REDPROOF, "record", "--passed", "--test", id_of(0)]
    fresh, grown = in_turns(3 * rounds, (record, empty), (record, large))

    trace = json.loads((home / "trace.json").read_text())
    listed = len(trace["criteria"]), len(trace["tests"]), sum(len(test["history"]) for test in trace["tests"])
    tests = criteria * TESTS_PER_CRITERION
    if (trace["verdict"], listed) != ("proven", (criteria, tests, tests * EVENTS_PER_TEST)):
        sys.exit(f"the trace is {trace['verdict']} and lists {listed}")
    print("check --run --static lists {:,} criteria, {:,} tests and {:,} outcomes".format(*listed))
    report("  time, against a tenth", tenth.seconds, whole.seconds, "s", 12)
    report("  memory, against a tenth", tenth.megabytes, whole.megabytes, "MB", 12)
    report("record, against a new ledger", fresh.seconds, grown.seconds, "s", 1)


def overhead(home, repository, python, rounds):
    copy = home / "copy"
    subprocess.run(["cp", "-a", repository, copy], check=True)
    os.environ["PYTHONPATH"] = str(copy / "src")
    plain = ([python, "-m", "pytest", "-q"], copy, os.devnull, (0, 1))
    recorded = ([*REDPROOF, "test", "--python", python, "--", "-q"], copy, os.devnull, (0, 1))
    measure(*plain)  # compiles the project, which neither should be charged for
    alone, under = in_turns(rounds, plain, recorded)
    report("redproof test, against pytest", alone.seconds, under.seconds, "s", 1.15)
    report("  processor time", alone.processor_seconds, under.processor_seconds, "s", 1.15)


def report(what, before, after, unit, target):
    print(f"{what:32} {before:7.2f} -> {after:7.2f} {unit:2}  {after / before:5.2f}x  (target {target}x)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--criteria", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--suite", nargs=2, metavar=("REPO", "PYTHON"), type=os.path.abspath)
    parser.add_argument("--build", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.build:
        build(options.build, options.criteria)
        return
    with tempfile.TemporaryDirectory() as home:
        os.environ["REDPROOF_CACHE"] = f"{home}/cache"
        if options.suite:
            overhead(Path(home), *options.suite, options.rounds)
        else:
            scaling(Path(home), options.criteria, options.rounds)


if __name__ == "__main__":
    main()
