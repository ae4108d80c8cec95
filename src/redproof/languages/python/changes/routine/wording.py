"""Taking the wording out of the log, warning and error messages of a canonical copy.

    log.info("sent %s to %s", mail, user.name())        log.info(<message>(user.name()))
    raise ValueError(f"bad size: {size}")               raise ValueError(<message>())

The level, the exception's type and each value that could have an effect or fail stay. Only a variable that is surely
bound may come or go with the words around it.
"""

import ast
import builtins
import re
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from redproof.languages.python.changes.routine.canonical import word_of
from redproof.languages.python.changes.routine.format_strings import is_text, text_of
from redproof.languages.python.changes.routine.renamed_locals import reads_locals_by_name
from redproof.languages.python.syntax.module import Function, blocks, parameter_names, targets

_LOG_LEVELS = frozenset({"critical", "debug", "error", "exception", "fatal", "info", "log", "trace", "warn", "warning"})
_LOGGER = re.compile(r"(^|_)(log|logging)$|logger$", re.IGNORECASE)
_MESSAGE_KEYWORDS = ("detail", "message", "msg")
_TRANSLATORS = ("_", "gettext", "gettext_lazy")
_CARRY_A_VALUE = ("KeyError", "StopAsyncIteration", "StopIteration", "SystemExit")
_PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[-#0 +]*[\d*]*(?:\.[\d*]+)?.?", re.DOTALL)
_FIELD = re.compile(r"\{+[^{}]*\}+|[{}]")
_PROSE = re.compile(r"[^\W\d]{2}.*\s|\s.*[^\W\d]{2}", re.DOTALL)


class _Message(NamedTuple):
    text: str
    values: list[ast.expr]  # a value that is more than merely shown is wrapped, with how it is used


class _Slot(NamedTuple):
    """An expression that serves as a message."""

    node: ast.expr
    must_be_prose: bool = False  # in `raise ApiError("not_found")`, it is a code
    log_call: ast.Call | None = None  # whose further arguments fill it


def drop_wording(code: ast.Module, documentation: Collection[str]) -> list[str]:
    """Edits the copy, and returns the texts that were taken out. The constants named in `documentation` lose theirs."""
    replacements: dict[ast.AST, ast.expr] = {}
    texts = []
    variables = {} if reads_locals_by_name(code) else _message_variables(code)
    names = (node for node in ast.walk(code) if isinstance(node, ast.Name))
    variables |= {node.id: False for node in names if word_of(node) in documentation}
    for statement, bound in _statements(code.body, set(), _deleted(code)):
        for slot in _slots(statement, variables):
            message = _read(slot)
            if message and (not slot.must_be_prose or _PROSE.search(message.text)):
                kept = [value for value in message.values if not (isinstance(value, ast.Name) and value.id in bound)]
                replacements[slot.node] = ast.Call(ast.Name("<message>", ast.Load()), kept, [])
                texts.append(message.text)
                if slot.log_call:
                    del slot.log_call.args[slot.log_call.args.index(slot.node) + 1 :]
    _Replacer(replacements).visit(code)
    return texts


class _Replacer(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.AST, ast.expr]) -> None:
        self.replacements = replacements

    def visit(self, node: ast.AST) -> ast.AST:
        return self.replacements.get(node) or self.generic_visit(node)


# Which variables are surely bound


def _names(code: list[ast.expr], context: type[ast.expr_context]) -> set[str]:
    nodes = (node for part in code for node in ast.walk(part))
    return {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, context)}


def _deleted(code: ast.AST) -> set[str]:
    return _names(
        [target for node in ast.walk(code) if isinstance(node, ast.Delete) for target in node.targets], ast.Del
    )


def _statements(block: list[ast.stmt], bound: set[str], deleted: set[str]) -> Iterator[tuple[ast.stmt, set[str]]]:
    """Each statement at any depth, with the variables that are bound whenever it runs."""
    for statement in block:
        yield statement, bound - deleted
        for inner in blocks(statement):
            yield from _statements(inner, bound | _bound_on_entering(statement, inner), deleted)
        if getattr(statement, "value", None):
            bound = bound | _names(targets(statement), ast.Store)


def _bound_on_entering(statement: ast.stmt, block: list[ast.stmt]) -> set[str]:
    if isinstance(statement, Function):
        return parameter_names(statement.args)
    if isinstance(statement, ast.For | ast.AsyncFor) and block is statement.body:
        return _names([statement.target], ast.Store)
    if isinstance(statement, ast.With | ast.AsyncWith):
        return _names([item.optional_vars for item in statement.items if item.optional_vars], ast.Store)
    return {handler.name for handler in getattr(statement, "handlers", ()) if handler.body is block and handler.name}


# Where messages stand


def _slots(statement: ast.AST, variables: dict[str, bool]) -> Iterator[_Slot]:
    match statement:
        case ast.Raise(exc=ast.Call() as error) if word_of(error) not in _CARRY_A_VALUE:
            is_builtin = isinstance(error.func, ast.Name) and hasattr(builtins, error.func.id)
            must_be_prose = not is_builtin or len(error.args) > 1
            yield from (_Slot(node, must_be_prose) for node in (*error.args, *_by_keyword(error)))
        case ast.Raise(exc=ast.Call(func=ast.Name(id="KeyError"), args=[message])):
            yield _Slot(message, must_be_prose=True)
        case ast.Assert(msg=ast.expr() as message):
            yield _Slot(message)
        case ast.Expr(value=ast.Call() as call):
            yield from _slots_of_call(call)
        case ast.Assign(targets=[ast.Name(id=name)]) if name in variables:
            yield _Slot(statement.value, must_be_prose=variables[name])


def _by_keyword(call: ast.Call) -> list[ast.expr]:
    return [keyword.value for keyword in call.keywords if keyword.arg in _MESSAGE_KEYWORDS]


def _slots_of_call(call: ast.Call) -> Iterator[_Slot]:
    match call.func:
        case ast.Name(id="warnings:warn") | ast.Attribute(value=ast.Name(id=":warnings"), attr="warn"):
            yield from map(_Slot, [*call.args[:1], *_by_keyword(call)])
        case ast.Attribute(value=logger, attr=level) if level in _LOG_LEVELS and _LOGGER.search(word_of(logger)):
            if arguments := call.args[1:] if level == "log" else call.args:
                yield _Slot(arguments[0], log_call=call if arguments[1:] else None)


def _message_variables(code: ast.AST) -> dict[str, bool]:
    """The locals that are read only as whole messages, as in `raise Error(msg)`, and whether they must be prose."""
    nodes = list(ast.walk(code))
    reads = Counter(node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load))
    must_be_prose: dict[str, bool] = {}
    for slot in (slot for node in nodes for slot in _slots(node, {})):
        if isinstance(slot.node, ast.Name) and "@" in slot.node.id and not slot.log_call:
            reads[slot.node.id] -= 1
            must_be_prose[slot.node.id] = slot.must_be_prose or must_be_prose.get(slot.node.id, False)
    return {name: prose for name, prose in must_be_prose.items() if not reads[name]}


# What a message is made of


def _read(slot: _Slot) -> _Message | None:
    if not slot.log_call:
        return _message(slot.node)
    values = slot.log_call.args[slot.log_call.args.index(slot.node) + 1 :]
    return _filled_by_percent(text_of(slot.node), ast.Tuple(values, ast.Load())) if is_text(slot.node) else None


def _used_as(use: object, value: ast.expr) -> ast.expr:
    return ast.Tuple([ast.Constant(str(use)), value], ast.Load())


def _message(node: ast.expr) -> _Message | None:
    """The text and the values of an expression that builds a string from a literal; None for any other."""
    match node:
        case ast.Constant(value=str(text)):
            return _Message(text, [])
        case ast.JoinedStr(values=parts):
            fields = [part for part in parts if isinstance(part, ast.FormattedValue)]
            return _Message(
                "\0".join(map(text_of, parts)), [part if part.format_spec else part.value for part in fields]
            )
        case ast.BinOp(op=ast.Add()):
            return _concatenation(node)
        case ast.BinOp(op=ast.Mod()) if (template := _template(node.left)) is not None:
            return _filled_by_percent(template, node.right)
        case ast.Call(func=ast.Attribute(attr="format", value=text)) if (template := _template(text)) is not None:
            arguments = ast.Call(ast.Name("format", ast.Load()), node.args, node.keywords)
            return _Message(template, [_used_as(_FIELD.findall(template), arguments)])
    template = _template(node)
    return None if template is None else _Message(template, [_used_as("translated", ast.Constant(None))])


def _template(node: ast.expr) -> str | None:
    """The text of `"text"` or `_("text")`."""
    if isinstance(node, ast.Call) and word_of(node) in _TRANSLATORS and len(node.args) == 1 and not node.keywords:
        node = node.args[0]
    return text_of(node) if is_text(node) else None


def _concatenation(node: ast.BinOp) -> _Message | None:
    left, right = _message(node.left), _message(node.right)
    if not left and not right:
        return None
    left = left or _Message("\0", [_used_as("+", node.left)])
    right = right or _Message("\0", [_used_as("+", node.right)])
    return _Message(left.text + right.text, left.values + right.values)


def _filled_by_percent(template: str, operand: ast.expr) -> _Message:
    placeholders = [placeholder for placeholder in _PLACEHOLDER.findall(template) if placeholder != "%%"]
    if placeholders in (["%s"], ["%r"]) and not isinstance(operand, ast.Tuple):
        return _Message(template, [operand])
    if not isinstance(operand, ast.Tuple) or len(operand.elts) != len(placeholders):
        return _Message(template, [_used_as(placeholders, operand)])
    pairs = zip(placeholders, operand.elts, strict=True)
    return _Message(template, [value if use in ("%s", "%r") else _used_as(use, value) for use, value in pairs])
