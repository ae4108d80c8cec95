"""The test ids that a criterion names."""

import re

_PATH_AND_COLONS = re.compile(r"(?<![\w./\\@-])([\w./\\@-]+\.\w+)::(?=\S)")
_TEST_FILE = re.compile(r"(?:^|/)(?:__tests__|tests?|specs?)/|(?:^|[/._-])(?:test|spec)\.\w+$")
_IDENTIFIERS = re.compile(r"\w+(?:::\w+)*(?:\[[^\]\n]*\])?")
_CLOSING_MARKS = {"`": "`", '"': '"', "“": "”"}
_BEFORE_THE_NEXT_ID = re.compile(r"(?:[,;]| and|, and)? *$")


def named_tests(text: str, source_suffix: str) -> tuple[str, ...]:
    """The full test ids in a text, each once. In a file with `source_suffix`, or in Go, a name has no spaces."""
    found = []
    for line in text.split("\n"):
        starts = list(_PATH_AND_COLONS.finditer(line))
        for start, following in zip(starts, [*starts[1:], None], strict=False):
            path, rest = start[1], line[start.end() : following.start() if following else None]
            if path.endswith((source_suffix, "_test.go")):
                name = identifiers[0] if (identifiers := _IDENTIFIERS.match(line, start.end())) else ""
            else:
                name = _title(line[: start.start()], rest) if _TEST_FILE.search(path.replace("\\", "/")) else ""
            if name:
                found.append(start[0] + name)
    return tuple(dict.fromkeys(found))


def _title(before: str, rest: str) -> str:
    """A title can hold anything. It ends with the quotes around its id, or else with its line or table cell."""
    closing = _CLOSING_MARKS.get(before[-1:])
    if closing and closing in rest:
        return rest.partition(closing)[0]
    if before.lstrip().startswith("|"):
        rest = rest.partition("|")[0]
    title = _BEFORE_THE_NEXT_ID.sub("", rest.rstrip(), count=1).removesuffix(".")
    return title.removesuffix(")") if title.count(")") > title.count("(") else title
