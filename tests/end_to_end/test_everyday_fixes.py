"""Ordinary fixes and features, in the shapes that real code has. Each must be proven, and block nothing."""

import pytest

from support.scenarios import Scenario, files_of


def fix(old, new, *lines):
    test = "import pytest\nimport post.it as it\ndef test_it():\n" + "".join(f"    {line}\n" for line in lines)
    return Scenario(old, new, test, "witness")


def grown(old, more, *lines):
    return fix(old, old + more, *lines)


SCENARIOS = {
    "missing_constant": grown("def cap():\n    return CEILING\n", "CEILING = 9\n", "assert it.cap() == 9"),
    "missing_argument": fix(
        "def add(a, b):\n    return a + b\ndef total():\n    return add(1)\n",
        "def add(a, b=0):\n    return a + b\ndef total():\n    return add(1)\n",
        "assert it.total() == 1",
    ),
    "caller_updated": fix(
        "def tax(a):\n    return a\ndef gross():\n    return tax(1)\n",
        "def tax(a, rate):\n    return a * rate\ndef gross():\n    return tax(1, 2)\n",
        "assert it.gross() == 2 == it.tax(1, 2)",
    ),
    "unbound_local": fix(
        "def last(xs):\n    for x in xs:\n        pass\n    return x\n",
        "def last(xs):\n    x = None\n    for x in xs:\n        pass\n    return x\n",
        "assert it.last([]) is None",
    ),
    "endless_recursion": fix(
        "def down(n):\n    return down(n - 1)\n",
        "def down(n):\n    return n and down(n - 1)\n",
        "assert it.down(2) == 0",
    ),
    "another_exception": fix(
        "def get():\n    raise KeyError\n",
        "def get():\n    raise ValueError\n",
        "with pytest.raises(ValueError):",
        "    it.get()",
    ),
    "equality": grown(
        "class Pin:\n    n = 1\n",
        "    def __eq__(self, other):\n        return self.n == other.n\n",
        "assert it.Pin() == it.Pin()",
    ),
    "classmethod": grown(
        "class Crate:\n    n = 1\n",
        "    @classmethod\n    def empty(cls):\n        return cls()\n",
        "assert it.Crate.empty().n == 1",
    ),
    "setter": grown(
        "class Dial:\n    _n = 0\n    @property\n    def n(self):\n        return self._n\n",
        "    @n.setter\n    def n(self, value):\n        self._n = value\n",
        "dial = it.Dial()",
        "dial.n = 2",
        "assert dial.n == 2",
    ),
    "new_attribute": fix(
        "class Cart:\n    def __init__(self):\n        self.a = 1\n",
        "class Cart:\n    def __init__(self):\n        self.a = 1\n        self.axles = 2\n",
        "assert it.Cart().axles == 2",
    ),
    "context_manager": grown(
        "import contextlib\n",
        "@contextlib.contextmanager\ndef opened(log):\n    yield\n    log.append('shut')\n",
        "log = []",
        "with it.opened(log):",
        "    pass",
        "assert log == ['shut']",
    ),
    "decorator": grown(
        "",
        "def doubled(f):\n    return lambda: 2 * f()\n",
        "@it.doubled",
        "def three():",
        "    return 3",
        "assert three() == 6",
    ),
    "async_generator": grown(
        "",
        "async def ticks():\n    yield 1\n",
        "import asyncio",
        "async def gather():",
        "    return [n async for n in it.ticks()]",
        "assert asyncio.run(gather()) == [1]",
    ),
    "dataclass_with_a_method": grown(
        "import dataclasses\n",
        "@dataclasses.dataclass\nclass Size:\n    w: int\n    def area(self):\n        return self.w ** 2\n",
        "assert it.Size(3).area() == 9",
    ),
    "enum_member": grown(
        "import enum\nclass Rate(enum.Enum):\n    LOW = 1\n", "    HIGH = 2\n", "assert it.Rate(2).name == 'HIGH'"
    ),
    "registry_entry": grown(
        "KINDS = {}\ndef kind(f):\n    KINDS[f.__name__] = f\n    return f\n",
        "@kind\ndef tube():\n    return 'round'\n",
        "assert it.KINDS['tube']() == 'round'",
    ),
    "cached": fix(
        "def fetch():\n    return []\n",
        "import functools\n@functools.cache\ndef fetch():\n    return []\n",
        "assert it.fetch() is it.fetch()",
    ),
    "subclass_of_a_new_base": grown(
        "",
        "class Job:\n    def run(self):\n        return self.step() + 1\n",
        "class Mine(it.Job):",
        "    def step(self):",
        "        return 1",
        "assert Mine().run() == 2",
    ),
    "printed": grown(
        "",
        "def greet():\n    print('hi')\n",
        "import contextlib, io",
        "with contextlib.redirect_stdout(io.StringIO()) as out:",
        "    it.greet()",
        "assert out.getvalue() == 'hi\\n'",
    ),
    "sorts_in_place": grown(
        "", "def order(xs):\n    xs.sort()\n", "xs = [2, 1]", "it.order(xs)", "assert xs == [1, 2]"
    ),
    "one_liner_with_accents": grown("", "def é(ü='ß'): return ü * 2  # ñ\n", "assert it.é() == 'ßß'"),
    "tabs": grown("class T:\n\tn = 1\n", "\tdef more(self):\n\t\treturn 2\n", "assert it.T().more() == 2"),
}


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(*files_of(SCENARIOS)).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", SCENARIOS)
def test_is_a_witness(trace, name):
    row = trace.test(f"tests/test_{name}.py::test_it")
    assert row["result"] == "witness", (row["result"], row["reason"], row["detail"])


def test_nothing_blocks(trace):
    assert (trace["verdict"], trace.blocking) == ("proven", set())
