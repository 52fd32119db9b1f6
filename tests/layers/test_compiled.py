"""The layers of compiled models, checked against the FLOPs that their products must have."""

import jax
import jax.numpy as jnp
import pytest
from flax import nnx

import nbprof
from nbprof._program.module import Module
from tests.layers import models
from tests.lines.programs import serialized

SIZES = models.Sizes(tokens=128, width=256, hidden=1024, blocks=2, words=512)
NAMES = {
    models.linen: ("attn/qkv", "MLP_0/Dense_1", "MLP_0/Dense_0", "GPT/head"),
    models.with_nnx: ("Linear(qkv)", "MLP/Linear(up)", "MLP/Linear(down)", "GPT/Linear(head)"),
    models.with_equinox: tuple(f"eqx.nn.Linear({name})" for name in ("qkv", "up", "down", "head")),
}
X = jax.ShapeDtypeStruct((8, 8), jnp.float32)


def scopes(function, *args):
    return set(nbprof.inspect(function)(*args).scopes().scope) - {""}


@pytest.mark.parametrize(("remat", "scan"), [(False, False), (True, False), (True, True)])
@pytest.mark.parametrize("make", NAMES)
def test_each_layer_of_a_transformer_has_the_flops_of_its_products(make, remat, scan):
    step, weights, x = make(SIZES, remat=remat, scan=scan)
    p = nbprof.inspect(step)(weights, x)
    table = p.scopes()
    tokens, width, hidden, blocks, words = SIZES

    def flops(end):
        return table[table.scope.str.endswith(end)].flops.sum()

    # Each product has two more in the backward pass. Some XLAs keep a block that remat repeats.
    kernels = p.kernels()
    products = kernels[(kernels.phase == "recomputed") & (kernels.flops > 4 * tokens**2 * width)]
    again = blocks * remat if scan else len(products) // 2
    each = 2 * tokens * width
    expected = [
        each * 3 * width * (3 * blocks + again),
        each * hidden * (3 * blocks + again),
        each * hidden * 3 * blocks,
        each * words * 3,
    ]
    assert bool(again) == remat
    assert list(map(flops, NAMES[make])) == pytest.approx(expected, rel=0.02)
    assert table[table.depth == 0].scope.tolist() == ["GPT", ""]
    assert table[table.depth == 0].flops.sum() == pytest.approx(p.kernels().flops.sum())
    assert table[table.depth == 1].flops.sum() == pytest.approx(flops("GPT"), rel=0.01)
    assert table.device_s.isna().all()
    ops = p.instructions()
    for row in table[table.scope != ""].itertuples():
        inside = (ops.scope + "/").str.startswith(row.scope + "/")
        assert row.flops == pytest.approx(ops[inside].flops.sum(), rel=0.01, abs=1e5)
    assert {scope for scope in p.kernels().scope if "+" not in scope} <= set(table.scope)
    if not scan:
        named = "layer_0…1" if make is models.linen else "Block \N{MULTIPLICATION SIGN}2"
        assert named in repr(p)


class Scale:
    def __call__(self, x):
        return jnp.sin(x @ x)


class Twice(Scale):
    def __call__(self, x):
        return jnp.cos(super().__call__(x))


class Net:
    first, second, listed = Scale(), Twice(), (Scale(), Scale())

    def __call__(self, x):
        x = self.second(jnp.tanh(self.first(x)))
        return self.listed[1](jax.vmap(self.listed[0])(x[None]))


def test_plain_classes_are_told_apart_by_the_attributes_that_hold_them():
    assert scopes(lambda x: Net()(x), X) == {
        *("Net", "Net/Scale(first)", "Net/Twice(second)"),
        *("Net/Scale(listed[0])", "Net/Scale(listed[1])"),
    }


class Stack:
    def __init__(self, is_named):
        self.is_named = is_named

    def __call__(self, x):
        for number in range(3):
            with jax.named_scope(f"layer_{number}" if self.is_named else "any"):
                x = Scale()(x)
        return jnp.exp(x)


def test_a_loop_over_layers_is_one_row_that_says_so_unless_each_pass_is_named():
    summed = nbprof.inspect(lambda x: Stack(False)(x))(X)
    repeats = summed.scopes().set_index("scope").repeats

    assert repeats.dropna().to_dict() == {"Stack": 1, "Stack/any/Scale": 3}
    assert scopes(lambda x: Stack(True)(x), X) == {
        "Stack",
        *(f"Stack/layer_{number}{inner}" for number in range(3) for inner in ("", "/Scale")),
    }


def test_a_scope_around_the_model_goes_before_its_classes():
    def forward(x):
        with nbprof.span("forward"):
            return Net()(x)

    assert {"forward/Net", "forward/Net/Scale(first)"} < scopes(forward, X)


def test_scopes_that_also_hold_other_work_do_not_stand_for_a_class():
    def solve(x):
        for name in ("predict", "correct"):
            with jax.named_scope("loop"), jax.named_scope(name):
                x = Scale()(jnp.exp(x))
        return x

    assert {"loop/predict/Scale", "loop/correct/Scale"} < scopes(solve, X)


def test_the_objects_of_a_librarys_transformations_and_containers_are_no_layers():
    class Model(nnx.Module):
        def __init__(self):
            self.body = nnx.Sequential(nnx.Linear(8, 8, rngs=nnx.Rngs(0)), nnx.relu)

        def __call__(self, x):
            return self.body(x)

    @nnx.jit
    def step(model, x):
        return nnx.grad(lambda model: model(x).sum())(model)

    assert scopes(step, Model(), jnp.ones((8, 8))) == {"Model", "Model/Linear(body)"}


def test_without_the_jaxpr_the_classes_remain_and_the_callers_are_left_out():
    def forward(x):
        return Net()(x)

    class Driver:
        def __call__(self):
            return Module(serialized(forward, X, has_jaxpr=False))

    module = Driver()()
    dots = [op for op in module.graph.instructions.values() if op.opcode == "dot"]
    found = {source.scope for op in dots for source in module.sources.own(op)}

    assert "Net/Scale" in found
    assert all(scope.startswith("Net/") for scope in found)


def test_a_layer_that_two_loops_call_has_the_repeats_of_both():
    class Stage:
        def __call__(self, x):
            return jnp.tanh(x @ x)

    class Translator:
        def __call__(self, x):
            for encoder in [Stage()] * 3:
                x = encoder(x)
            for decoder in [Stage()] * 2:
                x = decoder(x)
            return x.sum()

    rows = nbprof.inspect(jax.grad(Translator()))(jnp.ones((8, 8))).scopes().set_index("scope")

    assert rows.repeats["Translator/Stage"] == 5
