"""Whether the two versions of each changed definition have the same normal form."""

import ast
import contextlib
import copy
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import NamedTuple

from redproof.languages.python.changes.module_difference import ReadsAnnotations
from redproof.languages.python.changes.routine.canonical import Naming, canonical, identity_of, module_loggers
from redproof.languages.python.changes.routine.check_renames import consistent_renames
from redproof.languages.python.changes.routine.compared_texts import compared_anywhere, compared_texts
from redproof.languages.python.changes.routine.documentation import documentation_constants
from redproof.languages.python.changes.routine.format_strings import AS_STR, PLAIN
from redproof.languages.python.changes.routine.guess_renames import Renames, guess_renames, top_level_definitions
from redproof.languages.python.changes.routine.renamed_locals import rename_locals
from redproof.languages.python.changes.routine.renamed_parameters import renamed_parameters
from redproof.languages.python.changes.routine.same_meaning import respell
from redproof.languages.python.changes.routine.unreachable import drop_unreachable
from redproof.languages.python.changes.routine.wording import drop_wording
from redproof.languages.python.changes.usage import BothUsages
from redproof.languages.python.reach.resolver import SymbolId
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import DefinitionNode, Module, bound_names
from redproof.languages.python.syntax.statements import is_routine
from redproof.languages.python.variants.module_pair import ModulePair
from redproof.model.change import MODULE, Change
from redproof.model.trace import WhyNotJudged

# Each kind allows what those before it do. A change that mixes them is named after the last one that it needs.
_KINDS = (WhyNotJudged.RENAME, WhyNotJudged.UNREACHABLE, WhyNotJudged.SAME_MEANING, WhyNotJudged.WORDING)


class _Code(NamedTuple):
    """One version of a definition."""

    key: SymbolId
    statements: Sequence[ast.stmt]


class _Versions(NamedTuple):
    old: _Code
    new: _Code
    typed: bool = True  # whether annotations count


def find_routine(
    usages: BothUsages, paths: list[str], changes: Collection[Change], reads: ReadsAnnotations
) -> dict[str, WhyNotJudged]:
    """By id, the kind of each of the changes that is routine. `paths` are the changed Python files that are judged."""
    changes = [change for change in changes if change.kind != "file"]
    if not changes:
        return {}
    with contextlib.suppress(RecursionError):  # an expression too deep to compare
        comparison = _Comparison(usages, paths, changes, reads)
        return {change.id: kind for change in changes if (kind := comparison.kind_of(change))}
    return {}


class _Comparison:
    def __init__(self, usages: BothUsages, paths: list[str], changes: list[Change], reads: ReadsAnnotations) -> None:
        trees = usages.head.trees
        self.usages, self.reads = usages, reads
        self.pairs = {path: ModulePair(*modules) for path in paths if (modules := trees.modules(path))}
        self.renames = renames = consistent_renames(guess_renames(trees, self.pairs), usages, self.pairs)
        self.in_base = self._base_ids_by_head_id()
        functions = (SymbolId(change.path, change.name) for change in changes if change.kind == "function")
        self.parameters = renamed_parameters(
            usages, {key: self.in_base[key] for key in functions if key in self.in_base}
        )
        follows = bool(renames.files or renames.definitions)
        self.old_naming = Naming(usages.base.origins, follows, renames.definitions, renames, self.parameters.by_callee)
        self.new_naming = Naming(usages.head.origins, follows, set(renames.definitions.values()), Renames(), {})
        self._class_kinds: dict[SymbolId, WhyNotJudged | None] = {}

    def _base_ids_by_head_id(self) -> dict[SymbolId, SymbolId]:
        keys = [
            SymbolId(path, name)
            for path, (old, _) in self.pairs.items()
            for name in ("", *old.functions, *old.classes, *top_level_definitions(old))
            if path in self.usages.base.tree
        ]
        return {self.renames.in_head(key): key for key in keys}

    def kind_of(self, change: Change) -> WhyNotJudged | None:
        if change.name == MODULE:
            return self._kind_of_module(change.path) if self._keeps_its_imports(change) else None
        key = SymbolId(change.path, change.name)
        if key not in self.in_base or not self._keeps_its_class(key) or key.path in self._files_edited_in_moving:
            return None
        return self._kind_of_function(key) if change.kind == "function" else self._kind_of_class(key)

    # Functions

    def _kind_of_function(self, key: SymbolId) -> WhyNotJudged | None:
        old_key, module = self.in_base[key], self.pairs[key.path].new
        before, after = self.pairs[old_key.path].old.functions.get(old_key.name, []), module.functions[key.name]
        typed = any(self.reads(module, function) for function in after)
        return self._kind_of(_Versions(_Code(old_key, before), _Code(key, after), typed))

    # Classes

    def _keeps_its_class(self, key: SymbolId) -> bool:
        """For a member of a class that was renamed or moved, whether that class is otherwise the same.

        A new class that has only methods is no change of its own, so its methods answer for it.
        """
        owner = key.owner
        if not owner.name or self.in_base.get(owner) == owner:
            return True
        return owner in self.in_base and bool(self._kind_of_class(owner)) and self._keeps_its_class(owner)

    def _kind_of_class(self, key: SymbolId) -> WhyNotJudged | None:
        if key not in self._class_kinds:
            old_key = self.in_base[key]
            old, new = self.pairs[old_key.path].old, self.pairs[key.path].new
            members = {self.renames.members.get(name, name) for name in bound_names(old.scopes.get(old_key.name, ()))}
            has_lost_members = old_key != key and not members <= bound_names(new.scopes[key.name])
            versions = _Versions(_Code(old_key, _outlines(old, old_key.name)), _Code(key, _outlines(new, key.name)))
            self._class_kinds[key] = None if has_lost_members else self._kind_of(versions)
        return self._class_kinds[key]

    # A module's own statements

    @cached_property
    def _files_edited_in_moving(self) -> set[str]:
        """The moved files whose own statements differ. One that lost them all has no change of its own to show it."""
        return {path for path in self.renames.files.values() if not self._kind_of_module(path)}

    def _module_in_base(self, path: str) -> SymbolId:
        return self.in_base.get(SymbolId(path, ""), SymbolId(path, ""))

    def _kind_of_module(self, path: str) -> WhyNotJudged | None:
        old_key, key = self._module_in_base(path), SymbolId(path, "")
        old, new = self.pairs[old_key.path].old, self.pairs[path].new
        staying = [node for node in _own_statements(old) if not self._leaves(old_key.path, node, key.path)]
        arriving = {node: source for node in _own_statements(new) if (source := self._source_of(key.path, node))}
        new_loggers = {name for name in module_loggers(new) if self.new_naming.follows_imports and name not in old.text}
        others = [
            node
            for node in _own_statements(new)
            if node not in arriving and new_loggers.isdisjoint(bound_names([node]))
        ]
        kinds = [self._kind_of(_Versions(_Code(old_key, staying), _Code(key, others)))]
        kinds += [self._kind_of(_Versions(source, _Code(key, [node]))) for node, source in arriving.items()]
        return None if None in kinds else max(filter(None, kinds), key=_KINDS.index)

    def _keeps_its_imports(self, change: Change) -> bool:
        """Whether the changed names that the head imports stand for what they did."""
        old_path = self._module_in_base(change.path).path
        imported = self.usages.head.origins.globals_of(change.path).imported.keys() & change.names
        return "*" not in imported and all(
            identity_of(self.old_naming, old_path, name) == identity_of(self.new_naming, change.path, name)
            for name in imported
        )

    def _leaves(self, path: str, statement: ast.stmt, new_path: str) -> bool:
        """Whether it defines a value that moved to another file."""
        targets = (self.renames.definitions.get(SymbolId(path, name)) for name in bound_names([statement]))
        return any(target and target.path != new_path for target in targets)

    def _source_of(self, path: str, statement: ast.stmt) -> _Code | None:
        """For a value that came from another file, its definition there."""
        for name in bound_names([statement]):
            source = self.in_base.get(SymbolId(path, name))
            if source and self.renames.files.get(source.path, source.path) != path:
                node = top_level_definitions(self.pairs[source.path].old).get(source.name)
                return _Code(source, [node]) if node else None
        return None

    # Normal forms

    def _kind_of(self, versions: _Versions) -> WhyNotJudged | None:
        if not self._are_equal(versions, _KINDS[-1]):  # as for most changes
            return None
        return next((kind for kind in _KINDS[:-1] if self._are_equal(versions, kind)), _KINDS[-1])

    def _are_equal(self, versions: _Versions, kind: WhyNotJudged) -> bool:
        percent_s = self._conversion_for_percent_s(versions)
        old = _normal_form(self.old_naming, versions.old, kind, percent_s)
        new = _normal_form(self.new_naming, versions.new, kind, percent_s)
        old_texts: list[str] = []
        new_texts: list[str] = []
        if kind is WhyNotJudged.WORDING:
            documentation = documentation_constants(self.usages.head, versions.new.key.path, versions.new.statements)
            old_texts, new_texts = drop_wording(old, documentation), drop_wording(new, documentation)
        rename_locals(old, new, self.parameters.by_function.get(versions.old.key, {}))
        if fingerprint(old, versions.typed) != fingerprint(new, versions.typed):
            return False
        return old_texts == new_texts or self._match_alike(old_texts, new_texts, versions.new.key.path)

    def _conversion_for_percent_s(self, versions: _Versions) -> int:
        """What `%s` is in an f-string: `{x}`, unless the head writes `{x!s}` or a class makes the two differ."""
        before = self.pairs[versions.old.key.path].old.source(versions.old.statements)
        after = self.pairs[versions.new.key.path].new.source(versions.new.statements)
        if before.count("%s") == after.count("%s") and before.count("{") == after.count("{"):
            return AS_STR
        is_explicit = before.count("!s}") != after.count("!s}")
        if is_explicit or "%s" not in before + after or self.usages.head.product_files_with("__format__"):
            return AS_STR
        return PLAIN

    def _match_alike(self, old_texts: list[str], new_texts: list[str], path: str) -> bool:
        """Whether each text that the product looks for in messages is still found in the same ones."""
        if len(old_texts) != len(new_texts):
            return False
        sought = self._compared_anywhere | compared_texts(self.usages.head, path)
        pairs = list(zip(old_texts, new_texts, strict=True))
        return all((text in old.lower()) == (text in new.lower()) for text in sought for old, new in pairs)

    @cached_property
    def _compared_anywhere(self) -> set[str]:
        return compared_anywhere(self.usages.head)


def _normal_form(naming: Naming, code: _Code, kind: WhyNotJudged, percent_s: int) -> ast.Module:
    """The code without the differences that `kind` allows, other than wording."""
    path, owner = code.key.owner
    tree = ast.Module(canonical(naming, path, owner, code.statements), [])
    kinds = _KINDS[: _KINDS.index(kind) + 1]
    if WhyNotJudged.UNREACHABLE in kinds:
        drop_unreachable(tree)
    if WhyNotJudged.SAME_MEANING in kinds:
        respell(tree, percent_s, identity_of(naming, path, owner) if _is_plain_class(naming, code.key.owner) else "")
    return tree


def _is_plain_class(naming: Naming, key: SymbolId) -> bool:
    """Whether its name surely means the class itself. A decorator may put another class in its place."""
    module = naming.origins.module(key.path)
    nodes = module.classes.get(key.name, []) if module and not key.is_member else []
    return len(nodes) == 1 and not nodes[0].decorator_list


def _own_statements(module: Module) -> list[ast.stmt]:
    return [statement for statement in module.own_statements("") if not is_routine(statement, in_module=True)]


def _outlines(module: Module, name: str) -> list[ast.stmt]:
    """The definitions of a class, without its methods and inner classes."""
    outlines: list[ast.stmt] = []
    for node in module.classes.get(name, ()):
        outline = copy.copy(node)
        outline.body = [member for member in node.body if not isinstance(member, DefinitionNode)]
        outlines.append(outline)
    return outlines
