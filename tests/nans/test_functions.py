"""Advice is for the function that the user called, and not for an op inside it."""

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.scipy import special

import nbprof

EYE, ONES, ZEROS = np.eye(3, dtype="f4"), np.ones((3, 3), "f4"), np.zeros(3, "f4")
HALF_ZERO = np.array([0, 0.5, 0.5], "f4")
ADAM = optax.adam(0.1)

# Each has a function, the point at which its gradient is bad, and words of the finding.
GRADIENTS = {
    "eigh": (lambda a: jnp.linalg.eigh(a)[1], EYE, "gradient of `eigh`", "repeated eigenvalues"),
    "svd": (lambda a: jnp.linalg.svd(a, False)[0], EYE, "repeated singular values"),
    "qr": (lambda a: jnp.linalg.qr(a)[0], ONES * HALF_ZERO, "rank-deficient"),
    "slogdet": (lambda a: jnp.linalg.slogdet(a)[1], ONES, "log-determinant"),
    "norm": (lambda x: jnp.linalg.norm(x), ZEROS, "zero vector", "safe_norm"),
    "std": (lambda x: x.std(), ZEROS, "under the root"),
    "arctan2": (lambda x: jnp.arctan2(x, x), ZEROS, "origin"),
    "power": (lambda x: (x * x) ** 0.3, ZEROS, "exponent below 1"),
    "logsumexp": (lambda x: jax.nn.logsumexp(x), ZEROS - np.inf, "whole row is -inf"),
    "entr": (lambda x: special.entr(x * x), HALF_ZERO, "A probability is 0"),
    "mean": (lambda x: x * jnp.mean(x, where=x > 0), ZEROS, "nothing to average"),
    "cosine": (lambda x: optax.cosine_similarity(x, x + 1), ZEROS, "`epsilon=1e-8`"),
    "adam": (lambda x: ADAM.update(x, ADAM.init(x))[0], ZEROS, "eps_root"),
    "unlisted": (lambda x: optax.tree.norm(x), ZEROS, "inside optax's `tree_norm`"),
}


def finding_of(function, point):
    with nbprof.profile(check="nan", kernels="off") as p:
        kept = function(point)
    del kept
    assert p.findings[0].kind == "nan"
    assert len(p.findings[0].fix) <= 400
    return str(p.findings[0])


@pytest.mark.parametrize("name", GRADIENTS)
def test_a_singular_point_is_explained_in_terms_of_the_function(name):
    function, point, *says = GRADIENTS[name]
    text = finding_of(jax.jit(jax.grad(lambda x: function(x).sum())), point)
    assert [words for words in says if words not in text] == [], text


def test_the_same_holds_in_forward_mode_under_vmap_and_an_alias():
    decompose = jnp.linalg.eigh
    slopes = jax.jit(jax.vmap(lambda a: jax.jvp(lambda a: decompose(a)[1], (a,), (a,))[1]))
    assert "repeated eigenvalues" in finding_of(slopes, EYE[None])


def test_a_where_that_hides_a_norm_is_still_the_cause():
    def cost(x):
        length = jnp.linalg.norm(x)
        return jnp.where(x.any(), length, 0)

    assert "second `where`" in finding_of(jax.jit(jax.grad(cost)), ZEROS)
