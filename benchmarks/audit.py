"""Measures `redproof audit` on a real project. Each ratio compares commands of this one run.

    python benchmarks/audit.py CLONE PYTHON [--only loop|dask|memory] [--count 100] [--flags='--quick']

loop    An audit against a shell loop over `redproof check`.
dask    An audit on a Dask cluster, with a worker for each core of this machine, against a local one.
memory  The client's peak memory at ten times `--count` commits, against that at `--count`.

Every command starts with an empty cache. Where the history is too short for `memory`, it is made longer in a temporary
clone, by walking back and forth through its real commits.
"""

import argparse
import contextlib
import itertools
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from timing import Times, run

REDPROOF = [sys.executable, "-m", "redproof"]
PARTS = ("loop", "dask", "memory")


class Benchmark:
    def __init__(self, options, folder):
        self.clone, self.count, self.folder = options.clone, options.count, folder
        self.flags = ["--python", options.python, *shlex.split(options.flags)]

    def new_folder(self):
        return Path(tempfile.mkdtemp(dir=self.folder))

    def commits(self):
        return git(self.clone, "rev-list", "--first-parent", "--reverse", f"-{self.count}", "HEAD").split()

    def audit(self, *flags, clone=None, count=None):
        home = self.new_folder()
        command = [*REDPROOF, "audit", "HEAD", "--last", str(count or self.count), "--output", home / "out"]
        result = run([*command, *self.flags, *flags], clone or self.clone, {"REDPROOF_CACHE": home / "cache"})
        print("  " + next(line for line in result.output.splitlines() if line.startswith("AUDIT")), flush=True)
        return result

    def shell_loop(self):
        home = self.new_folder()
        check = shlex.join([*REDPROOF, "check", "--format", "json", *self.flags])
        loop = f'for sha in {" ".join(self.commits())}; do {check} "$sha~..$sha" > "$sha.json" --repo "$CLONE"; done'
        return run(["sh", "-c", loop], home, {"REDPROOF_CACHE": home / "cache", "CLONE": self.clone}, exits=(0, 1, 2))

    @contextlib.contextmanager
    def cluster(self):
        """The address of a scheduler on loopback, once all its workers have joined."""
        from distributed import Client

        file, cores = self.new_folder() / "scheduler.json", len(os.sched_getaffinity(0))
        with contextlib.ExitStack() as cleanup:

            def start(*arguments):
                home = self.new_folder()
                command = [sys.executable, "-m", "dask", *arguments, "--scheduler-file", file, "--host", "127.0.0.1"]
                command += ["--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
                environment = os.environ | {"REDPROOF_CACHE": str(home / "cache")}
                environment.pop("PYTHONDONTWRITEBYTECODE", None)
                process = subprocess.Popen(command, cwd=home, env=environment, stderr=subprocess.DEVNULL)
                cleanup.callback(process.wait)
                cleanup.callback(process.terminate)

            start("scheduler", "--port", "0")
            for _ in range(cores):
                start("worker", "--nthreads", "1")
            while not (file.exists() and file.read_text()):
                time.sleep(0.1)
            address = json.loads(file.read_text())["address"]
            with Client(address) as client:
                client.wait_for_workers(cores, timeout=120)
            yield address

    def long_history(self, length):
        """A clone with more than `length` first-parent commits."""
        if int(git(self.clone, "rev-list", "--first-parent", "--count", "HEAD")) > length:
            return self.clone
        clone, real = self.new_folder(), self.commits()
        git(self.clone, "clone", "--quiet", "--shared", ".", clone)
        tip, author = real[-1], ("-c", "user.name=benchmark", "-c", "user.email=benchmark@invalid")
        for commit in itertools.islice(itertools.cycle([*real[-2::-1], *real[1:]]), length):
            tip = git(clone, *author, "commit-tree", "-p", tip, "-m", f"Go to {commit[:8]}", f"{commit}^{{tree}}")
        git(clone, "checkout", "--quiet", "--detach", tip)
        return clone


def git(folder, *args):
    return subprocess.check_output(["git", "-C", folder, *args], text=True).strip()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=os.path.abspath, help="a checkout, whose newest commits are taken")
    parser.add_argument("python", type=os.path.abspath, help="an interpreter that can run the project's tests")
    parser.add_argument("--only", choices=PARTS, action="append", help="run this part (default: all)")
    parser.add_argument("--count", type=int, default=100, help="commits (default: 100)")
    parser.add_argument("--flags", default="", help="flags for every check, as in --flags='--quick --repeat 2'")
    options = parser.parse_args()
    parts = options.only or PARTS

    with tempfile.TemporaryDirectory() as folder:
        benchmark, times = Benchmark(options, Path(folder)), Times({})
        if "loop" in parts or "dask" in parts:
            times.results["local"] = [benchmark.audit()]
        if "loop" in parts:
            times.results["loop"] = [benchmark.shell_loop()]
            times.at_most(f"an audit of {options.count} commits to a shell loop", "local", "loop", 0.7)
        if "dask" in parts:
            with benchmark.cluster() as address:
                times.results["dask"] = [benchmark.audit("--scheduler", address)]
            times.at_most("Dask to local processes", "dask", "local", 1.15)
        if "memory" in parts:
            counts = (options.count, options.count * 10)
            clone = benchmark.long_history(counts[1])
            small, large = (benchmark.audit(clone=clone, count=count).megabytes for count in counts)
            label = f"the client's memory at {counts[1]} commits to that at {counts[0]}"
            times.show(label, large / small, 1.1, f"{large:.1f} MB to {small:.1f} MB")


if __name__ == "__main__":
    main()
