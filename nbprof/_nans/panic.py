"""When `panic=True` raises: at once, unless the code that is running may yet drop the value."""

from nbprof._frames import Classifier, foreign_frames, runs_cell, runs_magic
from nbprof._jax import context
from nbprof._nans import lookahead
from nbprof._nans.lineage import Call
from nbprof._nans.values import NAN

# The functions of JAX that can return clean values for bad ones, by their own names.
_DROP_ANY = frozenset(["where", "_where", "select", "nan_to_num", "fmax", "fmin"]) | {
    f"nan{name}"
    for name in ("argmax", "argmin", "max", "mean", "median", "min", "prod", "std", "sum", "var")
}
_DROP_INFINITIES = frozenset(
    """argmax argmin categorical clip exp log_softmax logaddexp logsumexp max maximum min minimum
    sigmoid softmax tanh top_k""".split()  # noqa: SIM905
)


def is_top_level() -> bool:
    """It is not inside an eager `shard_map`, say, where nothing can be run again."""
    return not context.is_tracing()


def may_be_dropped(call: Call, flaws: int, classifier: Classifier) -> bool:
    """Tell whether the `flaws` that `call` has just returned may prove harmless."""
    if call.in_forward_pass or call.place.backward or not is_top_level():
        return True
    if not call.is_eager:
        return False
    frames, is_inside = [], True  # The user's innermost line, where libraries and JAX do its work.
    for frame in foreign_frames():
        is_user = classifier.is_user(frame.f_code)
        is_inside &= not is_user
        if is_user or is_inside:
            frames.append(frame)
        caller = frame.f_back and frame.f_back.f_code
        if caller and (runs_magic(caller) or runs_cell(caller)):
            break
    names = _DROP_ANY if flaws & NAN else _DROP_ANY | _DROP_INFINITIES
    return lookahead.may_call(frames, names, classifier)
