"""Checks a project's latest merged commits, one by one, and keeps each report for reading.

    python benchmarks/commits.py CLONE PYTHON REPORTS [--count 15] [--from REF] [--path FOLDER]

A false alarm is a matter of judgement, so this only lists the blocks and the verdicts without an answer.
"""

import argparse
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone", type=Path)
    parser.add_argument("python", help="an interpreter that can run the project's tests")
    parser.add_argument("reports", type=Path, help="a folder that gets one subfolder a commit")
    parser.add_argument("--count", type=int, default=15)
    parser.add_argument("--from", dest="start", default="HEAD")
    parser.add_argument("--path", default=".", help="take only the commits that touch this folder")
    options = parser.parse_args()

    log = ["git", "-C", options.clone, "log", "--first-parent", f"-{options.count}", "--format=%h %s", options.start]
    verdicts = Counter()
    for line in subprocess.check_output([*log, "--", options.path], text=True).splitlines():
        sha, _, subject = line.partition(" ")
        folder = options.reports / sha
        shutil.rmtree(folder, ignore_errors=True)
        check = ["check", f"{sha}~..{sha}", "--repo", options.clone, "--python", options.python, "--output", folder]
        done = subprocess.run([sys.executable, "-m", "redproof", *check, "--format", "json"], capture_output=True)
        trace = json.loads(done.stdout)
        verdict = trace.get("verdict") or trace["error"]["message"]
        blocks = sorted({risk["kind"] for risk in trace.get("risks", ()) if risk["blocking"]})
        verdicts[verdict] += 1
        print(f"{sha} {verdict:<16} {trace.get('seconds', 0):5.1f} s  {subject[:60]}  {' '.join(blocks)}", flush=True)
    print(", ".join(f"{number} {verdict}" for verdict, number in verdicts.most_common()))


if __name__ == "__main__":
    main()
