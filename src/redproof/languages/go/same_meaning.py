"""The edits to a declaration that are sure to leave its meaning as it is."""

from tree_sitter import Node

from redproof.languages.go.unused import is_declared
from redproof.languages.treesitter.edits import Located
from redproof.languages.treesitter.nodes import parts, text_of, walk
from redproof.languages.treesitter.statements import is_wording
from redproof.model.trace import WhyNotJudged

_PARAMETERS = ("parameter_declaration", "variadic_parameter_declaration")


def why_it_means_the_same(old: Located, new: Located) -> WhyNotJudged | None:
    """Local variables may have other names, `any` may stand for `interface{}`, and messages may be reworded."""
    grammar, cores = new.file.grammar, (old.declaration.core, new.declaration.core)

    def may_differ(node: Node) -> bool:
        return _is_variable(node) or _is_any(node) or is_wording(grammar, node)

    shapes = {
        grammar.fingerprint(each.declaration.core, may_differ) + each.declaration.directives for each in (old, new)
    }
    before, after = ([node for node in walk(core) if may_differ(node)] for core in cores)
    if len(shapes) > 1 or list(map(_kind, before)) != list(map(_kind, after)):
        return None
    names = {(text_of(one), text_of(other)) for one, other in zip(before, after, strict=True) if _is_variable(one)}
    if not len(names) == len({name for name, _ in names}) == len({name for _, name in names}):
        return None  # two variables became one, or one became two
    old_locals, new_locals = _locals_of(old), _locals_of(new)
    renamed = [(one, other) for one, other in names if one != other]
    if not all(one in old_locals and other in new_locals for one, other in renamed):
        return None
    return WhyNotJudged.RENAME if renamed else WhyNotJudged.SAME_MEANING


def _kind(node: Node) -> str:
    return "any" if _is_any(node) else node.type


def _is_any(node: Node) -> bool:
    is_empty = node.type == "interface_type" and not parts(node)
    return is_empty or (node.type == "type_identifier" and text_of(node) == "any")


def _is_variable(node: Node) -> bool:
    """In `Cart{owner: name}`, the key looks like one, and `_` is none."""
    holder = node.parent.parent if node.parent else None
    is_key = holder is not None and holder.type == "keyed_element" and parts(holder)[0] == node.parent
    return node.type == "identifier" and not is_key and text_of(node) != "_"


def _locals_of(located: Located) -> set[str]:
    """The names that a function declares before it uses them, and that stand for nothing else in its file."""
    file, declaration = located
    first: dict[str, Node] = {}
    for node in filter(_is_variable, walk(declaration.core)):
        first.setdefault(text_of(node), node)
    declared = {name for name, node in first.items() if is_declared(node) or _is_parameter(node)}
    taken = {name for each in file.outline.declarations if each.kind == "value" for name in each.binds}
    taken |= {each.name for each in file.outline.declarations} | {each.name for each in file.outline.imports}
    return declared - taken


def _is_parameter(node: Node) -> bool:
    return node.parent is not None and node.parent.type in _PARAMETERS
