"""A side's own entry points, where they differ from those of the installed project.

An install freezes the entry points of one version. Without this, a test of a new one would pass on the old side too.
"""

import os
import shlex
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path

from redproof.languages.python.declared_entry_points import (
    EntryPoints,
    declared_entry_points,
    format_entry_points,
    parse_entry_points,
)
from redproof.runners.pytest.installs import Installs
from redproof.runners.pytest.probe.job import EntryPointsDescription

_SCRIPT_GROUPS = ("console_scripts", "gui_scripts")
# A shell starts Python, as the interpreter's path may be too long for the first line, or hold a space.
_SCRIPT = """\
#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import sys
from {module} import {first_name}
if __name__ == "__main__":
    sys.exit({function}())
"""
_ABSENT_SCRIPT = '#!/bin/sh\necho "${0##*/}: command not found" >&2\nexit 127\n'


def describe_entry_points(installs: Installs, root: Path, scripts: Path) -> EntryPointsDescription | None:
    """What to override for the snapshot at `root`, or None. Console scripts that differ are written to `scripts`."""
    texts: dict[str, str] = {}
    targets: dict[str, str | None] = {}
    for metadata, project in _metadata_folders(installs, root):
        declared = declared_entry_points(partial(_read, root / project))
        installed = parse_entry_points(_read(metadata, "entry_points.txt"))
        if declared is not None and declared != installed:
            texts[os.path.realpath(metadata)] = format_entry_points(declared)
            if not metadata.is_relative_to(root):
                targets |= _differing_scripts(declared, installed)
    if not texts:
        return None
    for name, target in targets.items():
        _write_script(scripts / name, target, installs.python)
    return EntryPointsDescription(
        texts=texts, scripts={name: target is not None for name, target in targets.items()}, folder=str(scripts)
    )


def _metadata_folders(installs: Installs, root: Path) -> Iterator[tuple[Path, str]]:
    """Each folder of metadata that a session may find, with its project."""
    yield from installs.metadata.items()
    for place, project in installs.metadata_in_checkout.items():
        if (root / place).is_dir():
            yield root / place, project


def _read(folder: Path, name: str) -> bytes | None:
    try:
        return (folder / name).read_bytes()
    except OSError:
        return None


def _differing_scripts(declared: EntryPoints, installed: EntryPoints) -> dict[str, str | None]:
    """The target of each script that is not installed as declared. None for one that is only installed."""
    wanted, present = _scripts(declared.items()), _scripts(installed.items())
    return {name: wanted.get(name) for name in {*wanted, *present} if wanted.get(name) != present.get(name)}


def _scripts(entry_points: Iterable[tuple[tuple[str, str], str]]) -> dict[str, str]:
    return {name: target for (group, name), target in entry_points if group in _SCRIPT_GROUPS and _is_file_name(name)}


def _is_file_name(name: str) -> bool:
    return bool(name.strip(".")) and "/" not in name and "\0" not in name


def _write_script(file: Path, target: str | None, python: str) -> None:
    text = _ABSENT_SCRIPT
    if target is not None:
        module, _, function = target.partition("[")[0].partition(":")  # brackets hold the extras that it needs
        first_name = function.partition(".")[0]
        text = _SCRIPT.format(python=shlex.quote(python), module=module, first_name=first_name, function=function)
    file.parent.mkdir(exist_ok=True)
    file.write_text(text)
    file.chmod(0o755)
