"""The parent: a process that imports pytest and none of the project, then forks a keeper for each request.

So each session starts with pytest already imported, and can still choose its side. redproof's end is `fork_server.py`.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import importlib.util
import json
import os
import shutil
import signal
import socket
import sys
from types import ModuleType
from typing import NoReturn

from . import keeper, session

_OWNER_FILE = "redproof-owner"  # marks a folder as made by redproof's `storage/scratch.py`


def _describe_interpreter() -> dict[str, object]:
    pytest = importlib.util.find_spec("pytest")
    return {
        "version": sys.version_info[:3],
        "executable": sys.executable,
        "prefixes": [sys.prefix, sys.base_prefix],
        "path": sys.path,
        "has_pytest": pytest is not None and pytest.origin is not None,
    }


def _list_only_hooks_and_fixtures(plugin: ModuleType) -> None:
    """Shorten what `dir` gives for one of pytest's own plugins.

    Every session examines each of those names, which would take a fifth of its time.
    """
    is_fixture = getattr(sys.modules["_pytest.fixtures"], "getfixturemarker", lambda _value: True)
    names = [name for name, value in vars(plugin).items() if name.startswith("pytest_") or is_fixture(value)]
    vars(plugin)["__dir__"] = names.copy


def _preload() -> dict[str, object]:
    """Import what every session needs, and say how that went.

    Failing is no error: pytest may import the user's checkout, which may be broken and plays no part in the check.
    """
    version, ready = "", False
    with contextlib.suppress(Exception):
        import pytest
        from _pytest.config import default_plugins

        version = pytest.__version__
        for name in default_plugins:
            _list_only_hooks_and_fixtures(importlib.import_module(f"_pytest.{name}"))
        for name in ("databases", "failures", "running", "selection", "suite"):
            importlib.import_module(f"{__package__}.{name}")
        for name in ("pdb", "faulthandler", "tomllib", "getpass", "unittest"):  # pytest imports them in each session
            with contextlib.suppress(ImportError):
                importlib.import_module(name)
        ready = True
    files = {name: getattr(module, "__file__", None) for name, module in list(sys.modules.items())}
    modules = {name: file for name, file in files.items() if isinstance(file, str)}
    return {"pytest": version, "ready": ready, "modules": modules}


def _clean_up() -> NoReturn:
    """Remove redproof's temporary folder, which is this process's working folder, and exit.

    redproof normally ends its parents itself. So if the socket has closed, it was killed and could not clean up.
    """
    with contextlib.suppress(ChildProcessError):
        os.wait()  # with SIGCHLD ignored, this waits for every keeper
    with contextlib.suppress(OSError, RecursionError):  # what stays keeps its owner file, and the next run removes it
        if os.path.exists(_OWNER_FILE):
            for folder in filter(os.path.isdir, os.listdir()):
                shutil.rmtree(folder)
            shutil.rmtree(os.getcwd(), ignore_errors=True)
    os._exit(0)


def main(descriptor: str) -> None:
    """Describe this interpreter on the socket `descriptor`, then fork a keeper for each socket that is sent on it."""
    control = socket.socket(fileno=int(descriptor))
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.disable()  # importing makes no garbage worth looking for
    control.sendall(json.dumps({**_describe_interpreter(), **_preload()}).encode() + b"\n")
    gc.freeze()
    gc.enable()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    while True:
        descriptors = socket.recv_fds(control, 1, 1)[1]
        if not descriptors:
            _clean_up()
        if os.fork() == 0:
            try:
                control.close()
                keeper.keep(socket.socket(fileno=descriptors[0]), session.main)
            finally:
                os._exit(0)
        os.close(descriptors[0])
