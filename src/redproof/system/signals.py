"""The signals that ask redproof to stop. Each becomes a `KeyboardInterrupt`, and is remembered.

The exception alone is not enough. Python wraps it in another error while a class is being made, and drops it in a
finaliser; and a signal to the whole group may first show as a failure of git.
"""

import contextlib
import os
import signal
import sys
import threading
from collections.abc import Iterator

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
_SECONDS_BEFORE_RAISING_AGAIN = 0.01

_received: list[int] = []
_is_raising = False


def catch() -> None:
    """Take over the signals, and only note them until `start_raising`. One that is ignored (`nohup`) stays so."""
    for number in STOP_SIGNALS:
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _on_signal)
    sys.unraisablehook = _on_dropped_exception


def start_raising() -> None:
    """Let signals interrupt the program from now on. One that came earlier does so at once."""
    global _is_raising
    _is_raising = True
    raise_if_received()


def stop_raising() -> None:
    """Let the program run to its end, as it is too late to stop it."""
    global _is_raising
    _is_raising = False


def ignore() -> None:
    """For the last moments, in which Python would give the signals their default action back."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


def received() -> list[int]:
    """The signals so far, oldest first."""
    return list(_received)


def forget() -> None:
    """Go on as if no signal had come, as the program that they were meant for has dealt with them."""
    _received.clear()


def raise_if_received() -> None:
    if _received:
        raise KeyboardInterrupt


def last_chance_to_stop() -> None:
    """Call it just before storing something. A command then either is interrupted and stores nothing, or finishes."""
    stop_raising()
    raise_if_received()


@contextlib.contextmanager
def only_noted() -> Iterator[None]:
    """Signals do not interrupt the block. The caller finds them in `received`."""
    global _is_raising
    if threading.current_thread() is not threading.main_thread():  # no signal interrupts another thread
        yield
        return
    was_raising, _is_raising = _is_raising, False
    try:
        yield
    finally:
        _is_raising = was_raising


@contextlib.contextmanager
def postponed() -> Iterator[None]:
    """A signal that comes during the block interrupts the program after it."""
    earlier = len(_received)
    with only_noted():
        yield
    if _is_raising and len(_received) > earlier:
        raise KeyboardInterrupt


def _on_signal(number: int, _frame: object) -> None:
    _received.append(number)
    if _is_raising:
        raise KeyboardInterrupt


def _on_dropped_exception(dropped: "sys.UnraisableHookArgs") -> None:
    if not (_received and dropped.exc_type is KeyboardInterrupt):
        sys.__unraisablehook__(dropped)
        return
    again = threading.Timer(_SECONDS_BEFORE_RAISING_AGAIN, os.kill, (os.getpid(), _received[-1]))
    again.daemon = True
    again.start()
