"""Small JavaScript projects, and the Vitest and Jest that scripts/setup installs for them."""

import json
import os
import shutil
from pathlib import Path

import pytest

from support.projects import text
from support.runner_contract import ContractSamples, SampleChange

NODE_MODULES = Path(os.environ.get("REDPROOF_TEST_NODE_MODULES") or Path(__file__).parents[2] / "node_modules")


def manifest(runner, **fields):
    kind = {"type": "module"} if runner == "vitest" else {}
    return json.dumps({"name": "parcels", "scripts": {"test": runner}, **kind, **fields})


def install(project, folder=""):
    """Give a folder a node_modules of its own, with a link to each installed package."""
    if not shutil.which("node") or not (NODE_MODULES / "vitest").exists():
        pytest.skip("Node.js, Vitest or Jest is not installed")
    modules = project.root / folder / "node_modules"
    modules.mkdir()
    for package in NODE_MODULES.iterdir():
        if not package.name.startswith("."):
            (modules / package.name).symlink_to(package)
    return project


# The contract's samples, which read alike for both runners. `isHeavy(20)` holds only on the new code.

_KINDS = """
    const marks = (name) => path.join(process.env.MARKS, name);
    const runsSoFar = (name) => (fs.appendFileSync(marks(name), "."), fs.statSync(marks(name)).size);

    test("assertion", () => {
      expect(isHeavy(20)).toBe(true);
    });
    test("crash", () => void { true: "lorry" }[isHeavy(20)].length);
    test.each(["a::b (c) 'd' e/f.js [g]"])("%s", () => expect(isHeavy(20)).toBe(true));
    test("noisy", () => {
      process.stdout.write(Buffer.from("\\xff\\x00 1 passed\\n".repeat(5000), "latin1"));
      if (!isHeavy(20)) assert.fail("\\udcff");
    });
    test("leaves a child running", () => {
      childProcess.spawn("sleep", ["600"], { stdio: "ignore" });
      expect(isHeavy(20)).toBe(true);
    });
    test("idle", () => expect(isHeavy(21)).toBe(true));
    test("prints a failure", () => console.log("FAIL kinds.test.js > prints a failure", isHeavy(20)));
    test("fails on both", () => expect(isHeavy(1)).toBe(true));
    test("fails only on new", () => expect(isHeavy(20)).toBe(false));
    test("exits only on new", () => void (isHeavy(20) && process.exit(0)));
    describe("light", () => {
      beforeEach(() => void expect(isHeavy(20)).toBe(false));
      test("set-up", () => expect(isHeavy(50)).toBe(true));
    });
    describe("heavy", () => {
      beforeAll(() => void expect(isHeavy(20)).toBe(true));
      test("set-up", () => expect(isHeavy(50)).toBe(true));
    });
    describe("after", () => {
      afterEach(() => void expect(isHeavy(20)).toBe(true));
      test("clean-up", () => expect(isHeavy(50)).toBe(true));
    });
    (isHeavy(20) ? test : test.skip)("skips on old", () => expect(isHeavy(20)).toBe(true));
    (isHeavy(20) ? test.skip : test)("skips on new", () => expect(isHeavy(20)).toBe(true));
    test("exits on old", () => void (isHeavy(20) || process.exit(0)));
    test("is killed on old", () => void (isHeavy(20) || childProcess.execSync(`kill -9 ${process.pid}`)));
    test("flaky on old", () => expect(isHeavy(20) || runsSoFar("old") > 2).toBe(true));
    test("flaky on new", () => expect(isHeavy(20) && runsSoFar("new") !== 3).toBe(true));
"""
_ORDERED = """
    const loaded = [];
    test("loads", () => void loaded.push(20));
    test("needs the test before it", () => expect(isHeavy(loaded[0])).toBe(true));
"""
_HANGS = """
    test("hangs on old", () => {
      process.on("SIGTERM", () => {});
      while (!isHeavy(20)) wait();
    });
    test("hangs on new", () => {
      while (isHeavy(20)) wait();
    });
    test("after the hangs", () => expect(isHeavy(20)).toBe(true));
    const wait = () => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
"""
_SCENARIOS = {
    "assertion": "assertion",
    "crash": "crash",
    "assertion with an odd id": "a::b (c) 'd' e/f.js [g]",
    "assertion after much binary output": "noisy",
    "assertion that leaves a child running": "leaves a child running",
    "pass": "idle",
    "pass that prints a failure": "prints a failure",
    "fails on both": "fails on both",
    "fails only on new": "fails only on new",
    "process exits only on new": "exits only on new",
    "set-up fails only on new": "light::set-up",
    "set-up fails on old": "heavy::set-up",
    "clean-up fails on old": "after::clean-up",
    "skipped on old": "skips on old",
    "fails on old, skipped on new": "skips on new",
    "process exits on old": "exits on old",
    "process is killed on old": "is killed on old",
    "flaky on old": "flaky on old",
    "flaky on new": "flaky on new",
}


def contract_samples(runner):
    """Vitest's samples are ES modules, and Jest's are CommonJS."""
    is_esm = runner == "vitest"

    def imports(names, source):
        return f'import {names} from "{source}";\n' if is_esm else f'const {names} = require("{source}");\n'

    def product(comparison, more=""):
        export = "export const " if is_esm else "exports."
        return f"{export}isHeavy = (weight) => weight {comparison} 20;\n" + (f"{export}{more}\n" if more else "")

    def test_file(code):
        modules = {"assert": "assert", "childProcess": "child_process", "fs": "fs", "path": "path"}
        header = "".join(imports(name, f"node:{module}") for name, module in modules.items())
        return header + imports("{ isHeavy }", "./parcels.js") + text(code)

    script = "vitest run --globals" if is_esm else "jest"
    options = {} if is_esm else {"jest": {"transform": {}}}
    base = {
        ".gitignore": "node_modules/\n",
        "package.json": manifest(runner, scripts={"test": script}, **options),
        "parcels.js": product(">"),
    }
    fix, passing = {"parcels.js": product(">=")}, 'test("loads", () => expect(isHeavy(20)).toBe(true));\n'
    outcomes = {
        "kinds.test.js": test_file(_KINDS),
        "ordered.test.js": test_file(_ORDERED),
        "library.test.js": imports("missing", "no-such-library") + test_file(passing),
        "load.test.js": test_file('if (!isHeavy(20)) throw new Error("light");\n' + passing),
        "exit.test.js": test_file("if (!isHeavy(20)) process.exit(0);\n" + passing),
    }
    tests = {scenario: f"kinds.test.js::{name}" for scenario, name in _SCENARIOS.items()} | {
        "needs the test before it": "ordered.test.js::needs the test before it",
        "file needs a missing library": "library.test.js::loads",
        "file fails to load on old": "load.test.js::loads",
        "process exits while the file loads on old": "exit.test.js::loads",
    }
    hangs = {
        "hangs on old, ignoring signals": "hangs.test.js::hangs on old",
        "hangs on new": "hangs.test.js::hangs on new",
        "assertion after the hangs": "hangs.test.js::after the hangs",
    }
    new_name = {
        "parcels.js": product(">", "fee = (weight) => weight * 2;"),
        "fee.test.js": imports("{ fee }", "./parcels.js") + 'test("fee", () => expect(fee).toBeDefined());\n',
    }
    return ContractSamples(
        outcomes=SampleChange(base, fix | outcomes, tests),
        failing_line="expect(isHeavy(20)).toBe(true);",
        hangs=SampleChange(base, fix | {"hangs.test.js": test_file(_HANGS)}, hangs),
        new_name=SampleChange(base, new_name, {"missing name": "fee.test.js::fee"}),
        unparsable_product=SampleChange(base | {"parcels.js": product("> >")}, fix | {"a.test.js": test_file(passing)}),
        unparsable_test=SampleChange(base, fix | {"a.test.js": test_file(passing + "}{")}),
        prepare=install,
    )
