from functools import partial

import jax

from tests.findings.cases.registry import case, normal


@case("random", "1,000 classes", "2,000 samples", "softmax(scores)", "will differ")
def many_categorical_samples():
    @jax.jit
    def slow(key, scores):
        return jax.random.categorical(key, scores, shape=(2000,))  # here

    @jax.jit
    def fixed(key, scores):
        return jax.random.choice(key, 1000, (2000,), p=jax.nn.softmax(scores))

    arguments = jax.random.key(0), normal(1000)
    return partial(slow, *arguments), partial(fixed, *arguments)


@case("random", "200,000 items", "Only 64", "top_k")
def a_few_without_replacement():
    @jax.jit
    def slow(key):
        return jax.random.choice(key, 200_000, (64,), replace=False)  # here

    @jax.jit
    def fixed(key):
        return jax.lax.top_k(jax.random.uniform(key, (200_000,)), 64)[1]

    key = jax.random.key(0)
    return partial(slow, key), partial(fixed, key)
