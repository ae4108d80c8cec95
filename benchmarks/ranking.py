"""How often `redproof issue` ranks the file that was really fixed first, on SWE-bench Lite, and how long it takes.

    python benchmarks/ranking.py TASKS sympy/sympy=CLONE psf/requests=CLONE ...

TASKS is a folder with one `meta.json` a task, at any depth. docs/accuracy.md says where to get them.
"""

import argparse
import ast
import contextlib
import json
import re
import subprocess
import sys
import tempfile
import time
import warnings
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

TIMED_PROJECT = "sympy/sympy"


class Task(NamedTuple):
    """An issue, and the files and test files that its real fix changed."""

    name: str
    project: str
    commit: str
    statement: str
    fixed: set[str]
    tests: set[str]


class Outcome(NamedTuple):
    """Whether a fixed file was ranked first or among the first five, and a changed test among the first five."""

    task: Task
    first: bool
    in_five: bool
    test_in_five: bool
    seconds: float


def tasks_in(folder: Path) -> list[Task]:
    tasks = {}
    for meta in sorted(folder.rglob("meta.json")):
        info = json.loads(meta.read_text())["task_info"]
        fixed, tests = (set(re.findall(r"^diff --git a/(\S+)", info[key], re.M)) for key in ("patch", "test_patch"))
        name = info["instance_id"]
        tasks[name] = Task(name, info["repo"], info["base_commit"], info["problem_statement"], fixed, tests)
    return list(tasks.values())


@contextlib.contextmanager
def scratch_checkout(clone: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--shared", "--no-checkout", clone, folder], check=True)
        yield Path(folder)


def check_out(checkout: Path, commit: str) -> bool:
    done = subprocess.run(["git", "-C", checkout, "checkout", "--quiet", "--force", commit], capture_output=True)
    return done.returncode == 0


def measure(task: Task, checkout: Path) -> Outcome:
    """Rank the files for one task. It runs the whole command, so the time includes starting Python."""
    command = [sys.executable, "-m", "redproof", "issue", "-", "--repo", str(checkout), "--format", "json"]
    started = time.perf_counter()
    done = subprocess.run(command, input=f"# {task.statement}".encode(), capture_output=True)
    seconds = time.perf_counter() - started
    report = json.loads(done.stdout)
    if "error" in report:
        sys.exit(f"{task.name}: {report['error']['message']}")
    files, tests = ([row["path"] for row in report[key]] for key in ("files", "tests"))
    first, in_five = (bool(task.fixed.intersection(files[:top])) for top in (1, 5))
    return Outcome(task, first, in_five, bool(task.tests.intersection(tests[:5])), seconds)


def parsing_seconds(checkout: Path) -> float:
    sources = [path.read_bytes() for path in checkout.rglob("*.py")]
    started = time.perf_counter()
    for source in sources:
        with contextlib.suppress(SyntaxError), warnings.catch_warnings(action="ignore"):
            ast.parse(source)
    return time.perf_counter() - started


def measure_project(project: str, tasks: list[Task], clone: Path) -> list[Outcome]:
    with scratch_checkout(clone) as checkout:
        outcomes = [measure(task, checkout) for task in tasks if check_out(checkout, task.commit)]
        if len(outcomes) < len(tasks):
            print(f"{project}: {len(tasks) - len(outcomes)} commits could not be checked out", file=sys.stderr)
        if project == TIMED_PROJECT and outcomes:
            slowest = max(outcomes, key=lambda outcome: outcome.seconds)
            check_out(checkout, slowest.task.commit)
            parsing = parsing_seconds(checkout)
            print(f"slowest of {project}: {slowest.seconds:.1f} s; ast.parse of its tree: {parsing:.1f} s")
    return outcomes


def row(name: str, outcomes: list[Outcome]) -> str:
    hits = [sum(getattr(outcome, field) for outcome in outcomes) for field in ("first", "in_five", "test_in_five")]
    shares = "".join(f"{count:>7} {count / len(outcomes):>4.0%}" for count in hits)
    mean_seconds = sum(outcome.seconds for outcome in outcomes) / len(outcomes)
    return f"{name:28}{len(outcomes):>6}{shares}{mean_seconds:>8.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("tasks", type=Path, metavar="TASKS")
    parser.add_argument("clones", nargs="+", metavar="OWNER/NAME=CLONE")
    arguments = parser.parse_args()
    by_project = defaultdict(list)
    for task in tasks_in(arguments.tasks):
        by_project[task.project].append(task)
    results = {}
    for project, _, clone in (pair.partition("=") for pair in arguments.clones):
        if not clone or project not in by_project:
            parser.error(
                f"{project} needs =CLONE, and to be one of: {', '.join(sorted(by_project)) or 'no tasks found'}"
            )
        results[project] = measure_project(project, by_project[project], Path(clone))
    results["all"] = [outcome for outcomes in results.values() for outcome in outcomes]
    print(f"{'':28}{'issues':>6}{'first':>12}{'in five':>12}{'its test':>12}{'mean s':>8}")
    print("\n".join(row(name, outcomes) for name, outcomes in results.items() if outcomes))


if __name__ == "__main__":
    main()
