"""Vitest as a `Runner`."""

from pathlib import Path

from redproof.runners.node.runner import NodeRunner


class Vitest(NodeRunner):
    name = "vitest"
    host_script = Path(__file__).resolve().with_name("host.mjs")
    how_to_name_tests = "Use Vitest's --reporter=json, --reporter=junit or --reporter=verbose."

    def foreground_arguments(self, arguments: list[str], report: Path) -> list[str]:
        if arguments[:1] == ["run"]:
            arguments = arguments[1:]
        has_a_reporter = any(argument.startswith("--reporter") for argument in arguments)
        reporters = ["--reporter=json"] if has_a_reporter else ["--reporter=default", "--reporter=json"]
        return ["run", *arguments, *reporters, f"--outputFile.json={report}"]
