"""What each key means, from the string under it in the source.

pydantic can read those itself, but then does so at every start, and only the docs need them.
"""

import ast
import inspect
import sys
from collections.abc import Iterator
from itertools import pairwise

from mmm.config.fields import ConfigSection


def meanings(section: type[ConfigSection]) -> dict[str, str]:
    """By the key as users write it."""
    written = {name: text for owner in reversed(section.__mro__) for name, text in _written_in(owner)}
    return {
        field.alias or name: field.description or written.get(name, "")
        for name, field in section.model_fields.items()
    }


def _written_in(owner: type) -> Iterator[tuple[str, str]]:
    if not issubclass(owner, ConfigSection):
        return
    for node in ast.parse(inspect.getsource(sys.modules[owner.__module__])).body:
        if isinstance(node, ast.ClassDef) and node.name == owner.__name__:
            for pair in pairwise(node.body):
                match pair:
                    case ast.AnnAssign(target=ast.Name(id=name)), ast.Expr(ast.Constant(str(text))):
                        yield name, inspect.cleandoc(text)
