// The Issue view: paste an issue, and see its assessment with the Claim Gate's audit.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { block, failure, prose, sign, status, table, waiting } from "./parts.js";
import { spaced } from "./words.js";

const TONES = { ACTIONABLE: "good", "CLARIFY FIRST": "bad", "EVIDENCE-LIMITED": "warn", EXPLICIT: "good", VERIFIED: "good", INFERRED: "open" };
const EXAMPLE = "# Orders expire too late\n\n## Acceptance criteria\n- An order expires at its deadline.";
let view = null; // kept, so that a look at another view loses no text

const label = (text) => status([TONES[text] ?? "warn", text]);

export function issueView() {
  if (view) return view;
  const kept = JSON.parse(sessionStorage.getItem("issue")) ?? {};
  const text = h("textarea", { name: "text", rows: 9, required: true, placeholder: EXAMPLE });
  const draft = h("textarea", { name: "draft", rows: 5, "aria-label": "The analysis, as JSON", placeholder: '{"files": [{"path": "shop/expiry.py"}]}' });
  [text.value, draft.value] = [kept.text ?? "", kept.draft ?? ""];
  const pasted = () => ({ text: text.value, draft: draft.value });
  const result = h("div.stack", { "aria-live": "polite" });
  const assess = async () => {
    keep({ ...pasted(), isAssessed: true });
    fill(result, waiting("Reading the issue and the repository"));
    fill(result, await call("issue", "POST", pasted()).then(assessment, failure));
  };
  const onsubmit = (event) => {
    event.preventDefault();
    assess();
  };
  view = h("div.stack",
    h("form.card.padded.stack", { onsubmit, oninput: () => keep(pasted()) },
      h("div", h("h1", "Is this issue ready to work on?"), h("p.muted", "Its criteria, likely files and set-up are checked against this repository. Nothing is run or sent anywhere.")),
      h("label", "The issue's text", text),
      h("details", { open: Boolean(kept.draft) }, h("summary", "Put an analysis written elsewhere through the Claim Gate"), draft),
      h("div", h("button.primary", "Assess"))),
    result);
  if (kept.isAssessed) assess();
  return view;
}

/** Keeps what was typed for as long as the browser's tab is open, so that a reload does not lose it. */
function keep(typed) {
  try {
    sessionStorage.setItem("issue", JSON.stringify(typed));
  } catch { // it is too long to keep, and an earlier text must not come back in its place
    sessionStorage.removeItem("issue");
  }
}

/** A criterion, and whose words those are if they are not the issue's own. */
function criterionText({ text, label: standing, origin, quote }) {
  const source = () => {
    if (origin !== "draft") return standing === "INFERRED" && "Read from prose; nobody has confirmed it.";
    return quote ? ["The draft's wording. The issue says: ", h("q", prose(quote))] : "The draft's wording; no quote supports it.";
  };
  return [h("div", prose(text)), h("div.muted.whose", source())];
}

function assessment(report) {
  const card = (headings, rows, empty) => (rows.length ? h("div.card", table(headings, rows)) : h("p.muted", empty));
  const files = (rows, empty) => card(["File", "Exists", "Why"], rows.map((row) => [h("code", row.path), label(row.label), prose(row.why)]), empty);
  const list = (texts) => texts.length > 0 && h("ul.plain", texts.map((text) => h("li", prose(text))));
  const { claim_gate_audit: audit, scan } = report;
  const counts = ["paths", "source_ids", "quotes", "commands"].map((kind) => `${spaced(kind)} ${audit[`rejected_${kind}_count`]}`);
  return [
    h(`section.card.verdict.${TONES[report.verdict]}`, h("div.lead", sign(TONES[report.verdict]), h("div.grow",
      h("h1", h("span.word", report.verdict), ": ", prose(report.reason)),
      h("p.facts", `Scanned ${scan.origin}: ${scan.files_listed} files listed, ${scan.files_read} read.`, scan.gaps.map((gap) => h("span", prose(gap))))))),
    block("Questions to ask", list(report.questions)),
    block("Warnings", list(report.warnings)),
    block("Criteria", card(["Id", "Criterion", "Label", "Source"], report.criteria.map((row) => [h("code", row.id), criterionText(row), label(row.label), row.source_id]), "None was found.")),
    block("Likely files", files(report.files, "None stands out.")),
    block("Tests", h("p.muted", report.test_status), report.tests.length > 0 && files(report.tests)),
    block("Set-up", card(["Command", "Source"], report.setup.commands.map((row) => [h("code", row.command), row.source_id]), "No document here gives commands.")),
    block("Claim Gate audit", h("p.muted", `Rejected: ${counts.join(" · ")}`),
      card(["Kind", "Statement", "Why it was rejected"], audit.rejected.map((row) => [spaced(row.kind), row.kind === "quote" ? h("q", prose(row.value)) : h("code", row.value), prose(row.reason)]), "Every statement passed.")),
  ];
}
