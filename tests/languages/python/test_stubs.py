"""New code is proven against stubs: the change undone, its names kept."""

import pytest

from support.scenarios import Scenario, files_of, outcome_in

ASSERTS, CRASHES, IDLE = "witness assertion stubs", "witness crash stubs", "passes_on_both"
MISSING_API, MISSES_CHANGE = "inconclusive missing_api", "inconclusive misses_change"


def case(names, *lines):
    return f"import pytest\nfrom post.it import {names}\n\ndef test_it():\n" + "".join(f"    {x}\n" for x in lines)


def added(source, test, expected):
    return Scenario("", source, test, expected)


CRATE = "class Crate:\n    def __init__(self):\n        self.items = []\n    def load(self):\n        return 1 + 2\n"
CRATE_FIXTURE = """\
import pytest, post.it
@pytest.fixture
def crate():
    made = post.it.Crate()
    made.items.append(3)
    return made
def test_it(crate):
"""
SHAPES = {
    "value": added("def stamp():\n    return 85\n", case("stamp", "assert stamp() == 85"), ASSERTS),
    "none": added("def lost():\n    return {}.get(1)\n", case("lost", "assert lost() is None"), ASSERTS),
    "falsy": added("def late():\n    return 1 > 2\n", case("late", "assert not late()"), ASSERTS),
    "raises": added(
        "def refuse():\n    raise ValueError\n",
        case("refuse", "with pytest.raises(ValueError):", "    refuse()"),
        ASSERTS,
    ),
    "generator": added("def stops():\n    yield 1\n", case("stops", "assert list(stops()) == [1]"), ASSERTS),
    "generator_drained": added("def legs():\n    yield 1\n", case("legs", "list(legs())", "assert legs"), IDLE),
    "coroutine": added(
        "async def ping():\n    return 1\n", case("ping", "import asyncio", "assert asyncio.run(ping()) == 1"), ASSERTS
    ),
    "coroutine_awaited": added(
        "async def wake():\n    return 1\n", case("wake", "import asyncio", "asyncio.run(wake())", "assert wake"), IDLE
    ),
    "property": Scenario(
        "class Box:\n    side = 2\n",
        "class Box:\n    side = 2\n    @property\n    def volume(self):\n        return self.side ** 3\n",
        case("Box", "assert Box().volume == 8"),
        ASSERTS,
    ),
    "constructor": added(
        "class Van:\n    def __init__(self):\n        self.load = 0\n", case("Van", "assert Van().load == 0"), CRASHES
    ),
    "constructed": added(
        "class Bike:\n    def __init__(self):\n        self.bell = 1\n",
        case("Bike", "assert isinstance(Bike(), Bike)"),
        IDLE,
    ),
    "context_manager_entered": added(
        "import contextlib\n@contextlib.contextmanager\ndef depot():\n    yield 1\n",
        case("depot", "with depot():", "    assert 1 + 1 == 2"),
        IDLE,
    ),
    "result_used_then_checked": added(
        "def route():\n    return ['a']\n", case("route", "first = route()[0]", "assert first == 'a'"), CRASHES
    ),
    "result_used_never_checked": added("def path():\n    return ['a']\n", case("path", "path()[0]"), IDLE),
    "checked_before_use": added("def way():\n    return ['a']\n", case("way", "assert way", "way()[0]"), IDLE),
    "mock_assert": added(
        "def notify(send):\n    send('hi')\n",
        case("notify", "from unittest import mock", "send = mock.Mock()", "notify(send)", "send.assert_called_once()"),
        ASSERTS,
    ),
    "only_imported": added("def sort():\n    return 1\n", case("sort", "assert sort is not None"), IDLE),
    "only_its_docstring": added('def doc():\n    "Hi"\n    return 1\n', case("doc", "assert doc.__doc__"), IDLE),
    "compared_with_itself": added("def one():\n    return 1\n", case("one", "assert one() == one()"), IDLE),
    "swallowed_check": added(
        "def two():\n    return [2]\n",
        case("two", "x = two()[0]", "try:", "    assert x == 3", "except AssertionError:", "    pass"),
        IDLE,
    ),
    "new_module": Scenario(None, "def zone():\n    return 3\n", case("zone", "assert zone() == 3"), ASSERTS),
    "imported_in_the_test": added(
        "def hub():\n    return 3\n", "def test_it():\n    from post.it import hub\n    assert hub() == 3\n", ASSERTS
    ),
    "import_failure_turned_into_a_red": added(
        "def dock():\n    return 3\n",
        "import pytest\ndef test_it():\n    try:\n        from post.it import dock\n"
        "    except ImportError:\n        pytest.fail('missing')\n    dock()\n",
        IDLE,
    ),
    "import_failure_kept_in_a_flag": added(
        "def pier():\n    return 3\n",
        "try:\n    from post.it import pier\nexcept ImportError:\n    pier = None\n"
        "def test_it():\n    assert pier is not None\n    pier()\n",
        IDLE,
    ),
    "asks_hasattr": added(
        "def quay():\n    return 3\n",
        "import post.it\ndef test_it():\n    assert hasattr(post.it, 'quay')\n",
        MISSES_CHANGE,
    ),
    "used_in_a_fixture": added(
        "def tariff():\n    return 3\n",
        "import pytest, post.it\n@pytest.fixture\ndef price():\n    return post.it.tariff()\n"
        "def test_it(price):\n    assert price == 3\n",
        ASSERTS,
    ),
    "a_call_that_sounds_like_a_check": added(
        "class Till:\n    def checkout(self): ...\n    def verify_sum(self): ...\ndef till():\n    return Till()\n",
        case("till", "own = till()", "own.checkout()", "own.verify_sum()"),
        IDLE,
    ),
    "checked_by_an_imported_helper": added(
        "def lanes():\n    return [1]\n", "from helpers import same\n" + case("lanes", "same(lanes()[0], 1)"), CRASHES
    ),
    "filled_in_a_fixture": added(CRATE, CRATE_FIXTURE + "    assert crate.load() == 3\n", ASSERTS),
    "filled_in_a_fixture_and_never_called": added(
        CRATE, CRATE_FIXTURE + "    assert crate.items == [3]\n", MISSING_API
    ),
    "value_beside_a_function": added(
        "import re\nZIP = re.compile('[0-9]+')\ndef idle(): ...\n", case("ZIP", "assert ZIP.match('1')"), CRASHES
    ),
    "member_of_an_int_enum": Scenario(
        "import enum\nclass Class(enum.IntEnum):\n    FIRST = 1\n",
        "import enum\nclass Class(enum.IntEnum):\n    FIRST = 1\n    SECOND = 2\n",
        case("Class", "assert Class.SECOND == 2"),
        ASSERTS,
    ),
    "value_as_any_input": added("SPARE = 4\n", case("SPARE", "assert SPARE * 2 == SPARE + SPARE"), IDLE),
    "first_constructor": Scenario(
        "class Bin:\n    n = 1\n",
        "class Bin:\n    n = 1\n    def __init__(self, k=0):\n        self.kept = k\n",
        case("Bin", "assert Bin(2).kept == 2"),
        CRASHES,
    ),
    "keyword_kept_as_an_attribute": Scenario(
        "class Tray:\n    def __init__(self):\n        self.n = 1\n",
        "class Tray:\n    def __init__(self, depth=0):\n        self.n = 1\n        self.depth = depth\n",
        case("Tray", "assert Tray(depth=2).depth == 2"),
        CRASHES,
    ),
    "allocator": added(
        "class Code(str):\n    def __new__(cls, s):\n        return super().__new__(cls, s.upper())\n",
        case("Code", "assert Code('a') == 'A'"),
        ASSERTS,
    ),
    "attribute_hook": added(
        "class Sealed:\n    def __setattr__(self, name, value):\n        raise TypeError\n",
        case("Sealed", "with pytest.raises(TypeError):", "    Sealed().x = 1"),
        ASSERTS,
    ),
    "patched_away": added(
        "def scan():\n    return 3\n",
        "import post.it\ndef test_it(monkeypatch):\n    monkeypatch.setattr(post.it, 'scan', lambda: 4)\n"
        "    assert post.it.scan() == 4\n",
        IDLE,
    ),
}

FIELDS = (
    "from dataclasses import dataclass\n@dataclass\nclass Home:\n    street: str\n{}@dataclass\nclass Flat(Home): ...\n"
)
UNDOING = {
    "new_keyword": Scenario(
        "def cost(kilos):\n    return kilos\n",
        "def cost(kilos, *, express=False):\n    return kilos * (1 + express)\n",
        case("cost", "assert cost(2, express=True) == 4"),
        ASSERTS,
    ),
    "new_positional_unchecked": Scenario(
        "def fare(kilos):\n    return kilos\n",
        "def fare(kilos, extra=0):\n    return kilos + extra\n",
        case("fare", "assert fare(2, 0) == 2"),
        IDLE,
    ),
    "new_keyword_through_kwargs": Scenario(
        "def inner(a):\n    return a\ndef outer(**options):\n    return inner(**options)\n",
        "def inner(a, b=0):\n    return a + b\ndef outer(**options):\n    return inner(**options)\n",
        case("outer", "assert outer(a=1, b=0) == 1"),
        IDLE,
    ),
    "decorator_factory_given_a_function": Scenario(
        "",
        "def logged(write):\n    return lambda f: write(f) or f\n",
        case("logged", "@logged(print)", "def own():", "    return 1", "assert own() == 1"),
        IDLE,
    ),
    "parameter_put_in_front": Scenario(
        "def less(a, b):\n    return a - b\ndef net(a):\n    return less(a, 1)\n",
        "def less(log, a, b):\n    return a - b\ndef net(log, a):\n    return less(log, a, 1)\n",
        case("net", "assert net([], 3) == 2"),
        IDLE,
    ),
    "parameter_put_in_front_and_used": Scenario(
        "def less(a, b):\n    return a - b\ndef net(a):\n    return less(a, 1)\n",
        "def less(tare, a, b):\n    return a - b - tare\ndef net(tare, a):\n    return less(tare, a, 1)\n",
        case("net", "assert net(2, 3) == 0"),
        ASSERTS,
    ),
    "renamed": Scenario(
        "def girth(w, h):\n    return 2 * (w + h)\n",
        "def perimeter(w, h):\n    return 2 * (w + h)\n",
        case("perimeter", "assert perimeter(1, 2) == 6"),
        IDLE,
    ),
    "renamed_and_fixed": Scenario(
        "def bulky(w, h, d):\n    size = w * h * d\n    limit = 100\n    return size > limit\n",
        "def oversize(w, h, d):\n    size = w * h * d\n    limit = 100\n    return size >= limit\n",
        case("oversize", "assert oversize(1, 10, 10)"),
        ASSERTS,
    ),
    "renamed_and_fixed_elsewhere": Scenario(
        "def cheap(a, b):\n    total = a + b + 7\n    cap = 50\n    return total < cap\n",
        "def bargain(a, b):\n    total = a + b + 7\n    cap = 50\n    return total <= cap\n",
        case("bargain", "assert bargain(1, 1) is True"),
        IDLE,
    ),
    "renamed_recursive": Scenario(
        "def fact(n):\n    return n * fact(n - 1) if n else 1\n",
        "def factorial(n):\n    return n * factorial(n - 1) if n else 1\n",
        case("factorial", "assert factorial(3) == 6"),
        IDLE,
    ),
    "renamed_parameter": Scenario(
        "def grams(kg):\n    return kg * 1000\n",
        "def grams(kilograms):\n    return kilograms * 1000\n",
        case("grams", "assert grams(kilograms=2) == 2000"),
        IDLE,
    ),
    "swapped_parameters": Scenario(
        "def net(gross, tare):\n    return gross - tare\n",
        "def net(*, tare, gross, unit=1):\n    return gross - tare\n",
        case("net", "assert net(gross=5, tare=1, unit=1) == 4"),
        IDLE,
    ),
    "renamed_class": Scenario(
        "class Sack:\n    def __init__(self):\n        self.n = 4\n    def size(self):\n        return self.n\n",
        "class Bag:\n    def __init__(self):\n        self.n = 4\n    def size(self):\n        return self.n\n",
        case("Bag", "assert Bag().size() == 4"),
        IDLE,
    ),
    "renamed_attribute": Scenario(
        "class Tag:\n    def __init__(self):\n        self.txt = 'x'\n",
        "class Tag:\n    def __init__(self):\n        self.wording = 'x'\n",
        case("Tag", "Tag().wording"),
        MISSING_API,
    ),
    "renamed_constant": Scenario(
        "MAXKG = 31\n", "MOST_KILOS = 31\n", case("MOST_KILOS", "assert MOST_KILOS == 31"), IDLE
    ),
    "method_pulled_up": Scenario(
        "class Lorry:\n    def wheels(self):\n        return 2 * 3\n",
        "class Vehicle:\n    def wheels(self):\n        return 2 * 3\nclass Lorry(Vehicle):\n    pass\n",
        case("Lorry, Vehicle", "assert Lorry().wheels() == 6"),
        IDLE,
    ),
    "moved_from": Scenario("def postcode(s):\n    return s.strip().upper()\n", "", None, None),
    "moved_to": Scenario(
        None, "def postcode(s):\n    return s.strip().upper()\n", case("postcode", "assert postcode(' a') == 'A'"), IDLE
    ),
    "removed_helper": Scenario(
        "def _twice(x):\n    return 2 * x\ndef toll(x):\n    return _twice(x)\n",
        "def toll(x):\n    return x + x\ndef unused():\n    print('unrelated', end='')\n",
        case("toll, unused", "assert toll(2) == 4"),
        IDLE,
    ),
    "removed_import": Scenario(
        "import math\ndef whole(x):\n    return math.floor(x)\n",
        "def whole(x):\n    return int(x // 1)\ndef spare():\n    return 'spare'\n",
        case("whole, spare", "assert whole(2.5) == 2"),
        IDLE,
    ),
    "constant_changed_its_type": Scenario(
        "BANDS = [1, 2]\ndef top():\n    return BANDS[-1]\n",
        "BANDS = {'top': 2}\ndef top():\n    return BANDS['top']\ndef extra():\n    return 'extra'\n",
        case("top, extra", "assert top() == 2"),
        IDLE,
    ),
    "new_decorator_on_old_code": Scenario(
        "def label():\n    return 'x'\n",
        "def traced(f):\n    return f\n@traced\ndef label():\n    return 'x'\n",
        case("label, traced", "assert label() == 'x'"),
        IDLE,
    ),
    "new_helper_makes_an_old_value": Scenario(
        "TABLE = {'a': 1}\n",
        "def make_table():\n    return {'a': 1}\nTABLE = make_table()\n",
        case("TABLE, make_table", "assert TABLE == {'a': 1}"),
        IDLE,
    ),
    "new_override_that_only_delegates": Scenario(
        "class A:\n    def f(self):\n        return 1\nclass B(A):\n    pass\n",
        "class A:\n    def f(self):\n        return 1\nclass B(A):\n    def f(self):\n        return super().f()\n"
        "def novel():\n    return 'novel'\n",
        case("B, novel", "assert B().f() == 1"),
        IDLE,
    ),
    "new_exception_raised": Scenario(
        "def accept(n):\n    return n\n",
        "class TooBig(Exception):\n    pass\ndef accept(n):\n    if n > 9:\n        raise TooBig\n    return n\n",
        case("accept, TooBig", "with pytest.raises(TooBig):", "    accept(10)"),
        ASSERTS,
    ),
    "new_dataclass_field_only_passed": Scenario(
        "import dataclasses\n@dataclasses.dataclass\nclass Letter:\n    to: str\n",
        "import dataclasses\n@dataclasses.dataclass\nclass Letter:\n    to: str\n    sender: str = ''\n",
        case("Letter", "Letter('a', sender='b')"),
        IDLE,
    ),
    "inherited_field_only_passed": Scenario(
        FIELDS.format(""), FIELDS.format("    floor: int = 0\n"), case("Flat", "Flat('a', 2)"), IDLE
    ),
    "constant_taken_out": Scenario(
        "def fits(cm):\n    return cm < 60\n",
        "LONGEST = 60\ndef fits(cm):\n    return cm < LONGEST\n",
        case("LONGEST", "assert LONGEST - 1 == 59"),
        IDLE,
    ),
    "new_enum_member_only_named": Scenario(
        "import enum\nclass Speed(enum.Enum):\n    SLOW = 1\n",
        "import enum\nclass Speed(enum.Enum):\n    SLOW = 1\n    FAST = 2\n",
        case("Speed", "Speed.FAST"),
        IDLE,
    ),
    "new_special_method_only_called": Scenario(
        "class Pile:\n    pass\n",
        "class Pile:\n    def __len__(self):\n        return 3\n",
        case("Pile", "len(Pile())"),
        IDLE,
    ),
}


@pytest.fixture(scope="module")
def shapes(new_project):
    base, head = files_of(SHAPES)
    base["tests/helpers.py"] = "def same(one, other):\n    assert one == other\n"
    return new_project().change(base, head).check("--quick", "--repeat", "2")


@pytest.fixture(scope="module")
def undoing(new_project):
    return new_project().change(*files_of(UNDOING)).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", SHAPES)
def test_new_code(shapes, name):
    assert outcome_in(shapes, name) == SHAPES[name].expected


@pytest.mark.parametrize("name", [name for name in UNDOING if UNDOING[name].test])
def test_old_code_under_new_names(undoing, name):
    assert outcome_in(undoing, name) == UNDOING[name].expected


def test_a_conftest_that_needs_the_new_code(project):
    head = {
        "post/zones.py": "def zone_of(code):\n    return code[0]\n",
        "tests/conftest.py": "import pytest\nfrom post.zones import zone_of\n"
        "@pytest.fixture\ndef zone():\n    return zone_of('N1')\n",
        "tests/test_zones.py": "def test_zone(zone):\n    assert zone == 'N'\n",
    }
    done = project.change({"post/__init__.py": ""}, head).run("check", "old..new", "--python", project.python)
    assert done.stdout.startswith("PROVEN")
    assert "stubbed out" in done.stdout


def test_the_first_code_of_a_project(project):
    head = {
        "src/post/__init__.py": "from post.zones import zone_of\n",
        "src/post/zones.py": "def zone_of(code):\n    return code[0]\n",
        "tests/test_zones.py": "import post\ndef test_zone():\n    assert post.zone_of('N1') == 'N'\n",
    }
    trace = project.change({"README.md": "Post\n"}, head).check()
    assert trace.outcome("test_zone") == ASSERTS
    assert trace.change("zone_of")["status"] == "pinned"
