// The answers of the server, given from the data inside a self-contained file.

const element = document.getElementById("embedded");
export const embedded = element && JSON.parse(element.textContent);

const LISTS = { criterion: "criteria", test: "tests", change: "changes" };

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
  const risks = whole.risks.filter((risk, index) => risk.subject === id || whole.places[index]?.id === id);
  const gates = whole.gates.filter((gate) => kind === "gate" && gate.name === id);
  const approvals = whole.approvals.filter((approval) => kind === "approval" && approval.subject === id);
  if (gates.length || approvals.length) return { gates, approvals, risks };
  const rows = kind === "test" ? [...whole.tests, ...whole.context.tests] : whole[LISTS[kind]];
  const row = rows?.find((candidate) => candidate.id === id);
  if (!row) throw { message: `this report has no ${kind} ${id}`, hint: "Choose one in the flow." };
  const idsLinkedToIt = (list) => list.filter((candidate) => candidate[LISTS[kind]]?.includes(id)).map((candidate) => candidate.id);
  return {
    [kind]: { history: [], attempts: [], ...row },
    logs: embedded.logs[id] ?? [],
    raised: embedded.raised[id],
    diff: embedded.diffs[id],
    criteria: idsLinkedToIt(whole.criteria),
    changes: idsLinkedToIt(whole.changes),
    risks,
  };
}
