"""Model-labelled cases. The guilty line of each is marked `here`."""

import re
import time
from collections import deque
from concurrent.futures import ThreadPoolExecutor

import equinox as eqx
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from tests.helpers import needs_jax

SHAPE = (256, 256)


@jax.jit
def features(x, shift=0.0):
    return jnp.tanh(x + shift)


@jax.jit
def update(params, x):
    return jax.tree.map(lambda leaf: leaf * 0.9 + x, params), x.sum()


def kept_in_a_list(x):
    return [features(x) for _ in range(20)]  # here


def kept_by_eager_ops(x):
    seen = {}
    for at in range(20):
        seen[at] = jnp.sin(x) * 2 + 1  # here
    return seen


def every_state_is_kept(x):
    params, history = [x, x], []
    for _ in range(20):
        params, _ = update(params, x)  # here
        history.append(params)
    return history


def every_fifth_state_is_kept(x):
    history = []
    for at in range(60):
        x = features(x)  # here
        if at % 5 == 0:
            history.append(x)
    return history


def kept_by_closures(x):
    def evaluate():
        y = features(x)  # here
        return lambda: y

    return [evaluate() for _ in range(20)]


def stacked_and_freed(x):
    parts = []
    for _ in range(20):
        parts.append(features(x))  # here
    return jnp.stack(parts).mean()


def batches_stay_on_the_device(x):
    batches = []
    for _ in range(20):
        batches.append(jax.device_put(np.ones(SHAPE)))  # here
        features(batches[-1])
    return batches


def one_growing_array(x):
    everything = x
    for _ in range(10):
        everything = jnp.concatenate([everything, x])  # here
    return everything


def reduced_first(x):
    return [features(x).mean() for _ in range(40)]


def copied_to_the_host(x):
    return [np.array(features(x)) for _ in range(20)]


def a_window_of_the_latest(x):
    return deque((features(x) for _ in range(60)), maxlen=10)


def cleared_each_epoch(x):
    for _ in range(4):
        outputs = []
        outputs += [features(x) for _ in range(12)]
    return outputs


def the_leaves_of_a_model(x):
    return jax.tree.map(features, [x] * 20)


def layers_that_are_then_trained(x):
    params = [features(x) for _ in range(12)]
    return params, update(params, x)[1]


def a_data_set_that_is_read_each_epoch(x):
    batches = [features(x) for _ in range(12)]
    for batch in batches * 3:
        features(batch)
    return batches


def activations_of_an_eager_gradient(x):
    def loss(x):
        for _ in range(20):
            x = jnp.sin(x)
        return x.sum()

    return jax.grad(loss)(x)


def the_gradient_of_many_layers(x):
    def loss(layers):
        y = x
        for layer in layers:
            y = y * layer
        return y.sum()

    return jax.grad(loss)([x] * 20)


def one_call_that_returns_a_model(x):
    return jax.jit(lambda x: [x + at for at in range(20)])(x)


def a_model_that_is_sent_whole(x):
    return jax.device_put([np.ones(SHAPE) for _ in range(20)])


def a_model_that_a_library_builds(x):
    return eqx.nn.MLP(256, 256, 256, 12, key=jax.random.key(0))


def a_model_that_a_library_initialises(x):
    class Deep(nn.Module):
        @nn.compact
        def __call__(self, x):
            for _ in range(20):
                x = nn.Dense(256)(x)
            return x

    return Deep().init(jax.random.key(0), x)


def growth(cell):
    x = jnp.ones(SHAPE)
    with nbprof.profile(memory=True, kernels="off") as p:
        result = cell(x)
    del result
    return [(at, found) for at, found in enumerate(p.findings) if found.kind == "memory-growth"]


@pytest.mark.parametrize(
    "cell",
    [
        *(kept_in_a_list, kept_by_eager_ops, every_state_is_kept, every_fifth_state_is_kept),
        *(kept_by_closures, batches_stay_on_the_device, one_growing_array),
        pytest.param(
            stacked_and_freed, marks=needs_jax("0.8", "an older `stack` copies each part")
        ),
    ],
)
def test_the_line_whose_results_pile_up_comes_first(cell):
    [(rank, finding)] = growth(cell)
    assert (rank, finding.seconds) == (0, None)
    assert "# here" in finding.location.code


def test_the_scalars_beside_the_results_are_not_counted():
    both = jax.jit(lambda x: (x.sum(), x + 1))
    [(_, finding)] = growth(lambda x: [both(x) for _ in range(20)])
    assert finding.count == 20


@pytest.mark.parametrize(
    "cell",
    [
        *(reduced_first, copied_to_the_host, a_window_of_the_latest, cleared_each_epoch),
        *(the_leaves_of_a_model, layers_that_are_then_trained, a_data_set_that_is_read_each_epoch),
        *(activations_of_an_eager_gradient, the_gradient_of_many_layers),
        *(one_call_that_returns_a_model, a_model_that_is_sent_whole),
        *(a_model_that_a_library_builds, a_model_that_a_library_initialises),
    ],
)
def test_memory_that_is_bounded_or_in_use_is_left_alone(cell):
    assert not growth(cell)


def with_a_for(make, inputs):
    kept = []
    for x in inputs:
        result = make(x)
        kept.append(result)
    return kept


def with_map(make, inputs):
    return list(map(make, inputs))


def with_a_generator(make, inputs):
    def results():
        yield from map(make, inputs)

    return [*results()]


def with_a_helper(make, inputs):
    def helper(x):
        return make(x)

    return tuple(map(helper, inputs))


def with_a_recursion(make, inputs):
    return [make(inputs[0]), *with_a_recursion(make, inputs[1:])] if inputs else []


def with_a_thread(make, inputs):
    with ThreadPoolExecutor(1) as pool:
        return list(pool.map(lambda x: make(x), inputs))


def stack_frames(x):
    """Its name begins like that of an op that joins arrays."""
    return x + 1


DENSE = {"params": {"kernel": np.eye(256, dtype="float32"), "bias": np.ones(256, "float32")}}
MAKERS = {
    "jitted": features,
    "renamed": jax.jit(stack_frames),
    "eager": jnp.sin,
    "sent": lambda x: jax.device_put(np.ones(SHAPE)),
    "library": lambda x: nn.Dense(256).apply(DENSE, x),
    "tree_map": lambda x: jax.tree.map(features, {"w": x, "b": 1.0}),
    "gradient": jax.grad(lambda x: jnp.sin(x).sum()),
}


@pytest.mark.parametrize("maker", MAKERS)
def test_a_pile_is_the_same_however_its_loop_is_spelled(maker):
    spellings = with_a_for, with_map, with_a_generator, with_a_helper, with_a_thread
    for spelled in (*spellings, with_a_recursion):
        found = growth(lambda x, spelled=spelled: spelled(MAKERS[maker], [x] * 20))
        assert [finding.count for _, finding in found] == [20], spelled.__name__


def test_the_peak_comes_within_the_wall_time_despite_a_pause():
    with nbprof.profile(memory=True, kernels="off") as p:
        nbprof.pause()
        time.sleep(0.3)
        nbprof.resume()
        kept = jax.device_put(np.ones(SHAPE))
    number, unit = re.search(r"peaked at .*? after ([\d.]+) (\w+)", str(p)).groups()
    assert float(number) * {"s": 1, "ms": 1e-3, "µs": 1e-6}[unit] <= p.wall_s * 1.005
    assert p.memory().live_bytes.max() >= kept.nbytes
