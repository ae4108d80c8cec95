"""How long work tells whoever is watching. This one tells nobody."""

PROGRESS_VARIABLE = "REDPROOF_PROGRESS_FILE"  # names a file that gets a line for each step


class Progress:
    def stage(self, label: str, total: int | None) -> None:
        """A step begins; `total` is its number of test runs, if that is known."""

    def advance(self, item: str = "") -> None:
        """One test run has ended, or one file was read. Called from any thread."""
