// Extends Vitest's runner class, inside a worker: it reports each test, and runs only those that redproof chooses.

import os from "node:os";

const probe = os[Symbol.for("redproof.probe")];
const STACK_DEPTH = 40;

/** The tests under a suite, in the order of their definition. */
function testsOf(task) {
  return task.type === "suite" ? task.tasks.flatMap(testsOf) : [task];
}

function titlesOf(task) {
  const isOutermost = !task.suite || task.suite === task.file;
  return [...(isOutermost ? [] : titlesOf(task.suite)), task.name];
}

function currentStack() {
  const limit = Error.stackTraceLimit;
  Error.stackTraceLimit = STACK_DEPTH;
  const { stack } = new Error();
  Error.stackTraceLimit = limit;
  return stack;
}

/**
 * Note in `lines` through which lines of the file each test of a suite gets defined.
 *
 * The body of a `describe` runs later than the call itself, so its tests inherit the lines of that call.
 */
function locateTests(collector, file, outerLines, lines) {
  const push = (task) => {
    const own = [...probe.linesIn(currentStack(), file), ...outerLines];
    if (task.type === "collector") locateTests(task, file, own, lines);
    else lines.set(task, own);
    return Array.prototype.push.call(collector.tasks, task);
  };
  Object.defineProperty(collector.tasks, "push", { value: push, configurable: true });
}

/** Skip every test that is not chosen, and each suite that is left without one, so that its hooks do not run. */
function keepOnly(task, chosen) {
  const kept = task.type === "suite" ? task.tasks.filter((child) => keepOnly(child, chosen)).length > 0 : chosen.has(task);
  if (!kept) task.mode = "skip";
  return kept;
}

/** Report the modules that Vite has loaded. They do not pass through this process's file system calls. */
function reportModules() {
  const state = globalThis.__vitest_worker__;
  for (const id of (state.evaluatedModules?.idToModuleMap ?? state.moduleCache).keys()) {
    const [file, query = ""] = id.split("?");
    if (/\braw\b/.test(query)) probe.emit({ event: "opened", path: file, as_text: true });
    else probe.loaded(file);
  }
}

/** In which phase a test's errors arose. `ownErrors` is how many it had once its own function had ended. */
function describeErrors(test, ownErrors) {
  const setUpFailed = test.result.hooks?.beforeEach === "run";
  return (test.result.errors ?? []).map((error, index) => {
    const inFixture = /resolveFixtureFunction/.test(error?.stack);
    const isLate = index >= ownErrors && !test.fails; // an unexpected pass becomes an error only after the clean-up
    const phase = isLate ? "teardown" : setUpFailed || inFixture ? "setup" : "call";
    return probe.describeError(error, phase);
  });
}

export function observed(Runner, getCurrentSuite) {
  let lines;
  let positions;
  const started = new Set();
  const ownErrors = new Map();

  const isInATest = () => [...started].some((test) => test.result?.hooks?.beforeEach !== "run");

  function reportEnd(test) {
    started.delete(test);
    reportModules();
    probe.mark({
      event: "end",
      position: positions.get(test),
      state: { pass: "passed", fail: "failed" }[test.result?.state] ?? "skipped",
      errors: test.result ? describeErrors(test, ownErrors.get(test) ?? Infinity) : [],
      retries: test.result?.retryCount ?? 0,
      must_fail: Boolean(test.fails),
    });
  }

  /** Vitest calls no hook after a test that skips itself, or that failed while it was collected. */
  function reportEarlyEnds() {
    for (const test of started) {
      if (test.mode === "skip" || (test.result?.state === "fail" && !test.result.startTime)) reportEnd(test);
    }
  }

  return class extends Runner {
    async onCollectStart(file) {
      probe.begin(globalThis);
      probe.emit({ event: "file", path: file.filepath });
      return super.onCollectStart?.(file);
    }

    importFile(file, source) {
      if (source === "collect") {
        lines = new Map();
        locateTests(getCurrentSuite(), file, [], lines);
      }
      return super.importFile(file, source);
    }

    async onCollected(files) {
      const [file] = files;
      const tests = testsOf(file);
      positions = new Map(tests.map((test, position) => [test, position]));
      reportModules();
      if (file.result?.errors?.length) {
        probe.emit({ event: "unloaded", error: probe.describeError(file.result.errors[0], "load") });
      } else {
        const described = tests.map((test) => ({
          titles: titlesOf(test),
          lines: lines.get(test) ?? [],
          is_skipped: isSkipped(test),
        }));
        const chosen = probe.choose(described, isInATest);
        keepOnly(file, new Set(tests.filter((test, position) => chosen.has(position))));
      }
      return super.onCollected?.(files);
    }

    async onBeforeRunTask(test) {
      reportEarlyEnds();
      if (test.mode !== "skip" && test.mode !== "todo") {
        started.add(test);
        probe.mark({ event: "start", position: positions.get(test) });
      }
      return super.onBeforeRunTask?.(test);
    }

    async onTaskFinished(test) {
      ownErrors.set(test, test.result.errors?.length ?? 0);
      return super.onTaskFinished?.(test);
    }

    async onAfterRunTask(test) {
      await super.onAfterRunTask?.(test);
      reportEnd(test);
    }

    async onAfterRunSuite(suite) {
      reportEarlyEnds();
      await super.onAfterRunSuite?.(suite);
      const [error] = suite.result?.errors ?? [];
      if (error) {
        const affected = testsOf(suite).map((test) => positions.get(test));
        probe.emit({ event: "hook_failed", positions: affected, error: probe.describeError(error, "hook") });
      }
    }

    async onAfterRunFiles(files) {
      await super.onAfterRunFiles?.(files);
      reportEarlyEnds();
      probe.finish();
    }
  };
}

function isSkipped(task) {
  return task !== undefined && (task.mode === "skip" || task.mode === "todo" || isSkipped(task.suite));
}
