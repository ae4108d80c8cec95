"""Set-up commands, as a project's own documents give them. They are quoted, never made up and never run."""

import re
from collections.abc import Collection, Iterator, Sequence
from posixpath import splitext

from redproof.issue.criteria.markup import FENCE, without_comments
from redproof.model.issue import CommandClaim, Source

_MOST_DOCUMENTS, _MOST_COMMANDS = 6, 8
_SUFFIXES = ("", ".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_GUIDE = re.compile(
    r"contribut|develop|hacking|\bdev\b|set-?up|getting.started|install|testing|building", re.IGNORECASE
)
_FOR_DEVELOPERS = re.compile(r"contribut|develop|hacking|\bdev\b|\btest(s|ing)?\b|from source|local", re.IGNORECASE)
_ELSEWHERE = re.compile(
    r"releas|publish|deploy|uninstall|troubleshoot|changelog|benchmark|build\w* (the )?doc", re.IGNORECASE
)
_WARNED_OFF = re.compile(r"\b(do not|don['’]t|never|no longer|avoid|instead of|deprecated)\b[^.,;]*$", re.IGNORECASE)
_PROMPT = re.compile(r"(?:\([\w.-]+\) ?)?(?:[$%>❯]|PS>) +")
_HTML_BLOCK = re.compile(r"(?m)^ *<pre\b[^<>]*>(?:<code\b[^<>]*>)?|(?:</code>)?</pre> *$")
_PYTHON = r"(?:python[\d.]*|py) -I?m "
_COMMAND = re.compile(
    r"(?:cd \S+ && )?(?:[A-Z_]+=\S+ +)*(?:sudo )?(?:"
    rf"(?:{_PYTHON}|uv |\S*/)?pip3? install +\S|{_PYTHON}(?:venv|virtualenv|pytest|unittest|tox|nox)\b|virtualenv \S"
    r"|(?:source|\.) \S*activate|python[\d.]* (?:setup\.py (?:develop|install|test|build_ext)"
    r"|manage\.py (?:migrate|test)|\S*runtests\.py)"
    r"|(?:\S*/)?(?:pytest|py\.test|tox|nox|pre-commit install|make|just|rake)(?: |$)|uv (?:sync|venv|run)\b"
    r"|(?:poetry|pdm|pipenv|pixi|rye|hatch|flit) (?:install|sync|run|shell|env|test)\b"
    r"|(?:conda|mamba|micromamba) (?:env|create|activate|install)\b"
    r"|(?:npm|pnpm|yarn|bun) (?:i|install|ci|test|run|build|dev)\b|yarn$|cargo (?:build|test)\b|go (?:build|test|mod)\b"
    r"|(?:bundle|composer) (?:install|exec)\b|(?:mvn|\./mvnw|gradle|\./gradlew|cmake) \S"
    r"|dotnet (?:restore|build|test)\b|mix (?:deps|test)"
    r"|docker[ -]compose (?:up|build|run)\b|git submodule \S|(?:task|mise|invoke) (?:setup|install|test)\b"
    r"|(?:\./|(?:ba)?sh )?(?:scripts?|bin)/(?:setup|bootstrap|install|test)\S*(?: |$)"
    r"|\./(?:setup|bootstrap|configure|install)(?:\.sh)?(?: |$))"
)
_NOT_SET_UP = re.compile(
    r"(?:make|just) (?:sure|a|an|the|it|your|changes|clean|release|publish|deploy|html|docs?)\b|\w+ +="
)
_INSTALLS_A_RELEASE = re.compile(
    r"""(?:pip3?|conda|mamba|npm) i(?:nstall)?(?: +(?:-U|--upgrade|--user|-g|-c \S+))* +["']?[A-Za-z][^/]*$"""
)


def guides_among(paths: Collection[str]) -> list[tuple[str, str | None]]:
    """The documents that may say how to set the project up, the likeliest first, each with its fixed source id."""
    ranked = sorted((rank, path.count("/"), path) for path in paths if (rank := _rank(path)) is not None)
    ids = {0: "doc-contributing", 2: "doc-readme"}
    readme = [row for row in ranked if row[0] == 2][:1]
    chosen = sorted({*ranked[: _MOST_DOCUMENTS - len(readme)], *readme})
    return [(path, ids.pop(rank, None)) for rank, _, path in chosen]


def _rank(path: str) -> int | None:
    folder, _, name = path.lower().rpartition("/")
    stem, suffix = splitext(name)
    if suffix not in _SUFFIXES or (folder not in ("", ".github") and folder.split("/")[0] not in ("doc", "docs")):
        return None
    if stem in ("contributing", "readme") and folder in ("", ".github", "doc", "docs"):
        return 0 if stem == "contributing" else 2 if folder != "docs" and folder != "doc" else 4
    if (
        not _GUIDE.search(path.replace("_", "-"))
        or "requirements" in stem
        or "template" in stem
        or (not suffix and not path.isupper())
    ):
        return None
    return (1 if _FOR_DEVELOPERS.search(stem) and folder.count("/") == 0 else 3) if _GUIDE.search(stem) else 5


def documented_commands(documents: Sequence[Source]) -> list[CommandClaim]:
    """Those of the first document that has some for developers; failing that, whatever installs the project."""
    found = [(document.id, list(_commands(document))) for document in documents]
    for only_developers in (True, False):
        for source_id, commands in found:
            if chosen := [command for command, for_developers in commands if for_developers or not only_developers]:
                return [CommandClaim(command, source_id) for command in dict.fromkeys(chosen)][:_MOST_COMMANDS]
    return []


def _commands(document: Source) -> Iterator[tuple[str, bool]]:
    """Each command, and whether it is meant for those who work on the project."""
    is_guide = bool(_FOR_DEVELOPERS.search(document.where))
    for heading, code in code_in(document.text):
        if _COMMAND.match(code) and not _NOT_SET_UP.match(code) and not _ELSEWHERE.search(heading):
            yield code, is_guide or bool(_FOR_DEVELOPERS.search(heading)) or not _INSTALLS_A_RELEASE.search(code)


def code_in(text: str) -> Iterator[tuple[str, str]]:
    """Each line of a code block and each code span, in Markdown or reStructuredText, with the heading above it."""
    # A continued line is one command; its backslashes stay, so that it is still word for word.
    lines = re.split(r"(?<!\\)\n", _HTML_BLOCK.sub("\n```\n", without_comments(text)))
    heading, fenced = "", False
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        bare = line.strip()
        if FENCE.match(line) and (fenced or not re.fullmatch(r"~{5,}|`{5,}", bare)):
            fenced = not fenced
        elif not fenced and (line.startswith("#") or (bare and re.fullmatch(r"([=~^-])\1{2,}\s*", below))):
            heading = bare
        elif fenced or _PROMPT.match(bare) or (line.startswith(("  ", "\t")) and "`" not in line):
            prompt = _PROMPT.match(bare)
            yield heading, re.split(r"\s+# ", bare[prompt.end() if prompt else 0 :])[0]
        else:
            spans = re.finditer(r"(`+)(?:\$ )?([^`]+)\1", line[:2000])
            yield from ((heading, s[2].strip()) for s in spans if _is_advised(s[2], line[: s.start()]))


def _is_advised(span: str, before: str) -> bool:
    """A lone `pytest` in a sentence is only a command where the sentence says to run it."""
    is_command = " " in span or re.search(r"(?i)\b(run\w*|execute|type|invoke)\b|:\s*$", before)
    return bool(is_command) and not _WARNED_OFF.search(before)
