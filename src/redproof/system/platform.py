"""What is safe and possible on this operating system."""

import sys

NAME: str = sys.platform


def is_linux() -> bool:
    return NAME == "linux"


def can_fork_safely() -> bool:
    """Whether a fork of a process may go on to run any code.

    On macOS the system's libraries start threads of their own, and abort a fork that calls them, as a look-up of the
    proxy settings does. Python's `multiprocessing` does not fork there either.
    """
    return NAME != "darwin"
