// Runs the project's Vitest on redproof's commands. Its argument is the folder of the `vitest` package.

import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

import probe from "../node/probe.cjs";
import { serve } from "../node/serve.cjs";

const dist = join(process.argv[2], "dist");
const observer = fileURLToPath(new URL("observer.mjs", import.meta.url));
const POOLS = ["forks", "threads"];

// Options of the `test` script that choose tests by git or by shard, or that write files.
const DROPPED = ["changed", "related", "shard", "outputFile", "reporter", "update", "u", "watch", "w", "ui", "open", "--"];

Object.assign(process.env, { TEST: "true", VITEST: "true", NODE_ENV: process.env.NODE_ENV ?? "test" });
const { createVitest, parseCLI } = await import(pathToFileURL(join(dist, "node.js")));

let vitest;
let filters;

function optionsFor(command) {
  const { filter, options } = parseCLI(["vitest", "run", ...command.arguments]);
  filters = filter;
  for (const name of DROPPED) delete options[name];
  if (options.exclude) {
    options.cliExclude = [options.exclude].flat();
    delete options.exclude;
  }
  return {
    ...options,
    ...(command.is_serial ? { fileParallelism: false } : {}),
    watch: false,
    ui: false,
    api: false,
    bail: 0,
    coverage: { enabled: false },
    typecheck: { enabled: false },
    reporters: [{}],
  };
}

/** Write a module whose default export is the project's runner class, extended by the observer. */
function writeRunner(projectRunner, number) {
  const from = (file) => JSON.stringify(projectRunner ? file : pathToFileURL(file));
  const lines = [`import { observed } from ${from(observer)};`, `import * as main from ${from(join(dist, "index.js"))};`];
  if (Number.parseFloat(vitest.version) >= 4.1 || !existsSync(join(dist, "runners.js"))) {
    lines.push("const { TestRunner } = main;", "const { getCurrentSuite } = TestRunner;");
  } else {
    lines.push(`import { VitestTestRunner as TestRunner } from ${from(join(dist, "runners.js"))};`);
    lines.push(`import { getCurrentSuite } from ${from(join(dist, "suite.js"))};`);
  }
  if (projectRunner) lines.push(`import ProjectRunner from ${from(projectRunner)};`);
  lines.push(`export default observed(${projectRunner ? "ProjectRunner" : "TestRunner"}, getCurrentSuite);`);
  // Node itself loads what is in a node_modules folder, which is quicker. A project's own class may need Vite.
  const file = join(probe.folder, projectRunner ? `runner-${number}.js` : "node_modules/redproof/runner.mjs");
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, lines.join("\n"));
  return file;
}

/** Give each test file a fresh worker, and forbid it to write snapshots. */
function restrict(config) {
  config.snapshotOptions.updateSnapshot = "none";
  config.bail = 0;
  if (config.pool.startsWith("vm")) return;
  config.isolate = true;
  for (const options of POOLS.map((pool) => config.poolOptions?.[pool]).filter(Boolean)) {
    if (options.singleFork || options.singleThread) Object.assign(config, { fileParallelism: false });
    Object.assign(options, { isolate: true, singleFork: false, singleThread: false });
  }
}

async function specifications(fileFilters) {
  const found = await (vitest.globTestSpecifications ?? vitest.globTestSpecs).call(vitest, fileFilters);
  return found.filter((specification) => specification.pool !== "typescript");
}

async function open(command) {
  vitest = await createVitest("test", optionsFor(command));
  restrict(vitest.config);
  vitest.projects.forEach((project, number) => {
    restrict(project.config);
    project.config.runner = writeRunner(project.config.runner, number);
    // The dependencies' real folders are in the checkout, which is outside Vite's root.
    (project.vite ?? project.server).config.server.fs.strict = false;
  });
}

async function list() {
  return { files: (await specifications(filters)).map((specification) => specification.moduleId) };
}

async function run(command) {
  const files = new Set(command.files);
  const wanted = (await specifications([])).filter((specification) => files.has(specification.moduleId));
  const runnable = wanted.filter((specification) => specification.pool !== "browser");
  if (runnable.length > 0) await vitest.runFiles(runnable, false);

  const needsBrowser = { name: "Error", message: "it runs in a browser, which redproof does not start" };
  const unloaded = wanted
    .filter((specification) => specification.pool === "browser")
    .map((specification) => ({ path: specification.moduleId, error: probe.describeError(needsBrowser, "load") }));
  const countsErrors = runnable.length > 0 && !vitest.config.dangerouslyIgnoreUnhandledErrors;
  const unhandled = (countsErrors ? vitest.state.getUnhandledErrors() : []).map((error) => ({
    path: error?.VITEST_TEST_PATH ?? "",
    error: probe.describeError(error, "teardown"),
  }));
  return { files: wanted.map((specification) => specification.moduleId), unloaded, unhandled };
}

async function close() {
  await vitest?.close();
  vitest = undefined;
}

await serve({ open, list, run, close });
