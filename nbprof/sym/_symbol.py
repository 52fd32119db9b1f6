"""A node of a graph, and the functions that make one."""

import copy
import itertools
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np

from nbprof._errors import DTypeError, IndexingError, OptionError
from nbprof.nd import _index
from nbprof.nd._catalog import FUNCTIONS, Function, Options
from nbprof.nd._checks import Shape
from nbprof.nd._operands import ARRAY_LIKE, operand, settle_integers
from nbprof.nd._operators import Operators, install
from nbprof.nd._ops import checked_positions
from nbprof.nd._state import ArrayState
from nbprof.sym._executor import Executor
from nbprof.sym._graph import Graph, Node, Output, here

_counters: defaultdict[str, "itertools.count[int]"] = defaultdict(itertools.count)


class Symbol(Operators):
    """A value that a graph will compute. Make one with `sym.var`, and more with ops."""

    __module__ = "nbprof.sym"
    __slots__ = ("_output",)
    __array_ufunc__ = None  # NumPy's operators then leave the work to this class.
    __hash__ = object.__hash__

    _output: Output

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        raise DTypeError("Make a Symbol with sym.var, or by applying an op to one.")

    @property
    def name(self) -> str:
        """The name under which this node shows in errors and in profiles."""
        return self._output.node.name

    def infer_shape(self, /, **shapes: Any) -> Shape:
        """Return this symbol's shape, given that of each variable. Nothing is computed."""
        graph = Graph(self._output)
        return tuple(graph.infer(graph.declare(shapes)).shape)

    def bind(self, device: Any, /, **shapes: Any) -> Executor:
        """Compile the graph for `device`.

        Give each variable a shape, which means floats, or a `jax.ShapeDtypeStruct`.
        """
        return Executor(Graph(self._output), device, shapes)

    def __getitem__(self, index: Any) -> "Symbol":
        items = index if isinstance(index, tuple) else (index,)
        symbols = [item for item in items if isinstance(item, Symbol)]
        fixed = [_SYMBOL if isinstance(item, Symbol) else _snapshot(item) for item in items]

        def getitem(array: Any, *positions: Any) -> Any:
            given = iter(positions)
            whole = tuple(next(given) if item is _SYMBOL else item for item in fixed)
            return array[_index.parse(whole, array.shape)]

        return build("getitem", getitem, [self, *symbols])[0]

    def __iter__(self) -> Any:
        raise _has_no_values(self)

    def __bool__(self) -> bool:
        raise _has_no_values(self)

    def __array__(self, *args: Any, **kwargs: Any) -> Any:
        raise _has_no_values(self)

    def __repr__(self) -> str:
        node = self._output.node
        if node.compute is None:
            return f"<Symbol {node.name}>"
        inputs = ", ".join(
            x.node.name if isinstance(x, Output) else "constant" for x in node.inputs
        )
        return f"<Symbol {node.name} = {node.op}({inputs})>"


_SYMBOL = object()


def _has_no_values(symbol: Symbol) -> DTypeError:
    return DTypeError(f"The symbol {symbol.name} has no values yet. Use bind and forward.")


def _snapshot(item: Any) -> Any:
    if isinstance(item, list) and any(isinstance(part, Symbol) for part in item):
        raise IndexingError("A list of symbols is not an index. Join them with sym.stack.")
    return np.array(item) if isinstance(item, ArrayState | jax.Array) else copy.deepcopy(item)


def _symbol(output: Output) -> Symbol:
    symbol = object.__new__(Symbol)
    symbol._output = output
    return symbol


def _check_name(name: object) -> str:
    if not isinstance(name, str) or not name:
        raise OptionError(f"A name is a string that is not empty, unlike {name!r}.")
    return name


def var(name: str) -> Symbol:
    """Return an input of a graph. Variables of the same name are the same input."""
    return _symbol(Output(Node(_check_name(name), "var", None, (), here()), None))


def build(
    op: str,
    compute: Callable[..., Any],
    arguments: Sequence[Any],
    name: str | None = None,
    outputs: int = 1,
) -> list[Symbol]:
    """Add a node. With several outputs, `compute` returns a sequence."""
    name = f"{op}{next(_counters[op])}" if name is None else _check_name(name)
    node = Node(name, op, compute, tuple(map(_input, arguments)), here())
    return [_symbol(Output(node, at if outputs > 1 else None)) for at in range(outputs)]


def _input(argument: Any) -> Any:
    if isinstance(argument, Symbol):
        return argument._output
    # A constant keeps the values that it has now.
    if isinstance(argument, ArrayState):
        return argument._share()
    return None if argument is None else operand(argument)


def _apply(function: Function, arguments: Sequence[Any], options: Options, name: Any) -> Symbol:
    # Positions that are known can be checked, which a compiled program cannot do.
    known = None
    if function.name.startswith("take") and not isinstance(arguments[1], Symbol):
        known = np.asarray(operand(arguments[1]))

    def compute(*values: Any) -> Any:
        if known is not None:
            values = values[0], checked_positions(values[0], known, dict(options)["axis"])
        settled, own = settle_integers(function.name, values, options)
        return jax.numpy.asarray(function.compute(*settled, **dict(own)))

    return build(function.name, compute, arguments, name)[0]


def _wrapper(function: Function) -> Callable[..., Any]:
    def call(*args: Any, name: str | None = None, **kwargs: Any) -> Symbol:
        return _apply(function, *function.split(args, kwargs), name)

    return function.dress(call, "nbprof.sym")  # type: ignore[no-any-return]


def _operator(name: str, swapped: bool) -> Callable[..., Any]:
    def call(self: Symbol, other: Any) -> Any:
        if not isinstance(other, (Symbol, *ARRAY_LIKE)):
            return NotImplemented
        return _apply(FUNCTIONS[name], (other, self) if swapped else (self, other), (), None)

    return call


WRAPPERS = {name: _wrapper(function) for name, function in FUNCTIONS.items()}
install(Symbol, dict(WRAPPERS), _operator)
del WRAPPERS["var"]  # `sym.var` makes a variable. The variance is the method `var`.
