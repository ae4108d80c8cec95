"""Records which session has which port. Runs in any process of a session that binds a socket.

Two sessions that start a server on the same port would fail or hang for that reason alone.
"""

from __future__ import annotations

from os import readlink, symlink, unlink
from os.path import exists


def claim(folder: str, port: int, events: str) -> bool:
    """Take the port for this session. False if another session has it.

    A claim is a link to the session's file of events, so it lapses when that file is removed.
    """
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
