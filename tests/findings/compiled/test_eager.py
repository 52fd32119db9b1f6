"""Outside `jit` each op is a program of its own, so these are run. No time decides anything."""

import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._analysis.findings.compiled import algorithms, device, review, waste
from nbprof._analysis.findings.ledger import Ledger
from tests.findings.compiled.helpers import MAX_FIX_CHARACTERS, words

N = 576


def lines(a, x, labels, small, tiny):
    return (
        jnp.trace(a @ a),
        jnp.diag(a[0]) @ a,
        jnp.dot(jax.nn.one_hot(labels, N), a),
        jnp.kron(small, small) @ a,
        (x[:, None] - x[None]).sum(-1),
        jnp.linalg.inv(tiny),
        a @ a,
    )


@pytest.fixture(scope="module")
def found():
    shapes = (N, N), (384, 8), (24, 24), (40_000, 2, 2)
    labels = jax.device_put(np.arange(N))
    a, x, small, tiny = (jax.device_put(np.ones(shape, np.float32)) for shape in shapes)
    # By default a small op whose kernel no window saw is saved without its program.
    with nbprof.profile(kernels="all") as p:
        jax.block_until_ready(lines(a, x, labels, small, tiny))
    programs = list(review.programs(Ledger(p._trace)))
    rules = waste.diagnose, algorithms.diagnose, device.diagnose
    return [one for program in programs for rule in rules for one in rule(program)]


@pytest.mark.parametrize(
    ("code", "says"),
    [
        ("jnp.trace(", '"ij,ji->i", a, a'),
        ("jnp.diag(", "a diagonal matrix"),
        ("one_hot(", "segment_sum"),
        ("jnp.kron(", "each factor"),
        ("x[None]", "under one `jax.jit`"),
        ("linalg.inv(", "closed form"),
    ],
)
def test_an_eager_op_is_judged_by_its_line_and_promises_nothing(found, code, says):
    own = [one for one in found if code in one.location.code]
    assert {says in words(one) for one in own} == {True}, own
    assert all(math.isnan(one.saving) and len(one.fix) <= MAX_FIX_CHARACTERS for one in own)


def test_a_plain_eager_product_is_left_alone(found):
    assert [one for one in found if one.location.code == "a @ a,"] == []
