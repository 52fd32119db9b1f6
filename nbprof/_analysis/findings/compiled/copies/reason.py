"""Why a loop would move a whole array, and the user's words for that array."""

import ast
import re
from typing import NamedTuple

from nbprof._analysis.findings.compiled import source
from nbprof._analysis.findings.compiled.program import Program
from nbprof._program.jaxpr.graph import Op, Value

_MAX_CHARACTERS = 24  # A fix repeats each name.


class Reason(NamedTuple):
    """It is only a suspicion until the compiled loop is seen to move the array."""

    arrays: tuple[Value, ...]  # The array, and the parts of it that are moved on their own.
    at: Op  # Whose line the finding has.
    name: str
    cause: str
    fix: str
    is_sure: bool = True  # The fix removes the moves and keeps the results.
    rewrites: tuple[Op, ...] = ()  # Apart from XLA's copies, these ops move it too.
    related: tuple[Op, ...] = ()
    needs_update: bool = False  # It explains only the copies of an array that XLA updates.
    is_of_layout: bool = False  # It explains only those that transpose.


class Words(NamedTuple):
    """The parts of `array.at[index].set(value)`."""

    array: str = "buffer"
    at: str = "i"
    value: str = "row"
    method: str = "set"

    @property
    def write(self) -> str:
        return f"{self.array}.at[{self.at}].{self.method}({self.value})"


def words_of(program: Program, write: Op, array: Value) -> Words:
    usual = Words(name_of(program, array))
    match None if program.library(write) else source.expression(program, write):
        case ast.Call(
            func=ast.Attribute(ast.Subscript(ast.Attribute(base, "at")) as place, method),
            args=[value, *_],
        ):
            index = ast.unparse(ast.Subscript(ast.Name(""), place.slice))[1:-1]
            given = ast.unparse(base).partition(".at[")[0], index, ast.unparse(value), method
            return Words(*map(_short, given, usual))
        case ast.Call(args=[ast.Name(name), _, _, *_]):
            return usual._replace(array=_short(name, usual.array))
    return usual


def name_of(program: Program, array: Value) -> str:
    """A place in a tuple says nothing, nor does an argument of JAX's wrapper of a body."""
    name = source.name_of(program, array, "buffer")
    is_telling = not name.startswith(("loop_carry", "args")) and not re.search(r"\[\d+\]$", name)
    return _short(name, "buffer") if is_telling else "buffer"


def _short(text: str, default: str) -> str:
    return text if len(text) <= _MAX_CHARACTERS else default
