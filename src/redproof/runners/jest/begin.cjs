// Jest's first set-up file. It runs among the tests' globals, before any of the project's own code.
"use strict";

require("node:os")[Symbol.for("redproof.probe")].begin(globalThis);
