"""What part a file plays in a project of any language, judged from the list of files alone."""

import re
from collections.abc import Collection
from posixpath import splitext

from redproof.model.scan import Role
from redproof.project.paths import NATIVE_SOURCES, ancestors, in_script_folder, is_test_folder_name, routine_kind

_CODE = NATIVE_SOURCES | frozenset(
    ".py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .java .kt .scala .cs .rb .php .swift .m .ex .exs .erl .hs "
    ".lua .dart .r .jl .pl .clj .ml .sh".split()
)
_VENDORED = frozenset(
    "node_modules site-packages vendor vendored _vendor third_party thirdparty extern externals dist".split()
)
_TEST_NAME = re.compile(
    r"test_.+\.\w+|.+_(test|unittest)\.\w+|tests\.py|.+_tests\.py|.+[.-](test|spec|cy)\.[cm]?[jt]sx?|.+_spec\.rb"
    r"|.+(Tests?|Spec)\.(java|kt|cs|php|swift|scala)"
)
_SUPPORT_NAMES = ("__init__.py", "conftest.py")
_SUPPORT_FOLDERS = frozenset(
    ["data", "fixtures", "helpers", "support", "testdata", "test_data", "__snapshots__", "utils"]
)
_SUPPORT_STEMS = re.compile(r"_?(helpers?|utils?|fixtures|factories|settings|models|urls|views|common|compat)")


def roles_of(paths: Collection[str]) -> dict[str, Role]:
    packages = {path.removesuffix("/__init__.py") for path in paths if path.endswith("/__init__.py")}
    with_tests = {folder for path in paths if _has_test_name(path) for folder in ancestors(path.lstrip("/"))}
    return {path: _role(path.lstrip("/"), packages, with_tests) for path in paths}


def _has_test_name(path: str) -> bool:
    name = path.rpartition("/")[2]
    return splitext(name)[1].lower() in _CODE and bool(_TEST_NAME.fullmatch(name))


def _in_test_folder(path: str, packages: set[str], with_tests: set[str]) -> bool:
    for folder in ancestors(path):
        parent, _, name = folder.rpartition("/")
        is_imported_by_users = parent in packages and name != "tests" and folder not in with_tests
        if is_test_folder_name(name.lower()) and not is_imported_by_users:
            return True
    return False


def _role(path: str, packages: set[str], with_tests: set[str]) -> Role:
    *folders, name = path.split("/")
    stem, suffix = splitext(name)
    is_code = suffix.lower() in _CODE and not stem.endswith(".min")
    if _VENDORED.intersection(folders):
        return "aside" if is_code and "node_modules" not in folders else "other"
    if _has_test_name(path):
        return "test"
    if name == "conftest.py" or _in_test_folder(path, packages, with_tests):
        supports = name in _SUPPORT_NAMES or _SUPPORT_STEMS.fullmatch(stem) or _SUPPORT_FOLDERS.intersection(folders)
        return "test" if is_code and not supports else "test_support"
    if not is_code:
        return "test" if suffix == ".feature" else "other"
    in_package = any(folder in packages for folder in ancestors(path))
    is_top_level_aside = in_script_folder("/".join([*folders[:1], name]))
    if is_top_level_aside or (not in_package and (in_script_folder(path) or routine_kind(path, in_package=False))):
        return "aside"
    return "code"
