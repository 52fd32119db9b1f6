"""What holds for the tables and the text of any profile.

The shortest is no longer than the mean, nor that than the longest. No part exceeds its whole. An
unknown count is not added as 0. One quantity has one value, and is marked alike everywhere.
"""

import html
import re
from collections import Counter

import numpy as np
import pytest

from nbprof._model import CAUSES
from nbprof._views import html as static_html
from nbprof._views.summary import summarise
from tests.figures.shown import DURATION, Figure

SPLIT = [f"{cause}_s" for cause in CAUSES]


def close(value):
    return pytest.approx(value, rel=1e-6, abs=1e-6, nan_ok=True)


def at_most(part, whole):
    """What is unknown exceeds nothing."""
    return not np.any(np.asarray(part) > np.asarray(whole) * (1 + 1e-6) + 1e-6)


def is_foreign(p):
    return p.breakdown().isna().all()


def check_tables(p):
    lines, ops, kernels, steps = p.lines(), p.ops(), p.kernels(), p.steps()
    for table in (lines, ops, kernels, steps):
        assert not (table.filter(regex="_s$|^calls$") < 0).any(axis=None)
    assert at_most(lines.cost_s, lines.total_s)
    _check_ops(p, ops, events := p.events())
    _check_kernels(p, kernels, events)
    assert kernels.device_s.sum() == close(ops.device_s.sum())
    if not is_foreign(p):
        breakdown = p.breakdown()
        assert breakdown.sum() == close(p.wall_s)
        assert lines.cost_s.sum() == close(p.wall_s)
        assert lines[SPLIT].sum().tolist() == close(breakdown.tolist())
        assert at_most(lines.total_s, p.wall_s)
        assert at_most(kernels.device_s.sum(), p.wall_s)
        assert at_most(kernels.device_s.sum(), lines.device_s.sum())
        assert at_most(ops.calls.sum(), lines.calls.sum())
        known = steps.dropna(subset="wall_s")
        assert known[SPLIT].sum(axis=1).tolist() == close(known.wall_s.tolist())
        if not p._trace.parts:  # There, a step is the mean of only those processes that had it.
            assert at_most(max(steps.wall_s.sum(), steps.host_s.sum()), p.wall_s)
            assert at_most(steps[SPLIT[1:4]].sum().to_numpy(), breakdown.to_numpy()[1:4])
        assert at_most([finding.seconds or 0 for finding in p.findings], p.wall_s)
    devices = p.devices().dropna(subset="busy_s")
    assert at_most(devices.overlap_s, devices[["compute_s", "collective_s"]].min(axis=1))
    assert at_most(devices.compute_s + devices.collective_s - devices.overlap_s, devices.busy_s)
    if not p._trace.parts:
        assert at_most(devices.busy_s + devices.idle_s, p.wall_s)


def _check_ops(p, by_name, events):
    for ops in (by_name, by_scope := p.ops("scope")):
        assert not (ops.min_s > ops.mean_s).any()
        assert not (ops.mean_s > ops.max_s).any()
        if not p._trace.parts:  # Their counts are rounded means.
            called = ops[ops.calls > 0]
            assert (called.mean_s * called.calls).tolist() == close(called.host_s.tolist())
            assert at_most(ops.max_s, ops.host_s)
    assert by_scope.calls.sum() == by_name.calls.sum()
    assert by_scope.device_s.sum() == close(by_name.device_s.sum())
    if not is_foreign(p) and not p._trace.parts:  # The wait at the end is in no call.
        calls = events[events.kind == "op"].groupby("name").duration_ns.agg(["size", "sum"])
        calls = calls.reindex(by_name.name)
        is_whole = calls["size"].to_numpy() == by_name.calls
        # Under an eager grad, a call has time that is in no event.
        most_s = calls["sum"].to_numpy() / 1e9 + p.breakdown()["dispatch"] + 1e-4
        assert at_most(by_name.host_s[is_whole], most_s[is_whole])


def _check_kernels(p, kernels, events):
    assert not ((kernels.calls == 0) & (kernels.device_s > 0)).any()
    if not p._trace.parts:
        counts = Counter()
        for name, calls in zip(kernels.name, kernels.calls, strict=True):
            counts[name] += calls
        for name, seen in events.name[events.kind == "kernel"].value_counts().items():
            assert at_most(seen, counts[name]), name


def check_text(p):
    text = repr(p)
    assert Figure.of(re.match(f"nbprof: ({DURATION}|0)", text)[1]).shows(p.wall_s)
    if is_foreign(p):
        for own, total in re.findall(rf"^ *({DURATION}) +({DURATION}) +[\d,]+  ", text, re.M):
            assert Figure.of(own).least <= Figure.of(total).most
    else:
        _check_split(p, text)
        _check_findings(p)
        _check_rows(p, text)
    steps = p.steps()
    if median := re.search(f"Steps: The median is ({DURATION})", text):
        assert Figure.of(median[1]).shows(steps.wall_s.median())
        assert "~" in median[1] or steps.estimated.mean() < 0.5
    if outliers := re.search(r"([\d,]+) outliers?\sadded\s~?[\d,.]+\s\S+\s\((\S+%)\)", text):
        assert Figure.of(outliers[1]).shows(steps.outlier.sum())
        assert Figure.of(outliers[2]).least <= 1
    if peak := re.search(rf"peaked at [^,]*? after ({DURATION})", " ".join(text.split())):
        assert Figure.of(peak[1]).least <= p.wall_s


def _check_split(p, text):
    for cause, seconds in p.breakdown().items():
        if shown := re.search(rf"(?:^|   ){cause} ({DURATION}) \((\S+%)\)", text, re.M):
            assert Figure.of(shown[1]).shows(seconds)
            assert Figure.of(shown[2]).shows(seconds / p.wall_s)
        assert shown or seconds < 1e-9


def _check_findings(p):
    breakdown = p.breakdown()
    for finding in p.findings:
        for shown in re.findall(DURATION, finding.title):
            assert Figure.of(shown).least <= p.wall_s, finding.title
        for shown in re.findall(r"\d+%", finding.title):
            assert Figure.of(shown).least <= 1, finding.title
        if share := re.match(r"Python takes (\d+%) of the time", finding.title):
            assert Figure.of(share[1]).shows(breakdown["python"] / p.wall_s), finding.title


def _table(headings, text):
    found = re.search(rf"^ *{headings}.*\n((?:.+\n?)*)", text, re.M)
    return found[1] if found else ""


def _check_rows(p, text):
    """The text and the static HTML have the same figures as the tables."""
    static = static_html.render(summarise(p._trace))
    static = " ".join(html.unescape(re.sub("<[^>]*>", " ", static)).split())
    pattern = rf"^ *({DURATION}) +(\S+%) +({DURATION}) +([\d,]*) +[a-z]+ "
    rows = re.findall(pattern, _table("cost +share", text), re.M)
    assert rows or p.lines().empty
    for (cost, share, total, calls), line in zip(rows, p.lines().itertuples(), strict=False):
        assert Figure.of(cost).shows(line.cost_s), (cost, line)
        assert Figure.of(share).shows(line.cost_s / p.wall_s)
        assert Figure.of(total).shows(line.total_s)
        assert Figure.of(calls).shows(line.calls)
        assert cost.startswith("~") == line.estimated
        assert f"{cost} {share}" in static
    pattern = rf"^ *([\d,]+) +({DURATION}|0) +({DURATION}|0|unknown)  "
    rows = re.findall(pattern, _table("calls +host", text), re.M)
    ops = p.ops()
    assert len(rows) == min(len(ops), 8)
    for (calls, host, device), op in zip(rows, ops.itertuples(), strict=False):
        assert Figure.of(calls).shows(op.calls)
        assert Figure.of(host).shows(op.host_s)
        assert Figure.of(device).shows(op.device_s)
        assert device.startswith("~") == op.estimated
        assert f"{calls} {host} {device}" in static
