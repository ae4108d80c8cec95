"""A criterion keeps all of its own words and its condition, and takes none from its neighbours."""

import pytest

from redproof.issue.criteria.parser import Document, numbered
from redproof.judge.issue.quotes import uncarried_words
from redproof.languages.python.conventions import PYTHON_CONVENTIONS

pytestmark = pytest.mark.fast

FIRST, LAST = "A parcel has a label", "The weight is never negative"


def criteria(text):
    found = numbered(Document(text, "issue", PYTHON_CONVENTIONS).explicit())
    for criterion in found:  # or else the Claim Gate would not call it explicit
        assert criterion.quote in text
        assert not uncarried_words(criterion.text, f"{criterion.context} {criterion.quote}")
    return found


def texts(text):
    return [criterion.text for criterion in criteria(text)]


LAYOUTS = {
    "bullets": "## Acceptance criteria\n- {}\n- {}\n- {}\n\n## Notes\n<!-- Anything else? -->\n",
    "tick boxes under a label": "**Acceptance criteria**\n- [ ] {}\n- [ ] {}\n- [ ] {}\n",
    "numbers": "Acceptance criteria:\n1. {}\n2. {}\n3. {}\n",
    "no bullets": "## Acceptance criteria\n{}\n{}\n{}\n",
    "table": "| Acceptance criteria | Done |\n|-|-|\n| {} | no |\n| {} | no |\n| {} | no |\n",
    "html": "<h2>Acceptance criteria</h2>\n<ul>\n<li>{}</li>\n<li>{}</li>\n<li>{}</li>\n</ul>\n",
    "jira": "h2. Acceptance criteria\n* {}\n* {}\n* {}\n",
}
ABOUT_TAGS = [
    "The sender stands in an <h1> on the label",
    "Each note is a <p>, and each parcel an <li>",
    "A line break becomes <br> in the address",
    "A line break becomes <br/>.",
    'The frame is a <div class="label"> with no <span> in it',
    "The list has no stray </div> or </details> at its end",
    "The history folds into <details> with a <summary>",
    "Prices are in a <table>, one <tr> each, with <b> sums",
    "Headings (<h2>) are escaped",
    "<h1> holds the sender",
    "A name with <!-- in it is escaped",
]


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_tag_that_is_spoken_of_stays_text(layout):
    for sentence in ABOUT_TAGS:
        assert texts(LAYOUTS[layout].format(FIRST, sentence, LAST)) == [FIRST, sentence, LAST]


@pytest.mark.parametrize(
    ("written", "read"),
    [
        ("The sender is shown as <h1>Ada</h1>", "The sender is shown as <h1>Ada</h1>"),
        ("The sender is in an\n  <h1> on the label", "The sender is in an <h1> on the label"),
        ("A name may start with\n  <!-- and is escaped", "A name may start with <!-- and is escaped"),
        ("The sender is <b>always</b> shown<br>on the label", "The sender is always shown on the label"),
        ("The sender is shown <!-- as we\n  agreed -->", "The sender is shown"),
    ],
)
def test_tags_inside_an_item(written, read):
    assert texts(LAYOUTS["bullets"].format(FIRST, written, LAST)) == [FIRST, read, LAST]


def test_a_comment_that_hides_the_rest_is_noticed():
    hidden = Document(f"## AC\n- {FIRST}\n\n<!-- more\n- {LAST}\n", "issue", PYTHON_CONVENTIONS)
    assert ([criterion.text for criterion in hidden.explicit()], hidden.is_cut_short()) == ([FIRST], True)
    assert not Document("## AC\n- A <!-- is escaped\n", "issue", PYTHON_CONVENTIONS).is_cut_short()


@pytest.mark.parametrize("title", ["## Acceptance criteria\n", "**Acceptance criteria**\n\n", "Acceptance criteria:\n"])
@pytest.mark.parametrize(
    "group",
    [
        "**{}:**\n- [ ] Show the fee\n- [ ] Show the date\n\n",
        "**{}**\n- Show the fee\n- Show the date\n",
        "__{}__:\n\n1. Show the fee\n2. Show the date\n\n",
        "{}:\n- Show the fee\n- Show the date\n\n",
        "**{}:**\nShow the fee\nShow the date\n\n",
        "- **{}:**\n  - [ ] Show the fee\n  - [ ] Show the date\n",
    ],
)
def test_criteria_keep_the_condition_above_them(title, group):
    conditions = ["When the parcel is late", "If the parcel is lost", "When it has arrived"]
    expected = [f"{condition}: Show the {what}" for condition in conditions for what in ("fee", "date")]
    assert texts(title + "".join(map(group.format, conditions))) == expected


def test_a_condition_covers_only_its_own_criteria():
    text = f"## AC\n### While in transit\n- AC-7: {FIRST}\n"
    text += f"### Weights\n**When empty:**\n- It weighs 0\n\n**Always**\n- {LAST}\n"
    assert [(criterion.id, criterion.text) for criterion in criteria(text)] == [
        ("AC-7", f"While in transit: {FIRST}"),
        ("AC-1", "When empty: It weighs 0"),
        ("AC-2", LAST),
    ]


@pytest.mark.parametrize(
    "line",
    ['"Send" books it', "“send” books it", "'Send' books it", "«Senden» bucht", "[Send] books it", "3 fit a van"],
)
def test_a_line_need_not_start_with_a_capital_to_stand_alone(line):
    assert texts(LAYOUTS["no bullets"].format(FIRST, line, LAST)) == [FIRST, line, LAST]


@pytest.mark.parametrize(
    "filler",
    [
        *("not", "Nope.", "same here", "asdf", "无", "特になし", "keine"),
        *("{{ expected }}", "${CRITERIA}", "[[criterion]]", "<<expected result>>", "Criterion 1: [describe it]"),
        "WHEN [event] THEN [system] SHALL [response]",
    ],
)
def test_filler_is_no_criterion(filler):
    assert texts(f"### What is expected?\n{filler}\n") == []
    assert texts(LAYOUTS["bullets"].format(FIRST, filler, LAST)) == [FIRST, LAST]


@pytest.mark.parametrize("value", ["`not`", '"OK"', "True", "No error", "Not null"])
def test_a_short_value_is_one(value):
    assert texts(f"### What is expected?\n{value}\n") == [value]


@pytest.mark.parametrize(
    ("requirement", "heading", "marker"),
    [
        ("需求 {}：运费", "验收标准", "{}、"),
        ("要件{}", "受け入れ基準", "{}. "),
        ("요구사항 {}", "승인 기준", "{}. "),
        ("Requisito {}: Frete", "Critérios de Aceitação", "{}. "),
        ("Anforderung {} – Porto", "Akzeptanzkriterien", "({}) "),
        ("Exigence {}", "Critères d'acceptation", "{}. "),
        ("Требование {}", "Критерии приёмки", "{}. "),
    ],
)
def test_a_translated_spec_keeps_its_numbers(requirement, heading, marker):
    items = f"{marker.format(1)}{FIRST}\n{marker.format(2)}{LAST}\n"
    text = "".join(f"### {requirement.format(number)}\n\n#### {heading}\n\n{items}\n" for number in "1２")
    assert [criterion.id for criterion in criteria(text)] == ["1.1", "1.2", "2.1", "2.2"]


@pytest.mark.parametrize(
    ("written", "tests"),
    [
        ("(cart/total_test.go::TestTotal) as before", ["cart/total_test.go::TestTotal"]),
        ("`src/cart.test.ts::total::is 0 (empty).` as before", ["src/cart.test.ts::total::is 0 (empty)."]),
        ("(src/__tests__/cart.tsx::is 0 (empty)).", ["src/__tests__/cart.tsx::is 0 (empty)"]),
        ("a.spec.js::adds, twice, and t/b.py::test_z.", ["a.spec.js::adds, twice", "t/b.py::test_z"]),
        ("spec/cart_spec.rb::Cart is empty", ["spec/cart_spec.rb::Cart is empty"]),
        ("in src/cart.ts::total and cart.go::Total", []),
    ],
)
def test_a_criterion_names_a_test_of_any_runner(written, tests):
    assert [list(criterion.tests) for criterion in criteria(f"## AC\n- {FIRST} {written}\n")] == [tests]


def test_a_short_criterion_that_ends_like_a_label_is_none():
    assert texts(f"## Acceptance criteria\n{FIRST}\nShows a hint\n{LAST}\n") == [FIRST, "Shows a hint", LAST]
    assert texts(f"## Acceptance criteria\n{FIRST}\nImplementation hints\n{LAST}\n") == [FIRST]
