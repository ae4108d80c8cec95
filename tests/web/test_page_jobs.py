"""How the page's jobs run: under which flags, and until when."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor

from support.page_server import BASE, FIX, HEAVY, RANGE, eventually, serving

FAST = ("--quick", "--repeat", 2)
# The sandbox hides $MARKS, so a mark shows a run outside it.
MARKING = FIX | {
    "tests/test_post.py": "import os\nif 'MARKS' in os.environ:\n    open(os.environ['MARKS'] + '/out', 'w').close()\n"
    + FIX["tests/test_post.py"]
}


def test_what_was_checked_in_the_sandbox_is_run_again_there(project):
    project.change(BASE, MARKING).check(*FAST, "--sandbox")
    with serving(project) as server:
        assert server.finish(tests=[HEAVY])["sandbox"]
        project.commit({"notes.md": "Another base.\n"}).write({"post.py": BASE["post.py"] + "X = 1\n"})
        assert server.finish("live=1", tests=[HEAVY])["sandbox"]
    assert list(project.marks.iterdir()) == []


def test_the_sandbox_build_and_spec_flags(project):
    built = MARKING | {"tests/test_built.py": "def test_built():\n    open('built').close()\n"}
    with serving(project.change(BASE, built), "--sandbox", "--build", "touch built", "--spec", "spec.md") as server:
        assert [row["status"] for row in server.proof()["criteria"]] == ["unknown"]
        proof = server.finish()
    assert (proof["verdict"], proof["sandbox"], proof["criteria"][0]["status"]) == ("proven", True, "proven")
    assert proof.outcome("test_built") == "passes_on_both"
    assert list(project.marks.iterdir()) == []


def test_an_edit_of_a_spec_outside_the_repository_shows(project):
    spec = project.home / "spec.md"
    spec.write_text(BASE["spec.md"])
    with serving(project.change(BASE, FIX), "--spec", spec) as server:
        assert server.proof()["totals"]["criteria"] == 1
        spec.write_text(BASE["spec.md"] + "- AC-2: Parcels are refused.\n")
        assert server.proof().risks("criterion_untested") == ["AC-2"]
    done = project.run("ui", "--no-open", "--spec", "-")
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert "--spec" in done.stderr


def test_a_job_repeats_the_interpreter_options_and_claim_of_the_last_check(project):
    project.change(BASE, {"post.py": "def stamps(grams):\n    return 0 + 1\n"})
    checked = project.check("--refactor", "--repeat", 2, "--build", "true")
    with serving(project, python=False) as server:
        (before,) = server.proof()["observed"]["passes"]
        server.finish(tests=["tests/test_post.py::test_letter"])
        proof = server.finish()
    (after,) = proof["observed"]["passes"]
    assert (after["python"], after["options"]) == (str(project.python), before["options"])
    assert after["at"] != before["at"]
    assert proof["verdict"] == checked["verdict"] == "proven"
    assert "no change in behaviour was seen" in proof["headline"]
    assert "proven" not in (proof["verdict_word"] + proof["headline"]).lower()


def test_a_reading_is_cancelled_in_the_middle_of_a_stage(project):
    git = project.home / "bin/git"
    git.parent.mkdir()
    git.write_text(
        '#!/bin/sh\ncase " $* " in *" grep "*)\n'
        '  touch "$MARKS/searching"; until [ -e "$MARKS/go" ]; do sleep 0.05; done\n'
        f'esac\nexec {shutil.which("git")} "$@"\n'
    )
    git.chmod(0o755)
    project.change(BASE, FIX).env["PATH"] = f"{git.parent}:{os.environ['PATH']}"
    with serving(project) as server, ThreadPoolExecutor() as threads:
        try:
            waiting = threads.submit(server.send, f"/api/proof?{RANGE}")
            eventually((project.marks / "searching").exists)
            (job,) = eventually(lambda: json.loads(server.send("/api/jobs").body)["jobs"])
            assert (job["kind"], job["progress"]["recent"]) == ("read", ["post.py", "tests/test_post.py"])
            assert server.json("job", f"/api/jobs/{job['id']}", "DELETE")["state"] == "cancelled"
            assert json.loads(waiting.result().body)["error"]["code"] == "cancelled"
        finally:
            (project.marks / "go").touch()
        assert server.proof()["verdict"] == "unchecked"
