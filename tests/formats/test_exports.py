import gzip
import json
import re
import time
from collections import defaultdict

import numpy as np
import pandas as pd
import pytest

import nbprof
from nbprof._formats.foreign import ForeignBuilder
from nbprof._model import Kind
from tests.formats.samples import TORCH, event, loaded
from tests.helpers import heavy, matrix
from tests.views.traces import MS, training

ODD = ['a,"b"\\n\n;|c</script><!--', " é 漢字 🎉\t", "E|1", "\r\x00\u2028 12"]
FILES = [("t.json", None), ("t.json.gz", None), ("t.systrace", None), ("t.html", "systrace")]


@pytest.fixture(scope="module")
def captured():
    m = matrix(100)
    with nbprof.profile(kernels="all") as p:
        for at, name in enumerate(ODD):
            with nbprof.span(name):
                float(heavy(np.asarray(m)).sum())
            nbprof.counter(name, at / 4)
            nbprof.mark(name)
            nbprof.step()
    return p


@pytest.fixture(scope="module")
def tangled():
    """Events that overlap in every way, on one track."""
    builder, rng = ForeignBuilder("a test"), np.random.default_rng(0)
    labels = [builder.label(name, Kind.SPAN) for name in "abc"]
    starts, lengths = rng.integers(0, 60, (2, 300)) + np.array([[7000], [0]])
    builder.add(rng.choice(labels, 300), builder.lane("main"), starts, lengths)
    builder.cover(0, 1)
    return nbprof.Profile(builder.finish())


def ordered(profile, *columns):
    events = profile.events()
    events["start_ns"] -= events.start_ns.min()
    columns = ["start_ns", "duration_ns", "name", *columns]
    return events[columns].sort_values(columns, ignore_index=True)


@pytest.mark.parametrize(("name", "format"), FILES)
@pytest.mark.parametrize("which", ["captured", "tangled"])
def test_an_export_loads_back_with_every_event_and_odd_name(which, name, format, request, tmp_path):
    p = request.getfixturevalue(which)
    p.save(tmp_path / name, format)
    back = nbprof.load(tmp_path / name)
    pd.testing.assert_frame_equal(ordered(back), ordered(p))
    columns = ["name", "value"]
    pd.testing.assert_frame_equal(back.counters()[columns], p.counters()[columns])
    assert set(back.notes) <= set(p.notes)


def test_json_also_keeps_lines_kinds_tracks_launches_and_steps(captured, tmp_path):
    captured.save(tmp_path / "t.json.gz")
    assert json.loads(gzip.decompress((tmp_path / "t.json.gz").read_bytes()))["stackFrames"]
    back = nbprof.load(tmp_path / "t.json.gz")
    columns = ["kind", "track", "device", "step", "bytes", "file", "line"]
    pd.testing.assert_frame_equal(
        ordered(back, *columns), ordered(captured, *columns), check_dtype=False
    )
    launches = [np.sort(each._trace.slices.launch_ns) for each in (back, captured)]
    np.testing.assert_array_equal(*launches)
    assert back.lines().code.str.contains("the hot line of heavy").any()
    assert list(back.steps().step) == [0, 1, 2, 3]


def test_json_events_nest_on_every_thread_even_as_floats(tangled, tmp_path):
    tangled.save(tmp_path / "t.json")
    open_ends, firsts = defaultdict(list), {}
    for each in json.loads((tmp_path / "t.json").read_text())["traceEvents"]:
        if each["ph"] == "X":
            start = each["ts"] - firsts.setdefault(each["tid"], each["ts"])
            end = start + each["dur"]
            ends = open_ends[each["tid"]] = [e for e in open_ends[each["tid"]] if e > start]
            assert end <= min(ends, default=end)
            ends.append(end)
    assert len(open_ends) > 1


def test_a_page_of_systrace_has_one_script_whatever_the_names(captured, tmp_path):
    captured.save(tmp_path / "t.html", format="systrace")
    page = (tmp_path / "t.html").read_text()
    assert (page.count("</script"), page.count("<!--"), page.count("TASK-PID")) == (1, 2, 1)


def test_the_counters_of_systrace_are_whole_numbers_as_perfetto_demands(tmp_path):
    values = {"loss": [0.25, 1.5], "count": [3, -4], "huge": [1e30], "third": [1 / 3]}
    events = [event("C", name, 0, args={"value": v}) for name in values for v in values[name]]
    loaded(tmp_path, events).save(tmp_path / "t.systrace")
    assert re.findall(r"C\|\d+\|(.*)", (tmp_path / "t.systrace").read_text()) == [
        *("loss (×1e-2)|25", "loss (×1e-2)|150", "count|3", "count|-4"),
        *("huge (×1e30)|1", "third (×1e-9)|333333333"),
    ]


def folded(profile, path):
    profile.save(path)
    rows = (line.rpartition(" ") for line in path.read_text().splitlines())
    return {stack: int(weight) for stack, _, weight in rows}


def test_collapsed_stacks_share_out_the_wall_time(tmp_path):
    stacks = folded(training("a;b\n"), tmp_path / "t.folded")
    assert stacks["<module> (In[2]:4);step (In[1]:3);sort"] == 600 * MS
    assert stacks["<module> (In[2]:4);a\N{FULLWIDTH SEMICOLON}b␊"] == 100 * MS
    assert sum(stacks.values()) == 1000 * MS


def test_collapsed_stacks_of_a_foreign_trace_follow_its_nesting(tmp_path):
    stacks = folded(loaded(tmp_path, TORCH), tmp_path / "t.folded")
    outer = "train (train.py:7);nn.Module: Linear_0;forward (linear.py:116)"
    assert stacks[f"{outer};aten::linear;aten::addmm;sgemm"] == 150_000
    assert stacks[f"{outer};aten::linear"] == 20_000


@pytest.mark.parametrize(("name", "format"), FILES)
def test_a_profile_of_python_alone_exports_its_length(name, format, tmp_path):
    with nbprof.profile(kernels="off") as p:
        time.sleep(0.001)
    p.save(tmp_path / name, format)
    assert nbprof.load(tmp_path / name).wall_s >= p.wall_s > 0


def test_processes_with_names_for_ids_export_as_systrace(tmp_path):
    p = loaded(tmp_path, [event("X", "a", 0, 1, pid=pid) for pid in ("GPU", 2**29, 2**63)])
    p.save(tmp_path / "t.systrace")
    assert nbprof.load(tmp_path / "t.systrace").events().process.nunique() == 3
