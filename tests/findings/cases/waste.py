import jax
import jax.numpy as jnp

from tests.findings.cases.registry import case, healthy, normal


def cells(slow, fixed, *arguments):
    slow, fixed = jax.jit(slow), jax.jit(fixed)
    return lambda: slow(*arguments), lambda: fixed(*arguments)


@case("wasted-work", "f32[2000,800,256]", "2 * points @ centres.T")
def distances_by_broadcast():
    def slow(points, centres):
        return ((points[:, None] - centres) ** 2).sum(-1).min(1)  # here

    def fixed(points, centres):
        lengths = (points**2).sum(-1)[:, None] + (centres**2).sum(-1)
        return (lengths - 2 * points @ centres.T).min(1)

    return cells(slow, fixed, normal(2000, 256), normal(800, 256))


@case("wasted-work", "only the diagonal", "f32[2400,2400]", "ij,ji->i")
def diagonal_of_a_product():
    def slow(a, b):
        covariance = a @ b  # here
        return jnp.diag(covariance)

    def fixed(a, b):
        return jnp.einsum("ij,ji->i", a, b)

    return cells(slow, fixed, normal(2400, 600), normal(600, 2400))


@case("wasted-work", "one-hot", "x[tokens]")
def embedding_by_one_hot():
    def slow(tokens, x):
        return jax.nn.one_hot(tokens, len(x)) @ x  # here

    def fixed(tokens, x):
        return x[tokens]

    return cells(slow, fixed, jnp.arange(3000), normal(4000, 256))


@case("wasted-work", "loop-invariant", "`cond`", "Hoist")
def invariant_product_in_a_branch():
    def run(gram, x):
        def step(x, i):
            return jax.lax.cond(i % 2 == 0, lambda: jnp.tanh(gram() @ x), lambda: x), None

        return jax.lax.scan(step, x, jnp.arange(40))[0]

    def slow(a, x):
        def gram():
            return jnp.tanh(a @ a.T)  # here

        return run(gram, x)

    def fixed(a, x):
        gram = jnp.tanh(a @ a.T)
        return run(lambda: gram, x)

    return cells(slow, fixed, normal(500, 800), normal(500))


@healthy
def product_whose_diagonal_scales_all_of_it():
    @jax.jit
    def correlation(x):
        covariance = x @ x.T
        scale = jax.lax.rsqrt(jnp.diag(covariance))
        return covariance * scale * scale[:, None]

    x = normal(1200, 2000)
    correlation(x).block_until_ready()
    return lambda: correlation(x)
