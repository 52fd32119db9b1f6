import functools
import gc
import threading
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from matplotlib.figure import Figure

import nbprof
from nbprof._attribute.packed import Packed
from nbprof._attribute.rows import Chunk, Role
from nbprof._model import CAUSES, TraceBuilder
from nbprof._model.steps import Steps
from nbprof._record import log, logs, sites
from tests.helpers import MEASURES_TIME, calls, events

MS = 1_000_000


@pytest.fixture
def small_log(monkeypatch):
    monkeypatch.setattr(logs, "MAX_EVENTS", 10)
    monkeypatch.setattr(logs, "CHUNK_BYTES", 500)
    monkeypatch.setattr("nbprof._record.session.TICK_NS", 0)


@pytest.fixture(scope="module")
def x():
    x = jnp.ones(8)
    float(jnp.sin(x).sum())
    return x


@pytest.mark.parametrize("seed", range(3))
def test_sealed_rows_come_back_as_they_were(seed):
    rng = np.random.default_rng(seed)
    rows = [
        (*rng.integers(0, [70_000, 3, len(Role)]).tolist(), *rng.integers(-1, 10**bits, 4).tolist())
        for bits in rng.integers(1, 16, 50)
    ]
    data = b"".join(log.ROW.pack(*row) for row in rows)
    read = Chunk.of(log.decode_rows(data + data[:20])).rows()  # The last row is cut short.
    columns = read.site, read.thread, read.role, read.begin, read.end, read.own, read.bytes
    assert list(zip(*columns, strict=True)) == rows
    assert Packed.of(np.full(1000, 7)).nbytes == 0


def test_steps_keep_their_counts_and_split_when_their_events_are_dropped(small_log, x):
    with nbprof.profile(kernels="off") as p:
        for at in range(300):
            for _ in range(at % 3):
                float(jnp.sin(x).sum())
            nbprof.step()
    steps = p.steps()
    assert len(events(p, "op")) < 100
    assert steps.calls.tolist() == [2 * (at % 3) for at in range(300)]
    for cause in CAUSES[1:]:
        assert steps[f"{cause}_s"].sum() == pytest.approx(p.breakdown()[cause], abs=1e-4)


def test_past_their_limits_steps_are_counted_and_counters_keep_their_extremes(monkeypatch, x):
    monkeypatch.setattr("nbprof._record.steps.MAX_STEPS", 100)
    monkeypatch.setattr("nbprof._record.counters.MAX_SAMPLES", 200)
    with nbprof.profile(kernels="off") as p:
        nbprof.counter("once", 1)
        for at in range(1000):
            nbprof.counter("loss", {300: 99, 600: -99}.get(at, at % 5))
            jnp.sin(x)
            nbprof.step()
    counters = p.counters()
    assert len(counters) <= 200
    assert {99, -99} < set(counters.value)
    assert "once" in set(counters.name)
    assert np.isnan(counters.step.iloc[-1])
    assert (len(p.steps()), calls(p)) == (100, {"sin": 1000})
    assert "1,000 steps" in repr(p)
    assert any("last 900 steps" in note for note in p.notes)
    assert any(f"lacks {1001 - len(counters)} values" in note for note in p.notes)


def test_ever_new_names_stop_making_sites(monkeypatch, x):
    monkeypatch.setattr(sites, "MAX_SITES", 20)
    with nbprof.profile(kernels="off") as p:
        for at in range(400):
            with nbprof.span(f"step {at}" if at < 200 else chr(0x4E00 + at)):
                jnp.sin(x)
    names = events(p, "span").name
    assert calls(p) == {"sin": 400}
    assert len(names) == 400
    assert {"step 0", "step #", sites.OTHER} < set(names)
    assert names.nunique() < 30
    assert sites.NAMES_NOTE in p.notes


@MEASURES_TIME
def test_each_outlier_has_its_cause_and_line_even_without_its_events(small_log):
    @jax.jit
    def train(batch):
        return jnp.tanh(batch).sum()

    def load(at):
        time.sleep(0.2 if at == 20 else 0.0002)
        return np.ones(9 if at == 30 else 8, np.float32)

    class SlowToFree:
        __del__ = staticmethod(functools.partial(time.sleep, 0.2))  # It has no line of Python.

        def __init__(self):
            self.cycle = self

    with nbprof.profile(kernels="off") as p:
        for at in range(60):
            with nbprof.span("everything"):
                float(train(load(at)))
                if at == 40:
                    SlowToFree()
                    gc.collect(1)
                if at == 50:
                    with nbprof.span("checkpoint"):
                        time.sleep(0.2)
            nbprof.step()
    steps = p.steps().set_index("step")
    assert steps.cause[[20, 30, 40, 50]].tolist() == [
        "Python in `load`",
        "recompile of `train`: `batch` changed from `f32[8]` to `f32[9]`",
        "garbage collection",
        "Python in `checkpoint`",
    ]
    assert "compile of `train`" in steps.cause[0]
    assert steps.line[20] == load.__code__.co_firstlineno + 1
    assert all("checkpoint" in shown for shown in p._repr_mimebundle_().values())


def series(wall_ms, **parts):
    builder, wall_ns = TraceBuilder(), np.array(wall_ms) * MS
    ends = np.cumsum(wall_ns)
    times = {"start_ns": ends - wall_ns, "end_ns": ends, "wall_ns": wall_ns}
    builder.set_table(
        Steps.of(len(ends), number=range(len(ends)), wait_ns=wall_ns, **times, **parts)
    )
    return nbprof.Profile(builder.build(int(ends[-1])))


def test_noise_and_a_change_of_pace_are_no_outliers():
    wall_ms = np.random.default_rng(0).normal(100, 10, 1000) * np.repeat([1, 3], [650, 350])
    wall_ms[[200, 900]] = 300, 900
    p = series(wall_ms)
    assert p.steps().query("outlier").step.tolist() == [200, 900]
    assert set(p.steps().cause) == {"", "wait for the device"}
    assert "2 outliers" in repr(p)
    [marked] = p.plot("steps", Figure().add_subplot()).collections
    assert marked.get_offsets()[:, 0].tolist() == [900, 200]
    assert not series([500, 1]).steps().outlier.any()


def test_any_thread_can_save_a_running_capture_and_it_goes_on(small_log, tmp_path, x):
    saved, path = [], tmp_path / "so-far.nbprof"

    def save_often():
        for _ in range(5):
            p.save(path)
            saved.append(nbprof.load(path))

    with nbprof.profile(memory=True) as p:
        saver, count = threading.Thread(target=save_often), 0
        saver.start()
        while saver.is_alive():
            with nbprof.span(f"step {count % 300}"):
                nbprof.counter("sum", jnp.sin(x).sum())
            nbprof.step()
            count += 1
            time.sleep(0.0005)
        p.save(tmp_path / "own.html")
        jnp.sin(x)
    assert len(saved) == 5
    for snapshot in saved:
        assert 0 <= calls(snapshot).get("sin", 0) - len(snapshot.steps()) <= 1
        assert (snapshot.steps().calls == 2).all()
    assert calls(p) == {"sin": count + 1, "_reduce_sum": count}
    assert not any("failed" in note for one in (p, *saved) for note in one.notes)


@MEASURES_TIME
def test_saving_is_not_in_the_profile(tmp_path, monkeypatch):
    monkeypatch.setattr("nbprof._formats.native.write", lambda trace, file: time.sleep(0.5))
    with nbprof.profile() as p:
        p.save(tmp_path / "slow-disk.nbprof")
    assert p.wall_s < 0.25


@MEASURES_TIME
def test_a_snapshot_shows_the_call_that_the_thread_stands_in():
    inside, go_on, taken = threading.Event(), threading.Event(), []

    def stall():
        inside.set()
        go_on.wait(60)

    def look():
        inside.wait(60)
        time.sleep(0.3)
        taken.append(p.breakdown())
        go_on.set()

    stuck = jax.jit(lambda x: (stall(), x)[1])
    one, looker = jnp.ones(1), threading.Thread(target=look)
    looker.start()
    with nbprof.profile(kernels="off") as p:
        stuck(one)
    looker.join()
    assert taken[0].idxmax() == "compile"
