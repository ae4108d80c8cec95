// A page's rows as tables, and the way from one page to the next.
import { h } from "./dom.js";
import { linesHeld } from "./gaps.js";
import { approvalChip, evidence, gateChip, link, linkTo, namedLink, prose, status, table } from "./parts.js";
import { listAt } from "./rows.js";
import { choose, chosen } from "./state.js";
import { RISKS, count, number, statusOf } from "./words.js";

// The lists that are cut into pages.
const NOUNS = {
  criteria: "criteria",
  tests: "tests",
  changes: "changes",
  risks: "risks",
  gaps: "gaps",
  gates: "gates",
  approvals: "approvals",
  claims: "names in the summary",
  not_judged: "changes that need no test",
};
const FILTERED = ["criteria", "tests", "changes"];

/** Which of a list's rows the page holds, as in "tests 101–200 of 510". Undefined if it holds none. */
function rangeOf(proof, list) {
  if (!proof[list].length) return undefined;
  const first = (proof.page.number - 1) * proof.page.size;
  const filter = chosen("only") && FILTERED.includes(list) ? " with a risk" : "";
  return `${NOUNS[list]}${filter} ${number(first + 1)}–${number(first + proof[list].length)} of ${number(proof.listed[list])}`;
}

/** The page's own rows. Those that it only links to are listed on their own pages. */
export function pageTables(proof) {
  const marks = (row) => h("span.chips",
    listAt(proof.marks, row.id).map((mark) => h("span.mark", `⚑ ${RISKS[mark] ?? mark}`)),
    row.gates?.map(gateChip), row.approvals?.map(approvalChip));
  const state = (kind, row) => [status(statusOf(kind, row)), " ", evidence(row.evidence), linesHeld(row)];
  const card = (list, headings, cellsOf) => proof[list].length > 0 &&
    h(`div.card.of-${list}`, h("h3.range-of-rows", rangeOf(proof, list)), table(headings, proof[list].map(cellsOf)));
  const cards = [
    card("criteria", ["Criterion", "Status", "Tests", "Risks and gates"], (row) =>
      [[linkTo("criterion", row.id), " ", prose(row.text)], state("criterion", row), count(row.tests.length, "test"), marks(row)]),
    card("tests", ["Test", "Result", "Edit", "Risks"], (row) =>
      [namedLink("test", row.id), state("test", row), row.edit, marks(row)]),
    card("changes", ["Code", "Status", "Callers", "Risks and gates"], (row) =>
      [namedLink("change", row.id), state("change", row), count(row.callers.length, "caller"), marks(row)]),
  ];
  return h("div.stack", cards.some(Boolean) ? cards : h("p.vacant", "No criterion, test or change is on this page."));
}

export function pager(proof, name) {
  const { page, listed } = proof;
  if (page.pages === 1 && page.number === 1) return null;
  const step = (label, to) => {
    const attributes = { class: "button small", "data-key": `${name}:${label}` };
    if (to >= 1 && to <= page.pages) return link({ page: to }, attributes, label);
    return h("span", { ...attributes, "aria-disabled": "true", tabindex: -1 }, label); // it keeps the focus that it had
  };
  const ranges = Object.keys(NOUNS).filter((list) => listed[list] > page.size).map((list) => rangeOf(proof, list));
  const onchange = ({ target }) => target.value && target.reportValidity() && choose({ page: target.valueAsNumber });
  return h("nav.pager", { "aria-label": `Pages, ${name}` },
    h("span.muted", ranges.filter(Boolean).join(" · ") || "Nothing is on this page."),
    h("span.row", step("Previous", Math.min(page.number - 1, page.pages)),
      h("label", "Page ", h("input", { type: "number", min: 1, max: page.pages, value: page.number, onchange, "data-key": name }), ` of ${number(page.pages)}`),
      step("Next", page.number + 1)));
}
