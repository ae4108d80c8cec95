"""The tests that belong to the likely files."""

import re
from collections.abc import Collection, Mapping, Sequence

from redproof.issue.ranking.clues import Clues
from redproof.issue.ranking.corpus import Corpus, module_parts
from redproof.issue.ranking.history import companions
from redproof.issue.ranking.rank import RankedFile, as_code_list
from redproof.issue.ranking.signals import files_meant
from redproof.model.conventions import Conventions
from redproof.model.scan import PastChange

_AFFIX = re.compile(r"^(?:unit)?tests?_|[._-](?:tests?|spec|cy)$|(?<=[a-z])(?:Tests?|Spec)$")
_IMPORT = re.compile(rb"\n[ \t]*((?:from [\w.]+ import \([^)]*|(?:from|import|\} from|const .*require\()[^\n]*))")
_GENERIC = frozenset({"src", "lib", "test", "tests", "testing", "unit", "__tests__", "spec"})
_NAMED_BY_ISSUE, _NAMESAKE, _NEAR_NAMESAKE, _IMPORTER, _USES_NAME, _COMPANION = 6.0, 4.0, 1.5, 1.5, 1.0, 6.0


def rank_tests(
    clues: Clues,
    files: Sequence[RankedFile],
    tests: Collection[str],
    contents: Mapping[str, bytes],
    limit: int,
    conventions: Conventions,
    changes: Sequence[PastChange] = (),
) -> list[RankedFile]:
    """The test files that are most closely tied to `files`, which are in order of likelihood.

    A tie to a likelier file counts for more. A test without content is judged by its path.
    """
    by_path = Corpus(tests, {}, Clues(), conventions)
    mentions = [*clues.paths, *(frame.path for frame in clues.frames)]
    named = {path for mention in mentions for path in files_meant(mention, by_path)}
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
        reasons += _used_names(content, files)
        if reasons:
            reasons.sort(key=lambda reason: -reason[0])
            ranked.append(
                RankedFile(test, sum(score for score, _ in reasons), "; ".join(why for _, why in reasons[:2]))
            )
    return sorted(ranked, key=lambda row: (-row.score, row.path))[:limit]


def _ties(test: str, imports: str, file: str) -> list[tuple[float, str]]:
    """What links a test to a file by its name, folder and imports, each as a score and a reason."""
    *folders, name = (part.lower().strip("_") for part in module_parts(file))
    *test_folders, subject = (_AFFIX.sub("", part).lower().strip("_") for part in module_parts(test))
    if subject in _GENERIC and test_folders:  # as in `tests/cart/spec.js`
        subject = test_folders.pop()
    telling_folders = set(folders) - _GENERIC
    shared_folders = telling_folders.intersection([*test_folders, *subject.split("_")])
    nearness = 0.6 + 0.4 * len(shared_folders) / max(1, len(telling_folders))
    ties = []
    if subject.removesuffix("s") == name.removesuffix("s"):
        ties.append((_NAMESAKE * nearness, f"named after `{file}`"))
    elif name in subject.split("_") or name in test_folders[-1:] or subject in folders[-1:]:
        ties.append((_NEAR_NAMESAKE * nearness, f"its path is close to `{file}`"))
    if _imports(imports, module_parts(file)):
        ties.append((_IMPORTER, f"imports `{file}`"))
    return ties


def _imports(statements: str, module: list[str]) -> bool:
    """Whether the import statements name the module, given as its folders and name."""
    *folders, name = [part for part in module if part not in ("src", "lib")] or module
    if name not in statements:
        return False
    parent = re.escape(folders[-1]) if folders else ""
    name = re.escape(name)
    dotted = rf"(?:{parent}|from \.*)\.{name}[\s,;]" if parent else rf"(?:from|import) {name}[\s,;]"
    from_parent = rf"{parent or 'from [.]+'} import [\w\s,(]*\b{name}\b"
    by_path = rf"/{name}(?:\.\w+)?['\"]"
    return bool(re.search(f"{dotted}|{from_parent}|{by_path}", statements))


def _used_names(content: bytes, files: Sequence[RankedFile]) -> list[tuple[float, str]]:
    """A score and a reason, if the test uses names from the issue that the likeliest file defines."""
    if not files:
        return []
    names = [
        name for name in files[0].names if (word := name.encode()) in content and re.search(rb"\b%b\b" % word, content)
    ]
    return [(_USES_NAME * len(names) ** 0.5, f"uses {as_code_list(names)}")] if names else []
