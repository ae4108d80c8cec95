// Tests by criterion, each with its re-run.
import { rerunButton } from "./activity.js";
import { h } from "./dom.js";
import { rowsOf } from "./graph.js";
import { evidence, linkTo, namedLink, status } from "./parts.js";
import { CRITERIA, count, testStatus } from "./words.js";

const OPEN_UP_TO = 12;
const opened = new Map();

export const canRun = (test) => !["deleted", "bare", "ambiguous", "ignored"].includes(test.location);

export function testsByCriterion(proof) {
  const tests = rowsOf(proof).test;
  const linked = new Set(proof.criteria.flatMap((row) => row.tests));
  const others = proof.tests.filter((test) => !linked.has(test.id));
  if (!proof.criteria.length && !others.length) return null;
  const ofCriterion = (row) => group(row.id,
    [status(CRITERIA[row.status]), h("span.grow", linkTo("criterion", row.id), " ", row.text)],
    row.tests.map((id) => tests.get(id)), proof.criteria.length <= OPEN_UP_TO, "Re-run criterion");
  const title = !proof.totals.criteria ? "No criteria: the tests of this change" : `Linked to no criterion${proof.page.pages > 1 ? " of this page" : ""}`;
  return h("section.groups",
    h("div.row", h("h2", "Tests by criterion"), rerunButton("Re-run all")),
    h("div.card", proof.criteria.map(ofCriterion),
      others.length > 0 && group("", h("span.grow", title), others, others.length <= OPEN_UP_TO, "Re-run these")));
}

function group(key, heading, tests, isOpenAtFirst, action) {
  const isOpen = tests.length > 0 && (opened.get(key) ?? isOpenAtFirst);
  const list = h("ul", isOpen && tests.map(testItem));
  const onclick = ({ currentTarget }) => {
    opened.set(key, !list.children.length);
    currentTarget.setAttribute("aria-expanded", opened.get(key));
    list.replaceChildren(...(opened.get(key) ? tests.map(testItem) : []));
  };
  const runnable = tests.filter(canRun).map((test) => test.id);
  return h("div.group",
    h("div.heading", heading,
      tests.length > 0 && h("button.small.fold", { onclick, "aria-expanded": String(isOpen) }, count(tests.length, "test")),
      runnable.length > 0 && rerunButton(action, runnable, "button.small.of-group")),
    list);
}

function testItem(test) {
  return h("li", status(testStatus(test)), h("span.grow", namedLink("test", test.id)), evidence(test.evidence),
    canRun(test) && rerunButton("Re-run", [test.id]));
}
