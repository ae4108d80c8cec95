"""Reading how a package's scripts start its runner."""

import pytest

from redproof.languages.javascript.test_script import TestCommand, find_test_command

pytestmark = pytest.mark.fast


@pytest.mark.parametrize(
    ("scripts", "command"),
    [
        ({"test": "vitest"}, TestCommand("vitest")),
        ({"test": "pnpm lint && vitest run --dir 'my src' 2>&1"}, TestCommand("vitest", ("--dir", "my src"))),
        ({"test": "cross-env TZ=UTC jest -c a.js"}, TestCommand("jest", ("-c", "a.js"), {"TZ": "UTC"})),
        (
            {"test": "node --experimental-vm-modules node_modules/jest/bin/jest.js"},
            TestCommand("jest", node_options=("--experimental-vm-modules",)),
        ),
        ({"test": "A=1 npm run unit -- --ci", "unit": "jest src"}, TestCommand("jest", ("src", "--ci"), {"A": "1"})),
        ({"test": "node --run check -- -i", "check": "jest"}, TestCommand("jest", ("-i",))),
        ({"test": "run-s check:*", "check:types": "tsc", "check:js": "jest"}, TestCommand("jest")),
        ({"test": "yarn jest -i", "jest": "yarn jest"}, TestCommand("jest", ("-i",))),
        ({"test": "playwright test", "test:unit": "vitest --globals"}, TestCommand("vitest", ("--globals",))),
        ({"test": "pnpm -r exec vitest"}, None),
        ({"test": "cd web && vitest"}, None),
        ({"test": "vitest bench"}, None),
        ({"test": "npm test"}, None),
        ({"test": "jest 'unclosed"}, None),
    ],
)
def test_the_runners_call_is_found(scripts, command):
    assert find_test_command(scripts) == command


def test_a_variable_may_extend_one_of_the_environment():
    command = find_test_command({"test": 'NODE_OPTIONS="$NODE_OPTIONS --trace-warnings" jest'})
    assert command.variables_in({}) == {"NODE_OPTIONS": " --trace-warnings"}
    assert command.variables_in({"NODE_OPTIONS": "-r a"}) == {"NODE_OPTIONS": "-r a --trace-warnings"}
