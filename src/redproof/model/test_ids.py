"""The parts of a test id."""

import re


def split_case(test_id: str) -> tuple[str, str]:
    """The id of a test function, and its parameters in brackets. Both a folder and a parameter can hold anything."""
    if not test_id.endswith("]"):
        return test_id, ""
    path, separator, _ = test_id.partition("::")
    start = len(path) if separator and re.search(r"\.\w+\Z", path) and path.count("[") == path.count("]") else 0
    bracket = test_id.find("[", start)
    return (test_id[:bracket], test_id[bracket:]) if bracket > 0 else (test_id, "")


def function_of(test_id: str) -> str:
    return split_case(test_id)[0]


def words_of(test_id: str) -> list[str]:
    """Folders, module, classes and function, however they were joined."""
    return re.findall(r"[^./\\:]+", re.sub(r"\.py(?=::)", "", function_of(test_id))) or [test_id]


def could_mean(vague: str, full: str) -> bool:
    """Whether a bare, dotted or partial id could be one of the test `full`."""
    some, whole = words_of(vague), words_of(full)
    return some[-1] == whole[-1] and (set(some) <= set(whole) or some[-len(whole) :] == whole)
