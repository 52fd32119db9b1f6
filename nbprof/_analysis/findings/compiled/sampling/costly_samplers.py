"""Samplers that loop or factorise. The alternatives do not suit every use, so none is priced."""

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.sampling.calls import (
    KIND,
    OTHER_NUMBERS,
    Draw,
    is_invariant,
    line_of_loop,
)
from nbprof._analysis.findings.compiled.source import whose
from nbprof._program.jaxpr.graph import Op

_APPROXIMATE = 'on JAX 0.12, pass `method="approximate"`'
_SUM = "sum `a` draws of `jax.random.exponential`"
_FROM_GAMMA = f"Build it from gamma draws: for a small whole shape `a`, {_SUM}; else, "
_FROM_GAMMA += f"{_APPROXIMATE} to `gamma`."
_FIXES = {
    "gamma": f"For a small whole shape `a`, {_SUM}. Else use an approximation with no loop: "
    f"{_APPROXIMATE}, or for large `a` take Wilson-Hilferty's `a * (1 - 1 / (9 * a) + z / "
    "jnp.sqrt(9 * a)) ** 3` of a normal `z`.",
    "chisquare": "For a few whole degrees of freedom, sum that many squared draws of "
    f"`jax.random.normal`. Else, {_APPROXIMATE}.",
    "t": "For a few whole degrees of freedom, divide a draw of `jax.random.normal` by the root of "
    "the mean of that many squared ones. With one, it is `jax.random.cauchy`.",
    "beta": "For small whole `a` and `b`, take `x / (x + y)`, with sums of `a` and of `b` draws of "
    "`jax.random.exponential`. If `b` is 1, it is `u ** (1 / a)` of a uniform `u`. Else, "
    f"{_APPROXIMATE}.",
    "dirichlet": "If all of `alpha` is 1, normalise draws of `jax.random.exponential` by their "
    f"sum. Else normalise gamma draws: for a small whole `a`, {_SUM}, or, {_APPROXIMATE} to "
    "`gamma`.",
    "poisson": "For a large rate, use the normal approximation `jnp.round(lam + jnp.sqrt(lam) * "
    "z)`. For one small rate, invert a table of the CDF with `jnp.searchsorted` and uniform "
    f"draws. Or, {_APPROXIMATE}.",
    "binomial": "For a small `n`, sum `n` draws of `jax.random.bernoulli`. For a large one, use "
    "the normal approximation `jnp.round(n * p + jnp.sqrt(n * p * (1 - p)) * z)`.",
    "multinomial": "For a modest `n`, draw `n` classes with `jax.random.choice(..., p=p)`, and "
    "count them with `jnp.bincount`.",
}
_FIXES["loggamma"] = _FIXES["gamma"]


def diagnosis(program: Program, draw: Draw) -> Diagnosis | None:
    if draw.name == "multivariate_normal":
        return _factorising(program, draw)
    loops = draw.having("random_gamma", "random_poisson", "while")
    if not loops:
        return None
    op = loops[0]
    drawn = max(op.results, key=lambda value: value.size)
    is_gamma = op.primitive == "random_gamma" and draw.name != "gamma"
    return Diagnosis(
        *(KIND, program.location(op), program.time(draw.ops)),
        f"`jax.random.{draw.name}` is a sampler that loops",
        f"It draws `{drawn}` {'from gamma variates ' if is_gamma else ''}by rejection sampling: a "
        "`while` loop generates new random numbers until every element is accepted."
        + whose(program, op),
        f"{_FIXES.get(draw.name, _FROM_GAMMA)} {OTHER_NUMBERS}",
        related=(line_of_loop(program, op),),
    )


def _repeats_in_loop(program: Program, op: Op) -> bool:
    """Tell an op whose input is the same in each pass. If XLA has hoisted it, it ran only once."""
    if op.loop is None or not is_invariant(op.operands[0], op.loop):
        return False
    counts = (program.trace.sites.count[part.site] for part in program.time([op]).parts)
    return program.trace.is_inspection or any(count > program.count for count in counts)


def _factorising(program: Program, draw: Draw) -> Diagnosis | None:
    op = next(iter(draw.having("cholesky", "svd", "eigh")), None)
    if op is None or 2 * program.time([op]).ns < program.time(draw.generating).ns:
        return None
    when, cause = "in every call", ""
    advice = "If the covariance stays the same, factorise it once"
    if _repeats_in_loop(program, op):
        when, advice = "again in each pass of a loop", "Factorise it once, before the loop"
        cause = "The covariance does not change in the loop. "
    fix = (
        f"{advice}: `L = jnp.linalg.cholesky(cov)`. Then draw `mean + jax.random.normal(key, "
        "shape) @ L.T`. If it is diagonal, scale normal draws by the standard deviations."
    )
    if op.primitive != "cholesky":
        fix += f' If it is positive definite, `method="cholesky"` is far cheaper. {OTHER_NUMBERS}'
    return Diagnosis(
        *(KIND, program.location(op), program.time(draw.ops)),
        f"`multivariate_normal` factorises its covariance {when}",
        f"{cause}Each call computes the `{op.primitive}` decomposition of `{op.operands[0]}` to "
        f"draw {draw.numbers:,} numbers.{whose(program, op)}",
        fix,
        related=(line_of_loop(program, op), program.line_that_calls(op, "vmap")),
    )
