"""The file system that a sandbox sees. It starts empty: what is not named here does not exist in it."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

# No /run, /var or /mnt: a read-only folder still lets a program use the sockets in it.
SYSTEM = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /sys /nix/store /gnu/store".split()
_MOST_LINKS = 40
_READABLE, _HIDDEN, _WRITABLE = "--ro-bind", "--tmpfs", "--bind"


@dataclass(frozen=True)
class Mounts:
    """What a sandbox may do with each path.

    The rule for the longest path wins, so an environment can be read inside a hidden checkout.
    """

    readable: tuple[Path, ...] = ()
    hidden: tuple[Path, ...] = ()  # each is there, empty and read-only
    writable: tuple[Path, ...] = ()

    def plus(self, readable: Iterable[Path], writable: Iterable[Path] = ()) -> "Mounts":
        return replace(self, readable=(*self.readable, *readable), writable=(*self.writable, *writable))

    def arguments(self) -> list[str]:
        """bubblewrap's arguments for these mounts."""
        present = [path for path in self.readable if os.path.exists(path)]
        rules = {
            Path(os.path.realpath(path)): rule
            for rule, paths in ((_READABLE, present), (_HIDDEN, self.hidden), (_WRITABLE, self.writable))
            for path in paths
        }
        return [
            *("--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp"),
            *_mount_arguments(rules),
            *_link_arguments([*present, *self.hidden], rules),
            *_read_only_arguments(rules),
        ]


def _mount_arguments(rules: dict[Path, str]) -> Iterator[str]:
    for path, rule in sorted(rules.items()):
        if rule == _HIDDEN:
            yield from (rule, str(path))
        elif rule == _WRITABLE or _rule_above(path, rules) != _READABLE:
            yield from (rule, str(path), str(path))


def _link_arguments(paths: list[Path], rules: dict[Path, str]) -> Iterator[str]:
    """Recreate the symbolic links that lead to the paths, where no mount brings them along."""
    for link in dict.fromkeys(link for path in paths for link in _links_to(path)):
        if _rule_above(link, rules) in (None, _HIDDEN):
            yield from ("--symlink", os.readlink(link), str(link))


def _read_only_arguments(rules: dict[Path, str]) -> Iterator[str]:
    """Make the hidden folders and the root read-only. This comes last, as mounts and links are made inside them."""
    for path, rule in sorted(rules.items()):
        if rule == _HIDDEN and path != Path("/tmp"):
            yield from ("--remount-ro", str(path))
    yield from ("--remount-ro", "/")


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
