"""What is read from one JavaScript or TypeScript file, and what is written into it."""

import re

import pytest

from redproof.languages.javascript.grammar import GRAMMAR
from redproof.languages.javascript.instrument import instrument
from redproof.languages.javascript.test_file import function_behind, read_test_file
from redproof.languages.treesitter.source_file import SourceFile

from support.projects import text

pytestmark = pytest.mark.fast


def parsed(source, path="a.tsx"):
    file = SourceFile(GRAMMAR, path, source.encode())
    assert file.error is None
    return file


@pytest.mark.parametrize(
    ("source", "declarations"),
    [
        ("export async function total() {}", "function total"),
        ("export const a = 1, b = () => 2", "value a; function b"),
        ("const Row = memo(forwardRef((props) => <b />))", "function Row"),
        ("export default () => 1", "function default"),
        (
            "class A { n = 1; m: T; f = () => 1; get g() {} }",
            "class A; value A.n; type A.m; function A.f; function A.g",
        ),
        ("const api = { url: '/', get() {} }", "class api; value api.url; function api.get"),
        ("exports.total = function () {}; exports.A = A", "function total; export A"),
        ("module.exports = { a, b() {} }", "class module.exports; export a; function b"),
        ("Cart.prototype.total = function () {}", "function Cart.total"),
        ("Card.Footer = Footer; window.seen = 1", "value Card.Footer; statement "),
        ("export { a as b }; export * from './c'; interface I {}", "export b; export * from ./c; type I"),
        ("'use strict'; const { a } = require('a'); import b from 'b'; start()", "statement "),
    ],
)
def test_declarations(source, declarations):
    assert "; ".join(f"{each.kind} {each.name}" for each in parsed(source).outline.declarations) == declarations


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("const f = (a: T, b?: U): V => a as W", "const f = (a, b) => a; // done", True),
        ("const f = a => 'x'", '\ufeffconst f = (a) =>\r\n  ("x");', True),
        ("function f<T>() { if (a) b!.c }", "function f() { if (a) { b.c; } }", True),
        ("class A { private readonly n: T = 1 }", "class A { n = 1; }", True),
        ("const a = <p>\n  one\n  two\n</p>", "const a = <p>one two</p>", True),
        ("const a = <p>one </p>", "const a = <p>one</p>", False),
        ("class A { constructor(private a) {} }", "class A { constructor(a) {} }", False),
        ("const a = (b + c) * d", "const a = b + c * d", False),
        ("const a = b?.c", "const a = b.c", False),
        ("const a = !b", "const a = b", False),
        ("const f = (a = 1) => a", "const f = (a) => a", False),
    ],
)
def test_only_behaviour_is_compared(one, other, is_same):
    assert (GRAMMAR.fingerprint(parsed(one).root) == GRAMMAR.fingerprint(parsed(other).root)) == is_same


@pytest.mark.parametrize(
    "source",
    [
        'const real = await importOriginal<typeof import("./cart")>()',
        'let items: import("./cart").Item[]',
        'const link = <a href="?a=1&b=2">Terms & more &amp; {a && b & c}</a>',
        r"const folder = String.raw`C:\users\xavier`",
        "const Box = styled.div<{ wide: boolean }>`width: 0`",
        'export type * from "./cart"',
        "interface Box<in out T> {}",
        'export { default } from "./a.json" with { type: "json" }',
    ],
)
def test_valid_code_that_the_grammar_refuses_is_read_with_its_own_text(source):
    assert parsed(source).root.text == source.encode()


TESTS = text(r"""
    describe("cart", () => {
      it('isn\'t \u00e9mpty', () => {});
      it("twice", () => {});
      it("twice", () => {});
      it.each([1, 2])("has %i", () => {});
      for (const size of SIZES) it(`fits ${size}`, () => {});
      beforeEach(() => {});
    });
    function check(name) { it(name, () => {}); }
    check("dates");
    (isLinux ? test : test.skip)("links", () => {});
    ruleTester.run("no-foo", rule, {});
""")


def test_one_call_is_one_test_function():
    tests = read_test_file("a.test.js", TESTS.encode()).outline.tests
    assert [(test.name, test.is_certain) for test in tests] == [
        ("cart::isn't émpty", True),
        ("cart::twice", True),
        ("cart::twice #2", True),
        ("cart::has %i", False),
        ("cart::fits ${size}", False),
        ('check("dates")', False),
        ("links", False),
        ('ruleTester.run("no-foo")', False),
    ]


@pytest.mark.parametrize(
    ("name", "lines", "function"),
    [
        ("cart::twice #2", [], "cart::twice #2"),
        ("cart::has 2", [], "cart::has %i"),
        ("cart::fits XL", [], "cart::fits ${size}"),
        ("anything", [9, 10], 'check("dates")'),
        ("cart::unknown", [], None),
    ],
)
def test_a_reported_test_is_traced_to_its_call(name, lines, function):
    found = function_behind(read_test_file("a.test.js", TESTS.encode()), name, lines)
    assert (found and found.name) == function


def test_only_alters_the_tests_that_it_mutes():
    plain, focused = (read_test_file("a.test.js", b"it%s('a', f); it('b', f)" % mark) for mark in (b"", b".only"))
    assert plain.fingerprint(plain.tests["b"]) != focused.fingerprint(focused.tests["b"])


@pytest.mark.parametrize(
    ("source", "instrumented"),
    [
        ("'use client'\nconst f = a => b => ({})", "'use client'\nconst f = a => (#,b => (#,({})))"),
        (
            "function f() { if (a) b // c\nelse if (d) e }",
            "function f() { #;if (a) {#;b} // c\nelse {#;if (d) {#;e}} }",
        ),
        ("function f() { x: for (let i;;) {} }", "function f() { x: for (let i;;) {} ;#;}"),
        ("function f() { switch (a) { case 1: } }", "function f() { #;switch (a) { case 1:#; } }"),
        ("class A extends B { constructor() { super() } }", "class A extends B { constructor() { super();#; } }"),
        ("export function f(a: A)\nexport function f() {}", "export function f(a: A)\nexport function f() {;#;}"),
        ("export const LIMIT = 3", "#;export const LIMIT = 3"),
    ],
)
def test_instrumenting_keeps_the_syntax_and_the_lines(source, instrumented):
    content = instrument("a.ts", source.encode()).content.decode()
    parsed(content, "a.ts")
    assert re.sub(r"globalThis\.__redproof&&globalThis\.__redproof\(\d+\)", "#", content) == instrumented + "\n;#;\n"


def test_loading_a_file_does_not_count_for_the_lines_of_its_functions():
    probes = instrument("a.js", b"const api = {\n  get() {\n    return 1;\n  },\n  put: () => 2,\n};").probes
    assert [probe.lines for probe in probes if not probe.in_function] == [(1, 2, 4, 6), ()]
    assert [probe.lines for probe in probes if probe.in_function] == [(3,), (5,)]
