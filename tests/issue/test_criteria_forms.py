"""Criteria in every form that people write them, and the things that only look like criteria."""

from textwrap import dedent

import pytest

from redproof.issue.criteria.parser import Document, numbered
from redproof.languages.python.conventions import PYTHON_CONVENTIONS

pytestmark = pytest.mark.fast

A, B, C = "An order is expired at its deadline", "A negative time is refused", "The receipt shows the expiry date"

BOTH = {
    "feature_form": f"### Describe the solution you'd like\n- {A}\n- {B}\n### Alternatives considered\n- {C}\n",
    "after_the_key_words": f'"MUST" and "SHALL NOT" are to be interpreted as in RFC 2119.\n## AC\n- {A}\n- {B}\n',
    "keycaps": f"Acceptance criteria\n1\ufe0f\u20e3 {A}\n2\ufe0f\u20e3 {B}\n",
    "emoji_bullets": f"Acceptance criteria\n🔹 {A}\n🔹 {B}\n\nThanks for looking!",
    "restructured_text": f"Acceptance criteria\n===\n\n#. {A}\n#. {B}\n",
    "numbers_on_one_line": f"Acceptance criteria: 1) {A}; 2) {B}\n",
    "tasklist_block": f"```[tasklist]\n### Acceptance criteria\n- [ ] {A}\n- [ ] {B}\n```\n",
    "tasklist_under_a_heading": f"## Acceptance criteria\n```[tasklist]\n### Tasks\n- [ ] {A}\n- [ ] {B}\n```\n",
    "html_table": f"## AC\n<table><tr><th>Criterion</th></tr>\n<tr><td>{A}</td></tr>\n<tr><td>{B}</td></tr></table>",
    "jira_underlined_label": f"+*Acceptance Criteria:*+\n# {A}\n# {B}\n",
    "jira_ticks": f"h2. Acceptance Criteria\n(/) {A}\n(x) {B}\n",
    "expected_beside_actual": f"| Expected | Actual |\n|-|-|\n| {A} | It is open |\n| {B} | It is taken |\n",
    "ruled_out_below": f"## Acceptance criteria\n- {A}\n- {B}\n### Not part of this issue\n- {C}\n",
    "leftovers_in_the_list": f"## AC\n- {A}\n- {B}\n- Blocked by #12\n- _Add more here_\n- e.g. a user can log in\n",
    "spec_kit_review": f"## AC\n- {A}\n- {B}\n## Review & Acceptance Checklist\n- [ ] No implementation details\n",
    "checkboxes": f"## Acceptance criteria\n- [ ] {A}\n- [x] {B}\n",
    "numbered": f"### ✅ Acceptance Criteria (must have)\n\n1) {A}\n2) {B}\n",
    "numbered_heading": f"## 3. Acceptance criteria\n{A}\n{B}\n## 4. Design\n- {C}\n",
    "setext": f"Acceptance criteria\n-------------------\n* {A}\n* {B}\n\nNotes\n-----\n* {C}\n",
    "no_space_in_heading": f"##Acceptance criteria\n-{A}\n-{B}\n",
    "bold_label": f"**Acceptance criteria**:\n- {A}\n- {B}\n\n**Technical notes**\n- {C}\n",
    "unfamiliar_label_ends_a_label": f"**Acceptance criteria**\n- {A}\n- {B}\n\n**Wireframes**\n- {C}\n",
    "label_in_a_paragraph": f"Orders stay open.\nAcceptance criteria:\n- {A}\n- {B}\nOut of scope:\n- {C}\n",
    "label_after_a_sentence": f"Thanks. The acceptance criteria are:\n- {A}\n- {B}\n",
    "short_label": f"AC:\n1. {A}\n2. {B}\n",
    "done_when": f"This is done when:\n- {A}\n- {B}\n",
    "introduction": f"## Acceptance criteria\nAll of these must hold:\n- {A}\n- {B}\n\nAsk me if unsure.\n",
    "subheadings": f"## Acceptance criteria\n### Clock\n- {A}\n### Input\n- {B}\n## Tasks\n- [ ] {C}\n",
    "bold_groups": f"**Acceptance criteria**\n\n**Clock**\n- {A}\n\n**Input**\n- {B}\n\n**Notes**\n- {C}\n",
    "use_cases": f"## Acceptance criteria\n**Use case 1**\n- {A}\n\n**Use case 2**\n- {B}\n",
    "item_groups": f"## Acceptance criteria\n- Clock\n  - {A}\n- Input:\n  - {B}\n",
    "nested_checkboxes": f"## Acceptance criteria\n- [ ] {A}\n  - [ ] {B}\n",
    "section_in_an_item": f"- Background\n  - {C}\n- Acceptance criteria:\n  - {A}\n  - {B}\n- Non-goals:\n  - {C}\n",
    "wrapped": "## Acceptance criteria\n- An order is expired\n  at its deadline\n- A negative time\nis refused\n",
    "indented": f"Acceptance criteria:\n\n    - {A}\n    - {B}\n",
    "quoted": f"> **Acceptance criteria**\n> - {A}\n> - {B}\n",
    "word_bullets": f"Acceptance Criteria\n\uf0b7\t{A}\n·\u00a0\u00a0{B}\n",
    "bullets_on_one_line": f"Acceptance criteria • {A} • {B}",
    "dashes": f"ACCEPTANCE CRITERIA\n– {A}\n– {B}\nNOTES\n– {C}\n",
    "ballot_boxes": f"Acceptance criteria\n☐ {A}\n[x] {B}\n",
    "letters": f"Acceptance criteria:\na) {A}\nb) {B}\n",
    "brackets": f"Acceptance criteria:\n(1) {A}\n(2) {B}\n",
    "table": f"## Acceptance criteria\n| # | Criterion | Priority |\n|-|-|-|\n| 1 | {A} | High |\n| 2 | {B} | Low |\n",
    "table_with_no_heading": f"| Acceptance criteria | Done |\n|---|---|\n| {A} | no |\n| {B} | no |\n",
    "html": f"<h2>Acceptance criteria</h2>\n<ul>\n<li>{A}</li>\n<li>{B}</li>\n</ul>\n<h2>Notes</h2>\n<li>{C}</li>",
    "html_on_one_line": f"<h2>Acceptance criteria</h2><ul><li>{A}</li><li>{B}</li></ul><h2>Notes</h2><p>{C}</p>",
    "details": f"<details>\n<summary>Acceptance criteria</summary>\n\n- {A}\n- {B}\n\n</details>\n\n- {C}\n",
    "jira": f"h2. Acceptance Criteria\n# {A}\n# {B}\nh2. Out of scope\n* {C}\n",
    "jira_label": f"*Acceptance Criteria:*\n# {A}\n# {B}\n",
    "jira_panel": f"{{panel:title=Acceptance Criteria|borderStyle=solid}}\n* (/) {A}\n* {B}\n{{panel}}\n* {C}\n",
    "jira_table": f"h3. Acceptance Criteria\n||No||Description||\n|1|{A}|\n|2|{B}|\n",
    "form_in_a_code_block": f"### Acceptance criteria\n\n```text\n- {A}\n- {B}\n```\n",
    "expected_list": f"### Expected behavior\n- {A}\n- {B}\n### Actual behavior\n- {C}\n",
    "requirements": f"## Requirements\n- Python 3.11+\n- {A}\n- {B}\n",
    "specific_done": f"## Definition of Done\n- [ ] {A}\n- [ ] Code is reviewed\n- [ ] {B}\n- [ ] Docs updated\n",
    "struck_out": f"## Acceptance criteria\n- {A}\n- ~~{C}~~\n- {B}\n",
    "commented_out": f"## Acceptance criteria\n- {A} <!-- why -->\n<!--\n- {C}\n\n## Notes\n-->\n- {B}\n",
    "half_filled": f"## Acceptance criteria\n- [ ] {A}\n- [ ] {B}\n- [ ] Criterion 3\n- [ ] ...\n- [ ]\n",
    "repeated": f"## Acceptance criteria\n- {A}\n- {B}\n## Expected\n{A}.\n",
    "old_mac_line_ends": f"## Acceptance criteria\r- {A}\r- {B}\r",
    "ids_without_heading": f"AC1: {A}\nAC2: {B}\n",
}
HEADINGS = [
    "AcceptanceCriteria",
    "स्वीकृति मानदंड",
    "Tell us what should happen",
    "Comportement souhaité",
    "Critérios de aceite",
    "Criterios de aceptación",
    "Critères d’acceptation",
    "Akzeptanzkriterien",
    "Criteri di accettazione",
    "Acceptatiecriteria",
    "Kryteria akceptacji",
    "Kabul Kriterleri",
    "Критерии приёмки",
    "验收标准",
    "受け入れ条件",
    "인수 조건",
    "Comportement attendu",
    "Erwartetes Verhalten",
    "期待する動作",
    "验收标准 / Acceptance criteria",
    ":dart: Success criteria",
    "Acceptence Criterias",
]
NONE = {
    "prompt_as_a_question": "## Acceptance criteria\n_What needs to be true for this to be closed?_\n",
    "prompt_as_an_order": "## Acceptance criteria\n*List the conditions which must be met.*\n\n- [ ]\n",
    "put_off": "## Acceptance criteria\nWe don't have any yet, will add later.\n",
    "placeholders_in_portuguese": "## Critérios de aceitação\n- [ ] Critério 1\n- [ ] A definir\n",
    "only_qualities": "## AC\n- It should be fast\n- Make it nicer\n### Expected\nIt should be better.",
    "release_routine": "## Definition of Done\n- Translations are added\n- Version bumped\n- No console errors\n",
    "no_response": "### What did you expect to happen?\n\n_No response_\n",
    "form_prompt": "**Expected behavior**\nA clear and concise description of what you expected to happen.\n",
    "placeholders": "## Acceptance criteria\n- [ ] TBD\n- [ ] <criterion>\n- [ ] [Describe it]\n- AC-1:\n- N/A\n",
    "gherkin_slots": "## Acceptance criteria\nScenario: [name]\nGiven [context]\nWhen [action]\nThen [outcome]\n",
    "spec_kit_slots": '## Requirements\n- **FR-001**: System MUST [capability, e.g., "log in"]\n',
    "pledges": "## Acceptance criteria\n\n---\n- [x] I have read the contributing guide\n- [x] I agree to the terms\n",
    "checklist": f"### Checklist\n- [x] {A}\n",
    "steps": "## Steps to reproduce\n1. Given an order\n2. When it is late\n3. Then it crashes\n",
    "out_of_scope": f"## Out of scope\n- {A}\n### Acceptance criteria\n- The shop SHALL refuse it\n",
    "blocked_by": "## Acceptance criteria\n\n### Blocked by\n- [ ] The new clock module\n",
    "generic_done": "## Definition of done\n- Tests pass\n- Security review completed\n- Deployed to staging\n",
    "chores_as_criteria": "## Acceptance criteria\n- [ ] Code reviewed\n- [ ] All tests pass\n- [ ] Docs updated\n",
    "dependencies": "## Requirements\n- numpy>=2\n- Python 3.11\n- `git`\n",
    "example_in_code": f"Our template:\n\n````md\n## Acceptance criteria\n- {A}\n````\n",
    "unclosed_comment": f"<!--\n## Acceptance criteria\n- {A}\n",
    "mentioned_in_prose": f"We have no acceptance criteria yet:\n- {A}\n",
    "narration": "When I call it, it hangs.\nThen I restart it.\n",
    "just_work": "### Expected behavior\nIt should work.\n",
    "only_references": "## Acceptance criteria\n- [ ] #123\n- https://example.com/spec\n",
    "licence": "IN NO EVENT SHALL THE AUTHORS BE LIABLE.",
    "quoted_licence": 'It says: "AS IS", without warranty of any kind. IN NO EVENT SHALL THE authors pay.',
    "licence_terms": 'The Software shall be used for good.\n\n"Work" SHALL mean the work of authorship.',
    "quoted_standard": "RFC 7230 says:\n\n> A server SHALL NOT send a length with a 204.\n",
    "shall_we": "SHALL we drop Python 3.8?",
    "ids_in_prose": "AC-12 is failing again.\n\nFR-3 depends on this.\n\nCA-1 region times out.",
    "only_a_link": "## Acceptance criteria\nSee https://example.com/spec\n",
    "prerequisites": "## Requirements\n- Python 3.11 or later\n- A running PostgreSQL server\n",
    "ideas_to_choose_from": "### Describe the solution you'd like\nEither:\n- Keep them in Redis\n- Purge them nightly",
    "options_as_headings": f"## Desired solution\n### Option A\n- {A}\n### Option B\n- {B}\n",
    "a_proposal": f"## Proposed solution\n- {A}\n",
    "tasks": f"## Tasks\n- [ ] {A}\n",
    "title_that_mentions_them": f"# Parse acceptance criteria in tables\n\nIt is slow.\n\n- {A}\n",
}


def parse_criteria(text):
    return numbered(Document(text, "issue-body", PYTHON_CONVENTIONS).explicit())


def texts(markdown):
    return [criterion.text for criterion in parse_criteria(dedent(markdown))]


def ids(markdown):
    return [criterion.id for criterion in parse_criteria(dedent(markdown))]


@pytest.mark.parametrize("name", BOTH)
def test_both_criteria_are_read_and_nothing_else(name):
    assert [criterion.text for criterion in parse_criteria(BOTH[name])] == [A, B]


@pytest.mark.parametrize("name", BOTH)
def test_a_quote_stands_at_its_line(name):
    lines = BOTH[name].splitlines()
    for criterion in parse_criteria(BOTH[name]):
        assert criterion.quote.splitlines()[0] in lines[criterion.line - 1]


@pytest.mark.parametrize("heading", HEADINGS)
def test_headings_in_other_words(heading):
    assert texts(f"## {heading}\n- {A}\n") == [A]


@pytest.mark.parametrize("name", NONE)
def test_what_is_no_criterion(name):
    assert texts(NONE[name]) == []


@pytest.mark.parametrize(
    "form",
    [
        f"### Steps\n1. Call it\n\n### What did you expect to happen?\n\n{A}\n\nThanks for the library!\n",
        f"**Expected:** {A}\n**Actual:** it stays open\n",
        f"Expected result: {A}\nActual result: it stays open\n",
        f"* Version: 2\n* Expected behaviour: {A}\n* Actual behaviour: it stays open\n",
        f"**Expected behavior**\n{A}\n\n**Screenshots**\nNone so far\n",
        f"Acceptance criteria: {A}\n\nBy the way, the logo is crooked.\n",
    ],
)
def test_a_single_expectation(form):
    assert texts(form) == [A]


@pytest.mark.parametrize(
    ("form", "wishes"),
    [
        (
            f"It should be tidy in there.\n\n**Describe the solution you'd like**\n{A}. That is all.",
            [f"{A}.", "It should be tidy in there."],
        ),
        (
            f"### What would you like to be added?\n{A}\n### Describe alternatives you've considered\nCron must do it",
            [A],
        ),
        ("**Describe the solution you'd like**\nA clear and concise description of what you want to happen.", []),
        (f"## Goals\n- {A}\n## Non-goals\n- {B}", [A]),
        ("The new command should:\n- list late orders\n- exit with 1", ["list late orders", "exit with 1"]),
        ("Hello. It would be nice to see late orders.", ["It would be nice to see late orders."]),
        ("**Current vs expected behavior**\nIt stays open. It should expire.", ["It should expire."]),
        ("The above copyright notice shall be included in all copies.", []),
    ],
)
def test_what_is_inferred(form, wishes):
    assert texts(form) == []
    assert [criterion.text for criterion in Document(form, "issue-body", PYTHON_CONVENTIONS).inferred()] == wishes


@pytest.mark.parametrize(
    "form",
    [
        "WHEN the warranty of an order ends THE shop SHALL say so",
        "We agreed on this:\n> The shop SHALL refuse it",
        "## Acceptance criteria\n- The copyright holder shall be shown",
        "AC-1 expired orders are hidden",
    ],
)
def test_what_only_resembles_a_citation(form):
    assert len(texts(form)) == 1


def test_jira_details_need_no_jira_heading():
    assert texts(f"*Acceptance Criteria*\n* {A}\n** to the second\n* {B}") == [f"{A}: to the second", B]


def test_expected_output_keeps_its_code():
    assert texts("### Expected\nIt prints:\n```\nexpired\n```\n") == ["It prints: `expired`"]


def test_what_only_resembles_filler():
    assert texts("### Expected output\n```\n[]\n```\n") == ["`[]`"]
    assert texts("## Definition of done\n- The lock is released on time-out\n") == ["The lock is released on time-out"]


def test_details_belong_to_their_item():
    found = texts("## Acceptance criteria\n- These times are refused:\n  - negative ones\n  - `None`\n- " + A)
    assert found == ["These times are refused: negative ones; `None`", A]


def test_names_survive_markdown():
    assert texts("## AC\n- __init__ takes a *list* of <Order> and [a clock](https://example.com)\n") == [
        "__init__ takes a list of <Order> and a clock"
    ]


def test_a_table_of_examples_names_its_columns():
    table = "## Acceptance criteria\n| Now | Deadline | Expected |\n|-|-|-|\n| 10 | 10 | expired |\n"
    assert texts(table) == ["Now: 10; Deadline: 10; Expected: expired"]


def test_a_feature_file():
    feature = """
        Feature: Expiry
          Background:
            Given a shop

          @smoke @AC-7
          Scenario: on time
            Given a deadline of 10
            # the edge
            When it is 10
            Then it is expired
            And nothing is charged

          Scenario Outline: early
            When it is <now>
            Then it is open

            Examples:
              | now |
              | 9   |
    """
    for text in (feature, f"```gherkin\n{dedent(feature)}```\n"):
        assert texts(text) == [
            "on time: Given a deadline of 10 When it is 10 Then it is expired And nothing is charged",
            "early: When it is <now> Then it is open Examples: | now | | 9 |",
        ]
        assert ids(text) == ["AC-7", "AC-1"]


@pytest.mark.parametrize(
    "form",
    [
        "## Acceptance criteria\n**Given** x1\n**When** y1\n**Then** z1\n\n**Given** x2\n**When** y2\n**Then** z2\n",
        "## Acceptance criteria\n- Given x1\n- When y1\n- Then z1\n- Given x2\n- When y2\n- Then z2\n",
        "## Acceptance criteria\n- Given x1\n  When y1\n  Then z1\n- Given x2\n  - When y2\n  - Then z2\n",
        "1. **Given** x1 **When** y1 **Then** z1\n2. **Given** x2 **When** y2 **Then** z2\n",
        "## AC\n| Given | When | Then |\n|-|-|-|\n| x1 | y1 | z1 |\n| x2 | y2 | z2 |\n",
    ],
)
def test_a_scenario_is_one_criterion(form):
    assert texts(form) == ["Given x1 When y1 Then z1", "Given x2 When y2 Then z2"]


def test_gherkin_in_portuguese():
    assert len(texts("Cenário: no prazo\nDado um prazo\nQuando ele chega\nEntão o pedido expira\n")) == 1


def test_ears_needs_no_heading():
    sentences = ["WHEN the deadline comes THE shop SHALL expire it", "While it is open, the shop shall show it"]
    assert texts("Some background.\n\n" + "\n".join(sentences)) == sentences


def test_kiro_requirements():
    kiro = """
        # Requirements Document
        ## Introduction
        Orders must expire.
        ## Requirements
        ### Requirement 1
        **User Story:** As a buyer, I want expiry, so that I should not be charged.
        #### Acceptance Criteria
        1. WHEN the deadline comes THEN the shop SHALL expire it
        2. IF a time is negative THEN the shop SHALL refuse it
        ### Requirement 2: Receipts
        #### Acceptance Criteria
        1. THE receipt SHALL show the date
    """
    assert ids(kiro) == ["1.1", "1.2", "2.1"]


def test_kiro_bugfix():
    found = parse_criteria(
        "### Current Behavior (Defect)\n1.1 WHEN it is 10 THEN the shop keeps it\n"
        "### Expected Behavior (Correct)\n2.1 WHEN it is 10 THEN the shop SHALL expire it\n"
        "### Unchanged Behavior (Regression Prevention)\n3.1 WHEN it is 9 THEN the shop SHALL CONTINUE TO keep it\n"
    )
    assert [(criterion.id, criterion.keep) for criterion in found] == [("2.1", False), ("3.1", True)]


def test_spec_kit():
    spec = """
        # Feature Specification: Expiry
        **Status**: Draft
        ## User Scenarios & Testing *(mandatory)*
        ### User Story 1 - Late orders (Priority: P1)
        **Why this priority**: It must be right.

        **Acceptance Scenarios**:

        1. **Given** a deadline, **When** it comes, **Then** the order expires

        ---
        ### Edge Cases
        - What happens when the clock jumps?
        ## Requirements *(mandatory)*
        ### Functional Requirements
        - **FR-001**: System MUST expire orders
        ### Key Entities *(include if feature involves data)*
        - **Order**: what a buyer places
        ## Success Criteria *(mandatory)*
        ### Measurable Outcomes
        - **SC-001**: No order outlives its deadline
    """
    assert ids(spec) == ["AC-1", "FR-001", "SC-001"]


def test_openspec():
    spec = """
        ## ADDED Requirements
        ### Requirement: Expiry
        The shop SHALL expire orders.

        #### Scenario: On time
        - **WHEN** the deadline comes
        - **THEN** the order expires
        ### Requirement: Receipts
        Receipts MUST show the date.
        ## REMOVED Requirements
        ### Requirement: Grace period
        The shop SHALL wait a day.
        #### Scenario: Late
        - **WHEN** it is late
        - **THEN** it waits
    """
    assert texts(spec) == ["On time: WHEN the deadline comes THEN the order expires", "Receipts MUST show the date."]


def test_given_ids_are_kept_and_the_rest_avoid_them():
    spec = f"## AC\n- {A}\n- **AC-1:** {B}\n- [REQ-12] {C}\n- AC-1: Twice the same id\n- UTF-8: names are kept\n"
    assert ids(spec) == ["AC-2", "AC-1", "REQ-12", "AC-1~2", "AC-3"]


def test_an_id_in_a_heading_covers_its_section():
    found = parse_criteria(f"## Acceptance criteria\n### AC-4: Deadline\n{A}.\n### AC-5: Input\n- {B}\n")
    assert [(c.id, c.text) for c in found] == [("AC-4", f"Deadline: {A}."), ("AC-5", f"Input: {B}")]


def test_an_id_on_its_own_line_covers_the_steps_below():
    found = parse_criteria(f"**AC1: Deadline**\nGiven a deadline\nWhen it comes\nThen it expires\n\nAC2:\n{B}\n")
    assert [(c.id, c.text) for c in found] == [
        ("AC1", "Deadline: Given a deadline When it comes Then it expires"),
        ("AC2", B),
    ]


def test_keep_marks_and_test_ids():
    first, second = parse_criteria(
        f"## AC\n- {A} (keep)\n- {B}: `tests/test_a.py::TestX::test_y[-1 s]`, t/b.py::test_z.\n"
    )
    assert (first.keep, first.tests) == (True, ())
    assert (second.keep, second.tests) == (False, ("tests/test_a.py::TestX::test_y[-1 s]", "t/b.py::test_z"))


@pytest.mark.parametrize(
    ("text", "is_open"),
    [
        ("Orders are kept for TBD days", True),
        ("Orders are kept [NEEDS CLARIFICATION: how long]", True),
        ("Orders are kept (or should they be deleted?)", True),
        ("Should late orders be refunded?", True),
        ('The dialog asks "Are you sure?"', False),
        ("`GET /orders?late=1` lists them", False),
        ("The fee is to be determined by the carrier's table", False),
        ("The TODO list shows late orders", False),
    ],
)
def test_open_questions(text, is_open):
    (criterion,) = parse_criteria(f"## Acceptance criteria\n- {text}\n")
    assert (criterion.open_question is not None) == is_open


def test_a_gherkin_step_may_start_with_a_star():
    [criterion] = parse_criteria(
        "```gherkin\nScenario: late\n  Given a parcel\n  * it is late\n  Then it is free\n```\n"
    )
    assert criterion.text == "late: Given a parcel * it is late Then it is free"
