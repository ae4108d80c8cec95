"""pytest's command line for a session."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from redproof.languages.python.tests.pytest_config import PytestConfig
from redproof.runners.pytest.session_folder import SessionFolder

# The options that are dropped: those that stop early, reorder, repeat, distribute, measure or report.
# -m, -k, --deselect and --ignore stay: the probe overrules them for changed tests, and keeps to them for the others.
_WITH_A_VALUE = re.compile(
    r"-n|--(numprocesses|maxprocesses|dist|tx|rsyncdir|max-worker-restart|maxfail|count|repeat-scope|reruns|reruns-delay"
    r"|only-rerun|rerun-except|retries|retry-delay|randomly-seed|random-order-(bucket|seed)|flake-runs|splits|group"
    r"|splitting-algorithm|durations(-min|-path)?|cov-(report|config|fail-under|context|precision)|junit-?xml|junit-prefix"
    r"|html|css|alluredir|report-log|json-report-file|basetemp|rootdir|confcutdir|tb|lfnf|last-failed-no-failures"
    r"|log-file|pastebin|color|workers|tests-per-worker|shard-id|num-shards|order-scope|max-runs|min-passes)"
)
_WITH_AN_OPTIONAL_VALUE = frozenset({"--cov", "--cache-show", "--debug"})
_WITHOUT_A_VALUE = re.compile(
    r"-[xfd]|-n\w+|--(exitfirst|lf|last-failed|ff|failed-first|nf|new-first|sw|stepwise|(sw|stepwise)-\w+|looponfail|forked"
    r"|boxed|cov-\w[\w-]*|no-cov[\w-]*|random-order|randomly-[\w-]+|reverse|flake-finder|force-flaky|testmon[\w-]*|picked"
    r"|pdb|trace|co|collect-?only|cache-clear|self-contained-html|json-report|memray|profile|profile-svg"
    r"|store-durations|snapshot-update|force-regen|regen-all)"
)
_BLOCKED_PLUGINS = ("randomly", "pytest_randomly", "random_order", "sugar", "pytest-testmon")
_BLOCKED_DISTRIBUTIONS = re.compile(r"pytest.(randomly|random.order|sugar|testmon)")


def kept_options(addopts: list[str]) -> Iterator[str]:
    """The words of the project's `addopts` that a session keeps: `-xq -n 4 -m fast` gives `-q -m fast`."""
    words = list(reversed(addopts))
    while words:
        word = words.pop()
        name, has_value, _ = word.partition("=")
        if _WITH_A_VALUE.fullmatch(name) or name in _WITH_AN_OPTIONAL_VALUE:
            if not has_value and words and not words[-1].startswith("-"):
                words.pop()
        elif re.fullmatch("-[lqsvx]+", word):
            if word.strip("-x"):
                yield word.replace("x", "")
        elif not _WITHOUT_A_VALUE.fullmatch(name):
            yield word


def pytest_arguments(
    config: PytestConfig, plugins: bool, root: Path, folder: SessionFolder, files: list[str]
) -> list[str]:
    """The arguments that run `files` in the snapshot at `root`. `plugins` says whether the project's are loaded."""
    return [
        *(_project_options(config) if plugins else _options_without_plugins()),
        *_session_options(config, plugins, root, folder),
        *(str(root / file) for file in files),
    ]


def _project_options(config: PytestConfig) -> list[str]:
    # The options stay in `addopts`. On the command line, some would mean something else: `-p no:…` acts earlier there.
    options = ["-o", f"addopts={shlex.join(kept_options(config.addopts))}"]
    options += [f"-pno:{name}" for name in _BLOCKED_PLUGINS]
    if required := config.words("required_plugins"):
        still_required = (name for name in required if not _BLOCKED_DISTRIBUTIONS.match(name))
        options += ["-o", f"required_plugins={shlex.join(still_required)}"]
    return options


def _options_without_plugins() -> list[str]:
    """Keep pytest from complaining of the marks and settings that belong to plugins."""
    warnings = ("PytestUnknownMarkWarning", "PytestConfigWarning")
    return ["-o", "addopts=", "-o", "required_plugins=", *(f"-Wignore::pytest.{name}" for name in warnings)]


def _session_options(config: PytestConfig, plugins: bool, root: Path, folder: SessionFolder) -> list[str]:
    """Keep pytest's reading inside the snapshot, and its writing inside the session's folder."""
    if config.path is None:  # without a file, pytest would go on looking above the snapshot
        config_file = folder.path / "pytest.ini"
        config_file.write_text("[pytest]\n")
    else:
        config_file = root / config.path
    rootdir = root / config.folder
    options = ["-c", str(config_file), f"--rootdir={rootdir}", f"--confcutdir={rootdir}"]
    options += [f"--basetemp={folder.temporary / 'pytest'}", "--tb=native", "--color=no"]
    for plugin, setting in (("cacheprovider", f"cache_dir={folder.pytest_cache}"), ("logging", "log_file=")):
        # Setting an option of a plugin that is switched off is an error under --strict-config.
        is_switched_off = plugins and any(word.endswith(f"no:{plugin}") for word in config.addopts)
        if not is_switched_off:
            options += ["-o", setting]
    return options
