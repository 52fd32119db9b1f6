"""The FLOPs and the bytes of each kernel of a compiled program. Unknown is NaN."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from nbprof._program import flops
from nbprof._program.graph import Computation, Graph, Instruction
from nbprof._program.opcodes import ARITHMETIC, CONTROL, FREE, MOVES
from nbprof._program.precision import of_product

_COMPLEX = {"add": 2, "subtract": 2, "multiply": 6, "divide": 11}
# These read at most one element of each operand for each element that they give.
_ONE_FOR_ONE = ARITHMETIC | MOVES | {"bitcast"}
_PRODUCTS = ("convolution", "custom-call", "dot", "ragged-dot", "scaled-dot")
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
    """What one op adds to a kernel. Reading an operand of the kernel is a step with no elements."""

    op: Instruction
    elements: float
    cost: Cost


NOTHING = Cost(0, 0)
UNKNOWN = Cost(math.nan, math.nan)


def _total(costs: Iterable[Cost]) -> Cost:
    count = size = most = 0.0
    precision = ""
    for cost in costs:
        count, size = count + cost.flops, size + cost.bytes
        if cost.flops > most:
            most, precision = cost.flops, cost.precision
    return Cost(count, size, precision)


class Costs:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._of_computations: dict[Computation, Cost] = {}
        self._of_kernels: dict[Instruction, Cost] = {}
        self._steps: dict[Instruction, tuple[list[Step], float]] = {}

    def of_kernel(self, op: Instruction) -> Cost:
        """Return the cost of one run, less that of the kernels that show inside it."""
        if op not in self._of_kernels:
            if op.opcode not in CONTROL or op.is_one_kernel:
                self._of_kernels[op] = self._whole(op)
            else:  # The kernels of a GPU's command buffer all go by its name.
                self._of_kernels[op] = UNKNOWN if op.name.startswith("command_buffer") else NOTHING
        return self._of_kernels[op]

    def repeats(self, op: Instruction) -> float:
        """Return how often an instruction runs in one run of its program."""
        computation, count = op.computation, 1.0
        for _ in self._graph.computations:
            if (caller := computation.caller) is None:
                break
            if caller.opcode == "while":
                count *= trips_of(caller) + (computation is caller.called[1])
            elif caller.opcode != "call":
                return math.nan
            computation = caller.computation
        return count

    def _whole(self, op: Instruction) -> Cost:
        opcode = op.opcode
        if opcode in FREE:
            return NOTHING
        if opcode in CONTROL:
            inner = [self._computation(called) for called in op.called]
            if opcode == "while":
                trips = trips_of(op)
                return _total([inner[0].times(trips), inner[1].times(trips + 1)])
            # Which branch ran is not recorded.
            return inner[0] if len({cost[:2] for cost in inner}) == 1 else UNKNOWN
        if works_elsewhere(op):
            return UNKNOWN
        steps, written = self.steps(op)
        return _total([Cost(0, written), *(step.cost for step in steps)])

    def steps(self, op: Instruction) -> tuple[list[Step], float]:
        """Return the steps of a kernel that holds no control flow, and the bytes that it writes."""
        if op not in self._steps:
            fused = op.called[0] if op.opcode == "fusion" else None
            ops, root = (fused.instructions, fused.root) if fused else ([op], op)
            self._steps[op] = self._pass(ops, root)
        return self._steps[op]

    def _computation(self, computation: Computation) -> Cost:
        if computation not in self._of_computations:
            self._of_computations[computation] = _total(map(self._whole, computation.instructions))
        return self._of_computations[computation]

    def _pass(self, ops: list[Instruction], root: Instruction) -> tuple[list[Step], float]:
        """Cost ops that run as one kernel, from the result back to what it needs of the inputs.

        So a slice reads only its part of an array, and an update in place writes only its own.
        """
        needed: dict[Instruction, float] = {}  # Elements.
        size = 0.0
        for result in root.operands if root.opcode == "tuple" else [root]:
            needed[result], written = self._written(result, len(ops) > 1)
            size += written
        steps = []
        readers: dict[Instruction, Instruction] = {}  # The first op that works on each value.
        for op in reversed(ops):
            opcode, operands = op.opcode, op.operands
            if opcode in ("parameter", "constant") or not (count := needed.pop(op, 0)):
                continue
            whole = op.shape.elements or 1
            if count > whole:
                count = whole
            wants = [count if opcode in _ONE_FOR_ONE else math.inf] * len(operands)
            if opcode == "dynamic-update-slice":  # Whatever lies outside the update passes through.
                wants[0] = max(count - operands[1].shape.elements, 0)
            elif opcode == "scatter":
                targets = len(operands) // 2
                wants[:targets] = [operands[-1].shape.elements] * targets
                count = whole
            reader = op
            if opcode == "fusion":  # A GPU's products have them, often only around a parameter.
                reader = next((one for one in op.flattened() if one.opcode not in FREE), op)
            if opcode in MOVES:
                steps.append(Step(op, count, NOTHING))
            elif opcode in FREE or reader.opcode == "fusion":
                reader = readers.get(op, op)
            else:
                cost = self._arithmetic(op)
                steps.append(Step(op, count, cost if count == whole else cost.times(count / whole)))
            for at, operand in enumerate(operands):
                needed[operand] = needed.get(operand, 0) + wants[at]
                readers[operand] = reader
        for source, count in needed.items():
            if count and (source.opcode != "constant" or source.shape.dimensions):
                read = source.shape.bytes * min(count / (source.shape.elements or 1), 1)
                steps.append(Step(readers.get(source, source), 0, Cost(0, read)))
        return steps, size

    def _written(self, result: Instruction, is_fused: bool) -> tuple[float, float]:
        """Return how many elements of a result are made, and their bytes."""
        op, whole, size = result, result.shape.elements, result.shape.bytes
        while is_fused and op.opcode == "bitcast":
            op = op.operands[0]
        if op.opcode == "custom-call" and flops.has_workspace(op):
            size -= op.shape.parts[-1].bytes
        if op.opcode in ("dynamic-update-slice", "scatter") and whole:
            operands = op.operands
            target = operands[0]
            while is_fused and target.opcode == "bitcast":
                target = target.operands[0]
            if not is_fused or target.opcode == "parameter":
                update = operands[1 if op.opcode == "dynamic-update-slice" else -1]
                count = min(update.shape.elements, whole)
                return count, size * count / whole
        return whole or 1, size

    def _arithmetic(self, op: Instruction) -> Cost:
        """Return the FLOPs of an op's whole result."""
        opcode, shape = op.opcode, op.shape
        if opcode == "fusion":
            return self._whole(op)._replace(bytes=0)
        precision = op.operands[0].shape.dtype if opcode == "compare" else shape.dtype
        if opcode in ARITHMETIC:
            return _elementwise(opcode, precision, shape.elements, not shape.dimensions)
        if opcode in _PRODUCTS and op.operands:
            precision = of_product(op)
        return Cost(self._flops(op), 0, precision)

    def _flops(self, op: Instruction) -> float:
        shapes = [operand.shape for operand in op.operands]
        match op.opcode:
            case "dot" | "scaled-dot":
                return flops.dot(op, shapes[0])
            case "ragged-dot":
                return flops.grouped_dot(op.shape, *shapes[:2])
            case "convolution":
                flipped = list(map(self._is_reversed, op.operands))
                is_eager = self._graph.name == "jit_conv_general_dilated"
                return flops.convolution(op, shapes, flipped, is_eager=is_eager)
            case "custom-call":
                return flops.custom_call(op, shapes)
            case "fft":
                return flops.fft(op, shapes[0])
            case "cholesky":
                return flops.factorisation("potrf", shapes)
            case "triangular-solve":
                return flops.factorisation("trsm", shapes)
            case "reduce":
                steps = max(shapes[0].elements - op.shape.elements, 0)
            case "reduce-window":
                steps = op.shape.elements * (math.prod(axis.size for axis in op.window) - 1)
            case "select-and-scatter":
                steps = shapes[1].elements * math.prod(axis.size for axis in op.window)
            case "scatter":
                steps = shapes[-1].elements
            case "map":
                steps = op.shape.elements
            case _:  # A sort's work depends on its data.
                return math.nan
        return steps * self._step(op.called[0])

    def _step(self, combiner: Computation) -> int:
        """Count the ops of the function that a reduction applies to each element."""
        return sum(
            self._step(op.called[0]) if op.called else op.opcode in ARITHMETIC
            for op in combiner.instructions
        )

    def _is_reversed(self, op: Instruction) -> bool:
        """Tell whether `op` is a reversed array, looking into fusions and out of them."""
        for _ in self._graph.instructions:
            if op.opcode in _REARRANGES:
                op = op.operands[0]
            elif op.opcode == "fusion":
                op = op.called[0].root
            elif op.opcode == "parameter" and (caller := op.computation.caller):
                op = caller.operands[op.parameter_number]
            else:
                break
        return op.opcode == "reverse"


@lru_cache(maxsize=4096)
def _elementwise(opcode: str, precision: str, elements: int, is_scalar: bool) -> Cost:
    if is_scalar and not precision.startswith(("f", "bf", "c")):
        return NOTHING  # Counting passes and working out indices.
    each = _COMPLEX.get(opcode, 1) if precision.startswith("c") else 1 + (opcode == "fma")
    return Cost(each * elements, 0, precision)


def works_elsewhere(op: Instruction) -> bool:
    opcode = op.opcode
    if opcode.startswith(_ELSEWHERE) or opcode.endswith(("-start", "-done", "feed")):
        return True
    return opcode == "custom-call" and "callback" in op.target


def trips_of(loop: Instruction) -> float:
    known = flops.setting(loop, "known_trip_count")
    return math.nan if known is None else float(known.get("n", 0))
