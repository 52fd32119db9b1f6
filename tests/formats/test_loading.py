import bz2
import gzip
import json
import os
import random
import sys
import zlib

import numpy as np
import pexpect
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nbprof
from nbprof._formats import foreign_sites, limits
from nbprof._views import loading
from tests.formats import test_systrace
from tests.formats.samples import FTRACE, JAX, MXNET, PLAIN, TORCH, event, loaded, noted
from tests.views.traces import training

MANY = json.dumps([event("X", f"e{at % 9}", at, 1) for at in range(20_000)])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (gzip.compress(b" \n"), "is empty"),
        (b"\x1f\x8b\x08", "is compressed, and is cut short"),
        (b"[]", "holds no trace events"),
        (b"[1, 2]", "holds no trace events"),
        (b'{"name": "package"}', "not a Chrome trace"),
        (b'{"cells": []}', "is a notebook"),
        (b"# tracer: nop\n#\n", "no events"),
        (b"<html><body>404</body></html>", "holds no trace"),
        (b"B|1|step\nE|1\n", "without times"),
        (b"main;work 12\n", "collapsed stacks"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (bz2.compress(b"[]"), "Unpack it first"),
        (b"a,b\n1,2\n", "not a trace that nbprof knows"),
        (b"\x89PNG\r\n\x1a\n\0\0", "not a trace that nbprof knows"),
        (b"[" * 200_000, "nests its JSON too deeply"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_trace_gets_an_error_that_names_the_file_and_the_cause(content, cause, tmp_path):
    with pytest.raises(nbprof.Error, match=f"trace .*{cause}"):
        loaded(tmp_path, content)


def test_a_report_is_told_from_a_system_trace(tmp_path):
    training().save(tmp_path / "report.html")
    with pytest.raises(nbprof.Error, match="nbprof's report"):
        nbprof.load(tmp_path / "report.html")


def test_a_gzipped_profile_opens(tmp_path):
    training().save(tmp_path / "run.nbprof")
    p = loaded(tmp_path, gzip.compress((tmp_path / "run.nbprof").read_bytes()))
    assert repr(p) == repr(training())


def test_a_cut_gzip_gives_what_it_holds(tmp_path):
    packed = gzip.compress(MANY.encode())
    p = loaded(tmp_path, packed[: len(packed) // 2])
    assert 5_000 < len(p.events()) < 15_000
    assert noted(p, "compressed file is cut short")


def test_a_bomb_is_refused_long_before_its_end(tmp_path, monkeypatch):
    shares = []
    monkeypatch.setattr(loading.LoadProgress, "__call__", lambda _, __, share: shares.append(share))
    member = gzip.compress(b" " * (16 << 20))
    with pytest.raises(nbprof.Error, match="past the limit"):
        loaded(tmp_path, gzip.compress(b"[") + member * 400)
    assert max(shares) < 0.1


@pytest.mark.parametrize(
    ("limit", "content"),
    [
        ("MAX_UNPACKED_BYTES", MANY),
        ("MAX_UNPACKED_BYTES", zlib.compress(FTRACE.encode() * 20)),
        ("MAX_EVENTS", MANY),
        ("MAX_EVENTS", FTRACE * 100),
        ("MAX_VALUE_CHARACTERS", json.dumps([event("X", "x" * 1_000_000, 0, 1)])),
        ("MAX_VALUE_CHARACTERS", FTRACE + "x" * 2000),
        ("MAX_NESTED_EVENTS", [event("X", "a", at, 9000 - 2 * at) for at in range(2000)]),
    ],
    ids=lambda value: value if str(value).startswith("MAX") else "",
)
def test_each_limit_is_kept(limit, content, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, limit, 1000)
    with pytest.raises(nbprof.Error, match="past the limit"):
        loaded(tmp_path, content)


@pytest.mark.parametrize("text", ['[{"ph": "X", "ts": 0, "name": "VALUE"}]', FTRACE + "VALUE\n"])
def test_a_value_just_past_its_limit_is_refused(text, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VALUE_CHARACTERS", 4 << 20)
    with pytest.raises(nbprof.Error, match="past the limit"):
        loaded(tmp_path, text.replace("VALUE", "x" * ((4 << 20) + 1)))


@pytest.mark.parametrize("sites", [100, foreign_sites.MAX_SITES])
def test_a_tree_that_is_cut_keeps_its_totals(sites, tmp_path, monkeypatch):
    monkeypatch.setattr(foreign_sites, "MAX_SITES", sites)
    p = loaded(tmp_path, [event("X", "f", at, 1200 - 2 * at) for at in range(600)])
    assert (p.ops().calls[0], p._trace.sites.cost_ns.sum()) == (600, 1_200_000)
    assert noted(p, "nest too deeply")


def test_a_folder_of_pytorch_traces_gives_the_last_of_each_worker(tmp_path):
    for at, name in enumerate(["a_1.100", "a_1.200", "b_2.200"]):
        (path := tmp_path / f"{name}.pt.trace.json").write_text(json.dumps(TORCH))
        os.utime(path, (at, at))
    p = nbprof.load(tmp_path)
    assert list(p.events().query("kind == 'kernel'").process) == [0, 1]
    assert noted(p, "1 earlier trace")
    assert "sgemm" in repr(p)


def test_a_long_load_shows_progress_on_a_terminal_and_clears_it(tmp_path):
    (tmp_path / "long.json").write_text(MANY)
    code = "import nbprof._views.loading as v, nbprof; v.PATIENCE_S = 0; nbprof.load('long.json')"
    shown = pexpect.spawn(sys.executable, ["-c", code], cwd=tmp_path, encoding="utf-8").read()
    *states, blank, rest = shown.split("\r")[1:]
    assert states[0].startswith("Loading long.json: ")
    assert states[0].endswith("% read")
    assert (blank.strip(), rest) == ("", "")


def used_fully(folder, content):
    """Any content must give a profile that all views can show, or else an error of nbprof's."""
    try:
        p = loaded(folder, content)
    except nbprof.Error:
        return False
    assert (p.events().duration_ns >= 0).all()
    assert np.isfinite(p._trace.sites.cost_ns).all()
    assert "could not make" not in p._repr_mimebundle_()["text/html"]
    for name in ("out.json", "out.systrace"):
        p.save(folder / name)
        assert len(nbprof.load(folder / name).events()) >= len(p.events())
    return True


FUZZ_ROUNDS = int(os.environ.get("NBPROF_FUZZ_ROUNDS", 8))
SEEDS = [json.dumps(sample).encode() for sample in (PLAIN, TORCH, JAX, MXNET)]
SEEDS += [test_systrace.FORMS[form].encode() for form in ("text", "page", "trace2html")]
SEEDS += [test_systrace.PACKED]


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_mangled_bytes_give_a_profile_or_an_error(seed, tmp_path):
    rng, opened = random.Random(seed), 0
    for _ in range(FUZZ_ROUNDS):
        data = bytearray(SEEDS[seed])
        for _ in range(rng.randint(1, 4)):
            at, source = rng.randrange(len(data)), rng.randrange(len(data))
            pieces = [rng.randbytes(1), b"", b"9" * 19, b"-", b"e99", data[source : source + 40]]
            data[at : at + rng.choice([0, 1, 1, 30])] = rng.choice(pieces)
        opened += used_fully(tmp_path, bytes(data))
    assert opened or b"viewer-data" in SEEDS[seed]


ODD = st.one_of(
    st.sampled_from([None, True, "", "X", "B", "E", "C", "f", "M", "\udc80", [], [[1]], {}]),
    st.sampled_from([-1, 0, 2**31, 2**63, 10**400, 1e15, -1e15, 1e308, float("nan"), {"a": []}]),
)


@settings(
    max_examples=4 * FUZZ_ROUNDS,
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(st.sampled_from([{"traceEvents": PLAIN}, TORCH, JAX, MXNET]), st.data())
def test_odd_values_in_any_field_give_a_profile(tmp_path, sample, data):
    events = json.loads(json.dumps(sample["traceEvents"]))
    for _ in range(4):
        chosen = data.draw(st.sampled_from(events))
        if isinstance(chosen.get("args"), dict) and data.draw(st.booleans()):
            chosen = chosen["args"]
        chosen[data.draw(st.sampled_from([*chosen, "sf", "id2"]))] = data.draw(ODD)
    assert used_fully(tmp_path, sample | {"traceEvents": events})
