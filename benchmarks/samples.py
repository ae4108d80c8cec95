"""The changes that the speed benchmark checks."""

import ast
import shlex
import subprocess
from pathlib import Path
from typing import NamedTuple

from timing import run

MARKER = "BENCH:boundary"


def git(folder, *args):
    identity = [
        "-c",
        "user.name=Benchmark",
        "-c",
        "user.email=benchmark@example.com",
        "-c",
        "commit.gpgsign=false",
        "-c",
        "gc.auto=0",
    ]
    return subprocess.check_output(["git", "-C", folder, *identity, *args], text=True).strip()


def commit(root, message):
    git(root, "add", "--all")
    git(root, "commit", "--quiet", "--no-verify", "--message", message)
    return git(root, "rev-parse", "HEAD")


def append(file, text):
    file.write_text(file.read_text() + text)


def middle_by_size(files):
    files = sorted(files, key=lambda file: (file.stat().st_size, file))
    return files[len(files) // 2]


class Fix(NamedTuple):
    before: str
    after: str
    test: str


class OneTestFixes(list):
    """A copy of a real project, with small bugs put into a middle-sized module and fixed again, each with a test."""

    def __init__(self, clone, folder, count):
        self.root = folder / "clone"
        git(folder, "clone", "--quiet", clone, self.root)
        (self.root / ".git/info/exclude").write_text("__pycache__/\n")
        source = self.root / "src" if (self.root / "src").is_dir() else self.root
        self.environment = {"PYTHONPATH": source}
        packages = [file.parent for file in source.glob("*/__init__.py") if not file.parent.name.startswith("test")]
        package = max(packages, key=lambda folder: len(list(folder.rglob("*.py"))))
        module = middle_by_size(package.glob("[a-z]*.py"))
        tests = middle_by_size(file for file in self.root.rglob("test_*.py") if "examples" not in file.parts)
        for number in range(count):
            name = f"is_due_{number}"
            append(module, f"\n\ndef {name}(now, due):\n    return now > due\n")
            before = commit(self.root, "Add a bug")
            module.write_text(module.read_text().replace("return now > due\n", "return now >= due\n"))
            body = f"    from {package.name}.{module.stem} import {name}\n    assert {name}(1, 1), {MARKER!r}\n"
            append(tests, f"\n\ndef test_{name}():\n{body}")
            self.append(Fix(before, commit(self.root, "Fix it"), f"{tests.relative_to(self.root)}::test_{name}"))

    def rival(self, program, python, fix):
        """Both check the commit that is checked out, and find the code by a path relative to their own copy."""
        file, relative = fix.test.partition("::")[0], {"PYTHONPATH": "src"}
        if Path(program).name == "fixwitness":
            arguments = ["prove", "--base", fix.before, "--test", shlex.join([python, "-m", "pytest", "-q", fix.test])]
        else:
            first = next(
                node.name
                for node in ast.parse((self.root / file).read_text()).body
                if getattr(node, "name", "").lower().startswith("test")
            )
            arguments = ["verify", "--base", fix.before, "--evidence", file, "--test-id", fix.test, "--python", python]
            arguments += ["--regression", f"{file}::{first}"]
        return run([program, *arguments], self.root, relative)


def edit_three_files(root):
    """Changes the middle function of three modules spread over the project."""
    modules = [Path(root, path) for path in git(root, "ls-files", "*.py").splitlines() if "test" not in path]
    modules = [file for file in modules if "unrelated" not in str(file) and file.read_text().count("\ndef ") >= 5]
    for file in modules[len(modules) // 4 :: len(modules) // 4][:3]:
        functions = [node for node in ast.parse(file.read_text()).body if isinstance(node, ast.FunctionDef)]
        last = functions[len(functions) // 2].body[-1]
        lines = file.read_text().split("\n")
        lines.insert(last.lineno - 1, " " * last.col_offset + "changed = True")
        file.write_text("\n".join(lines))
    commit(root, "Change three files")


def pad_with_unrelated_files(root, times):
    """Adds copies of every Python file as other packages, in which each of the project's own names is another."""
    files = git(root, "ls-files", "*.py").splitlines()
    letters = b"abcdefghijklmnopqrstuvwxyz"
    for copy in range(1, times):
        # Shifting every letter keeps each file's size and shape. The files are never parsed unless they are searched.
        shifted = letters[copy:] + letters[:copy]
        table = bytes.maketrans(letters + letters.upper(), shifted + shifted.upper())
        for path in files:
            target = root / f"unrelated_{copy}" / path.split("/", 1)[-1]
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes((root / path).read_bytes().translate(table))
    commit(root, "Add unrelated files")
    git(root, "repack", "-d", "--quiet", "--window=0")


def wide_change(root, tests, definitions):
    """A project whose last commit fixes that many functions, with that many witnesses for each."""
    git(root, "init", "--quiet")
    (root / "tests").mkdir()
    for sign in (">", ">="):
        functions = (f"def due_{n}(now):\n    return now {sign} {n}\n" for n in range(definitions))
        (root / "rules.py").write_text("\n\n".join(functions))
        if sign == ">=":
            pairs = [(n, own) for n in range(definitions) for own in range(tests)]
            witnesses = (f"def test_{n}_{own}():\n    assert rules.due_{n}({n})\n" for n, own in pairs)
            (root / "tests/test_rules.py").write_text("\n\n".join(["import rules", *witnesses]))
        commit(root, "Edit the rules")
    return root


def many_changed_modules(root, count):
    """A project whose last commit edits that many modules. Every fourth one has a test."""
    git(root, "init", "--quiet")
    for folder in ("rules", "tests"):
        (root / folder).mkdir()
    (root / "rules/__init__.py").touch()
    for n in range(0, count, 4):
        test = f"from rules.rule_{n} import due_{n}\n\n\ndef test_late():\n    assert due_{n}({n + 1})\n"
        (root / f"tests/test_rule_{n}.py").write_text(test)
    for sign in (">", ">="):
        for n in range(count):
            (root / f"rules/rule_{n}.py").write_text(f"def due_{n}(now):\n    return now {sign} {n}\n")
        commit(root, "Edit the rules")
    return root
