"""The two versions of a changed Python file."""

from collections.abc import Mapping
from typing import NamedTuple

from redproof.languages.python.syntax.module import Module


class ModulePair(NamedTuple):
    """The base's and the head's version of a file. On a side that lacks the file, the module is empty."""

    old: Module
    new: Module


PairsByPath = Mapping[str, ModulePair]
