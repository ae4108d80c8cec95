"""Kills redproof at random moments, and looks for damage. It exits with 1 if it finds any. Linux only.

python benchmarks/kills.py [--kills 500] [--seed 0]

Each kill picks a command, a signal, a moment in the command's usual time, and redproof alone or its whole group.
Afterwards the repository must be as it was, no process may be left, and the ledger may hold nothing untrue.
The seed fixes the choices, though not what the machine is doing at the chosen moment.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import psutil

from redproof.git.sample import commit_files

REDPROOF = (sys.executable, "-m", "redproof")
SIGNALS = (signal.SIGKILL, signal.SIGTERM, signal.SIGINT)
SECONDS_TO_END = 20
TEST = "tests/test_weight.py::test_limit"
# The tests and the gate always pass, so a recorded failure is false. Each leaves a mark when it has really finished.
BASE = {
    "conftest.py": "",
    "weight.py": "def is_heavy(kilos):\n    return kilos > 20\n",
}
CHANGE = {
    "weight.py": "def is_heavy(kilos):\n    return kilos >= 20\n",
    "tests/test_weight.py": """import os, subprocess
from weight import is_heavy

def test_limit():
    subprocess.run(["sh", "-c", "sleep 0.05"], check=True)
    assert is_heavy(20)
    open(os.environ["FINISHED"], "w").close()
""",
}
COMMANDS = {
    "check": ["check", "--python", sys.executable, "--plugins", "none", "--repeat", "2"],
    "test": ["test", "--python", sys.executable],
    "gate": ["gate", "lint"],
    "record": ["record", "--passed", "--test", TEST],
}
AFTER_THE_OPTIONS = {
    "test": ["--", "-q", "-p", "no:cacheprovider"],
    "gate": ["--", "sh", "-c", 'sleep 0.2 & wait; touch "$FINISHED"'],
}


class Sample:
    """A tiny repository with an uncommitted fix, and a cache and a temporary folder of its own."""

    def __init__(self, home):
        self.root, self.temporary, self.finished = home / "repo", home / "tmp", home / "finished"
        self.temporary.mkdir()
        commit_files(self.root, BASE, "Begin")
        for name, text in CHANGE.items():
            (self.root / name).parent.mkdir(exist_ok=True)
            (self.root / name).write_text(text)
        self.environment = os.environ | {
            "FINISHED": str(self.finished),
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
            "PYTHONDONTWRITEBYTECODE": "1",
            "REDPROOF_CACHE": str(home / "cache"),
            "TMPDIR": str(self.temporary),
        }

    def start(self, *args):
        return subprocess.Popen(
            [*REDPROOF, *args],
            cwd=self.root,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        )

    def start_command(self, name):
        self.finished.unlink(missing_ok=True)
        return self.start(*COMMANDS[name], "--format", "json", *AFTER_THE_OPTIONS.get(name, ()))

    def output_of(self, process):
        output, complaint = process.communicate()
        if process.returncode:
            sys.exit(f"{process.args} exited with {process.returncode}: {complaint}{output}")
        return output

    def files(self):
        """All that is the user's: every file, git's included, outside .git/redproof."""
        own = self.root / ".git/redproof"
        paths = (path for path in self.root.rglob("*") if not path.is_relative_to(own))
        return {path: (path.stat().st_mode, path.is_file() and path.read_bytes()) for path in paths}

    def events(self):
        """The ledger's events. Reading them verifies their chain."""
        return [json.loads(line) for line in self.output_of(self.start("ledger", "export")).splitlines()]

    def processes(self):
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                if process.environ().get("FINISHED") == str(self.finished):
                    found.append(process)
        return found

    def survivors(self):
        """The command lines of the processes that do not end in time. They are killed."""
        deadline = time.monotonic() + SECONDS_TO_END
        while self.processes() and time.monotonic() < deadline:
            time.sleep(0.02)
        lines = []
        for process in self.processes():
            with contextlib.suppress(psutil.Error):
                lines.append(" ".join(process.cmdline()))
                process.kill()
        return lines


def ending_of(name, code, number, complaint):
    """How the command ended, or None for an ending that must not be."""
    has_crashed = "in launch\n" in complaint or "a bug in redproof" in complaint  # pytest may show its own traceback
    if code == 0 and not has_crashed:
        return "finished first"
    if code == -signal.SIGKILL == -number:
        return "killed"
    if code == 2 and not has_crashed and (name == "test" or "interrupted" in complaint):
        return "interrupted"
    # Python needs some 20 ms to reach redproof's first line. Until then, a signal has its default effect.
    if code in (-number, 1) and not has_crashed and (not complaint or "KeyboardInterrupt" in complaint):
        return "before redproof's first line"
    return None


def false_records(sample, name, number, ending, events):
    """What is wrong with the events that one command added."""
    text = json.dumps(events)
    if any(word in text for word in ('"failed"', '"crashed"', '"collection_error"', '"not_found"')):
        yield f"a failure was recorded: {text}"
    if '"passed"' in text and name != "record" and not sample.finished.exists():
        yield f"a pass was recorded, but the command never finished: {text}"
    keeps_finished_tests = name == "test" and number == signal.SIGINT
    if events and ending not in ("finished first", "killed") and not keeps_finished_tests:
        yield f"it was {ending}, and yet recorded {text}"
    if not events and ending == "finished first" and name != "check":
        yield "it exited with 0, and recorded nothing"


def kill_once(sample, name, number, kill, delay):
    """Returns how the command ended, and what was wrong with that or with its processes."""
    process = sample.start_command(name)
    time.sleep(delay)
    kill(process.pid, number)
    problems = [f"still running: {line}" for line in sample.survivors()]
    output, complaint = process.communicate()
    ending = ending_of(name, process.returncode, number, complaint)
    if ending is None:
        problems.append(f"exit {process.returncode}: {complaint}")
    if name == "check" and ending in ("finished first", "interrupted") and output:
        verdict = json.loads(output).get("verdict")
        if verdict == "unproven" or (ending == "finished first" and verdict != "proven"):
            problems.append(f"the verdict was {verdict}")
    return ending, problems


def usual_seconds(sample, name):
    started = time.monotonic()
    sample.output_of(sample.start_command(name))
    return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance, endings, faults = random.Random(arguments.seed), Counter(), 0
    with tempfile.TemporaryDirectory() as home:
        sample = Sample(Path(home))
        files = sample.files()
        seconds = {name: usual_seconds(sample, name) for name in COMMANDS}
        known_events = len(sample.events())
        for count in range(1, arguments.kills + 1):
            name, number = chance.choice(list(COMMANDS)), chance.choice(SIGNALS)
            kill, share = chance.choice([os.kill, os.killpg]), chance.random()
            ending, problems = kill_once(sample, name, number, kill, share * seconds[name])
            events = sample.events()
            problems += false_records(sample, name, number, ending, events[known_events:])
            known_events = len(events)
            if sample.files() != files:
                problems.append("the repository changed")
                files = sample.files()
            endings[ending] += 1
            faults += len(problems)
            for problem in problems:
                print(f"kill {count} ({name}, {number.name} by {kill.__name__} at {share:.0%}): {problem}", flush=True)
        verdict = json.loads(sample.output_of(sample.start_command("check")))["verdict"]
        left = len(list(sample.temporary.iterdir()))
    print(f"{arguments.kills} kills, seed {arguments.seed}: " + ", ".join(f"{n} {how}" for how, n in endings.items()))
    print(f"{faults} faults. The next check is {verdict}, and leaves {left} temporary files or folders.")
    return int(faults > 0 or verdict != "proven")


if __name__ == "__main__":
    sys.exit(main())
