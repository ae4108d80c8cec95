"""The languages that redproof can read. No other module outside a language's own package imports one."""

from redproof.interfaces.language import Language
from redproof.languages.python.language import Python

LANGUAGES: dict[str, Language] = {"python": Python()}
DEFAULT_LANGUAGE = LANGUAGES["python"]


def language_of(path: str) -> Language | None:
    """The language that a source file is written in. None for any other file."""
    return next((language for language in LANGUAGES.values() if path.endswith(language.suffixes)), None)
