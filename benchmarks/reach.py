"""Compares static reach with what the tests really run, by coverage.py's per-test contexts.

    python benchmarks/reach.py CLONE PYTHON PACKAGE_FOLDER

PYTHON needs pytest-cov, and must import the package from CLONE, which has no uncommitted edits.
Every function of the package is treated as a change. One that runs only on import is left out.
"""

import argparse
import ast
import os
import subprocess
import tempfile
from collections import Counter
from pathlib import Path

import coverage

from redproof.git.history import resolve
from redproof.git.tree import Tree
from redproof.judge.check.changes import change_row
from redproof.judge.check.covering_tests import ChangeEvidence
from redproof.languages.python.layout import Layout
from redproof.languages.python.reach.find_tests import ReachFinder
from redproof.languages.python.syntax.fingerprint import is_typing_only
from redproof.languages.python.syntax.module import parse
from redproof.model.change import Change
from redproof.model.test_ids import function_of
from redproof.workflows.workspace import working_in


def measure(clone, python, package, file):
    """The coverage of each test. The suite is run unless `file` holds a measurement already."""
    if not file.exists():
        command = [python, "-m", "pytest", "-q", "-pno:cacheprovider", f"--cov={package}", "--cov-context=test"]
        command += ["--cov-report=", f"--cov-config={os.devnull}"]
        environment = os.environ | {"COVERAGE_FILE": str(file), "COVERAGE_CORE": "ctrace"}
        done = subprocess.run(command, cwd=clone, env=environment, capture_output=True, text=True)
        print(done.stdout.strip().splitlines()[-1])
    data = coverage.CoverageData(str(file))
    data.read()
    return data


def functions(layout, package, data):
    """Each function, with the test functions that ran its body. "" stands for the import."""
    for path in layout.python_files_in(package):
        if layout.is_test_side(path):
            continue
        contexts = data.contexts_by_lineno(str(layout.tree.repository.root / path))
        for name, nodes in parse(layout.tree.read(path)).functions.items():
            bodies = [node for node in nodes if not is_typing_only(node)]
            lines = [line for node in bodies for line in body_lines(node)]
            ran = {test_of(context) for line in lines for context in contexts.get(line, ())}
            if bodies and ran != {""} and not all(is_declaration(node) for node in bodies):
                yield Change(path=path, name=name, kind="function", edit="modified"), ran - {""}


def body_lines(node):
    """The lines that run when a function is called. The line of its `def` runs on import."""
    return range(max(node.body[0].lineno, node.lineno + 1), node.end_lineno + 1)


def test_of(context):
    """The test function in a coverage context such as `test_a.py::test_it[1]|run`."""
    return function_of(context.rpartition("|")[0])


def is_declaration(node):
    """Whether the body is only a docstring or `...`, and so has no line that coverage.py could see run."""
    return all(isinstance(part, ast.Expr) and isinstance(part.value, ast.Constant) for part in node.body)


def share(part, whole):
    return f"{part} of {whole} ({part / max(whole, 1):.0%})"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("python")
    parser.add_argument("package")
    parser.add_argument("--coverage-file", type=Path, help="keep the measurement here, or reuse it")
    parser.add_argument("--misses", action="store_true", help="list each function that was judged wrongly")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as folder, working_in(options.clone) as (repository, cache, _, _):
        data = measure(options.clone, options.python, options.package, options.coverage_file or Path(folder, "data"))
        layout = Layout(Tree.of_commit(repository, resolve(repository, "HEAD")))
        truth = dict(functions(layout, options.package, data))
        finder = ReachFinder(layout, cache, list(truth))
        tally = Counter()
        for change, ran in truth.items():
            reach = finder.reach_of(change)
            row = change_row(ChangeEvidence(change, reach, not_run=len(reach.tests)))
            in_first_ten = not ran.isdisjoint(row.tests[:10])
            tally[row.status, bool(ran)] += 1
            tally["first ten"] += in_first_ten
            if options.misses and not (in_first_ten if ran else row.status == "unreached"):
                print(f"  {change.id}: {row.status}, run by {len(ran)}", *row.links[:1])

    run = sum(map(bool, truth.values()))
    wrong, right = tally["unreached", True], tally["unreached", False]
    print(f"called unreached, but run by a test:        {share(wrong, wrong + right)}")
    print(f"run by no test, and called unreached:       {share(right, len(truth) - run)}")
    print(f"run by no test, and called unknown:         {share(tally['unknown', False], len(truth) - run)}")
    print(f"run by a test, and by one of the first ten: {share(tally['first ten'], run)}")


if __name__ == "__main__":
    main()
