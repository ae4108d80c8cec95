"""The front end's files: one by one for the server, or joined for the self-contained page."""

import re
from graphlib import TopologicalSorter
from pathlib import Path

FOLDER = Path(__file__).with_name("assets")
_IMPORT = re.compile(r'^import (\{[^}]*\}) from "\./([\w.-]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async )?(?:function|const|class) (\w+))", re.MULTILINE)
_STYLESHEET = re.compile(r'<link rel="stylesheet" href="/assets/([\w.-]+)">\n')


def assets() -> dict[str, str]:
    """The text of each of the front end's files, by name."""
    return {path.name: path.read_text("utf-8") for path in FOLDER.iterdir() if path.suffix in (".js", ".css", ".html")}


def joined_script(files: dict[str, str]) -> str:
    """All JavaScript modules as one script, where each is a function that returns its exports.

    The modules may use only named imports, and no cycles.
    """
    imports = {
        name: [module for _, module in _IMPORT.findall(files[name])] for name in sorted(files) if name.endswith(".js")
    }
    parts = ["const modules = {};"]
    for name in TopologicalSorter(imports).static_order():
        exports = ", ".join(exported for _, exported in _EXPORT.findall(files[name]))
        body = _EXPORT.sub(r"\1", _IMPORT.sub(r'const \1 = modules["\2"];', files[name]))
        parts.append(f'modules["{name}"] = (() => {{\n{body}return {{ {exports} }};\n}})();')
    return "\n".join(parts)


def split_off_styles(files: dict[str, str]) -> tuple[str, str]:
    """The page without its stylesheets, and their rules."""
    page = files["index.html"]
    return _STYLESHEET.sub("", page), "\n".join(files[name] for name in _STYLESHEET.findall(page))
