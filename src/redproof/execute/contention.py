"""Telling a failure that another worker may have caused from one of the test's own."""

import re

from redproof.model.observation import Attempt, Failure

_OF_A_PORT_OR_LOCK = re.compile(r"[Aa]ddress already in use|database is locked|file lock|temporarily unavailable")
_OF_A_SHARED_PATH = re.compile(r"(File exists|Directory not empty|Text file busy): '/")
_OF_A_SHARED_FIXTURE = re.compile(r"already exists|No such file or directory: '/|by other users|\b(locked|in use)\b")


def met_contention(attempt: Attempt) -> bool:
    """Whether a test may have failed only because another worker held a port, a lock, a path or a database.

    Such a test is run again while nothing else runs. Other failures get no second try, as that would hide a flaky test.
    """
    return any(map(_shows_contention, attempt.failures))


def tells_of_contention(message: str) -> bool:
    """Whether an error's message speaks of a port, a lock or a path that is taken."""
    return bool(_OF_A_PORT_OR_LOCK.search(message) or _OF_A_SHARED_PATH.search(message))


def _shows_contention(failure: Failure) -> bool:
    if tells_of_contention(failure.message):
        return True
    return failure.phase != "call" and bool(_OF_A_SHARED_FIXTURE.search(failure.message))
