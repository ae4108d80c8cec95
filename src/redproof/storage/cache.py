"""The cache: snapshots, parses and bytecode. Any part of it may be deleted between runs."""

import contextlib
import hashlib
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from redproof.model.errors import RedproofError
from redproof.storage.scratch import remove_tree, try_lock

PARTS = ("snapshots", "parses", "bytecode")
DEFAULT_CAP_MB = 2048
SECONDS_BETWEEN_TRIMS = 600


def digest(*parts: str | bytes) -> str:
    encoded = (part if isinstance(part, bytes) else part.encode(errors="surrogatepass") for part in parts)
    return hashlib.sha256(b"\0".join(encoded)).hexdigest()[:32]


def write_atomically(path: Path, content: bytes) -> None:
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    try:
        partial.write_bytes(content)
        partial.replace(path)
    except OSError:
        partial.unlink(missing_ok=True)
        raise


@dataclass(frozen=True)
class Item:
    """What is evicted as a whole: a parse, a compiled module or a snapshot."""

    part: str
    path: Path
    size: int
    used: float


@dataclass(frozen=True)
class Cache:
    root: Path
    cap: int = DEFAULT_CAP_MB << 20

    @classmethod
    def locate(cls) -> "Cache":
        root = os.environ.get("REDPROOF_CACHE")
        if not root:
            import platformdirs

            root = platformdirs.user_cache_dir("redproof")
        cap = os.environ.get("REDPROOF_CACHE_MB") or str(DEFAULT_CAP_MB)
        if not cap.isdecimal():
            raise RedproofError(
                "bad_setting", f"REDPROOF_CACHE_MB is {cap!r}", "Set it to a whole number of megabytes."
            )
        return cls(Path(os.path.realpath(os.path.expanduser(root))), int(cap) << 20)

    def prepared(self, fallback: Path) -> "Cache":
        """This cache with its folders made, or one in `fallback` if it cannot be written."""
        try:
            for part in PARTS:
                (self.root / part).mkdir(parents=True, exist_ok=True, mode=0o700)
                # A cache inside a repository must not count as part of its working tree.
                (self.root / part / ".gitignore").write_text("*\n")
        except OSError:
            if self.root == fallback:
                raise
            return Cache(fallback, self.cap).prepared(fallback)
        return self

    def load(self, key: str) -> bytes | None:
        try:
            return (self.root / "parses" / key).read_bytes()
        except OSError:
            return None

    def store(self, key: str, content: bytes) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self.root / "parses" / key, content)

    def items(self) -> Iterator[Item]:
        for part in PARTS:
            for path in (self.root / part).glob("[!.]*"):
                with contextlib.suppress(OSError):
                    if path.suffix != ".lock":
                        status = path.stat()
                        size = _folder_size(path) if path.is_dir() else status.st_size
                        yield Item(part, path, size, max(status.st_mtime, status.st_atime * path.is_file()))

    def shrink(self, cap: int) -> int:
        """Evict the least recently used items until `cap` is met, sparing snapshots in use. Returns bytes freed."""
        items = sorted(self.items(), key=lambda item: item.used)
        total, freed = sum(item.size for item in items), 0
        for item in items:
            if cap and total - freed <= cap:
                break
            if item.part != "snapshots":
                remove_tree(item.path)
            elif (lock := try_lock(item.path.with_suffix(".lock"))) is not None:
                remove_tree(item.path)
                os.close(lock)
            else:
                continue
            freed += item.size
        return freed

    def trim_if_due(self) -> None:
        """Measuring the cache takes longer than a small check, so it is done now and then, or when the cap moved."""
        stamp = self.root / "parses" / f".trimmed-{self.cap}"
        with contextlib.suppress(OSError):
            if not stamp.exists() or time.time() - stamp.stat().st_mtime > SECONDS_BETWEEN_TRIMS:
                stamp.touch()
                self.shrink(self.cap)


def _folder_size(folder: Path) -> int:
    return sum(os.lstat(os.path.join(parent, name)).st_size for parent, _, names in os.walk(folder) for name in names)
