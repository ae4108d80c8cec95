"""A pytest plugin that gives a Django project's session test databases of its own. Runs in the session.

A database that outlives a session would show the old code the head's schema, and may be one that the user keeps.
This works below pytest-django, in Django's own functions, so it also holds for a project's own fixtures. Django points
mirrors, and aliases that share a database, at whichever database it has created.
"""

from __future__ import annotations

import contextlib
import os
import sys
import zlib
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

from .events import FactKind

if TYPE_CHECKING:
    from .job import JobFile
    from .watch import Watcher

_LONGEST_STEM = 44  # PostgreSQL cuts a name off after 63 bytes
_EMPTY_TEMPLATES = (None, "", "template0", "template1", "template_postgis")


class SharedDatabaseError(Exception):
    """Keeps a test away from a database that cannot fit both sides."""


class DatabasePlugin:
    """Patches Django as soon as the project has imported its database layer."""

    def __init__(self, job: JobFile, watcher: Watcher) -> None:
        self.watcher, self.schema_changed = watcher, job["schema_changed"]
        self.root, self.folder = job["side"]["root"], os.environ["TMPDIR"]
        # A snapshot serves one session at a time. So no running session has this suffix, and the next one in this
        # snapshot replaces a database that a killed one left.
        self.suffix = f"_redproof_{zlib.crc32(os.fsencode(os.uname().nodename + self.root)):08x}"
        self.is_patched = self.is_creating = False
        self.names: set[str] = set()  # of the databases that this session has created
        self.to_destroy: dict[str, tuple[int, Any, Any]] = {}  # the process, Django's object, its `ensure_connection`

    @pytest.hookimpl(tryfirst=True)
    def pytest_configure(self) -> None:
        if "django.db" in sys.modules and not self.is_patched:
            self.is_patched = True
            self._patch()

    pytest_sessionstart = pytest_runtest_setup = pytest_fixture_setup = pytest_configure

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, nextitem: object) -> Generator[None, Any, None]:
        yield
        if nextitem is None:  # the last test of this process, which may be a fork
            self.pytest_unconfigure()

    def pytest_unconfigure(self) -> None:
        """Destroy what the project meant to keep, as it does with `--reuse-db`."""
        for name, (process, creation, ensure_connection) in list(self.to_destroy.items()):
            if process == os.getpid():
                del self.to_destroy[name]
                with contextlib.suppress(Exception), pytest.MonkeyPatch.context() as patch:
                    patch.setattr(self.wrapper_class, "ensure_connection", ensure_connection)  # pytest-django blocks it
                    creation.connection.close()
                    creation._destroy_test_db(name, 0)

    def _patch(self) -> None:
        from importlib import import_module

        creation_class = import_module("django.db.backends.base.creation").BaseDatabaseCreation
        self.wrapper_class = import_module("django.db.backends.base.base").BaseDatabaseWrapper
        create, destroy = creation_class.create_test_db, creation_class.destroy_test_db
        connect = self.wrapper_class.connect

        def create_test_db(
            creation: Any, verbosity: int = 1, autoclobber: bool = False, *rest: Any, **options: Any
        ) -> Any:
            if creation.connection.vendor == "oracle":  # its test database is a user and tablespaces, not a name
                self._meet_existing(creation.connection.settings_dict["NAME"])
                return create(creation, verbosity, autoclobber, *rest, **options)
            with self._creating(creation):
                return create(creation, verbosity, True, *rest[:1], **{**options, "keepdb": False})

        def destroy_test_db(creation: Any, old_database_name: Any = None, *rest: Any, **options: Any) -> None:
            name = str(creation.connection.settings_dict["NAME"])
            destroy(creation, old_database_name, *rest, **options)
            if not options.get("keepdb"):
                self.to_destroy.pop(name, None)

        def checked_connect(connection: Any) -> None:
            self._before_connecting(connection)
            connect(connection)

        creation_class.create_test_db, creation_class.destroy_test_db = create_test_db, destroy_test_db
        self.wrapper_class.connect = checked_connect

    @contextlib.contextmanager
    def _creating(self, creation: Any) -> Generator[None, None, None]:
        connection, name = creation.connection, creation._get_test_db_name()
        test_settings = connection.settings_dict["TEST"]
        if test_settings.get("TEMPLATE") not in _EMPTY_TEMPLATES:
            self._meet_existing(test_settings["TEMPLATE"])
        if connection.vendor != "sqlite":
            name = test_settings["NAME"] = name.removesuffix(self.suffix)[:_LONGEST_STEM] + self.suffix
            self.to_destroy[name] = os.getpid(), creation, self.wrapper_class.ensure_connection
        elif not creation.is_in_memory_db(name):
            name = test_settings["NAME"] = self._private_file(name)
        self.names.add(name)
        self.is_creating = True
        try:
            yield
        except SystemExit:  # how Django ends when the server refuses
            raise SharedDatabaseError(f"the test database {name} could not be created") from None
        finally:
            self.is_creating = False

    def _private_file(self, name: Any) -> str:
        folder = os.path.join(self.folder, f"database-{zlib.crc32(os.fsencode(name)):08x}")
        os.makedirs(folder, exist_ok=True)
        return os.path.join(folder, os.path.basename(name).partition("?")[0])

    def _before_connecting(self, connection: Any) -> None:
        """Deal with a database that the session did not create. One in a file is exchanged for a copy."""
        name = str(connection.settings_dict["NAME"] or "")
        if self.is_creating or not name or name in self.names or connection.alias == "__no_db__":
            return
        if connection.vendor != "sqlite":
            self._meet_existing(name)
        elif not connection.creation.is_in_memory_db(name) and not name.startswith(self.folder):
            self._open_privately(connection, name)

    def _open_privately(self, connection: Any, file: str) -> None:
        if os.path.isfile(file) and os.path.getsize(file):
            self._meet_existing(file.removeprefix(self.root + "/"))
        if file.startswith("file:") or os.path.realpath(file).startswith(self.root + "/"):
            self.names.add(file)
            return
        copy = connection.settings_dict["NAME"] = self._private_file(file)
        if copy not in self.names:  # another alias may have the same file
            self.names.add(copy)
            _copy(file, copy)

    def _meet_existing(self, name: str) -> None:
        if self.schema_changed:
            why = f"it uses the existing database {name}, whose tables cannot fit the models of both sides"
            self.watcher.note(FactKind.SHARED, why)
            raise SharedDatabaseError(why)


def _copy(file: str, copy: str) -> None:
    """Copy an SQLite database, with the changes that are still in its log, and without opening it as one."""
    import shutil

    for ending in ("", "-wal"):
        with contextlib.suppress(FileNotFoundError):
            os.unlink(copy + ending)
        if os.path.exists(file + ending):
            shutil.copyfile(file + ending, copy + ending)
