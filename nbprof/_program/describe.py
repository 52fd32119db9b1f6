"""Says what a kernel or an op does, as in `matmul f32[8192,256] + softmax`."""

import math
import re
from collections import Counter
from functools import cached_property, lru_cache
from typing import NamedTuple

from nbprof._program import opcodes
from nbprof._program.costs import trips_of
from nbprof._program.graph import UNEXPECTED, Graph, Instruction
from nbprof._program.idioms import Idioms, combiner, idioms
from nbprof._program.names import phase_of
from nbprof._program.shapes import Shape

# How much a piece of work says about its kernel.
_FILLING, _PLAIN, _NOTABLE, _RECOGNISED, _HEAVY, _PRODUCT = range(6)
_NO_WORK = opcodes.FREE | opcodes.CONTROL
_MAX_NAMES = 3
_SMALL = 1 / 16  # Of a kernel's largest array. Such work is mostly on indices.

_RANKS = {
    **dict.fromkeys(opcodes.ARITHMETIC | opcodes.MOVES, _PLAIN),
    **dict.fromkeys(("broadcast", "iota", "reshape", "slice"), _FILLING),
    **dict.fromkeys(("bitcast-convert", "complex", "copy", "imag", "real"), _FILLING),
    **dict.fromkeys(("concatenate", "pad", "reverse", "transpose"), _NOTABLE),
    **dict.fromkeys(("acos", "acosh", "asin", "asinh", "atan2", "atanh", "cbrt"), _NOTABLE),
    **dict.fromkeys(("cosh", "erf", "exp2", "log", "log2", "power", "remainder"), _NOTABLE),
    **dict.fromkeys(("rsqrt", "sinh", "sqrt", "tan", "tanh"), _NOTABLE),
    **dict.fromkeys(("gather", "sort"), _HEAVY),
}
_WORDS = {
    **{opcode: (opcode, rank) for opcode, rank in _RANKS.items()},
    "cosine": ("cos", _NOTABLE),
    "sine": ("sin", _NOTABLE),
    "exponential": ("exp", _NOTABLE),
    "exponential-minus-one": ("expm1", _NOTABLE),
    "log-plus-one": ("log1p", _NOTABLE),
    "logistic": ("sigmoid", _RECOGNISED),
    "dynamic-slice": ("slice", _FILLING),
    "copy-start": ("start of a copy", _HEAVY),
    "copy-done": ("wait for a copy", _HEAVY),
    "fma": ("multiply-add", _PLAIN),
    "fft": ("FFT", _PRODUCT),
    "topk": ("top-k", _HEAVY),
    "cholesky": ("Cholesky factorisation", _PRODUCT),
    "triangular-solve": ("triangular solve", _PRODUCT),
    "select-and-scatter": ("max pool gradient", _HEAVY),
    **dict.fromkeys(("ragged-dot", "scaled-dot"), ("matmul", _PRODUCT)),
    **dict.fromkeys(("rng", "rng-bit-generator"), ("random bits", _RECOGNISED)),
}
_REDUCTIONS = {
    "add": "sum", "multiply": "product", "maximum": "max", "minimum": "min",
    "and": "all", "or": "any",
}  # fmt: skip
# By patterns in the target of a custom call. The first that fits counts.
_ROUTINES = {
    "callback": "Python callback",
    "tpu_custom_call|mosaic_gpu|triton": "Pallas kernel",
    "fmha": "attention",
    "gemm|matmul": "matmul",
    r"\$conv": "convolution",
    r"\$softmax": "softmax",
    r"\$(layer)?norm": "normalisation",
    "threefry": "random bits",
    "topk": "top-k",
    "radixsort": "sort",
    "trsm|triangularsolve": "triangular solve",
    "gtsv": "tridiagonal solve",
    "getrf": "LU factorisation",
    r"potrf|\$cholesky": "Cholesky factorisation",
    "geqrf|geqp3|orgqr|ungqr|ormqr": "QR factorisation",
    "gesdd|gesvd": "SVD",
    "syevd|heevd|geev": "eigendecomposition",
}
_LIBRARIES = {
    "lapack_": "LAPACK", "__cublas": "cuBLAS", "cublas": "cuBLAS", "__cudnn": "cuDNN",
    "cusolver": "cuSOLVER", "hipsolver": "hipSOLVER", "__onednn": "oneDNN", "__cub$": "CUB",
}  # fmt: skip
# JAX's own functions and primitives that become many small ops, and whose names those keep.
_FUNCTIONS = opcodes.words(
    """celu elu glu hard_sigmoid hard_silu hard_tanh leaky_relu log_sigmoid log_softmax logaddexp
    mish one_hot _one_hot relu relu6 selu sigmoid silu soft_sign softplus standardize"""
)
_PRIMITIVES = opcodes.words(
    "bessel_i0e bessel_i1e digamma erf erf_inv erfc igamma igammac lgamma polygamma zeta"
)
_SAMPLERS = opcodes.words(
    """_bernoulli _beta _binomial _cauchy _dirichlet _exponential _gamma _gumbel _laplace _logistic
    _normal _poisson _randint _shuffle _truncated_normal _uniform"""
)
_RANDOM_BITS = opcodes.words("random_bits random_fold_in random_seed random_split")
_JITTED = re.compile(r"jit\(([^()]*)\)")
_SIZE = re.compile(r" (?:of |in |into )?\w+\[[\d,]*\]")


class _Work(NamedTuple):
    name: str
    rank: int
    shape: Shape  # That which tells its size.
    preposition: str = ""
    library: str = ""


def opcode_of(op: Instruction) -> str:
    """A call of a library, such as LAPACK, is named after the primitive that made it."""
    if op.opcode == "custom-call":
        return op.op_name.rpartition("/")[2] or op.opcode
    return op.opcode if op.opcode in opcodes.KNOWN else f"unknown ({op.opcode})"


def without_shapes(description: str) -> str:
    return _SIZE.sub("", description)


class Descriptions:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._known: dict[Instruction, str] = {}
        self._joined: dict[tuple[object, ...], str] = {}

    def of(self, op: Instruction) -> str:
        """Describe a kernel, or an op inside one."""
        if (found := self._known.get(op)) is None:
            try:
                found = self._describe(op)
            except UNEXPECTED:
                found = f"{op.opcode} {op.shape}"
            self._known[op] = found
        return found

    def name(self, op: Instruction) -> str:
        """Name what an op that holds no others does or is a part of, such as `softmax`."""
        try:
            return self._work(op).name
        except UNEXPECTED:
            return op.opcode

    @cached_property
    def _idioms(self) -> Idioms:
        return idioms(self._graph)

    def _describe(self, op: Instruction) -> str:
        while op.opcode in ("async-done", "async-update"):
            op = op.operands[0]
        if op.opcode in opcodes.CONTROL and not op.is_one_kernel:
            if op.opcode == "while":
                return _loop(op)
            return "branch" if op.opcode == "conditional" else "call"
        every = op.flattened()
        ops = [one for one in every if one.opcode not in _NO_WORK]
        works = list(
            map(self._work, [x for x in ops if x.shape.dimensions or not _counts(x)] or ops)
        )
        if not works:
            return f"{op.opcode} {op.shape}"
        # Layers repeat each other.
        if (text := self._joined.get(key := (op.shape, *works))) is None:
            text = self._joined[key] = _joined(works, op.shape)
        if op.opcode == "fusion" and b"__triton" in op.config:
            return f"{text} (Triton)"
        loop = (
            next((one for one in every if one.opcode == "while"), None)
            if op.is_one_kernel
            else None
        )
        is_generator = text.startswith("random bits") and {w.shape.dtype for w in works} == {"u32"}
        return f"{_loop(loop)}: {text}" if loop and not is_generator else text

    def _work(self, op: Instruction) -> _Work:
        opcode, shape = op.opcode, op.shape
        if opcode in opcodes.ARITHMETIC:
            name = _by_jax(op.full_op_name, shape.dtype[:1] == "u") or self._idioms.get(op)
            return _Work(name, _RECOGNISED, shape) if name else _Work(*_WORDS[opcode], shape)
        if opcode not in opcodes.KNOWN:
            return _Work(f"unknown op {opcode}", _HEAVY, shape)
        if opcode == "custom-call":
            return _library_call(op)
        if opcode in ("reduce", "reduce-window"):
            name = _by_jax(op.full_op_name, shape.dtype[:1] == "u") or self._idioms.get(op)
            if name:
                return _Work(name, _RECOGNISED, op.operands[0].shape)
            return _Work(_reduction(op), _HEAVY, op.operands[0].shape, "of ")
        if opcode == "dot":
            return _Work(self._idioms.get(op, "matmul"), _PRODUCT, shape)
        if opcode == "convolution":
            return _Work("depthwise convolution" if op.is_depthwise else opcode, _PRODUCT, shape)
        if opcode == "scatter":
            return _Work("scatter-add" if combiner(op) == "add" else opcode, _HEAVY, shape, "into ")
        if opcode == "dynamic-update-slice":
            return _Work("slice update", _HEAVY, shape, "in ")
        if opcode == "copy" and _order(op.operands[0].shape) != _order(shape):
            return _Work("transpose", _NOTABLE, shape)
        return _Work(*_WORDS.get(opcode, (opcode, _HEAVY)), shape)


@lru_cache(maxsize=4096)
def _by_jax(op_name: str, is_unsigned: bool) -> str:
    """Return the function of JAX that an op was made for, if that says more than its opcode."""
    op_name = op_name.partition(";")[0]
    called, primitive = _JITTED.findall(op_name), op_name.rpartition("/")[2]
    sampler = next(filter(_SAMPLERS.__contains__, called), "")
    is_generator = any(name.startswith(("_threefry", "threefry")) for name in (*called, primitive))
    if is_generator or primitive in _RANDOM_BITS or (sampler and is_unsigned):
        return "random bits"
    if sampler:
        return f"random{sampler.replace('_', ' ')}"
    # The first is the program itself, which the user may have given any name.
    name = next(filter(_FUNCTIONS.__contains__, called[1:]), "").lstrip("_")
    name = name or (primitive if primitive in _PRIMITIVES else "")
    return f"{name} gradient" if name and phase_of(op_name) == "backward" else name


def _counts(op: Instruction) -> bool:
    """Tell whether an op only counts passes or works out an index."""
    is_light = op.opcode in opcodes.ARITHMETIC or op.opcode == "copy"
    return is_light and not op.shape.dimensions and op.shape.dtype.startswith(("i", "bool"))


def _order(shape: Shape) -> list[int]:
    return [axis for axis in shape.layout if shape.dimensions[axis] > 1]


def _loop(op: Instruction) -> str:
    trips = trips_of(op)
    return "loop" if math.isnan(trips) or trips == 1 else f"loop of {trips:,.0f} passes"


def _reduction(op: Instruction) -> str:
    if len(op.operands) > 2:
        directions = (one.direction for one in op.called[0].flattened() if one.opcode == "compare")
        has_indices = op.operands[1].shape.dtype.startswith("i") and op.opcode == "reduce"
        first = next((one for one in directions if one in ("GT", "LT")), "") if has_indices else ""
        return {"GT": "argmax", "LT": "argmin"}.get(first, "reduction")
    name = _REDUCTIONS.get(combiner(op), "reduction")
    if op.opcode == "reduce":
        return name
    window = [axis for axis in op.window if axis.size > 1]
    if all(axis.stride == 1 and max(axis.low, axis.high) >= axis.size - 1 for axis in window):
        return f"cumulative {name}"
    # XLA does a long reduction in stages, of which all but the last have windows.
    is_stage = all(axis.stride == axis.size for axis in window) and "window" not in op.op_name
    return name if is_stage else f"{name} pool"


def _library_call(op: Instruction) -> _Work:
    target = op.target
    # An operator of the user's own may be called anything.
    known = [] if target.startswith("nbprof_") else _ROUTINES.items()
    name = next((name for pattern, name in known if re.search(pattern, target, re.I)), "")
    primitive = op.op_name.rpartition("/")[2]
    name = name or (primitive if primitive not in ("", "ffi_call") else target)
    library = next((word for start, word in _LIBRARIES.items() if target.startswith(start)), "")
    return _Work(name or "library call", _PRODUCT, op.shape, library=library)


def _joined(works: list[_Work], result: Shape) -> str:
    """Name the few pieces of work that say most, in their order. The main one has its shape."""
    least = _SMALL * max(work.shape.elements for work in works)
    works = [work for work in works if work.rank >= _HEAVY or work.shape.elements >= least]
    main = max(reversed(works), key=lambda work: (work.rank, work.shape.elements))
    plain = {work.name for work in works if work.rank == _PLAIN}
    if any(work.rank == _RECOGNISED for work in works):  # The plain ops are mostly its own.
        works = [work for work in works if work.rank != _PLAIN]
    elif len(plain) > 2:
        works = [w._replace(name="arithmetic") if w.rank == _PLAIN else w for w in works]
        main = main._replace(name="arithmetic") if main.rank == _PLAIN else main
    if main.shape.elements == result.elements and not (main.preposition or result.parts):
        main = main._replace(shape=result)
    ranks = {work.name: work.rank for work in works if work.rank > _FILLING or work is main}
    if main.name.startswith("random ") and main.name != "random bits":
        ranks.pop("random bits", None)
    ranks[main.name] = _PRODUCT + 1
    kept = sorted(ranks, key=lambda name: -ranks[name])[:_MAX_NAMES]
    products = Counter(work.name for work in works if work.rank == _PRODUCT)
    names = [
        (f"{products[name]} \N{MULTIPLICATION SIGN} {name}" if products[name] > 1 else name)
        + (_size(main) if name == main.name else "")
        for name in ranks
        if name in kept
    ]
    text = " + ".join(names + ["…"] * (len(ranks) > len(kept)))
    return f"{text} ({main.library})" if main.library else text


def _size(work: _Work) -> str:
    array = work.shape.first_array
    return f" {work.preposition}{array}" if array.dtype else ""
