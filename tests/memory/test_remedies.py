"""`program-memory`, on programs that are mostly compiled and never run."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import nbprof
from nbprof._analysis.findings.program_memory import review
from tests.memory.remedies import CASES, estimated_bytes, like

MAX_FIX_CHARACTERS = 400

# By XLA's figures for the fixed programs, which `benchmarks/memory_savings.py` compiles.
SAVED_BYTES = {"scan_of_large_carry": 377e6, "vmap": 155e6, "scan_outputs": 131e6}

# Words of the title or the cause, and of the fix.
EXPECTED = {
    "scan_residuals": ("each of its 200 passes", "`jax.checkpoint(advance)`"),
    "scan_of_large_carry": ("the carry takes 1.0 MB", "an outer one of 20 passes"),
    "layers": ("8 calls of `block`", "`jax.checkpoint(block)`"),
    "attention": ("`f32[4,4096,4096]`", "jax.checkpoint(f), queries, batch_size=256"),
    "logits": ("16,000 classes", "batch_size=256"),
    "one_hot": ("one-hot", "table[ids]"),
    "broadcast": ("`f32[8000]` and `f32[4000]`", "batch_size=256"),
    "vmap": ("4,000 items", "`jax.lax.map(without, xs, batch_size=128)`"),
    "hessian": ("`hessian` holds the intermediates of 512 directions", "jax.grad(f)"),
    "scan_outputs": ("only one pass", "final carry"),
    "noise_drawn_ahead": ("`noise` is `f32[500,256,256]`", "`jax.random.split(key, 500)`"),
    "donation": ("twice", "`donate_argnames=('params', 'moments')`"),
}


def found(profile):
    assert not [note for note in profile.notes if "nbprof itself failed" in note]
    return [one for one in profile.findings if one.kind == "program-memory"]


def inspected(function, *arguments):
    return found(nbprof.inspect(function)(*arguments))


@pytest.mark.parametrize("name", CASES)
def test_a_large_program_gets_its_line_cause_and_fix(name):
    large, _, arguments = CASES[name]()
    [finding] = inspected(large, *arguments)
    why, fix = EXPECTED[name]
    assert finding.location.code.endswith("# here") or name == "donation"
    assert why in f"{finding.title} {finding.cause}"
    assert fix in finding.fix
    assert len(finding.fix) <= MAX_FIX_CHARACTERS
    assert finding.seconds is None
    if name in SAVED_BYTES:
        assert estimated_bytes(finding) == pytest.approx(SAVED_BYTES[name], rel=0.1)


def test_what_is_in_chunks_or_donated_already_gets_nothing_however_large():
    _, chunked, _ = CASES["vmap"]()
    assert inspected(chunked, like(4_000_000)) == []
    _, checkpointed, _ = CASES["scan_residuals"]()
    assert inspected(checkpointed, like(8, 512), like(512, 8), like(65536, 8)) == []
    _, donating, arguments = CASES["donation"]()
    assert inspected(donating, *arguments) == []


@pytest.mark.parametrize(
    "function",
    [
        pytest.param(lambda x: x[:, None] * x, id="a result"),
        pytest.param(lambda x: jnp.linalg.cholesky(x[:, None] * x).trace(), id="a factorisation"),
        pytest.param(
            lambda x: jnp.sort(lax.scan(lambda c, _: (c * c, c), x, length=8000)[1], 0)[9],
            id="a history that is sorted",
        ),
    ],
)
def test_an_array_that_is_needed_whole_gets_nothing(function):
    assert inspected(function, like(8000)) == []


def test_an_inspection_does_not_take_any_function_for_one_that_replaces_its_argument():
    assert inspected(jax.jit(lambda x, y: x + y), like(8000, 8000), like(8000, 8000)) == []


def test_a_python_loop_of_thin_layers_is_checkpointed_in_groups():
    def loss(weights, x):
        for w in weights:
            x = jnp.tanh(x @ w)
        return x.sum()

    [finding] = inspected(jax.grad(loss), [like(64, 64)] * 16, like(65536, 64))
    assert "16 passes of the Python loop in `loss`" in finding.cause
    assert "Make every" in finding.fix


def test_gradients_of_examples_that_end_in_a_sum_are_accumulated():
    def clipped(w, xs):
        each = jax.vmap(jax.grad(lambda w, x: jnp.tanh(jnp.tanh(x @ w) @ w).sum()), (None, 0))
        gradients = each(w, xs)
        return (gradients / jnp.linalg.norm(gradients, axis=(1, 2), keepdims=True)).mean(0)

    [finding] = inspected(clipped, like(512, 512), like(256, 512))
    assert "running total" in finding.fix


def test_a_failure_is_followed_by_the_line_that_can_need_less():
    def without(data, i):
        return data.at[i].set(0).sum()

    def leave_one_out(data):
        return jax.vmap(partial(without, data))(jnp.arange(len(data)))

    for function in (jax.jit(leave_one_out), leave_one_out):
        with pytest.raises(RuntimeError, match="Out of memory"), nbprof.profile() as p:
            function(jnp.ones(8_000_001)).block_until_ready()
        failure, reason = p.findings[:2]
        assert (failure.kind, reason.kind) == ("out-of-memory", "program-memory")
        assert ".at[i]" in reason.location.code
        assert "jax.vmap" in reason.related[0].code
        assert "In place of the `vmap`" in failure.fix


@pytest.fixture
def small(monkeypatch):
    """Programs that run are judged at a size that takes no time."""
    monkeypatch.setattr(review, "MIN_BYTES", 500_000)
    monkeypatch.setattr(review, "SHARE_OF_PROFILE", 0)  # Other tests leave arrays behind.


@pytest.mark.usefixtures("small")
def test_donation_is_advised_only_for_what_the_caller_drops():
    @jax.jit
    def step(fixed, state):
        return state * fixed

    state = fixed = step(jnp.ones(500_000), jnp.ones(500_000))
    with nbprof.profile(memory=True) as dropping:
        for _ in range(3):
            state = step(fixed, state)
    with nbprof.profile(memory=True) as comparing:
        for _ in range(3):
            previous = state
            state = step(fixed, state)
            assert previous is not state
    with nbprof.profile() as unasked:
        state = step(fixed, state)
    [finding] = found(dropping)
    assert "`donate_argnames=('state',)`" in finding.fix
    assert found(comparing) == found(unasked) == []


@pytest.mark.usefixtures("small")
def test_a_gradient_outside_jit_is_told_to_checkpoint_its_scan():
    def rollout(w):
        def advance(state, _):
            hidden = jnp.tanh(state[:, None] * w)
            return hidden.sum(1), None

        return lax.scan(advance, w[:16], length=200)[0].sum()

    with nbprof.profile(memory=True) as p:
        jax.grad(rollout)(jnp.ones(256)).block_until_ready()
    [finding] = found(p)
    assert finding.location.code.startswith("hidden = ")
    assert "jax.checkpoint" in finding.fix


@pytest.mark.usefixtures("small")
def test_a_captured_array_is_named_where_jax_builds_it_in():
    table = np.random.default_rng(0).random(200_000, np.float32)
    p = nbprof.inspect(lambda x: jnp.dot(x, table))(like(200_000))
    is_argument = "closed-over array" in set(p.memory(by="buffer").op)
    assert ["`table`" in one.cause for one in found(p)] == ([] if is_argument else [True])
