"""The user's `go`, and the settings that keep it off the network and out of the checkout."""

import json
import os
import re
import shutil
import subprocess
from functools import cached_property
from pathlib import Path

from redproof.model.errors import NotInstalled

OLDEST_VERSION = (1, 20)  # its test programs are the first to mark their events
OFFLINE = {"GOPROXY": "off", "GONOPROXY": "none", "GOSUMDB": "off", "GOVCS": "*:off", "GOTOOLCHAIN": "local"}
_SETTINGS = ("GOVERSION", "GOROOT", "GOCACHE", "GOMODCACHE", "GOFLAGS", "CGO_ENABLED", "GOEXPERIMENT")
_HOW_TO_INSTALL = "Install Go 1.20 or newer, for example with `apt install golang`, and put `go` on PATH."


def find_go() -> Path:
    found = shutil.which("go")
    if not found:
        raise NotInstalled("not_installed", "`go` is not on PATH", _HOW_TO_INSTALL)
    return Path(found)


class GoToolchain:
    """An installed Go. It is asked for its settings at once, and its answer is read when it is needed."""

    def __init__(self) -> None:
        self.program = find_go()
        self._asking = subprocess.Popen(
            [self.program, "env", "-json", *_SETTINGS],
            cwd="/",
            env=os.environ | OFFLINE | {"GOWORK": "off"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )

    @cached_property
    def settings(self) -> dict[str, str]:
        output, complaint = self._asking.communicate()
        if self._asking.returncode:
            message = f"`go env` failed: {complaint.decode(errors='replace').strip()}"
            raise NotInstalled("not_installed", message, _HOW_TO_INSTALL)
        settings: dict[str, str] = json.loads(output)
        version = re.search(r"go(\d+)\.(\d+)", settings["GOVERSION"])
        if not version or (int(version[1]), int(version[2])) < OLDEST_VERSION:
            raise NotInstalled("not_installed", f"{self.program} is older than Go 1.20", _HOW_TO_INSTALL)
        return settings

    @property
    def version(self) -> str:
        return self.settings["GOVERSION"].removeprefix("go")

    @cached_property
    def flags(self) -> dict[str, str]:
        """The user's GOFLAGS, as in `{"tags": "integration", "short": "true"}`."""
        words = (word.lstrip("-").partition("=") for word in self.settings["GOFLAGS"].split())
        return {name: value or "true" for name, _, value in words}

    def environment(self, scratch: Path) -> dict[str, str]:
        """What every command gets. The settings are spelled out, since a sandbox hides the file that holds them."""
        settings = {name: value for name, value in self.settings.items() if value and name != "GOVERSION"}
        kept = [word for word in self.settings["GOFLAGS"].split() if word.lstrip("-") != "mod=mod"]
        if settings.get("GOCACHE", "off") == "off":  # there is no home folder
            settings["GOCACHE"] = str(scratch / "go-build")
        return settings | OFFLINE | {"GOFLAGS": " ".join([*kept, "-buildvcs=false"])}

    def close(self) -> None:
        if self._asking.returncode is None:
            self._asking.communicate()
