"""The rules that give a Python failure its kind. For each side, the first rule that fits decides.

The same error means different things on different sides. `NameError: name 'fee' is not defined` in the base's own
code is a real bug. In a variant that redproof wrote, it only shows that undoing a change left the code broken.
"""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from redproof.languages.python.changes.api_names import ApiNames
from redproof.languages.python.failures.error_messages import MissingName
from redproof.model.observation import Attempt, Failure, FailureKind, Missing, SideName


@dataclass(frozen=True)
class ChangedNames:
    """What the rules know of the change."""

    added: ApiNames
    removed: ApiNames
    product_files: Collection[str]  # those whose code changed
    is_test_side: Callable[[str], bool]  # at the base


class Symptoms(NamedTuple):
    """One failure of an attempt, with the names that it says are missing."""

    failure: Failure
    attempt: Attempt
    names: Sequence[MissingName]


class Rule(NamedTuple):
    """With no `kind`, the failure is the assertion or crash that it looks like."""

    fits: Callable[[Symptoms, ChangedNames], bool]
    kind: FailureKind | None
    missing: Missing | None


def is_defined_by(api: ApiNames, name: MissingName) -> bool:
    """Whether the missing name is one of these definitions or parameters."""
    if name.kind == "parameter":
        return name.name in api.parameters or name.name in api.keywords or name.owner in api.signatures
    if name.kind == "arguments":
        return name.owner in api.signatures
    # A package's folder can have another name than the package, so only the last part is compared.
    last_part = name.name.rpartition(".")[2]
    is_module = any(last_part == module.rpartition(".")[2] for module in api.modules)
    return is_module or (name.kind != "module" and last_part in api.names)


def _is_defined_or_set_by(api: ApiNames, name: MissingName) -> bool:
    """The same, counting the attributes that methods set on `self`."""
    return is_defined_by(api, name) or (name.kind == "attribute" and name.name in api.attributes)


# On the old code


def uses_an_added_name(symptoms: Symptoms, change: ChangedNames) -> bool:
    """`from shop import late_fee`, where the change adds `late_fee`."""
    return any(is_defined_by(change.added, name) for name in symptoms.names)


def passes_an_inherited_field(symptoms: Symptoms, change: ChangedNames) -> bool:
    """`Parcel(1, 2)`, where a dataclass that `Parcel` inherits from gains a field.

    The error names the subclass, which need not have changed, or only `__init__`.
    """
    callees = [name.owner for name in symptoms.names if name.kind == "arguments"]
    calls_a_class = any(callee[:1].isupper() or callee == "__init__" for callee in callees)
    a_class_changed = any(name[:1].isupper() for name in change.added.signatures)
    return calls_a_class and len(symptoms.failure.frames) == 1 and a_class_changed


def old_code_forgot_an_added_name(symptoms: Symptoms, change: ChangedNames) -> bool:
    """The old product uses a name that it never imported, or leaves out an argument: that is the bug being fixed."""
    failure = symptoms.failure
    if len(failure.frames) < 2 or not uses_an_added_name(symptoms, change):
        return False
    test, last = failure.frames[0], failure.frames[-1]
    if failure.type == "NameError":
        return last.path in change.product_files
    forwards_star_args = "*" in last.source  # then the arguments are the test's
    called_by_the_product = last.in_repository and last.path != test.path and not forwards_star_args
    return called_by_the_product and " missing " in failure.message and symptoms.attempt.goes_on_to_check


def uses_an_added_attribute(symptoms: Symptoms, change: ChangedNames) -> bool:
    """`cart.total`, where the change sets `self.total`. That is state, so a check of it can be a real red."""
    return any(_is_defined_or_set_by(change.added, name) for name in symptoms.names)


# On the head


def lacks_a_dependency(symptoms: Symptoms, change: ChangedNames) -> bool:
    """`import yaml`, where it is not installed."""
    return any(name.kind == "module" and not is_defined_by(change.removed, name) for name in symptoms.names)


def lost_a_fixture_or_helper(symptoms: Symptoms, _change: ChangedNames) -> bool:
    """The test asks for a fixture that is gone, or its file imports a name that is."""
    cannot_import = symptoms.attempt.outcome == "collection_error" and bool(symptoms.names)
    return cannot_import or symptoms.failure.type == "FixtureLookupError"


# The base's tests on the head's product


def uses_a_removed_name(symptoms: Symptoms, change: ChangedNames) -> bool:
    """`from shop import late_fee`, where the change removes `late_fee`."""
    return any(_is_defined_or_set_by(change.removed, name) for name in symptoms.names)


def product_uses_a_removed_name(symptoms: Symptoms, change: ChangedNames) -> bool:
    """`checkout` still calls `late_fee`, which the change removes. It does not just pass on what the test asked."""
    last = next((frame for frame in reversed(symptoms.failure.frames) if frame.in_repository), None)
    if last is None or change.is_test_side(last.path) or not uses_a_removed_name(symptoms, change):
        return False
    if any(name.kind in ("parameter", "arguments") for name in symptoms.names):
        may_forward_star_args = re.search(r"[(,]\s*\*|^\*|\($", last.source)
        return not may_forward_star_args
    if last.function.startswith("__getattr"):
        return False
    words = re.findall(r"\w+", last.source)
    continues_below = last.source.endswith("(")
    return continues_below or any(name.name.rpartition(".")[2] in words for name in symptoms.names)


# On stubs, or with one change undone


def undoing_lost_a_name(symptoms: Symptoms, change: ChangedNames) -> bool:
    """An old body that was put back needs an import that is gone, or is called with a new parameter."""
    return any(
        name.kind in ("module", "name")
        or _is_defined_or_set_by(change.removed, name)
        or (name.kind != "attribute" and is_defined_by(change.added, name))
        for name in symptoms.names
    )


def undoing_sets_a_property(symptoms: Symptoms, _change: ChangedNames) -> bool:
    """An old body that was put back assigns `self.total`, which has become a read-only property."""
    failure = symptoms.failure
    return len(failure.frames) > 1 and bool(re.search("has no setter|can't set attribute", failure.message))


# On any side


def has_no_error(symptoms: Symptoms, _change: ChangedNames) -> bool:
    """The runner gave no exception to go by."""
    return not symptoms.failure.type


def misses_some_other_name(symptoms: Symptoms, _change: ChangedNames) -> bool:
    """`order.totl`: a name that the change neither adds nor removes."""
    return bool(symptoms.names)


_ON_OLD_CODE = (
    Rule(old_code_forgot_an_added_name, None, "added"),
    Rule(uses_an_added_name, "missing_name", "added"),
    Rule(passes_an_inherited_field, "missing_name", "added"),
    Rule(uses_an_added_attribute, None, "added attribute"),
)
_ON_THE_HEAD = (
    Rule(lacks_a_dependency, "missing_name", "dependency"),
    Rule(lost_a_fixture_or_helper, "missing_name", "test support"),
)
_OF_OLD_TESTS = (
    Rule(product_uses_a_removed_name, None, "removed but used"),
    Rule(uses_a_removed_name, "missing_name", "removed"),
)
_ON_A_VARIANT = (
    Rule(undoing_lost_a_name, "missing_name", "other"),
    Rule(undoing_sets_a_property, "unclassified", None),
)
_ON_ANY_SIDE = (
    Rule(has_no_error, "unclassified", None),
    Rule(misses_some_other_name, None, "other"),
)
_BY_SIDE: dict[SideName, Sequence[Rule]] = {
    SideName.OLD: _ON_OLD_CODE,
    SideName.BEFORE: _ON_OLD_CODE,
    SideName.NEW: _ON_THE_HEAD,
    SideName.OLD_TESTS: _OF_OLD_TESTS,
    SideName.OLD_TESTS_RESTORED: _OF_OLD_TESTS,
}


def kind_of(symptoms: Symptoms, change: ChangedNames) -> tuple[FailureKind, Missing | None]:
    """The failure's kind, and whose name it says is missing."""
    side = symptoms.attempt.side
    rules = _ON_A_VARIANT if side.is_variant else _BY_SIDE.get(side, ())
    plain: FailureKind = "assertion" if symptoms.failure.is_assertion else "crash"
    for rule in (*rules, *_ON_ANY_SIDE):
        if rule.fits(symptoms, change):
            return rule.kind or plain, rule.missing
    return plain, None
