"""The ledger under stress, and when it is damaged."""

import contextlib
import json
import resource
import shutil
import sqlite3
import subprocess
import sys
from pathlib import Path

import pytest

from redproof.ledger.chain import KINDS
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Linked

from support.recorded_runs import ANVIL, Run

FORMAT_1 = Path(__file__).with_name("format_1.sqlite3")
# Appends pairs of events, and prints the name of each pair once it is acknowledged.
WRITER = """
import sys
from pathlib import Path
from redproof.ledger.store import Ledger
from redproof.model.errors import RedproofError
from redproof.model.events import Linked

folder, name, count = sys.argv[1:]
for number in range(int(count)):
    ledger = Ledger(Path(folder))
    try:
        ledger.append(None, [Linked(criterion=f"{name}-{number}", test="x" * 20_000)] * 2)
    except RedproofError as error:
        sys.exit(error.code)
    print(f"{name}-{number}", flush=True)
    ledger.close()
"""


def writer(folder, name, count, **options):
    command = [sys.executable, "-c", WRITER, folder, name, str(count)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options)


def stored_pairs(folder):
    with contextlib.closing(Ledger(folder)) as ledger:
        ledger.verify()
        names = [entry.event.criterion for entry in ledger.of_kind(Linked)]
    assert names[::2] == names[1::2]
    return names[::2]


def test_writers_at_once_make_one_ledger_and_lose_nothing(tmp_path):
    writers = [writer(tmp_path, f"w{number}", 15) for number in range(6)]
    acknowledged = [name for process in writers for name in process.communicate()[0].split()]
    assert len(acknowledged) == 90 and sorted(stored_pairs(tmp_path)) == sorted(acknowledged)


def test_a_writer_that_is_killed_loses_nothing_acknowledged(tmp_path):
    acknowledged = []
    for turn in range(6):
        process = writer(tmp_path, f"w{turn}", 200)  # bounded, should this process be kept waiting
        acknowledged += [process.stdout.readline().strip() for _ in range(1 + turn)]
        process.kill()
        acknowledged += process.stdout.read().split()
        process.communicate()
        assert set(acknowledged) <= set(stored_pairs(tmp_path))


def test_a_kill_inside_a_transaction_leaves_none_of_it(tmp_path):
    writer(tmp_path, "first", 1).communicate()
    # The events are too large for SQLite's cache, so their pages are in the log when the kill comes.
    script = """
import os, sys
from pathlib import Path
from redproof.ledger.store import Ledger
from redproof.model.events import Linked

ledger = Ledger(Path(sys.argv[1]))
ledger._database.set_trace_callback(lambda sql: sql.startswith("UPDATE tip") and os.kill(os.getpid(), 9))
ledger.append(None, [Linked(criterion="lost", test="x" * 5_000_000)] * 2)
"""
    assert subprocess.run([sys.executable, "-c", script, tmp_path]).returncode == -9
    assert (tmp_path / "redproof/ledger.sqlite3-wal").stat().st_size > 1_000_000
    assert stored_pairs(tmp_path) == ["first-0"]


def test_a_file_that_cannot_grow_refuses_the_event_and_keeps_the_others(tmp_path):
    process = writer(tmp_path, "w", 100, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (300_000,) * 2))
    acknowledged, complaint = process.communicate()
    assert (complaint.strip(), bool(acknowledged)) == ("ledger_unwritable", True)
    writer(tmp_path, "later", 1).communicate()
    assert stored_pairs(tmp_path) == [*acknowledged.split(), "later-0"]


def test_a_full_disk_refuses_the_event_and_keeps_the_others(tmp_path):
    small, copy = tmp_path / "small", tmp_path / "copy"
    small.mkdir()
    in_namespace = ["unshare", "--map-root-user", "--mount", "sh", "-c"]
    mount = f"mount -t tmpfs -o size=400k none {small}"
    if not shutil.which("unshare") or subprocess.run([*in_namespace, mount], capture_output=True).returncode:
        pytest.skip("a small disk needs a mount namespace")
    script = f'{mount} && "$0" -c "$1" {small} w 100; cp -r {small} {copy}'
    done = subprocess.run([*in_namespace, script, sys.executable, WRITER], capture_output=True, text=True)
    assert (done.stderr.strip(), bool(done.stdout)) == ("ledger_unwritable", True)
    assert stored_pairs(copy) == done.stdout.split()


def edit(sql):
    def apply(path):
        with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
            connection.execute(sql)

    return apply


@pytest.fixture
def old_ledger(tmp_path):
    (tmp_path / "redproof").mkdir()
    with contextlib.closing(Ledger(tmp_path)) as ledger:
        shutil.copy(FORMAT_1, ledger.path)
        yield ledger


@pytest.mark.parametrize(
    "harm",
    [
        edit("UPDATE events SET body = replace(body, 'failed', 'passed')"),
        edit("DELETE FROM events WHERE seq = 4"),
        edit("DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)"),
        edit("UPDATE events SET run = 'other' WHERE seq = 4"),
        edit("DROP TABLE tip"),
        lambda path: path.write_bytes(path.read_bytes()[:5000]),
        lambda path: path.write_bytes(b""),
    ],
)
def test_damage_is_noticed_on_reading(old_ledger, harm):
    harm(old_ledger.path)
    with pytest.raises(RedproofError, match="is damaged"):
        list(old_ledger.rows())


@pytest.mark.parametrize(
    "harm, code",
    [
        (edit("PRAGMA user_version = 2"), "ledger_too_new"),
        (edit("UPDATE events SET at = '' WHERE seq = 1"), "ledger_damaged"),
        (lambda path: path.write_text("notes"), "ledger_damaged"),
    ],
)
def test_a_refused_ledger_is_never_written(project, harm, code):
    Run(project)
    harm(project.root / ".git/redproof/ledger.sqlite3")
    before = project.state()
    for command in (
        f"record --passed --test {ANVIL}",
        "run start new --spec spec.md",
        "session start s",
        "ledger verify",
    ):
        assert project.error(*command.split())["code"] == code
    assert project.state() == before


def test_a_ledger_of_format_1_is_read_and_added_to(old_ledger):
    assert {row.kind for row in old_ledger.rows()} == set(KINDS.values())
    count, _ = old_ledger.verify()
    old_ledger.append("r", [Linked(criterion="AC-1", test=ANVIL)])
    assert old_ledger.verify()[0] == count + 1


def test_stamps_of_format_1_still_fit_the_code_that_they_were_taken_of(project, old_ledger):
    def first_outcome(events):
        return next(event for event in events if hasattr(event, "outcomes")).outcomes[0]

    stored = first_outcome(row.entry().event for row in list(old_ledger.rows()))
    as_it_was = "from post.weight import is_heavy\n\n\ndef test_anvil():\n    assert is_heavy(50)\n"
    assert first_outcome(Run(project, {"tests/test_weight.py": as_it_was}).record(ANVIL, "failed").events) == stored


def test_export_prints_each_event_with_its_chain(project):
    Run(project).proof(ANVIL)
    lines = [json.loads(line) for line in project.run("ledger", "export").stdout.splitlines()]
    assert [line["kind"] for line in lines] == ["run_started", "spec_read", *["linked", "tests_ran"] * 2]
    assert [line["previous"] for line in lines] == ["", *(line["hash"] for line in lines[:-1])]
    assert lines[-1]["body"]["outcomes"][0]["outcome"] == "passed"
    assert project.json("ledger", "export") == (0, {"version": 1, "events": lines})
