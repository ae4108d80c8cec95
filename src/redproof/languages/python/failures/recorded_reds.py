"""Whether a failure in a recorded run only shows that a name is missing, which does not count as a red.

A check settles this by running the test against stubs (see `rules`). A record has only the one failure to go by.
"""

from collections.abc import Callable

from redproof.languages.python.failures.error_messages import missing_names, missing_names_in
from redproof.model.observation import Failure

_ALWAYS_A_MISSING_NAME = ("ImportError", "ModuleNotFoundError", "NameError")
_NEVER_A_MISSING_NAME = ("UnboundLocalError",)  # it reads like a NameError, but is a bug in a function that exists


def failure_is_only_a_missing_name(failure: Failure, is_test_code: Callable[[str], bool]) -> bool:
    """The rule for a failure that redproof saw, with its traceback.

    In a test, a wrong attribute or argument stands for code that is yet to be written. Inside the product it is a
    bug, unless a module lacks the name.
    """
    if failure.type in _ALWAYS_A_MISSING_NAME:
        return True
    if failure.type in _NEVER_A_MISSING_NAME:
        return False
    in_test = _arose_in_test(failure, is_test_code)
    return any(in_test or missing.kind == "name" for missing in missing_names(failure))


def message_is_only_a_missing_name(message: str) -> bool:
    """The rule for a line of a report, such as `AttributeError: 'Cart' object has no attribute 'total'`.

    It does not show where the error arose, so every missing attribute or argument counts.
    """
    error, _, text = message.partition(": ")
    if error in _ALWAYS_A_MISSING_NAME:
        return True
    return error not in _NEVER_A_MISSING_NAME and any(missing_names_in(error, text))


def _arose_in_test(failure: Failure, is_test_code: Callable[[str], bool]) -> bool:
    """Whether the project's last frame is test code. A `__getattr__` only answers for its caller, so it counts too."""
    frames = [frame for frame in failure.frames if frame.in_repository and "/site-packages/" not in frame.path]
    return not frames or is_test_code(frames[-1].path) or frames[-1].function == "__getattr__"
