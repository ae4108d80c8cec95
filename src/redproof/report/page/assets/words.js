// The trace's values in words. A status is a tone, which also chooses its sign, and a label.

export const VERDICTS = {
  proven: ["good", "Proven"],
  unproven: ["bad", "Unproven"],
  inconclusive: ["warn", "Inconclusive"],
  nothing_to_prove: ["idle", "Nothing to prove"],
  unchecked: ["open", "Unchecked"],
};
export const CRITERIA = {
  proven: ["good", "proven"],
  kept: ["good", "kept"],
  failing: ["bad", "failing"],
  untested: ["bad", "no test"],
  never_red: ["warn", "never red"],
  unknown: ["open", "unknown"],
};
export const RESULTS = {
  witness: ["good", "red → green"],
  fails_on_new: ["bad", "failing"],
  already_failing: ["warn", "already failing"],
  inconclusive: ["warn", "no answer"],
  passes_on_both: ["idle", "green on both"],
  not_run: ["open", "not run"],
};
export const RECORDS = {
  proven: ["good", "recorded red → green"],
  never_red: ["warn", "never red"],
  red: ["bad", "red on record"],
  stale: ["warn", "edited since green"],
  blocked: ["warn", "blocked"],
};
export const CHANGES = {
  pinned: ["good", "pinned"],
  exercised: ["idle", "run"],
  reached: ["open", "reached"],
  unreached: ["warn", "no test"],
  unknown: ["open", "unknown"],
};
export const LINES = {
  held: ["good", "held"],
  weak: ["warn", "weak"],
  not_run: ["bad", "not run"],
  untried: ["open", "untried"],
};
export const GATES = { passed: ["good", "passed"], failed: ["bad", "failed"], skipped: ["warn", "skipped"] };
export const RISKS = {
  no_witness: "No test catches the old behaviour",
  test_fails: "Test fails",
  test_silenced: "Test silenced",
  refactor_unproven: "Refactor not shown",
  criterion_untested: "Criterion has no test",
  criterion_unproven: "Criterion not proven",
  gate_red: "Gate red",
  false_claim: "False claim",
  expectation_changed: "Expectation changed",
  change_untested: "Code without a test",
  change_unpinned: "No test notices it",
  test_gap: "Tests do not hold every line",
  test_never_red: "Never went red",
  suite_incomplete: "Suite incomplete",
  not_checkable: "No runner can test it",
  change_reverted: "Undoes an earlier commit",
  test_inconclusive: "Test gave no answer",
  untracked_test: "Untracked test",
  removed_but_used: "Removed, but still used",
  blast_radius: "Blast radius",
  gate_skipped: "Gate skipped",
  approval_stale: "Approval stale",
  criterion_removed: "Criterion removed",
  self_reported: "Only reported",
  rewritten_since_red: "Rewritten since red",
  code_changed_since_green: "Code changed since green",
};
/** For risks that bring no hint of their own. */
export const ADVICE = {
  test_gap: "Add a test for each of its gaps.",
  test_never_red: "Make it fail without the change, or keep it as a guard that proves nothing new.",
  suite_incomplete: "Remove the cause, and check again.",
  not_checkable: "Review it by other means.",
  change_reverted: "Check that the earlier commit is meant to go.",
  gate_skipped: "Run the gate, or agree that it can be left out.",
  self_reported: "Re-run its tests, so that redproof sees them.",
};
export const DEPTHS = {
  full: "full check: changed and unchanged tests",
  quick: "quick check: only the changed tests",
  "some tests": "chosen tests only",
};

export function testStatus(test) {
  if (test.location && test.location !== "located" && test.result === "not_run") return ["warn", test.location];
  return (test.result === "not_run" && RECORDS[test.tdd]) || RESULTS[test.result];
}

export function statusOf(kind, row) {
  if (kind === "test") return testStatus(row);
  return (kind === "criterion" ? CRITERIA : CHANGES)[row.status];
}

export const number = (value) => value.toLocaleString("en");
export const count = (value, one, many = `${one}s`) => `${number(value)} ${value === 1 ? one : many}`;
export const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const spaced = (name) => name.replaceAll("_", " ");
export const when = (at) => new Date(at).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
