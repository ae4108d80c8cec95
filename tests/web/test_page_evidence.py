"""When stored observations apply, and what jobs add to them."""

import json
import shutil
from pathlib import Path

from redproof.storage import observations

from support.page_server import BASE, ENDLESS, FIX, HEAVY, LIGHT, eventually, running_tests, serving
from support.projects import make_environment

FAILING = FIX | {"tests/test_post.py": FIX["tests/test_post.py"].replace("stamps(1) == 1", "stamps(1) == 0")}


def test_observations_go_with_the_content(project):
    project.commit(BASE, tag="old").write(FIX).check("--quick", revisions=None)
    with serving(project) as server:
        proof = server.proof("live=1")
        assert (proof["verdict"], proof["observed"]["depth"]) == ("proven", "quick")
        project.write({"post.py": FIX["post.py"].replace("20", "99")})
        proof = server.proof("live=1")
        assert (proof["verdict"], proof["observed"]["state"]) == ("unchecked", "outdated")
        assert proof.outcome(HEAVY) == "not_run"
        project.commit(FIX, tag="new")
        assert server.proof()["verdict"] == "proven"
        for stored in (project.root / ".git/redproof/observations").iterdir():
            stored.write_bytes(stored.read_bytes()[:50])
        assert server.proof("base=old")["verdict"] == "unchecked"


def test_only_uncommitted_work_can_have_changed_since_a_check(project):
    project.change(BASE, FIX).check("--quick", "--repeat", 2)
    with serving(project.commit({"post.py": FIX["post.py"] + "X = 1\n"}, tag="newer")) as server:
        states = [server.proof(query)["observed"]["state"] for query in ("base=old&head=newer", "base=old")]
    assert states == ["none", "none"]


def test_the_flags_that_decided_a_check_decide_the_page_and_its_jobs(project):
    spec = "## Acceptance criteria\n- AC-1: Heavy letters need two stamps.\n- AC-2: Parcels are refused.\n"
    (project.home / "summary.md").write_text("Added `tests/test_post.py::test_parcel`.\n")
    flags = ("--spec", "-", "--ac", f"AC-1={HEAVY}", "--claims", project.home / "summary.md", "--no-strict")
    flags += ("--allow", "criterion_untested,false_claim", "--fail-on", "test_never_red")
    checked = project.change(BASE, FIX).check("--quick", "--repeat", 2, *flags, stdin=spec)
    assert checked.blocking == {"test_never_red"}
    (project.home / "summary.md").unlink()
    with serving(project) as server:
        shown, run_again = server.proof(), server.finish()
    for proof in (shown, run_again):
        assert [proof[field] for field in ("verdict", "criteria")] == [checked["verdict"], checked["criteria"]]
        assert (proof.blocking, proof.risks("false_claim")) == (checked.blocking, ["tests/test_post.py::test_parcel"])
        assert {"--fail-on test_never_red", "--spec -", "--no-strict"} < set(proof["observed"]["judged_with"])


def test_another_interpreter_s_observations_do_not_apply(project, tmp_path):
    project.change(BASE, FIX).check("--quick")
    with serving(project, "--python", make_environment(tmp_path / "other", "pytest")) as server:
        proof = server.proof()
    assert proof["verdict"] == "unchecked"
    assert "another interpreter" in proof["observed"]["why"]


def test_a_check_answers_where_it_cannot_store(project):
    project.change(BASE, FIX).write({".git/redproof": "in the way"})
    assert project.check("--quick")["verdict"] == "proven"


def test_one_witness_is_no_verdict_while_a_changed_test_has_not_run(project):
    with serving(project.change(BASE, FAILING)) as server:
        proof = server.finish(tests=[HEAVY])
        assert (proof["verdict"], proof.test(HEAVY)["result"], proof.outcome(LIGHT)) == (
            "unchecked",
            "witness",
            "not_run",
        )
        proof = server.finish(tests=[LIGHT])
        assert (proof["verdict"], proof.test(HEAVY)["result"], proof.risks("test_fails")) == (
            "unproven",
            "witness",
            [LIGHT],
        )
        for no_test in (HEAVY + "_not", "spec.md::x"):
            assert server.ended(server.start(tests=[no_test]))["error"]["code"] == "not_found"


def test_a_re_run_overrules_a_report_and_enters_the_history(project):
    project.commit(BASE).run("run", "start", "post", "--spec", "spec.md")
    project.write({"tests/test_post.py": FIX["tests/test_post.py"]}).run("record", "--failed", "--test", HEAVY)
    project.write({"post.py": "def stamps(grams):\n    return 0 + 1\n"}).run("record", "--passed", "--test", HEAVY)
    with serving(project) as server:
        before = project.state()
        proof = server.proof("run=post")
        assert (proof["verdict"], proof["evidence"]) == ("proven", "reported")
        proof = server.finish("run=post", tests=[HEAVY])
    assert (proof["verdict"], proof["criteria"][0]["status"]) == ("unproven", "failing")
    assert [(row["outcome"], row["evidence"]) for row in proof.test(HEAVY)["history"]][2:] == [("failed", "observed")]
    assert all(path.startswith(".git/redproof") for path, own in project.state().items() if before.get(path) != own)


def test_a_later_observed_red_outweighs_a_stored_green(project):
    moody = (
        "import os\nfrom post import stamps\n\ndef test_heavy():\n    assert stamps(50) == 2 - ('SOUR' in os.environ)\n"
    )
    project.commit(BASE).run("run", "start", "post", "--spec", "spec.md")
    project.write(FIX | {"tests/test_post.py": moody})
    with serving(project) as server:
        assert server.finish("run=post")["verdict"] == "proven"
        project.env["SOUR"] = "1"
        assert project.run("test", "--python", project.python).returncode == 1
        assert server.proof("run=post")["verdict"] == "unproven"


def test_looking_runs_nothing_and_a_killed_server_leaves_no_test_running(project):
    with serving(project.change(BASE, ENDLESS)) as server:
        assert server.proof()["verdict"] == "unchecked"
        assert not any(project.marks.iterdir())
        server.start()
        eventually(lambda: running_tests(project))
        server.process.kill()
        eventually(lambda: not running_tests(project))


def test_the_oldest_observations_make_room(tmp_path, monkeypatch):
    monkeypatch.setattr(observations, "MOST_BYTES", 25)
    store = observations.ObservationStore(tmp_path)
    for head in "abc":
        store.put("base", head, b"0123456789", b"-")
    store.put("base", "d", bytes(26), b"-")
    assert [(filed.head, len(store.read(filed))) for filed in store.newest_first()] == [("d", 1), ("c", 10), ("b", 10)]


def test_a_page_links_its_own_tests_to_a_change_that_lists_only_the_nearest(project):
    many = "from post import stamps\n" + "".join(f"def test_{n}():\n    assert stamps({n})\n" for n in range(150))
    with serving(project.change(BASE, FIX | {"tests/test_many.py": many})) as server:
        proof = server.proof("base=old&head=new&size=200")
    links = [*proof.change("stamps")["links"], *proof["context"]["links"]["post.py::stamps"]]
    assert {test["id"] for test in proof["tests"]} <= {link["test"] for link in links}


def test_a_refactor_is_not_proven_by_a_check_that_left_the_related_tests_out(project):
    strict = "from post import stamps\n\ndef test_parcel():\n    assert stamps(999) == 1\n"
    project.commit(BASE | {"tests/test_parcel.py": strict}, tag="old").write({"post.py": FIX["post.py"]})
    project.check("--quick", revisions=None)
    with serving(project.commit(message="refactor: tidy up", tag="new")) as server:
        assert server.finish(tests=["tests/test_post.py::test_letter"])["verdict"] == "unchecked"


def test_a_re_run_alone_does_not_make_a_witness_of_an_order_dependent_test(project):
    leaning = """
        from post import stamps
        EARLIER = []

        def test_first():
            EARLIER.append(stamps(1))

        def test_second():
            assert stamps(50) == 1 + (not EARLIER)
        """
    project.change(BASE | {"tests/test_order.py": leaning}, {"post.py": FIX["post.py"]})
    assert project.check("--repeat", 2)["verdict"] == "unproven"
    with serving(project) as server:
        proof = server.finish(tests=["tests/test_order.py::test_second"])
    assert (proof.test("test_second")["result"], proof["verdict"]) == ("witness", "unchecked")
    assert "re-run" in proof["headline"]


def test_a_mended_environment_takes_a_whole_check(project):
    needy = "import os\nfrom post import stamps\nos.stat(os.environ['MARKS'] + '/installed')\n"
    base = BASE | {"tests/test_parcel.py": needy + "def test_parcel():\n    assert stamps(999) == 1\n"}
    project.change(base, FIX | {"tests/test_post.py": needy + FIX["tests/test_post.py"]}).check("--repeat", 2)
    (project.marks / "installed").touch()
    with serving(project) as server:
        assert server.finish(tests=[HEAVY])["verdict"] == "unchecked"
        assert server.finish().risks("test_fails") == ["tests/test_parcel.py::test_parcel"]


def test_a_re_run_criterion_is_no_verdict_while_a_changed_test_has_not_run(project):
    project.commit(BASE).run("run", "start", "post", "--spec", "spec.md")
    with serving(project.write(FAILING)) as server:
        proof = server.finish("run=post", tests=[HEAVY])
    assert (proof["criteria"][0]["status"], proof["verdict"]) == ("proven", "unchecked")


def test_a_re_run_that_confirms_a_report_leaves_it_proven(project):
    project.commit(BASE).run("run", "start", "post", "--spec", "spec.md")
    project.write({"tests/test_post.py": FIX["tests/test_post.py"]}).run("record", "--failed", "--test", HEAVY)
    project.write(FIX).run("record", "--passed", "--test", HEAVY)
    with serving(project) as server:
        proof = server.finish("run=post", tests=[HEAVY])
    assert (proof["verdict"], proof["evidence"]) == ("proven", "observed")


def test_a_new_parameter_stays_new_when_it_is_re_run(project):
    cases = "import pytest\nfrom post import stamps\n@pytest.mark.parametrize('n', {})\ndef test_n(n):\n    stamps(n)\n"
    project.change(BASE | {"tests/test_n.py": cases.format([1])}, FIX | {"tests/test_n.py": cases.format([1, 2])})
    checked = project.check("--quick", "--repeat", 2)
    with serving(project) as server:
        proof = server.finish(tests=["tests/test_n.py::test_n"])
    assert "tests/test_n.py::test_n" in checked.risks("test_never_red")
    assert sorted(proof.risks("test_never_red")) == sorted(checked.risks("test_never_red"))


# Version 0.2.0 checked this change with `--repeat 2`. The folder has the file that it stored, in format 1, and its
# report. Only the machine's paths were replaced. The file's name holds digests of both trees, so edit neither.
RELEASED = Path(__file__).parent / "stored_by_0.1.0"
RELEASED_BASE = {
    "shop.py": "def fee(days):\n    return days * 2\ndef label(name):\n    return name\n",
    "tests/test_shop.py": "import shop\ndef test_one_day():\n    assert shop.fee(1) == 2\n",
}
RELEASED_HEAD = {
    "shop.py": "def fee(days):\n    return days * 5\ndef label(name):\n    return name.title()\n"
    "def discount(price):\n    return price - 10\n",
    "tests/test_shop.py": "import shop\ndef test_one_day():\n    assert shop.fee(1) > 0\n"
    "def test_invoice():\n    assert shop.label('ada')\n    assert shop.fee(3) == 15\n",
    "tests/test_discount.py": "from shop import discount\ndef test_discount():\n    assert discount(50) == 40\n",
}


def test_what_the_released_version_stored_opens_whole(project):
    project.change(RELEASED_BASE, RELEASED_HEAD)
    shutil.copytree(RELEASED / "observations", project.root / ".git/redproof/observations")
    with serving(project, python=False) as server:
        proof = server.proof()
    assert (proof["observed"]["state"], proof["observed"]["depth"]) == ("current", "full")
    assert proof.outcome("test_invoice") == "witness assertion base"
    assert proof.outcome("test_discount") == "witness assertion stubs"
    assert [proof.change(name)["status"] for name in ("fee", "label", "discount")] == ["pinned", "exercised", "pinned"]
    assert proof.risks("test_silenced") == ["tests/test_shop.py::test_one_day"]

    report = json.loads((RELEASED / "report.json").read_bytes())
    assert proof["verdict"] == report["verdict"] == "unproven"
    for section, key in (("tests", "id"), ("changes", "id"), ("risks", "subject")):
        shown = {row[key]: row for row in proof[section]}
        assert len(proof[section]) == len(report[section])
        for row in report[section]:
            assert {field: shown[row[key]][field] for field in row} == row  # a later version may add fields
