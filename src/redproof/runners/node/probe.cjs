// Preloaded into every Node.js process of a session. It tells redproof what a test file runs and opens.
//
// Each event is one line of JSON in the file `events`. A "run" is one loading of one test file.
"use strict";

const childProcess = require("node:child_process");
const fs = require("node:fs");
const { syncBuiltinESMExports } = require("node:module");
const os = require("node:os");
const path = require("node:path");
const { fileURLToPath } = require("node:url");
const { threadId } = require("node:worker_threads");

// Tests replace these with mocks, so they are taken now.
const { existsSync, openSync, readFileSync, writeSync } = fs;
const { parse, stringify } = JSON;

const PROBE_NAME = "__redproof"; // the global function that the instrumented files call
const HALF_A_CHARACTER = /\\ud[89a-f][0-9a-f]{2}/g; // JSON has it as an escape, which is no valid text
const folder = process.env.REDPROOF_FOLDER;
const preload = `--require ${stringify(__filename)}`;

let events;
let run = process.env.REDPROOF_RUN; // inherited by the processes that a test starts
let isChild = run !== undefined;
let runs = 0;
let session;
let watched;
let seen = new Set(); // the probes and paths that the current test has already reported
let unsent = [];
let phase = () => "call";

function write(event) {
  events ??= openSync(path.join(folder, "events"), "a");
  writeSync(events, stringify({ run, ...event }).replace(HALF_A_CHARACTER, "\\ufffd") + "\n");
}

function emit(event) {
  if (unsent.length > 0) {
    write({ event: "hits", probes: unsent });
    unsent = [];
  }
  write(event);
}

function hit(number) {
  if (seen.has(number)) return;
  seen.add(number);
  if (isChild) write({ event: "hits", probes: [number], in_child: true });
  else unsent.push(number);
}

// Stubs ask for this: "load" until the tests are collected, then "setup" in a hook and "call" in a test itself.
hit.phase = () => phase();

function readSession() {
  session = parse(readFileSync(path.join(folder, "session"), "utf8"));
  watched = new RegExp(session.watched);
}

/** Report a file that was loaded as a module. */
function loaded(file) {
  if (run === undefined || seen.has(file)) return;
  seen.add(file);
  if (watched.test(file)) write({ event: "opened", path: file });
}

function opened(name, wrapper) {
  if (run === undefined || (typeof name !== "string" && name?.protocol !== "file:")) return;
  const file = path.resolve(typeof name === "string" ? name : fileURLToPath(name));
  if (!watched.test(file)) return;
  if (isCalledByTheProject(wrapper)) write({ event: "opened", path: file, as_text: true });
  else loaded(file);
}

/** Whether the project's own code called `wrapper`, as opposed to a module loader or a library. */
function isCalledByTheProject(wrapper) {
  const trace = {};
  Error.captureStackTrace(trace, wrapper);
  const frames = String(trace.stack).split("\n").slice(1);
  const caller = frames.find((frame) => !/graceful-fs|fs-extra|universalify|\(node:fs|<anonymous>\)$/.test(frame)) ?? "";
  return !/node_modules|node:/.test(caller) && !caller.includes(__dirname);
}

/** Call `before` with the arguments of each call of a method. It may alter them. */
function intercept(owner, name, before) {
  const apply = (target, self, args) => {
    before(args, apply);
    return Reflect.apply(target, self, args);
  };
  owner[name] = new Proxy(owner[name], { apply });
}

/** A child's environment, with what makes a Node.js process there report to the current run. */
function withProbe(environment) {
  const options = environment.NODE_OPTIONS ?? "";
  const NODE_OPTIONS = options.includes(preload) ? options : `${preload} ${options}`;
  return { ...environment, NODE_OPTIONS, REDPROOF_FOLDER: folder, REDPROOF_RUN: run };
}

function followChildren() {
  intercept(childProcess.ChildProcess.prototype, "spawn", ([options]) => {
    if (run === undefined) return;
    write({ event: "spawned" });
    const pairs = options.envPairs.map((pair) => pair.split(/=(.*)/s));
    options.envPairs = Object.entries(withProbe(Object.fromEntries(pairs))).map((pair) => pair.join("="));
  });
  for (const name of ["spawnSync", "execSync", "execFileSync"]) {
    intercept(childProcess, name, (args) => {
      const index = args.findIndex((argument) => argument?.env);
      if (run !== undefined && index >= 0) args[index] = { ...args[index], env: withProbe(args[index].env) };
    });
  }
}

function followReads() {
  const before = ([name], wrapper) => opened(name, wrapper);
  for (const name of ["readFileSync", "readFile", "createReadStream", "copyFileSync", "copyFile"]) {
    intercept(fs, name, before);
  }
  for (const name of ["readFile", "open", "copyFile"]) intercept(fs.promises, name, before);
}

/** Let the instrumented code of a realm report, and notice a test that looks at the text of such code. */
function attach(realm) {
  if (realm[PROBE_NAME] === hit) return;
  Object.defineProperty(realm, PROBE_NAME, { value: hit, configurable: true, writable: true });
  const apply = (toString, self, args) => {
    const text = Reflect.apply(toString, self, args);
    if (run !== undefined && text.includes(`globalThis.${PROBE_NAME}`)) write({ event: "stringified" });
    return text;
  };
  realm.Function.prototype.toString = new Proxy(realm.Function.prototype.toString, { apply });
}

/** Report changed code that runs in the runner itself: as its configuration, a plugin or the global set-up. */
function attachToHost() {
  const hitInHost = (number) => {
    if (!seenInHost.has(number)) write({ event: "hit_in_host" });
    seenInHost.add(number);
  };
  const seenInHost = new Set();
  globalThis[PROBE_NAME] = Object.assign(hitInHost, { phase: () => "load" });
}

/** Start a run, before anything of the project is loaded. `realm` is the tests' global object. */
function begin(realm) {
  runs += 1;
  run = process.env.REDPROOF_RUN = `${process.pid}-${threadId}-${runs}`;
  isChild = false;
  seen = new Set();
  unsent = [];
  phase = () => "load";
  readSession();
  attach(realm);
}

/** Send an event after which each probe and path is reported anew. */
function mark(event) {
  emit(event);
  seen = new Set();
}

function finish() {
  emit({ event: "finished" });
  run = undefined;
  delete process.env.REDPROOF_RUN;
}

/** How many milliseconds to sleep before looking for a file again: few at first, and more the longer it takes. */
function pauseAfter(waited) {
  return Math.min(50, 2 + waited / 25);
}

/** Report a file's tests, and wait to be told the positions of those that are to run. */
function choose(tests, isInATest) {
  phase = () => (isInATest() ? "call" : "setup");
  mark({ event: "collected", tests });
  const answer = path.join(folder, `answer-${run}`);
  const pause = new Int32Array(new SharedArrayBuffer(4));
  for (let waited = 0; !existsSync(answer); waited += pauseAfter(waited)) Atomics.wait(pause, 0, 0, pauseAfter(waited));
  return new Set(parse(readFileSync(answer, "utf8")));
}

/** The lines of a file that appear in a stack trace, the innermost first. */
function linesIn(stack, file) {
  const after = String(stack).replaceAll(encodeURI(file), file).split(`${file}:`).slice(1);
  return after.map((text) => Number.parseInt(text, 10)).filter(Number.isInteger);
}

/** Anything that can be thrown, in the form that redproof reads. */
function describeError(error, phase, depth = 0) {
  if (typeof error !== "object" || error === null) return { phase, name: "Thrown", message: String(error) };
  const hasVerdict = "matcherResult" in error || ("actual" in error && "expected" in error);
  const cause = error.cause && depth < 3 ? describeError(error.cause, phase, depth + 1) : undefined;
  const [name, message, stack] = [error.name ?? "Error", error.message ?? "", error.stack ?? ""].map(String);
  return { phase, name, message, stack, has_verdict: hasVerdict, cause };
}

const probe = { attachToHost, begin, choose, describeError, emit, finish, folder, linesIn, loaded, mark, pauseAfter };
module.exports = probe;

if (folder !== undefined && existsSync(folder)) {
  // A runner gives its tests their own globals and modules, but shares Node's built-in modules with them.
  Object.defineProperty(os, Symbol.for("redproof.probe"), { value: probe, configurable: true });
  if (isChild) {
    readSession();
    attach(globalThis);
  }
  followChildren();
  followReads();
  syncBuiltinESMExports();
}
