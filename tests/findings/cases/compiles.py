import dataclasses
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import equinox as eqx
import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
from flax import nnx
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

from tests.findings.cases.registry import case, descend, normal, on_host


@case("recompile", "`descend` compiled 5 times", "static argument `rate`", "`0.5`, `0.25`")
def static_float():
    w, x = normal(8, 8), normal(4, 8)
    static, traced = jax.jit(descend, static_argnums=2), jax.jit(descend)

    def run(step):
        return [step(w, x, 0.5**i) for i in range(1, 6)]  # here

    return partial(run, static), partial(run, traced)


@case("recompile", "static argument `rate`")
def static_float_for_each_epoch():
    w, x = normal(8, 8), normal(4, 8)
    static, traced = jax.jit(descend, static_argnames="rate"), jax.jit(descend)

    def run(step):
        for epoch in range(5):
            for _ in range(30):
                out = step(w, x, rate=0.1 / (epoch + 1))  # here
        return out

    return partial(run, static), partial(run, traced)


@case("recompile", "shape of `batch['tokens']`", "`f32[3,8]`, `f32[4,8]`")
def shape_inside_a_dict():
    w = normal(8, 8)
    step = jax.jit(lambda w, batch: descend(w, batch["tokens"]))

    def run(size):
        for length in range(3, 8):
            out = step(w, {"tokens": on_host(size or length, 8)})  # here
        return out

    return partial(run, None), partial(run, 8)


@case("recompile", "compiled twice", "`f32[32,8]`, `f32[7,8]`")
def ragged_last_batch():
    w, step = normal(8, 8), jax.jit(descend)

    def run(data):
        return [step(w, data[at : at + 32]) for at in range(0, len(data), 32)]  # here

    return partial(run, on_host(32 * 20 + 7, 8)), partial(run, on_host(32 * 21, 8))


@case("recompile", "dtype of `x`", "`i32[4,8]`", "`f32[4,8]`")
def integers_then_floats():
    w = normal(8, 8)
    step = jax.jit(lambda w, x: x * descend(w, x)[1])

    def run(x):
        for _ in range(20):
            x = step(w, x)  # here
        return x

    return partial(run, np.ones((4, 8), "int32")), partial(run, np.ones((4, 8), "float32"))


@case("recompile", "weak type of `total`")
def total_starts_as_a_python_zero():
    w, x = normal(8, 8), normal(4, 8)
    step = jax.jit(lambda total, w, x: total + descend(w, x)[0].sum())

    def run(total):
        for _ in range(20):
            total = step(total, w, x)  # here
        return total

    return partial(run, 0.0), partial(run, jnp.asarray(0.0, jnp.float32))


@case("recompile", "tree structure of `state`", "None")
def state_starts_as_none():
    w, x = normal(8, 8), normal(4, 8)

    @jax.jit
    def step(state, w):
        new = descend(w, x)[0]
        return {"mean": new if state["mean"] is None else 0.9 * state["mean"] + new}

    def run(state):
        for _ in range(20):
            state = step(state, w)  # here
        return state

    return partial(run, {"mean": None}), partial(run, {"mean": jnp.zeros((8, 8))})


@case("recompile", "tree structure of `past`", "a list of 1")
def list_that_grows():
    w, x = normal(8, 8), normal(4, 8)
    step = jax.jit(lambda past: descend(w, sum(past))[1])
    zeros = jnp.zeros_like(x)

    def run(slots):
        return [step([x] * n + [zeros] * (slots - n)) for n in range(1, 6)]  # here

    return partial(run, 0), partial(run, 5)


@case("recompile", "`options` is a new `Options`", "__hash__")
def static_object_without_a_hash():
    class Options:
        rate = 0.1

    w, x = normal(8, 8), normal(4, 8)
    step = jax.jit(lambda w, options: descend(w, x, options.rate), static_argnums=1)

    def run(make):
        return [step(w, make()) for _ in range(5)]  # here

    frozen = dataclasses.make_dataclass("Options", [("rate", float, 0.1)], frozen=True)
    return partial(run, Options), partial(run, frozen)


@case("recompile", "`options.seed` changed: `0`, `1`")
def field_of_a_static_dataclass():
    @dataclasses.dataclass(frozen=True)
    class Options:
        width: int
        seed: int

    w, x = normal(8, 8), normal(4, 8)
    static = jax.jit(lambda w, options: descend(w, x + options.seed), static_argnums=1)
    traced = jax.jit(lambda w, seed: descend(w, x + seed))

    def slow():
        return [static(w, Options(8, seed)) for seed in range(5)]  # here

    return slow, lambda: [traced(w, seed) for seed in range(5)]


@case("recompile", "`activation` is a new function")
def lambda_as_a_static_argument():
    w, x = normal(8, 8), normal(4, 8)
    step = jax.jit(lambda w, activation: descend(activation(w), x), static_argnames="activation")

    def slow():
        return [step(w, activation=lambda v: 2 * v) for _ in range(5)]  # here

    def fixed():
        return [step(w, activation=jnp.square) for _ in range(5)]

    return slow, fixed


@case("recompile", "new function object")
def partial_jitted_in_a_loop():
    w, x = normal(8, 8), normal(4, 8)

    def slow():
        for _ in range(5):
            step = jax.jit(partial(descend, rate=0.1))
            out = step(w, x)  # here
        return out

    def fixed():
        step = jax.jit(partial(descend, rate=0.1))
        return [step(w, x) for _ in range(5)]

    return slow, fixed


@case("recompile", "new function object")
def jitted_for_each_epoch():
    w, x = normal(8, 8), normal(4, 8)
    once = jax.jit(descend)

    def epoch(rate):
        step = jax.jit(lambda w: descend(w, x, rate))
        return [step(w) for _ in range(30)]  # here

    return (
        lambda: [epoch(rate) for rate in (0.1, 0.2, 0.3, 0.4)],
        lambda: [once(w, x, rate) for rate in (0.1, 0.2, 0.3, 0.4) for _ in range(30)],
    )


@case("recompile", "`scan`", "outside `jit`")
def eager_scan_with_a_new_body():
    w, xs = normal(8, 8), normal(5, 4, 8)

    def train(rate):
        return jax.lax.scan(lambda w, x: descend(w, x, rate), w, xs)  # here

    def run(train):
        return [train(rate) for rate in (0.1, 0.2, 0.3, 0.4, 0.5)]

    return partial(run, train), partial(run, jax.jit(train))


@case("recompile", "`cond`")
def eager_cond_with_new_branches():
    x = normal(8)

    def choose(i):
        return jax.lax.cond(i % 2 == 0, lambda: jnp.sin(x).sum(), lambda: jnp.cos(x).sum())  # here

    def run(choose):
        return [choose(i) for i in range(8)]

    return partial(run, choose), partial(run, jax.jit(choose))


@case("recompile", "each new size")
def concatenate_grows():
    row = normal(1, 8)

    def slow():
        table = row
        for _ in range(12):
            table = jnp.concatenate([table, row * 2])  # here
        return table

    return slow, lambda: jnp.concatenate([row] + [row * 2 for _ in range(12)])


@case("recompile", "each new size", "`(2,)`, `(3,)`")
def prefixes_of_an_array():
    series = normal(40)

    def slow():
        means = []
        for end in range(2, 8):
            window = series[:end]  # here
            means.append(window.mean() / window.std())
        return means

    def fixed():
        values = np.asarray(series)
        return [values[:end].mean() / values[:end].std() for end in range(2, 8)]

    return slow, fixed


@case("recompile", "depend on an array's values")
def mask_for_each_class():
    labels, x = jnp.asarray(np.repeat(np.arange(4), [3, 5, 9, 14])), normal(31, 4)

    def slow():
        return [x[labels == label].sum(0) for label in range(4)]  # here

    def fixed():
        return [jnp.where((labels == label)[:, None], x, 0).sum(0) for label in range(4)]

    return slow, fixed


@case("recompile", "placement of `w`", "uncommitted", "P(")
def weights_get_sharded_by_the_first_step():
    mesh = Mesh(np.array(jax.devices()[:2]), ("data",))
    x = jax.device_put(on_host(4, 8), NamedSharding(mesh, P("data")))
    step = jax.jit(descend)

    def run(w):
        for _ in range(20):
            w, _ = step(w, x)  # here
        return w

    w = normal(8, 8)
    return partial(run, w), partial(run, jax.device_put(w, NamedSharding(mesh, P())))


@case("recompile", "setting `jax_default_matmul_precision`", "float32")
def precision_changes():
    w, x, step = normal(8, 8), normal(4, 8), jax.jit(descend)

    def run(precisions):
        for precision in precisions:
            with jax.default_matmul_precision(precision):
                out = step(w, x)  # here
        return out

    return partial(run, ["bfloat16", "tensorfloat32", "float32"]), partial(run, ["float32"] * 3)


@case("recompile", "compiled again", "`f32[4,8]`, `f32[5,8]`", "before this profile")
def other_shape_than_in_an_earlier_cell():
    w, step = normal(8, 8), jax.jit(descend)
    step(w, on_host(4, 8))

    def run(x):
        return step(w, x)  # here

    return partial(run, on_host(5, 8)), partial(run, on_host(4, 8))


@case("recompile", "weak type of `scale`", "before this profile")
def other_weak_type_than_in_an_earlier_cell():
    w, x = normal(8, 8), normal(4, 8)
    step = jax.jit(lambda w, scale: descend(w, x * scale))
    step(w, 2.0)

    def run(scale):
        return [step(w, scale) for _ in range(30)]  # here

    return partial(run, jnp.float32(2)), partial(run, 2.0)


@case("recompile", "`rate` changed: `0.1`, `0.2`")
def equinox_python_float():
    w, x, step = normal(8, 8), normal(4, 8), eqx.filter_jit(descend)

    def run(wrap):
        return [step(w, x, wrap(rate)) for rate in (0.1, 0.2, 0.3, 0.4)]  # here

    return partial(run, float), partial(run, jnp.asarray)


@case("recompile", "`f32[2,8]`, `f32[3,8]`")
def nnx_model_with_changing_batches():
    model = nnx.Sequential(nnx.Linear(8, 8, rngs=nnx.Rngs(0)), nnx.LayerNorm(8, rngs=nnx.Rngs(0)))

    @nnx.jit
    def predict(model, x):
        return jax.nn.softmax(model(x))

    def run(size):
        return [predict(model, on_host(size or rows, 8)) for rows in range(2, 7)]  # here

    return partial(run, None), partial(run, 6)


@case("recompile", "new function object")
def flax_apply_jitted_for_each_model_object():
    x = normal(4, 8)
    params = nn.Dense(8).init(jax.random.key(0), x)

    def slow():
        return [jax.jit(lambda p: nn.Dense(8).apply(p, x))(params) for _ in range(8)]  # here

    def fixed():
        apply = jax.jit(nn.Dense(8).apply)
        return [apply(params, x) for _ in range(8)]

    return slow, fixed


@case("recompile", "shape of `x`")
def requests_served_by_a_worker_thread():
    w, step = normal(8, 8), jax.jit(descend)

    def serve(rows):
        return step(w, on_host(rows, 8))  # here

    def run(sizes):
        with ThreadPoolExecutor(1) as pool:
            return list(pool.map(serve, sizes))

    return partial(run, range(2, 8)), partial(run, [8] * 6)


@case("slow-compile", "`simulate`", "ran 60 times")
def time_steps_unrolled():
    x = normal(16)

    def advance(x):
        return x + 0.1 * jnp.sin(jnp.roll(x, 1)) / jnp.linalg.norm(x)  # here

    def simulate(x):
        for _ in range(60):
            x = advance(x)
        return x

    def rolled(x):
        return jax.lax.fori_loop(0, 60, lambda _, x: advance(x), x)

    return lambda: jax.jit(simulate)(x), lambda: jax.jit(rolled)(x)


@case("slow-compile", "ran 24 times")
def recurrent_network_under_grad():
    w, xs = normal(8, 8), normal(24, 8)

    def unrolled(w):
        h = xs[0]
        for t in range(24):
            h = jnp.tanh(h @ w + xs[t])  # here
        return h.sum()

    def scanned(w):
        return jax.lax.scan(lambda h, x: (jnp.tanh(h @ w + x), None), xs[0], xs)[0].sum()

    return lambda: jax.jit(jax.grad(unrolled))(w), lambda: jax.jit(jax.grad(scanned))(w)


@case("slow-compile", "jax.vmap")
def comprehension_over_rows():
    x = normal(64, 8)

    def score(row):
        return jax.nn.logsumexp(row)  # here

    @jax.jit
    def each(x):
        return jnp.stack([score(x[i]) for i in range(64)])  # here

    return lambda: each(x), lambda: jax.jit(jax.vmap(score))(x)


@case("slow-compile", "ran 100 times")
def nested_loops_ahead_of_time():
    x = normal(10, 3)

    def distances(x):
        total = 0.0
        for i in range(10):
            for j in range(10):
                total += jnp.sqrt(((x[i] - x[j]) ** 2).sum() + 1)  # here
        return total

    def whole(x):
        return jnp.sqrt(((x[:, None] - x) ** 2).sum(-1) + 1).sum()

    def run(function):
        return jax.jit(function).lower(x).compile()(x)

    return partial(run, distances), partial(run, whole)


@case("slow-compile", "`unroll`", "64 times")
def scan_is_told_to_unroll():
    w, xs = normal(8, 8), normal(64, 4, 8)

    def run(unroll):
        return jax.jit(lambda w: jax.lax.scan(descend, w, xs, unroll=unroll))(w)  # here

    return partial(run, True), partial(run, 1)


@case("recompile", "A Python value", "`3`, `4`")
def powers_with_a_python_exponent():
    x = normal(8)

    def run(power):
        return [power(x, n) for n in range(3, 15)]  # here

    return partial(run, pow), partial(run, jax.jit(lambda x, n: x**n))
