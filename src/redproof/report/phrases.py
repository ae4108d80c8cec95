"""Small pieces of English that several reports use."""

from collections.abc import Sequence


def count(number: int, noun: str) -> str:
    """A number with its noun: "1 test", "2 tests"."""
    return f"1 {noun}" if number == 1 else f"{number} {noun}s"


def and_more(shown: Sequence[str], total: int) -> str:
    """The first few of `total` names: "a, b and 3 more"."""
    names = ", ".join(shown)
    return f"{names} and {total - len(shown)} more" if total > len(shown) else names


def noting_if_reported(text: str, evidence: str | None) -> str:
    """The text, followed by "(reported)" if redproof did not observe the evidence itself."""
    return f"{text} (reported)" if evidence == "reported" else text


def truncated(text: str, longest: int) -> str:
    """The text's first `longest` characters, with an ellipsis if there were more."""
    return text if len(text) <= longest else text[:longest] + "…"
