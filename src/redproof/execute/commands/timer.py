"""When a running command has to be stopped."""

import time
from typing import Literal

SECONDS_TO_WIND_UP = 1.0

WhyStopped = Literal["timeout", "deadline", "asked"]
"""No event came in time, so something hangs; the job's deadline has passed; or the runner called `stop`."""


class Timer:
    """A time-out, which the runner restarts whenever a test starts or ends, and a deadline by `time.monotonic`."""

    def __init__(self, seconds: float, deadline: float | None = None) -> None:
        self.seconds, self._deadline = seconds, deadline
        self._started = time.monotonic()
        self._is_stopped = False

    def restart(self, seconds: float | None = None) -> None:
        """Start the time-out again, from now on with this many `seconds` if they are given."""
        self._started, self.seconds = time.monotonic(), seconds or self.seconds

    def stop(self) -> None:
        """Have the command stopped, for example at the first red."""
        self._is_stopped = True

    @property
    def why_to_stop(self) -> WhyStopped | None:
        now = time.monotonic()
        if self._is_stopped:
            return "asked"
        if now - self._started > self.seconds:
            return "timeout"
        return "deadline" if self._deadline is not None and now > self._deadline + SECONDS_TO_WIND_UP else None
