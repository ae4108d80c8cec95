"""Making a variant in which declarations do what they did on the base, or nothing."""

from collections import defaultdict
from collections.abc import Iterable

from tree_sitter import Node

from redproof.languages.treesitter.difference import Comparison
from redproof.languages.treesitter.edits import Edit, Located
from redproof.languages.treesitter.grammar import Grammar
from redproof.languages.treesitter.nodes import replacing, source_of, walk
from redproof.languages.treesitter.outline import Import
from redproof.languages.treesitter.source_file import SourceFile
from redproof.model.observation import SideName
from redproof.model.variant import Replacement, Variant, replaced


class Rewrite:
    """Gathers replacements in the head. Old code brings along the imports and the removed declarations that it uses."""

    def __init__(self, comparison: Comparison) -> None:
        self._comparison, self._trees, self._grammar = comparison, comparison.trees, comparison.trees.grammar
        self._replacements: list[Replacement] = []
        self._additions: dict[tuple[str, int], list[bytes]] = defaultdict(list)  # by file and place
        self._imports: dict[str, dict[Import, None]] = defaultdict(dict)
        self._from_base: dict[str, None] = {}
        self._restored: set[Located] = set()

    def replace(self, replacement: Replacement) -> None:
        self._replacements.append(replacement)

    def take_from_base(self, path: str) -> None:
        self._from_base[path] = None

    def undo(self, edit: Edit, side: SideName) -> None:
        """Take an edit back, and keep its new names. `side` says what new functions and values become."""
        old, new = edit
        if old and new:
            self._put_back(old, new)
        elif old:
            self.restore(old)
        elif new:
            self._empty(new, side)

    def stub(self, edit: Edit, side: SideName) -> None:
        """The same, as a part of the stubs, where every name that a test may use has to remain."""
        self.undo(edit, side)

    def restore(self, old: Located, near: str | None = None) -> None:
        """Add a removed declaration to its file or, if that is gone, to the file `near` of the same unit."""
        if old in self._restored:
            return
        self._restored.add(old)
        layout, path = self._trees.layout, old.file.path
        if path not in self._trees.head:
            neighbours = self._trees.units(self._trees.head).get(layout.unit_of(path), [])
            hosts = [other for other in neighbours if not self._trees.is_test_side(other)]
            if not hosts:
                self.take_from_base(path)
                return
            path = near if near in hosts else hosts[0]
        file = self._trees.file(self._trees.head, path)
        if file and (place := _place_for(old, file)) is not None:
            self._additions[path, place].append(self._grammar.standalone(old.declaration))
            self.bring_along(old.file, [old.declaration.node], file)

    def bring_along(self, source: SourceFile, nodes: Iterable[Node], target: SourceFile) -> None:
        """Give a file of the head what this code from the base needs there."""
        words = {word for node in nodes for word in self._grammar.words_in(node)}
        bound = {each.name for each in target.outline.imports}
        bound |= {name for each in target.outline.declarations if each.name in each.binds for name in each.binds}
        imports = [each for each in source.outline.imports if each.name in words]
        self._imports[target.path] |= dict.fromkeys(each for each in imports if each.name not in bound)
        layout, base = self._trees.layout, self._trees.base
        units = {unit for each in imports for unit in layout.resolve(base, source.path, each)}
        units.add(layout.unit_of(source.path))
        words |= {each.member for each in imports}
        for removed in (edit.latest for edit in self._comparison.removed):
            is_visible = layout.unit_of(removed.file.path) in units or "." in removed.declaration.name
            if is_visible and not words.isdisjoint(removed.declaration.binds):
                self.restore(removed, near=target.path)

    def variant(self) -> Variant:
        by_path: dict[str, list[Replacement]] = defaultdict(list)
        for replacement in self._replacements:
            by_path[replacement.path].append(replacement)
        for (path, place), texts in self._additions.items():
            by_path[path].append(Replacement(path, place, place, b"\n" + b"\n".join(texts) + b"\n"))
        for path, imports in self._imports.items():
            if imports and (file := self._trees.file(self._trees.head, path)):
                place = file.outline.imports_at
                by_path[path].append(Replacement(path, place, place, self._grammar.with_imports(list(imports))))
        replacements: list[Replacement] = []
        for path in by_path.keys() - self._from_base.keys():
            replacements += self._tidied(path, by_path[path])
        return Variant(replacements=tuple(sorted(replacements)), from_base=tuple(self._from_base))

    def _tidied(self, path: str, replacements: list[Replacement]) -> list[Replacement]:
        original = self._trees.head.skim(path)
        rewritten = replaced(original, replacements)
        tidied = self._grammar.tidied(path, original, rewritten)
        if tidied == rewritten:
            return replacements
        start = _common_length(original, tidied)
        tail = _common_length(original[start:][::-1], tidied[start:][::-1])
        return [Replacement(path, start, len(original) - tail, tidied[start : len(tidied) - tail])]

    def _put_back(self, old: Located, new: Located) -> None:
        before, after, path = old.declaration, new.declaration, new.file.path
        if after.kind == "class" and before.body and after.body:
            heading = source_of(before.core)[: before.body.start_byte - before.core.start_byte]
            self.replace(Replacement(path, after.core.start_byte, after.body.start_byte, heading))
        elif (text := self._grammar.put_back(before, after)) is not None:
            self.replace(replacing(path, after.core, text))
        self.bring_along(old.file, [before.core], new.file)

    def _empty(self, new: Located, side: SideName) -> None:
        declaration, path = new.declaration, new.file.path
        if declaration.kind == "function" and declaration.body:
            self.replace(replacing(path, declaration.body, self._grammar.empty_body(declaration, side)))
        elif declaration.kind == "statement" and (text := self._grammar.dropped(declaration.node)) is not None:
            self.replace(replacing(path, declaration.node, text))
        elif declaration.kind == "value" and side is SideName.STUBS_VALUES:
            for literal in walk(declaration.core, skip=self._is_inside_literal):
                if (text := other_literal(self._grammar, literal)) is not None:
                    self.replace(replacing(path, literal, text))

    def _is_inside_literal(self, node: Node) -> bool:
        return bool(node.parent and self._grammar.is_literal(node.parent)) or self._grammar.is_ignored(node)


def other_literal(grammar: Grammar, node: Node) -> bytes | None:
    """Another value of the same type as a literal. None if the node is none, or no such value is at hand."""
    text = source_of(node)
    if node.type in ("true", "false"):
        return b"false" if text == b"true" else b"true"
    if node.type in grammar.numbers:
        digits = text.replace(b"_", b"")
        is_decimal = digits.isdigit() and (digits == b"0" or not digits.startswith(b"0"))
        return b"%d" % (int(digits) + 1) if is_decimal else b"(" + text + b" + 1)"
    return text[:1] + b"XX" + text[1:] if node.type in grammar.strings else None


def _common_length(one: bytes, other: bytes) -> int:
    """The number of bytes with which both begin."""
    shorter = min(len(one), len(other))
    return next((index for index in range(shorter) if one[index] != other[index]), shorter)


def _place_for(old: Located, file: SourceFile) -> int | None:
    """Where a removed declaration can be added: at the start of its class, or at the end of the file."""
    if not old.declaration.owner:
        return len(file.content)
    owners = (each.body for each in file.outline.declarations if each.name == old.declaration.owner)
    body = next(owners, None)
    return body.start_byte + 1 if body else None
