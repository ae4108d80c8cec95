// The verdict in one sentence, what it rests on, and the totals.
import { rerunButton } from "./activity.js";
import { h } from "./dom.js";
import { evidence, prose, sign } from "./parts.js";
import { CHANGES, CRITERIA, DEPTHS, GATES, RECORDS, RESULTS, VERDICTS, count, number, when } from "./words.js";

const RECORDED = Object.fromEntries(Object.entries(RECORDS).map(([tdd, words]) => [`recorded_${tdd}`, words]));
const TALLIES = [["criteria", CRITERIA], ["tests", { ...RECORDED, ...RESULTS }], ["changes", CHANGES], ["gates", GATES]];
const ACTIONS = { static: "Run the check", quick: "Run the full check", full: "Run again" };
const SINGULAR = { criteria: "criterion", tests: "test", changes: "change", gates: "gate" };

export function verdictCard(proof) {
  const [tone, word] = VERDICTS[proof.verdict];
  const isReported = proof.verdict === "proven" && proof.evidence === "reported";
  return h(`section.card.verdict.${tone}`,
    h("div.lead", sign(tone),
      h("div.grow",
        h("h1", h("span.word", word, isReported && " (reported)"), `: ${proof.headline}.`),
        h("p.facts", compared(proof), observation(proof)),
        remarks(proof)),
      rerunButton(ACTIONS[proof.depth], undefined, proof.depth === "static" || proof.observed.why ? "button.primary" : "button")),
    proof.observed.why && h("p.notice", sign("warn"),
      h("span", prose(proof.observed.why), proof.observed.state === "outdated" && ` It ran on ${when(proof.observed.at)}.`)),
    h("div.tallies", TALLIES.map(([name, words]) => proof.totals[name] > 0 && tally(name, proof, words))));
}

function compared({ target, run, session }) {
  const head = target.head?.slice(0, 8) ?? (target.kind === "staged" ? "index" : "working tree");
  const base = session ? `session ${session}` : target.base.slice(0, 8);
  return h("span", run && `Run ${run}: `, h("code", base), " → ", h("code", head));
}

function observation({ observed, evidence: kind, refactor, sandbox }) {
  if (observed.state !== "current") {
    return h("span", evidence(kind), kind ? " From the run's records; no check has run on these files." : "Read from the source; no test has run on these files.");
  }
  const again = observed.passes.length > 1 ? `, first at ${when(observed.passes[0].at)}` : "";
  return h("span", evidence(kind), " ", h("time", { datetime: observed.at }, when(observed.at)), again,
    ` · ${refactor?.claimed && observed.depth !== "some tests" ? "checked as a refactor" : DEPTHS[observed.depth]}`, sandbox && " · in the sandbox");
}

function remarks({ suite, refactor, report_only: isReportOnly, verdict }) {
  const unanswered = suite?.no_answer ? `, ${number(suite.no_answer)} gave no answer` : "";
  const lines = [
    suite && `Suite: ${number(suite.ran)} of ${count(suite.collected, "test")} ran${unanswered}.`,
    refactor?.source && `A refactor was claimed by ${refactor.source}.`,
    isReportOnly && ["unproven", "inconclusive"].includes(verdict) && "Report only: this did not block.",
  ].filter(Boolean);
  return lines.length > 0 && h("p.facts", lines.map((line) => h("span", line)));
}

function tally(name, proof, words) {
  const counts = Object.keys(words).filter((key) => proof.statuses[name][key]);
  const share = (key) => {
    const segment = h(`span.${words[key][0]}`);
    segment.style.flexGrow = proof.statuses[name][key];
    return segment;
  };
  return h("div.tally",
    h("div", h("strong", number(proof.totals[name])), h("span.muted", ` ${proof.totals[name] === 1 ? SINGULAR[name] : name}`)),
    h("div.bar", { "aria-hidden": "true" }, counts.map(share)),
    h("div.shares", counts.map((key) => h("span", h("b", number(proof.statuses[name][key])), ` ${words[key][1]}`))));
}
