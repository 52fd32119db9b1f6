"""Attribution on saved recordings, and on small ones that are written out here."""

import subprocess
import sys

import numpy as np
import pytest

import nbprof
from nbprof._attribute.attribute import attribute
from nbprof._attribute.recording import LineTime, Recording, Site
from nbprof._attribute.rows import Chunk, Role, Rows
from nbprof._frames import Roots
from nbprof._model import Frame, Kind
from nbprof._model.trace import TABLES
from tests.helpers import ROOT
from tests.recordings import archive
from tests.recordings.plugin import SAVED

MS = 1_000_000
PATHS = sorted(SAVED.glob("*.xz"))


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_a_recording_always_gives_the_same_trace_whose_times_add_up(path):
    recording = archive.load(path)
    first, second = attribute(recording), attribute(recording)

    for name in TABLES:
        np.testing.assert_equal(getattr(first, name).columns(), getattr(second, name).columns())
    assert first.sites.cost_ns.sum() == pytest.approx(recording.wall_ns)
    assert nbprof.Profile(first).breakdown().sum() == pytest.approx(recording.wall_ns / 1e9)
    assert np.nansum(first.sites.device_ns) <= recording.wall_ns + 1
    assert not [note for note in first.notes if "failed" in note or "First compiles" in note]


def test_it_needs_neither_jax_nor_the_findings_nor_a_clock():
    script = f"""
import pathlib, sys, time
from nbprof._attribute.attribute import attribute
from tests.recordings.archive import load
recording = load(pathlib.Path({str(SAVED / "static_float.xz")!r}))
time.perf_counter_ns = time.time_ns = time.monotonic = None
assert len((trace := attribute(recording)).compiles)
from nbprof._analysis.findings import _reviews
print([*_reviews, *{{"jax", "nbprof._record"}} & sys.modules.keys()])
"""
    done = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    assert done.stdout == "[]\n", done.stderr


def two_launches_and_a_wait(running):
    """Lines 1 and 2 launch work in 0.01 ms each, and line 3 waits from 1 ms to 101 ms."""
    paths = [(Frame("cell.py", line, "<module>", ""),) for line in (1, 2, 3)]
    kinds = Kind.OP, Kind.OP, Kind.SYNC
    rows = [
        (0, 0, Role.QUEUED, 0, 10_000, 10_000, -1),
        (1, 0, Role.QUEUED, 10_000, 20_000, 10_000, -1),
        (2, 0, Role.WAIT, MS, 101 * MS, 100 * MS, -1),
    ]
    recording = Recording(
        Roots("/nbprof/", (), (), ""),
        np.array([[0, 101 * MS]]),
        sites=[Site(at, kinds[at], "f", paths[at]) for at in range(3)],
        threads=["main"],
        events=[Chunk.of(Rows(*np.array(rows).T))],
        python=[LineTime(paths[2], MS - 20_000, 0)],
        running=np.array([(site, a * MS, b * MS, seen) for site, a, b, seen in running]),
    )
    lines = nbprof.Profile(attribute(recording)).lines().set_index("line").sort_index()
    return (lines.cost_s * 1e3).round().tolist(), lines.estimated.tolist()


def test_a_wait_goes_to_the_launches_that_were_seen_running_in_it():
    assert two_launches_and_a_wait([(0, 0, 81, 1), (1, 81, 101, 1)]) == ([80, 20, 1], [False] * 3)


def test_a_stretch_in_which_a_launch_only_may_have_run_is_no_evidence():
    assert two_launches_and_a_wait([(0, 0, 101, 0)]) == ([0, 100, 1], [False, True, False])
