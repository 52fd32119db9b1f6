"""Each test compiles one program. It gives every spelling its own arguments, so none are merged."""

import inspect
import math

import jax
import jax.numpy as jnp
import jax.scipy as jsp
from jax import lax
from jax.numpy import linalg

from nbprof._analysis.findings.compiled import algorithms
from tests.findings.compiled.helpers import MAX_FIX_CHARACTERS, array, program_of, words
from tests.helpers import jax_is_before

N = 64
SQUARE, VECTOR, SIGNAL = array(N, N), array(N), array(2048)
PRICED, AT_STAKE, HEALTHY = "priced", "at stake", "healthy"


def check(*rows):
    """Take rows of (verdict, words that the diagnosis holds, a lambda, its arguments...)."""

    def together(arguments):
        return [row[2](*given) for row, given in zip(rows, arguments, strict=True)]

    program = program_of(together, [row[3:] for row in rows])
    found = [one for one in algorithms.diagnose(program) if not one.is_general]
    assert [one.fix for one in found if len(one.fix) > MAX_FIX_CHARACTERS] == []
    for verdict, says, function, *_ in rows:
        source, first = inspect.getsourcelines(function)
        lines = range(first, first + len(source))
        own = [one for one in found if one.location.line in lines]
        verdicts = {AT_STAKE if math.isnan(one.saving) else PRICED for one in own}
        assert (verdicts or {HEALTHY}) == {verdict}, (says, [*map(words, own)])
        assert all(says in words(one) for one in own), [*map(words, own)]


def steps(matrix, x):
    return lax.fori_loop(0, 100, lambda _, x: matrix @ x, x)


def test_an_inverse_is_reported_only_if_its_products_do_not_repay_it():
    def by_cholesky(a, v):
        return jsp.linalg.cho_solve((a, True), jnp.eye(N)) @ v

    def quadratic(a, v):
        return jax.grad(lambda a: jnp.sin(v @ linalg.inv(a) @ v))(a)

    def in_a_backward_rule(a, v):
        custom = jax.custom_vjp(lambda a, v: v)
        custom.defvjp(lambda a, v: (v, a), lambda a, g: (None, linalg.inv(a) @ g))
        return jax.grad(lambda v: custom(a, v).sum())(v)

    def batched(a, v):
        return jax.vmap(lambda a, v: jnp.einsum("ji,j", 2 * linalg.inv(a), v))(a, v)

    check(
        (
            PRICED,
            "solve(a, b)",
            lambda k, a, v: k @ linalg.inv(a) @ v,
            array(999, N),
            SQUARE,
            VECTOR,
        ),
        (PRICED, "in place of the identity", by_cholesky, SQUARE, VECTOR),
        (PRICED, "1 vector", quadratic, SQUARE, VECTOR),
        (PRICED, "64 × 64", batched, array(3, N, N), array(3, N)),
        (PRICED, "custom_vjp", in_a_backward_rule, SQUARE, VECTOR),
        (HEALTHY, "reused", lambda a, v: steps(linalg.inv(a), v), SQUARE, VECTOR),
        (HEALTHY, "wide", lambda a, b: linalg.inv(a) @ b, SQUARE, array(N, 999)),
        (HEALTHY, "returned", lambda a: linalg.inv(a), SQUARE),
        (HEALTHY, "tiny", lambda a, v: linalg.inv(a) @ v, array(999, 2, 2), array(2)),
    )


def test_a_factorisation_is_reported_if_the_matrix_does_not_need_it():
    def banded(v):
        return (jnp.diag(v) - jnp.eye(N, k=1)).at[jnp.arange(1, N), jnp.arange(N - 1)].set(v[1:])

    def laplacian(d):
        line, same = jnp.diag(d) - jnp.eye(20, k=1), jnp.eye(20)
        return jnp.kron(line, same) + jnp.kron(same, line)

    def for_each(a, x):
        return jax.vmap(linalg.solve)(jnp.tile(a, (8, 1, 1)), x)

    # In older ones `arange(1, N)` is a constant, whose values a profile does not keep.
    of_band = HEALTHY if jax_is_before("0.8") else PRICED
    check(
        (PRICED, "lower=False", lambda a, v: linalg.solve(linalg.cholesky(a).T, v), SQUARE, VECTOR),
        (
            PRICED,
            "b / d",
            lambda v: jsp.stats.multivariate_normal.logpdf(v, v, jnp.diag(v)),
            VECTOR,
        ),
        (of_band, "tridiagonal_solve", lambda v: linalg.solve(banded(v), v), VECTOR),
        (HEALTHY, "periodic", lambda v: linalg.solve(banded(v).at[0, -1].set(1), v), VECTOR),
        (PRICED, "factorised 8 times", for_each, SQUARE, array(8, N)),
        (PRICED, "twice", lambda a: (linalg.cholesky(a), linalg.slogdet(a)[1]), SQUARE),
        (AT_STAKE, "Woodbury", lambda u: linalg.cholesky(u @ u.T + jnp.eye(N)), array(N, 4)),
        (PRICED, "Kronecker", lambda a: linalg.cholesky(jnp.kron(a, a)), array(8, 8)),
        (AT_STAKE, "Kronecker", lambda t: linalg.cholesky(laplacian(t)), array(20)),
        (AT_STAKE, "banded", lambda v: linalg.cholesky(jnp.diag(v) + jnp.eye(N, k=9)), VECTOR),
        (PRICED, "A diagonal", lambda v: linalg.eigh(jnp.diag(v)), VECTOR),
        (PRICED, "3 times", lambda a: linalg.cholesky(jnp.repeat(a, 3, 0)), array(2, N, N)),
    )


def test_a_decomposition_is_reported_if_less_of_it_would_do():
    check(
        (PRICED, "full_matrices=False", lambda a: linalg.svd(a)[0][:, :4], array(N, 4)),
        (AT_STAKE, "Unless you need", lambda a: linalg.svd(a)[0], array(N, 4)),
        (PRICED, "svdvals(a)", lambda a: linalg.svd(a)[1], SQUARE),
        (AT_STAKE, "uses only 2", lambda a: linalg.eigh(a)[1][:, -2:], SQUARE),
        (AT_STAKE, "normal equations", lambda a, v: linalg.pinv(a) @ v, array(N, 4), VECTOR),
        (AT_STAKE, "matrix_power", lambda a, v: linalg.matrix_power(a, 4) @ v, SQUARE, VECTOR),
        (HEALTHY, "all used", lambda a: linalg.eigh(a), SQUARE),
    )


def test_products_are_reported_if_another_order_is_far_cheaper():
    def attention(q, k, v):
        scores = jnp.einsum("bqd,bkd->bqk", q, k)
        return (scores / scores.sum(-1, keepdims=True)) @ v

    def gradient(a, b, v):
        return jax.grad(lambda a: jnp.tanh(jnp.dot((a @ b / 2).T, v)).sum())(a)

    heads = [array(2, 256, 8)] * 3
    check(
        (PRICED, "`a @ (b.T @ (a @ v))`", lambda a, b, v: a @ b.T @ a @ v, SQUARE, SQUARE, VECTOR),
        (PRICED, "f32[2,256,256]", attention, *heads),
        (PRICED, "multi_dot", gradient, SQUARE, SQUARE, VECTOR),
        (PRICED, "each term", lambda w, a, v: (w + a @ a.T) @ v, SQUARE, SQUARE, VECTOR),
        (HEALTHY, "in order", lambda a, b, v: a @ (b @ v), SQUARE, SQUARE, VECTOR),
        (HEALTHY, "summed", lambda a, b: (a @ b @ a).sum(), SQUARE, SQUARE),
        (HEALTHY, "kept", lambda a, v: ((square := a @ a) @ v, square), SQUARE, VECTOR),
        (HEALTHY, "not linear", lambda q, k, v: jnp.exp(q @ k.mT) @ v, *heads),
        (HEALTHY, "causal", lambda q, k, v: (q @ k.mT * jnp.tri(256)) @ v, *heads),
    )


def test_wide_filters_and_sliding_windows_are_reported():
    def blur(image):
        at = jnp.arange(-7.0, 8) ** 2
        return jsp.signal.convolve2d(image, jnp.exp(-(at[:, None] + at) / 8), "same")

    def windows(x):
        return jax.vmap(lambda i: lax.dynamic_slice(x, [i], [N]).mean())(jnp.arange(1900))

    def fourier(v):
        return jnp.exp(-2j * jnp.pi * (jnp.outer(jnp.arange(N), jnp.arange(N)) / N)) @ v

    def circulant(a, v):
        return a[(jnp.arange(N)[:, None] - jnp.arange(N)) % N] @ v

    patches = array(1, 3, 32, 32), array(8, 3, 16, 16)
    check(
        (PRICED, "fftconvolve(x, taps", lambda x, taps: jnp.convolve(x, taps), SIGNAL, array(999)),
        (PRICED, "running sum", lambda x: jnp.convolve(x, jnp.ones(99) / 99), SIGNAL),
        (PRICED, "is separable:", blur, SQUARE),
        (PRICED, "f32[1900,64]", windows, SIGNAL),
        (
            PRICED,
            "cumsum",
            lambda x: lax.reduce_window(x, 0.0, lax.add, [600], [1], "SAME"),
            SIGNAL,
        ),
        (AT_STAKE, "circulant", circulant, VECTOR, VECTOR),
        (PRICED, "jnp.fft.fft", fourier, VECTOR),
        (HEALTHY, "uneven", lambda v: jnp.exp(1j * jnp.outer(v, jnp.arange(N))) @ v, VECTOR),
        (HEALTHY, "short", lambda x, taps: jnp.convolve(x, taps), SIGNAL, array(9)),
        (HEALTHY, "strided", lambda x, w: lax.conv(x, w, (16, 16), "VALID"), *patches),
    )


def test_prefixes_that_are_each_summed_anew_are_reported():
    def before(i):
        return jnp.arange(N) <= i

    def mapped(v):
        return jax.vmap(lambda i: jnp.max(v, where=before(i), initial=0))(jnp.arange(N))

    def looped(v):
        return lax.map(lambda i: (before(i) * v).sum(), jnp.arange(N))

    def discounted(v):
        return jnp.triu(0.9 ** (jnp.arange(N) - jnp.arange(N)[:, None])) @ v

    check(
        (PRICED, "jnp.cumsum", lambda v: jnp.tril(jnp.ones((N, N))) @ v, VECTOR),
        (PRICED, "cummax", mapped, VECTOR),
        (PRICED, "64 passes", looped, VECTOR),
        (AT_STAKE, "recurrence", discounted, VECTOR),
        (AT_STAKE, "jax.lax.scan", lambda x: x.cumsum(), SIGNAL),
        (HEALTHY, "other terms in each row", lambda a: jnp.tril(a).sum(1), SQUARE),
        (HEALTHY, "short and wide", lambda b: jnp.tri(N) @ b, array(N, 999)),
    )


def test_a_sort_is_reported_if_only_its_ends_are_used():
    def gradient(a):
        return jax.grad(lambda a: (jnp.sort(a)[:, -5:] ** 2).sum())(a)

    check(
        (PRICED, "top_k(v, 3)", lambda v: jnp.argsort(-v)[:3], VECTOR),
        (PRICED, "top_k(v, 5)", lambda a, v: a[jnp.argsort(v)[::-1]][:5], SQUARE, VECTOR),
        (PRICED, "5 largest", gradient, SQUARE),
        (PRICED, "argmin(a, axis=0)", lambda a: jnp.argsort(a, axis=0)[0], SQUARE),
        (PRICED, "22 largest", lambda x: jnp.percentile(x, 99), SIGNAL),
        (AT_STAKE, "median", lambda v: jnp.median(v), VECTOR),
        (AT_STAKE, "float32", lambda v: jnp.sort(v)[:4], array(N, dtype=jnp.int32)),
        (PRICED, "permutation", lambda v: jnp.argsort(jnp.argsort(v)), VECTOR),
        (AT_STAKE, "binary", lambda x, v: jnp.searchsorted(x, v, method="sort"), SIGNAL, VECTOR),
        (HEALTHY, "trimmed", lambda v: jnp.sort(v)[3:-3].mean(), VECTOR),
        (HEALTHY, "some rows", lambda a: jnp.sort(a)[:2], SQUARE),
    )


def field(v):
    return jnp.tanh(v * v[::-1])


def energy(v):
    return field(v).sum()


def curve(p):
    return jnp.sin(p[0] * jnp.arange(100.0) + p[1])


def test_a_jacobian_is_reported_in_the_wrong_mode_or_if_it_is_only_multiplied():
    def iterated(v):
        return lax.while_loop(lambda v: v[0] > 1, field, v).sum()

    check(
        (PRICED, "64 inputs and 1 output", lambda v: jax.jacfwd(energy)(v), VECTOR),
        (PRICED, "64 inputs and 1 output", lambda x: jax.vmap(jax.jacfwd(energy))(x), array(99, N)),
        (PRICED, "100 outputs and 2 inputs", lambda p: (j := jax.jacrev(curve)(p)).T @ j, array(2)),
        (PRICED, "Hessian-vector", lambda v: jax.hessian(energy)(v) @ v, VECTOR),
        (PRICED, "jax.vjp", lambda v: v @ jax.jacfwd(field)(v), VECTOR),
        (AT_STAKE, "jax.hessian", lambda v: jax.jacrev(jax.grad(energy))(v), VECTOR),
        (HEALTHY, "square", lambda v: (jax.jacfwd(field)(v), jax.hessian(energy)(v)), VECTOR),
        (HEALTHY, "no reverse mode", lambda v: jax.jacfwd(iterated)(v), VECTOR),
    )


def test_a_jitted_jacobian_is_placed_at_the_line_that_defines_it():
    slopes = jax.jacfwd(energy)
    [found] = algorithms.diagnose(program_of(slopes, VECTOR))
    assert "jax.jacfwd(energy)" in found.location.code


def test_a_gradient_through_an_iteration_promises_nothing():
    program = program_of(jax.grad(lambda a, v: steps(a, v).sum()), SQUARE, VECTOR)
    [found] = algorithms.diagnose(program)
    assert "custom_root" in found.fix
    assert math.isnan(found.saving)
