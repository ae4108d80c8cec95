"""Putting statements of the base back into a scope of the head, in an order in which they can run.

For example:

    base              head              with `import math` and `TAU` put back
    import math       RATE = 2          try: import math
    RATE = 2                            except Exception: pass
    TAU = math.tau                      RATE = 2
                                        try: TAU = math.tau
                                        except Exception: pass
"""

import ast
import copy
from collections.abc import Hashable, Iterator
from typing import NamedTuple

from redproof.languages.python.syntax.fingerprint import fingerprint
from redproof.languages.python.syntax.module import Import, bound_names, imported_name, is_docstring, last_name
from redproof.languages.python.syntax.unparse import try_except


class StatementSlot(NamedTuple):
    """The place of one of the head's statements, and the statements to write there."""

    head_statement: ast.stmt
    contents: list[ast.stmt]


def put_back(
    slots: list[StatementSlot], old_body: list[ast.stmt], old_statements: list[ast.stmt], names: set[str]
) -> None:
    """Add to the slots those statements of `old_body` that are among `old_statements`, or bind one of the `names`.

    Each goes after the last statement before it that the head still has. Those that come back for their names are
    `guarded`.
    """
    if not old_statements and not names:
        return
    position = _first_open_position(slots)
    position_by_identity = {_identity(slot.head_statement): index for index, slot in enumerate(slots)}
    position_by_name = {name: index for index, slot in enumerate(slots) for name in bound_names([slot.head_statement])}
    for statement in old_body:
        if statement in old_statements:
            slots[position].contents.append(statement)
        elif wanted := bound_names([statement]) & names:
            # It must override the head's binding of the same name, and an alias must follow what it stands for.
            must_follow = wanted | _aliased_names(statement)
            latest = max(position, *(position_by_name.get(name, 0) for name in must_follow))
            slots[latest].contents.extend(guarded(statement, names))
        position = max(position, position_by_identity.get(_identity(statement), 0))


def guarded(statement: ast.stmt, names: set[str]) -> Iterator[ast.stmt]:
    """The statement inside a `try`, since it may lean on something else that is gone and must not break the module.

    An import is cut down to the `names`. A `__future__` import cannot stand in a `try`, and yields nothing.
    """
    if _is_future_import(statement):
        return
    if isinstance(statement, Import):
        statement = copy.copy(statement)
        statement.names = [alias for alias in statement.names if imported_name(alias) in names]
    yield try_except([statement], "Exception", ast.Pass())


def _first_open_position(slots: list[StatementSlot]) -> int:
    """The index of the first slot that statements may be added to: after the docstring and any `__future__` import.

    If there are none of those, an empty slot is inserted at the top.
    """
    leading = [
        index
        for index, (statement, _) in enumerate(slots)
        if (index == 0 and is_docstring(statement)) or _is_future_import(statement)
    ]
    if leading:
        return leading[-1]
    slots.insert(0, StatementSlot(ast.Pass(), []))
    return 0


def _is_future_import(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.ImportFrom) and statement.module == "__future__"


def _aliased_names(statement: ast.stmt) -> set[str]:
    """The name that an assignment's value ends in: `LostError` for `Lost = LostError`."""
    return {last_name(statement.value)} if isinstance(statement, ast.Assign) else set()


def _identity(statement: ast.stmt) -> Hashable:
    """What recognises a statement in the other version: a name that it binds, or else its code."""
    names = bound_names([statement])
    return min(names) if names else fingerprint(statement, outline=True)
