// The picture: criteria, tests and code in three linked columns.
import { h } from "./dom.js";
import { linesHeld } from "./gaps.js";
import { graphOf, graphOfChain } from "./graph.js";
import { splitCase, splitId } from "./ids.js";
import { approvalChip, evidence, gateChip, link, prose, sign } from "./parts.js";
import { LISTS, listAt } from "./rows.js";
import { choose, chosen, isNarrow, keyOf, selection } from "./state.js";
import { pageTables } from "./tables.js";
import { wire } from "./wires.js";
import { RISKS, count, number, statusOf } from "./words.js";

const TITLES = { criterion: "Criteria", test: "Tests", change: "Code" };
const SHOWN_AS_CHIPS = ["gate_red", "gate_skipped", "approval_stale"];
const NO_CRITERIA = "Start a run with `redproof run start NAME --spec FILE`, or give `--spec FILE` to `redproof ui` or `redproof check`.";
const DENSE_FROM = 20;
const STEPS = { ArrowUp: [0, -1], ArrowDown: [0, 1], ArrowLeft: [-1, 0], ArrowRight: [1, 0] };

export function flowSection(proof) {
  const [selected, risksOnly, asTable] = [selection(), chosen("only") === "risks", chosen("show") === "all"];
  const toggle = (label, checked, changes) =>
    h("label.toggle", h("input", { type: "checkbox", checked, "data-key": label, onchange: () => choose(changes) }), label);
  const hasOverlay = chosen("overlay") !== "off";
  const hasDetailsInside = selected && isNarrow();
  return h("section.flow",
    h("div.row.wrap",
      h("h2", "The flow"),
      h("div.row.wrap",
        toggle("Risk overlay", hasOverlay, { overlay: hasOverlay ? "off" : null }),
        toggle("Risks only", risksOnly, { only: risksOnly ? null : "risks", page: null }),
        link({ show: asTable ? null : "all" }, { class: "button small", "data-key": "show" }, asTable ? "Show the picture" : "Show all"))),
    hasDetailsInside && [chainAlone(proof, selected, hasOverlay), h("div.place-for-details")],
    asTable && pageTables(proof),
    !asTable && !hasDetailsInside && h("div.card", picture(proof, graphOf(proof, selected, risksOnly), hasOverlay), legend(proof)));
}

/** A narrow window has no room for details beside the picture. They go below it, and it shrinks to the selected chain. */
function chainAlone(proof, selected, hasOverlay) {
  const graph = graphOfChain(proof, selected);
  return graph && h("div.card.chain", picture(proof, graph, hasOverlay, true),
    h("p.legend", "Only what is linked to the selection is drawn.", link({ select: null }, {}, "Draw the rest")));
}

/** How many of a list's rows a column draws. Tests that only can reach the change are in no list, and count apart. */
function shareDrawn(kind, rows, proof) {
  const listed = proof.listed[LISTS[kind]];
  const drawn = rows.filter((row) => row.listed !== false).length;
  const ofList = `${number(drawn)} of ${number(listed)}${chosen("only") ? " with a risk" : ""}`;
  if (drawn === rows.length) return drawn < listed && ofList;
  return `${listed ? `${ofList}, and ` : ""}${number(rows.length - drawn)} unchanged that can reach the code`;
}

function picture(proof, graph, hasOverlay, isChainAlone = false) {
  const lit = graph.chain && new Set(Object.entries(graph.chain).flatMap(([kind, ids]) => ids.map((id) => keyOf(kind, id))));
  const shareOfChain = (kind, rows) => rows.length < graph.chain[kind].length && `the first ${rows.length}`;
  const column = ([kind, rows]) => h(`div.column.of-${kind}`, { role: "group", "aria-label": TITLES[kind] },
    h("h3", TITLES[kind], " ", h("span.muted", isChainAlone ? shareOfChain(kind, rows) : shareDrawn(kind, rows, proof))),
    rows.map((row) => node(kind, row, lit, hasOverlay ? listAt(proof.marks, row.id) : [])),
    !rows.length && (isChainAlone ? h("p.vacant", "None is linked.") : emptyColumn(kind, proof)),
    !isChainAlone && signoffs(kind, proof));
  const element = h("div.picture", { onkeydown: moveFocus }, Object.entries(graph.nodes).map(column));
  element.classList.toggle("without-criteria", !proof.totals.criteria);
  element.classList.toggle("dense", graph.edges.length > DENSE_FROM);
  spreadCriteria(element, graph);
  wire(element, graph.edges, lit);
  return element;
}

/** Leaves room under each criterion for its further tests, so that the next one starts beside its own. */
function spreadCriteria(element, { nodes }) {
  const unplaced = new Set(nodes.test.map((test) => test.id));
  [...element.querySelectorAll(".of-criterion .node")].slice(0, -1).forEach((criterionNode, index) => {
    criterionNode.style.setProperty("--tests", nodes.criterion[index].tests.filter((test) => unplaced.delete(test)).length);
  });
}

function node(kind, row, lit, marks) {
  const key = keyOf(kind, row.id);
  const isSelected = chosen("select") === key;
  const [tone, word] = statusOf(kind, row);
  const { path, name } = splitId(row.id);
  // Cases of one function differ only at the end of their names, which clipping would cut off.
  const [title, parameters] = kind === "test" ? splitCase(name) : [name];
  const classes = [tone, lit && (lit.has(key) ? "lit" : "dim"), marks.length && "risky", row.evidence === "reported" && "hearsay"];
  const onclick = () => choose({ select: isSelected ? null : key });
  return h(["button.node", ...classes.filter(Boolean)].join("."), { onclick, "data-key": key, "aria-pressed": String(isSelected), title: row.text ?? row.id },
    sign(tone),
    h("span.body",
      kind === "criterion" ? h("span.text", h("b", row.id), " ", prose(row.text)) : h("span.mono.clipped", title),
      h("span.under", h("span.word", word), linesHeld(row), row.evidence === "reported" && evidence("reported"), h("span.clipped", kind === "criterion" ? row.tests.length > 1 && count(row.tests.length, "test") : parameters ?? path)),
      h("span.chips",
        marks.filter((mark) => !SHOWN_AS_CHIPS.includes(mark)).map((mark) => h("span.mark", `⚑ ${RISKS[mark] ?? mark}`)),
        row.gates?.map(gateChip), row.approvals?.map(approvalChip))));
}

function emptyColumn(kind, proof) {
  const total = proof.totals[LISTS[kind]];
  if (total) return h("p.vacant", chosen("only") ? "None with a risk here." : "None on this page.");
  if (kind === "criterion") return h("p.vacant", h("strong", "There are no criteria. "), prose(NO_CRITERIA));
  return h("p.vacant", kind === "test" ? "No test changed, and none reaches this change." : "No code that needs a test has changed.");
}

/** The spec's approvals stand by the criteria, and whatever concerns no single part by the code. */
function signoffs(kind, proof) {
  const onParts = [...proof.criteria, ...proof.changes];
  const isPlaced = (list, signoff) => signoff.subject && onParts.some((row) => row[list].some((other) => other.subject === signoff.subject));
  const chip = (part, id, face) => link({ select: keyOf(part, id) }, { "data-key": keyOf(part, id) }, face);
  const approvals = proof.approvals.filter((approval) => !isPlaced("approvals", approval) && kind === (approval.kind === "path" ? "change" : "criterion"));
  const gates = kind === "change" ? proof.gates.filter((gate) => !isPlaced("gates", gate)) : [];
  return gates.length + approvals.length > 0 && h("div.signoffs",
    h("span.muted", kind === "change" ? "On the whole change" : "On the spec"),
    h("div.chips", gates.map((gate) => chip("gate", gate.name, gateChip(gate))), approvals.map((approval) => chip("approval", approval.subject, approvalChip(approval)))));
}

function legend(proof) {
  const methods = new Set([...proof.changes, ...proof.context.changes].flatMap((row) => row.links.map(({ method }) => method)));
  methods.delete("observed");
  const entry = (style, text) => h(`span.of-${style}`, h(`span.stroke.${style}`), text);
  return h(methods.size ? "p.legend.of-wires.with-methods" : "p.legend.of-wires",
    entry("observed", "observed: seen in a traced run"),
    entry("static", `static: found in the source${methods.size ? `, by ${[...methods].join(", ")}` : ", not run"}`),
    entry("reported", "reported: someone said so"));
}

function moveFocus(event) {
  const [across, down] = STEPS[event.key] ?? [];
  const columns = [...event.currentTarget.querySelectorAll(".column")].map((column) => [...column.querySelectorAll(".node")]).filter((column) => column.length);
  const index = columns.findIndex((nodes) => nodes.includes(event.target));
  const nodes = across !== undefined && index >= 0 && columns[index + across];
  if (!nodes) return;
  event.preventDefault();
  const row = Math.max(0, Math.min(nodes.length - 1, columns[index].indexOf(event.target) + down));
  ((across && nodes.find((candidate) => candidate.classList.contains("lit"))) || nodes[row]).focus();
}
