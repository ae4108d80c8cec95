"""How a package's scripts start its test runner."""

import re
import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby
from posixpath import basename
from string import Template

RUNNERS = ("vitest", "jest")

_PACKAGE_MANAGERS = ("npm", "pnpm", "yarn", "bun")
_SCRIPT_LISTERS = ("run-s", "run-p", "npm-run-all", "npm-run-all2")
_OPERATORS = ("&&", "||", ";", "|", "&")
_VITEST_COMMANDS = ("run", "watch", "dev")
_NOT_A_TEST_RUN = ("bench", "typecheck", "list", "related", "--clearCache")
_IN_OTHER_PACKAGES = re.compile(
    r"-r|-F|-C|-ws|--(recursive|filter|workspaces?|prefix|dir|cwd)(=.*)?|workspaces?|turbo|lerna|nx|cd"
)
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=.*", re.DOTALL)
_USUAL_SCRIPTS = ("test", "test:unit", "test-unit", "unit", "test:run", "test:ci", "vitest", "jest")


@dataclass(frozen=True)
class TestCommand:
    """A call of a test runner in a script."""

    __test__ = False  # test runners take a class called `Test…` for one of theirs

    runner: str
    arguments: tuple[str, ...] = ()
    variables: Mapping[str, str] = field(default_factory=dict)  # they may refer to others, as `$NAME`
    node_options: tuple[str, ...] = ()

    def variables_in(self, environment: Mapping[str, str]) -> dict[str, str]:
        """Its variables, with their references to those of the environment filled in."""
        known = defaultdict(str, environment)
        return {name: Template(text).safe_substitute(known) for name, text in self.variables.items()}


def find_test_command(scripts: Mapping[str, str], runner: str | None = None) -> TestCommand | None:
    """The runner's call in the `test` script, or in one that it calls, or else in another script for tests."""
    others = [name for name in scripts if name.startswith("test")]
    for name in dict.fromkeys([*_USUAL_SCRIPTS, *others]):
        for command in _commands_in_script(scripts, name, ()):
            if runner in (None, command.runner):
                return command
    return None


def _commands_in_script(scripts: Mapping[str, str], name: str, callers: tuple[str, ...]) -> Iterator[TestCommand]:
    if name not in scripts or name in callers:
        return
    for words in _simple_commands(scripts[name]):
        start = next((index for index, word in enumerate(words) if _runner_named(word)), len(words))
        if any(_IN_OTHER_PACKAGES.fullmatch(word) for word in words[:start]) and "node" not in words[:start]:
            return
        variables = dict(word.split("=", 1) for word in words[:start] if _ASSIGNMENT.fullmatch(word))
        called, arguments = _scripts_called(words, scripts, (*callers, name))
        for script in called:
            for inner in _commands_in_script(scripts, script, (*callers, name)):
                inherited = {**variables, **inner.variables}
                yield replace(inner, arguments=(*inner.arguments, *arguments), variables=inherited)
        if not called and start < len(words) and set(words[start:]).isdisjoint(_NOT_A_TEST_RUN):
            yield _direct_call(words[:start], words[start], words[start + 1 :], variables)


def _direct_call(before: list[str], program: str, arguments: list[str], variables: dict[str, str]) -> TestCommand:
    runner = _runner_named(program)
    if runner == "vitest" and arguments and arguments[0] in _VITEST_COMMANDS:
        arguments = arguments[1:]
    node_options = before[before.index("node") + 1 :] if "node" in before else []
    return TestCommand(runner, tuple(word for word in arguments if word != "--"), variables, tuple(node_options))


def _runner_named(word: str) -> str:
    """The runner that a word such as `jest` or `node_modules/jest/bin/jest.js` starts, or ""."""
    name = basename(word).removesuffix(".js").removesuffix(".mjs")
    return name if name in RUNNERS and (word == name or "node_modules/" in word or "bin/" in word) else ""


def _scripts_called(
    words: list[str], scripts: Mapping[str, str], callers: tuple[str, ...]
) -> tuple[list[str], list[str]]:
    """The scripts that a command such as `npm run unit -- --ci` calls, and the arguments that it hands them."""
    for index, word in enumerate(words):
        rest = words[index + 1 :]
        if word in _SCRIPT_LISTERS:
            patterns = [re.escape(pattern).replace(r"\*", ".*") for pattern in rest]
            return [name for pattern in patterns for name in scripts if re.fullmatch(pattern, name)], []
        if word in _PACKAGE_MANAGERS or (word == "node" and rest[:1] == ["--run"]):
            while rest and (rest[0] in ("run", "run-script") or rest[0].startswith("-")):
                rest = rest[1:]
            if rest and rest[0] in scripts and rest[0] not in callers:
                return rest[:1], [argument for argument in rest[1:] if argument != "--"]
    return [], []


def _simple_commands(script: str) -> list[list[str]]:
    """The words of each command of a shell line, without its redirections."""
    lexer = shlex.shlex(re.sub(r"\s\d?>+&?\s*\S+", "", script), posix=True, punctuation_chars=";&|")
    lexer.whitespace_split = True
    try:
        words = list(lexer)
    except ValueError:
        return []
    return [list(group) for is_operator, group in groupby(words, _OPERATORS.__contains__) if not is_operator]
