"""The two kinds of step in a GitHub workflow."""

from collections.abc import Mapping, Sequence

Step = dict[str, object]


def action_step(action: str, inputs: Mapping[str, object] | None = None) -> Step:
    return {"uses": action, "with": dict(inputs)} if inputs else {"uses": action}


def install_step(language: str, folder: str, commands: Sequence[str]) -> Step:
    """The step that runs a project's install commands in its folder."""
    step: Step = {"name": f"Install the {language} project and what its tests need"}
    if folder:
        step = {"name": f"Install the {language} project in {folder}", "working-directory": folder}
    return step | {"run": "".join(f"{command}\n" for command in commands)}
