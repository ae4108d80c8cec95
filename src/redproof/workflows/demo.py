"""`redproof demo`: a small repository of its own, and a real check of it."""

import sys
from importlib.util import find_spec

from redproof.git.sample import commit_files
from redproof.model.errors import RedproofError
from redproof.model.progress import Progress
from redproof.model.trace import Trace
from redproof.storage.scratch import scratch_folder
from redproof.workflows.check import CheckRequest, check

_BEFORE = {
    "shop/__init__.py": "",
    "shop/expiry.py": "def expired(now, deadline):\n    return now > deadline\n",
    "shop/fees.py": "def late_fee(days):\n    return days * 2\n",
    "tests/test_expiry.py": "from shop.expiry import expired\n\n\ndef test_late():\n    assert expired(11, 10)\n",
}
_AFTER = {
    "shop/expiry.py": "def expired(now, deadline):\n    return now >= deadline\n",
    "shop/fees.py": "def late_fee(days):\n    return min(days * 2, 30)\n",
    "tests/test_expiry.py": _BEFORE["tests/test_expiry.py"]
    + "\n\ndef test_at_deadline():\n    assert expired(10, 10)\n"
    + "\n\ndef test_early():\n    assert not expired(9, 10)\n",
}
STORY = "A sample change fixes `expired` at the deadline, caps a fee, and adds two tests."


def demo(progress: Progress) -> Trace:
    if find_spec("pytest") is None:
        hint = f"Install it with `{sys.executable} -m pip install pytest`, or install redproof with its `demo` extra."
        raise RedproofError("no_pytest", "the demo needs pytest beside redproof", hint)
    with scratch_folder() as scratch:
        folder = scratch / "shop"
        commit_files(folder, _BEFORE, "Sell things")
        commit_files(folder, _AFTER, "Expire orders at their deadline")
        request = CheckRequest(folder, "HEAD~..HEAD", flags={"python": sys.executable}, keep_cache=False)
        return check(request, progress)[0]
