"""What one red run is worth."""

import re
from typing import Literal

from redproof.judge.check.attempts import ChangeFacts
from redproof.model.observation import Attempt, Failure
from redproof.model.trace import Red

_READ_ONLY = re.compile("has no setter|can't set attribute")
Contact = Literal["direct", "indirect", "new code only", "none"]


def kind_of_red(attempt: Attempt) -> Red:
    return "assertion" if any(failure.is_assertion for failure in attempt.failures) else "crash"


def lacks_new_api(attempt: Attempt, context: ChangeFacts) -> bool:
    """Whether it failed only because something that the change adds is not there yet."""
    added = context.difference.added_api
    return bool(attempt.failures) and all(
        (any(map(added.explains, failure.lacks)) or _passes_an_inherited_field(failure, context))
        and not _is_the_old_codes_own(failure, attempt, context)
        for failure in attempt.failures
    )


def _passes_an_inherited_field(failure: Failure, context: ChangeFacts) -> bool:
    """A generated constructor is named after the subclass, which need not have changed, or after no class at all."""
    callees = [lack.owner for lack in failure.lacks if lack.kind == "arguments"]
    to_a_class = any(name[:1].isupper() or name == "__init__" for name in callees)
    changed = context.difference.added_api.signatures
    return to_a_class and len(failure.frames) == 1 and any(name[:1].isupper() for name in changed)


def _is_the_old_codes_own(failure: Failure, attempt: Attempt, context: ChangeFacts) -> bool:
    """Old code that uses a name which it never defined, or leaves out an argument, is broken in itself."""
    if len(failure.frames) < 2:
        return False
    test, last = failure.frames[0], failure.frames[-1]
    if failure.type == "NameError":
        return last.path in context.product_files
    by_other_code = last.in_repository and last.path != test.path and "*" not in last.source
    return by_other_code and " missing " in failure.message and attempt.goes_on_to_check


def is_artefact(attempt: Attempt, new: Attempt, context: ChangeFacts) -> bool:
    """Whether undoing a change broke the code in a way that says nothing about the test."""
    added, removed = context.difference.added_api, context.difference.removed_api
    for lack in attempt.lacks:
        if (
            lack.kind in ("module", "name")
            or removed.accounts_for(lack)
            or (lack.kind != "attribute" and added.explains(lack))
        ):
            return True
    if any(_READ_ONLY.search(failure.message) and len(failure.frames) > 1 for failure in attempt.failures):
        return True  # an old body sets what has become a property
    return any(callee in new.footprint.ran and caller in new.footprint.ran for callee, caller in context.hazards)


def checks_the_result(attempt: Attempt) -> bool:
    """An empty body crashes any caller that uses its result. That only counts if the caller is a check."""
    return kind_of_red(attempt) == "assertion" or attempt.goes_on_to_check


def reads_text(attempt: Attempt, context: ChangeFacts) -> bool:
    failed_line = " ".join(frame.source for failure in attempt.failures for frame in failure.frames[:1])
    if any(path.rpartition("/")[2] in re.findall(r"[\w.-]+\.\w+", failed_line) for path in context.prose_files):
        return True
    return (
        attempt.footprint.read_source
        or attempt.at_import.read_source
        or bool(attempt.footprint.loaded & context.prose_files)
    )


def only_misses_an_attribute(attempt: Attempt, context: ChangeFacts) -> bool:
    """Whether the test merely touches an attribute that the change introduces, and checks nothing."""
    added = context.difference.added_api
    in_the_test = all(len(failure.frames) == 1 for failure in attempt.failures)
    return in_the_test and any(map(added.accounts_for, attempt.lacks)) and not checks_the_result(attempt)


def _spells_a_new_name(attempt: Attempt, context: ChangeFacts) -> bool:
    lines = (frame.source for failure in attempt.failures for frame in failure.frames[:1])
    return not context.difference.added_api.names.isdisjoint(re.findall(r"['\"](\w+)['\"]", " ".join(lines)))


def contact(old: Attempt, new: Attempt, context: ChangeFacts) -> Contact:
    """How a test that is red on the old side came to depend on the change."""
    loaded = old.footprint.loaded | new.footprint.loaded
    if old.checks_text or (old.footprint.read_source and old.inspects):
        return "none"
    if old.footprint.ran or any(not path.endswith(".py") for path in loaded & context.data_files):
        return "direct"
    if reads_text(old, context) or (old.inspects and _spells_a_new_name(old, context)):
        return "none"
    if old.at_import.ran:
        return "indirect"
    if old.inspects:
        return "none"
    if (new.footprint.ran | new.at_import.ran) & context.added_functions:
        return "new code only"
    unseen = any(not path.endswith(".py") for path in context.data_files) or not old.footprint.complete or context.built
    return "indirect" if unseen or new.footprint.ran or loaded & context.changed_on_import else "none"
