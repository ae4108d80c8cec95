"""A project whose tests run with `node --test`, through the `command` runner."""

import shutil

import pytest

COMMAND = "node --test --test-reporter=junit --test-reporter-destination={report} checks/"
BUG = "exports.isHeavy = (kilos) => kilos > 20;\n"
FIX = BUG.replace("> 20", ">= 20")
HEADER = """\
const { test, describe, before, after } = require('node:test');
const assert = require('node:assert');
const post = require('../lib/post');
"""


def settings(root=""):
    return f'[[runners]]\nroot = "{root}"\ncommand = "{COMMAND}"\ntests = ["checks"]\n'


def checks(*tests):
    return HEADER + "".join(f"\n{test}\n" for test in tests)


def require_node(project=None):
    if not shutil.which("node"):
        pytest.skip("Node.js is not installed")
