"""The file system that a sandbox sees. It starts empty: what is not named here does not exist in it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

# No /run, /var or /mnt: a read-only folder still lets a program use the sockets in it.
SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store".split()
_MOST_LINKS = 40


@dataclass(frozen=True)
class Mounts:
    """The rule for the longest path wins, so an environment can be read inside a hidden checkout."""

    readable: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()  # each is there, empty and read-only
    writable: tuple[Path, ...] = ()

    def plus(self, readable: Iterable[Path], writable: Iterable[Path] = ()) -> "Mounts":
        return replace(self, readable=(*self.readable, *readable), writable=(*self.writable, *writable))

    def arguments(self) -> list[str]:
        present = [path for path in self.readable if os.path.exists(path)]
        rules = {Path(os.path.realpath(path)): "--ro-bind" for path in present}
        rules |= {Path(os.path.realpath(path)): "--tmpfs" for path in self.hidden}
        rules |= {Path(os.path.realpath(path)): "--bind" for path in self.writable}
        steps = [("--proc", "/proc"), ("--dev", "/dev"), ("--tmpfs", "/tmp")]
        words = [word for step in steps for word in step]
        sealed = []
        for path, rule in sorted(rules.items()):
            if rule == "--tmpfs":
                words += [rule, str(path)]
                sealed += ["--remount-ro", str(path)] * (path != Path("/tmp"))
            elif rule == "--bind" or _rule_above(path, rules) != rule:
                words += [rule, str(path), str(path)]
        for link in dict.fromkeys(link for path in (*present, *self.hidden) for link in _links_to(path)):
            if _rule_above(link, rules) in (None, "--tmpfs"):
                words += ["--symlink", os.readlink(link), str(link)]
        return [*words, *sealed, "--remount-ro", "/"]


def _rule_above(path: Path, rules: dict[Path, str]) -> str | None:
    return next((rules[folder] for folder in path.parents if folder in rules), None)


def _links_to(path: Path, depth: int = 0) -> Iterator[Path]:
    """Every symbolic link that is followed on the way to the path."""
    place = Path("/")
    for name in path.parts[1:]:
        place /= name
        if place.is_symlink() and depth < _MOST_LINKS:
            yield place
            yield from _links_to(place.parent / os.readlink(place), depth + 1)
        place = Path(os.path.realpath(place))
