"""The cache changes no result."""

import json

from support.parcels import BASE, FIX, RIGHT, WRONG
from support.static_check import read


def findings(trace):
    tests = [{key: value for key, value in row.items() if key != "attempts"} for row in trace["tests"]]
    return trace["verdict"], tests, trace["changes"], trace["risks"]


def test_cold_warm_and_damaged_agree(project):
    cold = project.change(BASE, FIX).check("--repeat", "2")
    assert cold["verdict"] == "proven"
    assert findings(project.check("--repeat", "2")) == findings(cold)
    for file in project.cache.rglob("*"):
        if file.is_file():
            file.chmod(0o600)
            file.write_bytes(file.read_bytes()[: file.stat().st_size // 2])
    assert findings(project.check("--repeat", "2")) == findings(cold)


def test_an_edit_of_the_same_size_is_not_mistaken_for_the_last(project):
    project.commit(BASE).write(FIX)
    assert project.check("--quick", "--repeat", "2", revisions=None)["verdict"] == "proven"
    project.write({"post/weight.py": RIGHT.replace("20", "21")})
    assert project.check("--quick", "--repeat", "2", revisions=None).blocking >= {"test_fails"}


def test_runs_at_the_same_time_keep_apart_while_the_cache_is_cleared(project):
    project.change(BASE, FIX).commit({"post/weight.py": WRONG.replace("20", "20.0")}, tag="wrong")
    flags = ("--quick", "--format", "json", "--python", project.python)
    runs = [project.start("check", revisions, *flags) for revisions in ("old..new", "old..wrong")]
    assert project.run("cache", "clear").returncode == 0
    assert [json.loads(run.communicate()[0]).get("verdict") for run in runs] == ["proven", "unproven"]


def test_a_cache_that_cannot_be_written_is_done_without(project):
    project.cache.write_text("a file")
    assert project.change(BASE, FIX).check("--quick", "--repeat", "2")["verdict"] == "proven"


def test_a_cache_inside_the_repository_is_no_change(project):
    project.env["REDPROOF_CACHE"] = str(project.root / "cache")
    read(project.change(BASE, FIX))
    assert read(project, None)["verdict"] == "nothing_to_prove"
    assert project.git("status", "--short") == ""


def size_of(project):
    return sum(part["bytes"] for part in project.json("cache")[1]["parts"].values())


def test_the_cap_is_kept(project):
    project.env["REDPROOF_CACHE_MB"] = "1"
    project.change(BASE | {"post/big.dat": b"x" * 2**21}, FIX).check("--quick", "--repeat", "2")
    assert size_of(project) <= 2**20


def test_clearing_removes_only_what_is_redproofs(project):
    read(project.change(BASE, FIX))
    (project.cache / "mine.txt").write_text("keep")
    assert size_of(project) > 0
    assert "Freed" in project.run("cache", "clear").stdout
    assert size_of(project) == 0
    assert (project.cache / "mine.txt").exists()


def test_a_folder_with_other_files_is_refused_and_kept(project):
    golden = project.cache / "snapshots/golden.txt"
    golden.parent.mkdir(parents=True)
    golden.write_text("mine")
    assert "REDPROOF_CACHE" in project.change(BASE, FIX).error("check", "old..new")["hint"]
    assert project.run("cache", "clear").returncode == 2
    assert [path.name for path in golden.parent.iterdir()] == ["golden.txt"]
