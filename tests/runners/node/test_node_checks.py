"""Checks with the real Vitest and Jest, each of which meets many of their traps at once."""

import json
import shutil

import pytest

from support.node_projects import install, manifest

IGNORE = {".gitignore": "node_modules/\ndist/\n"}
BUG = "export function isHeavy(weight: number): boolean {\n  return weight > 20;\n}\n"
FIX = BUG.replace("> 20", ">= 20")
CJS_BUG = "exports.isHeavy = function (weight) {\n  return weight > 20;\n};\n"
CJS_FIX = CJS_BUG.replace("> 20", ">= 20")


def outcomes(trace):
    return {row["id"].partition("::")[2]: trace.outcome(row["id"]) for row in trace["tests"]}


def test_vitest_selects_exactly_and_tells_missing_names_from_reds(project):
    old_tests = """
        import { expect, it } from "vitest";
        import { readFileSync } from "node:fs";
        import * as parcels from "./parcels";
        const rows = (name, weights) => weights.forEach((n) => it(`${name} ${n}`, () => check(n)));
        const check = (weight) => expect(parcels.isHeavy(weight)).toBe(weight >= 20);
        it("is heavy (a+)", () => check(21));
        it("is heavy (a+) and more", () => check(22));
        rows("untouched", [1]);
    """
    new_tests = """
        it("is heavy (a+)", () => check(20));
        rows("row", [19]);
        it("constant exists", () => expect(parcels.LIMIT).toBeDefined());
        it("fee", () => expect(parcels.fee(2)).toBe(4));
        it("snapshot", () => expect(parcels.isHeavy(1)).toMatchSnapshot());
        it.fails("known bug", () => expect(1).toBe(2));
        it.fails("fixed bug", () => check(20));
        let tries = 0;
        it("retried", { retry: 1 }, () => expect(tries++).toBe(1));
        it("refuses", () => expect(() => parcels.weigh(-1)).toThrow());
        it("method is called", () => void parcels.van().load(1));
        it("method exists", () => expect(parcels.van().load).toBeDefined());
        it("method works", () => expect(parcels.van().load(1)).toBe(2));
        const source = () => readFileSync("parcels.ts", "utf8");
        it("source", () => {
          parcels.isHeavy(1);
          expect(source()).toContain(">= 20");
        });
        it("text", () => expect(String(parcels.fee)).not.toContain("globalThis"));
    """
    additions = "export const LIMIT = 20;\nexport const fee = (weight: number) => weight * 2;\n"
    additions += 'export function weigh(n: number) {\n  if (n < 0) throw new Error("negative");\n}\n'
    van = "export const van = () => ({{ {} }});\n".format
    additions += van("load: (weight: number) => weight + 1")
    base = IGNORE | {"package.json": manifest("vitest"), "parcels.ts": BUG + van(""), "parcels.test.ts": old_tests}
    project.change(base, {"parcels.ts": FIX + additions, "parcels.test.ts": old_tests + new_tests})
    found = outcomes(install(project).check("--quick", "--repeat", "2"))
    assert found.pop("text") != "fails_on_new"
    assert found == {
        "is heavy (a+) #2": "witness assertion base",
        "row 19": "passes_on_both",
        "constant exists": "passes_on_both",
        "fee": "witness assertion stubs",
        "refuses": "witness assertion stubs",
        "method is called": "passes_on_both",
        "method exists": "passes_on_both",
        "method works": "witness assertion stubs",
        "source": "inconclusive misses_change",
        "snapshot": "fails_on_new",
        "known bug": "inconclusive skipped",
        "fixed bug": "fails_on_new",
        "retried": "inconclusive unstable",
    }


def test_a_full_check_of_a_workspace_meets_each_sides_own_code(project):
    """The tests of `app` reach the changed package through a link, by the checkout's path, and as a stale build."""
    test = 'const {{ isHeavy }} = require("{}");\ntest("{}", () => expect(isHeavy({})).toBe(true));\n'
    options = {"jest": {"transform": {}}, "dependencies": {"@shop/parcels": "*"}}
    base = IGNORE | {
        "package.json": json.dumps({"workspaces": ["packages/*"]}),
        "packages/parcels/package.json": json.dumps({"name": "@shop/parcels", "bin": "dist/index.js"}),
        "packages/parcels/index.js": CJS_BUG,
        "packages/app/package.json": manifest("jest", name="app", **options),
        "packages/app/old.test.js": test.format("@shop/parcels", "old", 21),
    }
    head = {
        "packages/parcels/index.js": CJS_FIX,
        "packages/app/link.test.js": test.format("@shop/parcels", "link", 20),
        "packages/app/alias.test.js": test.format(project.root / "packages/parcels", "alias", 20),
        "packages/app/built.test.js": test.format("@shop/parcels/dist", "built", 20),
    }
    install(project.change(base, head)).write({"packages/parcels/dist/index.js": CJS_FIX})
    project.sh("mkdir -p packages/app/node_modules/@shop; ln -s ../../../parcels packages/app/node_modules/@shop/")
    trace = project.check("--repeat", "2")
    assert outcomes(trace) == {
        "link": "witness assertion base",
        "alias": "inconclusive wrong_import",
        "built": "inconclusive needs_build",
        "old": "passes_on_both",
    }
    assert trace.change("isHeavy")["status"] == "pinned"


def test_a_package_that_is_only_tested_through_its_build_is_proven_with_the_suggested_command(project):
    options = {"jest": {"transform": {}}, "dependencies": {"parcels": "*"}}
    scripts = {"test": "jest", "build": "mkdir -p dist && cp index.js dist"}
    base = IGNORE | {
        "package.json": json.dumps({"workspaces": ["*"]}),
        "parcels/package.json": manifest("jest", main="dist/index.js", scripts=scripts),
        "parcels/index.js": CJS_BUG,
        "app/package.json": manifest("jest", name="app", **options),
    }
    test = 'test("edge", () => expect(require("parcels").isHeavy(20)).toBe(true));\n'
    install(project.change(base, {"parcels/index.js": CJS_FIX, "app/a.test.js": test}))
    project.write({"parcels/dist/index.js": CJS_FIX}).sh("ln -s ../parcels node_modules/")
    trace = project.check("--quick")
    assert trace["verdict"] == "inconclusive"
    assert trace.test("edge")["detail"].endswith("try --build 'npm run build --prefix parcels'")
    built = project.check("--quick", "--repeat", "2", "--build", "npm run build --prefix parcels")
    assert built["verdict"] == "proven"


def test_files_that_the_budget_leaves_unloaded_count_as_not_run(project):
    """The far file is first by name and by size, and never finishes loading. It may well run the other line."""
    product = "exports.fee = (n) => {{\n  if (n < 0) {{\n    return {0};\n  }}\n  return n {1};\n}};\n".format
    near = 'test("fee", () => expect(require("./fee").fee(2)).toBe(4));\n'
    far = "Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);\n" + 'test("far", () => {});\n' * 2
    base = {"package.json": manifest("jest", jest={"transform": {}}), "a.test.js": far, "fee.test.js": near}
    project.change(IGNORE | base | {"fee.js": product(0, "+ n")}, {"fee.js": product("n - n", "* 2")})
    trace = install(project).check("--budget", "8", "--refactor")
    assert (trace["verdict"], trace["gaps"]) == ("inconclusive", [])
    assert (trace["suite"]["ran"], trace["suite"]["not_run"]) == (1, 2)


@pytest.mark.skipif(not shutil.which("bwrap"), reason="bubblewrap is not installed")
def test_jest_in_a_sandbox_with_a_cache_that_ignores_the_text_and_a_muted_test(project):
    transformer = (
        "module.exports = { process: (code) => ({ code }), getCacheKey: (code, file) => btoa(file).slice(-20) };"
    )
    tests = 'const { isHeavy } = require("./parcels");\ntest("is light", () => expect(isHeavy(20)).toBe(false));\n'
    options = {"jest": {"transform": {"parcels\\.js$": "./transform.cjs"}}}
    base = IGNORE | {"package.json": manifest("jest", **options), "transform.cjs": transformer}
    base |= {"parcels.js": CJS_BUG, "parcels.test.js": tests}
    focused = tests + 'test.only("is heavy", () => expect(isHeavy(20)).toBe(true));\n'
    project.change(base, {"parcels.js": CJS_FIX, "parcels.test.js": focused})
    trace = install(project).check("--quick", "--repeat", "2", "--sandbox")
    assert trace.outcome("is heavy") == "witness assertion base"
    assert trace.risks("test_silenced") == ["parcels.test.js::is light"]


def test_a_new_name_in_a_file_that_does_not_parse_is_no_witness(project):
    """The transformer knows a syntax that tree-sitter does not."""
    transformer = 'module.exports = { process: (code) => ({ code: code.replace("%%", "") }) };'
    options = {"jest": {"transform": {"parcels\\.js$": "./transform.cjs"}}}
    base = IGNORE | {"package.json": manifest("jest", **options), "transform.cjs": transformer, "parcels.js": "%%\n"}
    test = 'test("fee", () => expect(require("./parcels").fee).toBeDefined());\n'
    project.change(base, {"parcels.js": "%%\nexports.fee = () => 1;\n", "a.test.js": test})
    assert install(project).check("--quick", "--repeat", "2").outcome("fee") == "inconclusive missing_api"


def test_a_project_without_its_dependencies_says_how_to_install_them(project):
    base = {"package.json": manifest("vitest"), "pnpm-lock.yaml": "", "parcels.ts": BUG}
    trace = project.change(base, {"parcels.ts": FIX, "a.test.ts": 'it("a", () => {});\n'}).check()
    assert trace["verdict"] == "inconclusive"
    assert "pnpm install" in json.dumps(trace)
