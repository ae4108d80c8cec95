"""The lines that steer a call which deletes files, starts a process or sends data. A fault there could do real harm.

    def tidy(folder, dry_run):
        if dry_run:                  a guard
            return                   a guard
        path = folder / "tmp"        it feeds an argument
        shutil.rmtree(path)          the call
        return path.name             harmless

A function with such a call is one itself for its callers, and all of a function or constant that feeds one steers it.
This goes by names, in the changed file and in the files that it names or that name it.
"""

import ast
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from posixpath import basename, dirname

from redproof.languages.python.mutants.outline import Part, outline
from redproof.languages.python.syntax.module import Function, Module, identifiers, last_name, targets
from redproof.languages.python.trees import PythonTrees

_ANYWHERE = frozenset(
    "rmtree unlink rmdir removedirs send2trash Popen check_call check_output killpg create_subprocess_exec "
    "create_subprocess_shell urlopen sendmail send_message send_mail sendall sendto delete_object put_object".split()
)
_OF_FILES = frozenset({"unlink", "rmdir"})
_OF_THE_SYSTEM = frozenset({"os", "pathlib", "shutil", "tempfile"})
_SENDING = "post|put|patch|delete|request|send|publish"
_BY_OWNER = {  # what these functions do depends on whose they are
    "os": "remove|rename|renames|replace|truncate|system|popen|kill|exec.*|spawn.*|posix_spawn.*|startfile",
    "shutil": "move",
    "subprocess": "run|call|getoutput|getstatusoutput",
    "requests|httpx|aiohttp": f"get|{_SENDING}",
    r".*(client|session|sock|socket|conn|connection|smtp|http|producer)": _SENDING,
}
_WORDS = (*_ANYWHERE, "subprocess", "requests", "httpx", "aiohttp", "remove", "system", "post", "send", "publish")
_MOST_NEIGHBOURS = 40
_LEAVING = ast.Return | ast.Raise | ast.Continue | ast.Break


class Harm:
    def __init__(self, trees: PythonTrees) -> None:
        self._trees = trees
        self._flows: dict[str, _Flow] = {}

    def steering_lines(self, path: str) -> set[int]:
        """The first line of each statement that steers such a call."""
        return self._flow(path).lines

    def feeds_a_call(self, path: str, names: Collection[str]) -> bool:
        """Whether a function or a value of one of these names decides on such a call, or on its arguments."""
        return not self._flow(path).feeders.isdisjoint(names)

    def _flow(self, path: str) -> "_Flow":
        if path not in self._flows:
            modules = [self._trees.module(self._trees.head, other) for other in (path, *self._neighbours(path))]
            self._flows[path] = _Flow([module for module in modules if module])
        return self._flows[path]

    @cached_property
    def _suspects(self) -> list[str]:
        paths = self._trees.head.mentions(_WORDS, ["*.py"])
        return [path for path in paths if not self._trees.layout.is_test_side(path)]

    def _neighbours(self, path: str) -> list[str]:
        read = self._trees.head.skim

        def imports(importer: str, imported: str) -> bool:
            name = basename(dirname(imported) if imported.endswith("__init__.py") else imported.removesuffix(".py"))
            return bool(re.search(rb"^\s*(from|import)\b.*\b%s\b" % re.escape(name.encode()), read(importer), re.M))

        others = (other for other in self._suspects if other != path)
        return [other for other in others if imports(other, path) or imports(path, other)][:_MOST_NEIGHBOURS]


class _HarmfulCalls:
    """Tells them by their names, as one module uses those."""

    def __init__(self, module: Module) -> None:
        self._imported_from = _imports(module)
        self._own: set[str] = set()
        functions = [function for namesakes in module.functions.values() for function in namesakes]
        if _OF_THE_SYSTEM.isdisjoint(source.partition(".")[0] for source in self._imported_from.values()):
            namesakes = [function for function in functions if function.name in _OF_FILES]
            calling = {function.name for function in namesakes if any(map(self.includes, ast.walk(function)))}
            self._own = {function.name for function in namesakes} - calling  # such as a linked list's `unlink`

    def includes(self, node: ast.AST) -> bool:
        if not isinstance(node, ast.Call):
            return False
        name = last_name(node)
        if isinstance(node.func, ast.Attribute):
            owner = last_name(node.func.value)
            owner = self._imported_from.get(owner, owner).rpartition(".")[2]
        else:
            owner, _, name = self._imported_from.get(name, name).rpartition(".")
        return (name in _ANYWHERE and name not in self._own) or any(
            re.fullmatch(owners, owner, re.IGNORECASE) and re.fullmatch(names, name)
            for owners, names in _BY_OWNER.items()
        )


def _imports(module: Module) -> dict[str, str]:
    """The dotted name behind each imported one."""
    names: dict[str, str] = {}
    for node in ast.walk(module.tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            names |= {alias.asname or alias.name: prefix + alias.name for alias in node.names}
    return names


class _Body:
    """A function, or a module's or a class's own statements."""

    def __init__(self, name: str, parts: list[Part], harmful: _HarmfulCalls, function: Function | None) -> None:
        self.name, self.parts, self.function = name, parts, function
        self.calls = {part: [node for node in part.walk() if isinstance(node, ast.Call)] for part in parts}
        self._direct = {part for part in parts if any(map(harmful.includes, self.calls[part]))}

    def harmful_parts(self, harmful_functions: set[str]) -> list[Part]:
        def calls_one(part: Part) -> bool:
            return any(_own_callee(call) in harmful_functions for call in self.calls[part])

        return [part for part in self.parts if part in self._direct or calls_one(part)]

    def steering(self, calls: list[Part]) -> set[Part]:
        """The calls, their guards, and what gives a value to any name that those use."""
        last_line = max((part.end[0] for part in calls), default=0)
        exits = [part for part in self.parts if isinstance(part.node, _LEAVING) and part.start[0] <= last_line]
        parts = {inner for part in (*calls, *exits) for inner in (part, *part.ancestors())}
        while True:
            used = identifiers(node for part in parts for node in part.own_nodes) - {"self", "cls"}
            feeding = [part for part in self.parts if part not in parts and _alters(part) & used]
            if not feeding:
                return parts
            parts.update(inner for part in feeding for inner in (part, *part.ancestors()))


def _own_callee(call: ast.Call) -> str:
    """The name of a function of the project. Other objects' methods share names such as `run` too often."""
    is_foreign = isinstance(call.func, ast.Attribute) and not isinstance(call.func.value, ast.Name)
    return "" if is_foreign else last_name(call)


def _alters(part: Part) -> set[str]:
    """The variables and attributes that a statement assigns, or whose method it calls, as `paths.append(path)` does."""
    match part.node:
        case ast.Expr(value=ast.Call(func=ast.Attribute(value=receiver))):
            return {last_name(receiver)}
        case ast.stmt() as statement:
            return part.binds | set(map(last_name, targets(statement)))
    return part.binds


class _Flow:
    """`lines` are those of the first module that steer a call. `feeders` are the names from elsewhere that such use."""

    def __init__(self, modules: list[Module]) -> None:
        by_module = [list(_bodies_of(module)) for module in modules]
        bodies = [body for of_module in by_module for body in of_module]
        harmful: set[str] = set()
        while more := {body.name for body in bodies if body.name and body.harmful_parts(harmful)} - harmful:
            harmful |= more
        parts = {body: body.steering(body.harmful_parts(harmful)) for body in bodies}
        self.feeders = _outside_names(parts) - harmful
        self.lines: set[int] = set()
        for body in by_module[0]:
            steering = parts[body] | {part for part in body.parts if _feeds(body, part, self.feeders)}
            self.lines |= {part.start[0] for part in steering}
            if steering and body.function:  # its defaults
                self.lines.update(range(body.function.lineno, body.function.body[0].lineno))


def _feeds(body: _Body, part: Part, feeders: set[str]) -> bool:
    """Whether it is in a function, or sets a constant or an attribute, that steering statements elsewhere use."""
    if body.name in feeders:
        return True
    return bool((_alters(part) - (part.binds if body.function else set())) & feeders)


def _outside_names(parts: dict[_Body, set[Part]]) -> set[str]:
    """The functions, constants and attributes that steering statements use."""
    names = set()
    for body, steering in parts.items():
        local = {name for part in body.parts for name in part.binds} if body.function else set()
        local |= identifiers([body.function.args]) if body.function else set()
        nodes = [node for part in steering for node in part.walk()]
        names |= {node.id for node in nodes if isinstance(node, ast.Name)} - local
        names |= {node.attr for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name)}
    return names - {"self", "cls"}


def _bodies_of(module: Module) -> Iterator[_Body]:
    harmful = _HarmfulCalls(module)
    for body in module.scopes.values():
        yield _Body("", outline(body, with_definitions=False), harmful, None)
    for functions in module.functions.values():
        for function in functions:
            yield _Body(function.name, outline(function.body), harmful, function)
