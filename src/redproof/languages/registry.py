"""The languages that redproof can read. No other module outside a language's own package imports one."""

from redproof.interfaces.language import Language
from redproof.interfaces.registry import Registry

# What is needed to tell, without importing a language, whether a repository has any of it.
SUFFIXES = {
    "python": (".py",),
    "javascript": (".js", ".jsx", ".mjs", ".cjs", ".ts", ".tsx", ".mts", ".cts"),
    "go": (".go",),
}
SOURCE_SUFFIXES = tuple(suffix for suffixes in SUFFIXES.values() for suffix in suffixes)
MANIFESTS = {"javascript": "package.json", "go": "go.mod"}


def _python() -> Language:
    from redproof.languages.python.language import Python

    return Python()


def _files() -> Language:
    from redproof.languages.files.language import WholeFiles

    return WholeFiles()


def _javascript() -> Language:
    from redproof.languages.javascript.language import JavaScript

    return JavaScript()


def _go() -> Language:
    from redproof.languages.go.language import Go

    return Go()


LANGUAGES: Registry[Language] = Registry(
    files=_files,
    python=_python,
    javascript=_javascript,
    go=_go,
)
DEFAULT_LANGUAGE = LANGUAGES["python"]


def language_of(path: str) -> Language | None:
    """The language that a source file is written in. None for any other file."""
    return LANGUAGES.get(language_name_of(path) or "")


def language_name_of(path: str) -> str | None:
    """Like `language_of`, without importing the language."""
    return next((name for name, suffixes in SUFFIXES.items() if path.endswith(suffixes)), None)
