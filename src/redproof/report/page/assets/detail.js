// The panel that shows the selected part.
import { rerunButton } from "./activity.js";
import { getPart } from "./api.js";
import { changeDetail } from "./detail-change.js";
import { testDetail } from "./detail-test.js";
import { byKey, fill, h } from "./dom.js";
import { canRun } from "./groups.js";
import { isFullId, splitId } from "./ids.js";
import { approvalChip, block, breakable, evidence, failure, gateChip, linkTo, namedLink, status, waiting } from "./parts.js";
import { riskItem } from "./risks.js";
import { choose, chosen, selection, targetQuery } from "./state.js";
import { statusOf, when } from "./words.js";

const panel = document.getElementById("detail");
let shown = { key: null, proof: null };

export function closeDetail() {
  const key = chosen("select");
  if (!key) return;
  choose({ select: null });
  byKey(key)?.focus();
}

export async function drawDetail(proof) {
  const part = proof && selection();
  const now = { key: part && chosen("select"), proof };
  panel.hidden = !part;
  if (now.key === shown.key && now.proof === shown.proof) return;
  const isAnother = now.key !== shown.key;
  shown = now;
  if (!part) return;
  panel.dataset.kind = part.kind;
  const top = h("div.row", h("span.kind", part.kind), h("button.small", { onclick: closeDetail, "data-key": "close" }, "Close"));
  if (isAnother) {
    fill(panel, top, waiting("Loading"));
    if (!document.activeElement.matches(".node")) panel.focus({ preventScroll: true });
  }
  const content = await contentOf(part).catch(failure);
  if (shown === now) fill(panel, top, content);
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
    h("div.row.state", h("span", status(statusOf(kind, row)), " ", evidence(row.evidence), row.edit && h("span.tag", row.edit)),
      tests?.length > 0 && rerunButton("Re-run", tests, "button.small.of-detail")),
    kind === "criterion" && [h("p.statement", row.text), row.detail && h("p.muted", row.detail)],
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
