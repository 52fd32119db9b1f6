"""The nodes behind a symbol, in an order in which they can be computed."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import numpy as np
from jax.extend import source_info_util

from nbprof._errors import Error, OptionError, UnknownOptionError
from nbprof._frames import Classifier, RawFrames, locate, walk_here
from nbprof._options import choices
from nbprof.nd._checks import check_dtype, check_shape, device_dtype
from nbprof.nd._kernels import explain

# These mean something in the names that XLA gives to ops.
_RESERVED = re.compile(r"[/;():]")


class Source(NamedTuple):
    """Where a node was built."""

    traceback: Any  # JAX's own, which goes into the compiled program.
    frames: RawFrames

    def __str__(self) -> str:
        mine = [frame for frame in Classifier().path(self.frames) if not frame.library]
        if not mine:
            return ""
        location = locate(mine[-1])
        return f", built at {location.file}:{location.line}"


def here() -> Source:
    return Source(source_info_util.current().traceback, walk_here())


@dataclass(frozen=True, eq=False, repr=False)
class Node:
    name: str
    op: str
    compute: Callable[..., Any] | None  # None in a variable.
    inputs: tuple[Any, ...]  # Outputs of other nodes, and constants.
    source: Source


class Output(NamedTuple):
    node: Node
    position: int | None  # Among the outputs of a node that has several.

    def of(self, values: Mapping[Node, Any]) -> Any:
        return values[self.node] if self.position is None else values[self.node][self.position]


class Graph:
    def __init__(self, output: Output) -> None:
        self._output = output
        self._nodes = _inputs_first(output.node)
        self.variables = list(dict.fromkeys(n.name for n in self._nodes if n.compute is None))
        # Arrays on a device are passed to the program. Compiled in, they would be copied.
        arrays = (x for node in self._nodes for x in node.inputs if isinstance(x, jax.Array))
        self.constants = list({id(array): array for array in arrays}.values())

    def check_names(self, given: Mapping[str, Any], what: str) -> None:
        for name in given:
            if name not in self.variables:
                known = choices(name, self.variables) if self.variables else "It has none."
                raise UnknownOptionError(f"The graph has no variable {name}. {known}")
        if missing := [name for name in self.variables if name not in given]:
            raise UnknownOptionError(
                f"No {what} was given for {', '.join(missing)}. Give each variable one, by name."
            )

    def declare(self, shapes: Mapping[str, Any]) -> list[Any]:
        """Return the shape and dtype of each variable, in the order of `variables`."""
        self.check_names(shapes, "shape")
        return [_declared(name, shapes[name]) for name in self.variables]

    def infer(self, variables: Sequence[Any]) -> Any:
        return jax.eval_shape(
            lambda *arguments: self.evaluate(*arguments), variables, self.constants
        )

    def evaluate(self, variables: Sequence[Any], constants: Sequence[Any]) -> Any:
        by_name = dict(zip(self.variables, variables, strict=True))
        by_id = dict(zip(map(id, self.constants), constants, strict=True))
        values: dict[Node, Any] = {}
        for node in self._nodes:
            if node.compute is None:
                values[node] = by_name[node.name]
                continue
            inputs = [
                x.of(values) if isinstance(x, Output) else by_id.get(id(x), x) for x in node.inputs
            ]
            with (
                jax.named_scope(_RESERVED.sub("_", node.name)),
                source_info_util.user_context(node.source.traceback),
                # jax.numpy's own jits would keep the line of whichever node called them first.
                jax.disable_jit(),
            ):
                try:
                    values[node] = node.compute(*inputs)
                    continue
                except Exception as error:
                    failure = explain(error, node.op, inputs)
            # Raised out here, where JAX does not add a second traceback to it.
            raise _at_node(node, failure)
        return self._output.of(values)


def _at_node(node: Node, error: Exception) -> Exception:
    kind = type(error) if isinstance(error, Error) else OptionError
    names = [x.node.name for x in node.inputs if isinstance(x, Output)]
    inputs = f" Its inputs are {', '.join(names)}." if names else ""
    return kind(f"In node {node.name}{node.source}: {error}{inputs}")


def _declared(name: str, given: Any) -> Any:
    try:
        if hasattr(given, "shape") and hasattr(given, "dtype"):
            is_host = isinstance(given, np.ndarray | np.generic)
            dtype = device_dtype(given.dtype) if is_host else check_dtype(given.dtype)
            return jax.ShapeDtypeStruct(check_shape(given.shape), dtype)
        return jax.ShapeDtypeStruct(check_shape(given), check_dtype(float))
    except Error as error:
        raise type(error)(f"For variable {name}: {error}") from None


def _inputs_first(last: Node) -> list[Node]:
    """Without recursion, since a loop can build a chain of thousands of nodes."""
    ordered: dict[Node, None] = {}
    todo = [last]
    while todo:
        inputs = [x.node for x in todo[-1].inputs if isinstance(x, Output)]
        if waiting := [node for node in inputs if node not in ordered]:
            todo += reversed(waiting)
        else:
            ordered[todo.pop()] = None
    return list(ordered)
