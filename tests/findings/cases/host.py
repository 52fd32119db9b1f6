import json
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from tests.findings.cases.registry import case, descend, normal, on_host


def step_and_its_seconds():
    """Return a step of a few milliseconds, its weights and how long it takes."""
    step, w, x = jax.jit(descend), normal(512, 512), normal(512, 512)
    times = []
    for _ in range(6):
        begin = time.perf_counter()
        jax.block_until_ready(step(w, x))
        times.append(time.perf_counter() - begin)
    return lambda w: step(w, x), w, float(np.median(times))


@case("host-sync", "30 times", "`item`", "stands idle")
def item_keeps_loading_from_overlapping():
    step, w0, seconds = step_and_its_seconds()

    def run(read):
        w, losses = w0, []
        for _ in range(30):
            time.sleep(seconds)
            w, loss = step(w)
            losses.append(loss.item() if read else loss)  # here
        return jax.device_get(losses)

    return partial(run, True), partial(run, False)


@case("host-sync", "block_until_ready", "Wait once")
def blocking_in_each_step():
    step, w0, seconds = step_and_its_seconds()

    def run(block):
        w = w0
        for _ in range(30):
            time.sleep(seconds)
            w, _ = step(w)
            if block:
                w.block_until_ready()  # here
        return w

    return partial(run, True), partial(run, False)


@case("host-sync", "Python condition")
def test_for_nan_in_each_step():
    step, w0, seconds = step_and_its_seconds()

    def run(every):
        w = w0
        for i in range(30):
            time.sleep(seconds)
            w, loss = step(w)
            if i % every == every - 1 and jnp.isnan(loss):  # here
                break
        return w

    return partial(run, 1), partial(run, 15)


@case("host-sync", "Python condition", "while_loop")
def convergence_test_of_a_tiny_step():
    @jax.jit
    def step(x):
        return x * 0.999, x[0] > 0.01

    def slow():
        x, going = step(jnp.ones(4))
        while going:  # here
            x, going = step(x)
        return x

    loop = jax.jit(lambda x: jax.lax.while_loop(lambda s: s[1], lambda s: step(s[0]), step(x))[0])
    return slow, lambda: loop(jnp.ones(4))


@case("host-sync", "8,000 times", "every so many steps")
def several_metrics_read_in_each_step():
    @jax.jit
    def step(x):
        return x * 0.99, {"low": x.min(), "high": x.max(), "sum": x.sum(), "first": x[0]}

    def run(every):
        x, log = normal(8), []
        for i in range(2000):
            x, metrics = step(x)
            if i % every == 0:
                log.append({name: float(value) for name, value in metrics.items()})  # here
        return x

    return partial(run, 1), partial(run, 100)


@case("host-sync", "1,000 elements", "np.asarray")
def elements_read_one_by_one():
    tokens = jnp.arange(1000)

    def run(tokens):
        return [int(tokens[i]) for i in range(1000)]  # here

    return partial(run, tokens), lambda: run(np.asarray(tokens))


@case("python", "device stands idle")
def slow_loader():
    step, w = jax.jit(descend), normal(8, 8)

    def load(i):
        time.sleep(0.005)  # here
        return on_host(4, 8)

    def run(load_all):
        return [step(w, batch) for batch in load_all(load, range(30))]

    def fixed():
        with ThreadPoolExecutor(15) as pool:
            return run(pool.map)

    return partial(run, map), fixed


@case("python", "once, before the loop")
def parsing_in_each_epoch():
    step, w, text = jax.jit(descend), normal(8, 8), json.dumps(on_host(4000, 8).tolist())

    def parse():
        records = json.loads(text)  # here
        return np.array(records[:4], "float32")

    def fixed():
        batch = parse()
        return [step(w, batch) for _ in range(20)]

    return lambda: [step(w, parse()) for _ in range(20)], fixed


@case("python", "whole arrays")
def preprocessing_in_a_python_loop():
    values, total = on_host(300_000), jax.jit(jnp.sum)

    def slow():
        clipped = np.empty_like(values)
        for i, value in enumerate(values):  # here
            clipped[i] = min(max(value, -1), 1)  # here
        return total(clipped)

    return slow, lambda: total(values.clip(-1, 1))


@case("python", "NumPy")
def numpy_on_the_line_of_an_eager_op():
    values, start = on_host(60_000), jnp.zeros(())

    def run(smallest):
        total = start
        for _ in range(300):
            total = total + float(smallest(values))  # here
        return total

    return partial(run, partial(np.percentile, q=0)), partial(run, np.min)
