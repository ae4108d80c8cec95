"""The next thing to do, for each reason why a test gave no answer."""

import re

from redproof.model.trace import Reason

NEXT_STEP: dict[Reason, str] = {
    "collection_error": "Make it load there: install what it needs. For Python, check the interpreter (--python).",
    "setup_error": "A fixture or set-up failed. Move the check that shows the bug into the test itself.",
    "teardown_error": "A clean-up failed. Move the check that shows the bug into the test itself.",
    "missing_api": "Call the new code from the test itself, not from a fixture or on import, and check its result.",
    "skipped": "A skipped or xfailed test shows nothing. Let it run here, or run redproof where it can.",
    "timeout": "Raise --timeout or, if the bug is a hang, have the test fail after a limit of its own.",
    "crashed": "Run the crashing call in a child process, and assert on how that ends.",
    "unstable": "Remove its dependence on time, chance or shared state. If tests share a resource, try --jobs 1.",
    "order_dependent": "Have it set up, and clean up, all the state that it needs.",
    "wrong_import": "Import the project in the usual way, or use an environment that has no copy of it installed.",
    "needs_build": "Pass --build with a command that builds the project in place.",
    "needs_plugin": "Install the plugin that it needs, and pass --plugins project.",
    "needs_file": "Commit the file or a sample of it, or have the test make it. --sandbox copies no ignored data.",
    "shared_state": "Let the test runner create the test database, so that each side can have its own.",
    "misses_change": "Assert on what the changed code does, not on its text or its names.",
    "not_found": "Check that the test runner collects it, under the same id on both sides.",
    "out_of_time": "Raise --budget.",
    "unclassified": "Make it fail with an assertion, so that its red can be told from a missing name.",
}

NO_STUBS = "it needs a new name, and this runner has no stubs"
_WITHOUT_STUBS = "Test the change through code that the base has too, or check the test by eye."
_FOR_ANOTHER_PLATFORM = "It is for another platform or version. Run redproof there too, or add a test that runs here."
_NAMES_A_PLATFORM = (
    r"(?i)\b(?:win(?:dows|32|64)?|linux|mac ?os\w*|os ?x|darwin|\w*bsd|posix|unix|cygwin|platforms?|os\.name"
    r"|arm64|aarch64|x86\w*|(?:32|64)[- ]bit|pypy|[cj]?python|py ?[23][\d.]*|version(?:_info)?|[23]\.\d+)\b"
)

_NO_GUARANTEE = (
    "This shows what these tests did in these runs, not that the code is correct, the tests good or nothing flaky."
)
_NO_SANDBOX = "Snapshots isolate files, not execution: the tests ran with your permissions, environment and network."
_IN_A_SANDBOX = "The tests ran in a sandbox. A hostile test can still misreport its own result."


def next_step(reason: Reason, detail: str | None) -> str:
    """What to do about a test that gave no answer. For a skipped one, `detail` holds the reason that it gives."""
    if reason == "skipped" and re.search(_NAMES_A_PLATFORM, detail or ""):
        return _FOR_ANOTHER_PLATFORM
    return _WITHOUT_STUBS if (detail or "").startswith(NO_STUBS) else NEXT_STEP[reason]


def limits_of(sandboxed: bool) -> list[str]:
    """What a result does not show."""
    if sandboxed:
        return [_NO_GUARANTEE, _IN_A_SANDBOX]
    return [_NO_GUARANTEE, _NO_SANDBOX]
