"""What a capture keeps alive is bounded."""

import gc
import threading
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._capture import process
from nbprof._record import launches, sites
from tests.helpers import MEASURES_TIME, calls, events, run_script


def test_a_sweep_over_data_sets_does_not_keep_them(tmp_path):
    script = """
        import gc, mmap, jax, jax.numpy as jnp, numpy as np, nbprof
        def resident_mb():
            return int(open("/proc/self/statm").read().split()[1]) * mmap.PAGESIZE / 1e6
        def sweep():
            for seed in range(6):
                data = jnp.full((3200, 3200), seed, "float32")  # 41 MB, which is unmapped if freed.
                float(jax.jit(lambda w: jnp.tanh(data @ w).sum())(jnp.ones(3200)))
                jax.clear_caches(), gc.collect()
            return resident_mb()
        with nbprof.profile():
            first = sweep()
            print(sweep() - first)
    """
    assert float(run_script(tmp_path, script)) < 100


def test_large_static_arguments_are_not_kept():
    class Table:
        def __init__(self):
            self.rows = np.zeros(5_000_000)

    x, kept = jnp.ones(3), []
    with nbprof.profile():
        for _ in range(5):
            kept.append(weakref.ref(table := Table()))
            jax.jit(lambda x, table: x + 1, static_argnums=1)(x, table)
        del table
        jax.clear_caches(), gc.collect()
        assert [reference() for reference in kept] == [None] * 5


def test_dropped_results_are_held_only_up_to_a_limit_and_still_waited_for(monkeypatch):
    monkeypatch.setattr(launches, "MAX_HELD_BYTES", 5_000_000)
    product, m = jax.jit(lambda m: m @ m), jnp.eye(1000)
    product(m).block_until_ready()
    with nbprof.profile(kernels="all") as p:
        for _ in range(3):
            product(m), product(m)
            pending = process.running._launches.pending
            assert sum(one.alias.nbytes for one in pending if one.alias is not None) <= 5_000_000

    assert p.kernels().calls.tolist() == [6]


def test_ever_new_threads_share_logs_and_all_their_calls_count(monkeypatch):
    monkeypatch.setattr("nbprof._record.logs.MAX_THREADS", 5)
    x = jnp.sin(jnp.ones(3))
    with nbprof.profile(kernels="off") as p:
        for _ in range(40):
            (thread := threading.Thread(target=jnp.sin, args=[x])).start()
            thread.join()

    assert calls(p) == {"sin": 40}
    assert len(p._trace.tracks) <= 8
    assert "(several threads)" in set(events(p, "op").track)


def test_past_the_limit_compiles_are_counted_without_their_causes(monkeypatch):
    monkeypatch.setattr("nbprof._record.compiles.collector.MAX_COMPILES", 2)
    x, scale = jnp.ones(3), jax.jit(lambda x, by: x * by, static_argnums=1)
    with nbprof.profile(kernels="off") as p:
        for by in range(5):
            scale(x, by)

    assert (len(events(p, "compile")), len(p._trace.compiles)) == (5, 2)
    assert any("last 3 compiles" in note for note in p.notes)


@MEASURES_TIME
def test_past_the_limit_pauses_are_still_left_out_of_the_wall_time(monkeypatch):
    monkeypatch.setattr("nbprof._record.active_time.MAX_PAUSES", 3)
    with nbprof.profile(kernels="off") as p:
        for _ in range(20):
            nbprof.pause()
            threading.Event().wait(0.02)
            nbprof.resume()

    assert len(p._trace.pauses) == 3
    assert p.wall_s < 0.3
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)


def test_ever_new_stacks_stop_making_sites(monkeypatch):
    def branch(x, depth):
        if depth:
            branch(x, depth - 1)
            branch(x, depth - 1)
        return jnp.sin(x)

    monkeypatch.setattr(sites, "MAX_SITES", 10)
    x = jnp.sin(jnp.ones(3))
    with nbprof.profile(kernels="off") as p:
        branch(x, 8)
        assert len(process.running.session.sites.all) < 60

    assert calls(p) == {"sin": 511}
    assert sites.STACKS_NOTE in p.notes
