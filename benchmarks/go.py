"""Times `check --quick` of a one-test fix in a Go module against one plain run of its package.

    python benchmarks/go.py CLONE

CLONE is a module that needs no download, with a package at its root, such as spf13/pflag. It is left as it is.
Both arms meet code that Go has not compiled before, as after an edit. Run it on an idle machine.
"""

import argparse
import os
import re
import sys
import tempfile
from pathlib import Path

from samples import commit, git
from timing import Arms, run

REDPROOF = Path(sys.executable).with_name("redproof")
PRODUCT = "package {package}\n\nfunc benchExpired(now int) bool {{ return now {operator} {limit} }}\n"
TEST = """package {package}

import "testing"

func TestBenchEdge(t *testing.T) {{
	if !benchExpired({limit}) {{
		t.Fatal("not expired")
	}}
}}
"""


def add_fix(root, package):
    """Two commits with a bug and its fix, and a number that no earlier build has seen. Returns their range."""
    values = {"package": package, "limit": int.from_bytes(os.urandom(3))}
    (root / "bench_edge_test.go").unlink(missing_ok=True)
    (root / "bench_edge.go").write_text(PRODUCT.format(operator=">", **values))
    before = commit(root, "Add a bug")
    (root / "bench_edge.go").write_text(PRODUCT.format(operator=">=", **values))
    (root / "bench_edge_test.go").write_text(TEST.format(**values))
    return f"{before}..{commit(root, 'Fix it')}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("clone")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root, cache = Path(folder, "clone"), {"REDPROOF_CACHE": Path(folder, "cache")}
        git(folder, "clone", "-q", os.path.abspath(options.clone), root)
        package = run(["go", "list", "-f", "{{.Name}}"], root).output.strip()

        def plain():
            add_fix(root, package)
            return run(["go", "test", "-count=1", "."], root)

        def check():
            result = run([REDPROOF, "check", add_fix(root, package), "--quick"], root, cache)
            assert re.search(r"red 3/3", result.output), result.output
            return result

        times = Arms(options.rounds).interleave(plain=plain, check=check)
        times.at_most("check --quick of a one-test fix, to one run of `go test`", "check", "plain", 4)


if __name__ == "__main__":
    main()
