"""redproof's reports are no part of a change, and nothing else can hide behind their looks."""

import shlex

from redproof.git.repository import open_repository
from redproof.git.tree import Tree, working_tree

from support.parcels import BASE, FIX
from support.projects import COMMAND

REDPROOF = shlex.join(COMMAND)


def changed(project):
    with open_repository(project.root, project.marks) as repository:
        return set(working_tree(repository, "HEAD")[0].differences(Tree.of_commit(repository, "HEAD")))


def test_reports_are_left_out_and_their_imitations_are_not(project):
    project.change(BASE | {"rates.py": "FILE = 'rates.json'\n", "tracked.html": "", "web/package.json": "{}"}, FIX)
    python = shlex.quote(str(project.python))
    project.sh(f"""
        {REDPROOF} check old..new --quick --repeat 2 --python {python} --output evidence > docs.txt
        {REDPROOF} check --format json 2> error.log | tee piped.json
        {REDPROOF} check --format json > post/direct.json; mv post/direct.json direct.json
        FORCE_COLOR=1 {REDPROOF} check --static > coloured
        {REDPROOF} doctor --python {python} --format json > doctor.json
        echo 'AC-1: Parcels have a weight.' | {REDPROOF} issue - > issue.txt
        {REDPROOF} session start today; {REDPROOF} ledger export > ledger.jsonl
        mkdir reports; cp evidence/report.html web/proof.html; cp evidence/report.sarif reports/proof.sarif
    """)
    for name in ("piped.json", "direct.json"):
        assert '"verdict": "nothing_to_prove"' in (project.root / name).read_text()
    assert list((project.root / "evidence/logs").iterdir())
    assert changed(project) == set()

    report = (project.root / "evidence/report.json").read_bytes()
    imitations = ["post/data.json", "tests/expected.json", "templates/page.html", "rates.json", "tracked.html"]
    imitations += ["evidence/settings.py", "staged.json"]
    others = {"post/empty.json": b"", "evidence/own.json": b"{}", "empty.py": b""}
    project.write(dict.fromkeys(imitations, report) | others).git("add", "staged.json")
    assert changed(project) >= {*imitations, *others}
