"""The test runners that redproof can drive. No other module outside a runner's own package imports one."""

from redproof.interfaces.runner import Runner
from redproof.runners.pytest.runner import Pytest

RUNNERS: dict[str, Runner] = {"pytest": Pytest()}
DEFAULT_RUNNER = RUNNERS["pytest"]
