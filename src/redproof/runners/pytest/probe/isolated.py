"""Puts a child on its side although `python -I`, `-E` or `-S` keeps it from loading the probe.

    python -I -W error -c "import shop"     is started as
    python -B -I -W error redproof_boot.py isolated -c "import shop"

The child keeps its flags. `main` enters the side, and then does what the interpreter would have done.
"""

from __future__ import annotations

import builtins
import os
import re
import shutil
import sys
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from types import ModuleType

from .side import BOOT, enter_as_child

# Flags without a value, then perhaps one that takes a value: `-Iu`, `-Ic`, `-Wignore`.
_OPTION = re.compile(r"-(?P<flags>[bBdEIOPqRsSuv]*)(?:(?P<last>[cmWX])(?P<value>.*))?", re.DOTALL)


def through_the_probe(words: list[str], folder: str, environment: Mapping[str, str]) -> list[str] | None:
    """The command that does the same on this side, when run in `folder`. None if there is none."""
    program = shutil.which(
        os.path.join(folder, words[0]) if "/" in words[0] else words[0], path=environment.get("PATH")
    )
    if program is None or os.path.realpath(program) != os.path.realpath(sys.executable):
        return None
    options, target = _split_command_line(words[1:])
    if not any(re.match("-[^WX]*[IES]", option) for option in options) and target[:1] == ["-c"]:
        return words  # only its code mentions such a command, and the child will see to that
    is_supported = len(target) > 1 if target[:1] in (["-c"], ["-m"]) else _is_a_script(target, folder)
    if not is_supported:
        return None
    return [words[0], "-B", *options, os.path.join(BOOT, "redproof_boot.py"), "isolated", *target]


def _split_command_line(words: list[str]) -> tuple[list[str], list[str]]:
    """The interpreter's own options, and what it is to run: `-Imshop a` gives `-I` and `-m shop a`."""
    options: list[str] = []
    rest = list(words)
    while rest and rest[0] != "-" and (option := _OPTION.fullmatch(rest[0])):
        word = rest.pop(0)
        if option["last"] in ("c", "m"):
            flags = [f"-{option['flags']}"] if option["flags"] else []
            return [*options, *flags], [f"-{option['last']}", *filter(None, [option["value"]]), *rest]
        options.append(word)
        if option["last"] and not option["value"] and rest:
            options.append(rest.pop(0))
    return options, rest


def _is_a_script(target: list[str], folder: str) -> bool:
    if not target or target[0].startswith("-") or target[0].endswith((".pyc", ".pyz", ".zip", ".whl")):
        return False
    return os.path.isfile(os.path.join(folder, target[0]))


def main(*target: str) -> None:
    """Run `-c CODE`, `-m MODULE` or a script, with its arguments, as the program of this process."""
    enter_as_child()
    if not sys.flags.isolated and not getattr(sys.flags, "safe_path", False):
        first = {"-c": "", "-m": os.getcwd()}.get(target[0], os.path.dirname(os.path.realpath(target[0])))
        sys.path.insert(0, first)
    sys.modules["redproof_boot"] = sys.modules["__main__"]
    program = sys.modules["__main__"] = ModuleType("__main__")
    vars(program)["__builtins__"] = builtins
    try:
        _run(list(target), vars(program))
    except Exception as error:
        traceback = error.__traceback__
        while traceback and traceback.tb_frame.f_globals is globals():
            traceback = traceback.tb_next
        sys.excepthook(type(error), error.with_traceback(traceback), traceback)
        sys.exit(1)


def _run(target: list[str], namespace: dict[str, object]) -> None:
    sys.argv = target
    if target[0] == "-c":
        exec(compile(sys.argv.pop(1), "<string>", "exec", dont_inherit=True), namespace)
    elif target[0] == "-m":
        import runpy

        runpy._run_module_as_main(sys.argv.pop(1))  # type: ignore[attr-defined]
    else:
        script = os.path.abspath(target[0])
        loader = SourceFileLoader("__main__", script)
        namespace.update(__file__=script, __cached__=None, __loader__=loader)
        exec(loader.source_to_code(loader.get_data(script), script), namespace)
