"""ProofBench passes, and notices when the Claim Gate is broken."""

import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from redproof.judge.issue import quotes
from redproof.judge.issue.claim_gate import ClaimGate
from redproof.model.issue import CommandRow
from redproof.workflows.issue.bench import run_bench

ROOT = Path(__file__).parents[3]
FIXTURES = ROOT / "eval/fixtures"


def test_every_fixture_passes_from_a_wheel(work_folder):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", work_folder.home], cwd=ROOT, check=True
    )
    with zipfile.ZipFile(next(work_folder.home.glob("*.whl"))) as wheel:
        wheel.extractall(work_folder.home / "site")
    work_folder.environment["PYTHONPATH"] = str(work_folder.home / "site")
    done = work_folder.run("bench")
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.endswith(f"{len(list(FIXTURES.glob('*.json')))} passed, 0 failed\n")


@pytest.mark.parametrize(
    ("owner", "name", "broken", "fixture"),
    [
        (ClaimGate, "_objection_to_path", lambda self, path: None, "04-fabricated-path-and-source"),
        (ClaimGate, "_checked_source_id", lambda self, source_id, origin: source_id, "04-fabricated-path-and-source"),
        (ClaimGate, "_objection_to_quote", lambda self, claim, source_id: None, "06-hostile-instruction"),
        (
            ClaimGate,
            "command",
            lambda self, claim, origin: CommandRow(claim.command, "doc-readme"),
            "16-command-not-word-for-word",
        ),
        (quotes, "why_not_carried", lambda *args: None, "08-quote-too-thin"),
    ],
)
def test_a_broken_gate_fails_the_bench(monkeypatch, owner, name, broken, fixture):
    monkeypatch.setattr(owner, name, broken)
    assert fixture in [result.name for result in run_bench(FIXTURES).fixtures if not result.passed]


def test_a_mismatch_is_shown_and_exits_1(work_folder):
    fixture = json.loads((FIXTURES / "01-explicit-criteria.json").read_text())
    fixture["expected"]["first_file"] = "shop/cart.py"
    work_folder.write({"mine/01-wrong.json": json.dumps(fixture)})
    shutil.copy(FIXTURES / "02-vague-issue.json", work_folder.root / "mine")
    done = work_folder.run("bench", "mine")
    assert done.returncode == 1
    assert "! first_file shop/cart.py shop/expiry.py" in " ".join(done.stdout.split())
    assert done.stdout.endswith("1 passed, 1 failed\n")


@pytest.mark.parametrize(("files", "cause"), [({}, "holds no fixtures"), ({"01.json": '{"expectd": 1}'}, "expectd")])
def test_a_folder_that_checks_nothing_is_an_error(work_folder, files, cause):
    work_folder.write(files)
    done = work_folder.run("bench", ".")
    assert (done.returncode, cause in done.stderr) == (2, True)


def test_the_manuals_example_is_a_fixture_that_passes(tmp_path):
    example = (ROOT / "docs/proofbench.md").read_text().partition("```json")[2].partition("```")[0]
    (tmp_path / "01-example.json").write_text(example)
    assert run_bench(tmp_path).passed == 1
