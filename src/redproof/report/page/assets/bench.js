// The ProofBench view: each fixture's expected and actual result, computed on every visit.
import { call } from "./api.js";
import { fill, h } from "./dom.js";
import { failure, prose, sign, status, table, waiting } from "./parts.js";
import { spaced } from "./words.js";

export function benchView() {
  const view = h("div.stack", waiting("Running the fixtures"));
  call("bench").then(results, failure).then((content) => fill(view, content));
  return view;
}

function results({ passed, failed, fixtures }) {
  const tone = failed ? "bad" : "good";
  return [
    h(`section.card.verdict.${tone}`, h("div.lead", sign(tone), h("div.grow",
      h("h1", h("span.word", "ProofBench"), `: ${passed} of ${passed + failed} fixtures hold.`),
      h("p.facts", "Each one was just run through the code that assesses issues.")))),
    h("div.card", fixtures.map(fixture)),
  ];
}

function fixture({ name, invariant, passed, comparisons }) {
  const value = (content) => h("code", typeof content === "string" ? content : JSON.stringify(content));
  const verdict = comparisons.find((row) => row.field === "verdict");
  const rows = comparisons.map((row) =>
    [spaced(row.field), value(row.expected), value(row.actual), status(row.matches ? ["good", "same"] : ["bad", "differs"])]);
  return h("details.group.fixture", { open: !passed },
    h("summary.heading", status(passed ? ["good", "holds"] : ["bad", "fails"]),
      h("span.grow", h("div.mono", name), h("div.muted", prose(invariant))),
      verdict && h("span.muted", "expected ", value(verdict.expected), " got ", value(verdict.actual)), h("span.more", "all fields")),
    table(["Field", "Expected", "Actual", "Result"], rows));
}
