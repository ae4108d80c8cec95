"""The GitHub workflow that `init` writes."""

import re
import textwrap

import yaml

from redproof.model.errors import RedproofError
from redproof.workflows.setup.install.go import go_steps
from redproof.workflows.setup.install.node import node_steps
from redproof.workflows.setup.install.python import python_steps
from redproof.workflows.setup.install.steps import Step
from redproof.workflows.setup.project_files import ProjectFiles
from redproof.workflows.setup.templates import GIT_URL, template

_ON_GITHUB = re.compile(r"\w+://(?:git@)?github\.com/([\w.-]+/[\w.-]+?)(?:\.git)?/?")
_STEP_INDENT = " " * 6


def install_steps(files: ProjectFiles) -> list[Step]:
    """The steps that install the repository's projects. A tool that is set up already is not set up again."""
    others = [*node_steps(files), *go_steps(files)]
    steps: list[Step] = []
    latest: dict[object, Step] = {}
    for step in (*python_steps(files, is_the_only_language=not others), *others):
        if "uses" not in step or latest.get(step["uses"]) != step:
            steps.append(step)
        latest[step.get("uses")] = step
    return steps


def workflow_text(steps: list[Step], source: str | None) -> str:
    """The workflow. `source` is the git URL to install redproof from, with an optional @REF."""
    start = template("workflow.yml")
    installing = _as_yaml(steps) if steps else f"{_STEP_INDENT}# Install what the tests need here.\n"
    if source and (action := _as_action(source)):
        return start + installing + template("action_step.yml").replace("ACTION", action)
    address = source.removeprefix("git+") if source else "${{ vars.REDPROOF_SOURCE }}"
    return start + template("install_step.yml").replace("GIT_URL", address) + installing + template("check_steps.yml")


def _as_action(source: str) -> str | None:
    """`OWNER/NAME@REF`, if the source is a ref on GitHub."""
    parts = GIT_URL.fullmatch(source)
    if parts is None:
        hint = "Give the https or ssh URL of redproof's repository, without a password, and @REF if you like."
        raise RedproofError("usage", "--source is not a git URL", hint)
    url, ref = parts.groups()
    on_github = _ON_GITHUB.fullmatch(url)
    return f"{on_github[1]}@{ref}" if ref and on_github else None


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: object) -> bool:
        return True

    def represent_script(self, text: str) -> yaml.ScalarNode:
        """Write a text of whole lines as a block."""
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None)


_Dumper.add_representer(str, _Dumper.represent_script)


def _as_yaml(steps: list[Step]) -> str:
    text = yaml.dump(steps, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=1000)
    return textwrap.indent(text, _STEP_INDENT)
