"""The tests that belong to the likely files."""

import re
from collections.abc import Collection, Mapping, Sequence

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus, module_parts
from redproof.issue.ranking.history import companions
from redproof.issue.ranking.rank import Ranked
from redproof.issue.ranking.signals import files_meant
from redproof.model.scan import PastChange

_AFFIX = re.compile(r"^(?:unit)?tests?_|[._-](?:tests?|spec|cy)$|(?<=[a-z])(?:Tests?|Spec)$")
_IMPORT = re.compile(rb"\n[ \t]*((?:from [\w.]+ import \([^)]*|(?:from|import|\} from|const .*require\()[^\n]*))")
_GENERIC = frozenset({"src", "lib", "test", "tests", "testing", "unit", "__tests__", "spec"})
_NAMED_BY_ISSUE, _NAMESAKE, _NEAR_NAMESAKE, _IMPORTER, _USES_NAME, _COMPANION = 6.0, 4.0, 1.5, 1.5, 1.0, 6.0


def rank_tests(
    clues: Clues,
    files: Sequence[Ranked],
    tests: Collection[str],
    contents: Mapping[str, bytes],
    limit: int,
    changes: Sequence[PastChange] = (),
) -> list[Ranked]:
    """A test counts for more the likelier its file is. One without content is judged by its path."""
    by_path = Corpus(tests, {}, Clues())
    named = {
        path for mention in [*clues.paths, *(f.path for f in clues.frames)] for path in files_meant(mention, by_path)
    }
    changed_with = {file.path: companions(file.path, changes) for file in files}
    ranked = []
    for test in tests:
        reasons = [(_NAMED_BY_ISSUE, "the issue names this file")] if test in named else []
        content = contents.get(test, b"")
        imports = b"\n".join([*_IMPORT.findall(b"\n" + content), b""]).decode(errors="replace")
        for place, file in enumerate(files, 1):
            ties = _ties(test, imports, file.path)
            if share := changed_with[file.path].get(test):
                ties.append((_COMPANION * share, f"changed together with `{file.path}`"))
            reasons += [(score / place**1.5, why) for score, why in ties]
        reasons += _uses(content, files)
        if reasons:
            reasons.sort(key=lambda reason: -reason[0])
            ranked.append(Ranked(test, sum(score for score, _ in reasons), "; ".join(why for _, why in reasons[:2])))
    return sorted(ranked, key=lambda row: (-row.score, row.path))[:limit]


def _ties(test: str, imports: str, file: str) -> list[tuple[float, str]]:
    *folders, name = (part.lower().strip("_") for part in module_parts(file))
    *test_folders, subject = (_AFFIX.sub("", part).lower().strip("_") for part in module_parts(test))
    if subject in _GENERIC and test_folders:  # `tests/cart/tests.py`
        subject = test_folders.pop()
    own_folders = set(folders) - _GENERIC
    nearness = 0.6 + 0.4 * len(own_folders.intersection([*test_folders, *subject.split("_")])) / max(
        1, len(own_folders)
    )
    ties = []
    if subject.removesuffix("s") == name.removesuffix("s"):
        ties.append((_NAMESAKE * nearness, f"named after `{file}`"))
    elif name in subject.split("_") or name in test_folders[-1:] or subject in folders[-1:]:
        ties.append((_NEAR_NAMESAKE * nearness, f"its path is close to `{file}`"))
    if _imports(imports, module_parts(file)):
        ties.append((_IMPORTER, f"imports `{file}`"))
    return ties


def _imports(statements: str, module: list[str]) -> bool:
    *folders, name = [part for part in module if part not in ("src", "lib")] or module
    if name not in statements:
        return False
    parent, name = re.escape(folders[-1]) if folders else "", re.escape(name)
    dotted = rf"(?:{parent}|from \.*)\.{name}[\s,;]" if parent else rf"(?:from|import) {name}[\s,;]"
    return bool(
        re.search(rf"{dotted}|{parent or 'from [.]+'} import [\w\s,(]*\b{name}\b|/{name}(?:\.\w+)?['\"]", statements)
    )


def _uses(content: bytes, files: Sequence[Ranked]) -> list[tuple[float, str]]:
    names = [
        name
        for name in (files[0].names if files else ())
        if (word := name.encode()) in content and re.search(rb"\b%b\b" % word, content)
    ]
    return [(_USES_NAME * len(names) ** 0.5, "uses " + ", ".join(f"`{name}`" for name in names))] if names else []
