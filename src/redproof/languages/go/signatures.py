"""Writing a body that fits a signature: one that returns zero values, or the old one behind new parameters."""

import re
from typing import NamedTuple

from tree_sitter import Node

from redproof.languages.treesitter.nodes import parts, source_of, text_of

_NUMBER = re.compile(r"u?int(8|16|32|64|ptr)?|float(32|64)|byte|rune|time\.Duration")
_CAN_BE_NIL = re.compile(r"(error|any)$|\*|\[\]|map\[|func\(|interface\{|(<-)?chan\b")
# A recovered panic returns zero values without naming their types, which a parameter's name may hide.
_ZERO_VALUES = b"{ defer func() { recover() }(); panic(0) }"


class Parameter(NamedTuple):
    """A parameter or a result. `name` is "" if it has none, and a variadic `type` begins with `...`."""

    name: str
    type: str


def parameters_of(function: Node, field: str) -> list[Parameter]:
    """The `parameters`, `result` or `receiver` of a function."""
    node = function.child_by_field_name(field)
    if node is None:
        return []
    if node.type != "parameter_list":
        return [Parameter("", text_of(node))]
    found = []
    for part in parts(node):
        dots = "..." if part.type == "variadic_parameter_declaration" else ""
        names = [text_of(name) for name in part.children_by_field_name("name") if name.is_named]
        found += [Parameter(name, dots + text_of(part.child_by_field_name("type"))) for name in names or [""]]
    return found


def zero_of(type_name: str) -> str | None:
    """The zero value of a type, where its spelling tells."""
    if _NUMBER.fullmatch(type_name):
        return "0"
    return "nil" if _CAN_BE_NIL.match(type_name) else {"bool": "false", "string": '""'}.get(type_name)


def zero_body(function: Node) -> bytes:
    zeros = [zero_of(result.type) for result in parameters_of(function, "result")]
    if None in zeros:
        return _ZERO_VALUES
    return f"{{ return {', '.join(filter(None, zeros))} }}".encode() if zeros else b"{}"


def has_the_same_types(old: Node, new: Node) -> bool:
    def types(function: Node) -> list[list[str]]:
        return [[each.type for each in parameters_of(function, field)] for field in ("parameters", "result")]

    return types(old) == types(new)


def with_the_name_of(new: Node, old: Node) -> bytes | None:
    """The old function under the name of the new one, and as a method of its type. None if that cannot be written."""
    name, receivers = old.child_by_field_name("name"), parameters_of(new, "receiver")
    if name is None or "var_spec" in (old.type, new.type):
        return None
    called = "".join(each.name for each in parameters_of(old, "receiver")) or "_"
    receiver = "".join(f"({called} {each.type}) " for each in receivers)
    return f"func {receiver}{_part(new, 'name')}".encode() + source_of(old)[name.end_byte - old.start_byte :]


def adapted(old: Node, new: Node) -> bytes | None:
    """A function with the new signature that runs the old body.

    None where an argument would have to be made up, or a result thrown away for another: a test could fail for that.
    """
    parameters = [Parameter(f"redproofIn{i}", each.type) for i, each in enumerate(parameters_of(new, "parameters"))]
    results = [Parameter(f"redproofOut{i}", each.type) for i, each in enumerate(parameters_of(new, "result"))]
    arguments = _arguments(parameters_of(old, "parameters"), parameters_of(new, "parameters"))
    targets = _targets(parameters_of(old, "result"), results)
    if arguments is None or targets is None or _part(old, "type_parameters") != _part(new, "type_parameters"):
        return None
    name, old_signature = _part(new, "name"), f"func{_part(old, 'parameters')} {_part(old, 'result')}"
    inner = "redproofOld" if _part(new, "receiver") else name  # so that it calls itself as it used to
    call = f"{', '.join(targets)} = " * bool(targets) + f"{inner}({', '.join(arguments)})"
    heading = f"func {_part(old, 'receiver')} {name}{_part(new, 'type_parameters')}"
    start = f"{heading}({_listed(parameters)}) ({_listed(results)}) {{ var {inner} {old_signature}; "
    body = source_of(old.child_by_field_name("body"))
    return f"{start}{inner} = {old_signature} ".encode() + body + f"; {call}; return }}".encode()


def _part(function: Node, field: str) -> str:
    return text_of(function.child_by_field_name(field))


def _listed(parameters: list[Parameter]) -> str:
    return ", ".join(f"{each.name} {each.type}" for each in parameters)


def _arguments(old: list[Parameter], new: list[Parameter]) -> list[str] | None:
    """For each old parameter, the new one with its name, or else the first other one of its type."""
    by_name = {each.name: index for index, each in enumerate(new) if each.name not in ("", "_")}
    free = [index for index, each in enumerate(new) if each.name not in by_name.keys() & {name for name, _ in old}]
    arguments = []
    for parameter in old:
        index = by_name.get(parameter.name, next((i for i in free if new[i].type == parameter.type), None))
        if index is None:
            return None
        free = [other for other in free if other != index]
        if parameter.type.startswith("..."):
            arguments.append(f"redproofIn{index}...")
        else:
            arguments.append(f"redproofIn{index}")
    return arguments


def _targets(old: list[Parameter], new: list[Parameter]) -> list[str] | None:
    """For each old result, the new one of its type that takes it."""
    free, targets = list(new), []
    for result in old:
        target = next((each for each in free if each.type == result.type), None)
        free = [each for each in free if each is not target]
        targets.append(target.name if target else "_")
    return None if "_" in targets and free else targets
