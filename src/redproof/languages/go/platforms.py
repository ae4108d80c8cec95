"""Which files Go does not compile on this machine, whatever tags it is given."""

import os
import platform
import re
import sys
from posixpath import basename

SYSTEMS = frozenset(
    "aix android darwin dragonfly freebsd hurd illumos ios js linux nacl netbsd openbsd plan9 solaris wasip1 windows "
    "zos".split()
)
PROCESSORS = frozenset(
    "386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x sparc64 wasm".split()
)
_GO_NAMES = {"x86_64": "amd64", "aarch64": "arm64"}
_CONSTRAINT = re.compile(rb"^(?:\xef\xbb\xbf)?//(?:go:build| \+build) (.*)", re.MULTILINE)


def constraint_of(content: bytes) -> str:
    """What a file's `//go:build` line says. "" if it has none."""
    found = _CONSTRAINT.search(content.partition(b"\npackage ")[0])
    return found[1].decode(errors="replace").strip() if found else ""


def platforms_in_name(path: str) -> list[str]:
    """`["linux", "arm64"]` for `dial_linux_arm64_test.go`."""
    parts = basename(path).removesuffix(".go").removesuffix("_test").split("_")[1:]
    if len(parts) > 1 and parts[-2] in SYSTEMS and parts[-1] in PROCESSORS:
        return parts[-2:]
    return [part for part in parts[-1:] if part in SYSTEMS | PROCESSORS]


def is_for_another_platform(path: str, content: bytes) -> bool:
    """Only a name, or a constraint without parentheses, is understood. Any other file counts as one for here."""
    if any(map(_is_false, platforms_in_name(path))):
        return True
    constraint = constraint_of(content)
    alternatives = [] if "(" in constraint else constraint.split("||")
    return bool(alternatives) and all(any(map(_is_false, each.split("&&"))) for each in alternatives)


def _is_false(term: str) -> bool:
    processor = os.environ.get("GOARCH") or _GO_NAMES.get(platform.machine(), platform.machine())
    here, term = {sys.platform.rstrip("0123456789"), processor, "unix"}, term.strip()
    return term[1:] in here if term.startswith("!") else term in (SYSTEMS | PROCESSORS) - here
