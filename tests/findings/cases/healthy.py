import time
from functools import partial
from itertools import pairwise

import equinox as eqx
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from tests.findings.cases.host import step_and_its_seconds
from tests.findings.cases.registry import descend, healthy, normal, on_host


def warm(cell):
    jax.block_until_ready(cell())
    return cell


@healthy
def first_calls_of_several_functions():
    w, x = normal(8, 8), normal(4, 8)
    return lambda: (jax.jit(descend)(w, x), jax.jit(jnp.cumsum)(x), jnp.linalg.norm(x))


@healthy
def train_and_eval_modes():
    w, x = normal(8, 8), normal(4, 8)
    step = jax.jit(lambda w, train: descend(w, x if train else -x), static_argnames="train")
    return lambda: [step(w, train=i % 10 != 9) for i in range(40)]


@healthy
def train_validation_and_test_sizes():
    w, step = normal(8, 8), jax.jit(descend)

    def cell():
        train = step(w, on_host(80, 8))
        validation = step(w, on_host(15, 8))
        return train, validation, step(w, on_host(5, 8))

    return cell


@healthy
def buckets_of_which_one_is_rare():
    w, step = normal(8, 8), jax.jit(descend)
    batches = [normal(size, 8) for size in [8, 16, 32] * 40 + [64] * 3]
    return lambda: [step(w, batch) for batch in batches]


@healthy
def static_sizes_that_each_serve_many_calls():
    x, top = normal(64), jax.jit(lambda x, k: jax.lax.top_k(x, k), static_argnums=1)
    return lambda: [top(x, k) for k in (1, 5, 10, 20) for _ in range(50)]


@healthy
def new_batch_size_for_a_long_evaluation():
    w, step, x = normal(8, 8), jax.jit(descend), normal(64, 8)
    step(w, normal(4, 8))
    return lambda: [step(w, x) for _ in range(50)]


@healthy
def layers_of_different_sizes_are_initialised():
    def cell():
        sizes, key = [20, 16, 12, 8, 4], jax.random.key(0)
        shapes = pairwise(sizes)
        return [(jax.random.normal(key, shape), jnp.zeros(shape[1])) for shape in shapes]

    return cell


@healthy
def flax_and_optax_are_initialised():
    model = nn.Sequential([layer for n in (24, 16, 12, 8) for layer in (nn.Dense(n), nn.relu)])
    return lambda: optax.adam(0.1).init(model.init(jax.random.key(0), jnp.ones((2, 5))))


@healthy
def first_compile_of_a_model_with_eight_layers():
    model = eqx.nn.MLP(8, 8, 16, 8, key=jax.random.key(0))
    slope = eqx.filter_jit(eqx.filter_grad(lambda model, x: jax.vmap(model)(x).sum()))
    return partial(slope, model, normal(4, 8))


@healthy
def first_compile_of_an_optimiser_with_many_leaves():
    params, optimiser = {str(i): normal(4) for i in range(24)}, optax.adam(0.1)
    return partial(jax.jit(optimiser.update), params, optimiser.init(params))


@healthy
def first_compile_of_a_long_scan():
    w, xs = normal(8, 8), normal(500, 4, 8)
    return lambda: jax.lax.scan(descend, w, xs)


@healthy
def one_mask():
    x = normal(100)
    return lambda: x[x > 0].mean()


@healthy
def heavy_steps_with_keys_and_fresh_batches():
    step, w0, data = jax.jit(descend), normal(512, 512), on_host(60, 256, 512)

    def cell():
        w, key = w0, jax.random.key(0)
        for batch in data:
            key, _ = jax.random.split(key)
            w, _ = step(w, batch)
        return w

    return warm(cell)


@healthy
def heavy_steps_whose_loss_is_read():
    step, w, _ = step_and_its_seconds()
    return lambda: [f"{step(w)[1]:.3f}" for _ in range(40)]


@healthy
def loading_that_overlaps_the_steps():
    step, w0, seconds = step_and_its_seconds()

    def cell():
        w, losses = w0, []
        for _ in range(40):
            time.sleep(seconds / 2)
            w, loss = step(w)
            losses.append(loss)
        return [float(loss) for loss in losses]

    return cell


@healthy
def eager_metrics_hidden_by_heavy_steps():
    step, w0, _ = step_and_its_seconds()

    def cell():
        w, mean = w0, jnp.float32(0)
        for _ in range(50):
            w, loss = step(w)
            mean = 0.9 * mean + 0.1 * loss
        return mean

    return warm(cell)


@healthy
def a_few_eager_ops():
    x = normal(8)
    return warm(lambda: [jnp.sin(x) * i for i in range(20)])


@healthy
def one_large_upload():
    data = on_host(4000, 2000, dtype="float64")
    return warm(lambda: jnp.asarray(data).sum())


@healthy
def small_numpy_constant_beside_heavy_work():
    w, x, mask = normal(512, 512), normal(256, 512), np.ones(512, "float32")
    step = jax.jit(lambda w, mask: descend(w, x * mask))
    return warm(lambda: [step(w, mask) for _ in range(40)])


@healthy
def donated_buffer():
    w = normal(512, 512)
    write = jax.jit(lambda table, i: table.at[i].set((w @ w * i).sum(0)), donate_argnums=0)

    def cell():
        table = jnp.zeros((4000, 512))
        for i in range(40):
            table = write(table, i)
        return table

    return warm(cell)


@healthy
def every_element_changes():
    decay = jax.jit(lambda x: x * 0.99 + 1)

    def cell():
        x = jnp.ones((2048, 1024))
        for _ in range(40):
            x = decay(x)
        return x

    return warm(cell)


@healthy
def each_of_three_optimisers_gets_its_own_program():
    w, x = normal(8, 8), normal(4, 8)

    def train(optimiser):
        @jax.jit
        def step(w):
            return optimiser.update(descend(w, x)[0], optimiser.init(w), w)[0]

        return step(w)

    return lambda: [train(make(0.1)) for make in (optax.sgd, optax.adam, optax.rmsprop)]


@healthy
def a_sweep_over_three_widths():
    def train(w, xs):
        return jax.jit(lambda w, xs: jax.lax.scan(descend, w, xs))(w, xs)

    inputs = [(normal(width, width), normal(20, 4, width)) for width in (4, 8, 16)]
    return lambda: [train(w, xs) for w, xs in inputs]
