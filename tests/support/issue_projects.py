"""A small real repository, and the `redproof` command run in it."""

import json
import os
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from support import warm

A, B = "An order is expired at its deadline", "A negative time is refused"
TITLE = "expired() is wrong at the deadline"
CRITERIA = f"## Acceptance criteria\n- [ ] {A}\n- [ ] {B}\n"
CLEAR = f"# {TITLE}\n\n{CRITERIA}"
SHOP = {
    "README.md": "# Shop\n\n## Development\n\n```sh\npip install -e .\npytest\n```\n",
    "shop/__init__.py": "",
    "shop/cart.py": "def total(items):\n    return sum(items)\n",
    "shop/expiry.py": "def expired(now, deadline):\n    return now > deadline\n",
    "tests/test_expiry.py": "from shop.expiry import expired\n\n\ndef test_after():\n    assert expired(11, 10)\n",
}


@dataclass
class WorkFolder:
    """A folder inside `home` in which a test writes files, and runs git and redproof."""

    home: Path
    environment: dict[str, str] = field(default_factory=dict)

    @property
    def root(self) -> Path:
        return self.home / "work"

    def write(self, files: dict[str, str | bytes]) -> None:
        for name, content in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(content if isinstance(content, bytes) else content.encode())

    def git(self, *args: str) -> None:
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(
            ["git", *identity, *args], cwd=self.root, env=self._environment(), check=True, capture_output=True
        )

    def commit(self, files: dict[str, str | bytes]) -> None:
        self.write(files)
        self.git("init", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "--allow-empty", "-m", "Change")

    def run(self, *args: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
        command = [*warm.REDPROOF, *args]
        return subprocess.run(
            command, cwd=self.root, env=self._environment(), input=stdin, capture_output=True, text=True
        )

    def json(self, *args: str, stdin: str = "") -> tuple[int, dict]:
        done = self.run(*args, "--format", "json", stdin=stdin)
        return done.returncode, json.loads(done.stdout)

    def _environment(self) -> dict[str, str]:
        inherited = {
            name: value
            for name, value in os.environ.items()
            if not name.startswith(("GIT", "GH_", "PYTHON")) and "proxy" not in name.lower()
        }
        isolated = {"REDPROOF_CACHE": str(self.home / "cache"), "GIT_CONFIG_GLOBAL": os.devnull}
        return inherited | isolated | {"GIT_CEILING_DIRECTORIES": str(self.home)} | self.environment
