"""Code with a bad value, whose line is marked `# born`, and code whose bad values are harmless.

A case gets ready, and returns the cell to check. `# see` marks a line that the finding relates to.
"""

from functools import partial
from typing import NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import AxisType, NamedSharding
from jax.sharding import PartitionSpec as P

from nbprof import nd, sym

X = np.array([-0.5, 1.0, 4.0], np.float32)
Z = np.array([0.0, 1.0, 4.0], np.float32)
KEEP = np.array([False, True, True])


class Case(NamedTuple):
    prepare: object
    check: str
    says: tuple[str, ...]


BAD, HARMLESS = {}, {}


def bad(*says, check="nan"):
    return lambda prepare: BAD.setdefault(prepare.__name__, Case(prepare, check, says))


def harmless(prepare):
    HARMLESS[prepare.__name__] = Case(prepare, "any", ())


def mesh(kind=AxisType.Auto):
    return jax.make_mesh((2, 2), ("a", "b"), axis_types=(kind, kind))


@bad("sqrt of -0.5, 1 of 3 elements", "element [0]")
def eager_chain():
    def cell():
        root = jnp.sqrt(X)  # born
        doubled = root * 2
        return doubled.sum()  # see

    return cell


@bad("sqrt of -0.5")
def result_that_nobody_keeps():
    def cell():
        jnp.sqrt(X)  # born

    return cell


@bad("sqrt of -0.5")
def result_that_is_read_and_then_masked():
    def cell():
        root = jnp.sqrt(X)  # born
        str(root)
        return jnp.where(KEEP, root, 0)

    return cell


@bad("sqrt of -0.5")
def through_numpy_and_device_put():
    def cell():
        root = jnp.sqrt(X)  # born
        return jax.device_put(np.array(root), jax.devices()[1]) * 2

    return cell


@bad("sqrt of -0.5, 1 of 3 elements", "The `where` at", "second `where`")
def where_trap():
    def cost(x):
        root = jnp.sqrt(x)  # born
        return jnp.where(x > 0, root, 0.0).sum()  # see

    return lambda: jax.jit(jax.grad(cost))(X)


@bad("sqrt of -0.5, 1 of 3 elements", "The `where` at")
def where_trap_in_an_eager_grad():
    def cost(x):
        root = jnp.sqrt(x)  # born
        return jnp.where(x > 0, root, 0.0).sum()  # see

    return lambda: jax.grad(cost)(X)


@bad("div (0 / 0)", "in the gradient of `log`", "The `where` at")
def where_trap_at_the_log_of_zero():
    def cost(x):
        logs = jnp.log(x)  # born
        return jnp.where(x > 0, logs, 0.0).sum()  # see

    return lambda: jax.jit(jax.grad(cost))(Z)


@bad("in the gradient of `sqrt`", "derivative there is infinite")
def distance_of_zero():
    def cost(x):
        squares = (x * x).sum()  # see
        return jnp.sqrt(squares)  # born

    return lambda: jax.jit(jax.grad(cost))(Z * 0)


@bad("in the gradient of `norm`", "derivative there is infinite")
def norm_of_zero_in_an_eager_grad():
    def cost(x):
        length = jnp.linalg.norm(x)  # born
        return length * 2

    return lambda: jax.grad(cost)(Z * 0)


@bad("in the gradient of `log`", "log_softmax")
def cross_entropy_from_probabilities():
    def cost(logits):
        logs = jnp.log(jax.nn.softmax(logits))  # born
        return -logs[2]

    return lambda: jax.jit(jax.grad(cost))(X * 100)


@bad("div (0 / 0)", "divisor is 0")
def nested_jit():
    @jax.jit
    def inner(x):
        return x / x  # born

    @jax.jit
    def outer(x):
        return {"y": inner(x) + 1}  # see

    outer(X)
    return lambda: outer(Z)


@bad("sqrt of -0.5")
def compiled_ahead_of_time():
    def root(x):
        return jnp.sqrt(x)  # born

    compiled = jax.jit(root, donate_argnums=0).lower(X).compile()
    return lambda alive=root: compiled(jnp.array(X))


@bad("sqrt of -0.5")
def compiled_ahead_of_time_in_the_cell():
    return lambda: jax.jit(lambda x: jnp.sqrt(x)).lower(X).compile()(X)  # born


@bad("sqrt of -1", "at index 601 of the loop")
def long_scan():
    def body(total, x):
        total += jnp.sqrt(600 - x)  # born
        return total, total

    return lambda: lax.scan(body, 0.0, np.arange(1100, dtype=np.float32))


@bad("log of -0.5", "at index 0 of the loop")
def reversed_scan_with_keys():
    def body(key, x):
        key, used = jax.random.split(key)
        return key, (used, jnp.log(x))  # born

    return lambda: lax.scan(body, jax.random.key(0), X, reverse=True)


@bad("sqrt of -1", "at index 11 of the loop")
def while_loop():
    def body(state):
        return state[0] - 1, state[1] + jnp.sqrt(state[0])  # born

    return lambda: jax.jit(lambda n: lax.while_loop(lambda s: s[0] > -9, body, (n, 0.0)))(10.0)


@bad("from sqrt", "at index 2 of the loop")
def while_loop_under_vmap():
    def count_down(x):
        def body(state):
            return state[0] - 1.5, state[1] + jnp.sqrt(state[0] - 1.5)  # born

        return lax.while_loop(lambda state: state[0] > 0, body, (x, 0.0))

    return lambda: jax.vmap(count_down)(X * (X > 1))


@bad("inf from mul", "overflow", check="inf")
def fori_loop():
    def body(i, x):
        return x * 1e10  # born

    return lambda: lax.fori_loop(0, 6, body, X)


@bad("log of -0.5")
def switch():
    branches = [
        lambda x: jnp.sqrt(x),
        lambda x: jnp.log(x),  # born
    ]
    return lambda: jax.jit(lambda at, x: lax.switch(at, branches, x))(1, X)


@bad("log of -0.5")
def cond_under_vmap():
    def choose(x):
        return lax.cond(
            x > 0,
            lambda: jnp.sqrt(x),
            lambda: jnp.log(x),  # born
        )

    return lambda: jax.jit(jax.vmap(choose))(X)


@bad("in the gradient of `sqrt`")
def gradient_through_scan_and_remat():
    @jax.checkpoint
    def body(total, x):
        root = jnp.sqrt(x * x)  # born
        return total + root, None

    return lambda: jax.jit(jax.grad(lambda xs: lax.scan(body, 0.0, xs)[0]))(Z)


@bad("log of -0.5", "in the gradient of")
def custom_vjp():
    @jax.custom_vjp
    def same(x):
        return x

    def backward(x, gradient):
        # JAX 0.12.2 keeps this line, and earlier ones only that of the call.
        return (gradient * jnp.log(x),)  # born

    same.defvjp(lambda x: (x, x), backward)
    return lambda: jax.jit(jax.grad(lambda x: same(x).sum()))(X)  # born


@bad("sqrt of -0.5")
def custom_jvp():
    @jax.custom_jvp
    def root(x):
        return jnp.sqrt(x)  # born

    root.defjvps(lambda tangent, out, x: tangent)
    return lambda: jax.jit(root)(X)


@bad("sqrt of -1")
def shard_map():
    @jax.jit
    @jax.shard_map(mesh=mesh(), in_specs=P(("a", "b")), out_specs=P("a"))
    def spread(x):
        x = lax.ppermute(x, "a", [(0, 1), (1, 0)]) + 0 * lax.axis_index("b")
        root = jnp.sqrt(lax.psum(x, "b") - 3)  # born
        return root * 2

    return lambda: spread(np.arange(8, dtype=np.float32))


@bad("log of -2")
def eager_shard_map():
    @jax.shard_map(mesh=mesh(), in_specs=P("a"), out_specs=P("a"))
    def spread(x):
        logs = jnp.log(x - 2)  # born
        return lax.all_gather(logs, "a", tiled=True)

    return lambda: spread(jnp.arange(4.0))


@bad("log of -1.5")
def pmap():
    def centre(x):
        return jnp.log(x - lax.pmean(x, "i"))  # born

    return lambda: jax.pmap(centre, "i")(np.arange(4, dtype=np.float32))


@bad("sqrt of -3")
def explicit_sharding():
    explicit = mesh(AxisType.Explicit)
    x = jax.device_put(np.arange(8.0).reshape(4, 2), NamedSharding(explicit, P("a", "b")))

    @jax.jit
    def root(x):
        return jnp.sqrt(x.reshape(4, 2, 1) - 3 * jnp.ones(1)).sum()  # born

    def cell():
        with jax.set_mesh(explicit):
            return root(x)

    return cell


@bad("log of -0.5", "in call 31 of `step`")
def donated_state_at_step_30():
    @partial(jax.jit, static_argnums=0, donate_argnames="state")
    def step(rate, state):
        key, _ = jax.random.split(state["key"])
        weight = state["weight"] + jnp.log(state["left"])  # born
        return {"key": key, "weight": weight, "left": state["left"] - rate, "best": state["best"]}

    def cell():
        start = {"weight": 0.0, "left": 29.5, "best": np.inf}
        state = jax.tree.map(jnp.float32, start) | {"key": jax.random.key(0)}
        for _ in range(50):
            state = step(1.0, state)
        return state

    return cell


def record(history, at):
    return history.at[at].set(jnp.log(jnp.abs(at - 20) - 0.5))  # born


@bad("log of -0.5", "in call 21 of")
def real_nan_among_placeholders():
    step = jax.jit(record)

    def cell():
        history = jnp.full(30, jnp.nan)
        for at in range(30):
            history = step(history, at)
        return history

    return cell


@bad("log of -0.5", "at index 20 of the loop")
def real_nan_among_placeholders_in_a_scan():
    return lambda: lax.fori_loop(0, 600, lambda at, h: record(h, at), jnp.full(600, jnp.nan))


@bad("sqrt of -0.5")
def refs():
    total = jax.new_ref(jnp.zeros(3))

    @jax.jit
    def update(x):
        scratch = jax.new_ref(x[...])
        x[...] = jnp.ones(3)
        total[...] += jnp.sqrt(scratch[...])  # born

    return lambda: update(jax.new_ref(jnp.array(X)))


@bad("0 / 0")
def subnormal_that_xla_takes_for_zero():
    return lambda: jax.jit(lambda x: (x * 1e-20) / (x * 1e-20))(X * 1e-20)  # born


@bad("cast of 4e+05 to float16", "65504", check="inf")
def float16_cast():
    return lambda: jax.jit(lambda x: (x * 1e5).astype(jnp.float16))(Z * (Z > 1))  # born


@bad("inf from exp of 400", "bfloat16", check="inf")
def bfloat16_overflow():
    return lambda: jnp.exp(jnp.asarray([1, 400], jnp.bfloat16))  # born


@bad("NaN from div (inf / inf)", "The inf came from exp of 100", "Subtract the maximum")
def overflow_that_turns_into_nan():
    @jax.jit
    def softmax(x):
        exps = jnp.exp(x * 100)  # see
        return exps / exps.sum()  # born

    return lambda: softmax(X)


@bad("exp of 100", "became NaN in sub (inf - inf)", check="any")
def eager_overflow_that_turns_into_nan():
    def cell():
        exps = jnp.exp(X * 100)  # born
        return exps - exps  # see

    return cell


@bad("mul (0 × -inf)", "log of 0", "xlogy")
def entropy_at_zero():
    return lambda: jax.jit(lambda p: -(p * jnp.log(p)).sum())(Z)  # born


@bad("-inf - -inf", "inside `softmax`", "whole row is masked", check="any")
def fully_masked_softmax():
    @jax.jit
    def attend(x):
        masked = jnp.where(x > 9, x, -jnp.inf)  # see
        return jax.nn.softmax(masked)  # born

    return lambda: attend(X)


@bad("smallest eigenvalue is -1", "jitter")
def cholesky():
    return lambda: jnp.linalg.cholesky(np.array([[1.0, 2.0], [2.0, 1.0]]))  # born


@bad("indices from 1 to 7", "out of range")
def index_out_of_range():
    return lambda: jnp.take(X, np.array([1, 7]))  # born


@bad("arrived in an input: `batch['x']` of `loss`, 1 of 3 elements")
def numpy_input():
    @jax.jit
    def loss(w, batch):
        return (w * batch["x"]).sum()

    return lambda: loss(X, {"x": np.where(KEEP, X, np.nan)})  # born


@bad("arrived in an input")
def array_from_before():
    earlier = jnp.sqrt(X)
    return lambda: earlier * 2  # born


@bad("an input that `scale` closes over")
def closed_over_constant():
    table = np.where(KEEP, X, np.nan)

    @jax.jit
    def scale(x):
        doubled = x * 2
        return doubled * table  # born

    return lambda: scale(X)


@bad("-inf from a constant", "written on purpose", check="inf")
def mask_that_reaches_a_result():
    @jax.jit
    def total(x):
        masked = jnp.where(x > 0, x, -jnp.inf)  # born
        return masked.sum()

    return lambda: total(X)


def beside_a_harmless_one(x):
    root = jnp.sqrt(x)
    logs = jnp.log(3 - x)  # born
    return jnp.where(x > 0, root + logs, 0.0).sum()


@bad("log of -1")
def culprit_beside_a_harmless_nan():
    return lambda: jax.jit(beside_a_harmless_one)(X)


@bad("log of -1")
def eager_culprit_beside_a_harmless_nan():
    return lambda: beside_a_harmless_one(X)


@bad("log of -1")
def culprit_beside_an_unused_nan_in_the_input():
    @jax.jit
    def rows(x, data):
        logs = jnp.log(3 - x)  # born
        return jnp.stack([data, logs]).sum(axis=1)[1]

    return lambda: rows(X, np.where(KEEP, X, np.nan))


@bad("log of -0.5")
def nd_arrays():
    def cell():
        x = nd.array(X)
        logs = nd.log(x)  # born
        logs += 1
        return logs

    return cell


@bad("log of -0.5")
def bound_graph():
    logs = sym.log(sym.var("x"))  # born
    run = (logs * 2).bind(nd.cpu(), x=(3,))
    return lambda: run.forward(x=X)


@bad("sqrt of -0.5")
def jit_turned_off():
    @jax.jit
    def root(x):
        return jnp.sqrt(x)  # born

    return jax.disable_jit()(lambda: root(X))


@harmless
def masked_root():
    return lambda: jax.jit(lambda x: jnp.where(x > 0, jnp.sqrt(x), 0))(X)


@harmless
def masked_root_that_stays_in_a_variable():
    def cell():
        root = jnp.sqrt(X)
        doubled = root * 2
        return root, jnp.where(jnp.isnan(doubled), 0, doubled)

    return cell


@harmless
def eager_attention_mask():
    def cell():
        mask = jnp.where(KEEP, 0.0, -jnp.inf)
        return mask, jax.nn.softmax(X + mask), jnp.argmax(X + mask)

    return cell


@harmless
def mask_from_one_function_for_another():
    def cell():
        passed = jax.jit(lambda keep: jnp.where(keep, 0.0, -jnp.inf))(KEEP)
        closed_over = jnp.full(3, -jnp.inf).at[1].set(0)
        return closed_over, jax.jit(lambda mask: jax.nn.softmax(mask + closed_over))(passed)

    return cell


@harmless
def eager_gradient_through_a_mask():
    def cost(x):
        root = jnp.sqrt(jnp.where(KEEP, x, 1.0))
        return jax.nn.logsumexp(jnp.where(KEEP, root, -jnp.inf))

    return lambda: jax.value_and_grad(cost)(X)


@harmless
def missing_data_that_is_skipped():
    return lambda: jnp.nanmean(jnp.asarray(np.where(KEEP, X, np.nan)) * 2)
