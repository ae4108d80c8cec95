// The panel that shows the selected part.
import { rerunButton } from "./activity.js";
import { getPart } from "./api.js";
import { changeDetail } from "./detail-change.js";
import { testDetail } from "./detail-test.js";
import { fill, h } from "./dom.js";
import { byKey, controlAt } from "./focus.js";
import { linesHeld } from "./gaps.js";
import { canRun } from "./groups.js";
import { isFullId, splitId } from "./ids.js";
import { approvalChip, block, breakable, evidence, failure, gateChip, linkTo, namedLink, prose, status, waiting } from "./parts.js";
import { riskItem } from "./risks.js";
import { choose, chosen, isNarrow, selection, targetQuery } from "./state.js";
import { statusOf, when } from "./words.js";

const panel = document.getElementById("detail");
const frame = panel.parentElement;
let shown = { key: null, proof: null };
let opener = null; // a bookmark of the control that opened the panel

export function closeDetail() {
  if (!panel.hidden) choose({ select: null });
}

/** Shows or hides the panel, beside the page or in the place that the flow has left for it. */
export function placeDetail(proof) {
  const place = document.querySelector(".place-for-details") ?? frame;
  if (panel.parentElement !== place) place.append(panel);
  panel.hidden = !(proof && selection());
}

/** Fills the panel, and moves the focus if the selection has changed. `mark` is where the focus was before. */
export async function drawDetail(proof, mark) {
  const now = { key: panel.hidden ? null : chosen("select"), proof };
  if (now.key === shown.key && now.proof === shown.proof) return;
  const earlierKey = shown.key;
  shown = now;
  if (panel.hidden) {
    const hasLostItsPlace = !controlAt(mark) || mark.element.matches("main");
    if (earlierKey && proof && hasLostItsPlace) wayBack(earlierKey).focus();
    return;
  }
  const part = selection();
  panel.dataset.kind = part.kind;
  const top = h("div.row", h("span.kind", part.kind), h("button.small", { onclick: closeDetail, "data-key": "close" }, "Close"));
  if (now.key !== earlierKey) {
    if (!earlierKey || !panel.contains(controlAt(mark))) opener = mark;
    fill(panel, top, waiting("Loading"));
    bringIntoView(top);
  }
  const content = await contentOf(part).catch(failure);
  if (shown === now) fill(panel, top, content);
}

/** A node keeps the focus, so that the arrow keys go on working. From anything else it goes to the panel. */
function bringIntoView(top) {
  if (!document.activeElement.matches(".node")) panel.focus({ preventScroll: true });
  if (!isNarrow()) return;
  panel.closest(".flow").scrollIntoView();
  top.scrollIntoView({ block: "nearest" });
  if (document.activeElement !== panel) document.activeElement.scrollIntoView({ block: "nearest" });
}

/** The control to return to from the panel: the one that opened it, or the selected part's node. */
function wayBack(key) {
  const control = opener && controlAt(opener);
  if (control && !control.matches(".node")) return control;
  return byKey(key) ?? control ?? byKey("show");
}

/** Tab leads from the selected node straight into the panel, and Shift+Tab leads back. */
export function followTab(event) {
  if (panel.hidden) return;
  const close = byKey("close");
  const isLeaving = event.shiftKey && [panel, close].includes(event.target);
  const isEntering = !event.shiftKey && event.target.dataset.key === shown.key;
  if (!isLeaving && !isEntering) return;
  event.preventDefault();
  (isEntering ? close : wayBack(shown.key)).focus();
}

async function contentOf({ kind, id }) {
  const detail = await getPart(targetQuery(), kind, id);
  const risks = detail.risks.length > 0 && h("ul.card", detail.risks.map((risk) => riskItem({ ...risk, subject: null }, null, true)));
  if (kind === "gate" || kind === "approval") return [h("h2", id), risks, detail.gates.map(gateItem), detail.approvals.map(approvalItem)];
  const row = detail[kind];
  const { path, name } = splitId(id);
  const tests = { test: canRun(row) ? [id] : [], criterion: row.tests?.filter(isFullId) }[kind];
  const links = (linkedKind, ids) => ids.length > 0 && h("ul.plain", ids.map((other) => h("li", namedLink(linkedKind, other))));
  return [
    h("h2.mono", breakable(name)), path && h("div.path", path, row.line && `:${row.line}`),
    h("div.row.state", h("span", status(statusOf(kind, row)), " ", evidence(row.evidence), row.edit && h("span.tag", row.edit), linesHeld(row)),
      tests?.length > 0 && rerunButton("Re-run", tests, "details")),
    kind === "criterion" && [h("p.statement", prose(row.text)), row.detail && h("p.muted", prose(row.detail))],
    risks,
    kind === "test" && [testDetail(detail), block("Code", links("change", detail.changes))],
    kind === "change" && changeDetail(detail),
    kind === "criterion" && [block("Tests", links("test", row.tests) || h("p.muted", "None is linked.")), block("Code", links("change", row.changes))],
    block("Criteria", detail.criteria.length > 0 && h("p.chips", detail.criteria.map((criterion) => linkTo("criterion", criterion)))),
    block("Gates and approvals", row.gates?.map(gateItem), row.approvals?.map(approvalItem)),
  ];
}

function gateItem(gate) {
  return h("div.signoff", h("div.chips", gateChip(gate), evidence(gate.evidence)),
    h("p.muted", when(gate.at), ` · on ${gate.subject ?? "the whole change"}`, gate.reason && ` · ${gate.reason}`),
    gate.command && h("pre.log", gate.command));
}

function approvalItem(approval) {
  return h("div.signoff", approvalChip(approval), h("p.muted", when(approval.at), ` · ${approval.subject}`, approval.note && ` · ${approval.note}`));
}
