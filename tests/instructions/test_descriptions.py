import jax
import jax.numpy as jnp
import pytest

from nbprof._program.describe import without_shapes
from tests.instructions.programs import module_of

X, W, KEY = (96, 64), (64, 64), jax.ShapeDtypeStruct((2,), jnp.uint32)


def described(function, *shapes):
    module = module_of(function, *shapes)
    ops = map(module.graph.instructions.get, module.loops.places)
    return [module.descriptions.of(op) for op in ops]


def names(function, *shapes):
    texts = map(without_shapes, described(function, *shapes))
    found = (name for text in texts for name in text.rpartition(": ")[2].split(" + "))
    return {name.lstrip("2\N{MULTIPLICATION SIGN} ") for name in found}


def softmax_by_hand(x):
    raised = jnp.exp(x - x.max(-1, keepdims=True))
    return raised / raised.sum(-1, keepdims=True)


def layer_norm(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred * jax.lax.rsqrt((centred**2).mean(-1, keepdims=True) + 1e-5)


def attention(x):
    return jax.nn.softmax(x @ jnp.sin(x).T / 8) @ x


def classifier_gradient(x, w):
    return jax.grad(lambda w: -jnp.log(jax.nn.softmax(x @ w)[:, 0]).sum())(w)


CASES = {
    "softmax": (jax.nn.softmax, [X], "softmax"),
    "softmax by hand": (softmax_by_hand, [X], "softmax"),
    "softmax of long rows": (jax.nn.softmax, [(4, 5000)], "softmax"),
    "softmax under vmap": (jax.vmap(softmax_by_hand), [(4, *X)], "softmax"),
    "logsumexp": (lambda x: jax.scipy.special.logsumexp(x, 1), [X], "logsumexp"),
    "layer norm": (layer_norm, [X], "normalisation"),
    "norm": (lambda x: jnp.linalg.norm(x, axis=1), [X], "norm"),
    "sigmoid by hand": (lambda x: 1 / (1 + jnp.exp(-x)), [X], "sigmoid"),
    "gelu": (jax.nn.gelu, [X], "gelu"),
    "relu": (lambda x: jax.nn.relu(x + 1), [X], "relu"),
    "attention": (attention, [X], "attention matmul"),
    "bits": (lambda key: jax.random.bits(key, X), [KEY], "random bits"),
    "normal": (lambda key: jax.random.normal(key, X), [KEY], "random normal"),
    "transpose": (lambda x: x.T, [X], "transpose"),
    "argmax": (lambda x: x.argmax(1), [X], "argmax"),
    "argmin": (lambda x: x.argmin(1), [X], "argmin"),
    "cumsum": (lambda x: x.cumsum(0), [X], "cumulative sum"),
    "cholesky": (jnp.linalg.cholesky, [W], "Cholesky factorisation (LAPACK)"),
    "fft": (jnp.fft.rfft, [X], "FFT"),
    "callback": (lambda x: jax.pure_callback(abs, x, x), [X], "Python callback"),
}
LOOK_ALIKES = {
    "shares of a sum": (lambda x: x / x.sum(1, keepdims=True), [X], "softmax"),
    "an optimiser's root": (lambda x: x * jax.lax.rsqrt(x * x + 1e-8), [X], "normalisation"),
    "tanh of a square": (lambda x: x * jnp.tanh(x + x * x), [X], "gelu"),
    "a classifier's gradient": (classifier_gradient, [X, W], "attention matmul"),
    "a reshape": (lambda x: x.reshape(64, 96) + 1, [X], "transpose"),
}


@pytest.mark.parametrize("case", CASES)
def test_a_computation_is_recognised(case):
    function, shapes, name = CASES[case]

    assert name in names(function, *shapes)


@pytest.mark.parametrize("case", LOOK_ALIKES)
def test_what_only_looks_like_it_is_not(case):
    function, shapes, name = LOOK_ALIKES[case]

    assert name not in names(function, *shapes)


def test_the_main_op_has_its_shape_and_a_reduction_that_of_its_input():
    assert "matmul f32[96,64]" in " ".join(described(lambda x, w: jnp.tanh(x @ w), X, W))
    assert described(lambda x: jnp.sin(x) * x + 1, X) == ["sin f32[96,64] + multiply + add"]
    assert any("max of f32[96,64]" in text for text in described(lambda x: x.max(1), X))


def test_a_loop_has_its_passes():
    def function(x):
        return jax.lax.fori_loop(0, 1200, lambda _, x: jnp.sin(x), x)

    assert any(text.startswith("loop of 1,200 passes") for text in described(function, (8,)))
    assert "sin" in names(function, (8,))
