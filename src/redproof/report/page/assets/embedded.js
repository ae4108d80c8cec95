// The answers of the server, given from the data inside a self-contained file.
import { LISTS, listAt, rowsOf } from "./rows.js";

const element = document.getElementById("embedded");
export const embedded = element && JSON.parse(element.textContent);

export function embeddedPage(number, size, risksOnly) {
  const whole = embedded.proof;
  const cut = (rows) => rows.slice((number - 1) * size, number * size);
  const page = { ...whole, listed: {}, places: cut(whole.places) };
  for (const name of Object.keys(whole.totals)) {
    const isFiltered = risksOnly && Object.values(LISTS).includes(name);
    const rows = isFiltered ? whole[name].filter((row) => Object.hasOwn(whole.marks, row.id)) : whole[name];
    page[name] = cut(rows);
    page.listed[name] = rows.length;
  }
  page.page = { number, size, pages: Math.max(1, Math.ceil(Math.max(...Object.values(page.listed)) / size)) };
  page.context = { links: whole.context.links, criteria: whole.criteria, tests: [...whole.tests, ...whole.context.tests], changes: whole.changes };
  return page;
}

export function embeddedPart(kind, id) {
  const whole = embedded.proof;
  const risks = listAt(embedded.risks[kind] ?? {}, id).map((position) => whole.risks[position]);
  const gates = whole.gates.filter((gate) => kind === "gate" && gate.name === id);
  const approvals = whole.approvals.filter((approval) => kind === "approval" && approval.subject === id);
  if (gates.length || approvals.length) return { gates, approvals, risks };
  const rows = rowsOf(whole);
  const row = Object.hasOwn(rows, kind) && rows[kind].get(id);
  if (!row) throw { message: `this report has no ${kind} ${id}`, hint: "Choose one in the flow." };
  const ids = (list) => list.map((linked) => linked.id);
  return {
    [kind]: { history: [], attempts: [], ...row },
    logs: listAt(embedded.logs, id),
    raised: embedded.raised[id],
    diff: embedded.diffs[id],
    links: row.links,
    gaps: whole.gaps.filter((gap) => gap.change === id),
    criteria: ids(whole.criteria.filter((criterion) => criterion[LISTS[kind]]?.includes(id))),
    changes: ids([...rows.change.values()].filter((change) => change.tests.includes(id))),
    risks,
  };
}
