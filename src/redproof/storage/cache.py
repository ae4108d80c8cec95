"""The cache: snapshots, parses and bytecode. Any part of it may be deleted between runs."""

import contextlib
import hashlib
import os
import time
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from redproof.model.errors import RedproofError
from redproof.system.disk import remove_tree, survey
from redproof.system.locks import try_lock

PARTS = ("snapshots", "parses", "bytecode")
DEFAULT_CAP_MB = 2048
SECONDS_BETWEEN_TRIMS = 600
_CHECKSUM_BYTES = 4


def digest(*parts: str | bytes) -> str:
    """A short hash of the parts, fit for a cache key or a file name."""
    encoded = (part if isinstance(part, bytes) else part.encode(errors="surrogatepass") for part in parts)
    return hashlib.sha256(b"\0".join(encoded)).hexdigest()[:32]


def write_atomically(path: Path, content: bytes) -> None:
    """Write the file so that a reader sees its old content or its new one, never a part."""
    with replacing(path) as file:
        file.write(content)


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write in parts. It takes the place of `path` once the block has ended well."""
    partial = path.with_name(f"{path.name}.{os.urandom(4).hex()}.part")
    try:
        with partial.open("wb") as file:
            yield file
        partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise


@dataclass(frozen=True)
class CacheItem:
    """What is evicted as a whole: a parse, a compiled module or a snapshot."""

    part: str
    path: Path
    size: int
    last_used: float


@dataclass(frozen=True)
class Cache:
    """A cache folder, with a subfolder for each of `PARTS`. `cap` is the size in bytes that it is trimmed to."""

    root: Path
    cap: int = DEFAULT_CAP_MB << 20

    @classmethod
    def locate(cls) -> "Cache":
        """The user's cache, as REDPROOF_CACHE and REDPROOF_CACHE_MB set it. No folder is made."""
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
                self._require_ours(part)
                (self.root / part).mkdir(parents=True, exist_ok=True, mode=0o700)
                # A cache inside a repository must not count as part of its working tree.
                (self.root / part / ".gitignore").write_text("*\n")
        except OSError:
            if self.root == fallback:
                raise
            return Cache(fallback, self.cap).prepared(fallback)
        return self

    def _require_ours(self, part: str) -> None:
        """Refuse a folder with someone else's files, which trimming the cache would delete."""
        folder = self.root / part
        if folder.is_dir() and next(folder.glob("[!.]*"), None) and not _is_marked(folder):
            message = f"{folder} holds files that redproof did not write"
            raise RedproofError("bad_setting", message, "Set REDPROOF_CACHE to an empty folder.")

    def load(self, key: str) -> bytes | None:
        """What `store` saved under the key, if it is still there and undamaged."""
        try:
            stored = (self.root / "parses" / key).read_bytes()
        except OSError:
            return None
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        return content if checksum == _checksum(key, content) else None

    def store(self, key: str, content: bytes) -> None:
        with contextlib.suppress(OSError):
            write_atomically(self.root / "parses" / key, _checksum(key, content) + content)

    def items(self) -> Iterator[CacheItem]:
        for part in PARTS:
            self._require_ours(part)
            for path in (self.root / part).glob("[!.]*"):
                with contextlib.suppress(OSError):
                    if path.suffix != ".lock":
                        yield _measure(part, path)

    def shrink(self, cap: int) -> int:
        """Evict the least recently used items until `cap` is met, and return the bytes freed. 0 clears the cache."""
        items = sorted(self.items(), key=lambda item: item.last_used)
        total, freed = sum(item.size for item in items), 0
        for item in items:
            if cap and total - freed <= cap:
                break
            if _evict(item):
                freed += item.size
        return freed

    def trim_if_due(self) -> None:
        """Shrink the cache to its cap, unless that was done lately with the same cap.

        Measuring the cache takes longer than a small check, so not every run does it.
        """
        stamp = self.root / "parses" / f".trimmed-{self.cap}"
        with contextlib.suppress(OSError):
            if not stamp.exists() or time.time() - stamp.stat().st_mtime > SECONDS_BETWEEN_TRIMS:
                stamp.touch()
                self.shrink(self.cap)


def _checksum(key: str, content: bytes) -> bytes:
    return zlib.crc32(content, zlib.crc32(key.encode())).to_bytes(_CHECKSUM_BYTES)


def _is_marked(folder: Path) -> bool:
    """Whether the folder has the `.gitignore` that `prepared` writes, which also marks it as a cache."""
    file = folder / ".gitignore"
    return file.is_file() and b"*\n".startswith(file.read_bytes())  # also if it was cut short


def _measure(part: str, path: Path) -> CacheItem:
    status = path.stat()
    if path.is_dir():  # its time of access says nothing, as measuring it is an access too
        return CacheItem(part, path, _folder_size(path), status.st_mtime)
    return CacheItem(part, path, status.st_size, max(status.st_mtime, status.st_atime))


def _evict(item: CacheItem) -> bool:
    """Remove the item, unless it is a snapshot in use. Returns whether it was removed."""
    if item.part != "snapshots":
        remove_tree(item.path)
        return True
    lock = try_lock(item.path.with_suffix(".lock"))
    if lock is None:
        return False
    with lock:
        remove_tree(item.path)
    return True


def _folder_size(folder: Path) -> int:
    return sum(size for size, _, _ in filter(None, survey(str(folder)).values()))
