"""The test runners that redproof can drive. No other module outside a runner's own package imports one."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path

from redproof.interfaces.registry import Registry
from redproof.interfaces.runner import Runner


def _pytest() -> Runner:
    from redproof.runners.pytest.runner import Pytest

    return Pytest()


def _command() -> Runner:
    from redproof.runners.command.runner import CommandRunner

    return CommandRunner()


def _vitest() -> Runner:
    from redproof.runners.vitest.runner import Vitest

    return Vitest()


def _jest() -> Runner:
    from redproof.runners.jest.runner import Jest

    return Jest()


def _go() -> Runner:
    from redproof.runners.go.runner import GoTest

    return GoTest()


RUNNERS: Registry[Runner] = Registry(
    command=_command,
    pytest=_pytest,
    vitest=_vitest,
    jest=_jest,
    go=_go,
)
DEFAULT_RUNNER = RUNNERS["pytest"]


def variables_for_setup(variables: Mapping[str, str], root: Path) -> dict[str, str]:
    """The environment variables for a command that installs dependencies in the private clone at `root`."""
    from redproof.runners.pytest.setup_variables import for_installing_in

    return for_installing_in(variables, root)


def variables_for_checks_in_a_clone(variables: Mapping[str, str]) -> dict[str, str]:
    """The environment variables under which the runners prefer what that command installed."""
    from redproof.runners.pytest.setup_variables import without_active_environment

    return without_active_environment(variables)


def keeping_processes(folder: Path) -> AbstractContextManager[None]:
    """In this block, checks that follow one another share the runner's processes. They may write to `folder`."""
    from redproof.runners.pytest.fork_server import KEPT_PARENTS

    return KEPT_PARENTS.keeping(folder)
