"""What a diff says happened to the cell."""

import json
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._model.steps import Steps
from nbprof._views.markup import INKS
from tests.diff.profiles import MS, profile
from tests.formats.samples import event, loaded
from tests.helpers import heavy, matrix


def cell(compile_ms, steady_ms):
    return profile({"In[1]": f"f = jit() @ {compile_ms} compile\nf({steady_ms}) @ {steady_ms}"})


def said(d):
    return " ".join(repr(d).split())


def ink_of(d):
    title = d._repr_html_().partition("</b>")[0]
    return next((direction for direction in (-1, 1) if INKS[direction] in title), 0)


def test_a_fix_of_the_compile_time_is_a_gain():
    d = nbprof.diff(cell(3400, 140), cell(80, 141))
    assert repr(d).startswith("nbprof diff: Wall time 3.54 s → 221 ms: 16× faster\n")
    assert (d.wall_verdict, d.verdict, d.break_even, ink_of(d)) == ("faster", "same", None, -1)


def test_a_faster_program_that_compiles_for_long_is_slower_until_it_breaks_even():
    before, after = cell(120, 1080), cell(11_960, 40)
    d = nbprof.diff(before, after)
    assert "Wall time 1.20 s → 12.0 s: 10× slower, but 27× faster once compiled" in said(d)
    assert "break even at 12 runs. From there on the change pays off" in said(d)
    assert (d.break_even, ink_of(d)) == (12, 1)
    back = nbprof.diff(after, before)
    assert (back.break_even, ink_of(back)) == (12, 0)
    assert "is a loss" in said(back)


def stepped(step_ms):
    """A profile that sleeps, so that the machine's drift does not bear on it."""
    trace = profile({"In[1]": f"load({step_ms[0]}) @ {sum(step_ms)}"})._trace
    ns, threads = np.array(step_ms) * MS, trace.threads
    times = {"start_ns": ns.cumsum() - ns, "end_ns": ns.cumsum(), "wall_ns": ns, "python_ns": ns}
    steps = Steps.of(len(ns), number=range(len(ns)), **times)
    idle = replace(threads, running_ns=threads.running_ns // 100)
    return nbprof.Profile(replace(trace, steps=steps, threads=idle))


@pytest.mark.parametrize(
    ("after_ms", "verdict"),
    [
        ([11.5] * 40, "slower"),
        ([10] * 39 + [200], "same"),  # One stall.
        ([7] * 20 + [16] * 20, "same"),  # As much slower as the first, on an unsteady machine.
        ([10, 10, 10, 50] * 10, "slower"),  # What comes so often is no stall.
    ],
)
def test_steps_are_samples_of_the_noise(after_ms, verdict):
    d = nbprof.diff(stepped([10] * 40), stepped(after_ms))
    assert d.verdict == verdict
    assert ("their 40 steps. `%%opcompare` can" in said(d)) == (verdict == "same")
    assert "Median step: 10.0 ms" in said(d)


def test_more_calls_bear_out_a_change_that_the_time_alone_could_not():
    def calls(count, ms):
        return profile({"In[1]": "\n".join([f"f() @ {ms} dispatch"] * count)})

    assert nbprof.diff(calls(20, 5), calls(25, 5)).verdict == "slower"
    assert nbprof.diff(calls(20, 5), calls(20, 6.25)).verdict == "same"
    assert nbprof.diff(calls(20, 5), calls(40, 2.6)).verdict == "same"


@pytest.mark.parametrize("rest", ["", "\nif False:\n    log()"])
def test_a_line_that_no_longer_runs_is_not_noise(rest):
    before = profile({"In[1]": "work() @ 1000\nif True:\n    log() @ 30"})
    d = nbprof.diff(before, profile({"In[2]": f"work() @ 1000{rest}"}))
    assert d.verdict == "same"
    assert list(d.lines().query("changed").code) == ["log()"]
    assert "gone" in next(line for line in repr(d).splitlines() if "log()" in line)


@pytest.mark.parametrize("side", [0, 1])
def test_a_run_that_crashed_is_not_compared(side):
    pair = [profile({"In[1]": f"load() @ {ms}"}) for ms in (1600, 100)]
    assert pair[0].findings
    pair[side] = nbprof.Profile(replace(pair[side]._trace, ended_by="ValueError"))
    d = nbprof.diff(*pair)
    assert f"{('before', 'after')[side]} did not finish (ValueError)" in repr(d).splitlines()[0]
    assert (d.verdict, d.wall_verdict, d.fixed, ink_of(d)) == ("unknown", "unknown", [], 0)
    assert "faster" not in repr(d) + d._repr_html_()
    assert not d.lines().changed.any()


def test_the_files_of_one_recording_show_no_change(tmp_path):
    m = matrix(200)
    with nbprof.profile(kernels="all") as p:
        for size in range(91, 94):
            float(heavy(m)[0, 0] + jnp.ones(size).sum())
        nbprof.pause()
        for _ in range(300):
            heavy(m).block_until_ready()
        nbprof.resume()
        heavy(m)
    files = [tmp_path / name for name in ("p.nbprof", "p.json", "p.json.gz", "p.systrace")]
    for file in files:
        p.save(file)
    for d in (nbprof.diff(a, b) for a in [p, *files] for b in files):
        assert (d.verdict, d.wall_verdict, d.fixed, d.appeared) == ("same", "same", [], [])
        assert not any(table.changed.any() for table in (d.lines(), d.ops(), d.kernels()))
        assert repr(d).splitlines()[0].endswith("no change beyond noise")


def test_a_kernel_of_a_gpu_that_got_shorter_is_in_the_title(tmp_path):
    def trace(gemm_us):
        events = [event("X", "aten::mm", 0, 9_000_000, cat="cpu_op")]
        for at in range(1, 6):
            for name, start, length in [("gemm", 0, gemm_us), ("relu", 500, 50 + at)]:
                on_gpu = {"cat": "kernel", "pid": 0, "tid": 7, "args": {"device": 0, "stream": 7}}
                events.append(event("X", name, 1000 * at + start, length, **on_gpu))
        return loaded(tmp_path, events)

    d = nbprof.diff(trace(400), trace(40))
    assert "no change beyond noise, but the kernel gemm is 10× faster" in said(d)
    assert d.kernels().set_index("name").changed.to_dict() == {"gemm": True, "relu": False}
    assert "JAX" not in repr(d)
    assert not nbprof.diff(trace(400), trace(390)).kernels().changed.any()


def test_the_peak_of_memory_is_compared_apart_from_what_was_there_before():
    x = jnp.ones(500_000)

    def run(count):
        with nbprof.profile(memory=True) as p:
            kept = [x + at for at in range(count)]
        return p, kept

    (before, still_alive), (after, _) = run(4), run(1)
    d = nbprof.diff(before, after)
    assert d.peak_bytes == pytest.approx((len(still_alive) * 2e6, 2e6), abs=100)
    assert "4.0× less peak memory" in repr(d).splitlines()[0]
    assert "-6.0 MB" in next(line for line in repr(d).splitlines() if line.startswith("8.0 MB"))


def test_it_is_saved_as_a_page_or_as_json(tmp_path):
    d = nbprof.diff(cell(120, 1080), cell(11_960, 40))
    d.save(tmp_path / "d.html")
    d.save(tmp_path / "d.json")
    assert d._repr_html_() in (tmp_path / "d.html").read_text()
    saved = json.loads((tmp_path / "d.json").read_text())
    assert (saved["break_even"], saved["peak_bytes"]) == (12, [None, None])
    assert [row["code"] for row in saved["lines"]] == list(d.lines().code)


def test_an_eager_op_is_not_taken_for_the_function_that_replaces_it():
    def chain(x):
        return jnp.sort(jnp.cumsum(x @ x, 0) @ jnp.tanh(x)[:, :64])[:, :1] + jnp.sort(x).sum()

    x, profiles = jnp.ones((600, 600)), []
    for function in (lambda x: jnp.stack([x] * 4) + chain(x), jax.jit(chain)):
        function(x)
        with nbprof.profile(kernels="all") as p:
            function(x)
        profiles.append(p)
    assert nbprof.diff(*profiles).memory(by="program").empty
