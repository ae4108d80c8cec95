"""The reports of pytest and unittest, as a `ReportFormat`."""

import re

from redproof.interfaces.records import RunnerReport
from redproof.languages.python.tests.pytest_config import DEDICATED_FILES, SHARED_FILES

_AS_UNITTEST_PRINTS = re.compile(
    r"(\w+) \(([\w.]+?)(?:\.\1)?\)"
)  # `test_x (module.Class)`, `test_x (module.Class.test_x)`


class PytestReportFormat:
    root_files: tuple[str, ...] = DEDICATED_FILES + SHARED_FILES
    how_to_name_tests = "Use pytest's -rA, -v or --junitxml."

    def read(self, content: bytes, label: str) -> RunnerReport:
        from redproof.runners.pytest.parse_report import read_report

        return read_report(content, label)

    def standard_id(self, function: str) -> str:
        if match := _AS_UNITTEST_PRINTS.fullmatch(function):
            return f"{match[2]}.{match[1]}"
        return function.replace("::()::", "::")  # as old versions of pytest join a class and its method
