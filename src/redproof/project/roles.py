"""What part a file plays in a project of any language, judged from the list of files alone."""

import re
from collections.abc import Collection
from posixpath import splitext

from redproof.model.conventions import Conventions
from redproof.model.scan import Role
from redproof.project.paths import NATIVE_SOURCES, ancestors, in_script_folder, is_test_folder_name, routine_kind

_CODE_SUFFIXES = NATIVE_SOURCES | frozenset(
    ".py .js .jsx .mjs .cjs .ts .tsx .vue .svelte .java .kt .scala .cs .rb .php .swift .m .ex .exs .erl .hs "
    ".lua .dart .r .jl .pl .clj .ml .sh".split()
)
_VENDORED_FOLDERS = frozenset(
    "node_modules site-packages vendor vendored _vendor third_party thirdparty extern externals dist".split()
)
_TEST_NAME_PATTERN = (
    r"test_.+\.\w+|.+_(test|unittest)\.\w+|.+[.-](test|spec|cy)\.[cm]?[jt]sx?|.+_spec\.rb"
    r"|.+(Tests?|Spec)\.(java|kt|cs|php|swift|scala)"
)
_SUPPORT_FOLDERS = frozenset(
    ["data", "fixtures", "helpers", "support", "testdata", "test_data", "__snapshots__", "utils"]
)
_SUPPORT_STEMS = re.compile(r"_?(helpers?|utils?|fixtures|factories|settings|models|urls|views|common|compat)")


def roles_of(paths: Collection[str], conventions: Conventions) -> dict[str, Role]:
    """The role of each path. It can depend on the other paths, which show where the packages and the tests are."""
    listing = _Listing(paths, conventions)
    return {path: listing.role(path.lstrip("/")) for path in paths}


class _Listing:
    """A project's paths, indexed for the question of what role one of them has."""

    def __init__(self, paths: Collection[str], conventions: Conventions) -> None:
        self._conventions = conventions
        self._test_name = re.compile(f"{_TEST_NAME_PATTERN}|{conventions.test_name_pattern}")
        marker = f"/{conventions.package_marker}"
        self._packages = {path.removesuffix(marker) for path in paths if path.endswith(marker)}
        self._folders_with_tests = {
            folder for path in paths if self._has_test_name(path) for folder in ancestors(path.lstrip("/"))
        }

    def role(self, path: str) -> Role:
        *folders, name = path.split("/")
        stem, suffix = splitext(name)
        is_code = suffix.lower() in _CODE_SUFFIXES and not stem.endswith(".min")
        if _VENDORED_FOLDERS.intersection(folders):
            return "aside" if is_code and "node_modules" not in folders else "other"
        if self._has_test_name(path):
            return "test"
        if name == self._conventions.test_set_up_file or self._in_test_folder(path):
            return "test" if is_code and not self._supports_tests(folders, name) else "test_support"
        if not is_code:
            return "test" if suffix == ".feature" else "other"
        return "aside" if self._is_beside_the_product(path) else "code"

    def _has_test_name(self, path: str) -> bool:
        name = path.rpartition("/")[2]
        return splitext(name)[1].lower() in _CODE_SUFFIXES and bool(self._test_name.fullmatch(name))

    def _in_test_folder(self, path: str) -> bool:
        """Whether a folder above the path is for tests. A subpackage such as `shop/testing`, with no tests, is not."""
        for folder in ancestors(path):
            parent, _, name = folder.rpartition("/")
            is_for_users = parent in self._packages and name != "tests" and folder not in self._folders_with_tests
            if is_test_folder_name(name.lower()) and not is_for_users:
                return True
        return False

    def _supports_tests(self, folders: list[str], name: str) -> bool:
        if name in (self._conventions.package_marker, self._conventions.test_set_up_file):
            return True
        return bool(_SUPPORT_STEMS.fullmatch(splitext(name)[0]) or _SUPPORT_FOLDERS.intersection(folders))

    def _is_beside_the_product(self, path: str) -> bool:
        """Whether code is a script, an example or tooling. In a package, only its top folder can make it so."""
        *folders, name = path.split("/")
        if in_script_folder("/".join([*folders[:1], name])):
            return True
        if any(folder in self._packages for folder in ancestors(path)):
            return False
        return in_script_folder(path) or bool(routine_kind(path, in_package=False, conventions=self._conventions))
