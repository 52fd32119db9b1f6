"""The birth of a bad value, and the words for what went into it."""

from dataclasses import dataclass
from typing import NamedTuple

from nbprof._analysis.findings.wording import code
from nbprof._model import Location

_SIGNS = {"add": "+", "add_any": "+", "sub": "-", "mul": "×", "div": "/", "pow": "**", "rem": "%"}
_NAMES = {
    "add_any": "add",
    "conv_general_dilated": "convolution",
    "convert_element_type": "cast",
    "custom_linear_solve": "solve",
    "dot_general": "matmul",
    "integer_pow": "power",
    "pow": "power",
    "reduce_prod": "prod",
    "reduce_sum": "sum",
}
# What the source calls an op, where that is no other word for it.
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "**": "power", "@": "matmul"}
_SYNONYMS = {"subtract": "sub", "multiply": "mul", "divide": "div", "true_divide": "div"}
_ARCS = ("arccos", "arcsin", "arccosh", "acos", "asin", "acosh")


class Advice(NamedTuple):
    why: str
    fix: str


def is_mask(source: str, value: str) -> bool:
    """Tell a value that someone wrote on purpose from one that went wrong."""
    return source == "literal" or (source in ("input", "constant") and value == "-inf")


@dataclass(frozen=True)
class Birth:
    """A row of `Origins`."""

    source: str
    value: str
    location: Location
    callers: tuple[Location, ...]
    library: Location | None  # The line of a library that the user's line called.
    package: str  # The library that the user's line called,
    entered: str  # and the function by which it went in.
    feeds_gradient: bool  # It is an infinity that became NaN in a backward pass.
    operation: str
    function: str
    backward: bool
    operands: tuple[str, ...]
    detail: str
    dtype: str
    shape: str
    index: str
    count: int
    size: int
    iterations: tuple[int, ...]
    call: str
    eager: bool
    call_number: int
    called_at: Location
    parent: "Birth | None"
    discarded: bool
    discarded_at: Location
    results: int
    result: Location

    @property
    def is_nan(self) -> bool:
        return "nan" in self.value

    @property
    def what(self) -> str:
        return "NaN" if self.is_nan else self.value

    @property
    def is_mask(self) -> bool:
        return is_mask(self.source, self.value)

    @property
    def is_slope(self) -> bool:
        """Whether it is a derivative that the forward pass works out for the backward pass."""
        if self.op == "rsqrt":
            return self.written in _ARCS
        of_root = (self.op, self.operands) in (("div", ("0.5", "0")), ("power", ("0", "-0.5")))
        return of_root and self.written != "div"

    @property
    def argument(self) -> str:
        return self.detail if self.source == "input" else ""

    @property
    def op(self) -> str:
        return _NAMES.get(self.operation, self.operation)

    @property
    def written(self) -> str:
        """The function that the source calls, which may be made of many ops."""
        name = self.function or (self.call.lstrip("_") if self.eager else "")
        return _OPERATORS.get(name) or _SYNONYMS.get(name) or name

    @property
    def share(self) -> str:
        return f", {self.count:,} of {self.size:,} elements" if self.size > 1 else ""

    @property
    def first(self) -> str:
        which = "The first" if self.count > 1 else "It"
        array = f"a {self.dtype}[{self.shape}] array"
        return f"{which} is element [{self.index}] of {array}." * (self.size > 1)

    @property
    def computation(self) -> str:
        """As in `sqrt of -0.5` and `div (0 / 0)`."""
        if self.op == "cast" and self.operands:
            return f"cast of {self.operands[0]} to {self.dtype}"
        if self.operands and (sign := _SIGNS.get(self.operation)):
            return f"{self.op} ({f' {sign} '.join(self.operands)})"
        went_in = " and ".join(self.operands) or self.detail
        return f"{self.op} of {went_in}" if went_in else self.op

    @property
    def context(self) -> str:
        """As in `in the gradient of sqrt`; empty for an op that the line itself names."""
        if self.backward or self.is_slope:
            return f"in the gradient of {code(self.written)}" if self.written else "in a gradient"
        if self.written and self.written != self.op and self.op != "cast":
            return f"inside {code(self.written)}"
        return ""
