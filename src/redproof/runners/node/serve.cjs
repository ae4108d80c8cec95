// The loop of a host: the process that keeps a test runner loaded, and carries out redproof's commands.
"use strict";

const fs = require("node:fs");
const path = require("node:path");
const { setTimeout: sleep } = require("node:timers/promises");

const probe = require("./probe.cjs");

const { existsSync, readFileSync } = fs;

/** Pass each command to the method of `host` that it names, and answer with what that returns. */
async function serve(host) {
  probe.attachToHost();
  for (let number = 0; ; number += 1) {
    const file = path.join(probe.folder, `command-${number}`);
    for (let waited = 0; !existsSync(file); waited += probe.pauseAfter(waited)) await sleep(probe.pauseAfter(waited));
    const command = JSON.parse(readFileSync(file, "utf8"));
    try {
      probe.emit({ event: "done", ...(await host[command.name](command)) });
    } catch (error) {
      probe.emit({ event: "done", error: probe.describeError(error, "start") });
    }
  }
}

module.exports = { serve };
