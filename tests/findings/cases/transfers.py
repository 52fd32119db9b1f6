from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from tests.findings.cases.registry import case, normal, on_host


def misaligned(*shape):
    """Return an array that the CPU backend has to copy, as every other backend does."""
    size = int(np.prod(shape))
    spare = on_host(size + 16)
    skip = 1 + (-spare.ctypes.data % 64) // 4
    return spare[skip : skip + size].reshape(shape)


@case("transfer", "`params['table']` of `look_up`", "`f64[20000,64]`", "40 times")
def numpy_parameters():
    @jax.jit
    def look_up(params, ids):
        return params["table"][ids] + params["bias"]

    params, ids = {"table": on_host(20_000, 64, dtype="float64"), "bias": normal(64)}, jnp.arange(4)

    def run(params):
        return [look_up(params, ids) for _ in range(40)]  # here

    return partial(run, params), lambda: run(jax.device_put(params))


@case("transfer", "same host array")
def dataset_converted_in_each_pass():
    data = on_host(20_000, 64, dtype="float64")
    pick = jax.jit(lambda data, i: data[i].sum())

    def slow():
        sums = []
        for i in range(40):
            on_device = jnp.asarray(data)  # here
            sums.append(pick(on_device, i))
        return sums

    def fixed():
        on_device = jnp.asarray(data)
        return [pick(on_device, i) for i in range(40)]

    return slow, fixed


@case("transfer", "same host array")
def device_put_in_the_loop():
    data, pick = misaligned(40_000, 64), jax.jit(lambda data, i: data[i].sum())

    def slow():
        return [pick(jax.device_put(data), i) for i in range(40)]  # here

    def fixed():
        on_device = jax.device_put(data)
        return [pick(on_device, i) for i in range(40)]

    return slow, fixed


@case("transfer", "same host array")
def transposed_numpy_matrix_in_eager_ops():
    matrix, v = on_host(1200, 1200), normal(1200)

    def run(transposed):
        return [v @ transposed() for _ in range(40)]  # here

    def fixed():
        on_device = jnp.asarray(matrix.T)
        return run(lambda: on_device)

    return partial(run, lambda: matrix.T), fixed


@case("transfer", "Python list", "`f32[300,100]`", "np.asarray")
def array_from_nested_lists():
    rows = on_host(300, 100).tolist()

    def slow():
        return jnp.array(rows)  # here

    return slow, lambda: jnp.asarray(np.asarray(rows))


@case("transfer", "Python list")
def batches_kept_as_lists():
    batches, total = on_host(20, 32, 32).tolist(), jax.jit(jnp.sum)

    def run(convert):
        return [total(convert(batch)) for batch in batches]

    def slowly(batch):
        return jnp.asarray(batch)  # here

    return partial(run, slowly), partial(run, lambda batch: jnp.asarray(np.asarray(batch)))


@case("transfer", "300 Python numbers")
def list_as_an_argument():
    weights, first = (
        on_host(300).tolist(),
        jax.jit(lambda weights: sum(weights[i] for i in range(300))),
    )
    total = jax.jit(jnp.sum)

    def slow():
        return [first(weights) for _ in range(50)]  # here

    def fixed():
        array = np.asarray(weights)
        return [total(array) for _ in range(50)]

    return slow, fixed


@case("transfer", "`tolist`")
def large_array_to_lists():
    x = normal(2000, 1000)

    def slow():
        return len(x.tolist())  # here

    return slow, lambda: len(np.asarray(x))


@case("transfer", "3,000 host arrays", "overhead")
def examples_sent_one_by_one():
    data = on_host(3000, 8)

    def slow():
        return [jax.device_put(row) for row in data][-1]  # here

    return slow, lambda: jax.device_put(data)


@case("transfer", "another dtype", "np.float32")
def batches_in_float64():
    first = jax.jit(lambda batch: batch[0].sum())

    def run(batches):
        return [first(batch) for batch in batches]  # here

    doubles = [np.full((1000, 1000), i, "float64") for i in range(30)]
    return partial(run, doubles), partial(run, [jnp.asarray(batch) for batch in doubles])


@case("transfer", "20 arrays came back", "20 host arrays went", "jax.numpy")
def round_trip_to_set_one_row():
    decay, u0 = jax.jit(lambda u: 0.99 * u), normal(1500, 1500)

    def slow():
        u = u0
        for t in range(20):
            host = np.array(u, "float64")  # here
            host[0] = t
            u = decay(host)
        return u

    def fixed():
        return [step(u0, t) for t in range(20)][-1]

    step = jax.jit(lambda u, t: 0.99 * u.at[0].set(t))
    return slow, fixed
