"""Gaps on real commits: whether they are true, what a mutation tool finds besides, and how fast variants are tried.

    python benchmarks/gaps.py truth CLONE --python PYTHON --commits 10 --output DIR [--irradiate PROGRAM]
    python benchmarks/gaps.py speed CLONE OLD NEW --python PYTHON --irradiate PROGRAM

PYTHON has pytest and the project's dependencies. The project itself is found in `src`, or at the clone's root.
`truth` writes each commit's gaps, and the tool's survivors on changed lines, to DIR, so that they can be labelled.
"""

import argparse
import json
import re
import shlex
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from samples import git
from timing import run

REDPROOF = Path(sys.executable).with_name("redproof")
# irradiate does not read its workers' output, so they would stall once that fills a pipe.
QUIET_PYTHON = """#!/bin/sh
case "$1" in *worker.py) exec > /dev/null;; esac
exec {python} "$@"
"""
# It runs no mutant, and fails when irradiate makes sure that some test can.
IDLE_TEST = "import os\ndef test_idle():\n    assert os.environ.get('IRRADIATE_ACTIVE_MUTANT') != 'fail'\n"
UNNOTICED = ("Survived", "NoCoverage")


class Clone:
    """A private copy of a project."""

    def __init__(self, source, folder, python):
        self.root, self.scratch, self.python = folder / "clone", folder, python
        git(folder, "clone", "--quiet", source, self.root)
        for generated in source.glob("src/*/_version.py"):
            shutil.copy(generated, self.scratch / generated.name)
        self.quiet_python = folder / "python"
        self.quiet_python.write_text(QUIET_PYTHON.format(python=shlex.quote(python)))
        self.quiet_python.chmod(0o755)
        self.source = "src" if (self.root / "src").is_dir() else "."
        self.environment = {"PYTHONPATH": self.source, "REDPROOF_CACHE": folder / "cache"}
        packages = (file.parent for file in (self.root / self.source).glob("*/__init__.py"))
        self.package = next(path for path in packages if not path.name.startswith("test")).relative_to(self.root)

    def reset(self, commit):
        git(self.root, "checkout", "--quiet", "--force", commit)
        git(self.root, "clean", "--quiet", "-fdx")
        if (self.scratch / "_version.py").exists():
            shutil.copy(self.scratch / "_version.py", self.root / self.package)

    def suite(self):
        command = [self.python, "-B", "-m", "pytest", "-q", "-x", "--color=no", "-p", "no:cacheprovider"]
        return run(command, self.root, self.environment, exits=range(6))

    def check(self, old, new):
        report = self.scratch / "trace.json"
        command = f'"$0" check {old}..{new} --python "$1" --budget none --format json > "$2"'
        result = run(["sh", "-c", command, REDPROOF, self.python, report], self.root, self.environment, exits=(0, 1, 2))
        return json.loads(report.read_text()), result.seconds

    def mutants(self, irradiate, old, *options):
        """irradiate's mutants of the functions that changed since `old`, each with its path, and the time taken."""
        report = self.scratch / "irradiate.json"
        report.write_text('{"files": {}}')
        options = [*options, "--diff", old, "--python", self.quiet_python, "--no-cache"]
        options += ["--report", "json", "--output", report]
        target = self.package if self.source == "." else self.source
        result = run([irradiate, "run", target, *options], self.root, self.environment, exits=(0, 1))
        if "Error:" in result.output and "No mutations found" not in result.output:
            print("irradiate failed:", result.output.partition("Error:")[2][:300], flush=True)
        files = json.loads(report.read_text())["files"]
        prefix = "" if self.source == "." else f"{self.source}/"
        return [
            {**mutant, "path": prefix + path} for path in files for mutant in files[path]["mutants"]
        ], result.seconds

    def passes_with(self, mutant):
        """Whether the plain suite passes with a mutant. irradiate's own runs miss code that runs on import."""
        file = self.root / mutant["path"]
        text = file.read_text()
        lines = text.splitlines(keepends=True)
        start, end = (
            len("".join(lines[: place["line"] - 1])) + place["column"] - 1
            for place in (mutant["location"]["start"], mutant["location"]["end"])
        )
        file.write_text(text[:start] + mutant["replacement"] + text[end:])
        try:
            return is_green(self.suite())
        finally:
            file.write_text(text)

    def changed_lines(self, commit, path):
        hunks = re.findall(r"^@@ \S+ \+(\d+)(?:,(\d+))?", git(self.root, "show", "-U0", commit, "--", path), re.M)
        return {line for start, count in hunks for line in range(int(start), int(start) + int(count or 1))}


def is_green(result):
    return bool(re.search(r"^=* ?\d+ passed(?!.*\b(failed|error))", result.output, re.M))


def commits_with_code_and_tests(clone):
    """The commits that edit both the package and its tests, the newest first."""
    for commit in git(clone.root, "log", "--no-merges", "--format=%H", "--", f"{clone.package}/*.py").split():
        if git(clone.root, "show", "--name-only", "--format=", commit, "--", "tests/*.py"):
            yield commit


def mutants_on_changed_lines(clone, commit, irradiate):
    """irradiate takes whole functions. A first run, with a test that runs none of them, only lists their mutants."""
    (clone.root / "idle").mkdir()
    (clone.root / "idle/test_idle.py").write_text(IDLE_TEST)
    listed = clone.mutants(irradiate, f"{commit}~", "--tests-dir", "idle", "--no-stats", "--no-source-patch")[0]
    clone.reset(commit)
    changed = {path: clone.changed_lines(commit, path) for path in {mutant["path"] for mutant in listed}}
    wanted = [mutant["id"] for mutant in listed if mutant["location"]["start"]["line"] in changed[mutant["path"]]]
    mutants = clone.mutants(irradiate, f"{commit}~", *(f"--mutant={name}" for name in wanted))[0] if wanted else []
    clone.reset(commit)
    return [mutant for mutant in mutants if mutant["id"] in wanted]


def survivors_on_changed_lines(clone, commit, trace, irradiate):
    """On a line that has no gap, only the first is kept that the plain suite passes too."""
    mutants = [mutant for mutant in mutants_on_changed_lines(clone, commit, irradiate) if mutant["status"] in UNNOTICED]
    shown = {(gap["path"], line) for gap in trace["gaps"] for line in range(gap["line"], gap["end_line"] + 1)}
    survivors = {}
    for mutant in mutants:
        place = path, line = mutant["path"], mutant["location"]["start"]["line"]
        if place not in survivors and (place in shown or clone.passes_with(mutant)):
            survivors[place] = {"path": path, "line": line, "fault": mutant["description"], "shown": place in shown}
    return list(survivors.values())


def measure_truth(clone, options):
    options.output.mkdir(parents=True, exist_ok=True)
    patches, false, ratios = 0, 0, []
    for commit in list(commits_with_code_and_tests(clone))[options.skip :]:
        clone.reset(commit)
        if len(ratios) == options.commits:
            break
        if not is_green(plain := clone.suite()):
            continue
        trace, seconds = clone.check(f"{commit}~", commit)
        if not trace["held"]["of"]:
            continue
        ratios.append(seconds / plain.seconds)
        for gap in (gap for gap in trace["gaps"] if gap["patch"]):
            (clone.scratch / "gap.diff").write_bytes(gap["patch"].encode())
            git(clone.root, "apply", clone.scratch / "gap.diff")
            gap["suite_passes"] = is_green(clone.suite())
            patches, false = patches + 1, false + (not gap["suite_passes"])
            clone.reset(commit)
        survivors = survivors_on_changed_lines(clone, commit, trace, options.irradiate) if options.irradiate else []
        result = {"commit": commit, "trace": trace, "survivors": survivors}
        (options.output / f"{options.clone.name}-{commit[:8]}.json").write_text(json.dumps(result, indent=1))
        print(commit[:8], trace["verdict"], trace["held"], f"{len(trace['gaps'])} gaps, {ratios[-1]:.1f}×", flush=True)
    print(f"{false} of {patches} patches fail the suite. A check takes {statistics.median(ratios):.1f}× the suite.")


def measure_speed(clone, options):
    """Both are timed whole, so each one's first run of the suite counts against it."""
    ours, theirs = [], []
    for _ in range(options.rounds):
        clone.reset(options.new)
        trace, seconds = clone.check(options.old, options.new)
        variants = sum(row["variants"] for change in trace["changes"] for row in change["statements"])
        mutants, their_seconds = clone.mutants(options.irradiate, options.old)
        tried = sum(mutant["status"] != "NoCoverage" for mutant in mutants)
        print(f"redproof: {variants} in {seconds:.1f} s. irradiate: {tried} in {their_seconds:.1f} s.", flush=True)
        ours.append(variants / seconds)
        theirs.append(tried / their_seconds)
    print(f"{statistics.median(ours) / statistics.median(theirs):.2f}× as many variants a second.")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parts = parser.add_subparsers(required=True)
    truth, speed = parts.add_parser("truth"), parts.add_parser("speed")
    for part, measure in ((truth, measure_truth), (speed, measure_speed)):
        part.add_argument("clone", type=lambda path: Path(path).resolve())
        part.add_argument("--python", required=True)
        part.add_argument("--irradiate", required=part is speed)
        part.set_defaults(measure=measure)
    truth.add_argument("--commits", type=int, default=10)
    truth.add_argument("--skip", type=int, default=0, help="leave out this many of the newest commits")
    truth.add_argument("--output", type=Path, required=True)
    speed.add_argument("old")
    speed.add_argument("new")
    speed.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        options.measure(Clone(options.clone, Path(folder), options.python), options)


if __name__ == "__main__":
    main()
