"""The arguments that several tools take, each with the description that an agent reads."""

from typing import Annotated, Literal

from pydantic import Field

PythonArgument = Annotated[str | None, Field(description="A Python project's interpreter, if the one found is wrong.")]
LinksArgument = Annotated[list[str] | None, Field(description="Links of the form AC-1=tests/test_x.py::test_y.")]
SecondsArgument = Annotated[float | None, Field(description="Seconds for one test.")]
SandboxArgument = Annotated[
    bool, Field(description="No network, credentials or home folder: for code that is not trusted.")
]
PluginsArgument = Annotated[
    Literal["project", "none"] | None, Field(description="Load the project's pytest plugins, or none.")
]
AttemptsArgument = Annotated[int | None, Field(description="Attempts a side, 2 to 5.")]
RunArgument = Annotated[str | None, Field(description="The run's name. Default: the current run.")]
FolderArgument = Annotated[
    str | None,
    Field(description="The worktree that you work in, if it is not the one where this server was started."),
]
