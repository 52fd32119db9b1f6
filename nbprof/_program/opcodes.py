"""XLA's opcodes, by what they do."""


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


ARITHMETIC = words(
    """abs acos acosh add and asin asinh atan2 atanh cbrt ceil clamp compare cosh cosine
    count-leading-zeros divide erf exp2 exponential exponential-minus-one floor fma is-finite
    log log-plus-one log2 logistic maximum minimum mulhi multiply negate not or popcnt power
    reduce-precision remainder round-nearest-afz round-nearest-even rsqrt select shift-left
    shift-right-arithmetic shift-right-logical sign sine sinh sqrt subtract tan tanh xor"""
)
MOVES = words(
    """bitcast-convert broadcast complex concatenate convert copy dynamic-slice
    dynamic-update-slice gather imag iota pad real reshape reverse slice stochastic-convert
    transpose"""
)
FREE = words(
    """add-dependency after-all bitcast constant get-tuple-element opt-barrier parameter
    partition-id replica-id tuple"""
)
CONTROL = words("call conditional while")
_OTHERS = words(
    """all-gather all-reduce all-to-all async batch-norm-grad batch-norm-inference
    batch-norm-training cholesky collective-broadcast collective-permute convolution custom-call
    domain dot dynamic-reshape fft fusion get-dimension-size infeed map outfeed ragged-all-to-all
    ragged-dot recv reduce reduce-scatter reduce-window rng rng-bit-generator
    rng-get-and-update-state scaled-dot scan scatter select-and-scatter send set-dimension-size
    sort topk triangular-solve"""
)
KNOWN = ARITHMETIC | MOVES | FREE | CONTROL | _OTHERS
KNOWN |= {f"{opcode}-{part}" for opcode in KNOWN for part in ("start", "update", "done")}
