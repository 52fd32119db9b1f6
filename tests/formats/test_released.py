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
