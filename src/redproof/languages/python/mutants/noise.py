"""What no test should have to hold: logging, the wording of messages, and values that only tune speed."""

import ast
import re
from collections.abc import Hashable, Iterator

from redproof.languages.python.mutants.outline import Part
from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Import, identifiers, last_name, targets

_LOG_METHOD = re.compile(r"a?(critical|debug|error|exception|fatal|info|log|msg|success|trace|warn|warning)")
_LOGGER = re.compile(r"(^|_)(log|logging)$|logger$", re.IGNORECASE)
_TUNING = re.compile(
    r"(^|_)(timeout|time_out|delay|sleep|backoff|jitter|poll_interval|stacklevel|maxsize|workers|concurrency|bufsize"
    r"|buffering|(chunk|buffer|buf|block|batch|cache|pool|read)_?size)(_(s|ms|secs?|seconds|bytes))?$",
    re.IGNORECASE,
)
_WORDING = re.compile(r"(^|_)(msg|message|help|description|doc|detail|hint|reason|epilog|metavar)(__)?$", re.IGNORECASE)
_WAITS = ("sleep",)
_NEVER_MEANT_TO_RUN = ("NotImplementedError", "AssertionError", "assert_never")
_PLATFORM = frozenset({"version_info", "platform", "TYPE_CHECKING", "isEnabledFor", "__name__"})
UNTESTED_METHODS = ("__repr__", "__rich_repr__", "_repr_html_", "_repr_pretty_")


def is_noise(part: Part) -> bool:
    """Whether a statement is no part of what the code does, so that its coming or going does not count."""
    node = part.node
    if isinstance(node, ast.If) and part.children:
        return all(map(is_noise, part.children))
    if isinstance(node, ast.Expr):
        return _is_logging(node.value) or _called_name(node.value) in _WAITS
    if isinstance(node, ast.Assign | ast.AnnAssign) and node.value:
        return _called_name(node.value) in ("getLogger", "get_logger")
    return isinstance(node, ast.Assert)  # with or without it, correct code does the same


def is_countable(part: Part) -> bool:
    """Whether a test could be asked to hold a statement."""
    node = part.node
    if isinstance(node, Import | ast.Try) or hasattr(node, "decorator_list") or type(node).__name__ == "TryStar":
        return False
    if any(getattr(outer.node, "name", "") in UNTESTED_METHODS or _is_main_guard(outer) for outer in part.ancestors()):
        return False
    if isinstance(node, ast.If):
        return not _asks_for_the_platform(node.test)
    if isinstance(node, ast.Raise | ast.Expr):
        return not is_never_meant_to_run(node)
    if isinstance(node, ast.With | ast.AsyncWith):
        return not all(
            re.search("lock|mutex|semaphore|^_*cond", last_name(item.context_expr), re.IGNORECASE)
            for item in node.items
        )
    return getattr(node, "value", node) not in set(_quiet_values(node))


def is_never_meant_to_run(node: ast.stmt) -> bool:
    match node:
        case ast.Raise(exc=ast.expr() as value) | ast.Expr(value=value):
            return last_name(value) in _NEVER_MEANT_TO_RUN
    return False


def _is_main_guard(part: Part) -> bool:
    return isinstance(part.node, ast.If) and "__name__" in part.reads


def _asks_for_the_platform(test: ast.expr) -> bool:
    """One run of the tests sees only one answer."""
    names = identifiers([test])
    return bool(names & _PLATFORM and names <= _PLATFORM | {"sys", "startswith"}) or names == {"os", "name"}


def _called_name(node: ast.AST) -> str:
    node = node.value if isinstance(node, ast.Await) else node
    return last_name(node) if isinstance(node, ast.Call) else ""


def _is_logging(node: ast.expr) -> bool:
    match node.value if isinstance(node, ast.Await) else node:
        case ast.Call(func=ast.Attribute(value=receiver, attr=method)):
            return bool(_LOG_METHOD.fullmatch(method) and any(map(_LOGGER.search, identifiers([receiver]))))
        case ast.Call(func=ast.Name(id=name)):
            return name in ("debug", "log", "_log", "_debug")
    return False


def quiet_nodes(part: Part) -> set[ast.AST]:
    """The expressions in a statement that are wording or tuning."""
    return {value for node in part.walk() for value in _quiet_values(node)}


def _quiet_values(node: ast.AST) -> Iterator[ast.AST]:
    match node:
        case ast.Raise(exc=ast.Call(args=arguments)):
            yield from filter(_is_message, arguments)
        case ast.Call(args=[message, *_]) if last_name(node) in ("warn", "fail") and _is_message(message):
            yield message
        case ast.keyword(arg=str(name), value=value) if is_quiet_value(name, value):
            yield value
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            if all(is_quiet_value(last_name(target), value) for target in targets(node)):
                yield value


def is_quiet_value(name: str, value: ast.expr) -> bool:
    """Whether it is a literal time-out or size, or a message, going by the name that it is given."""
    if _TUNING.search(name):
        return name == "stacklevel" or not identifiers([value])
    return bool(_WORDING.search(name)) and _is_message(value)


def is_tuning(name: str) -> bool:
    return bool(_TUNING.search(name))


def _is_message(node: ast.expr) -> bool:
    """Whether it builds a text from a literal with words in it."""
    match node:
        case ast.Constant(value=str(text)):
            return " " in text
        case ast.JoinedStr():
            return True
        case ast.BinOp(left=left, right=right):
            return _is_message(left) or _is_message(right)
        case ast.Call(func=ast.Attribute(value=template, attr="format")):
            return _is_message(template)
        case ast.Call(func=ast.Name(id="_" | "gettext" | "ngettext" | "dedent")):
            return True
    return False


def quiet_fingerprint(part: Part) -> Hashable:
    """A statement's fingerprint, with all wording and tuning alike."""
    quiet = {fingerprint(node, typed=False) for node in quiet_nodes(part)}

    def without_them(key: Hashable) -> Hashable:
        if key in quiet:
            return "quiet"
        return tuple(map(without_them, key)) if isinstance(key, tuple) else key

    return without_them(part.fingerprint) if quiet else part.fingerprint
