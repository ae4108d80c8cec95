"""Running commands in turn, and printing ratios of their medians."""

import contextlib
import os
import re
import statistics
import subprocess
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple


class Result(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def run(command, folder, environment=None, exits=(0,)):
    """`megabytes` is the peak of the process itself, without its children, as Linux reports it while it runs."""
    environment = os.environ | {name: str(value) for name, value in (environment or {}).items()}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    peak, done = [0], threading.Event()

    def watch():
        while not done.wait(0.05):
            with contextlib.suppress(OSError, TypeError):
                peak[0] = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1])

    with tempfile.TemporaryFile("w+") as output:
        started = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, env=environment, stdout=output, stderr=output)
        threading.Thread(target=watch).start()
        process.wait()
        seconds = time.perf_counter() - started
        done.set()
        output.seek(0)
        text = output.read()
    if process.returncode not in exits:
        raise SystemExit(f"{command} exited with {process.returncode}:\n{text[-2000:]}")
    return Result(seconds, peak[0] / 1024, text)


class Arms(NamedTuple):
    rounds: int

    def interleave(self, **arms):
        """One round that warms the system's caches and does not count, then `rounds` that do."""
        rounds = [{name: arm() for name, arm in arms.items()} for _ in range(self.rounds + 1)]
        return Times({name: [results[name] for results in rounds[1:]] for name in arms})


class Times(NamedTuple):
    results: dict

    def seconds(self, arm):
        return statistics.median(result.seconds for result in self.results[arm])

    def show(self, label, ratio, limit, detail, at_least=False):
        met = ratio >= limit if at_least else ratio <= limit
        goal = f"{'faster; at least' if at_least else 'at most'} {limit}×"
        print(f"  {'met   ' if met else 'MISSED'} {label}: {ratio:.2f}× ({goal}; {detail})", flush=True)

    def faster(self, label, ours, theirs, limit, times=1):
        own, other = self.seconds(ours), self.seconds(theirs) * times
        self.show(label, other / own, limit, f"{own:.2f} s to {other:.2f} s", at_least=True)

    def at_most(self, label, ours, theirs, limit):
        own, other = self.seconds(ours), self.seconds(theirs)
        self.show(label, own / other, limit, f"{own:.3f} s to {other:.3f} s")

    def scales(self, label, large, small, limit):
        self.at_most(f"{label}, time", large, small, limit)
        own, other = (statistics.median(result.megabytes for result in self.results[arm]) for arm in (large, small))
        self.show(f"{label}, memory", own / other, limit, f"{own:.0f} MB to {other:.0f} MB")
