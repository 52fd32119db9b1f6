"""Tracing time by line, and ops by function."""

import hashlib
import math
import sys
import time
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pandas as pd
import pytest

import nbprof
from nbprof._analysis.compile_time.builds import builds
from nbprof._analysis.compile_time.trees import size_tree, tracing_tree
from nbprof._model.compiles import TracingTimes
from tests.compiles.programs import LAYERS, PASSES, cold_run, spent_in_numpy
from tests.figures.tables_and_text import check_tables, check_text
from tests.helpers import MEASURES_TIME, busy, row, run_script

x = jnp.ones((4, 4))
TIMED = pytest.mark.skipif(sys.version_info < (3, 12), reason="Python 3.11 only has samples")


@pytest.fixture
def cold(recorded):
    return recorded(cold_run, "a-cold-run-with-slow-tracing")


def longest(p):
    return max(builds(p._trace), key=lambda build: build.total_ns)


def flat(trace, parts, above=()):
    """Return the parts by the names of the functions that lead to them."""
    found = {}
    for part in parts:
        place = trace.location(part.frame)
        name = place.function.rpartition(".")[2] if part.is_function else place.code
        found |= {(*above, name): part, **flat(trace, part.children, (*above, name))}
    return found


def sizes_of(function, *args):
    with nbprof.profile(kernels="off") as p:
        jax.jit(function).lower(*args)
    trace = p._trace
    assert trace.written_ops.operations.sum() == p.compiles().ops.sum()
    return flat(trace, size_tree(trace, longest(p), 0.01))


def test_tracing_time_is_on_the_lines_that_spent_it_and_counts_once(cold):
    assert row(cold, "a table is read").compile_s == pytest.approx(0.25, rel=0.1)
    assert row(cold, "beneath a library").compile_s == pytest.approx(0.12, rel=0.1)
    call, [build] = (
        row(cold, "the first call"),
        cold.compiles().query("name == 'model'").itertuples(),
    )
    assert call.total_s >= build.total_s
    assert call.compile_s == pytest.approx(build.lower_s + build.compile_s, rel=0.1)
    assert not row(cold, "a table is read").estimated
    check_tables(cold)
    check_text(cold)


def test_the_findings_and_their_prices_do_not_depend_on_where_tracing_is_shown(recorded):
    def unrolled(x):
        for _ in range(400):
            x = jnp.sin(x) + 1
        return x

    def live():
        with nbprof.profile(kernels="off"):
            jax.jit(unrolled)(x)

    p = recorded(live, "an-unrolled-loop-with-its-stages")
    [finding] = [one for one in p.findings if one.kind == "slow-compile"]
    assert finding in nbprof.Profile(replace(p._trace, tracing_times=TracingTimes.of(0))).findings
    assert "% in XLA), because" in finding.title
    assert finding.seconds > 0.7 * p.compiles().total_s.sum()


def test_the_note_on_first_compiles_names_the_stage_and_the_line(cold):
    [note] = [note for note in cold.notes if note.startswith("First compiles")]
    assert "The longest is `model`: tracing " in note
    assert f"in `new_model.model` (programs.py:{row(cold, 'a table is read').line})" in note


def test_the_text_opens_the_longest_compile(cold):
    panel = str(cold).partition("Compiles: tracing ")[2].partition("\n\n")[0]
    assert "time.sleep(0.25)" in panel
    assert "x = jnp.sin(x)" in panel
    assert f"softmax ({LAYERS} times)" in panel
    assert f"(about {PASSES} times)" in panel
    assert panel.index("slowest to trace:") < panel.index("time.sleep") < panel.index("most ops:")
    assert len(panel.splitlines()) <= 14


def test_the_text_has_no_part_on_compiles_that_do_not_matter(cold):
    long_run = nbprof.Profile(replace(cold._trace, wall_ns=20 * cold._trace.wall_ns))
    assert "Compiles:" not in str(long_run)


def test_the_tree_of_tracing_goes_through_a_library_to_the_users_function(cold):
    parts = flat(cold._trace, tracing_tree(cold._trace, longest(cold), 0.02))
    [path] = [path for path in parts if path[-1] == "slowly"]
    assert path[0] == "model"
    assert parts[path].amount == pytest.approx(0.12e9, rel=0.1)
    assert parts["model",].amount <= longest(cold).stages_ns["trace"]


def test_a_librarys_line_is_estimated_although_the_users_line_above_it_was_timed(cold):
    p = spent_in_numpy(cold)
    assert not row(p, "np.apply_along_axis").estimated
    lines = p.lines(include="numpy")
    assert set(lines[lines.function == "apply_along_axis"].estimated) == {True}
    assert set(lines[lines.code.str.contains("a table is read")].estimated) == {False}


def test_a_saved_profile_has_the_same_compiles_and_lines(cold, tmp_path):
    cold.save(tmp_path / "cold.nbprof")
    loaded = nbprof.load(tmp_path / "cold.nbprof")
    pd.testing.assert_frame_equal(loaded.compiles(), cold.compiles())
    pd.testing.assert_frame_equal(loaded.lines(), cold.lines())


def test_merged_processes_keep_their_compiles_and_their_traced_lines(cold):
    merged = nbprof.merge([cold, nbprof.Profile(replace(cold._trace))])
    assert merged.compiles().groupby("process").total_s.sum().tolist() == pytest.approx(
        [cold.breakdown()["compile"]] * 2
    )
    assert row(merged, "a table is read").compile_s == pytest.approx(0.25, rel=0.1)
    check_tables(merged)


@pytest.mark.parametrize("ns", [math.nan, -5, 1e18])
def test_a_file_with_impossible_tracing_times_still_adds_up(cold, ns):
    table = cold._trace.tracing_times
    check_tables(
        nbprof.Profile(replace(cold._trace, tracing_times=replace(table, ns=table.ns * ns)))
    )


@MEASURES_TIME
def test_lines_after_a_hot_loop_and_in_inner_functions_get_their_time():
    def body(carry, _):
        busy(0.1)  # in a body
        return carry, None

    def function(x):
        for count in range(500_000):
            count += 1
        time.sleep(0.15)  # after a hot loop
        return jax.lax.scan(body, x, None, length=2)

    with nbprof.profile(kernels="off") as p:
        jax.jit(function)(x)
        time.sleep(0.05)  # afterwards
    assert row(p, "after a hot loop").compile_s == pytest.approx(0.15, rel=0.35)
    assert row(p, "in a body").total_s == pytest.approx(0.1, rel=0.35)
    assert row(p, "afterwards").python_s == pytest.approx(0.05, rel=0.35)


@TIMED
@MEASURES_TIME
def test_a_short_line_that_releases_the_gil_does_not_get_its_neighbours_time():
    def function(x):
        for _ in range(150):
            sum(range(50_000))  # holds the GIL
            hashlib.sha1(b"-" * 4096)  # releases it
        return x

    with nbprof.profile(kernels="off") as p:
        jax.jit(function).trace(x)
    assert row(p, "holds the GIL").compile_s > 2 * row(p, "releases it").compile_s


def test_the_ops_go_to_the_functions_that_wrote_them(cold):
    parts = flat(cold._trace, size_tree(cold._trace, longest(cold), 0.01))
    assert parts["model",].amount == longest(cold).operations
    assert parts["model", "x = jnp.sin(x) * jnp.cos(x)  # unrolled"].amount == 3 * PASSES
    assert parts["model", "x = jnp.sin(x) * jnp.cos(x)  # unrolled"].repeats == PASSES
    assert not parts["model",].repeats
    block = parts["model", "x = block(x)", "block"]
    assert block.copies == LAYERS
    assert parts["model", "x = block(x)"].amount == block.amount + LAYERS


def chain(x, length):
    for _ in range(length):
        x = jax.lax.sin(x)
    return x


def test_the_copies_of_nested_functions_multiply_and_a_scan_writes_its_body_once():
    inner = jax.jit(lambda x: chain(x, 5))

    @jax.jit
    def middle(x):
        return inner(inner(inner(x)))

    def rolled(x):
        return jax.lax.scan(lambda c, _: (chain(c, 7), None), x, None, length=100)[0]

    def unrolled(x):
        return jax.lax.scan(lambda c, _: (chain(c, 7), None), x, None, length=8, unroll=4)[0]

    def model(x):
        return unrolled(rolled(middle(middle(x))))

    parts = sizes_of(model, x)
    assert parts["model", "middle"].copies == 2
    assert parts["model", "middle", "<lambda>"].copies == 6
    assert parts["model", "middle", "<lambda>", "chain"].amount == 30
    assert parts["model", "rolled", "<lambda>", "chain"].amount == 7
    assert parts["model", "unrolled", "<lambda>", "chain"].amount == 28


def test_the_backward_ops_go_to_the_function_whose_gradient_they_are():
    def loss(x):
        return chain(x, 10).sum()

    part = sizes_of(jax.grad(loss), x)["loss", "chain"]
    assert part.amount >= 29  # A sine, a cosine and a product for each pass.
    assert part.repeats in (9, 10)


def test_a_librarys_wrappers_are_skipped_and_its_functions_shown():
    nn = pytest.importorskip("flax.linen")

    class Model(nn.Module):
        @nn.compact
        def __call__(self, x):
            return nn.LayerNorm()(nn.Dense(4)(x))

    parameters = jax.eval_shape(Model().init, jax.random.key(0), x)
    parts = sizes_of(Model().apply, parameters, x)
    names = {name for path in parts for name in path}
    assert "_compute_stats" in names
    assert not [name for name in names if "wrap" in name]
    assert max(map(len, parts)) <= 4


def test_a_deep_recursion_has_a_tree():
    def descend(x, depth):
        return descend(jax.lax.sin(x), depth - 1) if depth else x

    assert sizes_of(lambda x: descend(x, 300), x)["<lambda>", "descend"].amount == 300


def test_without_tracebacks_the_ops_are_still_counted():
    jaxlib = jax._src.lib._jax
    jaxlib.set_tracebacks_enabled(False)
    try:
        p = nbprof.inspect(lambda x: chain(x, 12))(np.ones(3))
    finally:
        jaxlib.set_tracebacks_enabled(True)
    assert p.compiles().ops.tolist() == [12]


def test_an_interrupt_anywhere_in_tracing_leaves_the_profile_whole(tmp_path):
    script = """
    import faulthandler, gc, random, signal, time
    import jax, jax.numpy as jnp, nbprof
    faulthandler.dump_traceback_later(100, exit=True)
    x, rng = jnp.ones(3), random.Random(0)
    def strike(number, frame):
        raise KeyboardInterrupt
    def trace():
        for _ in range(300):
            jax.make_jaxpr(lambda x: jnp.sin(x) + 1)(x)
            jax.checkpoint(lambda x: ())(x)
    signal.signal(signal.SIGALRM, strike)
    gc.disable()  # JAX's own callback of the collector would drop some.
    for _ in range(25):
        try:
            with nbprof.profile(kernels="off") as p:
                signal.setitimer(signal.ITIMER_REAL, rng.uniform(0.001, 0.01))
                trace()
        except BaseException as error:  # JAX may raise an error of its own in its place.
            told = f"{error!r} {error.__context__!r}"
            # A bare `except` in JAX 0.7's `Primitive.bind_with_trace` drops the interrupt.
            assert "KeyboardInterrupt" in told or "couldn't apply typeof" in told
            jax._src.core.reset_trace_state()  # JAX itself may have been left tracing.
        assert not [note for note in p.notes if "failed" in note], p.notes
        assert abs(p.lines().cost_s.sum() - p.wall_s) < 1e-6
    with nbprof.profile(kernels="off") as p:
        jax.jit(lambda x: x * 5)(x)
    print(p.compiles().name.tolist())
    """
    assert run_script(tmp_path, script) == "['<lambda>']\n"
