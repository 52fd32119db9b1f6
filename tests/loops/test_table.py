import dataclasses
import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import nbprof
from nbprof._analysis.loops.runs import loop_runs
from tests.helpers import COPIES_WHAT_WAS_READ, ROOT, jax_is_before, needs_jax
from tests.instructions import programs
from tests.loops.programs import decode, doubling, one, recurrence

COLUMNS = "program file line code passes pass_s device_s copied_bytes estimated".split()  # noqa: SIM905
CACHE, QUERY = np.ones((4096, 64), np.float32), np.ones(64, np.float32)
ROWS = np.full((6, 4), 0.25, np.float32)


def profiled(function, *args, calls=1, **options):
    with nbprof.profile(**{"kernels": "all"} | options) as profile:
        results = [jax.block_until_ready(function(*args)) for _ in range(calls)]
    return profile, results[-1]


def nested(rows):
    def outer(total, row):
        total = lax.fori_loop(0, 7, lambda _, x: jnp.sin(x + row), total)  # the inner loop
        return total, None

    return lax.scan(outer, rows[0], rows)[0].sum()  # the outer loop


def test_passes_are_counted_over_all_calls_and_time_adds_up(tmp_path):
    profile, _ = profiled(jax.jit(nested), ROWS, calls=3)
    loops = profile.loops()
    outer, inner = one(loops, "outer loop"), one(loops, "inner loop")
    assert list(loops.columns[: len(COLUMNS)]) == COLUMNS
    assert list(loops.depth) == [0, 1]
    assert (outer.passes, outer.calls, inner.passes, inner.calls) == (18, 3, 18 * 7, 18)
    assert set(loops.kind) == {"user"}
    assert 0 < inner.device_s <= outer.device_s <= profile.kernels().device_s.sum() + 1e-12
    assert outer.pass_s == pytest.approx(outer.device_s / 18)
    profile.save(path := tmp_path / "saved.nbprof")
    assert nbprof.load(path).loops().equals(loops)
    merged = nbprof.merge([profile, nbprof.load(path)]).loops()
    assert list(merged.passes) == list(loops.passes)


def test_a_gradient_has_a_loop_for_each_direction():
    loops = nbprof.inspect(jax.grad(nested))(ROWS).loops()
    found = {(row.phase, row.depth, row.passes) for row in loops.itertuples()}
    assert found == {(phase, *x) for phase in ("forward", "backward") for x in [(0, 6), (1, 42)]}
    assert loops.device_s.isna().all()
    assert loops.pass_s.isna().all()


def test_batches_and_unrolling_make_fewer_passes():
    def function(x):
        x = lax.map(jnp.sin, x, batch_size=4)  # in batches
        return lax.scan(lambda c, r: (jnp.cos(c + r), c), x[0], x, unroll=3)  # unrolled

    loops = nbprof.inspect(jax.vmap(function))(jnp.ones((5, 24, 2))).loops()
    assert (one(loops, "in batches").passes, one(loops, "unrolled").passes) == (6, 8)
    assert set(loops.kind) == {"user"}


@pytest.mark.parametrize("start", [[1.0], [600.0], [2000.0], [500.0, 2.0, 64.0]])
def test_passes_that_the_data_decide_match_a_counter(start):
    x = np.array(start, np.float32)[:, None]
    profile, (_, counts) = profiled(jax.jit(jax.vmap(doubling)), x, calls=2, split=True)
    assert one(profile.loops(), "# doubling").passes == 2 * max(counts)


def test_passes_that_nobody_counted_are_unknown():
    profile, _ = profiled(jax.jit(doubling), ROWS[0])
    row = one(profile.loops(), "# doubling")
    assert row.one_kernel
    assert row.device_s > 0
    assert math.isnan(row.passes)
    assert math.isnan(row.pass_s)
    assert math.isnan(nbprof.inspect(doubling)(ROWS[0]).loops().passes[0])


def test_loops_in_loops_and_branches_match_their_counters():
    def step(counts, start):
        def taken():
            return lax.fori_loop(0, 5, lambda _, x: jnp.sin(x), start)  # in a branch

        def never():
            return lax.fori_loop(0, 9, lambda _, x: jnp.cos(x), start)  # never taken

        y = lax.switch((start[0] > 10) + 2 * (start[0] < 0), [lambda: start, taken, never])
        return counts + doubling(start)[1], y

    starts = np.array([[1.0], [40.0], [300.0], [3.0]], np.float32)
    profile, (count, _) = profiled(jax.jit(lambda x: lax.scan(step, 0, x)), starts, split=True)
    loops = profile.loops()
    assert one(loops, "# doubling").passes == count == 26
    assert one(loops, "in a branch").passes == 10
    assert tuple(one(loops, "never taken")[["passes", "device_s"]]) == (0, 0)


def test_passes_are_those_of_one_device():
    mesh = jax.make_mesh((4,), ("rows",), (jax.sharding.AxisType.Auto,))
    rows = jax.sharding.PartitionSpec("rows")
    run = recurrence()
    function = jax.shard_map(
        lambda x: run(doubling(x)[0]), mesh=mesh, in_specs=rows, out_specs=rows, check_vma=False
    )
    loops = profiled(jax.jit(function), np.ones(8, np.float32), calls=2, split=True)[0].loops()
    assert one(loops, "# doubling").passes == 2 * 10
    assert one(loops, "small loop").passes == 2 * 40


def test_an_eager_loop_is_one_row_however_often_it_compiles():
    def eager():
        return lax.scan(lambda c, r: (jnp.sin(c + r), None), ROWS[0], ROWS)  # eager

    row = one(profiled(eager, calls=3)[0].loops(), "# eager")
    assert (row.passes, row.calls, row.kind) == (18, 3, "user")


def test_jaxs_own_loops_are_told_from_the_users():
    @jax.jit
    def helper(x):
        return lax.map(jnp.sin, x)  # mine

    def function(key, x):
        bits = jax.random.bits(key, 4)  # the bits
        places = jnp.searchsorted(x[0], x[1])  # the search
        return bits, places, helper(x)

    loops = nbprof.inspect(function)(jax.random.key(0), jnp.ones((6, 50))).loops()
    found = [tuple(one(loops, code)[["kind", "function"]]) for code in ("the bits", "the search")]
    assert found == [("jax", "random bits"), ("jax", "searchsorted")]
    assert one(loops, "# mine").kind == "user"


def test_a_loop_that_xla_made_of_an_op_is_named_after_it():
    def function(x):
        return lax.linalg.triangular_solve(x, x)  # the solve

    row = one(nbprof.inspect(function)(jnp.ones((4, 4), jnp.bfloat16)).loops(), "the solve")
    assert (row.kind, row.function) == ("xla", "triangular_solve")


@needs_jax("0.8", "older ones copy both")
@COPIES_WHAT_WAS_READ
def test_a_cache_is_copied_only_if_its_old_value_is_read():
    copying, in_place = (
        profiled(jax.jit(functools.partial(decode, reads_old=reads)), CACHE, QUERY)[0]
        for reads in (True, False)
    )
    assert one(in_place.loops(), "the decoding").copied_bytes <= QUERY.nbytes
    kernels = copying.kernels()
    seen = kernels[kernels.name.str.startswith("copy") & (kernels.calls == 12)]
    copied = one(copying.loops(), "the decoding").copied_bytes
    assert copied >= CACHE.nbytes
    assert copied == pytest.approx(seen.bytes.sum() / 2 / 12, abs=8)  # Each reads and writes.

    [run] = loop_runs(copying._trace)
    copy, program = run.copies[0], run.calls.program
    [source] = program.module.sources.of_kernel(copy.update)
    assert (copy.argument, copy.bytes, copy.transposes) == ("cache", CACHE.nbytes, False)
    assert run.loop.op.shape.parts[copy.carry].dimensions == CACHE.shape
    assert "the write" in copying._trace.location(program.line(source.stack)).code
    assert "copy of the carry `cache`, f32[4096,64]" in str(
        nbprof.inspect(functools.partial(decode, reads_old=True))(CACHE, QUERY)
    )


def test_a_pass_includes_the_copies_of_the_loops_inside_it():
    def function(cache, query):
        def again(_, state):
            return decode(*state, reads_old=True)

        return lax.fori_loop(0, 3, again, (cache, query))  # around

    loops = nbprof.inspect(function)(CACHE, QUERY).loops()
    inner = one(loops, "the decoding").copied_bytes
    assert 12 * inner <= one(loops, "# around").copied_bytes < 14 * inner


def test_a_trace_file_has_loops(tmp_path):
    function = jax.jit(functools.partial(decode, reads_old=True))
    jax.block_until_ready(function(CACHE, QUERY))
    with jax.profiler.trace(tmp_path):
        for _ in range(2):
            jax.block_until_ready(function(CACHE, QUERY))
    [path] = tmp_path.rglob("*.xplane.pb")
    [row] = nbprof.load(path).loops().itertuples()
    assert (row.passes, row.calls, row.kind) == (24, 2, "user")
    assert row.file.endswith("programs.py")
    assert row.pass_s > 0
    assert (row.copied_bytes >= CACHE.nbytes) == jax_is_before("0.12.2")


def test_the_loops_of_a_sampler_are_the_librarys_and_match_its_count():
    hmc = pytest.importorskip("numpyro.infer.hmc").hmc
    start, sample = hmc(lambda w: (w**2).sum() / 2, algo="NUTS")
    state = start(np.ones(2, np.float32), 0, step_size=0.3, adapt_step_size=False)
    profile, state = profiled(jax.jit(sample), state, split=True)
    loops = profile.loops()
    [row] = loops[loops.function == "_iterative_build_subtree"].itertuples()
    assert (row.kind, row.depth, row.passes) == ("library", 1, state.num_steps)
    assert row.file.endswith("test_table.py")


def test_with_no_loop_or_no_graph_the_table_is_empty():
    [old, *_] = sorted((ROOT / "tests").rglob("*.nbprof"))
    for profile in (profiled(jnp.sin, ROWS)[0], nbprof.load(old)):
        assert profile.loops().empty
        assert set(COLUMNS) <= set(profile.loops().columns)
        assert "Loops" not in str(profile)


def test_windows_count_the_passes_of_a_long_loop_by_their_time(recorded):
    def live():
        @jax.jit
        def function(m, passes):
            return lax.fori_loop(0, passes, lambda _, x: jnp.tanh(x @ m), m)  # long

        m = jnp.eye(256)
        function(m, 1).block_until_ready()
        with nbprof.profile():
            function(m, 3000).block_until_ready()

    profile = recorded(live)
    row = one(profile.loops(), "# long")
    assert row.estimated
    assert row.passes == pytest.approx(3000, rel=0.3)
    assert "Loops: ~" in str(profile)


@pytest.mark.parametrize(("scaled_ns", "is_estimated"), [(1, False), (1e6, True)])
def test_a_loop_is_estimated_if_a_real_part_of_its_time_is(scaled_ns, is_estimated):
    trace = programs.profiled(programs.looped)._trace
    [run] = loop_runs(trace)
    site, *_ = (site for op in run.loop.work for site in run.calls.sites(op))
    scaled = np.arange(len(trace.sites)) == site
    sites = dataclasses.replace(
        trace.sites, scaled=scaled, device_ns=np.where(scaled, scaled_ns, 1e3)
    )

    [run] = loop_runs(dataclasses.replace(trace, sites=sites))
    assert run.is_time_estimated == is_estimated


def test_the_text_has_one_row_for_a_kernel_that_two_lines_share():
    def body(_, x):
        y = jnp.sin(x)
        return jnp.cos(y)

    function = jax.jit(lambda x: lax.fori_loop(0, 5, body, x))
    text = str(nbprof.inspect(function)(jax.ShapeDtypeStruct((1000, 1000), jnp.float32)))
    _, _, _, row = text.partition("Loops: ")[2].partition("\n\n")[0].splitlines()
    assert "(2 lines)" in row
    assert "100%" in row
