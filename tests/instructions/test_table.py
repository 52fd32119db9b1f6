import random
import re
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding, PartitionSpec

import nbprof
from nbprof._program import saved
from nbprof._program.breakdown import breakdown
from nbprof._program.opcodes import KNOWN
from tests.formats import xspaces
from tests.formats.test_xplane_files import opened
from tests.instructions import programs
from tests.instructions.programs import CALLS, PASSES, ROWS, WIDTH, looped, model, on_line, profiled

COLUMNS = "program kernel op shape file line code scope phase flops bytes device_s estimated"
ROUNDS = 40
ELEMENTS = ROWS * WIDTH


def assert_adds_up(profile):
    ops, kernels, lines = profile.instructions(), profile.kernels(), profile.lines()
    assert len(kernels)
    for column in ("device_s", "flops", "bytes"):
        whole = kernels.groupby(["program", "name"])[column].sum(min_count=1).dropna()
        parts = ops.groupby(["program", "kernel"])[column].sum()
        assert parts[list(whole.index)].tolist() == pytest.approx(whole.tolist())
    by_line = ops.groupby(["file", "line"]).device_s.sum()
    for line in lines[lines.device_s > 0].itertuples():
        assert by_line[line.file, line.line] == pytest.approx(line.device_s)
    assert by_line.sum() == pytest.approx(lines.device_s.sum())


def test_each_op_has_its_line_shape_and_work_over_all_calls():
    ops = profiled().instructions()

    assert list(ops.columns) == COLUMNS.split()
    [product] = on_line(ops, "product").query("op == 'dot'").itertuples()
    assert product.shape == "f32[96,64]"
    assert (product.program, product.scope, product.phase) == ("jit_model", "head", "forward")
    assert product.flops == CALLS * 2 * ELEMENTS * WIDTH
    assert product.bytes == CALLS * 4 * (2 * ELEMENTS + WIDTH**2)
    assert np.isnan(on_line(ops, "order").query("op == 'sort'").flops).all()
    assert ops.device_s.dropna().is_monotonic_decreasing


def test_the_ops_of_a_fusion_keep_their_own_lines_and_are_estimates():
    ops = profiled().instructions()
    [sine] = on_line(ops, "sine").query("op == 'sine'").itertuples()
    fused = ops[ops.kernel == sine.kernel].set_index("op")

    assert fused.code["exponential"].endswith("# gate")
    assert fused.estimated.all()
    assert fused.device_s["sine"] > fused.device_s["multiply"] > 0
    assert fused.flops["sine"] == CALLS * ELEMENTS
    assert fused.bytes.sum() == CALLS * 3 * 4 * ELEMENTS  # Two arrays are read, and one written.


def test_the_ops_of_a_loop_count_every_pass():
    ops = profiled(looped).instructions()

    assert on_line(ops, "mix").flops.sum() == CALLS * PASSES * 2 * ELEMENTS * WIDTH
    assert on_line(ops, "squash").query("op == 'tanh'").flops.sum() == CALLS * PASSES * ELEMENTS
    assert "while" in set(ops.op)


def decided_by_data(x, w):
    def body(state):
        state = jax.lax.cond(state[0] > 1e9, jnp.cos, jnp.sin, state)
        return state + w[0, :8] * 64 + 1  # step

    return jax.lax.while_loop(lambda state: state.sum() < 16, body, x[0, :8])


def gradient(x, w):
    return jax.grad(lambda w: jax.nn.log_softmax(looped(x, w) @ w)[:, 0].sum())(w)


def sampled(x, w):
    return jax.random.normal(jax.random.key(x.astype(int)[0, 0]), x.shape) @ w


@pytest.mark.parametrize("function", [model, looped, decided_by_data, gradient, sampled])
def test_ops_add_up_to_their_kernels_and_their_lines(function):
    assert_adds_up(profiled(function))


def test_work_that_the_data_decide_is_unknown_in_a_loop_that_is_one_kernel():
    module = programs.module_of(decided_by_data, (ROWS, WIDTH), (WIDTH, WIDTH))
    loops = [op for op in module.graph.instructions.values() if op.is_one_kernel]
    if not loops:
        pytest.skip("This XLA compiles no loop into one kernel.")
    ops = breakdown(module, loops[0])

    assert np.isnan([one.flops for one in ops if one.op.opcode == "sine"]).all()
    assert np.nansum([one.share for one in ops]) == pytest.approx(1)
    assert ops[0].op.opcode == "while"


def test_flops_are_those_that_xla_counts():
    def function(x, w):
        return (jnp.maximum(x @ w, 0) @ w * x + x).sum(0)

    compiled = jax.jit(function).lower(*programs.arguments()).compile()
    ops = nbprof.inspect(function)(*programs.arguments()).instructions()

    assert ops.flops.sum() == pytest.approx(compiled.cost_analysis()["flops"], rel=0.02)


def test_an_eager_op_is_on_each_line_that_calls_it():
    x, _ = programs.arguments()
    jnp.sin(x).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        jnp.sin(x)  # once
        for _ in range(2):
            jnp.sin(x)  # twice
    ops = p.instructions("sin")

    assert on_line(ops, "once").flops.tolist() == [ELEMENTS]
    assert on_line(ops, "twice").flops.tolist() == [2 * ELEMENTS]
    assert_adds_up(p)


def test_several_devices_and_several_processes_add_up():
    rows = NamedSharding(Mesh(jax.devices("cpu"), "d"), PartitionSpec("d"))
    x, total = jax.device_put(np.ones((8, 64), "f"), rows), jax.jit(lambda x: jnp.sin(x).sum(0))
    total(x).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        total(x)

    assert p.instructions().query("op == 'sine'").flops.sum() == 8 * 64
    assert "all-reduce" in set(p.instructions().op)
    assert_adds_up(p)
    assert_adds_up(nbprof.merge([profiled(), profiled(shapes=True)]))


def test_what_never_ran_has_its_work_and_no_time():
    ops = nbprof.inspect(model)(*programs.arguments()).instructions()

    assert ops.device_s.isna().all()
    assert (ops.op[0], ops.flops[0]) == ("dot", 2 * ELEMENTS * WIDTH)


def test_a_saved_profile_has_the_same_table(tmp_path):
    profiled(looped).save(path := tmp_path / "p.nbprof")

    assert nbprof.load(path).instructions().equals(profiled(looped).instructions())


def test_a_file_from_before_graphs_were_saved_has_an_empty_table():
    profile = nbprof.load(Path(__file__).parents[1] / "formats" / "version-1.nbprof")

    assert profile.instructions().empty
    assert profile.instructions().dtypes.equals(profiled().instructions().dtypes)
    assert len(profile.kernels().description) == len(profile.kernels())


def test_a_program_is_named_as_for_hlo():
    p = profiled()

    assert p.instructions("model").equals(p.instructions("jit_model"))
    with pytest.raises(nbprof.Error) as of_hlo:
        p.hlo("modle")
    with pytest.raises(nbprof.Error, match=re.escape(str(of_hlo.value))):
        p.instructions("modle")


def test_a_trace_file_has_its_ops_and_its_hlo(tmp_path):
    jitted, given = jax.jit(looped), programs.arguments()
    jitted(*given).block_until_ready()
    with jax.profiler.trace(tmp_path):
        for _ in range(CALLS):
            jitted(*given).block_until_ready()
    nbprof.load(tmp_path).save(path := tmp_path / "p.nbprof")
    p = nbprof.load(path)

    assert (
        p.instructions().query("op == 'dot'").flops.sum() == CALLS * PASSES * 2 * ELEMENTS * WIDTH
    )
    assert p._trace.launches.runs.tolist() == [CALLS]
    assert_adds_up(p)
    # Up to its operands, each line is as XLA prints it.
    heads = re.compile(r"%\S+ = \S+ [a-z-]+\(")
    assert set(heads.findall(p.hlo("looped"))) == set(heads.findall(profiled(looped).hlo("looped")))


def test_a_gpus_kernels_are_ops_with_or_without_their_hlo():
    text, proto = xspaces.hlo_proto(jnp.sort, jnp.ones(8))
    whole = opened(xspaces.gpu(proto, re.search(r"%(sort[\w.]*) = \S+ sort\(", text)[1]))
    damaged = opened(xspaces.gpu(proto[: len(proto) // 2]))

    assert "sort f32[8]" in set(whole.kernels().description)
    assert_adds_up(whole)
    assert damaged.instructions().empty
    assert "left out" not in repr(damaged)


@pytest.mark.parametrize(("function", "opcode"), [(model, "sine"), (looped, "tanh")])
def test_an_unknown_opcode_is_shown_as_unknown_and_costs_nothing_else(function, opcode, tmp_path):
    before = profiled(function)
    p = programs.with_opcode(before, opcode, "frobnicate")
    ops = p.instructions()

    assert list(ops.op).count("unknown (frobnicate)") == 1
    assert len(ops) == len(before.instructions())
    assert ops.device_s.sum() == pytest.approx(before.kernels().device_s.sum())
    assert any("unknown op frobnicate" in text for text in p.kernels().description)
    p.save(tmp_path / "report.html")
    assert "nbprof failed" not in repr(p) + (tmp_path / "report.html").read_text()


def test_the_work_of_an_unknown_opcode_is_unknown():
    inspected = nbprof.inspect(model)(*programs.arguments())
    [program] = saved.programs(programs.with_opcode(inspected, "sine", "frobnicate")._trace)
    module = program.module
    ops = [
        one
        for name in program.kernels
        for one in breakdown(module, module.graph.instructions[name])
    ]

    assert {one.op.opcode for one in ops if np.isnan(one.flops)} == {"frobnicate", "sort"}


def test_a_damaged_graph_costs_neither_the_tables_nor_the_report():
    whole, rng = profiled(gradient), random.Random(0)

    def damage(module):
        ops = programs.ops_of(module)
        for op in rng.sample(ops, 3):
            other = rng.choice(ops)
            match rng.randrange(5):
                case 0:
                    op.opcode = rng.choice(sorted(KNOWN))
                case 1:
                    op.operand_ids[:] = [other.id] * rng.randrange(2)
                case 2:
                    op.called_ids[:] = [rng.choice(module.computations).id] * rng.randrange(2)
                case 3:
                    op.shape = other.shape
                case 4:
                    op.metadata.stack_frame_id = rng.randrange(1000)

    for _ in range(ROUNDS):
        p = programs.edited(whole, damage)
        assert p.kernels().device_s.equals(whole.kernels().device_s)
        ops = p.instructions()
        assert ops.empty or ops.device_s.sum() == pytest.approx(p.kernels().device_s.sum())
        assert "instructions are left out" not in repr(p)


def model_in_a_loop(x, w):
    """It has a loop, a scope and a fusion in every XLA."""
    return jax.lax.fori_loop(0, 3, lambda _, x: programs.model(x, w), x)


@pytest.mark.parametrize(
    "damage",
    [
        lambda module: setattr(module.index.frames[-1], "parent", 9999),
        lambda module: setattr(module.index.frames[-1], "location", 0),
        lambda module: setattr(module.index.locations[-1], "file", 9999),
        lambda module: [op.ClearField("called_ids") for op in programs.ops_of(module)],
        lambda module: [setattr(op, "parameter_number", 99) for op in programs.ops_of(module)],
    ],
)
def test_a_graph_whose_parts_do_not_fit_is_like_none(damage):
    p = programs.edited(whole := profiled(model_in_a_loop), damage)

    assert p.instructions().empty
    assert p.loops().empty
    assert p.scopes().equals(programs.edited(whole, lambda module: module.Clear()).scopes())
    assert "left out" not in repr(p)


def test_an_inspection_with_a_damaged_graph_keeps_its_lines():
    whole = nbprof.inspect(model)(*programs.arguments())
    p = programs.edited(whole, lambda module: module.ClearField("computations"))

    assert set(p.lines().code) & set(whole.lines().code)
    assert p.lines().flops.isna().all()
    assert p.memory(by="buffer").empty
    assert "not run" in repr(p)
    with pytest.raises(nbprof.Error, match="damaged"):
        p.memory()


def test_the_text_says_what_the_costliest_kernels_do_and_hold():
    def function(x):
        waves = jnp.sin(x)
        return waves * jnp.exp(x)

    text = " ".join(repr(nbprof.inspect(function)(jnp.ones((ROWS, WIDTH)))).split())

    assert re.search(r"18 kFLOP 49 kB 1 (sin \+ exp|exp \+ sin) f32\[96,64\] \+ multiply · ", text)
    assert re.search(r"holds 3 ops. Their estimated shares: sine f32\[96,64\] \d+%", text)
    assert re.search(r"They come from test_table.py:\d+, test_table.py:\d+\.", text)


def test_an_op_too_small_for_a_share_has_an_unknown_time_and_not_none():
    def function(x, w):
        scale = w[0, 0] + 1  # tiny
        return jnp.tan(x) * scale  # large

    p = profiled(function)
    ops = p.instructions()

    assert on_line(ops, "tiny").device_s.isna().tolist() == [True, True]
    assert (on_line(ops, "large").device_s > 0).all()
    assert_adds_up(p)
