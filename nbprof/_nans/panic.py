"""When `panic=True` raises: at once, unless the code that is running may yet drop the value."""

import linecache
import re
from types import CodeType

from nbprof._frames import CELL_RUNNERS, OWN_DIRECTORY, Classifier, cell_label, walk_here
from nbprof._jax import context
from nbprof._nans import bytecode
from nbprof._nans.lineage import Call
from nbprof._nans.values import NAN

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
    is_inside = True  # The innermost line of the user's, where libraries and JAX do its work.
    for code, offset in walk_here():
        if code.co_name in CELL_RUNNERS:
            break
        is_user = classifier.is_user(code)
        is_inside &= not is_user
        if is_user or (is_inside and not code.co_filename.startswith(OWN_DIRECTORY)):
            for name in bytecode.later_callees(code, offset) | _later_in_cell(code):
                if name in _DROP_ANY:
                    return True
                if name in _DROP_INFINITIES and not flaws & NAN:
                    return True
    return False


def _later_in_cell(code: CodeType) -> set[str]:
    """The statements of a cell are compiled in pieces, so only its source has the later ones."""
    if code.co_name != "<module>" or not cell_label(code.co_filename):
        return set()
    last = max(line or 0 for _, _, line in code.co_lines())
    rest = "".join(text.partition("#")[0] for text in linecache.getlines(code.co_filename)[last:])
    return set(re.findall(r"(\w+)\(", rest))
