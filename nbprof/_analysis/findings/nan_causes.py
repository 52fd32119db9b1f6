"""The classic ways to a NaN or an infinity, and their fixes."""

from nbprof._analysis.findings.nan_birth import Advice, Birth
from nbprof._analysis.findings.nan_functions import (
    advice_on_function,
    is_in_derivative,
    is_of_matrix,
)
from nbprof._analysis.findings.wording import code

_RETURN_THEM = ("log", "nan", "var", "std", "ppf", "gamma", "entr")  # How their names begin.
_LARGEST = {"float16": "65504", "bfloat16": "3.4e+38", "float32": "3.4e+38", "float64": "1.8e+308"}
_SOLVERS = ("lu", "triangular_solve", "solve", "tridiagonal_solve")
_DOMAINS = {
    "sqrt": ("0 and above", "jnp.maximum(x, 1e-12)"),
    **dict.fromkeys(("log", "log2", "rsqrt"), ("the numbers above 0", "jnp.maximum(x, 1e-12)")),
    **dict.fromkeys(("acos", "asin"), ("-1 to 1", "jnp.clip(x, -1 + 1e-6, 1 - 1e-6)")),
    **dict.fromkeys(("atanh", "erf_inv"), ("-1 to 1", "jnp.clip(x, -1 + 1e-6, 1 - 1e-6)")),
    "log1p": ("the numbers above -1", "jnp.maximum(x, -1 + 1e-6)"),
    "acosh": ("1 and above", "jnp.maximum(x, 1)"),
}
_GUARDED = (*_DOMAINS, "div", "power")  # The ops whose fix is to change an operand.


def explain(birth: Birth, guilty: Birth) -> tuple[str, str, str]:
    """Return the title, cause and fix. `guilty` is `birth`, or the infinity that it came from."""
    parent = birth.parent
    advice = _best_advice(birth)
    if guilty is birth:
        title = _title(birth)
        facts = [birth.first * (birth.source not in ("literal", "unknown"))]
        if parent:
            facts.append(f"The {parent.what} came from {_origin(parent)}{_at(parent, birth)}.")
    else:
        title = f"{guilty.what}, and then NaN, from {_origin(guilty)}."
        phase = " in the backward pass" * birth.backward
        facts = [guilty.first, f"It became NaN in {birth.computation}{phase}{_at(birth, guilty)}."]
    if guilty.library and guilty.source == "op":
        facts.append(f"The op is in {code(guilty.library.function)}, at {guilty.library}.")
        if guilty.entered and guilty.entered not in guilty.library.function:
            facts.append(f"This line gets there through {code(guilty.entered)}.")
    return title, " ".join(filter(None, [*facts, advice.why])), advice.fix


def _best_advice(birth: Birth) -> Advice:
    """The user can change only what they wrote, so the function that they called goes first."""
    root = birth.parent if birth.parent and not birth.parent.is_mask else birth
    hider = birth.discarded_at
    is_hidden = birth.discarded and hider.line and hider != root.location and not is_of_matrix(root)
    if not is_hidden and (known := advice_on_function(root)):
        return known
    advice = _classic(birth) or _advice(root)
    if root.source == "op" and root.entered and not is_hidden and root.op in _GUARDED:
        whose = f"{root.package}'s {code(root.entered)}"
        lead = f"The op is inside {whose}, so guard its input, or set its epsilon if it has one."
        return advice._replace(fix=f"{lead} {advice.fix}")
    return advice


def _title(birth: Birth) -> str:
    if birth.source == "input":
        return f"{birth.what} arrived in an input: {_input(birth)}{birth.share}."
    if birth.source == "unknown":
        return f"{birth.what} from {code(birth.call)}, at an op that could not be found."
    return f"{birth.what} from {_origin(birth)}."


def _input(birth: Birth) -> str:
    if birth.eager:
        return f"an operand of {code(birth.written or birth.call)}"
    if birth.library:  # It has named the arguments its own way.
        return f"an argument of {code(birth.call)}"
    return f"{code(birth.detail)} of {code(birth.call)}"


def _origin(birth: Birth) -> str:
    if birth.source == "op":
        context = birth.context
        if is_in_derivative(birth) and birth.written:
            context = f"in the gradient of {code(birth.written)}"
        return f"{birth.computation}{birth.share}{_comma(context)}"
    if birth.source == "literal" and _is_returned(birth):
        return f"{code(birth.written)}{birth.share}"
    return {
        "callback": f"a host callback ({code(birth.operation)}){birth.share}",
        "constant": f"an input that {code(birth.call)} closes over{birth.share}",
        "input": f"an input, {_input(birth)}",
        "literal": "a constant in the code",
    }.get(birth.source, code(birth.call))


def _at(birth: Birth, other: Birth) -> str:
    here, there = birth.location, other.location
    return f", at {here}" if (here.file, here.line) != (there.file, there.line) else ""


def _comma(text: str) -> str:
    return f", {text}" if text else ""


def _is_returned(birth: Birth) -> bool:
    """JAX's own functions have such constants too, for arguments outside their domain."""
    return birth.written.startswith(_RETURN_THEM)


def _classic(birth: Birth) -> Advice | None:
    """Return the advice for a NaN that takes more than one op to make."""
    parent, operands = birth.parent, set(birth.operands)
    if birth.source != "op" or not birth.is_nan:
        return None
    name = (parent or birth).written or birth.op
    place = birth.discarded_at
    # With no `where` in sight, what multiplies a log by 0 is a label or a probability.
    if birth.discarded and (place.line or name != "log"):
        hider = f"The `where` at {place} hides" if place.line else "A `where` or a mask can hide"
        return Advice(
            f"{hider} such an element from the result, but not from the gradient: the backward "
            "pass still multiplies 0 by its derivative, which gives NaN.",
            "Make the input safe as well, with a second `where` before "
            f"{code(name)}: `safe = jnp.where(ok, x, 1.0)`, then `jnp.where(ok, f(safe), 0.0)`.",
        )
    if birth.op == "sub" and operands == {"-inf"}:
        return Advice(
            "A softmax or a log-sum-exp does this when a whole row is masked, since the row's "
            "maximum is then -inf too.",
            "Mask with a finite number, such as `jnp.finfo(x.dtype).min`, or leave one element of "
            "each row unmasked. `jax.nn.softmax(x, where=mask)` gives 0 for such a row.",
        )
    if birth.op == "mul" and parent and parent.op == "log" and not birth.backward:
        return Advice(
            "This is `p * log(q)` at 0, whose limit is 0.",
            "Use `jax.scipy.special.xlogy(p, q)`. For a cross-entropy, start from the logits, with "
            "`jax.nn.log_softmax` or `jax.nn.log_sigmoid`.",
        )
    if parent and parent.is_mask:
        return Advice(
            "Multiplying by a mask does not remove an infinity." * (birth.op in ("mul", "matmul")),
            "Select with `jnp.where(mask, x, 0)` in place of arithmetic on the infinity, or use a "
            "large finite number such as `jnp.finfo(x.dtype).min`.",
        )
    return None


def _advice(birth: Birth) -> Advice:
    if birth.source in ("input", "constant"):
        return Advice(
            "No JAX op that was checked made it: it came from NumPy, a file or earlier code.",
            "Clean the data, by dropping those rows or with `jnp.nan_to_num`. If JAX computed it, "
            "profile the code that did with the check on.",
        )
    if birth.source == "callback":
        return Advice("The Python function returned it.", "Look for its cause in that function.")
    if birth.source == "unknown":
        return Advice(
            f"The call returned {birth.what}, but its op is unknown because {birth.detail}.",
            "Call the function without `jit`, or on a smaller input, with the check on.",
        )
    if birth.source == "literal" and _is_returned(birth):
        return Advice(
            f"It returns {birth.what} for an argument outside its domain.",
            "Check the range of its arguments, and constrain those that are learned.",
        )
    if birth.source == "literal":
        return Advice(
            "It was written on purpose, but nothing removed it before it reached a result.",
            "If it is a mask or a placeholder, select it away with `jnp.where`, or use a finite "
            "number such as `jnp.finfo(x.dtype).min`.",
        )
    return _advice_on_op(birth)


def _advice_on_op(birth: Birth) -> Advice:
    op, operands = birth.op, birth.operands
    if birth.is_slope and op == "rsqrt":
        return Advice(
            f"{code(birth.written)} is finite at the ends of its range, but its derivative is not.",
            "Keep the argument inside them, as in `jnp.clip(x, -1 + 1e-6, 1 - 1e-6)`.",
        )
    if birth.is_slope:
        return Advice(
            "A root, and so a norm or a standard deviation, is finite at 0, but its derivative "
            "there is infinite.",
            "Keep the root away from 0, as in `jnp.sqrt(jnp.sum(x**2) + 1e-12)`, or use the square "
            "itself. `optax.safe_norm` does so for a norm.",
        )
    if op == "cholesky":
        return Advice(
            f"The matrix is not positive definite, at least not in {birth.dtype}.",
            "Add jitter to the diagonal, as in `a + 1e-4 * jnp.eye(n)`, or use float64.",
        )
    if op in _SOLVERS:
        return Advice(
            "The matrix is singular, or too near it.",
            "Add a ridge, as in `a + 1e-4 * jnp.eye(n)`, or use `jnp.linalg.lstsq` or `pinv`.",
        )
    if op == "gather":
        return Advice(
            "An index is out of range, and JAX fills such reads with NaN.",
            'Correct the indices or the size of the table. `mode="clip"` clamps them.',
        )
    if (birth.written if birth.backward else op) in ("log", "log2") and operands[-1:] == ("0",):
        return Advice(
            "The argument is 0, or so small that it was rounded to 0.",
            "Stay in log space, with `jax.nn.log_softmax`, `log_sigmoid` or `logsumexp`, or keep "
            "the argument above 0: `jnp.log(jnp.maximum(x, 1e-12))`.",
        )
    if op in _DOMAINS:
        domain, guard = _DOMAINS[op]
        return Advice(
            f"The domain of {code(op)} is {domain}.",
            f"If rounding put the argument outside, bound it first: `{guard}`. If it is far "
            "outside, correct what computes it.",
        )
    if op in ("div", "rem") and operands[1:] == ("0",):
        return Advice(
            "The divisor is 0, as it is for an empty mask, a constant column or a zero vector.",
            "Keep the divisor away from 0: `x / (d + 1e-8)`, or `x / jnp.where(d == 0, 1, d)`. "
            "In float16, 1e-8 is itself 0.",
        )
    if op == "power" and (birth.is_nan or operands[:1] == ("0",)):
        return Advice(
            "A negative number has no fractional power, and 0 no negative one.",
            "Bound the base first, as in `jnp.maximum(x, 1e-12) ** p`, or take `jnp.abs` of it.",
        )
    if birth.is_nan:
        return Advice("", f"Keep the operands of {code(op)} within its domain.")
    return _overflow(birth)


def _overflow(birth: Birth) -> Advice:
    largest = _LARGEST.get(birth.dtype)
    why = f"That is an overflow: {birth.dtype} ends at {largest}." if largest else ""
    if birth.op in ("lgamma", "digamma", "tan") and birth.operands[:1] == ("0",):
        return Advice(f"{code(birth.op)} has a pole at 0.", "Keep its argument above 0.")
    if birth.op in ("exp", "expm1", "exp2", "sinh", "cosh"):
        return Advice(
            why,
            "Subtract the maximum first, or use `jax.nn.softmax`, `logsumexp`, `softplus` or "
            "`sigmoid`, which do not overflow. If the argument has grown step by step, lower the "
            "learning rate or clip the gradients.",
        )
    if birth.dtype == "float16":
        return Advice(
            why, "Do this step in float32, or use bfloat16, which has the range of float32."
        )
    return Advice(
        why,
        "Values this large have usually grown step by step: lower the learning rate or the step "
        "size, clip the gradients, or scale the inputs.",
    )
