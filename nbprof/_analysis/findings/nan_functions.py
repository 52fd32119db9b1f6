"""Advice on the function that the user called, for a bad value that is born somewhere inside."""

from typing import NamedTuple

from nbprof._analysis.findings.nan_birth import Advice, Birth
from nbprof._analysis.findings.wording import code

_RECIPROCALS = ("div", "power")
_SOLVES = ("lu", "triangular_solve", "solve", *_RECIPROCALS)


class _Singularity(NamedTuple):
    functions: str  # Their names, with spaces between.
    ops: tuple[str, ...]  # At which it shows inside them.
    why: str  # {f} stands for the function.
    fix: str
    # The value is finite there, so only the derivative can have such an op go wrong.
    of_derivative: bool = False
    # A `where` around a result of whole matrices is not what went wrong.
    of_matrix: bool = False


_SINGULARITIES = (
    _Singularity(
        "eigh eig",
        _RECIPROCALS,
        "The matrix has repeated eigenvalues, as the identity or a matrix of low rank has. The "
        "derivative of the eigenvectors divides by the differences between eigenvalues.",
        "Move the eigenvalues apart with distinct values on the diagonal: "
        "`a + jnp.diag(jnp.linspace(0, 1e-3, n))`, which changes the result a little. A multiple "
        "of the identity does not help. Use `eigvalsh` if you need no vectors, and give a matrix "
        "function such as a root its own `jax.custom_jvp`.",
        of_derivative=True,
        of_matrix=True,
    ),
    _Singularity(
        "svd polar lstsq",
        _RECIPROCALS,
        "The matrix has repeated singular values, as an orthogonal matrix has, or several that are "
        "0. The derivative of the singular vectors divides by their differences.",
        "Perturb the matrix so that they are distinct, as in `a + 1e-3 * noise`, which changes the "
        "result a little. Use `compute_uv=False` if you need no vectors, `pinv` or a ridge for "
        "least squares, or write a `jax.custom_jvp`.",
        of_derivative=True,
        of_matrix=True,
    ),
    _Singularity(
        "qr",
        _SOLVES,
        "The matrix is rank-deficient: its columns are linearly dependent. The derivative of {f} "
        "solves with R, which is then singular.",
        "Give it full rank: drop the dependent columns, or add jitter, as in "
        "`a + 1e-4 * jnp.eye(*a.shape)`.",
        of_derivative=True,
        of_matrix=True,
    ),
    _Singularity(
        "slogdet",
        (*_SOLVES, "log"),
        "The matrix is singular, so its log-determinant is -inf. The derivative is its inverse.",
        "Add jitter to the diagonal, as in `a + 1e-4 * jnp.eye(n)`, or use float64.",
        of_matrix=True,
    ),
    _Singularity(
        "norm vector_norm matrix_norm",
        _RECIPROCALS,
        "A norm is finite at a zero vector, such as the distance from a point to itself, but its "
        "derivative there is infinite.",
        "Keep the root away from 0, as in `jnp.sqrt(jnp.sum(x**2) + 1e-12)`, or use the square "
        "itself. `optax.safe_norm` does so for a norm. An epsilon added after {f} does not help.",
        of_derivative=True,
    ),
    _Singularity(
        "arctan2 atan2 angle",
        _RECIPROCALS,
        "An angle has no derivative at the origin: that of {f} divides by `x**2 + y**2`.",
        "Move such points off the origin first: `x = jnp.where((x == 0) & (y == 0), 1.0, x)`. The "
        "angle there stays 0.",
        of_derivative=True,
    ),
    _Singularity(
        "logsumexp logaddexp",
        ("sub", "log", *_RECIPROCALS),
        "A whole row is -inf, as when all of it is masked. {f} is then -inf, and its derivative, "
        "a softmax, is 0 / 0.",
        "Mask with a finite number, such as `jnp.finfo(x.dtype).min` or -1e9, or leave one element "
        "of each row unmasked.",
    ),
    _Singularity(
        "entr xlogy xlog1py rel_entr kl_div",
        ("log", "log1p", "div"),
        "A probability is 0, or below it. {f} takes `0 * log(0)` as 0, but its derivative there, "
        "and any other multiple of `log(0)`, is not finite.",
        "Clip the probabilities first: `jnp.maximum(p, 1e-12)`. From logits, use "
        "`jax.nn.log_softmax`, as in `-(jnp.exp(logp) * logp).sum()`.",
    ),
    _Singularity(
        "logit",
        ("log", "div"),
        "{f} is finite only strictly between 0 and 1, and a sigmoid rounds to both.",
        "Keep the logits themselves, or clip first: `jnp.clip(p, 1e-6, 1 - 1e-6)`.",
    ),
    _Singularity(
        "corrcoef",
        ("div",),
        "A variable is constant, and {f} divides by its standard deviation of 0.",
        "Drop the constant ones, or divide `jnp.cov` by `jnp.sqrt(variance + 1e-12)` yourself.",
    ),
    _Singularity(
        "mean nanmean average",
        ("div",),
        "{f} has nothing to average: the array or its mask is empty, or the weights add up to 0.",
        "Keep the count above 0: `jnp.sum(x, where=mask) / jnp.maximum(mask.sum(), 1)`.",
    ),
    _Singularity(
        "cosine_similarity cosine_distance",
        _RECIPROCALS,
        "One of the vectors is zero, as padding is, and {f} divides by its norm.",
        "Pass `epsilon=1e-8`, since the default is 0, or leave the zero vectors out.",
    ),
)
_CONSTANT_VALUES = Advice(
    "All the values are equal, so their variance is 0. A standard deviation is its root, whose "
    "derivative there is infinite.",
    "Put the epsilon under the root: `jnp.sqrt(jnp.var(x) + 1e-12)`. Added after `std`, it does "
    "not help the gradient.",
)


def advice_on_function(birth: Birth) -> Advice | None:
    """Return what is known of the function that `birth` happened in, the user's own call first."""
    if birth.source != "op":
        return None
    if birth.written in ("std", "nanstd") and birth.is_slope:
        return _CONSTANT_VALUES
    if birth.is_slope and birth.library and birth.library.function.startswith("scale_by_adam"):
        return Advice(
            "This differentiates through Adam, which takes the root of the mean squared gradient. "
            "Where that is 0, the root's derivative is infinite.",
            "Put an epsilon under the root: `optax.adam(rate, eps_root=1e-8)`.",
        )
    if birth.written in ("power", "pow", "float_power") and _is_steep_power(birth):
        return Advice(
            "With an exponent below 1, a power is finite at 0, but its derivative is not.",
            "Keep the base away from 0, as in `(x + 1e-12) ** p` or `jnp.maximum(x, 1e-12) ** p`.",
        )
    if found := _singularity(birth):
        name, known = found
        return Advice(*(text.replace("{f}", code(name)) for text in (known.why, known.fix)))
    return None


def is_in_derivative(birth: Birth) -> bool:
    """Tell an op that the forward pass runs only for the derivative of a known function."""
    return bool((found := _singularity(birth)) and found[1].of_derivative)


def is_of_matrix(birth: Birth) -> bool:
    return bool((found := _singularity(birth)) and found[1].of_matrix)


def _is_steep_power(birth: Birth) -> bool:
    is_pole = birth.op == "power" and birth.operands[:1] == ("0",) and not birth.is_nan
    return is_pole and birth.feeds_gradient and not birth.is_slope


def _singularity(birth: Birth) -> tuple[str, _Singularity] | None:
    for name in (birth.entered, birth.written) if birth.source == "op" else ():
        for known in _SINGULARITIES:
            if name in known.functions.split() and birth.op in known.ops and _is_pole(birth):
                return name, known
    return None


def _is_pole(birth: Birth) -> bool:
    """Tell a singular point from an overflow in the same op."""
    if birth.op in _RECIPROCALS:
        return "0" in birth.operands
    return birth.op != "sub" or set(birth.operands) == {"-inf"}
