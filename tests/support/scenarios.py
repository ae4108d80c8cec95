"""Many small changes in one repository, so that one check answers for all of them."""

from dataclasses import dataclass

from support.projects import text


@dataclass
class Scenario:
    """The two versions of a product module and of its test file, which imports it as `post.it`. None is no file."""

    old: str | None
    new: str | None
    test: str | None
    expected: object
    old_test: str | None = None


def files_of(scenarios):
    """The base's files, and those that differ at the head."""
    base, head = {"post/__init__.py": ""}, {}
    for name, scenario in scenarios.items():
        versions = {
            f"post/{name}.py": (scenario.old, scenario.new),
            f"tests/test_{name}.py": (scenario.old_test, scenario.test),
        }
        for path, pair in versions.items():
            old, new = (source and text(source).replace("post.it", f"post.{name}") for source in pair)
            if old is not None:
                base[path] = old
            if new != old:
                head[path] = new
    return base, head


def outcome_in(trace, name):
    return trace.outcome(f"tests/test_{name}.py::test_it")
