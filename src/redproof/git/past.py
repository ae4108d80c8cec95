"""What git knows beyond two trees: the versions that files had in between, and who is at work."""

from collections import defaultdict

from redproof.git.repository import Repository, split_records


def replaced_blobs(repository: Repository, base: str, tip: str) -> dict[str, list[str]]:
    """For each path, the versions that the commits from `base` to `tip` edited or removed."""
    log = repository.run("log", "--raw", "--no-abbrev", "--no-renames", "--format=", "-z", f"{base}..{tip}", "--")
    records, found = split_records(log), defaultdict(list)
    for details, path in zip(records[::2], records[1::2], strict=True):
        if (oid := details.split()[2]).strip("0"):
            found[path].append(oid)
    return dict(found)


def identity(repository: Repository) -> tuple[str, str]:
    """The name and the address that a commit would carry; empty where git cannot tell."""
    author = repository.run("var", "GIT_AUTHOR_IDENT", allow=(0, 128)).decode(errors="replace")
    name, _, rest = author.partition(" <")
    return name, rest.partition(">")[0]
