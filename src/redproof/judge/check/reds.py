"""What one red run is worth: whether it shows the old behaviour, and how the test came to depend on the change."""

import re
from typing import Literal

from redproof.judge.check.facts import ChangeFacts
from redproof.model.observation import Attempt
from redproof.model.trace import Red

Contact = Literal["direct", "indirect", "new code only", "none"]
"""How a red test touches the change.

- `direct`: it ran a changed function, or opened a changed data file.
- `indirect`: it may have used the change in a way that tracing does not show, such as a constant.
- `new code only`: on the head it runs added functions, and on the old code nothing that changed.
- `none`: it looked only at names or text, or kept clear of the change.
"""


def kind_of_red(attempt: Attempt) -> Red:
    return "assertion" if "assertion" in attempt.kinds else "crash"


def is_unclassified(attempt: Attempt) -> bool:
    """Whether it is red for a reason that nobody could tell."""
    return not attempt.failures or "unclassified" in attempt.kinds


def only_misses_names(attempt: Attempt) -> bool:
    """Whether it failed only because something that it needs does not exist on its side."""
    return attempt.kinds == {"missing_name"}


def is_artefact(variant: Attempt, new: Attempt, facts: ChangeFacts) -> bool:
    """Whether a red on a variant comes from how redproof rewrote the code, and so says nothing about the test."""
    if "missing_name" in variant.kinds or is_unclassified(variant):
        return True
    return any(callee in new.footprint.ran and caller in new.footprint.ran for callee, caller in facts.hazards)


def checks_the_result(attempt: Attempt) -> bool:
    """Whether the test checks something at or after the point where it failed.

    An empty stub crashes any caller that uses its result. That counts only if the test goes on to check it.
    """
    return kind_of_red(attempt) == "assertion" or attempt.goes_on_to_check


def reads_text(attempt: Attempt, facts: ChangeFacts) -> bool:
    """Whether the test read changed source or a changed document, or names such a document where it failed."""
    if attempt.footprint.read_source or attempt.at_import.read_source or attempt.footprint.loaded & facts.prose_files:
        return True
    failed_lines = " ".join(frame.source for failure in attempt.failures for frame in failure.frames[:1])
    file_names = re.findall(r"[\w.-]+\.\w+", failed_lines)
    return any(path.rpartition("/")[2] in file_names for path in facts.prose_files)


def only_touches_an_added_attribute(attempt: Attempt) -> bool:
    """Whether the test itself uses an attribute that the change introduces, and checks nothing after."""
    in_the_test = all(len(failure.frames) == 1 for failure in attempt.failures)
    return in_the_test and bool(attempt.missing & {"added", "added attribute"}) and not checks_the_result(attempt)


def contact(old: Attempt, new: Attempt, facts: ChangeFacts) -> Contact:
    """How a test that is red on the old side, and green on the new, came to depend on the change."""
    loaded = old.footprint.loaded | new.footprint.loaded
    if old.checks_source_text or (old.footprint.read_source and old.inspects_code):
        return "none"
    if old.footprint.ran or loaded & facts.data_files:
        return "direct"
    if _looks_without_running(old, facts):
        return "none"
    if old.at_import.ran:
        return "indirect"
    if (new.footprint.ran | new.at_import.ran) & facts.added_functions:
        return "new code only"
    could_be_unseen = bool(facts.data_files) or not old.footprint.complete or facts.built
    return "indirect" if could_be_unseen or new.footprint.ran or loaded & facts.changed_on_import else "none"


def _looks_without_running(old: Attempt, facts: ChangeFacts) -> bool:
    """Whether a test that ran no changed function only read text or asked what the code has.

    To ask what the code has is fair where a changed function shaped it on import, as a decorator does.
    """
    asks_for_a_name = old.inspects_code and (old.quotes_added_name or not old.at_import.ran)
    return asks_for_a_name or reads_text(old, facts)
