"""The command runner's samples for ../test_runner_contract.py. `isHeavy(20)` holds only on the new code."""

from support.node_tests import BUG, FIX, checks, require_node, settings
from support.runner_contract import ContractSamples, SampleChange

BASE = {"redproof.toml": settings(), "lib/post.js": BUG}
ASSERTION = "test('assertion', () => assert.ok(post.isHeavy(20)));"
RUNS_SO_FAR = """\
function runsSoFar(name) {
  const fs = require('node:fs'), file = `${process.env.MARKS}/${name}`;
  fs.appendFileSync(file, '.');
  return fs.statSync(file).size;
}"""
TESTS = {
    "crash": "() => { if (!post.isHeavy(20)) throw new RangeError('too light'); }",
    "assertion with an odd id": "() => assert.ok(post.isHeavy(20))",
    "assertion after much binary output": (
        "() => { require('node:fs').writeFileSync(`${process.env.TMPDIR}/noise`, Buffer.alloc(99999, 255)); "
        "assert.ok(post.isHeavy(20)); }"
    ),
    "assertion that leaves a child running": (
        "() => { require('node:child_process').spawn('sleep', ['600'], { stdio: 'ignore', detached: true }).unref(); "
        "assert.ok(post.isHeavy(20)); }"
    ),
    "pass": "() => assert.ok(post.isHeavy(21))",
    "pass that prints a failure": "() => console.log('not ok 1 - AssertionError')",
    "fails on both": "() => assert.ok(post.isHeavy(1))",
    "fails only on new": "() => assert.ok(!post.isHeavy(20))",
    "skipped on old": "{ skip: !post.isHeavy(20) }, () => {}",
    "fails on old, skipped on new": "{ skip: post.isHeavy(20) }, () => assert.fail()",
    "flaky on old": "() => assert.ok(post.isHeavy(20) || runsSoFar('old') > 1)",
    "flaky on new": "() => assert.ok(post.isHeavy(20) && runsSoFar('new') === 1)",
}
SET_UP = {"set-up fails only on new": "!post.isHeavy(20)", "set-up fails on old": "post.isHeavy(20)"}
TITLES = {scenario: scenario for scenario in ("assertion", *TESTS, *SET_UP)}
TITLES["assertion with an odd id"] = "a::b [c] e/f.js"
KINDS = checks(
    RUNS_SO_FAR,
    ASSERTION,
    *(f"test('{TITLES[scenario]}', {rest});" for scenario, rest in TESTS.items()),
    *(
        f"describe('group', () => {{\n  before(() => assert.ok({holds}));\n  test('{scenario}', () => {{}});\n}});"
        for scenario, holds in SET_UP.items()
    ),
)
# One report covers all tests, so it says nothing of a single test that ends its process, or of running one alone.
CANNOT_TELL = (
    "process exits only on new",
    "clean-up fails on old",
    "process exits on old",
    "process is killed on old",
    "needs the test before it",
    "file needs a missing library",
    "file fails to load on old",
    "process exits while the file loads on old",
    "hangs on old, ignoring signals",
    "hangs on new",
)
ONE_TEST = {"checks/post.test.js": checks(ASSERTION)}

SAMPLES = ContractSamples(
    outcomes=SampleChange(
        BASE,
        {"lib/post.js": FIX, "checks/post.test.js": KINDS},
        {scenario: f"test::{title}" for scenario, title in TITLES.items()},
    ),
    failing_line=ASSERTION,
    failing_file="checks/post.test.js",
    hangs=SampleChange(BASE, {"lib/post.js": FIX} | ONE_TEST, {"assertion after the hangs": "test::assertion"}),
    new_name=SampleChange(
        BASE,
        {
            "lib/post.js": BUG + "exports.LIMIT = 20;\n",
            "checks/post.test.js": checks("test('limit', () => {\n  const n = post.LIMIT;\n  assert.ok(n);\n});"),
        },
        {"missing name": "test::limit"},
    ),
    unparsable_product=SampleChange(BASE | {"lib/post.js": "exports.isHeavy = (;\n"}, {"lib/post.js": FIX} | ONE_TEST),
    unparsable_test=SampleChange(BASE, {"lib/post.js": FIX, "checks/post.test.js": checks("test('broken', (;")}),
    prepare=require_node,
    instead=dict.fromkeys(CANNOT_TELL),
)
