"""Each call belongs to its own line, although JAX lowers an op once for all its calls."""

import random
import re
import runpy

import jax
import jax.numpy as jnp
import pytest
from jax import lax
from jax.experimental.ode import odeint

from nbprof._program.module import Module
from nbprof._program.traced import has_callers_metadata
from tests.helpers import jax_is_before, needs_jax
from tests.lines.programs import mark, origins, serialized, shares

KEY = jax.random.PRNGKey(0)
OPS = [
    "key = jax.random.split(key)[0]",
    "x = x + jax.random.normal(key, x.shape)",
    "key = jax.random.fold_in(key, 3); x = x * jax.random.uniform(key, x.shape)",
    "x = jnp.cumsum(x)",
    "x = jnp.where(x > 0, jax.nn.softplus(x), jax.nn.relu(x))",
    "x = jax.scipy.special.erfinv(jnp.tanh(x))",
]
CALLS = [
    "key, x = F(key, x)",
    "key, x = jitted_F(key, x)",
    "key, x = jax.checkpoint(F)(key, x)",
    "key, x = lax.scan(body_F, (key, x), None, 3)[0]",
    "key, x = lax.cond(x[0] > 0, F, lambda *given: given, key, x)",
    "x = jax.vmap(F, (None, 0))(key, jnp.stack([x, -x]))[1][0]",
]


def random_source(rng):
    """Each statement lies in a scope that is named after its line, which JAX records by itself."""
    lines = ["import jax, jax.numpy as jnp", "from jax import lax"]

    def add(statement):
        lines.append(f"    with jax.named_scope('L{len(lines) + 1}'): {statement}")

    for number in range(3):
        lines.append(f"def f{number}(key, x):")
        for _ in range(3):
            is_call = number and rng.random() < 0.6
            add(
                rng.choice(CALLS if is_call else OPS).replace("F", f"f{rng.randrange(number or 1)}")
            )
        lines += ["    return key, x", f"jitted_f{number} = jax.jit(f{number})"]
        lines.append(f"def body_f{number}(carry, _):")
        add(f"return f{number}(*carry), None")
    return "\n".join(lines)


@pytest.mark.parametrize("seed", [0, 2, 15, 19])
def test_each_op_of_a_random_program_has_the_stack_that_wrote_it(seed, tmp_path):
    (path := tmp_path / "program.py").write_text(random_source(random.Random(seed)))
    function = runpy.run_path(str(path))["f2"]
    differentiated = jax.value_and_grad(lambda key, x: function(key, x)[1].sum(), 1)
    module = Module(serialized(differentiated if seed % 2 else function, KEY, (40,)))
    checked = inferred = 0
    for op in module.graph.instructions.values():
        written = list(dict.fromkeys(map(int, re.findall(r"L(\d+)", op.full_op_name))))
        is_whole = op.full_op_name.startswith("jit(") and ";" not in op.full_op_name
        if written and is_whole and op.opcode != "constant" and not has_callers_metadata(op):
            [source] = module.sources.own(op)
            if source.is_inferred and jax_is_before("0.8"):  # Its stacks may be of another call.
                inferred += 1
                continue
            lines = [line for file, line, _ in source.stack if file == str(path)]
            # JAX's own stacks lack a call that differentiation has taken an op out of.
            expected = [line for line in written if line in lines or not seed % 2]
            assert list(dict.fromkeys(lines)) == expected, op.full_op_name
            assert (lines[-1], source.is_inferred) == (written[-1], False)
            checked += 1
    assert checked > max(50, 3 * inferred)


def twice(key, w):
    key, once = jax.random.split(key)  # once

    def body(carry, _):
        key, often = jax.random.split(carry[0])  # often
        return (key, jnp.tanh(carry[1] @ w) + often[0]), None

    return lax.scan(body, (key, w + once[0]), None, 50)[0]


@pytest.mark.parametrize(
    "has_jaxpr",
    [True, pytest.param(False, marks=needs_jax("0.8", "older ones write only the first call"))],
)
def test_a_call_in_a_loop_does_not_go_to_the_first_call(has_jaxpr):
    jax.clear_caches()
    module = Module(serialized(twice, KEY, (64, 64), has_jaxpr=has_jaxpr))
    places, found = module.loops.places, {"once": [], "often": []}
    for name, place in places.items():
        origin = module.origin(name)
        if origin.operation == "while" and mark(origin.stack) in found:
            found[mark(origin.stack)].append((place.repeats, origin.borrowed))
    assert found == {"once": [(1, not has_jaxpr)], "often": [(50, not has_jaxpr)]}


def test_a_call_does_not_go_to_a_line_of_another_program():
    def earlier(key):
        return jax.random.split(key, 7)  # earlier

    def later(key):
        return jax.random.split(key, 7)  # later

    origins(earlier, KEY)
    assert {line for one in origins(later, KEY) for line in shares(one)} == {"later"}


def test_a_function_that_was_first_traced_in_a_backward_rule_goes_to_its_later_caller():
    helper = jax.jit(jnp.sort)
    ours = jax.jit(lambda x: jnp.sort(x * 2))  # ours
    rule = jax.custom_vjp(jnp.sin)
    rule.defvjp(lambda x: (jnp.sin(x), x), lambda x, g: (helper(ours(g * x)),))

    def earlier(x):
        return rule(x).sum()  # earlier

    def later(x):
        return helper(ours(x) + 1)  # later

    origins(jax.grad(earlier), (123,))
    sorts = [mark(one.stack) for one in origins(later, (123,)) if one.operation == "sort"]
    assert sorts in (["later", "later"], ["ours", "later"])  # JAX 0.10 keeps the inner line.


def test_a_jitted_function_of_one_op_keeps_its_line_in_both_phases():
    @jax.jit
    def layer(x, w):
        return x @ w  # layer

    def loss(x, w):
        return jnp.sort(layer(x, w))[0].sum()

    found = origins(jax.grad(loss, (0, 1)), (64, 64), (64, 64))
    products = {(mark(one.stack), one.phase) for one in found if one.operation == "dot"}
    assert products == {("layer", "forward"), ("layer", "backward")}


def test_code_that_one_of_jaxs_own_jitted_functions_calls_keeps_its_lines():
    def slope(y, t):
        return jnp.sort(y) * t  # slope

    found = origins(lambda y: odeint(slope, y, jnp.arange(3.0)), (5000,))
    assert "slope" in {line for one in found for line in shares(one)}


@pytest.mark.parametrize("has_jaxpr", [True, False])
def test_a_program_for_several_devices_has_the_lines_of_one_for_a_single_device(has_jaxpr):
    def layer(x, w):
        return jnp.sort(x @ w)  # layer

    def model(x, w):
        x = jnp.tanh(x)  # squashes
        x = layer(x, w)  # first
        x = lax.top_k(x, 32)[0]  # chooses
        return layer(x, w[:32]).sum(0)  # second

    def lines(sharding):
        x = jax.ShapeDtypeStruct((64, 64), jnp.float32, sharding=sharding)
        module = Module(serialized(model, x, (64, 64), has_jaxpr=has_jaxpr))
        heavy = [op for op in module.graph.instructions.values() if op.opcode in ("dot", "tanh")]
        stacks = [module.sources.own(op)[0].stack for op in heavy]
        return sorted((mark(stack), mark(stack[:-1]) if has_jaxpr else "") for stack in stacks)

    rows = jax.NamedSharding(jax.sharding.Mesh(jax.devices(), "d"), jax.P("d"))
    assert lines(rows) == lines(None)
    assert [inner for inner, _ in lines(rows)] == ["layer", "layer", "squashes"]
