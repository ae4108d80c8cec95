"""The sample project: a parcel of exactly 20 kg should count as heavy, and does not."""

from support.projects import text

WRONG = "def is_heavy(kilos):\n    return kilos > 20\n"
RIGHT = "def is_heavy(kilos):\n    return kilos >= 20\n"
OLD_TESTS = "from post.weight import is_heavy\n\n\ndef test_anvil():\n    assert is_heavy(50) and not is_heavy(19)\n"
NEW_TESTS = OLD_TESTS + '\n\ndef test_limit():\n    assert is_heavy(20), "LIMIT"\n'

LIMIT = "tests/test_weight.py::test_limit"
IS_HEAVY = "post/weight.py::is_heavy"
CAUGHT = "witness assertion base"

BASE = {
    ".gitignore": "__pycache__/\n*.egg-info/\nbuild/\n",
    "post/__init__.py": "",
    "post/weight.py": WRONG,
    "tests/test_weight.py": OLD_TESTS,
}
UNTESTED_FIX = {"post/weight.py": RIGHT}
FIX = UNTESTED_FIX | {"tests/test_weight.py": NEW_TESTS}
WEAK_FIX = UNTESTED_FIX | {"tests/test_weight.py": NEW_TESTS.replace(" and not is_heavy(19)", "")}  # `True` passes


def module(source):
    """A test file that has `pytest` and `is_heavy` at hand."""
    return "import pytest\nfrom post.weight import is_heavy\n\n" + text(source)


def moved(files, old, new):
    return {new + name.removeprefix(old) if name.startswith(old) else name: files[name] for name in files}
