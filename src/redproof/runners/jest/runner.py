"""Jest as a `Runner`."""

from pathlib import Path

from redproof.runners.node.runner import NodeRunner


class Jest(NodeRunner):
    name = "jest"
    host_script = Path(__file__).resolve().with_name("host.cjs")
    how_to_name_tests = "Use Jest's --json or --verbose."

    def foreground_arguments(self, arguments: list[str], report: Path) -> list[str]:
        return ["--json", f"--outputFile={report}", "--watchAll=false", *arguments]
