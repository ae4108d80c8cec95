"""Times redproof against what people would do without it. Each figure is a ratio of medians from interleaved runs.

    python benchmarks/speed.py --project CLONE PYTHON --release CLONE PYTHON RANGE --large CLONE

  --project  a project of ordinary size, with an interpreter that imports it from CLONE; may be repeated
  --release  a range with 20 or more witnesses; may be repeated
  --large    a very large project, such as sympy

The clones are left as they are. Run it on an idle machine.
"""

import argparse
import json
import os
import platform
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from samples import (
    MARKER,
    OneTestFixes,
    edit_three_files,
    git,
    many_changed_modules,
    pad_with_unrelated_files,
    wide_change,
)
from timing import Arms, run

REDPROOF = Path(sys.executable).with_name("redproof")


class Bench:
    def __init__(self, folder, rounds):
        self.folder, self.arms = folder, Arms(rounds)
        self.peak_megabytes = 0

    def fresh(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def redproof(self, clone, *args, cache=None, exits=(0, 1)):
        """With no `cache`, it starts from an empty one."""
        result = run([REDPROOF, *args], clone, {"REDPROOF_CACHE": cache or self.fresh()}, exits)
        self.peak_megabytes = max(self.peak_megabytes, result.megabytes)
        return result

    def plain_procedure(self, clone, python, before, after, test):
        """For each side, three times: `git archive` into a new folder, copy the test file in, start pytest."""
        file = test.partition("::")[0]
        script = 'git archive "$1" | tar -xC "$2" && git show "$3" > "$2/$4" && cd "$2" && "$5" -m pytest -q "$6"'
        results = []
        for ref in [before, after] * 3:
            folder = self.fresh()
            command = ["sh", "-c", script, "sh", ref, folder, f"{after}:{file}", file, python, test]
            results.append(run(command, clone, {"PYTHONPATH": f"{folder / 'src'}:{folder}"}, exits=(0, 1, 2, 4)))
        return results[0]._replace(seconds=sum(result.seconds for result in results))

    def one_test_fix(self, clone, python, rivals):
        fixes = OneTestFixes(clone, self.fresh(), count=self.arms.rounds + 1)
        warm, quick_cache, fix = self.fresh(), self.fresh(), fixes[-1]
        unseen = iter(fixes)

        def prove(own, cache=None):
            refs = ["--before", own.before, "--after", own.after, "--test", own.test, "--expect", MARKER]
            output = ["--python", python, "--output", self.fresh() / "evidence"]
            return self.redproof(fixes.root, "prove", *refs, *output, cache=cache, exits=(0,))

        def check():
            arguments = [f"{fix.before}..{fix.after}", "--quick", "--python", python]
            return self.redproof(fixes.root, "check", *arguments, cache=quick_cache, exits=(0,))

        times = self.arms.interleave(
            plain=lambda: self.plain_procedure(fixes.root, python, fix.before, fix.after, fix.test),
            cold=lambda: prove(fix),
            warm=lambda: prove(next(unseen), warm),
            pytest=lambda: run([python, "-m", "pytest", "-q", fix.test], fixes.root, fixes.environment),
            quick=check,
            **{name: (lambda command=command: fixes.rival(command, python, fix)) for name, command in rivals.items()},
        )
        times.faster("prove, empty cache", "cold", "plain", 2)
        times.faster("prove, another change, warm cache", "warm", "plain", 3.5)
        times.at_most("check --quick of a one-test fix, to one pytest run", "quick", "pytest", 3)
        for name in rivals:
            times.faster(f"check --quick of a one-test fix, to {name}", "quick", name, 1)

    def typical_commit(self, clone, python, commits):
        """The median over the latest commits that need a test."""
        cache, ratios, root = self.fresh(), [], self.fresh() / "clone"
        git(self.folder, "clone", "-q", clone, root)
        environment = {"PYTHONPATH": f"{root / 'src'}:{root}"}
        for sha in git(root, "log", "--first-parent", "--format=%h", "-100").split():
            check = ["check", f"{sha}~..{sha}", "--python", python]
            if len(ratios) == commits or not git(root, "log", "-1", "--format=%p", sha):
                break
            if "NOTHING TO PROVE" in self.redproof(root, *check, "--static").output:
                continue
            git(root, "checkout", "-q", sha)
            times = Arms(1).interleave(
                suite=lambda: run([python, "-m", "pytest", "-q"], root, environment, exits=(0, 1)),
                check=lambda check=check: self.redproof(root, *check, cache=cache, exits=(0, 1, 2)),
            )
            ratios.append(times.seconds("check") / times.seconds("suite"))
        listed = ", ".join(f"{ratio:.1f}" for ratio in ratios)
        times.show("full check of a typical commit, to the whole suite", statistics.median(ratios), 2.5, listed)

    def release(self, clone, python, revisions):
        check = ["check", revisions, "--quick", "--timeout", "15", "--python", python, "--format", "json"]
        tests = json.loads(self.redproof(clone, *check).output)["tests"]
        changed = [test["id"] for test in tests if test["edit"] != "deleted"]
        before, _, after = revisions.partition("..")
        samples = iter(changed[:: max(1, len(changed) // (self.arms.rounds + 1))])
        times = Arms(min(3, self.arms.rounds)).interleave(
            check=lambda: self.redproof(clone, *check),
            plain=lambda: self.plain_procedure(clone, python, before, after, next(samples)),
        )
        witnesses = sum(test["result"] == "witness" for test in tests)
        label = f"check --quick of a release ({len(changed)} changed tests, {witnesses} witnesses), empty cache"
        times.faster(label, "check", "plain", 20, times=len(changed))

    def static(self, clone):
        root, padded, warm = self.fresh() / "clone", self.fresh() / "clone", self.fresh()
        for copy in (root, padded):
            git(self.folder, "clone", "-q", clone, copy)
        pad_with_unrelated_files(padded, times=10)
        for copy in (root, padded):
            edit_three_files(copy)
        parse = "import ast, pathlib\nfor file in pathlib.Path().rglob('*.py'): ast.parse(file.read_bytes())"
        check = ["check", "HEAD~..HEAD", "--static"]
        times = self.arms.interleave(
            parse=lambda: run([sys.executable, "-Wignore", "-c", parse], root),
            cold=lambda: self.redproof(root, *check),
            warm=lambda: self.redproof(root, *check, cache=warm),
            padded=lambda: self.redproof(padded, *check),
        )
        times.at_most("check --static, empty cache, to parsing every file", "cold", "parse", 0.5)
        times.at_most("check --static, warm cache, to parsing every file", "warm", "parse", 0.1)
        times.scales("ten times the unrelated files", "padded", "cold", 2)

    def scaling(self):
        for what, sizes in (("tests", ((30, 1), (300, 1))), ("definitions", ((1, 10), (1, 100)))):
            small, large = (wide_change(self.fresh(), *size) for size in sizes)
            check = ["check", "HEAD~..HEAD", "--python", sys.executable]
            times = Arms(min(3, self.arms.rounds)).interleave(
                small=lambda root=small, check=check: self.redproof(root, *check, exits=(0,)),
                large=lambda root=large, check=check: self.redproof(root, *check, exits=(0,)),
            )
            times.scales(f"ten times the changed {what}", "large", "small", 12)
        few, many = (many_changed_modules(self.fresh(), count) for count in (200, 2000))
        times = Arms(min(3, self.arms.rounds)).interleave(
            small=lambda: self.redproof(few, "check", "HEAD~..HEAD", "--static"),
            large=lambda: self.redproof(many, "check", "HEAD~..HEAD", "--static"),
        )
        times.scales("check --static, 2,000 changed modules to 200", "large", "small", 12)

    def start_up(self):
        times = Arms(self.arms.rounds * 6).interleave(
            python=lambda: run([sys.executable, "-c", "pass"], self.folder),
            help=lambda: run([REDPROOF, "--help"], self.folder),
        )
        times.at_most("redproof --help, to python -c pass", "help", "python", 8)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--project", nargs=2, action="append", default=[], metavar=("CLONE", "PYTHON"))
    parser.add_argument("--release", nargs=3, action="append", default=[], metavar=("CLONE", "PYTHON", "RANGE"))
    parser.add_argument("--large", metavar="CLONE")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--commits", type=int, default=5, help="how many commits make the typical one; 0 skips it")
    parser.add_argument("--no-synthetic", action="store_true", help="skip the scaling and start-up figures")
    options = parser.parse_args()
    rivals = {name: found for name in ("fixwitness", "difftrial") if (found := shutil.which(name))}

    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), options.rounds)
        for clone, python in options.project:
            print(clone)
            bench.one_test_fix(os.path.abspath(clone), os.path.abspath(python), rivals)
            if options.commits:
                bench.typical_commit(os.path.abspath(clone), os.path.abspath(python), options.commits)
        for clone, python, revisions in options.release:
            print(clone)
            bench.release(clone, os.path.abspath(python), revisions)
        if options.large:
            print(options.large)
            bench.static(os.path.abspath(options.large))
        if not options.no_synthetic:
            print("generated projects")
            bench.scaling()
            bench.start_up()
    print(f"peak memory of redproof's own process: {bench.peak_megabytes:.0f} MB (at most 300)")


if __name__ == "__main__":
    main()
