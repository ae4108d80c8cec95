"""Which session has which port. Two that start a server on the same one would fail or hang for that alone."""

from __future__ import annotations

from os import readlink, symlink, unlink
from os.path import exists


def claim(folder: str, port: int, events: str) -> bool:
    """False if another session has the port. A session is known by its file of events, which ends with it."""
    link = f"{folder}/{port}"
    while True:
        try:
            symlink(events, link)
        except FileExistsError:
            holder = readlink(link)
            if exists(holder):
                return holder == events
            unlink(link)
        else:
            return True
