"""The page in a real browser."""

import json
import re

import pytest
from playwright.sync_api import expect

from redproof.model.wire import as_bytes
from redproof.workflows.issue.bench import run_bench

from support.page_server import (
    BASE,
    ENDLESS,
    FIX,
    HEAVY,
    RANGE,
    SCHEMAS,
    eventually,
    node,
    report_of,
    running_tests,
    serving,
)
from support.projects import text

MARKUP = "</script><!--<img src=x onerror=alert(1)>é"


@pytest.fixture(scope="module")
def demo(new_project):
    with serving(new_project(), "--demo", python=False) as server:
        yield server


def test_the_verdict_and_risks_come_first_and_lead_to_their_places(page, demo):
    page.goto(demo.address)
    expect(page.locator("h1")).to_have_text("Unproven: 2 of 3 criteria are not proven.")
    expect(page.locator(".sample")).to_have_text("SAMPLE")
    assert "token" not in page.url
    assert ["blocks" in risk for risk in page.locator(".risk").all_inner_texts()] == [True] * 3 + [False] * 4
    page.locator(".risks").get_by_role("link", name="late_fee").first.click()
    expect(page.locator("#detail [data-status=not_run]")).to_contain_text("min(days * 2, 30)")
    expect(page.locator("#detail")).to_contain_text("gate docstrings failed")
    page.get_by_label("Risks only").check()
    expect(page.locator(".node")).to_have_count(4)
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 400


def test_several_projects_each_have_their_verdict(page, demo):
    projects = [
        {"root": ".", "language": "python", "runner": "pytest", "verdict": "unproven"},
        {"root": "web", "language": "javascript", "runner": "vitest", "verdict": "proven"},
    ]
    page.route("**/api/proof?*", lambda route: route.fulfill(json=route.fetch().json() | {"projects": projects}))
    page.goto(demo.address)
    expect(page.locator(".projects .status")).to_contain_text(["Unproven", "Proven"])
    expect(page.locator(".projects li").last).to_contain_text("webjavascript, vitest")
    expect(page.locator(".block", has_text="How it ran")).to_contain_text(" and vitest (repeat")


def test_a_gate_has_its_details_on_any_page(page, demo):
    page.goto(f"{demo.address}&size=1&page=99")
    page.get_by_role("link", name="Previous").first.click()  # to the last page, which has the last risk
    page.locator(".risks").get_by_role("link", name="load-test").click()
    expect(page.locator("#detail .signoff")).to_contain_text("the sample has no server to load")


def test_a_narrow_table_shows_each_status_without_scrolling(page, demo):
    page.set_viewport_size({"width": 400, "height": 800})
    page.goto(f"{demo.address}&show=all")
    expect(page.locator(".flow .scroller")).to_have_count(3)
    assert page.locator(".flow .scroller").evaluate_all("all => all.every(own => own.scrollWidth <= own.clientWidth)")


def test_the_picture_draws_risks_and_each_function_before_the_rest(page, project):
    spec = "## Acceptance criteria\n" + "".join(
        f"- AC-{n}: Rule {n} holds.{f' {HEAVY}' * (n < 12)}\n" for n in range(1, 13)
    )
    cases = """
        import pytest
        from post import stamps

        @pytest.mark.parametrize("grams", range(20))
        def test_case(grams):
            assert stamps(grams) == 1

        def test_last():
            assert stamps(0) == 1
        """
    project.change(BASE | {"spec.md": spec, "tests/test_cases.py": cases}, FIX)
    page.goto(report_of(project, "old..new", "--spec", "spec.md", "--repeat", 2))
    expect(page.locator(".of-criterion .node")).to_have_count(8)
    expect(page.locator(".of-criterion .node").last).to_contain_text("AC-12")
    expect(page.locator(".of-test .node")).to_have_count(16)
    expect(node(page, "test_last")).to_be_visible()


def test_a_page_of_only_tests_shows_what_they_belong_to_served_and_offline(page, project):
    cited = "".join(f"def test_{n}():\n    'AC-1'\n    assert stamps({n})\n" for n in range(3))
    project.change(BASE, FIX | {"tests/test_z.py": "from post import stamps\n" + cited})
    report = report_of(project, "old..new", "--spec", "spec.md", "--static")
    with serving(project, "--spec", "spec.md") as server:
        for address in (f"{server.address}&{RANGE}&", f"{report}#"):
            page.goto(f"{address}size=2&page=3")
            expect(page.locator(".of-criterion .node")).to_contain_text(["AC-1"])
            expect(page.locator(".of-change .node")).to_contain_text(["stamps"])


def test_the_keyboard_selects_a_chain(page, demo):
    page.goto(demo.address)
    node(page, "AC-1").press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator(".node.lit")).to_contain_text(["AC-1", "test_at_deadline", "expired"])
    expect(page.locator(".wire.lit.observed")).to_have_count(2)
    expect(page.locator(".history .status")).to_contain_text(["red", "green"])
    expect(page.locator(".assertion")).to_contain_text("False = expired(now=10, deadline=10)")
    page.reload()
    expect(node(page, "test_at_deadline")).to_have_attribute("aria-pressed", "true")
    page.keyboard.press("Escape")
    expect(page.locator("#detail")).to_be_hidden()


def test_the_picker_lives_in_the_url(page, demo):
    page.goto(demo.address)
    page.get_by_label("What to prove").select_option(label="Working tree")
    expect(page).to_have_url(re.compile(r"\?live=1$"))
    expect(page.locator(".of-criterion")).to_contain_text("redproof run start")
    page.get_by_label("What to prove").select_option("other")
    page.get_by_label("Base", exact=True).fill("HEAD~")
    page.keyboard.press("Enter")
    expect(page.locator(".wire.static")).to_have_count(3)
    expect(page.locator(".flow .legend")).to_contain_text("by import")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("Nothing to prove")
    page.goto(f"{demo.address}&run=nothing")
    expect(page.get_by_role("alert")).to_contain_text("There is no run named")
    assert "404" in page.complaints.pop()


def test_the_range_form_stays_open_takes_a_range_and_hands_the_focus_back(page, demo):
    page.goto(demo.address)
    picker, base = page.get_by_label("What to prove"), page.get_by_label("Base", exact=True)
    node(page, "AC-1").click()
    picker.select_option("other")
    page.keyboard.press("Escape")
    expect(picker).to_be_focused()
    expect(page.locator("#detail")).to_be_visible()

    picker.select_option("other")
    page.keyboard.type("  ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("Name a base: a branch, a tag or a commit.")
    page.keyboard.type("HEAD~.")
    page.go_back()  # this draws the whole page again, as a job that ends does
    expect(page.locator("#detail")).to_be_hidden()
    expect(base).to_be_focused()
    page.keyboard.type(".HEAD")
    page.keyboard.press("Enter")
    expect(page).to_have_url(re.compile(r"\?base=HEAD%7E&head=HEAD$"))
    expect(page.locator(".verdict")).to_contain_text("no test has run on these files")
    expect(page.locator(".notice")).to_have_count(0)
    expect(picker).to_be_focused()


IS_UNCOVERED = """element => {
    const box = element.getBoundingClientRect();
    return element.contains(document.elementFromPoint(box.left + box.width / 2, box.top + box.height / 2));
}"""


@pytest.mark.parametrize("width", [1280, 1000, 400])
def test_the_details_cover_nothing_and_are_one_tab_away(page, demo, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(demo.address)
    chosen, close = node(page, "test_at_deadline"), page.get_by_role("button", name="Close")
    chosen.press("Enter")
    expect(page.locator(".assertion")).to_be_visible()
    assert page.locator(".node.lit").evaluate_all(f"nodes => nodes.map({IS_UNCOVERED})") == [True] * 3
    assert close.evaluate(IS_UNCOVERED)
    for key, focused in (("Tab", close), ("Shift+Tab", chosen), ("Tab", close), ("Escape", chosen)):
        page.keyboard.press(key)
        expect(focused).to_be_focused()
        assert focused.evaluate(IS_UNCOVERED)

    link = page.locator(".groups").get_by_role("link", name="test_at_deadline")
    link.press("Enter")
    page.locator("#detail").get_by_role("link", name="expired").press("Enter")
    expect(page.locator(".diff")).to_be_visible()
    expect(page.locator("#detail")).to_be_focused()
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.keyboard.press("Escape")
    expect(link).to_be_focused()
    assert link.evaluate(IS_UNCOVERED)


def test_the_issue_view_shows_a_draft_s_quote_and_outlasts_a_reload(page, demo):
    own_words = "`late_fee` returns 0 for 0 days, and 2 for each day after that."
    issue = f"# Late\n## Acceptance criteria\n- `expired` is true at the deadline.\n\n## Notes\n{own_words}"
    draft = json.dumps(
        {"criteria": [{"text": "`late_fee` returns 0 for 0 days", "quote": own_words, "source_id": "issue-body"}]}
    )
    page.goto(f"{demo.address}&view=issue")
    page.get_by_label("The issue's text").fill(issue)
    page.get_by_text("Put an analysis written elsewhere").click()
    page.get_by_label("The analysis, as JSON").fill(draft)
    page.get_by_role("button", name="Assess").click()
    expect(page.locator(".verdict")).to_contain_text("ACTIONABLE")
    page.reload()
    expect(page.get_by_label("The issue's text")).to_have_value(issue)
    expect(page.get_by_label("The analysis, as JSON")).to_have_value(draft)
    expect(page.locator("td", has_text="The draft's wording").locator("q")).to_have_text(own_words.replace("`", ""))
    expect(page.locator("td code", has_text=re.compile("^expired$")).first).to_be_visible()
    assert "`" not in page.locator("[aria-live]").inner_text()


def test_proofbench_computes_and_opens_a_failing_fixture(page, demo, tmp_path):
    page.goto(f"{demo.address}&view=bench")
    expect(page.locator("h1")).to_have_text(re.compile(r"ProofBench: (\d\d) of \1 fixtures hold"))

    fixture = json.loads(min((SCHEMAS.parent / "eval/fixtures").glob("*.json")).read_text())
    (tmp_path / "01-sound.json").write_text(json.dumps(fixture))
    actual, fixture["expected"]["verdict"] = fixture["expected"]["verdict"], "EVIDENCE-LIMITED"
    (tmp_path / "02-wrong.json").write_text(json.dumps(fixture))
    page.route("**/api/bench", lambda route: route.fulfill(body=as_bytes(run_bench(tmp_path))))
    page.reload()
    expect(page.locator(".verdict.bad h1")).to_have_text("ProofBench: 1 of 2 fixtures hold.")
    expect(page.locator(".fixture[open] summary")).to_contain_text("02-wrong")
    differing = page.locator(".fixture[open] tr", has_text="differs").locator("td")
    expect(differing).to_contain_text(["verdict", "EVIDENCE-LIMITED", actual, "differs"])


def test_a_re_run_fills_in_the_page(page, project):
    with serving(project.commit(BASE).write(FIX)) as server:
        page.goto(server.address)
        page.locator(".group li", has_text="test_heavy").get_by_role("button", name="Re-run").click()
        expect(node(page, "test_heavy")).to_contain_text("red → green")
        expect(page.locator("h1")).to_contain_text("Unchecked")
        page.get_by_role("button", name="Re-run all").click()
        expect(page.locator("h1")).to_contain_text("Proven")
        project.write({"post.py": BASE["post.py"] + "X = 1\n"})
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator(".notice")).to_contain_text("no longer applies")
        expect(page.locator("h1")).to_contain_text("Unchecked")
        page.goto("about:blank")


def jobs_of(server):
    return json.loads(server.send("/api/jobs").body)["jobs"]


def test_a_double_click_starts_one_job_and_each_of_ten_can_be_cancelled(page, project):
    with serving(project.change(BASE, ENDLESS)) as server:
        page.goto(f"{server.address}&{RANGE}")
        page.get_by_role("button", name="Run the check").dblclick()
        eventually(lambda: running_tests(project))
        node(page, "stamps").click()
        expect(page.locator(".diff")).to_contain_text("return 9")
        job = page.locator(".job", has_text="Running the check")
        expect(job).to_have_count(1)
        assert "post.py" not in job.inner_text()
        assert [other["progress"]["done"] for other in jobs_of(server) if other["kind"] == "check"] == [0]

        for number in range(9):  # these wait for the check
            server.start(tests=[f"{HEAVY}_{number}"])
        expect(page.locator(".job")).to_have_count(10)
        for card in (page.locator(".job").last, page.locator(".job").nth(1)):
            card.get_by_role("button", name="Cancel").click()
            expect(card).to_contain_text("Cancelled")
        page.get_by_role("button", name="Cancel all 8 jobs").click()
        expect(page.locator(".job", has_text="Cancelled")).to_have_count(10)
        eventually(lambda: not running_tests(project))
        page.goto("about:blank")


def test_gaps_show_in_the_verdict_the_list_and_the_diff_served_and_offline(page, project):
    post = """
        def stamps(grams):
            if grams < 0:
                raise ValueError(grams)
            grams = abs(grams) + 1
            return 2 if grams > 20 else 1
        """
    base = {"post.py": "def stamps(grams):\n    return 1\n\n\ndef is_free():\n    return True\n"}
    tests = FIX["tests/test_post.py"] + "\n\ndef test_free():\n    import post\n    assert post.is_free() is False\n"
    head = {"post.py": text(post) + "\n\ndef is_free():\n    return False\n", "tests/test_post.py": tests}
    report = report_of(project.change(BASE | base, head), "old..new", "--repeat", 2)
    with serving(project) as server:
        weak = next(gap for gap in server.proof()["gaps"] if gap["line"] == 5)
        for address in (f"{server.address}&{RANGE}", report):
            page.goto(address)
            expect(page.locator(".verdict.warn h1")).to_have_text("Proven in part: tests hold 1 of 5 changed lines.")
            expect(page.locator(".tally.of-lines .shares span")).to_have_text(["1 held", "3 weak", "1 not run"])
            expect(page.locator(".gap-item .status")).to_contain_text(["weak", "weak", "weak", "not run"])
            page.locator(".gap-item", has_text="post.py:5").get_by_role("link").click()
            expect(page.locator(".diff .added .status")).to_contain_text(["weak", "not run", "weak", "weak"])
            survivor = page.locator(".diff tr:has-text('return 2 if') + .survivor")
            expect(survivor.locator(".added")).to_have_text(f"+ {weak['after'].strip()}")
            node(page, "is_free").click()
            expect(page.locator(".diff .added .status")).to_contain_text(["held"])


def page_through(page):
    expect(page.locator(".of-change h3")).to_have_text("Code 12 of 130")
    page.get_by_role("link", name="Show all").click()
    expect(page.locator(".flow tbody tr")).to_have_count(100)
    page.get_by_role("link", name="Next").first.click()
    expect(page.locator(".flow tbody tr")).to_have_count(30)
    assert "page=2" in page.url


def test_paging_served_and_offline(page, project):
    project.change(BASE, {"many.py": "".join(f"def f{n}():\n    return {n}\n" for n in range(130))})
    with serving(project) as server:
        page.goto(f"{server.address}&{RANGE}")
        page_through(page)
        page.goto(report_of(project, "old..new", "--static"))
    page_through(page)


def test_markup_stays_text_served_and_offline(page, project):
    test = f"""
        import pytest
        from post import stamps

        @pytest.mark.parametrize("text", [{MARKUP!r}])
        def test_marked(text):
            "AC-1"
            print(text, chr(27), chr(0x202E))
            assert stamps(50) == text
        """
    project.commit(BASE | {"spec.md": f"## Acceptance criteria\n- AC-1: Prints `{MARKUP}`.\n"})
    project.run("run", "start", "<b>run", "--spec", "spec.md")
    project.write(
        {"post.py": f"def stamps(grams):\n    return {MARKUP!r} if grams > 20 else 1\n", "tests/test_marked.py": test}
    )
    report, requests = report_of(project, "--run", "<b>run"), []
    with serving(project) as server:
        for address in (server.address, report):
            page.goto(address)
            expect(page.locator("h1")).to_contain_text("Proven")
            expect(node(page, "AC-1")).to_contain_text(MARKUP)
            node(page, "[</script>").click()
            page.locator(".attempt summary").first.click()
            expect(page.locator(".attempt .log").first).to_contain_text(MARKUP + r" \x1b \u202e")
            node(page, "stamps").click()
            expect(page.locator(".diff tr.added")).to_contain_text(MARKUP)
            expect(page.locator(".diff pre.added")).to_contain_text(MARKUP)
            expect(page.locator("img")).to_have_count(0)
    page.on("request", lambda request: requests.append(request.url))
    page.reload()
    expect(page.locator(".diff")).to_be_visible()
    expect(page.get_by_role("button", name="Re-run")).to_have_count(0)
    expect(page.locator(".block", has_text="How it ran")).to_contain_text(f"with {project.python} (repeat 3")
    assert [url.partition("#")[0] for url in requests] == [report]
