"""The test runners that redproof can drive. No other module outside a runner's own package imports one."""

from redproof.interfaces.registry import Registry
from redproof.interfaces.runner import Runner

LANGUAGE_OF_RUNNER = {"pytest": "python", "vitest": "javascript", "jest": "javascript", "go": "go", "command": "files"}


def _pytest() -> Runner:
    from redproof.runners.pytest.runner import Pytest

    return Pytest()


RUNNERS: Registry[Runner] = Registry(
    pytest=_pytest,
)
DEFAULT_RUNNER = RUNNERS["pytest"]
