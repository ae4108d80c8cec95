// A test in full: its history, each attempt, the failing assertion, and the logs.
import { h } from "./dom.js";
import { block, evidence, prose, status } from "./parts.js";
import { spaced, when } from "./words.js";

const SIDES = { old: "old code", new: "new code", base: "base", legacy: "old test, new code", "new-in-file": "new code, whole file" };
const outcomeOf = (outcome) => ({ passed: ["good", "green"], failed: ["bad", "red"] })[outcome] ?? ["warn", spaced(outcome)];

export function testDetail({ test, logs, raised }) {
  const failure = test.failure ?? test.history.findLast((row) => row.failure)?.failure;
  const isNew = (attempt) => attempt.side.startsWith("new");
  const attempts = test.attempts.map((attempt, index) => ({ ...attempt, log: logs[index] }))
    .sort((a, b) => isNew(a) - isNew(b) || a.side.localeCompare(b.side) || a.number - b.number);
  return [
    test.detail && h("p", test.detail),
    test.against === "stubs" && h("p.muted", "It needs a new API, so it ran against the new names with the change undone."),
    test.hint && h("p.muted", prose(test.hint)),
    test.recorded_as && h("p.muted", `Recorded as ${test.recorded_as}.`),
    block(failureTitle(test), failure && h("div.assertion",
      h("div.path", `${failure.path}:${failure.line}`), h("pre", failure.source), h("pre.values", raised ?? failure.message))),
    block("History", test.history.length > 0 && h("ol.history", test.history.map(historyItem))),
    block("Attempts", attempts.length ? attempts.map(attemptItem) : h("p.muted", "No check has run it on these files.")),
  ];
}

function failureTitle(test) {
  if (!test.failure) return "Failing assertion, as recorded";
  return test.result === "witness" ? "Failing assertion, without the change" : "Failing assertion";
}

function historyItem(row) {
  return h("li",
    h("div.row", h("span", status(outcomeOf(row.outcome)), " ", evidence(row.evidence), !row.counts && " does not count"), h("time.muted", when(row.at))),
    (row.message || row.command) && h("div.mono.muted", row.message ?? row.command));
}

function attemptItem(attempt) {
  const side = SIDES[attempt.side] ?? spaced(attempt.side);
  const line = [status(outcomeOf(attempt.outcome)), h("span.grow", `${side}, attempt ${attempt.number}${attempt.alone ? ", alone" : ""}`),
    h("span.muted", `${Math.ceil(attempt.seconds * 1000)} ms`)];
  if (!attempt.log) return h("div.attempt", h("div.row", line));
  return h("details.attempt", h("summary.row", line, h("span.more", "log")), h("pre.log", { tabindex: 0 }, attempt.log));
}
