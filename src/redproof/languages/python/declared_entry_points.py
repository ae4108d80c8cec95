"""The entry points that a project's manifests declare, read without running them."""

import ast
import configparser
from collections.abc import Callable, Iterator
from typing import Any

from redproof.languages.python.syntax.module import parse
from redproof.languages.python.tests.pytest_config import read_toml, table

EntryPoints = dict[tuple[str, str], str]  # {("console_scripts", "shop"): "shop.cli:main"}


class _NotLiteral(Exception):
    """Only a build could tell the entry points."""


def declared_entry_points(read: Callable[[str], bytes | None]) -> EntryPoints | None:
    """The entry points of the project whose files `read` gives by name. None if only a build could tell them."""
    pyproject, setup_cfg, setup_py = read("pyproject.toml"), read("setup.cfg"), read("setup.py")
    if pyproject is None and setup_cfg is None and setup_py is None:
        return None
    try:
        return _in_setup_cfg(setup_cfg) | _in_setup_py(setup_py) | _in_pyproject(pyproject, read)
    except (_NotLiteral, configparser.Error):
        return None


def parse_entry_points(content: bytes | None) -> EntryPoints:
    """The entry points in an `entry_points.txt`."""
    try:
        return _in_groups(_sections(content))
    except (_NotLiteral, configparser.Error):
        return {}


def format_entry_points(entry_points: EntryPoints) -> str:
    """The text of an `entry_points.txt`."""
    sections: dict[str, str] = {}
    for (group, name), target in entry_points.items():
        sections[group] = sections.get(group, f"[{group}]\n") + f"{name} = {target}\n"
    return "\n".join(sections.values())


def _sections(content: bytes | None) -> dict[str, dict[str, str]]:
    """The sections of an INI file, with the case of their keys kept."""
    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True, delimiters=("=",))
    parser.optionxform = str  # type: ignore[method-assign,assignment]
    parser.read_string((content or b"").decode("utf-8-sig", "replace"))
    return {name: dict(parser[name]) for name in parser.sections()}


def _in_groups(groups: Any) -> EntryPoints:
    if not isinstance(groups, dict):
        raise _NotLiteral
    return {
        (group, name.strip()): "".join(target.split())
        for group, members in groups.items()
        for name, target in _members(members)
    }


def _members(members: Any) -> Iterator[tuple[str, str]]:
    """The names and targets of one group: a table, lines of `name = target`, or a list of such lines."""
    if isinstance(members, str):
        members = members.splitlines()
    if isinstance(members, list | tuple):
        lines = (str(line).partition("#")[0] for line in members)
        members = dict(line.split("=", 1) for line in lines if "=" in line)
    if not isinstance(members, dict):
        raise _NotLiteral
    for name, target in members.items():
        if isinstance(target, str):
            yield name, target
        elif not isinstance(target, dict):
            raise _NotLiteral
        elif target.get("type") != "file":  # Poetry's long form. A file is copied, and is no entry point.
            yield name, str(target.get("reference") or target.get("callable"))


def _in_pyproject(content: bytes | None, read: Callable[[str], bytes | None]) -> EntryPoints:
    pyproject = read_toml(content)
    if content and b"=" in content and not pyproject:  # it does not parse
        raise _NotLiteral
    project, poetry, flit = (table(pyproject, *keys) for keys in (["project"], ["tool", "poetry"], ["tool", "flit"]))
    entry_points: EntryPoints = {}
    for section, groups in ((flit, "entrypoints"), (poetry, "plugins"), (project, "entry-points")):
        entry_points |= _in_groups(table(section, groups))
        entry_points |= _in_groups({"console_scripts": table(section, "scripts")})
    entry_points |= _in_groups({"gui_scripts": table(project, "gui-scripts")})

    files = table(pyproject, "tool", "setuptools", "dynamic", "entry-points").get("file", [])
    for file in [files] if isinstance(files, str) else files:
        entry_points |= parse_entry_points(read(str(file)))
    is_dynamic = any(field in project.get("dynamic", ()) for field in ("entry-points", "scripts", "gui-scripts"))
    if is_dynamic and not (files or poetry or _is_left_to_setup_files(read)):
        raise _NotLiteral  # a plugin of the build backend makes them
    return entry_points


def _is_left_to_setup_files(read: Callable[[str], bytes | None]) -> bool:
    return any(b"entry_points" in (read(name) or b"") for name in ("setup.py", "setup.cfg"))


def _in_setup_cfg(content: bytes | None) -> EntryPoints:
    if b"entry_points" not in (content or b""):
        return {}
    sections = _sections(content)
    if "entry_points" in sections.get("options", {}):  # `file: …`
        raise _NotLiteral
    return _in_groups(sections.get("options.entry_points") or sections.get("entry_points", {}))  # the latter is pbr's


def _in_setup_py(content: bytes | None) -> EntryPoints:
    if content is None or not (b"entry_points" in content or b"**" in content):
        return {}
    module = parse(content)
    if module is None:
        raise _NotLiteral
    keywords = _setup_keywords(module.tree)
    given = [keyword.value for keyword in keywords if keyword.arg == "entry_points"]
    if len(given) == 1:
        value = _literal(given[0], module.tree) or {}
        return _in_groups(_sections(_unindented(value)) if isinstance(value, str) else value)
    if b"entry_points" in content or any(keyword.arg is None for keyword in keywords):
        raise _NotLiteral
    return {}


def _setup_keywords(tree: ast.Module) -> list[ast.keyword]:
    calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
    return [keyword for call in calls if ast.unparse(call.func).endswith("setup") for keyword in call.keywords]


def _unindented(text: str) -> bytes:
    return "\n".join(line.strip() for line in text.splitlines()).encode()


def _literal(node: ast.expr, tree: ast.Module) -> Any:
    """The value of a literal, of `dict(…)` with literals, or of a name that is set to one and used for nothing else."""
    match node:
        case ast.Name():
            return _literal(_only_value_of(node.id, tree), tree)
        case ast.Call(func=ast.Name(id="dict"), args=[]) if all(keyword.arg for keyword in node.keywords):
            return {keyword.arg: _literal(keyword.value, tree) for keyword in node.keywords}
        case ast.Dict() if all(isinstance(key, ast.Constant) for key in node.keys):
            pairs = zip(node.keys, node.values, strict=True)
            return {_literal(key, tree): _literal(value, tree) for key, value in pairs if key}
    try:
        return ast.literal_eval(node)
    except (ValueError, TypeError) as error:
        raise _NotLiteral from error


def _only_value_of(name: str, tree: ast.Module) -> ast.expr:
    mentions = sum(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))
    for statement in tree.body:
        match statement:
            case ast.Assign(targets=[ast.Name(id=target)]) if target == name and mentions == 2:
                if not isinstance(statement.value, ast.Name):
                    return statement.value
    raise _NotLiteral
