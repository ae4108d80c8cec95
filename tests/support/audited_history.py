"""One small history with a commit of each kind, and the audit of it."""

import json
import time

from .projects import validator

EXPIRY = "def expired(now, deadline):\n    return now {} deadline\n"
TEST_LATE = "from shop.expiry import expired\n\ndef test_late():\n    assert expired(11, 10)\n"
TEST_AT_DEADLINE = "\ndef test_at_deadline():\n    assert expired(10, 10)\n"
TEST_NAME = "def test_name():\n    import shop\n    assert shop.__name__ == 'shop'\n"
# While $MARKS/hold exists, this test says which worker runs it, and waits.
TEST_FEE = """
import os, pathlib, time
from shop.expiry import fee

def test_fee():
    marks = pathlib.Path(os.environ["MARKS"])
    while (marks / "hold").exists():
        (marks / f"held-on-{os.environ.get('WORKER')}").touch()
        time.sleep(0.05)
    assert fee(2) == len(pathlib.Path(__file__).with_name("fee.bin").read_bytes())
"""
FEE = "\ndef fee(days):\n    return days * 2\n"
HOSTILE_SUBJECT = "Add </summary><script>alert(1)</script> \x1b[31m& more"
VERDICTS = {
    "start": "unchecked",
    "fix": "proven",
    "untested": "unproven",
    "fee": "proven",
    "bad-settings": "inconclusive",
    "mended": "nothing_to_prove",
    "needs-more": "inconclusive",
}
FLAGS = ("--repeat", "2")


def make_history(project):
    """Each commit is tagged with its name in `VERDICTS`. `untested` is a merge."""
    start = {"shop/__init__.py": "", "shop/expiry.py": EXPIRY.format(">"), "NOTES.md": b"caf\xe9\r\n"}
    project.commit(start | {"tests/test_expiry.py": TEST_LATE, "tests/test_name.py": TEST_NAME}, "Begin", "start")
    fix = {"shop/expiry.py": EXPIRY.format(">="), "tests/test_expiry.py": TEST_LATE + TEST_AT_DEADLINE}
    project.commit(fix | {"NOTES.md": b"caf\xe9 au lait\r\n"}, "Expire at the deadline\n\nIt was late\u2028.", "fix")
    project.git("checkout", "-q", "-b", "side")
    project.commit({"shop/tax.py": "def tax(price):\n    return price / 5\n"}, "On the side")
    project.git("checkout", "-q", "main")
    project.git("merge", "-q", "--no-ff", "side", "-m", HOSTILE_SUBJECT)
    project.git("tag", "untested")
    fee = {"shop/expiry.py": EXPIRY.format(">=") + FEE, "tests/test_fee.py": TEST_FEE, "tests/fee.bin": b"\0\xff\0\1"}
    project.commit(fee, "Add a fee", "fee")
    project.commit({"redproof.toml": "repeat = 'often'\n"}, "Break the settings", "bad-settings")
    project.commit({"redproof.toml": None}, "Mend the settings", "mended")
    needs_more = {"shop/expiry.py": "import not_installed\n" + EXPIRY.format(">=") + FEE}
    needs_more |= {"shop/tax.py": "def tax(price):\n    return price / 4\n", "requirements.txt": "not-installed\n"}
    return project.commit(needs_more, "Need more", "needs-more")


def audit(project, output, *flags, revisions="main"):
    """The JSON of an audit that must exit 0, and leave the repository as it was."""
    code, document = project.json("audit", revisions, "--python", project.python, "--output", output, *FLAGS, *flags)
    assert code == 0, document
    validator("audit").validate(document)
    return document


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def findings(output):
    """What each trace of an audit says, without the times and paths that differ between two runs."""
    found = {}
    for file in (output / "commits").iterdir():
        trace = json.loads(file.read_text())
        tests = sorted((test["id"], test["result"]) for test in trace["tests"])
        risks = [(risk["kind"], risk["subject"], risk["blocking"]) for risk in trace["risks"]]
        found[file.name] = (trace["verdict"], trace.get("error"), tests, risks, trace["held"], trace["suite"])
    return found
