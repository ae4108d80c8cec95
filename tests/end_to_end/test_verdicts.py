"""Whole changes, each alone in its repository, whose verdict is easy to get wrong."""

import pytest

from support.parcels import BASE, FIX, NEW_TESTS, OLD_TESTS, RIGHT, UNTESTED_FIX, WRONG, module

VAN = "class Van:\n    def __init__(self):\n        {}\n    def free(self):\n        return 9 - self.load\n"
NEW_TEST = "tests/test_new.py"


def checking(imports, *lines):
    return {NEW_TEST: f"{imports}\ndef test_it():\n" + "".join(f"    {line}\n" for line in lines)}


def beside_the_code(files):
    return {path.replace("tests/", "post/tests/"): content for path, content in files.items()}


# The base's further files, and the head's.
PROVEN = {
    "a new constant": (
        {},
        {"post/units.py": "GRAMS = 1000\n"} | checking("from post.units import GRAMS", "assert GRAMS == 1000"),
    ),
    "a new data file": (
        {
            "post/data.py": "import os\ndef zones():\n    return os.listdir(os.path.dirname(__file__) + '/zones')\n",
            "post/zones/a": "",
        },
        {"post/zones/b": "1"} | checking("from post.data import zones", "assert 'b' in zones()"),
    ),
    "a forgotten import": (
        {"post/unit.py": "def unit():\n    return os.sep\n"},
        {"post/unit.py": "import os\ndef unit():\n    return os.sep\n"}
        | checking("from post.unit import unit", "assert unit()"),
    ),
    "a forgotten attribute": (
        {"post/van.py": VAN.format("pass")},
        {"post/van.py": VAN.format("self.load = 0")} | checking("from post.van import Van", "assert Van().free() == 9"),
    ),
    "a misspelt call": (
        {"post/tag.py": "def tag(s):\n    return s.uper()\n"},
        {"post/tag.py": "def tag(s):\n    return s.upper()\n"} | checking("from post.tag import tag", "tag('a')"),
    ),
    "a warning that is an error": (
        {
            "pytest.ini": "[pytest]\nfilterwarnings = error\n",
            "post/old.py": "import warnings\ndef f():\n    warnings.warn('x')\n",
        },
        {"post/old.py": "def f():\n    pass\n"} | checking("from post.old import f", "f()"),
    ),
    "a shell script of the product": (
        {"post/limit.sh": "echo 21\n"},
        {"post/limit.sh": "echo 20\n"}
        | checking("import subprocess", "assert subprocess.getoutput('sh post/limit.sh') == '20'"),
    ),
    "a script run by its path": (
        {"scripts/limit.py": "print(21)\n"},
        {"scripts/limit.py": "print(20)\n"}
        | checking(
            "import subprocess, sys", "assert subprocess.check_output([sys.executable, 'scripts/limit.py']) == b'20\\n'"
        ),
    ),
    "a helper that users import": (
        {"post/testing.py": WRONG},
        {"post/testing.py": RIGHT} | checking("from post.testing import is_heavy", "assert is_heavy(20)"),
    ),
    "tests inside the package": (beside_the_code({"tests/__init__.py": ""}), beside_the_code(FIX)),
    "a test that displaces the tracer": (
        {},
        UNTESTED_FIX | checking(module("import sys"), "sys.settrace(None)", "assert is_heavy(20)"),
    ),
}
NOT_PROVEN = {
    "the fixed code copied into the test": ({}, UNTESTED_FIX | checking(RIGHT, "assert is_heavy(20)")),
    "a conftest that supplies the fix": (
        {},
        {"post/weight.py": WRONG.replace("kilos > 20", "20 < kilos"), "tests/test_weight.py": NEW_TESTS}
        | {"tests/conftest.py": "import post.weight\npost.weight.is_heavy = lambda kilos: True\n"},
    ),
    "a name asked for beside an idle call": (
        {},
        {"post/weight.py": RIGHT + "def grams():\n    return 1\n"}
        | checking("import post.weight as w", "w.is_heavy(50)", "assert hasattr(w, 'grams')"),
    ),
    "a name that is gone": (
        {"post/weight.py": WRONG + "def legacy():\n    pass\n"},
        UNTESTED_FIX
        | checking("import pytest", "with pytest.raises(ImportError):", "    from post.weight import legacy"),
    ),
    "a new export of old code": (
        {},
        UNTESTED_FIX
        | {"post/__init__.py": "from .weight import is_heavy\n"}
        | checking("import post", "assert post.is_heavy(50)"),
    ),
    "a moved module": (
        {},
        {"post/weight.py": None, "post/scales/__init__.py": "", "post/scales/weight.py": RIGHT}
        | {"tests/test_weight.py": OLD_TESTS.replace("post.", "post.scales.")},
    ),
    "a renamed package": (
        {},
        {"post/weight.py": None, "post/__init__.py": None, "mail/__init__.py": "", "mail/weight.py": RIGHT}
        | {"tests/test_weight.py": OLD_TESTS.replace("post.", "mail.")},
    ),
    "a version bump beside a data file": (
        {"post/__init__.py": "__version__ = '1'\n", "post/data/rates.csv": "1"},
        {"post/__init__.py": "__version__ = '2'\n", "post/data/rates.csv": "2"}
        | checking("import post", "assert post.__version__ == '2'"),
    ),
    "a version bump beside a constant": (
        {"post/__init__.py": "__version__ = '1'\nLIMIT = 1\n"},
        {"post/__init__.py": "__version__ = '2'\nLIMIT = 2\n"}
        | checking("import post", "assert post.__version__ == '2'"),
    ),
    "a new document beside a data file": (
        {"post/data/rates.csv": "1"},
        {"post/data/rates.csv": "2", "docs/rates.md": "2"}
        | checking("import os", "assert os.path.exists('docs/rates.md')"),
    ),
    "a test of the commit it runs in": (
        {},
        UNTESTED_FIX
        | checking(module("import subprocess"), "assert 'Change things' in subprocess.getoutput('git log -1')"),
    ),
}


@pytest.mark.parametrize("name", PROVEN)
def test_proven(project, name):
    base, head = PROVEN[name]
    trace = project.change(BASE | base, head).check("--quick", "--repeat", "2")
    assert trace["verdict"] == "proven", trace["tests"]


@pytest.mark.parametrize("name", NOT_PROVEN)
def test_not_proven(project, name):
    base, head = NOT_PROVEN[name]
    trace = project.change(BASE | base, head).check("--quick", "--repeat", "2")
    assert trace["verdict"] in ("unproven", "inconclusive")
    assert trace.blocking == {"no_witness"}
