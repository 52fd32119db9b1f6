"""Recognises computations that XLA has no op for, such as softmax, however they were spelled.

A computation may be spread over several kernels, so the search passes in and out of fusions.
"""

from collections import defaultdict
from collections.abc import Collection
from contextlib import suppress

from nbprof._program.graph import UNEXPECTED, Graph, Instruction
from nbprof._program.names import phase_of

_SAME_VALUES = frozenset(("bitcast", "broadcast", "convert", "copy", "reshape", "transpose"))
_SCALINGS = frozenset(("divide", "multiply", "select"))  # Or masks.
_SIMPLE = _SCALINGS | {"add", "fma", "maximum", "subtract"}
_REDUCTIONS = ("reduce", "reduce-window")
_MAX_STEPS = 24

Idioms = dict[Instruction, str]


def idioms(graph: Graph) -> Idioms:
    """Return the name of the computation that each op is a part of, where one is recognised."""
    by_opcode = defaultdict(list)
    for op in graph.instructions.values():
        by_opcode[op.opcode].append(op)
    found: Idioms = {}
    for opcode, rule in _RULES:
        for op in by_opcode[opcode]:
            with suppress(*UNEXPECTED):
                rule(op, found)
    return found


def maker(op: Instruction) -> Instruction:
    """Return the op that computed these values, before they were moved, converted or fused."""
    for _ in range(_MAX_STEPS):
        opcode = op.opcode
        if opcode in _SAME_VALUES:
            op = op.operands[0]
        elif opcode == "fusion":
            op = op.called[0].root
        elif opcode == "parameter" and (fusion := op.computation.fusion):
            op = fusion.operands[op.parameter_number]
        elif opcode == "get-tuple-element" and op.operands[0].opcode == "fusion":
            if (root := op.operands[0].called[0].root).opcode != "tuple":
                return root
            op = root.operands[op.tuple_index]
        else:
            break
    return op


def combiner(reduction: Instruction) -> str:
    """Return the opcode that a reduction or a scatter applies."""
    root = reduction.called[0].root
    return maker(root).opcode


def _before(op: Instruction, through: Collection[str]) -> list[Instruction]:
    """Return the nearest ops that lead to `op`, passing only `through` some opcodes."""
    found, todo = dict[Instruction, None](), [op]
    for reached in todo:
        for made in map(maker, reached.operands):
            if made not in found and len(found) < _MAX_STEPS:
                found[made] = None
                if made.opcode in through:
                    todo.append(made)
    return list(found)


def _reduction(op: Instruction, opcode: str) -> list[Instruction]:
    """Return the stages of a reduction by `opcode` that ends in `op`, the first one last."""
    stages: list[Instruction] = []
    while op.opcode in _REDUCTIONS and combiner(op) == opcode and len(stages) < _MAX_STEPS:
        stages.append(op)
        op = maker(op.operands[0])
    return stages


def _name(found: Idioms, ops: list[Instruction], name: str) -> None:
    for op in ops:
        found.setdefault(op, name)


def _shift_by_maximum(exponential: Instruction) -> list[Instruction]:
    """Return the ops that take the largest value off the exponent, their reduction last."""
    if (shift := maker(exponential.operands[0])).opcode != "subtract":
        return []
    guards = ("is-finite", "maximum", "select")
    near = [top := maker(shift.operands[1])]
    near += _before(top, guards) if top.opcode in guards else []
    stages = next(filter(None, (_reduction(op, "maximum") for op in near)), [])
    return [shift, *(op for op in near if op.opcode in guards), *stages] if stages else []


def _sum_of_exponentials(op: Instruction) -> list[Instruction]:
    if not (stages := _reduction(op, "add")):
        return []
    if (term := maker(stages[-1].operands[0])).opcode != "exponential":
        return []
    return [*stages, term, *_shift_by_maximum(term)]


def _logsumexp(log: Instruction, found: Idioms) -> None:
    total = maker(log.operands[0])
    sign = [total] if total.opcode == "abs" else []
    if ops := _sum_of_exponentials(maker(total.operands[0]) if sign else total):
        _name(found, [log, *sign, *ops], "logsumexp")


def _softmax_or_sigmoid(divide: Instruction, found: Idioms) -> None:
    above, below = map(maker, divide.operands)
    if above.opcode in ("constant", "exponential") and (ops := _sum_of_exponentials(below)):
        _name(found, [divide, *ops], "softmax")
    elif above.opcode == "constant" and below.opcode == "add":
        terms = {term.opcode: term for term in map(maker, below.operands)}
        if terms.keys() == {"constant", "exponential"}:
            power = terms["exponential"]
            if (negation := maker(power.operands[0])).opcode == "negate":
                _name(found, [divide, below, power, negation], "sigmoid")


def _repeated_exponential(exponential: Instruction, found: Idioms) -> None:
    """XLA computes it again in each kernel that needs it."""
    if exponential not in found and (ops := _shift_by_maximum(exponential)) and ops[-1] in found:
        _name(found, [exponential, *ops], found[ops[-1]])


def _is_square(op: Instruction) -> bool:
    return op.opcode == "multiply" and maker(op.operands[0]) is maker(op.operands[1])


def _normalisation(root: Instruction, found: Idioms) -> None:
    """A root of a sum of squares. Its inverse scales the values, and without that it is a norm."""
    near = _before(root, _SIMPLE)
    sums = [stages for op in near if (stages := _reduction(op, "add"))]
    if squares := [one for stages in sums if _is_square(one := maker(stages[-1].operands[0]))]:
        small = [op for op in near if op.opcode in _SIMPLE]
        small = [op for op in small if op.shape.elements == root.shape.elements]
        ops = [root, *small, *squares, *(stage for stages in sums for stage in stages)]
        _name(found, ops, "normalisation" if root.opcode == "rsqrt" else "norm")


def _scaling(multiply: Instruction, found: Idioms) -> None:
    """Add the product that ends a normalisation, or a softmax by an inverted sum."""
    if multiply.operands[0].opcode == "broadcast" or multiply.operands[1].opcode == "broadcast":
        for factor in map(maker, multiply.operands):
            is_inverse = factor.opcode in ("divide", "rsqrt") and factor in found
            is_spread = factor.shape.elements < multiply.shape.elements
            if is_inverse and is_spread and phase_of(multiply.op_name) != "backward":
                found.setdefault(multiply, found[factor])


def _gelu(tanh: Instruction, found: Idioms) -> None:
    """Its approximation takes the tanh of a x + b x^3."""
    near = _before(tanh, ("add", "fma", "multiply"))
    for square in filter(_is_square, near):
        x = maker(square.operands[0])
        products = [op for op in near if op.opcode == "multiply"]
        is_cubed = any(set(map(maker, op.operands)) == {square, x} for op in products)
        sums = [op for op in near if op.opcode in ("add", "fma")]
        if is_cubed and any(x in map(maker, op.operands) for op in sums):
            found.setdefault(tanh, "gelu")


def _random_bits(xor: Instruction, found: Idioms) -> None:
    """A round of a generator such as Threefry adds, rotates, and takes the xor of the two."""
    terms = {term.opcode: term for term in map(maker, xor.operands)}
    if terms.keys() == {"add", "or"}:
        shifts = list(map(maker, terms["or"].operands))
        if {shift.opcode for shift in shifts} == {"shift-left", "shift-right-logical"}:
            _name(found, [xor, *terms.values(), *shifts], "random bits")


def _attention(product: Instruction, found: Idioms) -> None:
    """A product with the softmax of another product, in the same pass."""
    for weights in _before(product, _SCALINGS):
        if weights.opcode != "exponential" or found.get(weights) != "softmax":
            continue
        scores = [op for op in _before(weights, _SIMPLE | {"tanh"}) if op.opcode == "dot"]
        if scores and phase_of(product.op_name) in ("", phase_of(weights.op_name)):
            _name(found, [product, scores[0]], "attention matmul")


# A rule may rest on those above it.
_RULES = (
    ("log", _logsumexp),
    ("divide", _softmax_or_sigmoid),
    ("exponential", _repeated_exponential),
    ("rsqrt", _normalisation),
    ("sqrt", _normalisation),
    ("multiply", _scaling),
    ("tanh", _gelu),
    ("xor", _random_bits),
    ("dot", _attention),
)
