// Jest runs a test file in its own process, with fresh globals and modules. This finds what outlives that.
"use strict";

const { setImmediate: nextTurn } = require("node:timers/promises");

const SHARED = "child_process crypto dns fs http https net os path readline tty url util".split(" ");
const LASTING = /^(TCPServer|TCPSocket|UDP)/;

let before;

function sharedState() {
  const owners = [...SHARED.map((name) => require(`node:${name}`)), require("node:fs").promises];
  const members = owners.flatMap((owner) => Object.values(Object.getOwnPropertyDescriptors(owner)));
  const streams = [process.stdout, process.stderr].flatMap((stream) => [stream.write, stream.isTTY, stream.columns]);
  return [process.cwd(), ...streams, ...members.map((member) => member.value).filter((v) => typeof v === "function")];
}

/** Note the state of what a test file shares with this process, just before it is loaded. */
function noteState() {
  before ??= sharedState();
}

/** Whether a test left something behind that a later one could meet, so that this process must not run more. */
async function findLeaks() {
  if (before === undefined) return false;
  await nextTurn();
  const [earlier, now] = [before, new Set(sharedState())];
  before = undefined;
  return earlier.some((item) => !now.has(item)) || process.getActiveResourcesInfo().some((kind) => LASTING.test(kind));
}

module.exports = { findLeaks, noteState };
