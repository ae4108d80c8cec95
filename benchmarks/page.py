"""What a later page of a large run costs, against computing its trace. Both are timed over HTTP, in this one run.

python benchmarks/page.py
"""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

from ledger import REDPROOF, build

TARGET = 0.1


def visit(folder, pages):
    """The seconds that a new server takes for each of these pages in turn, and the last one's answer."""
    with subprocess.Popen([*REDPROOF, "ui", "--port", "0", "--no-open"], cwd=folder, stdout=subprocess.PIPE) as server:
        try:
            origin, token = re.search(r"(http:\S+)/\?token=(\S+)", server.stdout.readline().decode()).groups()
            opener, seconds = urllib.request.build_opener(urllib.request.ProxyHandler({})), []
            opener.addheaders = [("Authorization", f"Bearer {token}")]
            opener.open(f"{origin}/api/proof/targets").read()  # starting up is not charged to the trace
            for page in pages:
                started = time.perf_counter()
                body = opener.open(f"{origin}/api/proof?run=large&page={page}").read()
                seconds.append(time.perf_counter() - started)
            return seconds, json.loads(body)
        finally:
            server.terminate()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--criteria", type=int, default=5000)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="build the run here, or use the one that is there")
    options = parser.parse_args()
    last = -(-options.criteria // 100)
    later = [max(2, last * step // 5) for step in range(1, 6)]
    with tempfile.TemporaryDirectory() as home:
        os.environ["REDPROOF_CACHE"] = f"{home}/cache"
        folder = options.keep or Path(home, "large")
        if not folder.exists():
            build(folder, options.criteria)
        visits = [visit(folder, [1, *later]) for _ in range(options.rounds)]
    answer = visits[-1][1]
    if (answer["verdict"], answer["criteria"][-1]["id"]) != ("proven", f"AC-{options.criteria}"):
        sys.exit(f"the last page is {answer['verdict']}, and ends at {answer['criteria'][-1]['id']}")
    first = statistics.median(seconds[0] for seconds, _ in visits)
    rest = statistics.median(own for seconds, _ in visits for own in seconds[1:])
    print("{criteria:,} criteria and {tests:,} tests".format(**answer["totals"]))
    print(f"first page {first:.2f} s, a later page {rest:.3f} s: {rest / first:.3f}x (target: at most {TARGET}x)")


if __name__ == "__main__":
    main()
