"""The buffers inside programs. Most of these are compiled and never run."""

import base64
import dataclasses
import functools
import itertools
import math
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import NamedSharding, PartitionSpec
from matplotlib.figure import Figure

import nbprof
from nbprof._analysis.buffers.peaks import peaks
from nbprof._program import proto, shapes
from nbprof._program.memory.plan import MemoryPlan
from nbprof._program.module import Module
from nbprof._record.kernels.programs import copy_program
from tests.memory.models import cnn, like, recurrent, train_step, transformer

SQUARE = like(500, 500)
MB = 1_000_000


@functools.cache
def inspected(model, option=""):
    """Return the profile of a training step, and the compiled step."""
    step, given = train_step(model, **{option: True} if option else {})
    return nbprof.inspect(step)(*given), step.lower(*given).compile()


def xla_total(compiled):
    stats = compiled.memory_analysis()
    given = stats.argument_size_in_bytes + stats.output_size_in_bytes
    return given + stats.temp_size_in_bytes - stats.alias_size_in_bytes


def plans(compiled):
    """Return the plan by XLA's assignment, and the one without it, as a GPU's is."""
    data = copy_program(compiled.runtime_executable()).module
    found = MemoryPlan(Module(data)), MemoryPlan(Module(proto.reduced(data)))
    assert [plan.is_assigned for plan in found] == [True, False]
    return found


def assert_agrees(compiled):
    for plan in plans(compiled):
        held = sum(span.bytes for span in plan.at(plan.peak))
        assert held == pytest.approx(xla_total(compiled), rel=0.1)


@pytest.mark.parametrize("option", ["", "remat", "donate"])
@pytest.mark.parametrize("model", [transformer, cnn, recurrent])
def test_the_buffers_add_up_to_the_figure_of_xla(model, option):
    profile, compiled = inspected(model, option)
    table = profile.memory(by="buffer")
    assert table.bytes.sum() == pytest.approx(xla_total(compiled), rel=0.1)
    assert table.bytes.is_monotonic_decreasing
    assert_agrees(compiled)


def branches(x):
    return jax.lax.cond(x[0, 0] > 0, lambda y: jnp.tanh(y @ y) @ y, jnp.sort, jnp.sin(x)).sum(0)


def in_place(x):
    def fill(row, cache):
        return cache.at[row].set(jax.nn.softmax(cache @ cache[row - 1]))

    return jax.lax.fori_loop(1, 400, fill, x)


def library_calls(x):
    return jnp.linalg.solve(x @ x.T, jnp.linalg.cholesky(x + 1)) + jnp.argsort(2 * x, axis=0)


def temporaries_in_results(x):
    return jnp.tanh(jnp.tanh(jnp.tanh(x @ x) @ x) @ x) @ x, x


@pytest.mark.parametrize("donated", [(), (0,)])
@pytest.mark.parametrize("function", [branches, in_place, library_calls, temporaries_in_results])
@pytest.mark.filterwarnings("ignore:Some donated buffers")
def test_other_kinds_of_program_add_up_too(function, donated):
    assert_agrees(jax.jit(function, donate_argnums=donated).lower(SQUARE).compile())


def test_a_buffer_has_the_line_the_layer_and_the_op_that_made_it():
    table = inspected(transformer)[0].memory(by="buffer")
    assert list(table)[:10] == [
        *("program", "file", "line", "code", "op", "shape", "scope", "phase", "bytes"),
        "kept_for_backward",
    ]
    scores = table[(table["shape"] == "f32[8,4,256,256]") & table.kept_for_backward]
    assert scores.code.str.contains("softmax").all()
    assert set(scores.scope) == {"block_0", "block_1"}
    assert "softmax" in set(scores.op)
    assert set(table[table.kept_for_backward].phase) == {"forward"}
    assert {"batch", "params[1]['qkv']"} <= set(table[table.role == "argument"].op)


def test_checkpointing_keeps_only_the_inputs_of_blocks():
    table = inspected(transformer, "remat")[0].memory(by="buffer")
    assert 0 < table[table.kept_for_backward].bytes.sum() <= 3 * 8 * 256 * 64 * 4
    assert table[table.phase == "recomputed"].bytes.sum() > 8 * MB


def test_what_a_scan_stacks_is_on_the_lines_of_its_body():
    for option, least, most in [("", 3, 6), ("remat", 1, 1)]:
        table = inspected(recurrent, option)[0].memory(by="buffer")
        stacks = table[(table["shape"] == "f32[100,64,256]") & (table.role == "temporary")]
        assert least <= len(stacks) <= most
        assert stacks.kept_for_backward.all()
        assert stacks.code.str.match("gate = |state = ").all()


@pytest.mark.parametrize("order", [1, -1])
def test_what_either_branch_keeps_for_backward_is_on_its_line(order):
    def wave(x):
        return jnp.sin(x @ x)

    def loss(x, choices):
        for choice in choices:
            x = jax.lax.cond(choice, *[wave, jnp.negative][::order], x)
        return (x @ x).sum()

    table = nbprof.inspect(jax.grad(loss))(SQUARE, np.ones(4, bool)).memory(by="buffer")
    cosines = table[table.op == "cos"]
    assert len(cosines) >= 3
    assert cosines.kept_for_backward.all()
    assert set(cosines.code) == {"return jnp.sin(x @ x)"}


def test_a_donated_argument_shares_its_memory_with_the_result():
    held = [
        nbprof.inspect(jax.jit(in_place, donate_argnums=donated))(SQUARE).memory(by="buffer")
        for donated in [(), (0,)]
    ]
    assert [table[table.bytes >= MB].role.tolist() for table in held] == [
        ["argument", "result"],
        ["argument"],
    ]
    assert not held[0].kept_for_backward.any()
    assert ".at[row].set" in held[0][held[0].role == "result"].code.item()


def test_a_sharded_program_gives_the_bytes_of_one_device():
    mesh = jax.sharding.Mesh(jax.devices()[:2], ("rows",))
    rows = NamedSharding(mesh, PartitionSpec("rows"))
    x = jax.ShapeDtypeStruct((1000, 500), jnp.float32, sharding=rows)
    p = nbprof.inspect(lambda x: jnp.sort(jnp.sin(x), axis=1) + jnp.cos(x))(x)
    table, devices = p.memory(by="buffer"), p.memory(by="device")
    assert table[table.role == "argument"]["shape"].tolist() == ["f32[500,500]"]
    assert devices.total_peak_bytes.tolist() == [pytest.approx(table.bytes.sum(), rel=0.01)] * 2
    assert p.memory().peak_bytes.sum() == 2 * table.bytes.sum()


def test_an_inspection_has_every_table_the_text_and_the_plot(tmp_path):
    profile, compiled = inspected(transformer)
    profile.save(tmp_path / "step.nbprof")
    loaded = nbprof.load(tmp_path / "step.nbprof")
    assert loaded.memory(by="buffer").equals(profile.memory(by="buffer"))
    assert "softmax" in loaded.memory().code[0]
    assert loaded.memory().live_bytes.isna().all()
    temp_bytes = compiled.memory_analysis().temp_size_in_bytes
    assert loaded.memory(by="program").temp_bytes.tolist() == [temp_bytes]
    text = " ".join(str(loaded).split())
    assert "kept for the backward pass" in text
    assert "Kept by layer: `block_" in text
    ax = loaded.plot("memory", Figure().add_subplot())
    assert ax.get_ylim()[1] == pytest.approx(xla_total(compiled), rel=0.2)


def changed(profile, change=None, **figures):
    """Return a profile whose program has other figures, or a module that `change` has edited."""

    trace, [peak] = profile._trace, peaks(profile._trace)
    columns, strings = {name: np.array([value]) for name, value in figures.items()}, trace.strings
    if change:
        change(module := proto.parse(proto.reduced(peak.program.module.data)))
        columns["module"] = np.array([len(strings)])
        strings = [*strings, base64.b64encode(module.SerializeToString()).decode()]
    programs = dataclasses.replace(trace.programs, **columns)
    return nbprof.Profile(dataclasses.replace(trace, programs=programs, strings=strings))


def test_what_no_buffer_explains_is_said_and_never_scaled_away():
    profile, compiled = inspected(recurrent)
    more = changed(profile, temp_bytes=compiled.memory_analysis().temp_size_in_bytes + 50 * MB)
    assert more.memory(by="buffer").equals(profile.memory(by="buffer"))
    assert "50 MB that no buffer explains" in " ".join(str(more).split())
    less = changed(profile, lambda module: None, temp_bytes=MB)
    assert "Do not rely on the list" in " ".join(str(less).split())


def test_a_program_without_a_schedule_has_no_buffers():
    unordered = changed(inspected(recurrent)[0], lambda module: module.ClearField("schedule"))
    assert unordered.memory(by="buffer").empty
    assert "its buffers are unknown" in " ".join(str(unordered).split())


def test_an_unknown_op_has_a_buffer_like_any_other():
    def rename(module):
        for op in itertools.chain(*(one.instructions for one in module.computations)):
            op.opcode = op.opcode.replace("tanh", "novel")

    profile, compiled = inspected(recurrent)
    table = changed(profile, rename).memory(by="buffer")
    assert table.op.str.contains("unknown op novel").any()
    assert table.bytes.sum() == pytest.approx(xla_total(compiled), rel=0.1)


def test_constants_are_named_apart_from_the_buffers():
    weights = np.random.default_rng(0).random((500, 500), np.float32)
    p = nbprof.inspect(lambda x: jnp.tanh(x @ weights) @ x)(SQUARE)
    [peak] = peaks(p._trace)
    assert abs(peak.unexplained_bytes) < 1000
    if peak.figures.argument_bytes == MB:  # Later releases of JAX pass them as arguments.
        assert "closes over, take 1.0 MB besides" in " ".join(str(p).split())
    else:
        table = p.memory(by="buffer")
        assert set(table[table.role == "argument"].op) == {"closed-over array", "x"}


def test_a_live_profile_needs_no_option_and_numbers_programs_of_one_name():
    @jax.jit
    def lowest(x):
        return jnp.sort(x[:, None] * x[None, :], axis=0)[0]

    small, large = jnp.ones(100), jnp.ones(300)
    with nbprof.profile() as p:
        lowest(small)
        with nbprof.span("wide"):
            lowest(large)
    table = p.memory(by="buffer")
    totals = table.groupby("program").bytes.sum()
    assert totals["jit_lowest"] == pytest.approx(xla_total(lowest.lower(large).compile()), abs=200)
    assert totals["jit_lowest #2"] < totals["jit_lowest"] / 5
    assert (table.scope[0], table["shape"][0]) == ("wide", "f32[300,300]")
    assert "Buffers:" not in str(p)
    both = nbprof.merge([p, nbprof.Profile(dataclasses.replace(p._trace))]).memory(by="buffer")
    assert both.groupby("process").bytes.sum().tolist() == [table.bytes.sum()] * 2


def test_a_trace_file_has_the_assignment_and_so_the_total(tmp_path):
    function, x = jax.jit(temporaries_in_results), jnp.ones((500, 500))
    function(x)
    with jax.profiler.trace(tmp_path):
        jax.block_until_ready(function(x))
    [peak] = peaks(nbprof.load(next(tmp_path.rglob("*.xplane.pb")))._trace)
    assert peak.plan.is_assigned
    assert peak.total_bytes == xla_total(function.lower(x).compile())
    assert peak.is_explained


def test_a_tpu_pads_arrays_to_tiles_and_has_other_memories():
    def stored(space=0):
        layout = {"minor_to_major": [1, 0], "tiles": [{"dimensions": [8, 128]}], "space": space}
        shape = shapes._ShapeProto(type=11, dimensions=[1001, 3], layout=layout)
        return shapes.shape_of(shape.SerializeToString()).stored_bytes

    assert (stored(), stored(space=1)) == (1008 * 128 * 4, 0)


def test_a_file_of_an_earlier_release_has_the_columns_and_no_rows():
    old = nbprof.load(Path(__file__).parents[1] / "formats" / "memory-and-nan-version-1.nbprof")
    table = old.memory(by="buffer")
    assert table.empty
    assert list(table) == list(inspected(recurrent)[0].memory(by="buffer"))
    assert not math.isnan(old.memory(by="device").total_peak_bytes[0])
