"""Files of every released format version open whole."""

from pathlib import Path

import pytest

import nbprof


def test_a_file_of_version_1_opens_whole():
    p = nbprof.load(Path(__file__).with_name("version-1.nbprof"))

    assert p.wall_s == pytest.approx(0.125778038)
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)
    assert len(p.events()) == 13
    assert p.ops().calls.tolist() == [3]
    assert p.counters().value.tolist() == [0.1, 0.2, 0.3]
    assert p.steps().step.tolist() == [0, 1, 2]
    assert "multiply" in p.hlo("<lambda>")
    first = p.findings[0]
    assert (first.kind, first.location.code) == ("recompile", "y = scale(x, by=by)")
    assert "`0.1`, `0.2`, `0.3`" in first.cause


def test_memory_nans_and_peaks_of_version_1_open_whole():
    p = nbprof.load(Path(__file__).with_name("memory-and-nan-version-1.nbprof"))

    assert [(f.kind, f.location.line) for f in p.findings[:2]] == [("nan", 7), ("memory-growth", 5)]
    assert "sqrt of -1" in p.findings[0].title
    assert p.memory().peak_bytes.tolist() == [8 << 20, 1 << 20]
    assert p.kernels().flops[0] == 8 * 2 * 512**3
    assert "compute-bound, 42% of peak" in repr(p)
    assert p.steps().outlier.tolist() == [True] + [False] * 7
    assert p.devices().busy_s[0] == pytest.approx(0.033231, abs=1e-6)
    assert p.threads().run_queue_s[0] == pytest.approx(0.015079, abs=1e-6)


def test_programs_compiles_and_threads_of_version_1_open_whole():
    p = nbprof.load(Path(__file__).with_name("programs-version-1.nbprof"))

    assert p.loops().set_index("phase").passes.to_dict() == {"backward": 12, "forward": 12}
    assert len(p.instructions()) == 46
    assert p.scopes().scope[0] == "block"
    assert p.memory(by="buffer").bytes.sum() == 3_604_492
    assert p.compiles().lower_s.tolist() == pytest.approx([0.065255], abs=1e-6)
    assert p.lines(thread="loader").code[0] == "time.sleep(0.05)"
    assert "waits for thread loader" in repr(p)
