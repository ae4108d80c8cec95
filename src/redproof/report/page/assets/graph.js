// Which of a page's rows the picture draws, and how they are linked.
import { functionOf } from "./ids.js";
import { byId, linkedToPage, rowsOf } from "./rows.js";
import { keyOf } from "./state.js";

const MOST = { criterion: 8, test: 16, change: 12 };
const MOST_IN_A_CHAIN = 3;
const FEWEST_CRITERIA = 4;
const RESULTS_DRAWN_FIRST = ["fails_on_new", "witness", "inconclusive"];

/** The ids, by kind, that a part is tied to through its tests. */
export function chainOf(rows, { kind, id }) {
  const tests = new Set(kind === "test" ? [id] : rows[kind]?.get(id)?.tests);
  const linkedIds = (otherKind) =>
    otherKind === kind ? [id] : [...rows[otherKind].values()].filter((row) => row.tests.some((test) => tests.has(test))).map((row) => row.id);
  return { criterion: linkedIds("criterion"), test: [...tests], change: linkedIds("change") };
}

function priority(test) {
  const rank = RESULTS_DRAWN_FIRST.indexOf(test.result);
  return rank >= 0 ? rank : RESULTS_DRAWN_FIRST.length + (test.edit === "unchanged");
}

/** The tests, with one case of each function and result before the other cases, which mostly repeat it. */
function variedFirst(tests) {
  const firsts = new Map(tests.toReversed().map((test) => [`${test.result} ${functionOf(test.id)}`, test]));
  const isFirst = new Set(firsts.values());
  const rank = (test) => priority(test) + (isFirst.has(test) ? 0 : RESULTS_DRAWN_FIRST.length + 0.5);
  return tests.toSorted((a, b) => rank(a) - rank(b));
}

/** How many criteria can be drawn with all their tests. One drawn without them would look as if it had none. */
function criteriaThatFit(criteria) {
  const fits = (size) => new Set(criteria.slice(0, size).flatMap((row) => row.tests)).size <= MOST.test;
  let size = MOST.criterion;
  while (size > FEWEST_CRITERIA && !fits(size)) size -= 1;
  return size;
}

/** The nodes and edges of a part's chain alone. Null if the part is not among the page's rows. */
export function graphOfChain(proof, selected) {
  const rows = rowsOf(proof);
  if (!Object.hasOwn(rows, selected.kind) || !rows[selected.kind].has(selected.id)) return null;
  const chain = chainOf(rows, selected);
  const rowsIn = (kind) => chain[kind].map((id) => rows[kind].get(id)).filter(Boolean);
  const [criterion, test, change] = [rowsIn("criterion"), variedFirst(rowsIn("test")), rowsIn("change")]
    .map((all) => all.slice(0, MOST_IN_A_CHAIN));
  return { nodes: { criterion, test, change }, chain, edges: edgesOf(criterion, byId(test), change) };
}

/** The nodes and edges to draw, and the selected part's chain. A selected part of this page is always among the nodes. */
export function graphOf(proof, selected, risksOnly) {
  const rows = rowsOf(proof);
  const chain = selected && Object.hasOwn(rows, selected.kind) && chainOf(rows, selected);
  const isRisky = (id) => Object.hasOwn(proof.marks, id);
  const pick = (kind, ids, most = MOST[kind]) => {
    const all = [...new Set(ids)].filter((id) => rows[kind].has(id) && (!risksOnly || isRisky(id)));
    const first = all.slice(0, most);
    const wanted = new Set(chain ? chain[kind] : []);
    const missing = all.slice(most).filter((id) => wanted.has(id));
    // The picture moves only if it would otherwise show nothing of the chain in this column.
    const added = first.some((id) => wanted.has(id)) ? [] : missing.slice(0, Math.ceil(most / 2));
    return [...first.slice(0, most - added.length), ...added].map((id) => rows[kind].get(id));
  };
  const linked = (list, name) => list.flatMap((row) => row[name]);
  const ids = (list) => list.map((row) => row.id);

  // A late page has only tests, so it draws the criteria and the changes that they belong to.
  const ownOrLinked = (kind, own) => (own.length || risksOnly ? ids(own).map((id) => rows[kind].get(id)) : linkedToPage(proof, rows[kind]));
  const [pageCriteria, pageChanges] = [ownOrLinked("criterion", proof.criteria), ownOrLinked("change", proof.changes)];

  // Where not all fit, what carries a risk must not be what is left out.
  const riskyFirst = (all) => all.toSorted((a, b) => isRisky(b) - isRisky(a));

  const criteria = riskyFirst(ids(pageCriteria)).map((id) => rows.criterion.get(id));
  const criterion = pick("criterion", ids(criteria), criteriaThatFit(criteria)).sort((a, b) => pageCriteria.indexOf(a) - pageCriteria.indexOf(b));

  const touching = new Set(linked(pageChanges, "tests"));
  const rankedTests = ids(variedFirst(proof.tests.toSorted((a, b) => isRisky(b.id) - isRisky(a.id) || touching.has(b.id) - touching.has(a.id))));
  const ownTests = new Set(rankedTests);
  const ofCriteria = linked(criterion, "tests").filter((id) => ownTests.has(id) || proof.criteria.length > 0);
  const ofOwnRows = linked([...proof.criteria, ...(proof.changes.length ? pageChanges : [])], "tests");
  const test = pick("test", [...ofCriteria, ...rankedTests, ...ofOwnRows]);

  const position = new Map(test.map((row, index) => [row.id, index]));
  const height = (row) => row.tests.reduce((highest, id) => Math.min(highest, position.get(id) ?? highest), MOST.test);
  const change = pick("change", riskyFirst([...linked(pageCriteria, "changes"), ...ids(pageChanges)])).sort((a, b) => height(a) - height(b));
  return { nodes: { criterion, test, change }, chain, edges: edgesOf(criterion, byId(test), change) };
}

function edgesOf(criteria, tests, changes) {
  const toTests = criteria.flatMap((row) => row.tests.filter((id) => tests.has(id)).map((id) => (
    { from: keyOf("criterion", row.id), to: keyOf("test", id), style: tests.get(id).evidence ?? "static" })));
  const toCode = changes.flatMap((row) => row.links.filter((link) => tests.has(link.test)).map((link) => ({
    from: keyOf("test", link.test),
    to: keyOf("change", row.id),
    style: link.method === "observed" ? "observed" : "static",
    isQuiet: tests.get(link.test).result === "passes_on_both",
  })));
  return [...toTests, ...toCode];
}
