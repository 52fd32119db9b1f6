import _thread
import gc
import importlib
import multiprocessing
import sys
import threading
import time
import traceback
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from tests.harm.state import differences, state_of_process
from tests.helpers import MEASURES_TIME, calls, counting_compiles, heavy, matrix, row, run_script


@pytest.fixture
def jax_ends_as_it_began():
    x = jnp.ones(3)
    jnp.sin(x)
    before = state_of_process()
    yield
    assert differences(before) == []
    with nbprof.profile() as p:
        jnp.sin(x)
    assert calls(p) == {"sin": 1}
    assert len(p.kernels()) == 1


pytestmark = pytest.mark.usefixtures("jax_ends_as_it_began")


def test_results_and_compiles_are_the_same_with_and_without():
    def program():
        step = jax.jit(lambda w, key: w - jax.grad(lambda w: jnp.tanh(w).sum())(w) * key[0])
        w, key = jnp.ones(5), jax.random.key(0)
        for i in range(6):
            w = step(w, jax.random.normal(jax.random.fold_in(key, i), (1 + i % 2,)))
        return np.asarray(w)

    program()
    with counting_compiles() as bare_compiles:
        bare = program()
    with counting_compiles() as compiles, nbprof.profile():
        profiled = program()

    np.testing.assert_array_equal(profiled, bare)
    assert compiles == bare_compiles


def test_nothing_compiles_again_in_or_after_a_profile():
    m = matrix(10)
    fresh = jax.jit(lambda m: m + 2)
    with nbprof.profile():
        fresh(m)
    with counting_compiles() as compiles:
        with nbprof.profile(shapes=True), nbprof.span("scope"):
            heavy(m)
        heavy(m), fresh(m)

    assert compiles == []


@pytest.mark.parametrize(
    "fail",
    [
        lambda: jnp.ones(2) + jnp.ones(3),
        lambda: jax.jit(lambda x: bool(x))(1.0),
        lambda: jax.device_put("text"),
        lambda: jnp.ones(2).item(),
        lambda: (a := jnp.ones(2), a.delete(), np.asarray(a)),
        lambda: (a := jnp.ones(2), a.delete(), a.block_until_ready()),
    ],
)
def test_an_exception_is_the_same_and_has_no_frame_of_ours(fail):
    with pytest.raises(Exception) as bare:  # noqa: PT011
        fail()
    with pytest.raises(bare.type) as profiled, nbprof.profile() as p:
        fail()

    assert str(profiled.value) == str(bare.value)
    frames = traceback.extract_tb(profiled.tb)
    assert not [frame for frame in frames if "nbprof/_" in frame.filename]
    assert p.wall_s > 0
    assert not [note for note in p.notes if "failed" in note]


def test_debug_nans_keeps_working():
    log = jax.jit(jnp.log)
    with jax.debug_nans(True), nbprof.profile():
        log(jnp.ones(1)), log(jnp.ones(1))
        with pytest.raises(FloatingPointError):
            log(-jnp.ones(1))


def spin_in_python():
    while True:
        pass


def spin_in_ops(x):
    while True:
        x = x + x


def spin_in_numpy_reads(m):
    while True:
        np.asarray(heavy(m))


@pytest.mark.usefixtures("no_collections")
@pytest.mark.parametrize("spin", [lambda m: spin_in_python(), spin_in_ops, spin_in_numpy_reads])
def test_an_interrupt_arrives_and_leaves_a_partial_profile(spin):
    m = matrix(500 if spin is spin_in_numpy_reads else 2)
    # JAX itself drops some interrupts while it compiles, and in its callback of the collector.
    np.asarray(heavy(m + m))
    for delay in (0.05, 0.061, 0.073):
        timer = threading.Timer(delay, _thread.interrupt_main)
        with pytest.raises(KeyboardInterrupt), nbprof.profile() as p:  # noqa: PT012
            timer.start()
            spin(m)
        timer.join()
        assert p.wall_s > 0.04
        assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)


def test_a_nested_profile_is_refused_and_the_outer_one_goes_on():
    x = jnp.ones(3)
    with nbprof.profile() as p:
        with pytest.raises(nbprof.Error, match="cannot be nested"), nbprof.profile():
            pass
        with pytest.raises(nbprof.Error, match="cannot be nested"):
            nbprof.start()
        jnp.sin(x)

    assert calls(p) == {"sin": 1}


def test_a_capture_can_be_stopped_from_another_thread_after_its_own_has_ended():
    def work():
        nbprof.start()
        sum(i for i in range(300_000))

    thread = threading.Thread(target=work)
    thread.start()
    thread.join()
    time.sleep(0.02)

    assert row(nbprof.stop(), "sum(i for").total_s > 0


def traced_kernels(folder):
    (file,) = folder.rglob("*.xplane.pb")
    plane = jax.profiler.ProfileData.from_file(str(file)).find_plane_with_name("/host:CPU")
    events = [event for line in plane.lines for event in line.events]
    return [event for event in events if "fusion" in event.name or event.name.startswith("dot")]


def test_the_users_own_trace_works_inside_and_kernels_come_back_after_it(tmp_path):
    m, after = matrix(100), jax.jit(lambda m: jnp.sort(m))
    with nbprof.profile() as p:
        heavy(m)
        with jax.profiler.trace(tmp_path):
            heavy(m).block_until_ready()
        after(m)

    assert traced_kernels(tmp_path)
    assert calls(p) == {"heavy": 2, "<lambda>": 1}
    assert "jit__lambda" in set(p.kernels().program)
    assert any("your own jax.profiler trace" in note for note in p.notes)


def test_the_users_own_trace_works_around(tmp_path):
    m = matrix(100)
    with jax.profiler.trace(tmp_path), nbprof.profile() as p:
        heavy(m)

    assert traced_kernels(tmp_path)
    assert calls(p) == {"heavy": 1}
    assert p.ops().device_s.isna().all()


@MEASURES_TIME
@pytest.mark.parametrize(
    ("owner", "name", "loss"),
    [
        ("jax._src.lib._profiler", "ProfilerSession", "Kernels are not recorded"),
        ("jax._src.lib._profiler", "TraceMe", "Kernels are not recorded"),
        ("jax._src.lib._jax", "PjitFunction", "Ops and compiled calls are not recorded"),
        ("jax._src.lib._jax", "Traceback", "Stacks are read more slowly"),
        ("jax._src.dispatch", "_batched_device_put_impl", "device_put is not recorded"),
        ("jax._src.callback", "io_callback_impl", "Host callbacks"),
        ("jax._src.lib.xla_client", "batched_block_until_ready", "Some host syncs are not"),
    ],
)
def test_a_missing_private_name_costs_one_part_and_a_note(owner, name, loss):
    m = matrix(100)
    parent, _, child = owner.rpartition(".")
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(getattr(importlib.import_module(parent), child), name)
        with nbprof.profile() as p:
            result = heavy(m)
            time.sleep(0.1)

    assert result.shape == m.shape
    assert [note for note in p.notes if note.startswith(loss) and name in note]
    assert row(p, "time.sleep").cost_s >= 0.05
    assert calls(p) == ({} if name == "PjitFunction" else {"heavy": 1})


@pytest.mark.parametrize(
    "method",
    [
        "_jax.functions.function_name",
        "_record.calls.Calls._finish",
        "_record.calls.Calls._finish_known",
        "_record.kernels.windows.Windows._before_first_run",
        "_record.lines.clock.LineClock.on_line",
        "_record.log.ThreadLog.write",
        "_record.run_queue.RunQueue.switch",
        "_record.session.Session.start",
        "_record.session.Session.read",
        "_record.steps.Steps.read",
        "_record.spans.Spans.stop",
    ],
)
def test_a_fault_of_our_own_costs_a_note_and_never_the_block(method):
    def broken(*args, **kwargs):
        raise ZeroDivisionError("planted")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(f"nbprof.{method}", broken)
        with nbprof.profile() as p, nbprof.span("all"):
            nbprof.mark("begun")
            total = sum(float(jnp.asarray(np.ones(3)).sum()) for _ in range(3))

    assert total == 9
    assert any("planted" in note for note in p.notes)
    assert "planted" in repr(p)


def test_no_array_or_local_is_kept_alive():
    def work():
        result = heavy(matrix(300)).block_until_ready()
        return weakref.ref(result)

    with nbprof.profile():
        result = work()
        gc.collect()
        assert result() is None


def sum_in_child(queue):
    queue.put(sum(i for i in range(300_000)))


@pytest.mark.skipif(sys.platform != "linux", reason="forks")
def test_a_forked_worker_runs_unprofiled():
    context = multiprocessing.get_context("fork")
    queue = context.SimpleQueue()
    with nbprof.profile():
        child = context.Process(target=sum_in_child, args=(queue,))
        child.start()
        child.join(60)

    assert child.exitcode == 0
    assert queue.get() == sum(range(300_000))


def test_profiled_code_can_still_configure_and_even_import_jax(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import os, sys, nbprof
        with nbprof.profile() as p:
            assert "jax" not in sys.modules
            os.environ["JAX_ENABLE_X64"] = "1"
            import jax
            jax.config.update("jax_num_cpu_devices", 3)
            x = jax.numpy.sin(1.0)
        print(x.dtype, jax.device_count(), list(p.ops().name), len(p.kernels()), p.lines().code[0])
        """,
    )
    assert printed == "float64 3 ['sin'] 1 import jax\n"


def test_no_backend_is_started(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import jax, nbprof
        with nbprof.profile() as p:
            pass
        repr(p)
        with nbprof.profile():
            jax.config.update("jax_num_cpu_devices", 3)
        print(jax.device_count())
        """,
    )
    assert printed == "3\n"


def test_a_program_from_the_persistent_cache_keeps_its_lines(tmp_path):
    script = """
        import os, jax, jax.numpy as jnp, nbprof
        jax.config.update("jax_compilation_cache_dir", "cache")
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        def f(x):
            return jnp.sort(x)
        x = jnp.arange(1e5)
        if os.environ["SHIFT_IDS"]:
            jnp.cos(x)
        with nbprof.profile() as p:
            jax.jit(f)(x)
        print(p.kernels().line[0])
        """
    assert [run_script(tmp_path, script, {"SHIFT_IDS": shift}) for shift in ("", "1")] == [
        "6\n"
    ] * 2


def test_deleting_results_that_are_still_being_computed_is_safe():
    m = matrix(150)
    with nbprof.profile() as p:
        for _ in range(500):
            result = heavy(m)
            nbprof.counter("total", total := result.sum())
            result.delete(), total.delete()

    assert calls(p)["heavy"] == len(p.counters()) == 500


def test_sampling_survives_collections_that_let_other_threads_run(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import faulthandler, gc, time, nbprof
        faulthandler.dump_traceback_later(60, exit=True)
        def down(depth):
            return [down(depth - 1)] if depth else []
        gc.callbacks.append(lambda phase, details: time.sleep(0))
        with nbprof.profile() as p:
            gc.set_threshold(1)
            until = time.perf_counter() + 1
            while time.perf_counter() < until:
                down(20)
            gc.set_threshold(700)
        print(gc.isenabled(), p.wall_s > 1)
        """,
    )
    assert printed == "True True\n"
