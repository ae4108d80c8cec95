"""A host: a Node.js process that keeps a runner loaded, and runs test files in one snapshot on command.

Commands and answers are files in its folder, which works alike inside a sandbox.
"""

import contextlib
import json
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from redproof.execute.commands.launcher import Command, Launcher
from redproof.interfaces.runner import Cancelled
from redproof.runners.node.events import Done, Event, parse_event
from redproof.system.disk import remove_tree, require_space

SHORTEST_PAUSE, LONGEST_PAUSE = 0.003, 0.05  # seconds between two looks at the events; it grows while none comes

Interruption = Literal["died", "stopped"]


class Host:
    def __init__(self, launcher: Launcher, command: Callable[[Path], Command]) -> None:
        """`command` is given the host's folder."""
        self._launcher, self._cleanup, self._commands = launcher, contextlib.ExitStack(), 0
        self.is_running = True
        self._folder = self._cleanup.enter_context(launcher.folder())
        self._command = command(self._folder.path)
        self._process, self._has_ended = self._cleanup.enter_context(launcher.started(self._command, self._folder))

    def ask(
        self, command: dict[str, object], on_event: Callable[[Event], None], must_stop: Callable[[], bool]
    ) -> Done | Interruption:
        """Send a command, and follow the events until it is done. After an interruption the host must be closed."""
        self.put(f"command-{self._commands}", command)
        self._commands += 1
        last_event = time.monotonic()
        while True:
            has_ended = self._has_ended(min(LONGEST_PAUSE, SHORTEST_PAUSE + (time.monotonic() - last_event) / 25))
            if self._launcher.is_cancelled:
                raise Cancelled
            done = None
            for event in filter(None, map(parse_event, self._folder.new_events())):
                last_event = time.monotonic()
                if isinstance(event, Done):
                    done = event
                else:
                    on_event(event)
            if done:
                return done
            if has_ended or must_stop():
                require_space(self._folder.path, self._command.root)
                return "died" if has_ended else "stopped"

    def put(self, name: str, content: object) -> None:
        """Write a file that a process of the host is waiting for."""
        unfinished = self._folder.path / "unfinished"
        unfinished.write_text(json.dumps(content))
        unfinished.replace(self._folder.path / name)

    def clean(self) -> None:
        """Remove the temporary files and the output of the last session."""
        for name in os.listdir(self._folder.temporary):
            remove_tree(self._folder.temporary / name)
        os.truncate(self._folder.log, 0)

    @property
    def log(self) -> str:
        return self._folder.read_log().replace(f"{self._command.root}/", "")

    def close(self) -> None:
        self.is_running = False
        self._cleanup.close()
