import jax
import jax.numpy as jnp
import jax.scipy.signal

from tests.findings.cases.registry import case, healthy, normal


def cells(slow, fixed, *arguments, calls=3):
    def cell(function):
        return lambda: [function(*arguments).block_until_ready() for _ in range(calls)]

    return cell(jax.jit(slow)), cell(jax.jit(fixed))


@case("algorithm", "inverse of a 800 × 800", "jnp.linalg.solve(A, b)")
def inverse_for_one_vector():
    def slow(A, loads):
        return jnp.linalg.inv(A) @ loads  # here

    return cells(slow, jnp.linalg.solve, normal(800, 800) + 3 * jnp.eye(800), normal(800))


@case("algorithm", "costly order", "f32[2048,2048]", "a @ (b @ c)")
def linear_attention_through_its_scores():
    def slow(q, k, v):
        scores = jnp.einsum("qd,kd->qk", q, k)  # here
        return scores @ v

    return cells(slow, lambda q, k, v: q @ (k.T @ v), *[normal(2048, 64)] * 3)


@case("algorithm", "31 × 31", "fftconvolve(x, kernel")
def blur_with_a_wide_filter():
    def slow(x, kernel):
        return jax.scipy.signal.convolve2d(x, kernel, mode="same")  # here

    def fixed(x, kernel):
        return jax.scipy.signal.fftconvolve(x, kernel, mode="same")

    return cells(slow, fixed, normal(162, 162), normal(31, 31))


@case("algorithm", "2,048 inputs and 1 output", "jax.grad")
def gradient_in_forward_mode():
    weights = normal(256, 2048)

    def energy(x):
        return jnp.tanh(weights @ jnp.sin(x)).sum()

    def slow(x):
        return jax.jacfwd(energy)(x)  # here

    return cells(slow, jax.grad(energy), normal(2048), calls=2)


@healthy
def inverse_that_serves_many_steps():
    @jax.jit
    def diffuse(system, fields):
        inverse = jnp.linalg.inv(system)
        return jax.lax.fori_loop(0, 100, lambda _, fields: inverse @ fields, fields)

    system, fields = normal(400, 400) / 9 + jnp.eye(400), normal(400, 64)
    diffuse(system, fields).block_until_ready()
    return lambda: diffuse(system, fields)
