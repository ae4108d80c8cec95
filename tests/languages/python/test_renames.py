"""A thing that is only renamed or moved is one thing on the stubbed side, and proves nothing."""

import pytest

from support.parcels import BASE, FIX
from support.scenarios import Scenario, files_of, outcome_in

IDLE, CAUGHT = "passes_on_both", "witness assertion stubs"


def checking(*lines, imports=""):
    body = "".join(f"    {line}\n" for line in lines)
    return f"import pytest, post.it as it\n{imports}\ndef test_it(monkeypatch):\n{body}"


def renamed(source, old, new, *lines):
    return Scenario(source, source.replace(old, new), checking(*lines), IDLE)


def other(old, new):
    """A module that takes part in the scenario before it."""
    return Scenario(old, new, None, None)


STOPS = "STOPS = ['a']\nSTOPS.append('b')\n"
DISPATCH = (
    "import functools\nshow = functools.singledispatch(str)\n{}@show.register\ndef _(x: int):\n    return 'int'\n"
)
SCENARIOS = {
    "patched_helper": renamed(
        "def _ask():\n    return 'real'\ndef shout():\n    return f'{_ask()}!'\n",
        "_ask",
        "_enquire",
        "monkeypatch.setattr(it, '_enquire', lambda: 'x')",
        "assert it.shout() == 'x!'",
    ),
    "patched_constant": renamed(
        "CAP = 5\ndef fits(n):\n    return n < CAP\n",
        "CAP",
        "CEILING",
        "monkeypatch.setattr(it, 'CEILING', 1)",
        "assert not it.fits(2)",
    ),
    "registry": renamed(
        "_SEEN = {}\ndef note(key):\n    _SEEN[key] = 1\n",
        "_SEEN",
        "NOTED",
        "it.note('a')",
        "assert it.NOTED == {'a': 1}",
    ),
    "field": renamed(
        "import dataclasses\n@dataclasses.dataclass\nclass Tag:\n    txt: str\n    def loud(self):\n"
        "        return self.txt.upper()\n",
        "txt",
        "wording",
        "assert it.Tag(wording='x').loud() == 'X'",
    ),
    "override": renamed(
        "class A:\n    def hop(self):\n        return 11\nclass B(A):\n    def hop(self):\n        return 12\n",
        "hop",
        "leap",
        "assert it.B().leap() == 12",
    ),
    "method_named_like_a_dicts": Scenario(
        "class Shelf:\n    def get(self, key):\n        return {'a': 7}.get(key)\n"
        "    def first(self):\n        return self.get('a')\n",
        "class Shelf:\n    def pick(self, key):\n        return {'a': 7}.get(key)\n"
        "    def first(self):\n        return self.pick('a')\n",
        checking("assert it.Shelf().pick('a') == 7", "it.Shelf.pick = lambda *_: 8", "assert it.Shelf().first() == 8"),
        IDLE,
    ),
    "parameters_too": Scenario(
        "def calc(p, q):\n    return p * q\n",
        "def line_total(price, count):\n    return price * count\n",
        checking("assert it.line_total(2, 3) == 6"),
        IDLE,
    ),
    "exception_with_an_alias": Scenario(
        "class Lost(Exception): ...\ndef find():\n    raise Lost\n",
        "class LostError(Exception): ...\nLost = LostError\ndef find():\n    raise LostError\n",
        checking("with pytest.raises(it.LostError):", "    it.find()"),
        IDLE,
    ),
    "exception_moved": Scenario(
        "class Torn(KeyError): ...\ndef unwrap():\n    raise Torn\n",
        "from . import errors\ndef unwrap():\n    raise errors.Torn\n",
        checking("with pytest.raises(Torn):", "    it.unwrap()", imports="from post.errors import Torn"),
        IDLE,
    ),
    "exception_moved_with_its_raise": Scenario(
        "class Wet(OSError): ...\ndef dry():\n    raise Wet('rain')\n",
        "from .errors import soak\ndef dry():\n    soak('rain')\n",
        checking("with pytest.raises(Wet):", "    it.dry()", imports="from post.errors import Wet"),
        IDLE,
    ),
    "errors": other(None, "class Torn(KeyError): ...\nclass Wet(OSError): ...\ndef soak(why):\n    raise Wet(why)\n"),
    "patched_module": Scenario(
        "from . import wire\ndef status():\n    return wire.poll().upper()\n",
        "from . import radio\ndef status():\n    return radio.poll().upper()\n",
        checking("monkeypatch.setattr('post.radio.poll', lambda: 'x')", "assert it.status() == 'X'"),
        IDLE,
    ),
    "wire": other("def poll():\n    return 'polled'\n", None),
    "radio": other(None, "def poll():\n    return 'polled'\n"),
    "enum_moved": Scenario(
        None, "import enum\nclass Size(enum.Enum):\n    S = 1\n", checking("assert it.Size.S.value == 1"), IDLE
    ),
    "sizes": other("import enum\nclass Size(enum.Enum):\n    S = 1\n", None),
    "moved_and_fixed": Scenario(
        None, "DAILY = 3\ndef rent(days):\n    return days * DAILY\n", checking("assert it.rent(2) == 6"), CAUGHT
    ),
    "rents": other("DAILY = 2\ndef rent(days):\n    return days * DAILY\n", None),
    "constant_renamed_and_fixed": Scenario(
        "TOLL = 2\ndef due(n):\n    return n * TOLL\n",
        "TOLL_CENTS = 200\ndef due(n):\n    return n * TOLL_CENTS\n",
        checking("assert it.TOLL_CENTS and it.due(1) == 200"),
        CAUGHT,
    ),
    "import_alias": renamed(
        "import time as t_\ndef now():\n    return t_.time()\n",
        "t_",
        "clock",
        "monkeypatch.setattr(it, 'clock', type('Still', (), {'time': int}))",
        "assert it.now() == 0",
    ),
    "keyword_only": renamed(
        "def trim(x, *, hard=False):\n    return x if hard else 0\n", "hard", "exact", "assert it.trim(2, exact=1) == 2"
    ),
    "parameter_behind_a_new_one": Scenario(
        "def scale(x, n=1):\n    return x * n\n",
        "def scale(x, label=None, times=1):\n    return x * times\n",
        checking("assert it.scale(2, times=3) == 6"),
        IDLE,
    ),
    "parameter_and_a_fix": Scenario(
        "def bump(n):\n    return n + 1\ndef bumped(x):\n    return bump(n=x)\n",
        "def bump(count):\n    return count + 2\ndef bumped(x):\n    return bump(count=x)\n",
        checking("assert it.bump(count=1) == 3 == it.bumped(1)"),
        CAUGHT,
    ),
    "attribute": renamed(
        "class Log:\n    def __init__(self):\n        self._rows = [1]\n", "_rows", "entries", "assert it.Log().entries"
    ),
    "attribute_set": renamed(
        "class Sign:\n    def __init__(self):\n        self.cap = 'x'\n    def show(self):\n        return self.cap\n",
        "cap",
        "heading",
        "sign = it.Sign()",
        "sign.heading = 'y'",
        "assert sign.show() == 'y'",
    ),
    "namesake_one": Scenario(None, "def load():\n    return 'one'\n", checking("assert it.load() == 'one'"), IDLE),
    "namesake_two": Scenario(None, "def load():\n    return 'two'\n", checking("assert it.load() == 'two'"), IDLE),
    "namesake_first": other("def load():\n    return 'one'\n", None),
    "namesake_second": other("def load():\n    return 'two'\n", None),
    "moved_without_its_decorator": Scenario(
        "KEPT = 1\n", "KEPT = 1\ndef franked(n):\n    return n + 40\n", checking("assert it.franked(2) == 42"), IDLE
    ),
    "franking": other("from functools import cache\nON = 1\n@cache\ndef franked(n):\n    return n + 40\n", "ON = 1\n"),
    "top_level_calls": Scenario(None, STOPS, checking("assert it.STOPS == ['a', 'b']"), IDLE),
    "stops": other(STOPS, None),
    "attribute_to_property": Scenario(
        "class Pad:\n    def __init__(self, w):\n        self.wide = w\n",
        "class Pad:\n    def __init__(self, w, h=1):\n        self._w = w\n"
        "    @property\n    def wide(self):\n        return self._w\n",
        checking("assert it.Pad(2, h=3).wide == 2"),
        IDLE,
    ),
    "method_to_property": Scenario(
        "class Pair:\n    def half(self):\n        return 2\n    def both(self):\n        return self.half() * 2\n",
        "class Pair:\n    @property\n    def half(self):\n        return 2\n    def both(self):\n"
        "        return self.half * 2\nPAIRED = True\n",
        checking("it.PAIRED", "assert it.Pair().both() == 4"),
        "inconclusive missing_api",
    ),
    "import_to_definition": Scenario(
        "from math import prod\n",
        "def prod(both):\n    return both[0] * both[1]\nMULTIPLIES = True\n",
        checking("it.MULTIPLIES", "assert it.prod([2, 3]) == 6"),
        IDLE,
    ),
    "import_style": Scenario(
        "import datetime\ndef year():\n    return datetime.datetime(2020, 1, 1).year\n",
        "from datetime import datetime\ndef year():\n    return datetime(2020, 1, 1).year\nDATED = True\n",
        checking("it.DATED", "assert it.year() == 2020"),
        IDLE,
    ),
    "overload_put_first": Scenario(
        DISPATCH.format(""),
        DISPATCH.format("@show.register\ndef _(x: float):\n    return 'float'\n") + "SHOWN = True\n",
        checking("it.SHOWN", "assert it.show(1) == 'int'"),
        IDLE,
    ),
    "unrelated_function_in_its_place": Scenario(
        "def gone(n):\n    return bool(n)\n",
        "def come(n):\n    return [step for step in range(n)]\n",
        checking("assert it.come(1)"),
        CAUGHT,
    ),
}


@pytest.fixture(scope="module")
def trace(new_project):
    return new_project().change(*files_of(SCENARIOS)).check("--quick", "--repeat", "2")


@pytest.mark.parametrize("name", [name for name in SCENARIOS if SCENARIOS[name].test])
def test_on_stubs(trace, name):
    assert outcome_in(trace, name) == SCENARIOS[name].expected


def test_a_rename_in_a_file_too_deep_to_rewrite(project):
    source = "{} = 1\nSUM = " + " + ".join(["1"] * 600) + "\n"
    project.change(BASE | {"post/deep.py": source.format("ONE")}, FIX | {"post/deep.py": source.format("UNIT")})
    assert project.check("--quick", "--repeat", "2")["verdict"] == "proven"
