import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from nbprof import Profile
from nbprof._formats.containment import depths_of, parents_of
from nbprof._formats.foreign import ForeignBuilder
from nbprof._model import Frame, Kind


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 1), st.integers(0, 12), st.integers(0, 12)), max_size=20))
def test_parent_is_the_latest_interval_that_holds_all_of_an_event(rows):
    tracks, starts, lengths = np.array(rows, np.int64).reshape(-1, 3).T
    ends = starts + lengths
    order = sorted(range(len(rows)), key=lambda i: (starts[i], -ends[i]))
    parents, depths = {}, {-1: -1}
    for at, i in enumerate(order):
        around = [
            j for j in order[:at] if tracks[j] == tracks[i] and starts[i] < ends[j] >= ends[i]
        ]
        parents[i] = around[-1] if around else -1
        depths[i] = depths[parents[i]] + 1
    found = parents_of(tracks, starts, ends)
    assert found.tolist() == [parents[i] for i in range(len(rows))]
    assert depths_of(found).tolist() == [depths[i] for i in range(len(rows))]


def test_kernels_take_the_op_line_and_scope_of_their_launch():
    builder = ForeignBuilder("a test")
    thread, stream = builder.lane("main"), builder.lane("stream", device="gpu:0")
    labels = [
        builder.label("train", Kind.OTHER, call=Frame("train.py", 7, "train", "")),
        builder.label("forward", Kind.SPAN),
        builder.label("mm", Kind.OP),
        builder.label("launch", Kind.OTHER),
    ]
    *_, launch = builder.add(labels, thread, [1000, 1010, 1020, 1030], [100, 80, 60, 10])
    builder.add(builder.label("gemm", Kind.KERNEL), stream, [1200], [300], launch=launch)
    p = Profile(builder.finish())
    assert p.wall_s == 500e-9
    kernel = p.kernels().iloc[0]
    assert (kernel.file, kernel.line, kernel.scope) == ("train.py", 7, "forward")
    assert p.ops()[["name", "calls", "host_s", "device_s"]].values.tolist() == [
        ["mm", 1, 60e-9, 300e-9]
    ]
    assert p.findings == []


def test_no_events_make_an_empty_profile():
    p = Profile(ForeignBuilder("a test").finish())
    assert (p.wall_s, len(p.events())) == (0, 0)
