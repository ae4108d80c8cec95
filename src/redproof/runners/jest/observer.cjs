// Wraps jest-circus: it reports each test, and runs only those that redproof chooses.
"use strict";

const os = require("node:os");

const { noteState } = require("./leaks.cjs");

const probe = os[Symbol.for("redproof.probe")];

/** The tests under a `describe` block, in the order of their definition. */
function testsOf(block) {
  return block.type === "test" ? [block] : block.children.flatMap(testsOf);
}

function titlesOf(block) {
  return block.parent ? [...titlesOf(block.parent), block.name] : [];
}

function isSkipped(test, state) {
  const inSkippedBlock = (block) => block !== undefined && (block.mode === "skip" || inSkippedBlock(block.parent));
  const isFilteredOut = state.testNamePattern && !state.testNamePattern.test(titlesOf(test).join(" "));
  const isUnfocused = state.hasFocusedTests && test.mode === undefined;
  return Boolean(test.mode === "todo" || inSkippedBlock(test) || isFilteredOut || isUnfocused);
}

/** Circus keeps an error as itself, or as a pair of it and another whose stack shows where the test is. */
function thrownIn(entry) {
  return Array.isArray(entry) ? (entry[0] ?? entry[1]) : entry;
}

/** A handler of circus's events for one test file. */
function observerOf(file) {
  let positions;
  let skipped;
  let isInAHook = false;
  const hookPhases = new Map(); // of each error that a hook threw
  const ownErrors = new Map(); // each test's first list, since circus later turns those of `node:assert` into text

  function choose(state) {
    const tests = testsOf(state.rootDescribeBlock);
    positions = new Map(tests.map((test, position) => [test, position]));
    const described = tests.map((test) => ({
      titles: titlesOf(test),
      lines: probe.linesIn(test.asyncError?.stack, file),
      is_skipped: isSkipped(test, state),
    }));
    const chosen = probe.choose(described, () => !isInAHook);
    skipped = new Set(tests.filter((test, position) => !chosen.has(position)));
    for (const test of skipped) test.mode = "skip";
  }

  function reportHook({ hook, error, describeBlock }) {
    hookPhases.set(error, hook.type.startsWith("before") ? "setup" : "teardown");
    if (hook.type === "afterAll") {
      const affected = testsOf(describeBlock).map((test) => positions.get(test));
      probe.emit({ event: "hook_failed", positions: affected, error: probe.describeError(error, "hook") });
    }
  }

  function reportEnd(test) {
    const thrown = test.errors.map((entry, index) => thrownIn(ownErrors.get(test)?.[index] ?? entry));
    const errors = thrown.map((error) => probe.describeError(error, hookPhases.get(error) ?? "call"));
    probe.mark({
      event: "end",
      position: positions.get(test),
      state: errors.length > 0 ? "failed" : "passed",
      errors,
      retries: test.invocations - 1,
      must_fail: Boolean(test.failing),
    });
  }

  function reportUnhandled(state) {
    for (const error of state.unhandledErrors.map(thrownIn).filter((error) => !hookPhases.has(error))) {
      probe.emit({ event: "hook_failed", positions: [...positions.values()], error: probe.describeError(error, "hook") });
    }
  }

  return (event, state) => {
    if (event.name.startsWith("hook_")) isInAHook = event.name === "hook_start";
    if (event.name === "run_start") choose(state);
    else if (event.name === "hook_failure") reportHook(event);
    else if (event.name === "test_done") reportEnd(event.test);
    else if (event.name === "run_finish") reportUnhandled(state);
    else if (event.name === "test_start" && !skipped.has(event.test)) {
      ownErrors.set(event.test, event.test.errors);
      probe.mark({ event: "start", position: positions.get(event.test) });
    }
  };
}

module.exports = async function runObserved(globalConfig, config, environment, runtime, file, ...rest) {
  const observe = observerOf(file);
  const ownHandler = environment.handleTestEvent?.bind(environment);
  environment.handleTestEvent = (event, state) => {
    const result = ownHandler?.(event, state); // it may skip tests, and some events do not allow a promise
    if (result?.then) return result.then(() => observe(event, state));
    return observe(event, state);
  };
  noteState();
  probe.emit({ event: "file", path: file });
  const circus = require(config.observedTestRunner);
  try {
    return await (circus.default ?? circus)(globalConfig, config, environment, runtime, file, ...rest);
  } catch (error) {
    probe.emit({ event: "unloaded", error: probe.describeError(error, "load") });
    throw error;
  } finally {
    probe.finish();
  }
};
