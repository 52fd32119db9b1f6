import gzip
import json
import random

import pytest

import nbprof
from nbprof._formats import unpacking
from tests.formats.samples import (
    JAX,
    MXNET,
    PLAIN,
    PLAIN_SPANS,
    TORCH,
    event,
    loaded,
    named,
    noted,
    spans,
)

ARRAY = json.dumps(PLAIN, ensure_ascii=False)
FORMS = {
    "array": ARRAY,
    "object": json.dumps({"other": {"traceEvents": 1}, "traceEvents": PLAIN, "unit": "ns"}),
    "indented": json.dumps(PLAIN, indent=2).replace("\n", "\r\n"),
    "unterminated": ARRAY[:-1],
    "unterminated, with a comma": ARRAY[:-1] + ",\n",
    "a comma too many": ARRAY[:-1] + ",]",
    "an event on each line": "".join(json.dumps(each) + "\n" for each in PLAIN),
    "appended": json.dumps(PLAIN[:3]) + json.dumps(PLAIN[3:]),
    "reversed": json.dumps(PLAIN[::-1]),
    "times as text": json.dumps([each | {"ts": str(each["ts"])} for each in PLAIN]),
    "since 1970": json.dumps([each | {"ts": each["ts"] + 17 * 10**14} for each in PLAIN]),
    "null arguments": json.dumps([{"args": None} | each for each in PLAIN]),
    "BOM": ARRAY.encode("utf-8-sig"),
    "UTF-16": ARRAY.encode("utf-16"),
    "gzip": gzip.compress(ARRAY.encode()),
    "gzip in members": gzip.compress(ARRAY[:99].encode()) + gzip.compress(ARRAY[99:].encode()),
    "gzip twice": gzip.compress(gzip.compress(ARRAY.encode())),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_the_file_reads_alike(form, tmp_path):
    p = loaded(tmp_path, FORMS[form])
    assert spans(p) == PLAIN_SPANS
    assert list(p.events().kind) == ["span", "span", "span", "mark"]
    assert list(p.events().track) == ["worker", "worker", "async net", "worker"]
    assert p.counters()[["name", "value", "time_ns"]].values.tolist() == [["queue", 3, 40_000]]
    assert (p.wall_s, p.notes) == (100e-6, [])


@pytest.mark.parametrize("indent", [None, 1])
def test_a_file_of_many_pieces_loses_nothing_at_their_seams(indent, tmp_path):
    rng = random.Random(0)
    names = [rng.choice(['a"},{"ph"', "é" * 50, "]", "\\"]) for _ in range(6000)]
    events = [
        event("X", name, at, 0.5, args={"in": [{"ph": 1}, {"ph": 2}] * (at % 7 == 0)})
        for at, name in enumerate(names)
    ]
    events[3000]["args"] = {"long": "x" * 3 * unpacking.PIECE_BYTES}
    text = json.dumps(
        {"traceEvents": events, "more": [{"ph": 3}]}, indent=indent, ensure_ascii=False
    )
    p = loaded(tmp_path, text)
    assert (list(p.events().name), p.notes) == (names, [])


def test_a_file_cut_anywhere_gives_its_whole_events_and_a_note(tmp_path):
    events = [event("X", f"e{at}", at, 1.25, args={"a": [True, "é"]}) for at in range(3)]
    text = json.dumps({"traceEvents": events})
    ends = [text.index(json.dumps(each)) + len(json.dumps(each)) for each in events]
    for cut in [*range(1, 30), *range(30, len(text), 3)]:
        if whole := sum(end <= cut for end in ends):
            p = loaded(tmp_path, text[:cut])
            assert (len(p.events()), noted(p, "cut short")) == (whole, True)
        else:
            with pytest.raises(nbprof.Error, match="cut short"):
                loaded(tmp_path, text[:cut])


def test_a_broken_event_costs_only_itself(tmp_path):
    lines = [json.dumps(event("X", name, at, 1)) for at, name in enumerate("abc")]
    p = loaded(tmp_path, "[\n" + ",\n".join(lines).replace('"b"', '"say "b""') + "]")
    assert list(p.events().name) == ["a", "c"]
    assert noted(p, "not valid JSON in 1 place, from line 3")


def test_what_is_left_out_or_repaired_is_noted(tmp_path):
    events = [
        event("E", "stray", 0),
        event("B", "main", 1),
        event("X", "main", 2, 8),
        event("X", "backwards", 2, -1),
        event("X", "timeless", None, 1),
        event("O", "snapshot", 3),
        event("C", "state", 3, args={"value": "idle"}),
        event("f", "arrow", 3, id=1),
        17,
    ]
    p = loaded(tmp_path, events)
    assert spans(p) == [("main (unfinished)", 0, 9), ("main", 1, 8)]
    for words in [
        *("1 end with no begin", "1 event never ended", "2 events with no valid time"),
        *("1 object event", "1 unknown event", "1 counter value", "1 flow event"),
    ]:
        assert noted(p, words), words


def test_ends_find_their_begins_by_name_where_order_does_not_tell(tmp_path):
    edges = [("B", "b", 10), ("E", "b", 20), ("B", "a", 0), ("E", "a", 10)]
    edges += [("E", "c", 30), ("B", "c", 30), ("B", "d", 40), ("B", "e", 41), ("E", "d", 45)]
    p = loaded(tmp_path, [event(*edge) for edge in [*edges, ("E", "", 50)]])
    assert spans(p) == [("a", 0, 10), ("b", 10, 10), ("c", 30, 0), ("d", 40, 5), ("e", 41, 9)]


def test_asynchronous_events_pair_by_id_across_threads(tmp_path):
    events = [
        event("S", "load", 0, id="0x1"),
        event("S", "load", 1, id="0x2"),
        event("F", "load", 5, tid=2, id="0x1"),
        event("F", "load", 9, id="0x2"),
        event("b", "send", 10, id2={"global": 1}),
        event("e", "send", 12, pid=2, id2={"global": 1}),
    ]
    assert spans(loaded(tmp_path, events)) == [("load", 0, 5), ("load", 1, 8), ("send", 10, 2)]


def test_a_flow_ties_an_event_to_its_cause(tmp_path):
    events = [
        *(event("X", "post", 0, 5), event("X", "run", 10, 5, tid=2), event("X", "next", 30, 1)),
        *(event("s", "f", 1, id=1), event("f", "f", 11, tid=2, id=1, bp="e")),
        *(event("s", "f", 12, tid=2, id=2), event("f", "f", 20, id=2)),
    ]
    p = loaded(tmp_path, events)
    assert (p._trace.slices.launch_ns.tolist(), p.notes) == ([-1, 0, 10_000], [])


def test_processes_and_the_series_of_counters_stay_apart(tmp_path):
    events = [named("process", "Browser", 7), event("X", "a", 0, 1, pid=7)]
    events += [event("X", "b", 0, 1, pid="GPU"), event("C", "pets", 0, args={"cats": 1, "dogs": 2})]
    events += [event("C", "heap", 1, pid=pid, args={"value": pid}) for pid in (7, 8)]
    p = loaded(tmp_path, events)
    assert p.events().process[0] == 7 != p.events().process[1]
    assert dict(zip(p.counters().name, p.counters().value, strict=True)) == {
        "pets cats": 1,
        "pets dogs": 2,
        "heap (process 7)": 7,
        "heap (process 8)": 8,
    }


def test_pytorch_kernels_get_their_op_line_scope_and_step(tmp_path):
    p = loaded(tmp_path, TORCH)
    events, ops = p.events().set_index("name"), p.ops().set_index("name")
    kernel = events.loc["sgemm"]
    assert (kernel.kind, kernel.device, kernel.track) == ("kernel", "gpu:0", "gpu:0 stream 7")
    assert (kernel.file, kernel.line, kernel.scope) == ("train.py", 7, "nn.Module: Linear_0")
    assert (kernel.step, kernel.process) == (4, 500)
    assert tuple(events.loc["Memcpy DtoH", ["kind", "bytes", "line"]]) == ("transfer", 64, 20)
    assert events.scope["Memcpy DtoH"] == "read/copy"
    assert events.step.isna()["aten::zero_"]
    assert events.kind["cudaStreamSynchronize"] == "sync"
    assert tuple(ops.loc["aten::addmm", ["calls", "host_s", "device_s"]]) == (1, 60e-6, 150e-6)
    assert p.ops("shape").set_index("name")["shape"]["aten::linear"] == "[8,4], [2,4]"
    assert p.counters()[["name", "value"]].values.tolist() == [["[memory] cpu allocated bytes", 9]]
    assert p.steps()[["step", "wall_s", "calls"]].values.tolist() == [[4, 400e-6, 3]]
    assert tuple(p.lines().loc[0, ["function", "calls", "device_s"]]) == ("train", 2, 150e-6)


def test_jax_counts_each_call_and_each_instant_of_a_device_once(tmp_path):
    p = loaded(tmp_path, JAX)
    assert p.ops()[["name", "calls", "host_s", "device_s"]].values.tolist() == [
        ["step", 2, 60e-6, 160e-6],
        ["act", 1, 10e-6, 40e-6],
    ]
    columns = ["name", "program", "scope", "phase", "file", "line", "calls"]
    top = ["fusion.1", "jit_step", "head", "backward", "model.py", 9, 2]
    assert p.kernels()[columns].values.tolist()[0] == top
    assert set(p.events().device.dropna()) == {"tpu:0", "cpu:0"}
    assert sorted(set(p._trace.slices.launch_ns.tolist())) == [-1, 10_000, 50_000, 90_000]
    assert list(p.steps().step) == [2]


def test_mxnet_operators_count_once_on_threads_with_long_ids(tmp_path):
    p = loaded(tmp_path, MXNET)
    assert p.ops()[["name", "calls", "host_s"]].values.tolist() == [["dot", 2, 60e-6]]
    assert list(p.events().kind) == ["sync", "op", "op"]
    assert (p.events().track.nunique(), set(p.events().process)) == (3, {0})
    assert list(p.counters().name) == ["Memory: cpu/0"]


def test_an_annotation_across_python_functions_counts_each_instant_once(tmp_path):
    calls = [
        ("a.py(1): main", 0, 100),
        ("b.py(2): __enter__", 10, 10),
        ("b.py(3): __exit__", 70, 20),
    ]
    events = [event("X", *call, cat="python_function") for call in calls]
    p = loaded(tmp_path, [*events, event("X", "forward", 15, 60, cat="user_annotation")])
    costs = dict(zip(p.lines().function, p.lines().cost_s, strict=True))
    assert costs == {"main": 75e-6, "__exit__": 20e-6, "__enter__": 5e-6}


def test_flows_that_are_bound_to_their_events_are_followed_or_noted(tmp_path):
    events = [
        event("X", "post", 0, 10, bind_id="0x1", flow_out=True),
        event("X", "relay", 20, 10, tid=2, bind_id="0x1", flow_in=True, flow_out=True),
        event("X", "run", 40, 10, tid=3, bind_id="0x1", flow_in=True),
        event("X", "stray", 60, 10, tid=3, bind_id="0x2", flow_in=True),
    ]
    p = loaded(tmp_path, events)
    assert p._trace.slices.launch_ns.tolist() == [-1, 0, 20_000, -1]
    assert noted(p, "1 flow event that join")


def test_names_that_are_not_utf8_stay_apart_and_can_be_shown(tmp_path):
    events = [event("X", "café", 0, 1), event("X", "cafè", 2, 1)]
    p = loaded(tmp_path, json.dumps(events, ensure_ascii=False).encode("latin-1"))
    assert len(set(p.ops().name)) == 2
    assert repr(p).encode()
    p.save(tmp_path / "page.html")


def test_a_tpus_copies_take_the_line_of_the_op_that_needs_them(tmp_path):
    def op(name, start, operand, **args):
        text = f"%{name} = f32[8] {name}(f32[8] %{operand})"
        return event("X", name, start, 10, args={"hlo_category": "x", "long_name": text, **args})

    events = [
        *(named("process", "/device:TPU:0", 1), named("thread", "XLA Ops", 1, 1)),
        *(op("copy-start", 0, "input"), op("copy-done", 10, "copy-start")),
        *(op("add", 20, "copy-done", source="model.py:7"), op("lone", 30, "input")),
    ]
    p = loaded(tmp_path, events)
    line = p.lines().iloc[0]
    assert (line.line, line.cost_s, line.estimated) == (7, pytest.approx(30e-6), True)
    assert noted(p, "no line for 25% of the kernels' time")
    assert [text for text in repr(p).splitlines() if "<unknown>" in text and "25%" in text]


def test_one_gpu_has_its_busy_time_with_its_copies(tmp_path):
    on_gpu = {"pid": 0, "tid": 7}
    events = [
        event("X", "aten::mm", 0, 100, cat="cpu_op"),
        event("X", "Memcpy HtoD", 10, 30, cat="gpu_memcpy", **on_gpu),
        event("X", "gemm", 40, 20, cat="kernel", **on_gpu),
    ]
    p = loaded(tmp_path, events)
    [gpu] = p.devices().itertuples()
    assert (gpu.busy_s, gpu.idle_s, gpu.copy_s) == pytest.approx((50e-6, 50e-6, 30e-6))
    assert "50.0 µs    50%  50.0 µs" in repr(p)
