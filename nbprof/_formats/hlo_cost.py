"""The FLOPs and the bytes of each kernel of a compiled program. Unknown is NaN."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

from nbprof._formats import hlo_flops
from nbprof._formats.hlo_graph import LOCAL_ID, Graph, elements, size_in_bytes, type_name

_ARITHMETIC = frozenset(
    """abs acos acosh add and asin asinh atan2 atanh cbrt ceil clamp compare cosh cosine
    count-leading-zeros divide erf exp2 exponential exponential-minus-one floor fma is-finite
    log log-plus-one log2 logistic maximum minimum mulhi multiply negate not or popcnt power
    reduce-precision remainder round-nearest-afz round-nearest-even rsqrt select shift-left
    shift-right-arithmetic shift-right-logical sign sine sinh sqrt subtract tan tanh xor""".split()  # noqa: SIM905
)
_COMPLEX = {"add": 2, "subtract": 2, "multiply": 6, "divide": 11}
_MOVES = frozenset(
    """bitcast-convert broadcast complex concatenate convert copy dynamic-slice
    dynamic-update-slice gather imag iota pad real reshape reverse slice stochastic-convert
    transpose""".split()  # noqa: SIM905
)
_FREE = frozenset(
    """add-dependency after-all bitcast constant get-tuple-element opt-barrier parameter
    partition-id replica-id tuple""".split()  # noqa: SIM905
)
# These read at most one element of each operand for each element that they give.
_ONE_FOR_ONE = _ARITHMETIC | _MOVES | {"bitcast"}
_CONTROL = ("while", "conditional", "call")
_PRODUCTS = ("dot", "convolution", "custom-call")
_REARRANGES = ("bitcast", "convert", "copy", "reshape", "transpose")
# Their time goes to other devices, or to Python, and not to memory.
_ELSEWHERE = ("all-", "collective-", "ragged-all-", "reduce-scatter", "send", "recv", "async-")


class Cost(NamedTuple):
    flops: float
    bytes: float  # What it has to read and write, each element once.
    precision: str = ""  # The type that most of the FLOPs are in, such as f32.

    def times(self, count: float) -> "Cost":
        # Nothing, done an unknown number of times, is still nothing.
        return Cost(self.flops and self.flops * count, self.bytes and self.bytes * count, self[2])


class Step(NamedTuple):
    """What one op adds to a kernel. An operand of the kernel has the bytes that are read of it."""

    op: Any
    elements: float
    cost: Cost


NOTHING = Cost(0, 0)
UNKNOWN = Cost(math.nan, math.nan)


def _total(costs: Iterable[Cost]) -> Cost:
    flops = size = most = 0.0
    precision = ""
    for cost in costs:
        flops, size = flops + cost.flops, size + cost.bytes
        if cost.flops > most:
            most, precision = cost.flops, cost.precision
    return Cost(flops, size, precision)


class Costs:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._of_computations: dict[int, Cost] = {}
        self._of_kernels: dict[str, Cost] = {}

    def of_kernel(self, name: str) -> Cost:
        """Return the cost of one run, less that of the kernels that show inside it."""
        if name not in self._of_kernels:
            computation, op = self._graph.instructions[name]
            if op.opcode not in _CONTROL or b"xla_cpu_small_call" in op.attributes:
                self._of_kernels[name] = self._whole(computation, op)
            else:  # The kernels of a GPU's command buffer all go by its name.
                self._of_kernels[name] = UNKNOWN if name.startswith("command_buffer") else NOTHING
        return self._of_kernels[name]

    def repeats(self, name: str) -> float:
        """Return how often an instruction runs in one run of its program."""
        computation, count = self._graph.instructions[name][0], 1.0
        for _ in self._graph.computations:
            if computation.id not in self._graph.callers:
                break
            outer, caller = self._graph.callers[computation.id]
            if caller.opcode == "while":
                count *= trips_of(caller) + (computation.id == caller.called_ids[1])
            elif caller.opcode != "call":
                return math.nan
            computation = outer
        return count

    def _whole(self, computation: Any, op: Any) -> Cost:
        opcode = op.opcode
        if opcode in _FREE:
            return NOTHING
        if opcode in _CONTROL:
            inner = [self._computation(called) for called in self._graph.called(op)]
            if opcode == "while":
                trips = trips_of(op)
                return _total([inner[0].times(trips), inner[1].times(trips + 1)])
            # Which branch ran is not recorded.
            return inner[0] if len({cost[:2] for cost in inner}) == 1 else UNKNOWN
        if opcode.startswith(_ELSEWHERE) or opcode.endswith(("-start", "-done", "feed")):
            return UNKNOWN
        if opcode == "custom-call" and "callback" in op.target:
            return UNKNOWN
        steps, written = self.steps(computation, op)
        return _total([Cost(0, written), *(step.cost for step in steps)])

    def steps(self, computation: Any, op: Any) -> tuple[list[Step], float]:
        """Return the steps of a kernel that holds no control flow, and the bytes that it writes."""
        if op.opcode == "fusion":
            inside = self._graph.computations[op.called_ids[0]]
            return self._pass(inside, list(inside.instructions), self._graph.root(inside))
        return self._pass(computation, [op], op)

    def _computation(self, computation: Any) -> Cost:
        if computation.id not in self._of_computations:
            costs = (self._whole(computation, op) for op in computation.instructions)
            self._of_computations[computation.id] = _total(costs)
        return self._of_computations[computation.id]

    def _pass(self, computation: Any, ops: list[Any], root: Any) -> tuple[list[Step], float]:
        """Cost ops that run as one kernel, from the result back to what it needs of the inputs.

        So a slice reads only its part of an array, and an update in place writes only its own.
        """
        by_id = self._graph.by_id(computation)
        results = self._graph.operands(computation, root) if root.opcode == "tuple" else [root]
        needed: dict[int, float] = {}  # Elements, by instruction.
        size = 0.0
        for result in results:
            count, written = self._written(computation, result, len(ops) > 1)
            needed[result.id & LOCAL_ID] = count
            size += written
        steps = []
        for op in reversed(ops):
            opcode = op.opcode
            if opcode in ("parameter", "constant") or not (
                count := needed.pop(op.id & LOCAL_ID, 0)
            ):
                continue
            keys = [key & LOCAL_ID for key in op.operand_ids]
            whole = elements(op.shape) or 1
            count = min(count, whole)
            wants = [count if opcode in _ONE_FOR_ONE else math.inf] * len(keys)
            if opcode == "dynamic-update-slice":  # Whatever lies outside the update passes through.
                wants[0] = max(count - elements(by_id[keys[1]].shape), 0)
            elif opcode == "scatter":
                targets = len(keys) // 2
                wants[:targets] = [elements(by_id[keys[-1]].shape)] * targets
                count = whole
            for key, want in zip(keys, wants, strict=True):
                needed[key] = needed.get(key, 0) + want
            if opcode in _MOVES:
                steps.append(Step(op, count, NOTHING))
            elif opcode not in _FREE:
                cost = self._arithmetic(computation, op, [by_id[key] for key in keys])
                steps.append(Step(op, count, cost.times(count / whole)))
        for key, count in needed.items():
            source = by_id[key]
            if count and (source.opcode != "constant" or source.shape.dimensions):
                read = size_in_bytes(source.shape) * min(count / (elements(source.shape) or 1), 1)
                steps.append(Step(source, 0, Cost(0, read)))
        return steps, size

    def _written(self, computation: Any, result: Any, is_fused: bool) -> tuple[float, float]:
        """Return how many elements of a result are made, and their bytes."""
        op, whole, size = result, elements(result.shape), size_in_bytes(result.shape)
        while is_fused and op.opcode == "bitcast":
            op = self._graph.operands(computation, op)[0]
        if op.opcode == "custom-call" and hlo_flops.has_workspace(op):
            size -= size_in_bytes(op.shape.parts[-1])
        if op.opcode in ("dynamic-update-slice", "scatter") and whole:
            operands = self._graph.operands(computation, op)
            target = operands[0]
            while is_fused and target.opcode == "bitcast":
                target = self._graph.operands(computation, target)[0]
            if not is_fused or target.opcode == "parameter":
                update = operands[1 if op.opcode == "dynamic-update-slice" else -1]
                count = min(elements(update.shape), whole)
                return count, size * count / whole
        return whole or 1, size

    def _arithmetic(self, computation: Any, op: Any, operands: list[Any]) -> Cost:
        """Return the FLOPs of an op's whole result."""
        if op.opcode == "fusion":
            return self._whole(computation, op)._replace(bytes=0)
        typed = operands[0] if operands and op.opcode in (*_PRODUCTS, "compare") else op
        precision = type_name(typed.shape)
        if op.opcode not in _ARITHMETIC:
            return Cost(self._flops(computation, op, operands), 0, precision)
        if not op.shape.dimensions and not precision.startswith(("f", "bf", "c")):
            return NOTHING  # Counting passes and working out indices.
        each = _COMPLEX.get(op.opcode, 1) if precision.startswith("c") else 1 + (op.opcode == "fma")
        return Cost(each * elements(op.shape), 0, precision)

    def _flops(self, computation: Any, op: Any, operands: list[Any]) -> float:
        shapes = [operand.shape for operand in operands]
        match op.opcode:
            case "dot":
                return hlo_flops.dot(op, shapes[0])
            case "convolution":
                flipped = [self._is_reversed(computation, operand) for operand in operands]
                is_eager = self._graph.proto.name == "jit_conv_general_dilated"
                return hlo_flops.convolution(op, shapes, flipped, is_eager=is_eager)
            case "custom-call":
                return hlo_flops.custom_call(op, shapes)
            case "fft":
                return hlo_flops.fft(op, shapes[0])
            case "cholesky":
                return hlo_flops.factorisation("potrf", shapes)
            case "triangular-solve":
                return hlo_flops.factorisation("trsm", shapes)
            case "reduce":
                steps = max(elements(shapes[0]) - elements(op.shape), 0)
            case "reduce-window":
                steps = elements(op.shape) * (math.prod(axis.size for axis in op.window.axes) - 1)
            case "select-and-scatter":
                steps = elements(shapes[1]) * math.prod(axis.size for axis in op.window.axes)
            case "scatter":
                steps = elements(shapes[-1])
            case "map":
                steps = elements(op.shape)
            case _:  # A sort's work depends on its data.
                return math.nan
        return steps * self._step(self._graph.computations[op.called_ids[0]])

    def _step(self, combiner: Any) -> int:
        """Count the ops of the function that a reduction applies to each element."""
        return sum(
            self._step(self._graph.called(op)[0]) if op.called_ids else op.opcode in _ARITHMETIC
            for op in combiner.instructions
        )

    def _is_reversed(self, computation: Any, op: Any) -> bool:
        """Tell whether `op` is a reversed array, looking into fusions and out of them."""
        graph = self._graph
        for _ in graph.instructions:
            if op.opcode in _REARRANGES:
                op = graph.operands(computation, op)[0]
            elif op.opcode == "fusion":
                computation = graph.called(op)[0]
                op = graph.root(computation)
            elif op.opcode == "parameter" and computation.id in graph.callers:
                computation, caller = graph.callers[computation.id]
                op = graph.operands(computation, caller)[op.parameter_number]
            else:
                break
        return bool(op.opcode == "reverse")


def trips_of(loop: Any) -> float:
    known = hlo_flops.setting(loop, "known_trip_count")
    return math.nan if known is None else float(known.get("n", 0))
