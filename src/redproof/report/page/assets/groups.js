// The page's tests, grouped by criterion, each with its re-run.
import { rerunButton } from "./activity.js";
import { fill, h } from "./dom.js";
import { evidence, linkTo, namedLink, prose, status } from "./parts.js";
import { byId, linkedToPage, rowsOf } from "./rows.js";
import { chosen } from "./state.js";
import { CRITERIA, count, number, testStatus } from "./words.js";

const OPEN_UP_TO = 12;
const opened = new Map();

export const canRun = (test) => !["deleted", "bare", "ambiguous", "ignored"].includes(test.location);

export function testsByCriterion(proof) {
  const rows = rowsOf(proof);
  const ownTests = byId(proof.tests);
  const criteria = [...byId([...proof.criteria, ...linkedToPage(proof, rows.criterion)]).values()];
  const linked = new Set(criteria.flatMap((row) => row.tests));
  const others = proof.tests.filter((test) => !linked.has(test.id));
  if (!criteria.length && !others.length) return null;

  const ofCriterion = (row) => group({
    key: row.id,
    heading: [status(CRITERIA[row.status]), h("span.grow", linkTo("criterion", row.id), " ", prose(row.text))],
    shown: row.tests.filter((id) => ownTests.has(id)).map((id) => ownTests.get(id)),
    all: row.tests.map((id) => rows.test.get(id)),
    isOpenAtFirst: criteria.length <= OPEN_UP_TO,
    action: "Re-run criterion",
  });
  const ofNoCriterion = () => group({
    key: "",
    heading: h("span.grow", proof.totals.criteria ? "Linked to no criterion" : "No criteria: the tests of this change"),
    shown: others,
    all: others,
    isOpenAtFirst: others.length <= OPEN_UP_TO,
    action: "Re-run these",
  });
  const which = [chosen("only") && "with a risk", proof.listed.tests > ownTests.size && "on this page"].filter(Boolean).join(" ");
  return h("section.groups",
    h("div.row", h("h2", "Tests by criterion", which && h("span.muted", `${count(ownTests.size, "test")} ${which}`)), rerunButton("Re-run all")),
    h("div.card", criteria.map(ofCriterion), others.length > 0 && ofNoCriterion()));
}

/** A heading with the `shown` tests below it. A re-run takes `all`, even those that are filtered out or on other pages. */
function group({ key, heading, shown, all, isOpenAtFirst, action }) {
  const isOpen = shown.length > 0 && (opened.get(key) ?? isOpenAtFirst);
  const list = h("ul", isOpen && shown.map(testItem));
  const onclick = ({ currentTarget }) => {
    opened.set(key, !list.children.length);
    currentTarget.setAttribute("aria-expanded", opened.get(key));
    fill(list, opened.get(key) && shown.map(testItem));
  };
  const share = shown.length < all.length ? `${number(shown.length)} of its ${count(all.length, "test")}` : count(all.length, "test");
  const runnable = all.filter(canRun).map((test) => test.id);
  return h("div.group",
    h("div.heading", heading,
      shown.length > 0 && h("button.small.fold", { onclick, "aria-expanded": String(isOpen), "data-key": `fold:${key}` }, share),
      !shown.length && all.length > 0 && h("span.muted", share),
      runnable.length > 0 && rerunButton(action, runnable, `group:${key}`)),
    list);
}

function testItem(test) {
  return h("li", status(testStatus(test)), h("span.grow", namedLink("test", test.id)), evidence(test.evidence),
    canRun(test) && rerunButton("Re-run", [test.id], `test:${test.id}`));
}
