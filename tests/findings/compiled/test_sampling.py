"""Random numbers. One program holds many spellings, since compiling takes time."""

import jax
import jax.numpy as jnp
from jax import lax, random

from tests.findings.compiled.helpers import array, diagnoses, words


def by_mark(function, *arguments, key=None):
    """Return whether each diagnosis has a price, by its line's comment, which it has to say."""

    def unused(*arguments):
        """Generators are slow to compile. XLA drops these early, while the jaxpr keeps them."""
        return [lax.select(False, x, jnp.zeros_like(x)) for x in function(*arguments)]

    found = diagnoses(unused, random.key(0) if key is None else key, *arguments, kind="random")
    marks = [one.location.code.rpartition("# ")[2] for one in found]
    assert [x for mark, x in zip(marks, map(words, found), strict=True) if mark not in x] == []
    return {mark: one.saving > 0 for mark, one in zip(marks, found, strict=True)}


def test_categorical_has_a_price_only_where_samples_share_their_logits():
    def program(key, logits, rows):
        def one(key):
            return random.categorical(key, logits)  # 30 samples

        def step(_, key):
            return None, random.categorical(key, logits)  # before the loop

        keys = jnp.stack([key] * 30)
        yield random.categorical(key, logits, shape=(50,))  # softmax(logits)
        yield jax.vmap(one)(keys)
        yield lax.scan(step, None, keys)[1]
        noise = random.gumbel(key, (40, 100))
        yield jnp.argmax(logits + noise, axis=1)  # 40 samples
        yield random.categorical(key, rows)  # each row

    assert by_mark(program, array(100), array(20, 100)) == {
        **dict.fromkeys(["softmax(logits)", "30 samples", "before the loop", "40 samples"], True),
        "each row": False,
    }


def test_a_draw_has_a_price_only_where_little_of_it_is_used():
    def program(key, x):
        yield random.choice(key, x, (4,), replace=False).sum()  # Only 4 of
        order = random.permutation(key, 100)  # Only 5 of
        yield x[order[:5]].sum()
        yield random.permutation(key, x)[:6].sum()  # Only 6 of
        order = random.permutation(key, 100)  # sorts all
        yield order[:10].sum() - order[10:].sum()
        yield (2 * random.normal(key, (100,)))[:7].sum()  # slice of 7

    assert by_mark(program, array(100, 2)) == {
        **dict.fromkeys(["Only 4 of", "Only 5 of", "Only 6 of", "slice of 7"], True),
        "sorts all": False,
    }


def test_samplers_that_loop_or_factorise_go_by_the_name_that_was_called():
    def program(key, x):
        yield random.dirichlet(key, x)  # random.dirichlet`
        yield jax.grad(lambda x: random.gamma(key, x).sum())(x)  # random.gamma`
        yield random.t(key, x, x.shape)  # random.t`
        yield random.poisson(key, x)  # random.poisson`
        yield random.binomial(key, 5, x)  # random.binomial`
        yield random.multivariate_normal(key, x, jnp.diag(x), method="eigh")  # method="cholesky"

    found = by_mark(program, array(4))
    assert list(found.values()) == [False] * 6


def test_a_covariance_is_called_fixed_only_if_its_loop_leaves_it_alone():
    def program(key, x, cov):
        def fixed(_, x):
            def draw():
                return random.multivariate_normal(key, x, 2 * cov)  # does not change in the loop

            return lax.cond(x[0] > 0, draw, lambda: x)

        def changing(i, x):
            return random.multivariate_normal(key, x, i * cov)  # If the covariance stays

        yield from (lax.fori_loop(0, 9, step, x) for step in (fixed, changing))

    assert len(by_mark(program, array(4), array(4, 4))) == 2


def test_only_small_draws_in_a_long_loop_are_sent_before_it():
    def program(key, x):
        def small(_, state):
            key, subkey = random.split(state[0])
            return key, state[1] + random.normal(subkey)  # Each of 500 passes

        def large(_, x):
            return x * random.bernoulli(key, 0.5, x.shape)  # dropout mask

        yield lax.fori_loop(0, 500, small, (key, x[0]))[1]
        yield lax.fori_loop(0, 500, large, x)

    found = by_mark(program, array(1000))
    assert set(found) == {"Each of 500 passes", "dropout mask"}
    assert not found["dropout mask"]


def test_a_generator_for_accelerators_has_a_price_on_a_cpu():
    def program(key, x):
        yield random.normal(key, x.shape)  # Use the default generator

    assert by_mark(program, array(8), key=random.key(0, impl="rbg")) == {
        "Use the default generator": True
    }
