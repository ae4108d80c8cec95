"""pytest's command line for a session."""

import re
import shlex
from collections.abc import Iterator
from pathlib import Path

from redproof.languages.python.tests.pytest_config import PytestConfig

# Options that stop early, reorder, repeat, distribute, measure or report. -m, -k, --deselect and --ignore stay:
# the probe overrules them for changed tests, and keeps to them for the others.
_WITH_A_VALUE = re.compile(
    r"-n|--(numprocesses|maxprocesses|dist|tx|rsyncdir|max-worker-restart|maxfail|count|repeat-scope|reruns|reruns-delay"
    r"|only-rerun|rerun-except|retries|retry-delay|randomly-seed|random-order-(bucket|seed)|flake-runs|splits|group"
    r"|splitting-algorithm|durations(-min|-path)?|cov-(report|config|fail-under|context|precision)|junit-?xml|junit-prefix"
    r"|html|css|alluredir|report-log|json-report-file|basetemp|rootdir|confcutdir|tb|lfnf|last-failed-no-failures"
    r"|log-file|pastebin|color|workers|tests-per-worker|shard-id|num-shards|order-scope|max-runs|min-passes)"
)
_WITH_AN_OPTIONAL_VALUE = frozenset({"--cov", "--cache-show", "--debug"})
_ALONE = re.compile(
    r"-[xfd]|-n\w+|--(exitfirst|lf|last-failed|ff|failed-first|nf|new-first|sw|stepwise|(sw|stepwise)-\w+|looponfail|forked"
    r"|boxed|cov-\w[\w-]*|no-cov[\w-]*|random-order|randomly-[\w-]+|reverse|flake-finder|force-flaky|testmon[\w-]*|picked"
    r"|pdb|trace|co|collect-?only|cache-clear|self-contained-html|json-report|memray|profile|profile-svg|pyargs"
    r"|store-durations|snapshot-update|force-regen|regen-all)"
)
_BLOCKED_PLUGINS = ("randomly", "pytest_randomly", "random_order", "sugar", "pytest-testmon")


def kept_options(addopts: list[str]) -> Iterator[str]:
    words = list(reversed(addopts))
    while words:
        word = words.pop()
        name, has_value, _ = word.partition("=")
        if _WITH_A_VALUE.fullmatch(name) or name in _WITH_AN_OPTIONAL_VALUE:
            if not has_value and words and not words[-1].startswith("-"):
                words.pop()
        elif re.fullmatch("-[lqsvx]+", word):
            yield from [word.replace("x", "")] * bool(word.strip("-x"))
        elif not _ALONE.fullmatch(name):
            yield word


def pytest_arguments(config: PytestConfig, plugins: bool, root: Path, private: Path, files: list[str]) -> list[str]:
    """`private` is a folder of the session's own."""
    if config.path is None:  # or pytest would go on looking above the snapshot
        (private / "pytest.ini").write_text("[pytest]\n")
    folder = root / config.folder
    own = ["-c", str(root / config.path if config.path else private / "pytest.ini"), f"--rootdir={folder}"]
    own += [f"--confcutdir={folder}", f"--basetemp={private / 'tmp' / 'pytest'}"]
    own += ["--tb=native", "--color=no", "-o", "addopts="]
    for plugin, option in (("cacheprovider", f"cache_dir={private / 'cache'}"), ("logging", "log_file=")):
        # Setting an option of a plugin that is switched off is an error under --strict-config.
        if not (plugins and any(word.endswith(f"no:{plugin}") for word in config.addopts)):
            own += ["-o", option]
    if plugins:
        project = [*kept_options(config.addopts), *(f"-pno:{name}" for name in _BLOCKED_PLUGINS)]
        if required := config.words("required_plugins"):
            kept = (name for name in required if not re.match(r"pytest.(randomly|random.order|sugar|testmon)", name))
            project += ["-o", f"required_plugins={shlex.join(kept)}"]
    else:
        unknown = ("PytestUnknownMarkWarning", "PytestConfigWarning")
        project = ["-o", "required_plugins=", *(f"-Wignore::pytest.{name}" for name in unknown)]
    return [*project, *own, *(str(root / file) for file in files)]
