"""Markdown and SARIF, and what no shareable format may hold."""

import json
import re
from urllib.parse import quote, quote_plus

import msgspec
import pytest
from markdown_it import MarkdownIt
from sarif_pydantic import Sarif

from redproof.model.secrets import secrets_in
from redproof.model.trace import RISK_KINDS, Risk, Target, Trace, Waiver
from redproof.report.formats import shareable
from redproof.report.redaction import Redactor
from redproof.report.trace_sarif import RULES

from support.parcels import BASE, FIX, OLD_TESTS, UNTESTED_FIX, module

TOKEN = "tok_" + "k3Zq9XvB7" * 12 + "tail4Wd8"
LEAKY = module("""
    import os

    def test_leaks():
        print(os.environ["DEPLOY_TOKEN"], os.environ["DATABASE_URL"], os.path.expanduser("~/notes"))
        assert os.environ["DEPLOY_TOKEN"] == "other", f"{os.environ['DATABASE_URL']} {os.path.expanduser('~/x')}"

    @pytest.mark.parametrize("value", [os.environ["DEPLOY_TOKEN"]])
    def test_named_after_it(value):
        raise ValueError(f"<img src=x> @someone {value}")
""")


@pytest.fixture(scope="module")
def folder(new_project):
    project = new_project()
    project.env |= {"DEPLOY_TOKEN": TOKEN, "DATABASE_URL": "db://app:pa55word@db/x", "HOME": str(project.home / "me")}
    unused = {"post/late fees.py": "RATE = 1\n\n\ndef fee():\n    return 1\n"}
    edited = {"post/late fees.py": "RATE = 1\n\n\ndef fee():\n    return 2\n"}
    spec = {"spec.md": "# Weights\n\n## Acceptance criteria\n\n- Heavy starts at 20 kg\n- Fees double\n"}
    project.change(BASE | unused | spec, FIX | edited | {"tests/test_leaks.py": LEAKY})
    arguments = ("--python", project.python, "--repeat", "2", "--spec", "spec.md", "--output", project.home / "out")
    done = project.run("check", "old..new", *arguments, "--format", "markdown")
    assert done.returncode == 1 and done.stdout == (project.home / "out/report.md").read_text()
    return project.home / "out"


def results_of(document):
    (run,) = Sarif.model_validate_json(document).runs
    return [
        (result.rule_id, place.artifact_location.uri, place.region.start_line, result.level.value)
        for result in run.results
        for place in [result.locations[0].physical_location]
    ]


def trace_with(risks):
    return Trace(verdict="unproven", evidence=None, depth="full", target=Target("staged", "a" * 40, None), risks=risks)


def test_markdown_shows_the_verdict_and_risks_and_folds_the_rest(folder):
    text = (folder / "report.md").read_text()
    in_view, _, folded = text.partition("<details>")
    assert "UNPROVEN" in in_view.splitlines()[0]
    assert "test_fails" in in_view and "change_untested" in in_view
    assert "test_limit" in folded and "test_limit" not in in_view
    assert set(re.findall(r"</?(\w+)", MarkdownIt().render(text))) <= {
        *("h3", "p", "strong", "code", "ul", "li", "details", "summary")
    }


def test_sarif_puts_each_risk_on_its_line(folder):
    results = results_of((folder / "report.sarif").read_text())
    trace = json.loads((folder / "report.json").read_text())
    assert len(results) == len(trace["gaps"]) + sum(risk["kind"] != "test_gap" for risk in trace["risks"])
    assert {
        ("test_fails", "tests/test_leaks.py", 8, "error"),
        ("change_untested", "post/late%20fees.py", 4, "warning"),
        ("criterion_untested", "spec.md", 5, "error"),
        ("criterion_untested", "spec.md", 6, "error"),
    } <= set(results)


def test_no_file_holds_a_secret_or_the_home(folder):
    files = [file for file in folder.rglob("*") if file.is_file()]
    assert any(file.suffix == ".log" and "***" in file.read_text() for file in files)
    for file in files:
        for leak in (TOKEN[:10], TOKEN[-8:], "pa55word", str(folder.parent / "me")):
            assert leak not in file.name + file.read_text(), file


def test_risks_without_a_line_of_their_own(project):
    tests = OLD_TESTS + "\n\ndef test_limit_is_light():\n    assert not is_heavy(20)\n"
    project.change(BASE | {"tests/test_weight.py": tests}, UNTESTED_FIX | {"tests/test_weight.py": OLD_TESTS})
    out = project.home / "out"
    done = project.run(
        "check", "old..new", "--python", project.python, "--format", "sarif", "--output", out, "--no-logs"
    )
    places = {result[:3] for result in results_of(done.stdout)}
    assert {("no_witness", "post/weight.py", 1), ("test_silenced", "tests/test_weight.py", 5)} <= places
    assert not (out / "logs").exists()


@pytest.mark.fast
def test_a_huge_trace_fits_a_comment():
    risks = [
        Risk(kind="test_fails", blocking=bool(n % 2), subject=f"t.py::test_{n}", message="*" * 9000) for n in range(900)
    ]
    text = shareable(msgspec.structs.replace(trace_with(risks), notes=["_" * 9000] * 900), "markdown")
    assert len(text) < 65_536 and "more, which the JSON report lists" in text
    assert text.count("<details>") == text.count("</details>") == 1


@pytest.mark.fast
def test_every_kind_of_risk_has_a_rule():
    assert set(RULES) == set(RISK_KINDS)


@pytest.mark.fast
def test_a_secret_that_is_a_common_word_damages_no_id_or_kind():
    risk = Risk(kind="test_fails", subject="tests/test_fails.py::test_x[fails]", message="it fails")
    (risk,) = Redactor(["fails"], []).record(trace_with([risk])).risks
    assert (risk.kind, risk.subject, risk.message) == ("test_fails", "tests/test_fails.py::test_x[***]", "it ***")


@pytest.mark.fast
def test_what_counts_as_secret():
    harmless = {"GIT_AUTHOR_NAME": "someone", "PWD": "/somewhere", "USE_AUTH": "true", "KEYBOARD": "dvorak"}
    secret = {"npm_token": "one-1", "AWS_ACCESS_KEY_ID": "two-2", "PGPASSWORD": "three", "PROXY": "x://a:four-4@b"}
    assert secrets_in(harmless | secret) == {"one-1", "two-2", "three", "four-4"}


@pytest.mark.fast
def test_only_the_home_itself_is_shortened():
    assert Redactor([], ["/root"]).text("/root/a /rooted src/root file:///root/b") == "~/a /rooted src/root file://~/b"


@pytest.mark.fast
@pytest.mark.parametrize("before", ["gcc -I", "'first\\n", "\x1b[1m", "\\x1b[m", "PATH=/bin:"])
def test_the_home_is_found_after_a_letter_that_is_no_folder(before):
    assert Redactor([], ["/home/ada"]).text(f"{before}/home/ada/x") == f"{before}~/x"


@pytest.mark.fast
@pytest.mark.parametrize("show", [json.dumps, quote, quote_plus, str.encode, lambda text: [f'"{text}"']])
@pytest.mark.parametrize("secret", ["k3Zq 9/é'vB7", 'k3Zq"9\\vB7'])
def test_a_secret_is_found_as_programs_print_it(secret, show):
    assert "vB7" not in Redactor([secret], []).text(str(show(secret)))


@pytest.mark.fast
def test_a_secret_that_a_cut_goes_through():
    redactor = Redactor([TOKEN], [])
    assert redactor.text(f"a {TOKEN[:30]}\n[... cut ...]\n{TOKEN[-30:]} b") == "a ***\n[... cut ...]\n*** b"
    assert redactor.text(f"{TOKEN[-30:]} and {TOKEN[:30]}") == "*** and ***"


@pytest.mark.fast
def test_sarif_has_no_result_that_is_waived_or_lacks_a_location():
    waived = Risk(kind="no_witness", message="None.", waiver=Waiver("no_witness", "obvious", "a" * 40, "Ada"))
    (run,) = json.loads(shareable(trace_with([waived, Risk(kind="gate_red", message="Red.")]), "sarif"))["runs"]
    assert [(result["ruleId"], len(result["locations"])) for result in run["results"]] == [("gate_red", 1)]
    assert run["properties"]["waived"] == [{"ruleId": "no_witness", "message": "None.", "justification": "obvious"}]
