"""The functions and classes of a Python file, as plain records."""

from redproof.interfaces.definitions import Definition
from redproof.languages.python.syntax.module import first_line, last_line, parse


def definitions_in(source: bytes | str) -> list[Definition] | None:
    """The file's functions, then its classes. None if it does not parse."""
    module = parse(source)
    if module is None:
        return None
    functions = [
        Definition(name, "function", first_line(node), node.lineno, last_line(node))
        for name, nodes in module.functions.items()
        for node in nodes
    ]
    classes = [
        Definition(name, "class", first_line(node), node.lineno, last_line(node))
        for name, nodes in module.classes.items()
        for node in nodes
    ]
    return functions + classes
