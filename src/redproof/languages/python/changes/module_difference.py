"""The changed definitions of one Python file."""

import ast
import re
from collections.abc import Callable, Collection
from difflib import SequenceMatcher

from redproof.languages.python.changes.rebound_imports import Bindings
from redproof.languages.python.syntax.fingerprint import class_header, fingerprint, is_typing_only, steps
from redproof.languages.python.syntax.module import (
    Definition,
    Function,
    Module,
    bound_names,
    first_line,
    flatten,
    identifiers,
)
from redproof.languages.python.syntax.statements import (
    affected_names,
    differing,
    import_sources,
    is_routine,
    is_version_name,
    version_statements,
)
from redproof.model.change import MODULE, Change, Difference
from redproof.model.trace import NotJudged, WhyNotJudged

_TYPING_SOURCES = ("typing", "typing_extensions", "collections.abc", "__future__")
ReadsAnnotations = Callable[[Module, Definition], bool]


def same_function(old: Module, new: Module, name: str) -> bool:
    before, after = old.functions.get(name, []), new.functions.get(name, [])
    if not before or not after:
        return before == after
    return old.source(before) == new.source(after) or fingerprint(before) == fingerprint(after)


class ModuleComparison:
    """Adds one file's changes to `found`. `moved` holds the names that the change defines in a new place."""

    def __init__(
        self,
        path: str,
        old: Module,
        new: Module,
        reads: ReadsAnnotations,
        bindings: Bindings,
        moved: Collection[str],
        found: Difference,
    ) -> None:
        self.path, self.old, self.new, self.reads, self.moved, self.found = path, old, new, reads, moved, found
        self.bindings, self.versions = bindings, {*version_statements(old), *version_statements(new)}
        self.typing_only = {
            name for module in (old, new) for name, nodes in module.classes.items() if all(map(is_typing_only, nodes))
        }

    def run(self) -> None:
        listed = len(self.found.changes) + len(self.found.not_judged)
        self._compare_module()
        for name in self.new.classes | self.old.classes:
            self._compare_class(name)
        for name in self.new.functions | self.old.functions:
            if not same_function(self.old, self.new, name):
                self._compare_function(name)
        if listed == len(self.found.changes) + len(self.found.not_judged):
            self.found.not_judged.append(NotJudged(self.path, WhyNotJudged.COMMENTS))

    def _skip(self, name: str, why: WhyNotJudged) -> None:
        self.found.not_judged.append(NotJudged(f"{self.path}::{name}", why))

    def _rewire(self, name: str, lost: Collection[str]) -> None:
        self.found.rewired.append(
            Change(path=self.path, name=name, kind="values", edit="modified", names=tuple(sorted(lost)))
        )

    def _compare_function(self, name: str) -> None:
        before, after = self.old.functions.get(name, []), self.new.functions.get(name, [])
        owner = name.rpartition(".")[0]
        if not after:
            self.found.removed.append(Change(path=self.path, name=name, kind="function", edit="modified"))
            if not owner or owner in self.new.classes:
                self._skip(name, WhyNotJudged.REMOVED)
        elif owner in self.typing_only or self._differ_in_typing_alone(before, after):
            self._skip(name, WhyNotJudged.TYPING)
        else:
            self.found.changes.append(
                Change(
                    path=self.path,
                    name=name,
                    kind="function",
                    edit="modified" if before else "added",
                    line=after[-1].lineno,
                    statements=_changed_statements(before, after),
                    at_import=_import_time_parts(before) != _import_time_parts(after),
                )
            )

    def _differ_in_typing_alone(self, before: list[Function], after: list[Function]) -> bool:
        alike = fingerprint(before, typed=False) == fingerprint(after, typed=False)
        return alike and not any(self.reads(self.new, node) for node in after)

    def _compare_class(self, name: str) -> None:
        before, after = self.old.classes.get(name, []), self.new.classes.get(name, [])
        if not after:
            self._skip(name, WhyNotJudged.REMOVED)
            self._rewire(name, ())
            return
        old, new = (self._judged_statements(module, name) for module in (self.old, self.new))
        if not before:
            has_methods = any(isinstance(statement, Function) for statement in flatten(after[-1].body))
            if name in self.typing_only or "TypedDict" in identifiers(after[-1].bases):
                self._skip(name, WhyNotJudged.TYPING)
            elif not has_methods or any(not is_typing_only(part) or self.reads(self.new, after[-1]) for part in new):
                self._add_values(name, [], new, first_line(after[0]), added=True)
            return

        def headers_differ(typed: bool) -> bool:
            return [class_header(node, typed) for node in before] != [class_header(node, typed) for node in after]

        if not headers_differ(True) and differing(old, new, True) == ([], []):
            return
        gone, come = self._without_removals(name, *differing(old, new, False))
        if not (gone or come or headers_differ(False)) and self.reads(self.new, after[-1]):
            gone, come = self._without_removals(name, *differing(old, new, True))
        if headers_differ(False) or ((gone or come) and name not in self.typing_only):
            self._add_values(name, gone, come, first_line(after[0]), added=not gone and not headers_differ(False))
        else:
            self._skip(name, WhyNotJudged.REMOVED if differing(old, new, False)[0] else WhyNotJudged.TYPING)
            self._rewire(name, bound_names(old) - bound_names(new))

    def _compare_module(self) -> None:
        if self.old.source(self.old.own_statements("")) == self.new.source(self.new.own_statements("")):
            return
        old, new = (self._judged_statements(module, "") for module in (self.old, self.new))
        gone, come = self._without_removals("", *differing(old, new, False))
        come += self._aliases_in_use(differing(old, new, True)[1])
        rebound = self._rebound_imports()
        if gone or come or rebound:
            self._add_values(MODULE, gone, come, 1, added=not gone and not rebound, also=rebound)
            return
        gone, come = differing(self.old.own_statements(""), self.new.own_statements(""), True)
        effective = [part for part in gone + come if not is_typing_only(part) and fingerprint([part])]
        if effective and self.versions.issuperset(effective):
            self._skip(MODULE, WhyNotJudged.VERSION)
        elif effective or differing(old, new, True) != ([], []):
            self._rewire(MODULE, bound_names(self.old.tree.body) - bound_names(self.new.tree.body))
            removed = differing(old, new, False)[0]
            self._skip(
                MODULE,
                WhyNotJudged.REMOVED
                if removed
                else WhyNotJudged.IMPORTS
                if import_sources(self.old) != import_sources(self.new)
                else WhyNotJudged.TYPING_OR_EXPORTS,
            )

    def _aliases_in_use(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        """The edited type aliases that a class of this module reads at run time."""
        known = bound_names(self.old.tree.body)
        aliases = [part for part in statements if is_typing_only(part) and bound_names([part]) & known]
        classes = [node for nodes in self.new.classes.values() for node in nodes] if aliases else []

        def is_read(alias: ast.stmt, node: ast.ClassDef) -> bool:
            fields = (part.annotation for part in node.body if isinstance(part, ast.AnnAssign))
            return bool(bound_names([alias]) & identifiers(fields)) and self.reads(self.new, node)

        return [
            alias
            for alias in aliases
            if isinstance(alias, ast.Assign | ast.AnnAssign) and any(is_read(alias, node) for node in classes)
        ]

    def _judged_statements(self, module: Module, scope: str) -> list[ast.stmt]:
        own = module.own_statements(scope)
        return [part for part in own if not is_routine(part, in_module=not scope) and part not in self.versions]

    def _without_removals(
        self, scope: str, gone: list[ast.stmt], come: list[ast.stmt]
    ) -> tuple[list[ast.stmt], list[ast.stmt]]:
        """A value that is taken away is a definition removed."""
        remaining = bound_names(self.new.scopes[scope])
        return [part for part in gone if not bound_names([part]) or bound_names([part]) & remaining], come

    def _rebound_imports(self) -> set[str]:
        """Imports mostly follow from other changes. These change what untouched code, or the module's users, get."""
        old, new = import_sources(self.old), import_sources(self.new)
        names = [
            name
            for name, sources in new.items()
            if sources != old.get(name)
            and name not in self.moved
            and not is_version_name(name)
            and not all(source.partition(":")[0] in _TYPING_SOURCES for source in sources)
            and (name in old or re.search(rf"(?<![\w.]){re.escape(name)}\b", self.old.text))
        ]
        if not names:
            return set()
        known, used = bound_names(self.old.tree.body), _globals_used(self.old)
        at_run_time = bound_names(part for part in self.old.tree.body if not is_typing_only(part))
        mentioned = {node.id for node in ast.walk(self.new.tree) if isinstance(node, ast.Name)}

        def matters(name: str) -> bool:
            if name not in at_run_time:
                return name in used and name not in known
            before, after = old.get(name, set()), new[name]
            only_adds_or_drops = bool(before) and (before < after or after < before)  # a fallback, or a star
            is_exported = name not in mentioned and not only_adds_or_drops
            return (name in used or is_exported) and self.bindings.is_switched(self.path, name, before, after)

        return set(filter(matters, names))

    def _add_values(
        self, name: str, gone: list[ast.stmt], come: list[ast.stmt], line: int, added: bool, also: Collection[str] = ()
    ) -> None:
        self.found.changes.append(
            Change(
                path=self.path,
                name=name,
                kind="values",
                edit="added" if added else "modified",
                line=come[0].lineno if come else line,
                names=tuple(sorted(affected_names(gone + come) | set(also))),
                at_import=True,
            )
        )


def _globals_used(module: Module) -> set[str]:
    """The names that the module's code looks up outside its functions' own variables and its annotations."""
    used: set[str] = set()
    groups: list[list[ast.stmt]] = [[node] for nodes in module.functions.values() for node in nodes]
    for group in groups + [module.own_statements(scope) for scope in list(module.scopes)]:
        nodes = [node for statement in group for node in ast.walk(statement)]
        notes = (getattr(node, field, None) for node in nodes for field in ("annotation", "returns"))
        in_annotations = {id(node) for note in notes if note for node in ast.walk(note)}
        names = [node for node in nodes if isinstance(node, ast.Name) and id(node) not in in_annotations]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        if group and isinstance(group[0], Function):
            own |= bound_names(group[0].body)
        used |= {node.id for node in names} - own
    return used


def _import_time_parts(nodes: list[Function]) -> object:
    parts = [[*node.decorator_list, *node.args.defaults, *filter(None, node.args.kw_defaults)] for node in nodes]
    return fingerprint([part for group in parts for part in group], typed=False)


def _changed_statements(before: list[Function], after: list[Function]) -> tuple[tuple[int, int], ...]:
    old, new = ([step for node in nodes for step in steps(node.body)] for nodes in (before, after))
    matcher = SequenceMatcher(None, [step[0] for step in old], [step[0] for step in new], autojunk=False)
    changed = (new[start:end] for tag, _, _, start, end in matcher.get_opcodes() if tag != "equal")
    return tuple((first, last) for group in changed for _, first, last in group)
