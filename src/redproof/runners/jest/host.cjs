// Runs the project's Jest on redproof's commands. Its argument is the folder of the `jest` package.
"use strict";

const { realpathSync } = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

const probe = require("../node/probe.cjs");
const { serve } = require("../node/serve.cjs");
const { findLeaks } = require("./leaks.cjs");

process.env.NODE_ENV ??= "test";

/** The `require` of a package that `from` depends on. Under pnpm only a package itself finds its dependencies. */
function requireOf(from, name) {
  return createRequire(from.resolve(`${name}/package.json`));
}

const fromJest = createRequire(path.join(process.argv[2], "package.json"));
const { runCLI } = fromJest("@jest/core");
const jestConfig = requireOf(fromJest, "@jest/core")("jest-config");

// Jest 29 has `buildArgv` in a module that its package does not export.
const cli = fromJest("jest-cli");
const { buildArgv } = cli.buildArgv ? cli : require(path.join(path.dirname(fromJest.resolve("jest-cli")), "run.js"));

const FIXED = {
  bail: 0,
  changedFilesWithAncestor: false,
  changedSince: undefined,
  ci: true,
  collectCoverage: false,
  detectOpenHandles: false,
  findRelatedTests: false,
  json: false,
  lastCommit: false,
  notify: false,
  onlyChanged: false,
  onlyFailures: false,
  outputFile: undefined,
  passWithNoTests: true,
  reporters: [],
  shard: undefined,
  testResultsProcessor: undefined,
  updateSnapshot: "none",
  watch: false,
  watchAll: false,
  watchman: false,
};
const SERIAL = { maxWorkers: 1, runInBand: true, workerIdleMemoryLimit: undefined };
const KEYS_BY_TEXT = /node_modules\/(babel-jest|ts-jest|@swc\/jest|next)\//;

let session;
let argv;
let overrides;
let mayKeepCode = false;

const matchesSource = (pattern) => session.changed_sources.some((file) => new RegExp(pattern).test(`/${file}`));

const escaped = (text) => text.replace(/[.*+?^${}()|[\]\\]/g, "\\$&");

/** ts-jest fails a file for a type error. That must not happen to code that redproof put together or instrumented. */
function withTypeChecks([pattern, transformer, options]) {
  if (!/[\\/]ts-jest[\\/]/.test(transformer) || options?.diagnostics === false) return [pattern, transformer, options];
  const own = typeof options?.diagnostics === "object" ? options.diagnostics : {};
  const exclude = [...(own.exclude ?? []), ...session.changed_sources.map((file) => `**/${path.basename(file)}`)];
  const diagnostics = session.checks_types && { ...own, exclude };
  return [pattern, transformer, { ...options, diagnostics }];
}

/** Each side has its own cache. With a transformer whose keys may ignore a file's text, so has its traced version. */
function cacheFor(config) {
  const keysByText = config.transform.every(([files, by]) => KEYS_BY_TEXT.test(by) || !matchesSource(files));
  mayKeepCode ||= !keysByText;
  return path.join(session.cache, session.is_traced && !keysByText ? "traced" : "plain");
}

function observedProject(config) {
  // The dependencies' real folders are in the checkout, so a pattern that starts with <rootDir> would miss them.
  const inCheckout = config.transformIgnorePatterns
    .filter((pattern) => pattern.includes("node_modules"))
    .map((pattern) => pattern.replace(session.root, () => escaped(session.checkout)));
  return {
    ...config,
    cacheDirectory: cacheFor(config),
    setupFiles: [path.join(__dirname, "begin.cjs"), ...config.setupFiles],
    testRunner: path.join(__dirname, "observer.cjs"),
    observedTestRunner: config.testRunner,
    transform: config.transform.map(withTypeChecks),
    transformIgnorePatterns: [...config.transformIgnorePatterns, ...inCheckout, escaped(realpathSync(__dirname))],
  };
}

const { readConfigs } = jestConfig;
jestConfig.readConfigs = async (...args) => {
  const read = await readConfigs(...args);
  const globalConfig = { ...read.globalConfig, ...FIXED, ...(session.is_serial ? SERIAL : {}), ...overrides };
  return { ...read, globalConfig, configs: read.configs.map(observedProject) };
};

async function runJest(options) {
  overrides = options;
  return (await runCLI(argv, argv.projects ?? [process.cwd()])).results;
}

async function open(command) {
  session = command;
  argv = { ...(await buildArgv(command.arguments)), watch: false, watchAll: false };
}

async function list() {
  const { log } = console;
  let files = [];
  console.log = (text) => {
    if (String(text).startsWith("[")) files = JSON.parse(text); // Jest has no other way to hand over the list
  };
  try {
    await runJest({ listTests: true, json: true });
  } finally {
    console.log = log;
  }
  return { files };
}

async function run(command) {
  const { testResults } = await runJest({ runTestsByPath: true, nonFlagArgs: command.files });
  const unloaded = testResults
    .filter((result) => result.testExecError)
    .map((result) => ({ path: result.testFilePath, error: probe.describeError(result.testExecError, "load") }));
  const files = testResults.map((result) => result.testFilePath);
  return { files, unloaded, is_spoilt: await findLeaks(), may_keep_code: mayKeepCode };
}

serve({ open, list, run, close() {} });
