"""Set-up commands, as a project's own documents give them. They are quoted, never made up and never run."""

import re
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from posixpath import splitext

from redproof.issue.criteria.markup import FENCE, without_comments
from redproof.model.issue import CitableSource, CommandClaim

_MOST_DOCUMENTS, _MOST_COMMANDS = 6, 8
_SUFFIXES = ("", ".md", ".markdown", ".mdx", ".rst", ".txt", ".adoc")
_GUIDE = re.compile(
    r"contribut|develop|hacking|\bdev\b|set-?up|getting.started|install|testing|building", re.IGNORECASE
)
_FOR_DEVELOPERS = re.compile(r"contribut|develop|hacking|\bdev\b|\btest(s|ing)?\b|from source|local", re.IGNORECASE)
_OTHER_PURPOSE = re.compile(
    r"releas|publish|deploy|uninstall|troubleshoot|changelog|benchmark|build\w* (the )?doc", re.IGNORECASE
)
_WARNED_OFF = re.compile(r"\b(do not|don['’]t|never|no longer|avoid|instead of|deprecated)\b[^.,;]*$", re.IGNORECASE)
_PROMPT = re.compile(r"(?:\([\w.-]+\) ?)?(?:[$%>❯]|PS>) +")
_HTML_BLOCK = re.compile(r"(?m)^ *<pre\b[^<>]*>(?:<code\b[^<>]*>)?|(?:</code>)?</pre> *$")
# The commands of many ecosystems, side by side.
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


class _Rank(IntEnum):
    """How likely a document is to say how to set the project up. Lower is likelier."""

    CONTRIBUTING = 0
    DEVELOPER_GUIDE = 1
    README = 2
    OTHER_GUIDE = 3
    README_OF_DOCS = 4
    IN_GUIDE_FOLDER = 5


def guides_among(paths: Collection[str]) -> list[tuple[str, str | None]]:
    """The documents that may say how to set the project up, the likeliest first, each with its fixed source id."""
    ranked = sorted((rank, path.count("/"), path) for path in paths if (rank := _rank(path)) is not None)
    ids = {_Rank.CONTRIBUTING: "doc-contributing", _Rank.README: "doc-readme"}
    readme = [row for row in ranked if row[0] is _Rank.README][:1]  # always read, however many guides come before it
    chosen = sorted({*ranked[: _MOST_DOCUMENTS - len(readme)], *readme})
    return [(path, ids.pop(rank, None)) for rank, _, path in chosen]


def _rank(path: str) -> _Rank | None:
    folder, _, name = path.lower().rpartition("/")
    stem, suffix = splitext(name)
    is_at_top = folder in ("", ".github")
    if suffix not in _SUFFIXES or not (is_at_top or folder.split("/")[0] in ("doc", "docs")):
        return None
    if is_at_top or folder in ("doc", "docs"):
        if stem == "contributing":
            return _Rank.CONTRIBUTING
        if stem == "readme":
            return _Rank.README if is_at_top else _Rank.README_OF_DOCS
    if not _is_guide(path, stem, suffix):
        return None
    if not _GUIDE.search(stem):
        return _Rank.IN_GUIDE_FOLDER
    return _Rank.DEVELOPER_GUIDE if _FOR_DEVELOPERS.search(stem) and "/" not in folder else _Rank.OTHER_GUIDE


def _is_guide(path: str, stem: str, suffix: str) -> bool:
    """Whether the path is a guide's. Without a suffix it must be in capitals: `INSTALL` is one, `install` a script."""
    if "requirements" in stem or "template" in stem or not (suffix or path.isupper()):
        return False
    return bool(_GUIDE.search(path.replace("_", "-")))


def documented_commands(documents: Sequence[CitableSource]) -> list[CommandClaim]:
    """The commands of the first document that has some for developers; failing that, whatever installs the project."""
    commands_by_document = [(document.id, list(_commands(document))) for document in documents]
    for only_developers in (True, False):
        for source_id, commands in commands_by_document:
            if chosen := [command for command, for_developers in commands if for_developers or not only_developers]:
                return [CommandClaim(command, source_id) for command in dict.fromkeys(chosen)][:_MOST_COMMANDS]
    return []


def _commands(document: CitableSource) -> Iterator[tuple[str, bool]]:
    """Each command, and whether it is meant for those who work on the project."""
    is_guide = bool(_FOR_DEVELOPERS.search(document.where))
    for heading, code in code_in(document.text):
        if _COMMAND.match(code) and not _NOT_SET_UP.match(code) and not _OTHER_PURPOSE.search(heading):
            yield code, is_guide or bool(_FOR_DEVELOPERS.search(heading)) or not _INSTALLS_A_RELEASE.search(code)


def code_in(text: str) -> Iterator[tuple[str, str]]:
    """Each line of a code block and each code span, in Markdown or reStructuredText, with the heading above it."""
    # A continued line is one command; its backslashes stay, so that it is still word for word.
    lines = re.split(r"(?<!\\)\n", _HTML_BLOCK.sub("\n```\n", without_comments(text)))
    heading, fenced = "", False
    for line, below in zip(lines, [*lines[1:], ""], strict=True):
        stripped = line.strip()
        if FENCE.match(line) and (fenced or not re.fullmatch(r"~{5,}|`{5,}", stripped)):
            fenced = not fenced
        elif not fenced and _is_heading(line, below):
            heading = stripped
        elif fenced or _is_unfenced_code(line):
            yield heading, _without_prompt_and_comment(stripped)
        else:
            spans = re.finditer(r"(`+)(?:\$ )?([^`]+)\1", line[:2000])
            yield from ((heading, span[2].strip()) for span in spans if _is_advised(span[2], line[: span.start()]))


def _is_heading(line: str, below: str) -> bool:
    return line.startswith("#") or bool(line.strip() and re.fullmatch(r"([=~^-])\1{2,}\s*", below))


def _is_unfenced_code(line: str) -> bool:
    return bool(_PROMPT.match(line.strip())) or (line.startswith(("  ", "\t")) and "`" not in line)


def _without_prompt_and_comment(code: str) -> str:
    if prompt := _PROMPT.match(code):
        code = code[prompt.end() :]
    return re.split(r"\s+# ", code)[0]


def _is_advised(span: str, before: str) -> bool:
    """Whether a sentence recommends a code span as a command. One word, like `make`, needs a "run" before it."""
    is_command = " " in span or re.search(r"(?i)\b(run\w*|execute|type|invoke)\b|:\s*$", before)
    return bool(is_command) and not _WARNED_OFF.search(before)
