"""The one kind of error that users are meant to see."""


class RedproofError(Exception):
    """A reason why there is no answer: a stable `code`, the cause, and what to do about it."""

    def __init__(self, code: str, message: str, hint: str) -> None:
        super().__init__(message)
        self.code, self.message, self.hint = code, message, hint


class TooLarge(RedproofError):
    """A file past its limit. It was not read."""


class NotInstalled(RedproofError):
    """A project's runner or dependencies are missing. The hint has the command that installs them."""
