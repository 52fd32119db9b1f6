"""`scopes()` and its text, for known traces, eager models and other tools' files."""

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from tests.formats import samples
from tests.layers import traces
from tests.layers.test_compiled import Net
from tests.views.traces import training

COLUMNS = ["scope", "depth", "calls", "device_s", "flops"]


def test_each_row_has_all_beneath_it_and_the_largest_come_first():
    table = traces.model().scopes()
    rows = table.set_index("scope")

    assert table.columns[:5].tolist() == COLUMNS
    assert table.scope[:3].tolist() == ["GPT", "GPT/layer_0", "GPT/layer_0/mlp"]
    assert table.depth[:3].tolist() == [0, 1, 2]
    figures = rows.loc["GPT", ["calls", "device_s", "flops", "forward_s", "backward_s"]]
    assert figures.tolist() == pytest.approx([1, 0.9, 9e8, 0.26, 0.64])
    assert (table.scope.iloc[-1], table.device_s.iloc[-1]) == ("", pytest.approx(0.1))
    assert not table.estimated.any()


def test_the_text_folds_numbered_layers_and_keeps_the_phases_apart():
    lines = [" ".join(line.split()) for line in repr(traces.model()).splitlines()]

    assert "Layers: 90% of the kernels' time lies in layers and named scopes." in lines
    assert "840 ms 84% 240 ms 600 ms layer_0…10 In[1]:3 x = mlp(x)" in lines
    assert "300 ms 30% 60.0 ms 240 ms attn In[1]:2 x = attention(x)" in lines


def test_a_profile_with_no_scopes_has_an_empty_table_and_no_text():
    p = training()

    assert p.scopes().empty
    assert p.scopes().columns[:5].tolist() == COLUMNS
    assert "Layers" not in repr(p)


def test_a_merged_profile_has_the_means():
    merged = nbprof.merge([traces.model(), traces.model()])

    assert merged.scopes().device_s.tolist() == pytest.approx(traces.model().scopes().device_s)


def test_an_eager_model_counts_its_calls_inside_the_spans_around_it():
    x = jnp.ones((4, 4))
    with nbprof.profile(kernels="off") as p, nbprof.span("eval"):
        for _ in range(3):
            Net()(x)
    rows = p.scopes().set_index("scope")

    assert rows.calls["eval/Net/Scale(first)"] == 3 * 2
    assert rows.calls["eval/Net/Twice(second)"] == 3 * 3
    assert rows.calls["eval"] == p.ops().calls.sum()
    assert rows.host_s["eval"] == pytest.approx(p.ops().host_s.sum())
    assert rows[["device_s", "flops", "forward_s"]].isna().all().all()
    assert set(p.ops(by="scope").scope) <= set(rows.index)


def test_a_kernel_that_fuses_two_layers_is_shared_and_marked(tmp_path):
    @jax.jit
    def step(x):
        with jax.named_scope("cheap"):
            x = x + 1
        with jax.named_scope("costly"):
            return jnp.sin(jnp.exp(x))

    x = np.ones(100_000, np.float32)
    step(x).block_until_ready()
    with nbprof.profile(kernels="all") as p, nbprof.span("run"):
        step(x).block_until_ready()
    p.save(tmp_path / "run.nbprof")

    for one in (p, nbprof.load(tmp_path / "run.nbprof")):
        rows, ops = one.scopes().set_index("scope"), one.instructions()
        assert len(one.kernels()) == 1
        assert rows.device_s["run"] == pytest.approx(one.kernels().device_s[0])
        assert 0 < rows.device_s["run/cheap"] < rows.device_s["run/costly"]
        assert rows.estimated["run/cheap"]
        assert rows.flops["run/cheap"] == 100_000
        costly = ops[ops.scope == "run/costly"].device_s.sum()
        assert rows.device_s["run/costly"] == pytest.approx(costly)


def test_a_trace_of_pytorch_has_its_modules(tmp_path):
    p = samples.loaded(tmp_path, samples.TORCH)
    table = p.scopes()

    assert table[table.depth == 0].device_s.sum() == pytest.approx(p.kernels().device_s.sum())
    assert set(p.kernels().scope) - {""}
    assert set(p.kernels().scope) <= set(table.scope)
    assert table.flops.isna().all()


def test_the_scopes_that_jax_opens_by_itself_are_no_layers():
    def function(x):
        x = jax.vmap(lambda row: jax.lax.while_loop(lambda c: c.sum() < 5, jnp.exp, row))(x)
        with jax.named_scope("mine"):
            return jax.lax.platform_dependent(jnp.einsum("ij,jk", x, x), default=jnp.tanh)

    assert list(nbprof.inspect(function)(np.ones((8, 8), np.float32)).scopes().scope) == [
        "mine",
        "",
    ]


@pytest.mark.parametrize("wrap", [jax.jit, lambda function: function], ids=["jitted", "eager"])
def test_a_grad_outside_jit_has_a_backward_pass(wrap):
    def cell(state, _):
        with jax.named_scope("cell"):
            return jnp.tanh(state @ weights), None

    weights = jnp.ones((32, 32))
    gradient = jax.grad(wrap(lambda x: jax.lax.scan(cell, x, length=3)[0].sum()))
    with nbprof.profile(kernels="all") as p:
        jax.block_until_ready(gradient(weights))
    products = p.instructions().query("op == 'dot'")
    row = p.scopes().set_index("scope").loc["cell"]

    assert sorted(p.loops().phase) == sorted(products.phase) == ["backward", "forward"]
    assert {"backward", "forward"} <= set(p.kernels().phase)
    assert min(row.forward_s, row.backward_s) > 0
    assert row.forward_s + row.backward_s == pytest.approx(row.device_s)


def test_an_eager_checkpoint_is_a_phase_and_no_layer():
    layer = jax.checkpoint(jax.named_scope("layer")(lambda x: jnp.tanh(x @ x)))
    x = jnp.ones((32, 32))
    with nbprof.profile(kernels="all") as p:
        jax.block_until_ready(jax.grad(lambda x: layer(x).sum())(x))
    rows = p.scopes().set_index("scope")

    assert list(rows.index) == ["layer", ""]
    assert (rows.loc["layer", ["forward_s", "backward_s", "recomputed_s"]] > 0).all()
