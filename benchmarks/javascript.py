"""Times `check --quick` of a one-test fix against one plain run of that test file, for Vitest and for Jest.

    python benchmarks/javascript.py [--node-modules FOLDER]

The runners come from the node_modules that scripts/setup installs. Run it on an idle machine.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from samples import git
from timing import Arms, run

REDPROOF = Path(sys.executable).with_name("redproof")

FUNCTION = "(now, deadline) => now {} deadline;\n"
TEST = "test('{}', () => expect(expired({}, 10)).toBe(true));\n"
PROJECTS = {
    "vitest": (
        ("expiry.ts", "export const expired = "),
        ("expiry.test.ts", "import { expect, test } from 'vitest';\nimport { expired } from './expiry';\n"),
    ),
    "jest": (("expiry.js", "exports.expired = "), ("expiry.test.js", "const { expired } = require('./expiry');\n")),
}


def one_test_fix(root, runner, node_modules):
    """Make a repository whose last commit is the fix. Returns the command for a plain run of its test file."""
    (source, export), (test_file, header) = PROJECTS[runner]
    root.mkdir()
    git(root, "init", "-q")
    (root / ".gitignore").write_text("node_modules/\n")
    (root / "package.json").write_text(json.dumps({"name": "shop", "scripts": {"test": runner}}))
    tests = header + TEST.format("is late", 11)
    for comparison, text in ((">", tests), (">=", tests + TEST.format("at the deadline", 10))):
        (root / source).write_text(export + FUNCTION.format(comparison))
        (root / test_file).write_text(text)
        git(root, "add", "-A")
        git(root, "commit", "-q", "-m", "Fix the deadline")
    subprocess.run(["cp", "-a", node_modules, root / "node_modules"], check=True)
    return [root / "node_modules/.bin" / runner, *(["run"] if runner == "vitest" else []), test_file]


def measure(folder, runner, node_modules, rounds):
    root = folder / runner
    plain = one_test_fix(root, runner, node_modules)
    check = [REDPROOF, "check", "HEAD~..HEAD", "--quick"]
    times = Arms(rounds).interleave(
        plain=lambda: run(plain, root), check=lambda: run(check, root, {"REDPROOF_CACHE": folder / "cache"})
    )
    times.at_most(f"check --quick of a one-test fix, to one run of {runner}", "check", "plain", 4)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--node-modules", type=Path, default=Path(__file__).parents[1] / "node_modules")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for runner in PROJECTS:
            measure(Path(folder), runner, options.node_modules.resolve(), options.rounds)


if __name__ == "__main__":
    main()
