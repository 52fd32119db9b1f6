"""Each program returns several spellings, one to a line, since compiling is what takes time."""

import math

import jax
import jax.numpy as jnp
import pytest
from jax import lax, vmap

from nbprof._analysis.findings.compiled import waste
from tests.findings.compiled.helpers import MAX_FIX_CHARACTERS, array, program_of, words
from tests.helpers import jax_is_before


def check(function, *arguments, expected):
    """`expected` has, in the order of lines, some words of each diagnosis. "?" marks no price."""
    found = sorted(waste.diagnose(program_of(function, *arguments)), key=lambda x: x.location.line)
    assert len(found) == len(expected), [(one.location.code, one.title) for one in found]
    for one, wanted in zip(found, expected, strict=True):
        assert wanted.removeprefix("?") in words(one), one
        assert math.isnan(one.saving) == wanted.startswith("?"), one
        assert len(one.fix) <= MAX_FIX_CHARACTERS
    return found


def indices(*shape):
    return array(*shape, dtype=jnp.int32)


def network(x, first, second):
    return jnp.tanh(x @ first) @ second


def test_pairwise_sums_are_recognised_in_any_spelling():
    def pairs(x, y, z):
        return (
            ((x[:, None] - y) ** 2).sum(-1),
            vmap(lambda a: vmap(lambda b: jnp.linalg.norm(a - b))(y))(z),
            vmap(lambda a: vmap(lambda b: jnp.dot(d := a - b, d))(x))(z),
            jax.grad(lambda x: jnp.exp(-jnp.square((x[:, None] - z) / 2).sum(-1)).sum())(x),
            ((x[:, None, :3] - y[:, :3]) ** 2).sum(-1),
            jnp.abs(y[:, None] - z).sum(-1),
            (x[:, 0, None] > y[:, 0]).sum(1),
            (x**2).sum(-1)[:, None] + (y**2).sum(-1) - 2 * x @ y.T,
            y[:, None] - x,
        )

    expected = ["2 * x @ y.T", *["Pairwise distances"] * 3, "?Pairwise", "?far larger", "?searchs"]
    check(pairs, array(40, 16), array(48, 16), array(56, 16), expected=expected)


def test_a_product_of_which_a_small_part_is_used():
    def parts(a, b, at):
        return (
            jnp.diag(1 - a[0] @ b),
            jnp.trace(jnp.dot(a[1], b)),
            ((a[2] @ b) * jnp.eye(256)).sum(1),
            vmap(lambda a: jnp.einsum("ii->i", a @ b.T))(a),
            jax.nn.log_softmax(a @ b + 1)[:, -1],
            jnp.take_along_axis(a[3] @ b, at[:, None], 1),
            (jnp.tanh(a) @ b).mean(1),
            (jnp.sin(a[0]) @ b).sum(),
        )

    last = "index" if jax_is_before("0.8") else -1  # Older ones compute a negative index.
    expected = [
        "only the diagonal",
        "only the trace",
        *["only the diagonal"] * 2,
        f"a[:, {last}] @ b",
    ]
    expected += ["Gather first", "mean before", "?sum before"]
    check(parts, array(4, 256, 256), array(256, 256), indices(256), expected=expected)


def test_a_product_that_is_needed_is_left_alone():
    def needed(a, b, at):
        whole = a[0] @ b
        rows = lax.map(lambda i: (b @ b)[i], at)
        return (
            *(jnp.diag(whole), whole, rows),
            jnp.split(a[1] @ b, 4),
            jnp.take_along_axis(jax.nn.log_softmax(a[2] @ b), at[:, None], 1),
            jnp.tanh(a[3] @ b).sum(),
            (a + network(a, b, b))[:, 0],
            jax.nn.one_hot(at, 8) @ b[:8],
            jnp.zeros((0, 64)) @ b,
        )

    check(needed, array(4, 64, 64), array(64, 64), indices(64), expected=[])


def test_a_jacobian_of_which_a_small_part_is_used():
    def parts(x, batch, first, second):
        def f(x):
            return network(x, first, second)

        return (
            jnp.einsum("bibj->bij", jax.jacrev(f)(batch)),
            jnp.diag(jax.jacfwd(f)(x)),
            jnp.trace(jax.hessian(lambda x: f(x).sum())(x)),
            jax.jacrev(f)(x)[3],
            jax.jacfwd(f)(x).sum(0),
            jax.jacfwd(f)(2 * x),
        )

    expected = ["only on its own input", "?Hutchinson", "?full Hessian", "a row", "its sum"]
    check(parts, array(12), array(10, 12), array(12, 20), array(20, 12), expected=expected)


def test_matrices_that_are_mostly_zeros():
    def products(labels, d, x, small):
        n = len(d)
        return (
            jax.nn.one_hot(labels, n) @ x,
            jnp.eye(n)[labels] @ x,
            jnp.einsum("nk,nd->kd", (labels[:, None] == jnp.arange(n)).astype(x.dtype), x),
            x.T @ jnp.diag(d),
            (jnp.eye(n, k=1) - 2 * jnp.eye(n)) @ d,
            jnp.zeros((n, n)).at[labels, labels[::-1]].add(1) @ x,
            jnp.kron(small, small) @ d,
            vmap(lambda k: jnp.where(labels == k, d, 0).sum())(jnp.arange(64)),
            (jax.nn.one_hot(labels, 8 * 8) * jnp.tanh(x)).sum(-1),
            jax.grad(lambda x: jnp.trace(x @ jnp.cos(x.T)))(x),
        )

    expected = ["x[labels]", "gather", "segment_sum", "x.T * d", "stencil", "sparse", "Kronecker"]
    expected += ["bincount", "?take_along_axis", "ij,ji->i"]
    check(products, indices(400), array(400), array(400, 64), array(20, 20), expected=expected)


def test_operands_that_are_repeated():
    def repeated(q, k, x, w):
        pairs = jnp.broadcast_arrays(x[:, None], x[None])
        return (
            jnp.einsum("qhd,khd->hqk", q, jnp.repeat(k, 4, axis=1)),
            jnp.tile(x, (4, 1)) @ w[:8],
            jnp.concatenate(pairs, -1) @ w,
            jnp.einsum("qhgd,khd->hgqk", q.reshape(1, 2, 4, 8), k),
        )

    shapes = array(1, 8, 8), array(16, 2, 8), array(16, 8), array(16, 4)
    check(repeated, *shapes, expected=["grouped-query", "Multiply `x` first", "Split the weights"])


def test_only_invariant_work_that_xla_has_left_in_a_loop_counts():
    def loops(a, x):
        def in_a_branch(x, i):
            return lax.cond(i > 0, lambda: jnp.linalg.solve(a, x), lambda: x), None

        def hoisted(x, _):
            return jnp.tanh((a @ a.T) @ x), None

        return [lax.scan(body, x, jnp.arange(8))[0] for body in (in_a_branch, hoisted)]

    [found] = check(loops, array(64, 64), array(64), expected=["lu_factor"])
    assert found.saving == pytest.approx(7 / 8)
    assert "lax.scan" in found.related[0].code


def test_a_loop_that_recomputes_its_prefix_or_drops_its_outputs():
    def loops(tokens, table, w):
        def whole(i, tokens):
            h = table[tokens] @ w
            h = jnp.where(jnp.tri(128, dtype=bool), h @ h.T, 0) @ h
            return tokens.at[i + 1].set(h[i].argmax())

        def cached(i, state):
            x, keys = state
            keys = keys.at[i].set(x @ w)
            return (keys @ x) @ keys @ w, keys

        def recurrent(h, x):
            return jnp.tanh(h + x), h @ w

        return (
            lax.fori_loop(0, 9, whole, tokens),
            lax.fori_loop(0, 9, cached, (w[0], table)),
            lax.scan(recurrent, w[0], table)[1][-1],
        )

    expected = ["KV cache", "after the loop"]
    check(loops, indices(128), array(128, 8), array(8, 8), expected=expected)


def test_alternatives_that_are_all_computed():
    def choices(i, x, w):
        return (
            jnp.where(i > 0, x @ w, jnp.sin(x) @ w),
            jnp.stack([w @ x, w @ w, x @ x])[i],
            jnp.where(i > 1, jnp.cos(x) @ w, x),
            jnp.where(x > 0, x.T @ w, w.T @ x),
            jnp.where(i > 2, jnp.exp(x), x),
            lax.cond(i > 3, lambda: x @ w.T, lambda: w @ x.T),
        )

    expected = ["lax.cond", "All 3 branches", "?lax.cond", "?differs by element"]
    check(choices, indices(), array(8, 8), array(8, 8), expected=expected)
