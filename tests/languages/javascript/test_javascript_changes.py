"""What JavaScript's source says of a change: to the product, to its stubs, and to the tests."""

import json

import pytest

from redproof.languages.javascript.difference import runs_alike
from redproof.languages.registry import LANGUAGES
from redproof.languages.treesitter.source_file import SourceFile
from redproof.model.observation import SideName
from redproof.model.project import Project
from redproof.model.settings import Settings
from redproof.model.test_ids import TestId
from redproof.project.tree_pair import TreePair

from support.go_projects import MemoryTree

pytestmark = pytest.mark.fast

FEE = "export const fee = () => 1;\n"
USES = 'import { fee } from "./a";\nexport const total = () => fee();\n'


def analyse(base, head):
    base = {"package.json": json.dumps({"scripts": {"test": "vitest"}})} | base
    pair = TreePair(MemoryTree(base), MemoryTree(base | head), Settings(), Project("", "javascript", "vitest"))
    return LANGUAGES["javascript"].analyse(pair, None)


@pytest.mark.parametrize(
    ("base", "head", "changes"),
    [
        (
            {"a.ts": 'export { type T, b } from "b";'},
            {"a.ts": 'export type { T } from "b"; export { b } from "b";'},
            [],
        ),
        ({"a.ts": FEE, "b.ts": FEE, "c.ts": USES}, {"c.ts": USES.replace("./a", "./b")}, ["c.ts::<module>"]),
        ({"a.ts": FEE, "b.ts": 'export { fee } from "./a";', "c.ts": USES}, {"c.ts": USES.replace("./a", "./b")}, []),
        ({"a.ts": FEE, "c.ts": USES}, {"a.ts": None, "b.ts": FEE, "c.ts": USES.replace("./a", "./b")}, []),
        ({"a.tsx": "const A = () => <p>a & b</p>;"}, {"a.tsx": "const A = () => <p>a | b</p>;"}, ["a.tsx::A"]),
    ],
)
def test_what_needs_a_test(base, head, changes):
    assert [change.id for change in analyse(base, head).difference.changes] == changes


@pytest.mark.parametrize(
    ("head", "is_alike"),
    [
        ("// Cheap.\nexport interface A { a: 1 }\nexport type { B } from 'b';\n" + FEE, True),
        (FEE.replace("1", "2"), False),
        ("import 'b';\n" + FEE, False),
        (None, False),
    ],
)
def test_only_other_code_makes_a_build_stale(head, is_alike):
    assert runs_alike(analyse({"a.ts": FEE}, {"a.ts": head}).trees, "a.ts") == is_alike


def test_stubs_get_back_the_deleted_files_that_old_code_imports():
    base = {"a.ts": 'import "./b";\nexport const fee = 1;', "b.ts": "", "c.ts": USES}
    head = {"a.ts": None, "b.ts": None, "c.ts": "export const total = () => 2;"}
    assert set(analyse(base, head).variants.stubs(SideName.STUBS).from_base) == {"a.ts", "b.ts"}


BODY = "{ const size = w * h * d; return size %s 100; }"
FORMS = {
    "function": "export function %s(w, h, d) %s",
    "arrow": "export const %s = (w, h, d) => %s;",
    "method": "export class Parcel { %s(w, h, d) %s }",
}


@pytest.mark.parametrize(
    ("before", "after"), [*((form, form) for form in FORMS), ("arrow", "function"), ("function", "arrow")]
)
def test_a_function_that_was_renamed_and_edited_gets_its_old_code_and_no_stub(before, after):
    base, head = FORMS[before] % ("bulky", BODY % ">"), FORMS[after] % ("oversize", BODY % ">=")
    analysis = analyse({"a.ts": base}, {"a.ts": head})
    stubbed = analysis.variants.stubs(SideName.STUBS).contents(analysis.trees.head.read)["a.ts"]
    file = SourceFile(analysis.trees.grammar, "a.ts", stubbed)
    [function] = (each for each in file.outline.declarations if each.kind == "function")
    assert (function.binds, function.body.text.decode()) == (("oversize",), BODY % ">")


def test_a_call_that_normalises_text_is_left_out_as_a_fault():
    analysis = analyse({"a.ts": ""}, {"a.ts": "export const key = (name) => name.trim().toUpperCase();"})
    [statement] = analysis.variants.statements(analysis.difference.changes[0])
    descriptions = {variant.description for variant in analysis.variants.variants_of(statement)}
    assert descriptions >= {"without `trim`", "without `toUpperCase`"}


@pytest.mark.parametrize(("path", "takes_over"), [("a.test.ts", True), ("new.test.ts", True), ("b.test.ts", False)])
def test_a_witness_takes_over_only_in_the_deleted_tests_place(path, takes_over):
    base = {"a.test.ts": 'it("old", () => expect(fee(3)).toBe(6));', "b.test.ts": ""}
    suite = analyse(base, {"a.test.ts": None} | {path: 'it("new", () => expect(fee(3)).toBe(15));'}).suite
    [old] = suite.old_tests
    assert bool(suite.taken_over(old, old.selector.id, [], [TestId(path, "new")])) == takes_over
