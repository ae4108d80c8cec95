"""Which changes need no witness, and the near misses that still do."""

import pytest

from redproof.model.trace import WhyNotJudged

from support.differences import changes_in, difference_of

WORDING, RENAME = WhyNotJudged.WORDING, WhyNotJudged.RENAME
SAME, DEAD = WhyNotJudged.SAME_MEANING, WhyNotJudged.UNREACHABLE
HEADER = "import logging, warnings\nlog = logging.getLogger(__name__)\nLIMIT = 1\nclass Refused(Exception): pass\n"

# The two bodies of `def f(a, b)`, and the kind of the change. None is a near miss.
BODIES = {
    "log text": ("log.info('sent')", "log.info('it was sent')", WORDING),
    "log text with values": ("log.info('to %s', a.name)", "log.info(f'sent {b} to {a.name}')", WORDING),
    "logger made on the spot": ("logging.getLogger('x').debug('a')", "logging.getLogger('x').debug('b')", WORDING),
    "warning text": ("warnings.warn('old', FutureWarning)", "warnings.warn('too old', FutureWarning)", WORDING),
    "error text": ("raise ValueError('bad')", "raise ValueError(f'bad size: {a}')", WORDING),
    "own error text": ("raise Refused('no way: %s' % a)", "raise Refused('not now: %s' % a)", WORDING),
    "error text in a variable": ("m = 'a b'\nraise TypeError(m)", "msg = 'c d'\nraise TypeError(msg)", WORDING),
    "assertion text": ("assert a, 'no'", "assert a, 'a is needed'", WORDING),
    "log level": ("log.info('sent')", "log.error('sent')", None),
    "log level as an argument": ("log.log(10, 'a')", "log.log(20, 'b')", None),
    "log added": ("return a", "log.info('a')\nreturn a", None),
    "log argument with an effect": ("log.info('got %s', a)", "log.info('got %s', a.pop())", None),
    "log argument dropped": ("log.info(f'got {a.pop()}')", "log.info('got it')", None),
    "log placeholder repaired": ("log.info('%s and %s', a)", "log.info('just %s', a)", None),
    "log traceback": ("log.error('a')", "log.error('a', exc_info=True)", None),
    "not a logger": ("a.catalog.info('x y')", "a.catalog.info('x z')", None),
    "warning category": ("warnings.warn('a', FutureWarning)", "warnings.warn('a', UserWarning)", None),
    "error type": ("raise ValueError('bad')", "raise TypeError('bad')", None),
    "error condition": ("if a > 1: raise ValueError('a')", "if a >= 1: raise ValueError('b')", None),
    "error code": ("raise Refused('not_found')", "raise Refused('gone')", None),
    "missing key": ("raise KeyError('a')", "raise KeyError('b')", None),
    "typo in a message repaired": ("raise ValueError(f'bad {c}')", "raise ValueError(f'bad {a}')", None),
    "attribute in a message repaired": ("raise ValueError(f'no {a.idd}')", "raise ValueError(f'no {a.id}')", None),
    "percent in a message": ("raise ValueError('bad %s' % a)", "raise ValueError(f'bad {a}')", WORDING),
    "number in a message repaired": ("raise ValueError('bad %d' % a)", "raise ValueError('bad %s' % a)", None),
    "variable that may be unbound": ("if a: c = 1\nlog.info('a')", "if a: c = 1\nlog.info(f'{c}')", None),
    "message also returned": ("m = 'a b'\nlog.info(m)\nreturn m", "m = 'a c'\nlog.info(m)\nreturn m", None),
    "message that is looked for": ("raise OSError('it timed out')", "raise OSError('too slow')", None),
    "returned text": ("return 'a b'", "return 'a c'", None),
    "printed text": ("print('a b')", "print('a c')", None),
    "compared text": ("return a == 'a b'", "return a == 'a c'", None),
    "local": ("c = a + 1\nreturn [x for x in c]", "d = a + 1\nreturn [y for y in d]", RENAME),
    "caught error": ("try: a()\nexcept OSError as e: b(e)", "try: a()\nexcept OSError as error: b(error)", RENAME),
    "inner function": ("def g(): return a\nreturn g()", "def h(): return a\nreturn h()", RENAME),
    "local left behind": ("c = 1\nreturn c", "d = 1\nreturn c", None),
    "locals swapped": ("c = 1\nd = 2\nreturn c - d", "c = 1\nd = 2\nreturn d - c", None),
    "locals merged": ("c = 1\nd = 2\nreturn c", "d = 1\nd = 2\nreturn d", None),
    "local hides a global": ("c = 2\nreturn c + LIMIT", "LIMIT = 2\nreturn LIMIT + LIMIT", None),
    "local hides a builtin": ("c = 2\nreturn len(a)", "len = 2\nreturn len(a)", None),
    "local captured": ("c = 1\nreturn [c for x in a]", "x = 1\nreturn [x for x in a]", None),
    "local read by name": ("c = 1\nreturn locals()", "d = 1\nreturn locals()", None),
    "local shown by name": ("c = 1\nreturn f'{c=}'", "d = 1\nreturn f'{d=}'", None),
    "parameter of a callback": ("return lambda c: c", "return lambda d: d", None),
    "global made local": ("global LIMIT\nLIMIT = 2", "LIMIT = 2", None),
    "another library": ("import json as c\nreturn c", "import pickle as c\nreturn c", None),
    "percent": ("return '%s: %r%%' % (a, b.c)", "return f'{a}: {b.c!r}%'", SAME),
    "percent with str": ("return '%s' % (a,)", "return f'{a!s}'", SAME),
    "percent with a length": ("return 'n %d' % len(a)", "return f'n {len(a)}'", SAME),
    "format": ("return '{1:>4}{{{c!r}{0}'.format(a, b, c=a)", "return f'{b:>4}{{{a!r}{a}'", SAME),
    "not in": ("return not a in b, not a is b", "return a not in b, a is not b", SAME),
    "concatenation": ("return 'a' + 'b'", "return 'a' 'b'", SAME),
    "literals": ("return dict(), set([a])", "return {}, {a}", SAME),
    "else after return": ("if a: return 1\nelse: return None", "if a: return 1\nreturn", SAME),
    "nested conditions": ("if a:\n if b: a()", "if a and b: a()", SAME),
    "object": ("class A(object): x = 1\nreturn A", "class A: x = 1\nreturn A", SAME),
    "result named": ("return a()", "c: int = a()\nreturn c", SAME),
    "result read afterwards": ("try: return a()\nfinally: b(c)", "try:\n c = a()\n return c\nfinally: b(c)", None),
    "result kept in a global": ("return a()", "global LIMIT\nLIMIT = a()\nreturn LIMIT", None),
    "percent with what may be a tuple": ("return '%s' % a", "return f'{a}'", None),
    "percent d": ("return '%d' % (a,)", "return f'{a}'", None),
    "percent f": ("return '%.2f' % (a,)", "return f'{a:.2f}'", None),
    "percent r": ("return '%r' % (a,)", "return f'{a}'", None),
    "percent with an effect": ("return '%s%s' % (a, a.pop())", "return f'{a}{a.pop()}'", None),
    "str forced": ("return f'{a}'", "return f'{a!s}'", None),
    "format evaluates once": ("return '{0}{0}'.format(a())", "return f'{a()}{a()}'", None),
    "format in another order": ("return '{}{}'.format(a, b)", "return f'{b}{a}'", None),
    "forgotten f": ("return '{a}'", "return f'{a}'", None),
    "concatenation of a variable": ("return 'a' + b", "return f'a{b}'", None),
    "not equal": ("return not a == b", "return a != b", None),
    "in place": ("a = a + b", "a += b", None),
    "hidden builtin": ("dict = a\nreturn dict()", "dict = a\nreturn {}", None),
    "else without a return": ("if a: a()\nelse: b()", "if a: a()\nb()", None),
    "nested conditions with else": ("if a:\n if b: a()\nelse: b()", "if a and b: a()\nelse: b()", None),
    "after return": ("return a\nb()", "return a", DEAD),
    "after continue": ("for c in a:\n continue\n b()", "for c in a:\n continue", DEAD),
    "if false": ("if False: a()\nelse: b()", "b()", DEAD),
    "yield that makes a generator": ("return\nyield", "return", None),
    "assignment that makes a local": ("return LIMIT\nLIMIT = 2", "return LIMIT", None),
    "after a return under if": ("if a: return\nb()", "if a: return", None),
    "finally": ("try: return a\nfinally: b()", "return a", None),
    "switched on": ("if False: a()", "if True: a()", None),
    "return added": ("a()\nb()", "a()\nreturn\nb()", None),
    "all kinds": ("c = '%r' % (a,)\nlog.info('a')\nreturn c\nb()", "d = f'{a!r}'\nlog.info('b')\nreturn d", WORDING),
    "a fix among them": ("c = a > 1\nlog.info('a')\nreturn c", "d = a >= 1\nlog.info('b')\nreturn d", None),
}
RETRY = "def retry(f):\n try: f()\n except OSError as e: return 'timed out' in str(e)\n"


def function(body):
    return HEADER + "def f(a, b):\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.fixture(scope="module")
def edited_bodies(new_project):
    base, head = ({f"post/m{n}.py": function(row[side]) for n, row in enumerate(BODIES.values())} for side in (0, 1))
    return difference_of(new_project().change(base | {"post/__init__.py": RETRY}, head))


@pytest.mark.parametrize("name", BODIES)
def test_an_edited_function(edited_bodies, name):
    change = f"post/m{list(BODIES).index(name)}.py::f"
    assert change in changes_in(edited_bodies)
    assert edited_bodies.routine.get(change) == BODIES[name][2]


FEE = "RATE = 2\n\ndef fee(kilos):\n    return kilos * RATE\n"
BILL = "from post.fees import fee\n\ndef bill():\n    return fee(kilos=3)\n"
PARCEL = (
    "class Parcel:\n    most = 9\n    def __init__(self):\n        self.grams = 1\n"
    "    def weigh(self):\n        return self.grams + self.most\n"
)
SHIP = "from post import parcel\n\ndef ship():\n    return parcel.Parcel().weigh()\n"
POST = {"post/__init__.py": "", "post/fees.py": FEE, "post/bill.py": BILL, "post/parcel.py": PARCEL}
POST |= {"post/ship.py": SHIP}


def respelled(old, new, more=None, but=(), then=None):
    """The base, and a head with the word replaced in all but some files."""
    base = POST | (more or {})
    return base, {path: text.replace(old, new) for path, text in base.items() if path not in but} | (then or {})


def moved(text, more=None, but=()):
    return respelled("post.fees", "post.rates", more, but, {"post/fees.py": None, "post/rates.py": text})


def derived(base):
    return {"post/parcel.py": "import lib\n" + PARCEL.replace("Parcel:", f"Parcel({base}):")}


def user(text):
    return {"post/user.py": text}, ["post/user.py"]


ONLY_FEE = "def fee(kilos):\n    return kilos * RATE\n"
SPLIT = {"post/fees.py": "RATE = 2\n", "post/bill.py": BILL.replace("fees", "rates")}
CONSISTENT = {
    "function": respelled(
        "fee(", "charge(", then={"post/bill.py": BILL.replace("fee(", "charge(").replace("t fee", "t charge")}
    ),
    "constant": respelled("RATE", "PRICE"),
    "parameter": respelled("kilos", "weight"),
    "class": respelled("Parcel", "Packet"),
    "method": respelled("weigh", "measure"),
    "attribute": respelled("grams", "mass"),
    "class attribute": respelled("most", "limit"),
    "module": moved(FEE),
    "module with a logger": moved(HEADER + FEE, {"post/fees.py": HEADER + FEE}),
    "function moved": (POST, SPLIT | {"post/rates.py": "from post.fees import RATE\n" + ONLY_FEE}),
    "constant moved": (POST, {"post/rates.py": "RATE = 2\n", "post/fees.py": "from .rates import RATE\n" + ONLY_FEE}),
}
INCONSISTENT = {
    "import left behind": respelled("Parcel", "Packet", *user("from post.parcel import Parcel\n")),
    "star import left behind": respelled("RATE", "PRICE", *user("from post.fees import *\nX = RATE\n")),
    "call left behind": respelled("weigh", "measure", but=["post/ship.py"]),
    "keyword left behind": respelled("kilos", "weight", but=["post/bill.py"]),
    "keywords from data": respelled("kilos", "weight", *user("from post.fees import fee\nX = fee(**{})\n")),
    "module left behind": moved(FEE, *user("import post.fees\n")),
    "string left behind": respelled("Parcel", "Packet", *user("KIND = 'post.parcel.Parcel'\n")),
    "getattr left behind": respelled("grams", "mass", *user("def f(p):\n    return getattr(p, 'grams')\n")),
    "template left behind": respelled("grams", "mass", {"post/a.html": "{{ p.grams }}"}, ["post/a.html"]),
    "entry point left behind": respelled("Parcel", "Packet", {"setup.cfg": "a = post.parcel:Parcel"}, ["setup.cfg"]),
    "repairs an import": respelled("Parcel", "Packet", *user("from post.parcel import Packet\n")),
    "repairs a call": respelled("weigh", "measure", *user("def f(p):\n    return p.measure()\n")),
    "becomes special": respelled("weigh", "__len__"),
    "may override a library": respelled("weigh", "measure", derived("lib.Scale")),
    "model": respelled("Parcel", "Packet", derived("lib.Model")),
    "member of an enum": respelled("most", "limit", derived("lib.Enum")),
    "attributes are listed": respelled("grams", "mass", *user("from .parcel import Parcel\nX = vars(Parcel())\n")),
    "found by convention": respelled("urlpatterns", "routes", {"post/urls.py": "urlpatterns = []\n"}),
    "registered": respelled("Parcel", "Packet", {"post/parcel.py": "import lib\n@lib.register\n" + PARCEL}),
    "parameters swapped": (
        POST | {"post/user.py": "def f(a, b):\n    return a - b\n"},
        {"post/user.py": "def f(b, a):\n    return b - a\n"},
    ),
    "functions swapped": (
        POST | {"post/user.py": "def f():\n    return 1\ndef g():\n    return 2\n"},
        {"post/user.py": "def g():\n    return 1\ndef f():\n    return 2\n"},
    ),
    "value edited": respelled("RATE", "PRICE", then={"post/fees.py": FEE.replace("RATE", "PRICE").replace("2", "3")}),
    "base class added": respelled(
        "Parcel", "Packet", then={"post/parcel.py": PARCEL.replace("Parcel", "Packet(dict)")}
    ),
    "special method lost": respelled(
        "Parcel",
        "Packet",
        {"post/parcel.py": PARCEL + "    def __len__(self):\n        return 0\n"},
        then={"post/parcel.py": PARCEL.replace("Parcel", "Packet")},
    ),
    "moved beside another constant": (POST, SPLIT | {"post/rates.py": "from lib import RATE\n" + ONLY_FEE}),
    "moved without its set-up": moved(ONLY_FEE, {"post/fees.py": ONLY_FEE + "print(1)\n"}),
    "moved with its file name": moved(FEE + "HERE = __file__\n", {"post/fees.py": FEE + "HERE = __file__\n"}),
}


@pytest.mark.parametrize("name", CONSISTENT)
def test_a_consistent_rename_or_move_is_routine(project, name):
    difference = difference_of(project.change(*CONSISTENT[name]))
    assert difference.changes
    assert difference.routine == dict.fromkeys(changes_in(difference), RENAME)


@pytest.mark.parametrize("name", INCONSISTENT)
def test_a_rename_that_may_alter_behaviour_needs_a_witness(project, name):
    difference = difference_of(project.change(*INCONSISTENT[name]))
    assert changes_in(difference) - difference.routine.keys()


def test_percent_s_is_no_plain_field_where_a_class_formats_itself(project):
    base = {"post/money.py": "class Money:\n    def __format__(self, spec):\n        return '$'\n"}
    base |= {"post/it.py": function("return '%s' % (a,)")}
    assert not difference_of(project.change(base, {"post/it.py": function("return f'{a}'")})).routine


@pytest.mark.parametrize(("owner", "routine"), [("B", {"it.py::B.f": SAME}), ("A", {})])
def test_super_may_lose_the_arguments_that_it_implies(project, owner, routine):
    source = "class A: pass\nclass B(A):\n    def f(self):\n        return super({}).f()\n"
    project.change({"it.py": source.format(f"{owner}, self")}, {"it.py": source.format("")})
    assert difference_of(project).routine == routine


@pytest.mark.parametrize(
    ("other_use", "routine"),
    [("", {"it.py::Parser": WORDING}), ("print(Parser.HELP)\n", {}), ("getattr(Parser, 'HELP')\n", {})],
)
def test_a_text_that_only_goes_into_docstrings_is_wording(project, other_use, routine):
    source = "class Parser:\n    'Parses.'\n    HELP = '{}'\n    __doc__ += HELP\n" + other_use
    project.change({"it.py": source.format("See below")}, {"it.py": source.format("See above")})
    assert difference_of(project).routine == routine
