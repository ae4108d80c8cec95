"""Checks that rest only on the text of the product's source."""

import re

from tree_sitter import Node

from redproof.languages.javascript.syntax import field, names_bound_by
from redproof.languages.treesitter.nodes import text_of, walk
from redproof.languages.treesitter.source_file import SourceFile
from redproof.languages.treesitter.trees import SourceTrees

_READS = re.compile(r"(.*\.)?readFile(Sync)?")


def only_reads_files(trees: SourceTrees, file: SourceFile, statement: Node) -> bool:
    """Whether the values in a test's statement come from reading files, and none from the product's code."""
    definitions: dict[str, list[Node]] = {}
    for node in walk(file.root):
        if node.type in ("variable_declarator", "assignment_expression", "function_declaration"):
            for name in names_bound_by(field(node, "name", "left")):
                definitions.setdefault(name, []).append(node)
    sources, names = [statement], set[str]()
    for source in sources:
        new = {text_of(node) for node in walk(source) if node.type == "identifier"} - names
        names |= new
        sources += [node for name in new for node in definitions.get(name, ())]
    imports = [each for each in file.outline.imports if each.name in names]
    code = [each for each in imports if not each.source.endswith("?raw")]
    if any(trees.layout.resolve(trees.head, file.path, each) for each in code):
        return False
    calls = (trees.grammar.callee(node) for source in sources for node in walk(source))
    return code != imports or any(map(_READS.fullmatch, calls))
