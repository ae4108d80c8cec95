"""`--budget`: the time for the work that can be cut short."""

import time
from typing import Literal

LEAST_OVERTIME = 15  # seconds


class Budget:
    """The deadlines of a check, by `time.monotonic`. Each is None without a limit.

    The clock starts when the directly edited tests have their answers.
    """

    def __init__(self, seconds: float | Literal["none"]) -> None:
        started = time.monotonic()

        def after(share: float, at_least: float = 0) -> float | None:
            return None if seconds == "none" else started + max(seconds * share, at_least)

        # From here on the suite may not finish, so the tests nearest to the change no longer wait their turn.
        self.hurry = after(0.2)
        self.suite = after(0.85)  # leaves time to compare what the suite showed with the old code
        self.end = after(1)
        # A failure that is left unexplained costs the verdict, so a few of them are followed up past the end.
        self.overtime = after(1.25, at_least=LEAST_OVERTIME + (0 if seconds == "none" else seconds))


def has_passed(deadline: float | None) -> bool:
    return deadline is not None and time.monotonic() >= deadline
