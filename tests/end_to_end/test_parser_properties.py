"""Seeded properties of redproof's own parsers: what is written is read back, and no text makes one crash."""

import contextlib
import re
from xml.sax.saxutils import quoteattr

import msgspec
import tomlkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from redproof.issue.github.address import address_of
from redproof.issue.mentions import mentions_in
from redproof.issue.setup_commands import code_in
from redproof.judge.check.commits import claims_refactor, waivers_in
from redproof.languages.python.conventions import PYTHON_CONVENTIONS
from redproof.languages.python.tests.pytest_config import pytest_section, with_pytest_section
from redproof.model.errors import RedproofError
from redproof.model.settings import Settings
from redproof.model.test_ids import split_case
from redproof.model.trace import RISK_KINDS, Risk, Target, Trace
from redproof.project.settings import read_settings
from redproof.report.redaction import Redactor
from redproof.report.trace_markdown import trace_markdown
from redproof.runners.pytest.arguments import kept_options
from redproof.runners.pytest.parse_report import read_report
from redproof.system.text import decode

seeded = settings(
    derandomize=True, max_examples=80, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
PIECES = (
    *"[]()<>`'\"=#:/\\-*@&%{}\n\r\t\0 ",
    *"tests/test_a.py :: test_b PASSED ERROR <testsuite> </testsuite> <testcase <failure/> ``` https://github.com/".split(),
    *"/issues/ 12 [pytest] [tool:pytest] [tool.pytest] addopts refactor Redproof-Allow: </details> é \u202e".split(),
)
noise = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join)
words = st.text("abcdefgh", min_size=1, max_size=8)
cases = st.text("ab1 -:./[", max_size=8).filter(lambda case: " - " not in case)
test_ids = st.builds("tests/test_{}.py::test_{}{}".format, words, words, st.just("") | cases.map("[{}]".format))


class OneFile(dict):
    read = dict.get


@seeded
@given(noise)
def test_noise_is_read_or_refused(text):
    with contextlib.suppress(RedproofError):
        assert all(isinstance(line.id, str) for line in read_report(text.encode(), "the report").lines)
    with contextlib.suppress(RedproofError):
        address_of(text, {})
    with contextlib.suppress(RedproofError):
        read_settings(OneFile({"redproof.toml": text.encode()}))
    for name in ("pyproject.toml", "setup.cfg", "pytest.ini"):
        assert isinstance(pytest_section(name, text.encode()), dict | None)
    assert all(1 <= mention.line <= len(text.splitlines()) for mention in mentions_in(text, PYTHON_CONVENTIONS))
    assert all(isinstance(code, str) for pair in code_in(text) for code in pair)


@seeded
@given(
    st.lists(st.tuples(test_ids, st.sampled_from(["PASSED", "FAILED"])), max_size=5), st.sampled_from(["\n", "\r\n"])
)
def test_pytests_two_text_forms_say_the_same(results, newline):
    summary = newline.join(f"{word} {test}" for test, word in results)
    verbose = newline.join(f"{test} {word}    [ 50%]" for test, word in results)
    for text in (summary, verbose):
        assert [line[:2] for line in read_report(text.encode(), "").lines] == [
            (test, word.lower()) for test, word in results
        ]


@seeded
@given(st.lists(st.tuples(st.text("ab<>&\"'[] é", min_size=1), st.booleans()), max_size=5))
def test_junit_names_come_back(results):
    rows = (f"<testcase classname='t' name={quoteattr(name)}>{'<failure/>' * red}</testcase>" for name, red in results)
    found = read_report(f"<testsuite>{''.join(rows)}</testsuite>".encode(), "").lines
    assert [line[:2] for line in found] == [(f"t.{name}", "failed" if red else "passed") for name, red in results]


@seeded
@given(
    st.text("abc é中\n", min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]), st.sampled_from(["\n", "\r\n"])
)
def test_a_text_is_the_same_however_it_was_saved(body, encoding, newline):
    text = f"The parcel must be weighed.\n{body}"
    assert decode(text.replace("\n", newline).encode(encoding)) == text


@seeded
@given(
    st.dictionaries(
        st.sampled_from(Settings.__struct_encode_fields__),
        st.recursive(st.integers(-1, 6) | st.booleans() | words | st.sampled_from(RISK_KINDS), st.lists, max_leaves=3),
        max_size=2,
    )
)
def test_a_setting_is_taken_as_written_or_named_in_the_error(values):
    try:
        read = read_settings(OneFile({"redproof.toml": tomlkit.dumps(values).encode()}))
    except RedproofError as error:
        assert any(name in error.message for name in values)
    else:
        assert msgspec.json.decode(msgspec.json.encode(read)).items() >= values.items()


@seeded
@given(st.sampled_from(RISK_KINDS), st.lists(words, min_size=1, max_size=4), noise)
def test_a_waiver_and_a_refactor_claim_are_read_only_in_their_places(kind, reason, before):
    trailer = f"Redproof-Allow: {kind} {' '.join(reason)}"
    *_, waiver = waivers_in(f"Fix {before}\n\n{trailer}\n", "sha", "author")
    assert (waiver.kind, waiver.reason) == (kind, " ".join(reason))
    assert not list(waivers_in(trailer, "sha", "author"))
    assert claims_refactor(f"refactor({reason[0]}): {trailer}") and not claims_refactor(f"fix: {before}\nrefactor: x")


@seeded
@given(
    st.lists(st.sampled_from(["-x", "-n 4", "-nauto", "--cov=a", "--maxfail 1", "--lf", "-m slow", "--strict-markers"]))
)
def test_addopts_lose_only_what_would_disturb_a_run(options):
    kept = [option for option in options if option in ("-m slow", "--strict-markers")]
    assert list(kept_options(" ".join(options).split())) == " ".join(kept).split()


@seeded
@given(words, st.none() | words, st.none() | words, st.sampled_from(["setup.cfg", "pyproject.toml"]))
def test_a_shared_file_takes_only_the_donors_pytest_section(name, own, donated, file):
    section = "tool:pytest" if file == "setup.cfg" else "tool.pytest.ini_options"
    base, donor = (
        (f'[{section}]\naddopts = "{options}"\n' * bool(options) + f'[project]\nname = "{title}"\n').encode()
        for title, options in ((f"kept_{name}", own), ("lost", donated))
    )
    merged = with_pytest_section(file, base, donor)
    assert pytest_section(file, merged) == pytest_section(file, donor)
    assert f"kept_{name}".encode() in merged and b"lost" not in merged


@seeded
@given(words, cases)
def test_a_case_is_split_from_its_function_whatever_it_holds(name, case):
    assert split_case(f"a[1]/test_a.py::test_{name}[{case}]") == (f"a[1]/test_a.py::test_{name}", f"[{case}]")


@seeded
@given(st.text("ABCDEFGH0123456789+/'\\", min_size=8), noise, noise)
def test_no_secret_survives_in_any_text(secret, before, after):
    assert secret not in Redactor([secret], []).text(f"{before}{secret}{after}{secret!r}")


@seeded
@given(noise, noise, noise)
def test_no_text_becomes_markup_in_a_comment(subject, message, code):
    risk = Risk(kind="test_fails", subject=subject, message=message, hint=message, before=code)
    target = Target("staged", "a", None)
    trace = Trace(verdict="unproven", evidence=None, depth="full", target=target, risks=[risk], notes=[message])
    tags = re.findall(r"</?(\w+)", MarkdownIt().render(trace_markdown(trace)))
    assert set(tags) <= {"h3", "p", "strong", "ul", "li", "code", "pre", "details", "summary"}
    assert tags.count("details") == 2
