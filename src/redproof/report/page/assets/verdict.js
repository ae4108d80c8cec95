// The verdict in one sentence, what it rests on, and the totals.
import { rerunButton } from "./activity.js";
import { h } from "./dom.js";
import { evidence, prose, sign, status } from "./parts.js";
import { CHANGES, CRITERIA, DEPTHS, GATES, LINES, RECORDS, RESULTS, VERDICTS, count, number, when } from "./words.js";

const RECORDED = Object.fromEntries(Object.entries(RECORDS).map(([tdd, words]) => [`recorded_${tdd}`, words]));
const TALLIES = [["criteria", CRITERIA], ["tests", { ...RECORDED, ...RESULTS }], ["changes", CHANGES], ["lines", LINES], ["gates", GATES]];
const ACTIONS = { static: "Run the check", quick: "Run the full check", full: "Run again" };
const NOUNS = {
  criteria: ["criterion", "criteria"],
  tests: ["test", "tests"],
  changes: ["change", "changes"],
  lines: ["changed line", "changed lines"],
  gates: ["gate", "gates"],
};

export function verdictCard(proof) {
  const tone = proof.verdict === "proven" && proof.totals.gaps ? "warn" : VERDICTS[proof.verdict][0];
  return h(`section.card.verdict.${tone}`,
    h("div.lead", sign(tone),
      h("div.grow",
        h("h1", h("span.word", proof.verdict_word), `: ${proof.headline}.`),
        h("p.facts", compared(proof), observation(proof)),
        remarks(proof)),
      rerunButton(ACTIONS[proof.depth], undefined, "verdict", proof.depth === "static" || proof.observed.why ? "button.primary" : "button")),
    proof.observed.why && h("p.notice", sign("warn"),
      h("span", prose(proof.observed.why), proof.observed.state === "outdated" && ` It ran on ${when(proof.observed.at)}.`)),
    proof.projects?.length > 1 && h("ul.projects", { "aria-label": "Projects" }, proof.projects.map((project) => projectItem(project, proof))),
    h("div.tallies", TALLIES.map(([name, words]) => tally(name, proof.statuses[name], words))));
}

function projectItem({ root, language, runner, verdict }, { refactor }) {
  const [tone, word] = VERDICTS[verdict];
  const label = verdict === "proven" && refactor?.claimed && refactor.holds ? "Refactor holds" : word;
  return h("li", status([tone, label]), root !== "." && h("code", root), h("span.muted", [language, runner].filter(Boolean).join(", ")));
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

function remarks({ suite, refactor, report_only: isReportOnly, verdict, untried, observed }) {
  const unanswered = suite?.no_answer ? `, ${number(suite.no_answer)} gave no answer` : "";
  const lines = [
    suite && `Suite: ${number(suite.ran)} of ${count(suite.collected, "test")} ran${unanswered}.`,
    observed.state === "current" && untried && prose(untried),
    observed.judged_with.length > 0 && ["Judged with ", h("code", observed.judged_with.join(" "))],
    refactor?.source && `A refactor was claimed by ${refactor.source}.`,
    isReportOnly && ["unproven", "inconclusive"].includes(verdict) && "Report only: this did not block.",
  ].filter(Boolean);
  return lines.length > 0 && h("p.facts", lines.map((line) => h("span", line)));
}

/** A total, and how many of it have each status. */
function tally(name, counts, words) {
  const present = Object.keys(words).filter((key) => counts[key]);
  const total = present.reduce((sum, key) => sum + counts[key], 0);
  const share = (key) => {
    const segment = h(`span.${words[key][0]}`);
    segment.style.flexGrow = counts[key];
    return segment;
  };
  return total > 0 && h(`div.tally.of-${name}`,
    h("div", h("strong", number(total)), h("span.muted", ` ${NOUNS[name][total === 1 ? 0 : 1]}`)),
    h("div.bar", { "aria-hidden": "true" }, present.map(share)),
    h("div.shares", present.map((key) => h("span", h("b", number(counts[key])), ` ${words[key][1]}`))));
}
