"""`compiles()` on live runs. A sleep is the least that a stage can take, on any machine."""

import contextlib
import gc
import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import jax
import jax.extend
import jax.numpy as jnp
import pytest

import nbprof
from tests.helpers import events, here, run_script

NAP_S = 0.03
STAGES = ["trace_s", "lower_s", "compile_s"]
x = jnp.ones((4, 4))


def napping():
    """Return a new function, which none of JAX's caches knows."""

    def nap(x):
        time.sleep(NAP_S)
        return jnp.sin(x)

    return nap


def compiles_of(action, **options):
    with nbprof.profile(kernels="off", **options) as p:
        action()
    table = p.compiles()
    assert not [note for note in p.notes if "failed" in note]
    assert table[STAGES].sum(axis=1).tolist() == pytest.approx(table.total_s.tolist())
    ours = table[table.thread.isna()]
    assert ours.total_s.sum() == pytest.approx(p.breakdown()["compile"], rel=1e-6)
    assert (table.compile_s > 0).sum() == len(events(p, "compile")) or options
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)
    return table


def only(table, name):
    [row] = table[table.name == name].itertuples()
    return row


def test_a_call_has_one_row_with_its_line_its_stages_and_its_ops():
    table, line = compiles_of(lambda: jax.jit(napping())(x)), here()

    assert [*table.columns[:8]] == ["name", "file", "line", *STAGES, "cached", "ops"]
    row = only(table, "nap")
    assert (len(table), row.file, row.line, row.ops, row.cached) == (1, __file__, line, 1, False)
    assert row.trace_s >= NAP_S
    assert min(row.lower_s, row.compile_s) > 0


def test_a_profile_with_no_compile_has_the_columns():
    table = compiles_of(lambda: None)
    assert table.empty
    assert table.dtypes.equals(compiles_of(lambda: jax.jit(napping())(x)).dtypes)


def test_the_stages_do_not_depend_on_the_events_that_are_kept():
    assert only(compiles_of(lambda: jax.jit(napping())(x), mode="symbolic"), "nap").trace_s >= NAP_S


def test_the_tracing_of_inner_functions_counts_once():
    inner = jax.jit(napping())
    began = time.perf_counter()
    table = compiles_of(lambda: jax.jit(lambda x: jax.jit(lambda x: inner(inner(x)))(x))(x))

    assert table.name.tolist() == ["<lambda>"]
    assert NAP_S <= table.trace_s[0] < time.perf_counter() - began
    assert table.ops[0] == 5  # Three calls, and the sine twice.


def test_each_stage_ahead_of_time_lies_within_its_own_method():
    clock = []

    def action():
        stage = jax.jit(napping())
        for method, args in [("trace", [x]), ("lower", []), ("compile", [])]:
            began = time.perf_counter()
            stage = getattr(stage, method)(*args)
            clock.append(time.perf_counter() - began)

    table = compiles_of(action)
    assert len(table) == 1
    assert table.trace_s[0] >= NAP_S
    assert all(0 < table[stage][0] <= most for stage, most in zip(STAGES, clock, strict=True))


def test_programs_that_are_compiled_in_another_order_keep_their_own_tracing_and_ops():
    def chain(x, length):
        time.sleep(NAP_S * (length == 3))
        for _ in range(length):
            x = jnp.sin(x)
        return x

    def action():
        lowered = [jax.jit(chain, static_argnums=1).lower(x, length) for length in (1, 2, 3)]
        lowered[2].compile(), lowered[0].compile()

    table = compiles_of(action).set_index("ops").sort_index()
    assert (table.compile_s > 0).to_dict() == {1: True, 2: False, 3: True}
    assert table.trace_s[3] >= NAP_S


CONTROL_FLOW = {
    "scan": lambda f: jax.lax.scan(lambda c, _: (f(c), None), x, None, length=2),
    "while": lambda f: jax.lax.while_loop(lambda c: c[0, 0] > 0.9, f, x),
    "cond": lambda f: jax.lax.cond(True, f, jnp.cos, x),
}


@pytest.mark.parametrize("name", CONTROL_FLOW)
def test_eager_control_flow_has_the_tracing_of_its_bodies(name):
    table = compiles_of(lambda: CONTROL_FLOW[name](napping()))
    assert only(table, name).trace_s >= NAP_S
    assert (table.compile_s > 0).all()


@pytest.mark.parametrize("transform", [jax.vmap, lambda f: lambda x: jax.jvp(f, [x], [x])])
def test_a_jitted_function_under_an_eager_transformation_has_its_tracing(transform):
    row = only(compiles_of(lambda: transform(jax.jit(napping()))(x)), "nap")
    assert row.trace_s >= NAP_S
    assert row.compile_s > 0


def test_a_warm_eager_gradient_has_no_compile_time():
    gradient = jax.grad(lambda x: jax.nn.relu(jnp.sin(x)).sum())
    gradient(x)
    assert compiles_of(lambda: gradient(x)).empty


def test_tracing_that_leads_to_no_program_is_summed_by_place():
    def action():
        for size in range(100):
            jax.eval_shape(lambda x: time.sleep(0.001), jax.ShapeDtypeStruct([size], "float32"))

    [row] = compiles_of(action).itertuples()
    assert row.trace_s >= 0.1
    assert (row.lower_s, row.compile_s) == (0, 0)
    assert row.ops != row.ops


def test_a_call_gets_an_earlier_tracing_only_if_it_uses_that():
    def action(shaped):
        jax.eval_shape(function := jax.jit(napping()), shaped)
        function(x)

    assert only(compiles_of(lambda: action(x)), "nap").trace_s >= NAP_S
    other = jax.ShapeDtypeStruct([9], "float32")
    table = compiles_of(lambda: action(other))
    assert sorted(table.compile_s > 0) == [False, True]
    assert (table.trace_s >= NAP_S).all()


def test_an_op_that_runs_during_tracing_has_its_own_row():
    inner = jax.jit(napping())

    def outer(y):
        with jax.ensure_compile_time_eval():
            return y + inner(x)

    table = compiles_of(lambda: jax.jit(outer)(x))
    assert table.trace_s.sum() >= NAP_S
    assert only(table, "outer").compile_s > 0


def test_other_threads_have_their_names_and_their_ops():
    def action():
        lowered = jax.jit(napping()).lower(x)
        with ThreadPoolExecutor(1, "worker") as pool:
            pool.submit(lowered.compile).result()
            pool.submit(jax.jit(lambda x: napping()(x) + 1), x).result()

    table = compiles_of(action).fillna({"thread": ""})
    stages = {(r.thread, r.name, r.ops, r.lower_s > 0, r.compile_s > 0) for r in table.itertuples()}
    assert stages == {
        ("", "nap", 1, True, False),
        ("worker_0", "nap", 1, False, True),
        ("worker_0", "<lambda>", 2, True, True),
    }


def test_a_thread_with_an_empty_name_is_not_taken_for_the_profiled_one():
    thread = threading.Thread(target=jax.jit(napping()), args=[x])
    thread.name = ""
    row = only(compiles_of(lambda: (thread.start(), thread.join())), "nap")
    assert row.thread == f"thread {thread.native_id}"
    assert row.trace_s >= NAP_S


@pytest.mark.parametrize("stage", ["trace", "body", "lower", "compile"])
def test_a_compile_that_fails_keeps_its_time_and_its_error(stage):
    def broken(x):
        x = napping()(x)
        if stage == "lower":
            primitive = jax.extend.core.Primitive("without_a_lowering")
            primitive.def_abstract_eval(lambda x: x)
            return primitive.bind(x)
        if stage == "compile":
            return jax.ffi.ffi_call("no_such_target", jax.typeof(x))(x)
        raise KeyError("the user's")

    errors = {"lower": NotImplementedError, "compile": jax.errors.JaxRuntimeError}
    with nbprof.profile(kernels="off") as p:
        with pytest.raises(errors.get(stage, KeyError)):
            jax.lax.map(broken, x) if stage == "body" else jax.jit(broken)(x)
        jax.jit(lambda x: x - 1)(x)

    builds = p._trace.builds
    reached = [p._trace.strings[text] for text in builds.reached[builds.failed]]
    assert reached == [stage.replace("body", "trace")]
    assert builds.trace_ns[builds.failed] >= NAP_S * 1e9
    assert p.compiles().total_s.sum() == pytest.approx(p.breakdown()["compile"])


def test_a_pause_inside_tracing_is_left_out():
    paused_s = []

    def pausing(x):
        nbprof.pause()
        began = time.perf_counter()
        time.sleep(0.2)
        paused_s.append(time.perf_counter() - began)
        nbprof.resume()
        return napping()(x)

    def action():
        began = time.perf_counter()
        jax.jit(pausing).trace(x)
        paused_s.append(time.perf_counter() - began)
        time.sleep(0.3)  # So that the wall time has room for the pause.

    row = only(compiles_of(action), "pausing")
    assert NAP_S <= row.trace_s <= paused_s[1] - paused_s[0]


def test_compiles_during_a_pause_and_before_a_reset_are_left_out():
    def action():
        jax.jit(napping())(x)
        nbprof.reset()
        nbprof.pause()
        jax.jit(napping())(x)
        nbprof.resume()
        jax.jit(lambda x: x * 3)(x)

    assert compiles_of(action).name.tolist() == ["<lambda>"]


def test_a_snapshot_inside_a_compile_still_adds_up():
    seen = []

    def looking(x):
        time.sleep(NAP_S)
        (thread := threading.Thread(target=lambda: seen.append(p.compiles()))).start()
        thread.join()
        return x

    with nbprof.profile(kernels="off") as p:
        jax.jit(looking)(x)
    assert seen[0].total_s.sum() >= NAP_S
    assert seen[0][STAGES].isna().all(axis=None)


def test_past_the_limit_compiles_are_one_row(monkeypatch):
    monkeypatch.setattr("nbprof._record.compiles.stages.MAX_BUILDS", 1)
    with nbprof.profile(kernels="off") as p:
        for _ in range(3):
            jax.jit(napping())(x)
    assert sorted(p.compiles().name) == ["(unfinished or not listed)", "nap"]
    assert p.compiles().total_s.sum() == pytest.approx(p.breakdown()["compile"])


def test_no_tracer_and_no_argument_is_kept_alive():
    with contextlib.ExitStack() as stack, jax.checking_leaks(), nbprof.profile(kernels="off"):
        gc.disable()
        stack.callback(gc.enable)
        CONTROL_FLOW["scan"](napping())
        reference = weakref.ref(argument := x + 1)
        jax.vmap(jax.jit(napping()))(argument), jax.jit(napping())(argument)
        del argument
        assert reference() is None


def test_hits_in_the_persistent_cache_are_marked_with_what_they_saved(tmp_path):
    script = f"""
    import time, jax, numpy as np, nbprof
    from jax._src import compiler
    jax.config.update("jax_compilation_cache_dir", {str(tmp_path / "cache")!r})
    jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
    def slow(x): return x + 1
    def quick(x): return x * 2
    compile = compiler.backend_compile_and_load
    with nbprof.profile(kernels="off") as p:
        for delay in (1, 0):  # JAX notes whole seconds.
            compiler.backend_compile_and_load = lambda *args: time.sleep(delay) or compile(*args)
            jax.jit(slow if delay else quick)(np.ones(3))
        jax.clear_caches()
        jax.jit(slow)(np.ones(3)), jax.jit(quick)(np.ones(3))
    for row in p.compiles().sort_values(["cached", "name"]).itertuples():
        print(row.name, row.cached, row.saved_s > 0, row.saved_s != row.saved_s and row.cached)
    print("had 2 of 4 programs, which saved at least" in str(p))
    """
    *rows, text = run_script(tmp_path, script).splitlines()
    assert rows[:2] == ["quick False False False", "slow False False False"]
    assert rows[2] in ("quick True False True", "quick True True False")  # On a slow machine.
    assert (rows[3], text) == ("slow True True False", "True")


def test_an_inspection_has_the_real_times_of_its_compile():
    p = nbprof.inspect(napping())(x)
    [row] = p.compiles().itertuples()
    assert row.trace_s >= NAP_S
    assert min(row.lower_s, row.compile_s, row.ops) > 0


def test_an_older_file_has_totals_and_no_stages():
    p = nbprof.load(Path(__file__).parents[1] / "formats" / "version-1.nbprof")
    table = p.compiles()
    assert len(table) >= len(p._trace.compiles) > 0
    assert table[[*STAGES, "cached", "saved_s"]].isna().all(axis=None)
    assert table.total_s.sum() == pytest.approx(p.breakdown()["compile"], rel=0.002)


def test_a_merged_profile_has_the_compiles_of_each_process():
    p = nbprof.load(Path(__file__).parents[1] / "formats" / "merged-version-1.nbprof")
    assert "process" in p.compiles()


@pytest.mark.parametrize("python", [0, 1])
def test_a_trace_file_has_the_stages_that_it_shows(tmp_path, python):
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = python
    with jax.profiler.trace(tmp_path, profiler_options=options):
        jax.jit(napping())(x)

    row = only(nbprof.load(tmp_path).compiles(), "nap")
    assert min(row.lower_s, row.compile_s) > 0
    assert row.trace_s >= NAP_S if python else row.trace_s != row.trace_s
    assert row.ops != row.ops


def test_an_export_has_totals_and_no_stages(tmp_path):
    with nbprof.profile(kernels="off") as p:
        jax.jit(napping())(x)
    p.save(tmp_path / "export.json")
    table = nbprof.load(tmp_path / "export.json").compiles()
    assert only(table, "nap").total_s >= NAP_S
    assert table[STAGES].isna().all(axis=None)
