"""Which statements count as changed, and the variants of each. Nothing is run."""

import ast
import re

import pytest

from redproof.languages.python.changes.difference import find_difference
from redproof.languages.python.variant_files import PythonVariants
from redproof.model.observation import SideName

from support.differences import trees_of
from support.projects import text


def function(*lines, header="def f(a, b):"):
    return "\n".join([header, *(f"    {line}" for line in lines)]) + "\n"


# A new function's one statement, and some of the variants that it must have, and must not have.
FAULTS = {
    "boundary": ("return a >= 10", ["return a > 10", "return True", "return False", "return a >= 11"], []),
    "operand": ("return a and (b or 1)", ["return a", "return (b or 1)", "return a and (b)"], []),
    "implied": ("return a and isinstance(a, b)", ["return a"], ["return isinstance(a, b)"]),
    "choice": ("return 1 if a else 2", ["return 1 if True else 2", "return 1 if False else 2"], []),
    "arithmetic": ("return a - b", ["return a + b", "return None", "return object()"], []),
    "same_type": ("return sorted(a)", ["return []", "return list(a)"], ["return None"]),
    "text": ("return f'{a - b}'", ['return ""'], ["return f'{a + b}'"]),
    "call": ("a.append(b)", ["pass"], []),
    "attribute": ("a.open = False", ["pass", "a.open = True"], []),
    "keyword": ("return a(1, key=b, timeout=5)", ["return a(1, timeout=5)"], ["return a(1, key=b, timeout=6)"]),
    "error": ("raise ValueError('too many: %d' % (a + 1))", ["pass"], ["raise ValueError('too many: %d' % (a - 1))"]),
    "normaliser": ("return a.strip() in b", ["return a in b"], []),
    "clamp": ("return a if a > b else b", ["return a if True else b"], ["return a if a >= b else b"]),
    "accents": ("return 'é' * (a > 1)", ["return 'é' * (a >= 1)"], []),
}
# The base, the head, and the lines of the head that count.
COUNTED = {
    "logging": (function("return a"), function("log.debug('at %s', a + 1)", "assert a", "return b"), [4]),
    "wording": (function("g(a)", "raise E('no way')"), function("g(b)", "raise E('not possible')"), [2]),
    "tuning": (function("g(a, timeout=1)", "return a"), function("g(a, timeout=9)", "return b"), [3]),
    "renamed_local": (function("x = g(a)", "return x"), function("total = g(a)", "return total + 1"), [3]),
    "imports_and_headers": ("", function("import os", "def g():", "    return os.sep", "return g"), [4, 5]),
    "representation": ("", "class A:\n    def __repr__(self):\n        return 'A' + 'B'\n", []),
    "cases": ("", function("match a:", "    case 1 | 2:", "        g()", "    case _:", "        h()"), [3, 4, 6]),
    "nothing_found": ("", function("if a:", "    return b", "return None"), [2, 3, 4]),
    "extracted": (function("return g(a // 3) * b"), function("x = a // 3", "return g(x) * b"), [2, 3]),
    "inlined": (function("x = a // 3", "return g(x) * b"), function("return g(a // 3) * b"), [2]),
    "one_line": ("", function("if a: return b"), [2]),
    "long_statement": ("", function("return [", "    a,", "]"), [2]),
    "no_mutate": ("", function("a += 1  # pragma: no mutate", "return a"), [3]),
    "no_cover": ("", function("if a:", "    return 1", "else:  # pragma: no cover", "    return 2"), [2, 3]),
    "default": (function("return a", header="def f(a=1):"), function("return a", header="def f(a=2):"), [1]),
    "values": ("A = 1\nB = 2\n", "import os\nA = 1\nB = 3\nTIMEOUT = 5\n", [3]),
    "removal": (function("a.close()", "return b"), function("return b"), [2]),
    "out_of_a_loop": (function("for x in a:", "    g(x)", "    b()"), function("for x in a:", "    g(x)", "b()"), [4]),
}
# The base, the head, and the file with the head's first changed statement undone.
UNDONE = {
    "one_of_two": (function("g(1)", "g(2)"), function("g(3)  # why", "g(4)"), function("g(1)  # why", "g(4)")),
    "guard": (function("g(a)"), function("if not b:", "    raise E", "g(a)"), function("pass", "g(a)")),
    "wrapper": (function("g(a)"), function("if b:", "    g(a)"), function("if True:", "    g(a)")),
    "with_its_reader": (function("return a"), function("x = g(b)", "return a * x"), function("pass", "return a")),
    "with_its_binding": (
        function("x = g(a)", "return x + 1"),
        function("return a + 2"),
        function("x = g(a)", "return x + 1"),
    ),
    "with_its_import": (
        "import os\n" + function("return os.sep"),
        function("return a"),
        "import os\n" + function("return os.sep"),
    ),
    "handler": (
        function("try:", "    g(a)", "except KeyError:", "    return 1"),
        function("try:", "    g(a)", "except LookupError:", "    return 1"),
        function("try:", "    g(a)", "except KeyError:", "    return 1"),
    ),
    "order": (function("g(a)", "h(b)"), function("h(b)", "g(a)"), function("pass", "g(a)", "h(b)")),
}
HARMFUL = """
    import shutil
    from subprocess import run

    SUFFIX = ".tmp"

    def is_old(path):
        return path.age > 3

    def tidy(folder, dry_run):
        count = 1
        if dry_run:
            return 0
        path = folder / SUFFIX
        if is_old(path):
            shutil.rmtree(path)
        return count

    def nightly(folder):
        tidy(folder, False)

    def show(name):
        run(["cat", name])

    def harmless(items):
        items.remove(1)
"""
LINKED = """
    class Link:
        def unlink(self):
            self.previous.next = self.next

    def expire(link):
        link.unlink()
"""
WRAPPED = """
    class Upload:
        def unlink(self):
            self.path.unlink()

    def expire(upload):
        upload.unlink()
"""
COUNTING = "def {}(a, b):\n    a.hit()\n    total = a.first(b) + a.second(b) + a.third(b)\n    return total * 2\n"
SAVED_AS = {
    "bom": b"\xef\xbb\xbfA = '\xc3\xa9' * (1 > 2)\n",
    "crlf": b"B = 1\r\nA = '\xc3\xa9' * (1 > 2)\r\n",
    "latin": b"# coding: latin-1\nA = '\xe9' * (1 > 2)",
}
COMMENTED = (
    "# top\nclass A:\n    # kept\n    def f(self):\n        return {}\n\n    def g(self):  # too\n        pass\n"
)


@pytest.fixture(scope="module")
def read(new_project):
    """Each changed statement of a file, with the content of that file in each of its variants."""
    pairs = {name: ("", function(line)) for name, (line, *_) in FAULTS.items()}
    pairs |= {name: (old, new) for name, (old, new, _) in (COUNTED | UNDONE).items()}
    pairs |= {name: ("", content) for name, content in SAVED_AS.items()}
    pairs |= {
        "copied": (
            COUNTING.format("count"),
            COUNTING.format("tally") + COUNTING.format("plain").replace("    a.hit()\n", ""),
        )
    }
    pairs |= {"linked": ("", LINKED), "wrapped": ("", WRAPPED)}
    pairs |= {"harmful": ("", HARMFUL), "commented": (COMMENTED.format(1), COMMENTED.format(2))}
    base, head = ({f"post/{name}.py": pair[side] for name, pair in pairs.items()} for side in (0, 1))
    with trees_of(new_project().change(base | {"post/__init__.py": ""}, head)) as trees:
        yield Reading(trees)


class Reading:
    def __init__(self, trees):
        self.head, self.difference = trees.head, find_difference(trees)
        self.variants = PythonVariants(trees, self.difference)

    def changes(self, name):
        return [change for change in self.difference.changes if change.path == f"post/{name}.py"]

    def statements(self, name):
        return [statement for change in self.changes(name) for statement in self.variants.statements(change)]

    def contents(self, statement):
        variants = self.variants.variants_of(statement)
        return [variant.contents(self.head.read)[statement.path] for variant in variants]


@pytest.mark.parametrize("name", FAULTS)
def test_faults(read, name):
    _, wanted, unwanted = FAULTS[name]
    [statement] = read.statements(name)
    lines = {content.decode().splitlines()[1].strip() for content in read.contents(statement)}
    assert set(wanted) <= lines and lines.isdisjoint(unwanted)


@pytest.mark.parametrize(("name", "place", "fault"), [("cases", 0, b"case 1 | 3:"), ("nothing_found", 2, b"object()")])
def test_faults_that_need_more_than_one_line(read, name, place, fault):
    assert any(fault in content for content in read.contents(read.statements(name)[place]))


@pytest.mark.parametrize("name", ["extracted", "inlined"])
def test_a_variable_for_the_same_expression_is_not_undone(read, name):
    variants = (variant for statement in read.statements(name) for variant in read.variants.variants_of(statement))
    assert {variant.kind for variant in variants} == {"mutant"}


def test_no_fault_asks_for_a_test_of_an_exempt_branch(read):
    [forced] = read.contents(read.statements("no_cover")[0])
    assert b"if False:" in forced


def test_a_second_function_made_from_a_removed_one_is_new_code(read):
    assert [statement.line for statement in read.statements("copied")] == [6, 7]
    assert {variant.kind for one in read.statements("copied") for variant in read.variants.variants_of(one)} == {
        "mutant"
    }


@pytest.mark.parametrize("name", COUNTED)
def test_the_statements_that_count(read, name):
    assert [statement.line for statement in read.statements(name)] == COUNTED[name][2]


@pytest.mark.parametrize("name", UNDONE)
def test_undoing_comes_first(read, name):
    assert read.contents(read.statements(name)[0])[0].decode() == UNDONE[name][2]


@pytest.mark.parametrize("name", [*FAULTS, *COUNTED, *UNDONE, "harmful"])
def test_every_variant_parses_and_differs(read, name):
    for statement in read.statements(name):
        original = ast.dump(ast.parse(read.head.read(statement.path)))
        assert original not in [ast.dump(ast.parse(content)) for content in read.contents(statement)]


@pytest.mark.parametrize("name", SAVED_AS)
def test_a_variant_keeps_every_other_byte(read, name):
    assert read.contents(read.statements(name)[-1])[0] == SAVED_AS[name].replace(b">", b">=")


def test_what_steers_a_harmful_call_is_marked(read):
    lines = text(HARMFUL).splitlines()
    safe = [
        lines[statement.line - 1].strip()
        for statement in read.statements("harmful")
        if not any(variant.may_do_harm for variant in read.variants.variants_of(statement))
    ]
    assert safe == ["count = 1", "return count", "items.remove(1)"]


@pytest.mark.parametrize(("name", "is_harmful"), [("linked", False), ("wrapped", True)])
def test_a_modules_own_unlink_is_judged_by_what_it_does(read, name, is_harmful):
    variants = (variant for statement in read.statements(name) for variant in read.variants.variants_of(statement))
    assert {variant.may_do_harm for variant in variants} == {is_harmful}


def test_a_guard_of_a_harmful_call_is_not_stubbed_out_alone(read):
    marks = {change.name: next(read.variants.undone(change, False)).may_do_harm for change in read.changes("harmful")}
    assert [name for name, may_do_harm in marks.items() if may_do_harm] == ["<module>", "is_old"]


def test_added_pragmas_are_listed(read):
    [pragma] = read.variants.added_pragmas(read.changes("no_cover")[0])
    assert (pragma.line, pragma.text) == (4, "# pragma: no cover")


def test_stubs_keep_the_comments_around_them(read):
    stubbed = read.variants.stubs(SideName.STUBS).contents(read.head.read)["post/commented.py"]
    assert "return 1" in stubbed.decode() and re.findall("#.*", stubbed.decode()) == ["# top", "# kept", "# too"]
