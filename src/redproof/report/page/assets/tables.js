// A page's rows as tables, and the way from one page to the next.
import { h } from "./dom.js";
import { approvalChip, evidence, gateChip, link, linkTo, namedLink, status, table } from "./parts.js";
import { choose } from "./state.js";
import { RISKS, count, number, statusOf } from "./words.js";

export function pageTables(proof) {
  const marks = (row) => [
    Object.hasOwn(proof.marks, row.id) && proof.marks[row.id].map((mark) => h("span.mark", `⚑ ${RISKS[mark] ?? mark}`)),
    row.gates?.map(gateChip), row.approvals?.map(approvalChip),
  ];
  const state = (kind, row) => [status(statusOf(kind, row)), " ", evidence(row.evidence)];
  const listedIds = new Set([...proof.tests, ...proof.changes].map((row) => row.id));
  const linked = (list, name) => {
    const wanted = new Set([...proof.criteria, ...proof.changes].flatMap((row) => row[name] ?? []));
    return list.filter((row) => {
      if (!wanted.has(row.id) || listedIds.has(row.id)) return false;
      listedIds.add(row.id);
      return true;
    });
  };
  const tests = [...proof.tests, ...linked(proof.context.tests, "tests")];
  const changes = [...proof.changes, ...linked(proof.context.changes, "changes")];
  const card = (headings, rows) => rows.length > 0 && h("div.card", table(headings, rows));
  return h("div.stack",
    card(["Criterion", "Status", "Tests", "Risks and gates"], proof.criteria.map((row) =>
      [[linkTo("criterion", row.id), " ", row.text], state("criterion", row), count(row.tests.length, "test"), h("span.chips", marks(row))])),
    card(["Test", "Result", "Edit", "Risks"], tests.map((row) =>
      [namedLink("test", row.id), state("test", row), row.edit, h("span.chips", marks(row))])),
    card(["Code", "Status", "Callers", "Risks and gates"], changes.map((row) =>
      [namedLink("change", row.id), state("change", row), count(row.callers.length, "caller"), h("span.chips", marks(row))])));
}

export function pager({ page, listed }, name) {
  if (page.pages === 1 && page.number === 1) return null;
  const step = (label, to) => (to >= 1 && to <= page.pages
    ? link({ page: to }, { class: "button small", "data-key": `${name}:${label}` }, label)
    : h("span.button.small.muted", { "aria-disabled": "true" }, label));
  const first = (page.number - 1) * page.size;
  const ranges = ["criteria", "tests", "changes", "risks"].filter((list) => listed[list] > Math.max(first, page.size)).map((list) =>
    `${list} ${number(first + 1)}–${number(Math.min(first + page.size, listed[list]))} of ${number(listed[list])}`);
  const onchange = ({ target }) => target.value && target.reportValidity() && choose({ page: target.valueAsNumber });
  return h("nav.pager", { "aria-label": `Pages, ${name}` },
    h("span.muted", ranges.join(" · ") || "Nothing is on this page."),
    h("span.row", step("Previous", Math.min(page.number - 1, page.pages)),
      h("label", "Page ", h("input", { type: "number", min: 1, max: page.pages, value: page.number, onchange, "data-key": name }), ` of ${number(page.pages)}`),
      step("Next", page.number + 1)));
}
