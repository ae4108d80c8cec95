"""The page's lists in a real browser: each row once, under the right heading, with counts that agree."""

from collections import Counter

import pytest
from playwright.sync_api import expect

from support.page_server import BASE, FIX, HEAVY, LIGHT, node, report_of, serving

GONE = "tests/test_gone.py::test_gone"
SPEC = f"""
    ## Acceptance criteria
    - AC-1: Every weight has a price.
    - AC-2: Heavy letters need two stamps. {HEAVY} {LIGHT} {HEAVY}_renamed {GONE}
    """
CITING = "".join(f"def test_cited_{n}():\n    'AC-1'\n    assert stamps({n})\n" for n in range(130))
OTHERS = "".join(f"def test_other_{n}():\n    assert stamps({n})\n" for n in range(80))
CASES = "@pytest.mark.parametrize('grams', [1, 2])\ndef test_case(grams):\n    assert stamps(grams)\n"
HEAD = {
    "post.py": FIX["post.py"],
    "tests/test_post.py": FIX["tests/test_post.py"].replace("stamps(1) == 1", "stamps(1) == 0"),
    "tests/test_many.py": "import pytest\nfrom post import stamps\n" + CASES + CITING + OTHERS,
}


@pytest.fixture(scope="module")
def served(new_project):
    """A run with over 200 tests, of which a few have records, and its single file."""
    project = new_project().commit(BASE | {"spec.md": SPEC})
    project.run("run", "start", "post", "--spec", "spec.md")
    recorded = ("tests/test_many.py::test_case[1]", "tests/test_many.py::test_case[2]", LIGHT)
    project.write(HEAD).run("record", "--passed", *(word for test in recorded for word in ("--test", test)))
    report = report_of(project, "--run", "post", "--static")
    with serving(project) as server:
        yield {"server": f"{server.address}&run=post&", "file": f"{report}#"}


def ids_in(rows):
    return rows.locator(".named a").evaluate_all("links => links.map(link => link.title)")


@pytest.mark.parametrize("source", ["server", "file"])
def test_each_row_is_on_one_page_and_the_counts_agree(page, served, source):
    page.goto(f"{served[source]}show=all")
    total = int(page.locator(".tally.of-tests strong").inner_text())
    in_tables, in_groups = [], []
    for first, last in ((1, 100), (101, 200), (201, total)):
        expect(page.locator(".card.of-tests h3")).to_have_text(f"tests {first}–{last} of {total}")
        expect(page.locator(".pager").first).to_contain_text(f"tests {first}–{last} of {total}")
        expect(page.locator(".groups h2")).to_contain_text(f"{last - first + 1} tests on this page")
        page.locator(".fold[aria-expanded=false]").evaluate_all("folds => folds.forEach(fold => fold.click())")
        in_tables += ids_in(page.locator(".flow"))
        in_groups += ids_in(page.locator(".groups"))
        if last < total:
            page.get_by_role("link", name="Next").first.press("Enter")
    expect(page.locator(".pager").first.get_by_text("Next")).to_be_focused()
    assert len(in_groups) == len(set(in_groups)) == total
    assert Counter(in_tables) == Counter([*in_groups, "post.py::stamps"])
    assert sorted(test[-3:] for test in in_groups if "test_case" in test) == ["[1]", "[2]"]

    page.goto(served[source])
    expect(page.locator(".of-test h3")).to_have_text(f"Tests 16 of {total}")
    node(page, "stamps").last.click()
    expect(page.locator("#detail .diff")).to_be_visible()
    linked = ids_in(page.locator("#detail"))
    expect(page.locator(".diff .added .status").first).to_contain_text("untried")
    assert len(linked) == len(set(linked)) and set(linked) - set(in_groups) == {"tests/test_post.py::test_letter"}
    last_linked = page.locator("#detail .named a").last
    last_linked.evaluate("link => link.click()")
    expect(page.locator("#detail .block", has_text="Code").get_by_role("link")).to_have_text("stamps")


@pytest.mark.parametrize("source", ["server", "file"])
def test_risks_only_keeps_a_test_under_its_criterion(page, served, source):
    page.goto(f"{served[source]}only=risks&size=1&page=1")
    for number in reversed(range(int(page.locator(".pager input").first.get_attribute("max")))):
        page.locator(".pager input").first.fill(str(number + 1))
        page.keyboard.press("Enter")
        expect(page.locator("#main")).to_have_attribute("aria-busy", "false")
        if LIGHT in ids_in(page.locator(".groups")):
            break
    group = page.locator(".group", has_text="test_light", has=page.locator("li"))
    expect(group.locator(".heading")).to_contain_text("AC-2")
    expect(group.locator(".fold")).to_have_text("1 of its 4 tests")


def test_a_re_run_passes_over_stale_links_and_says_that_a_test_failed(page, served):
    page.goto(served["server"] + "size=300")
    page.locator(".group", has_text="AC-2").get_by_role("button", name="Re-run criterion").click()
    job = page.locator(".job", has_text="Re-running")
    expect(job.get_by_role("button")).to_have_text("Dismiss")
    expect(job.locator(".status.bad")).to_contain_text("failing")
    expect(job).to_contain_text("1 red → green")
    expect(job).to_contain_text(GONE)
    expect(node(page, "test_heavy").first).to_be_visible()
    expect(page.locator(".group li", has=page.get_by_title(HEAVY, exact=True))).to_contain_text("red → green")
