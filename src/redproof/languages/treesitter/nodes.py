"""Small questions about a syntax tree, whatever its grammar."""

from collections.abc import Callable, Iterator

from tree_sitter import Node

from redproof.model.variant import Replacement


def source_of(node: Node | None) -> bytes:
    return (node.text or b"") if node else b""


def text_of(node: Node | None) -> str:
    return source_of(node).decode(errors="replace")


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    """The last line that holds some of the node. One that ends with a line break does not reach the next."""
    row, column = node.end_point
    return max(first_line(node), row + 1 if column else row)


def lines_of(node: Node) -> range:
    return range(first_line(node), last_line(node) + 1)


def walk(root: Node, skip: Callable[[Node], bool] | None = None) -> Iterator[Node]:
    """The node and the named nodes below it, in the order of the source, without those to `skip` and their parts."""
    stack = [root]
    while stack:
        node = stack.pop()
        yield node
        stack += [child for child in reversed(node.named_children) if not (skip and skip(child))]


def parents(node: Node) -> Iterator[Node]:
    """The nodes around this one, the nearest first."""
    parent = node.parent
    while parent:
        yield parent
        parent = parent.parent


def parts(node: Node | None) -> list[Node]:
    """The named children that are no comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def replacing(path: str, node: Node, text: bytes) -> Replacement:
    return Replacement(path, node.start_byte, node.end_byte, text)


def syntax_error(root: Node) -> str | None:
    """Where the parser first gave up, or None if it did not."""
    if not root.has_error:
        return None
    node = root
    while not node.is_error and (faulty := [child for child in node.children if child.has_error]):
        node = faulty[0]
    return f"invalid syntax at line {first_line(node)}"
