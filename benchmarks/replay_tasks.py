"""Replays the tasks of `redproof audit --export-tasks` with plain git and pytest. It uses no code of redproof's.

    python benchmarks/replay_tasks.py TASKS REPOSITORY PYTHON

With `test_patch` alone, each FAIL_TO_PASS test must fail. With `patch` too, they and the PASS_TO_PASS tests must pass.
The tasks run in a temporary clone, whose root and `src` folder come first on the import path.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

# A plugin that writes down what pytest reports, as ids cannot be read back from its text with certainty.
RECORDER = """
import json, os

def pytest_runtest_logreport(report):
    if report.when == "call" or not report.passed:
        with open(os.environ["OUTCOMES"], "a") as file:
            print(json.dumps([report.nodeid, report.outcome]), file=file)

def pytest_collectreport(report):
    if report.failed:
        with open(os.environ["OUTCOMES"], "a") as file:
            print(json.dumps([report.nodeid, "failed"]), file=file)
"""


def run_tests(python, clone, tests):
    """The outcome of each test. That of a file which does not load stands for its tests."""
    record = clone.parent / "outcomes"
    record.write_text("")
    path = os.pathsep.join(map(str, (clone / "src", clone, clone.parent / "plugin")))
    environment = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1", "OUTCOMES": str(record)}
    command = [python, "-m", "pytest", "-q", "-p", "recorder", "--continue-on-collection-errors"]
    subprocess.run([*command, *tests], cwd=clone, env=environment, capture_output=True)
    outcomes = dict(map(json.loads, record.read_text().splitlines()))
    return {test: outcomes.get(test) or outcomes.get(test.partition("::")[0], "not run") for test in tests}


def replay(task, python, clone):
    """What went wrong, if anything."""

    def git(*args, stdin=""):
        subprocess.run(["git", "-C", clone, *args], input=stdin.encode(), check=True, capture_output=True)

    failing, passing = json.loads(task["FAIL_TO_PASS"]), json.loads(task["PASS_TO_PASS"])
    git("checkout", "--force", "--detach", task["base_commit"])
    git("clean", "-dfx")
    if task["test_patch"]:
        git("apply", stdin=task["test_patch"])
    problems = []
    for file in {test.partition("::")[0] for test in failing}:  # pytest runs nothing if it cannot find one id
        before = run_tests(python, clone, [test for test in failing if test.partition("::")[0] == file])
        problems += [f"{test} before: {outcome}" for test, outcome in before.items() if outcome != "failed"]
    git("apply", stdin=task["patch"])
    after = run_tests(python, clone, failing + passing)
    return problems + [f"{test} after: {outcome}" for test, outcome in after.items() if outcome != "passed"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path)
    parser.add_argument("repository", type=Path)
    parser.add_argument("python", type=os.path.abspath, help="an interpreter that can run the project's tests")
    options = parser.parse_args()

    tasks, replayed = [json.loads(line) for line in options.tasks.read_text().splitlines()], 0
    with tempfile.TemporaryDirectory() as folder:
        clone = Path(folder, "clone")
        subprocess.run(["git", "clone", "--quiet", "--shared", options.repository, clone], check=True)
        Path(folder, "plugin").mkdir()
        Path(folder, "plugin/recorder.py").write_text(RECORDER)
        for task in tasks:
            problems = replay(task, options.python, clone)
            replayed += not problems
            sizes = " + ".join(str(len(json.loads(task[name]))) for name in ("FAIL_TO_PASS", "PASS_TO_PASS"))
            print(f"{task['instance_id']}  {sizes} tests  {'; '.join(problems[:3]) or 'replays'}", flush=True)
    print(f"{replayed} of {len(tasks)} tasks replay")
    return 0 if replayed == len(tasks) else 1


if __name__ == "__main__":
    sys.exit(main())
