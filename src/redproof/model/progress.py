"""Reporting the progress of long work."""

PROGRESS_VARIABLE = "REDPROOF_PROGRESS_FILE"  # names a file that gets a line for each step
READING_FILES = "reading the changed files"  # the one stage that counts files, and not runs of tests


class Progress:
    """Receives the steps of long work. This base class ignores them; a subclass shows them or passes them on."""

    def stage(self, label: str, total: int | None) -> None:
        """A step begins; `total` is its number of test runs, if that is known."""

    def advance(self, item: str = "") -> None:
        """One test run has ended, or one file was read. Called from any thread."""
