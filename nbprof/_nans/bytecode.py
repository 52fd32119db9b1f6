"""What a frame is calling, and which names the rest of its code looks up."""

import dis
import functools
from types import CodeType
from typing import NamedTuple

_CALLS = ("PRECALL", "CALL", "CALL_KW", "CALL_FUNCTION_EX")  # Python 3.11 may call from PRECALL.
_ATTRIBUTES = ("LOAD_ATTR", "LOAD_METHOD")
_VARIABLES = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_FAST", "LOAD_DEREF", "STORE_FAST_LOAD_FAST")

Position = tuple[int, int]  # A line and a column.


class Reference(NamedTuple):
    """A variable with the attributes that are read from it, or a function that is being made."""

    offset: int
    start: Position
    variable: str = ""  # Empty for attributes of a value that is computed or imported.
    attributes: tuple[str, ...] = ()
    code: CodeType | None = None


class _Call(NamedTuple):
    begin: int  # Offsets of the instructions.
    end: int
    start: Position  # Its source begins where that of its function does.
    stop: Position
    operator: str


def callee(code: CodeType, offset: int) -> str:
    """Return `sqrt` for a frame that is inside `jnp.sqrt(x)`, `/` for `x / y`, or ""."""
    calls, references = _read(code)
    call = next((call for call in calls if call.begin <= offset < call.end), None)
    if call is None or call.operator:
        return call.operator if call else ""
    # In `f(x)(y)` the name belongs to the first call.
    since = max((c.begin for c in calls if c.start == call.start and c.stop < call.stop), default=0)
    named = [one for one in references if one.start == call.start and since < one.offset < offset]
    return (named[-1].variable, *named[-1].attributes)[-1] if named else ""


def still_to_use(code: CodeType, offset: int = -1) -> list[Reference]:
    """Return what the code loads after `offset`, and for calls and loops that are yet to end."""
    calls, references = _read(code)
    calls = [call for call in calls if not call.operator]
    called = {call.start for call in calls if call.begin <= offset}
    loops = _loops(code)
    around = [call for call in calls if call.end > offset]
    return [
        one
        for one in references
        if one.offset > offset
        or any(one.offset < at <= offset < end and one.start[0] >= line for at, end, line in loops)
        or (one.start not in called and any(c.start <= one.start < c.stop for c in around))
    ]


def end_of(code: CodeType) -> Position:
    return max((line or 0, column or 0) for _, line, _, column in code.co_positions())


@functools.lru_cache(maxsize=512)
def _loops(code: CodeType) -> list[tuple[int, int, int]]:
    """Return the offsets at which each `for` begins and ends, and the line of its iterable."""
    heads = (one for one in dis.get_instructions(code) if one.opname == "FOR_ITER")
    return [
        (one.offset, one.argval, (one.positions or dis.Positions()).lineno or 0) for one in heads
    ]


@functools.lru_cache(maxsize=512)
def _read(code: CodeType) -> tuple[list[_Call], list[Reference]]:
    instructions = [one for one in dis.get_instructions(code) if one.opname != "EXTENDED_ARG"]
    ends = [instruction.offset for instruction in instructions[1:]] + [len(code.co_code)]
    calls, references, previous = list[_Call](), list[Reference](), ""
    for instruction, end in zip(instructions, ends, strict=True):
        kind, offset, value = instruction.opname, instruction.offset, instruction.argval
        span = instruction.positions or dis.Positions()
        start = span.lineno or 0, span.col_offset or 0
        if kind in _ATTRIBUTES and previous.startswith(_VARIABLES + _ATTRIBUTES):
            last = references[-1]
            references[-1] = last._replace(attributes=(*last.attributes, value))
        elif kind in (*_ATTRIBUTES, "IMPORT_FROM"):
            references.append(Reference(offset, start, attributes=(value,)))
        elif kind.startswith(_VARIABLES):
            # Since Python 3.13 one instruction can name two variables.
            names = value if isinstance(value, tuple) else (value,)
            loaded = names[1:] if kind.startswith("STORE") else names
            references += [Reference(offset, start, name) for name in loaded]
        elif isinstance(value, CodeType):
            references.append(Reference(offset, start, code=value))
        elif kind in _CALLS or kind == "BINARY_OP":
            stop = span.end_lineno or 0, span.end_col_offset or 0
            operator = instruction.argrepr.rstrip("=") if kind == "BINARY_OP" else ""
            calls.append(_Call(offset, end, start, stop, operator))
        previous = kind
    return calls, references
