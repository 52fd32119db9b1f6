import dataclasses
import re
import time

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._analysis import findings
from nbprof._analysis.findings import recompile, rules, slow_host
from nbprof._analysis.findings.loops import Loop, loops_by_line
from nbprof._attribute.attribute import attribute
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.compiles import Compiles
from nbprof._model.trace import Threads
from tests.findings.cases import CASES
from tests.findings.cases.registry import descend, normal
from tests.helpers import diagnoses, run
from tests.recordings import archive
from tests.recordings.plugin import path_of
from tests.views.traces import MS, cell

EVERY_RULE = [*rules.OF_COMPILES, *rules.OF_STEADY_TIME, *rules.OF_TIME_AT_STAKE]


def profile_case(name, **options):
    slow, _ = CASES[name].cells()
    with nbprof.profile(**options):
        jax.block_until_ready(slow())


def said(p):
    return " ".join(repr(p).split())


def saved(name):
    return nbprof.Profile(attribute(archive.load(path_of(name))))


@pytest.mark.parametrize(
    "name", ["static_float", "time_steps_unrolled", "numpy_parameters", "eager_row_update"]
)
def test_findings_survive_save_and_load(name, tmp_path):
    p = saved(name)
    p.save(tmp_path / "run.nbprof")
    assert p.findings[0].kind == CASES[name].kind
    assert nbprof.load(tmp_path / "run.nbprof").findings == p.findings


@pytest.mark.parametrize(
    "options", [{"mode": "api"}, {"kernels": "off"}, {"shapes": True}], ids=str
)
@pytest.mark.parametrize("name", ["static_float", "training_without_jit"])
def test_options_do_not_hide_a_finding(name, options, recorded):
    assert recorded(lambda: profile_case(name, **options)).findings[0].kind == CASES[name].kind


def test_a_kernel_that_mixes_orders_is_not_also_a_hot_kernel():
    assert [f.kind for f in saved("transposed_view_in_a_loop").findings] == ["mixed-order"]


@pytest.mark.parametrize(("queued_ms", "kinds"), [(0, ["python"]), (400, [])])
def test_a_launching_line_is_not_blamed_for_having_lost_its_core(queued_ms, kinds):
    builder, line = TraceBuilder(), (cell(1),)
    builder.track("MainThread")
    builder.site(line, kind=Kind.PYTHON, python_ns=450 * MS, cost_ns=450 * MS)
    builder.site(line, kind=Kind.OP, name="step", count=1, dispatch_ns=MS, cost_ns=MS)
    builder.set_table(Threads.of(1, name=builder.string("MainThread"), run_queue_ns=queued_ms * MS))
    assert [f.kind for f in findings.findings(builder.build(451 * MS))] == kinds


def test_the_report_of_a_cell_opens_with_the_finding_at_the_editors_line(shell, capsys):
    run(shell, "scale = jax.jit(lambda x, by: x * by, static_argnames='by'); x = jnp.ones(3)")
    run(
        shell,
        """
        %%opprof -o p
        folder = %pwd
        for by in (0.1, 0.2, 0.3, 0.4, 0.5, 0.6):
            y = scale(x, by=by)
        """,
    )
    first = shell.user_ns["p"].findings[0]
    assert (first.kind, first.count) == ("recompile", 6)
    assert (first.location.file, first.location.line) == ("In[4]", 4)
    assert [(at.file, at.line) for at in first.related] == [("In[3]", 1), ("In[4]", 3)]
    printed = capsys.readouterr().out
    assert printed.index("compiled 6 times") < printed.index("dispatch")


def test_the_note_says_when_a_second_run_would_compile_again(shell):
    run(shell, "def work(x):\n    return jax.jit(lambda x: jnp.sin(x).sum())(x)\nx = jnp.ones(3)")
    run(shell, "%opprof -q -o first work(x)")
    assert diagnoses(shell.user_ns["first"]) == []
    assert any("second run compiles it again" in note for note in shell.user_ns["first"].notes)


def test_an_ordinary_first_compile_gets_a_note_and_no_finding():
    step, w, x = jax.jit(lambda w, x: descend(w, x)), normal(8, 8), normal(4, 8)
    with nbprof.profile() as p:
        step(w, x)
    assert diagnoses(p) == []
    assert any("First compiles took" in note for note in p.notes)
    assert re.search(
        r"Not judged, of the rest: [^;]* of tracing and compiling, mostly `<lambda>`", said(p)
    )


@pytest.mark.parametrize(("file", "advice"), [("In[2]", "earlier cell"), ("a.py", "nbprof.reset")])
def test_the_note_on_first_compiles_suits_a_cell_or_a_script(file, advice):
    builder, line = TraceBuilder(), (Frame(file, 1, "<module>", ""),)
    builder.track("MainThread")
    builder.site(line, kind=Kind.COMPILE, name="f", count=1, compile_ns=900 * MS, cost_ns=900 * MS)
    builder.set_table(Compiles.of(1, stack=builder.stack(line), duration_ns=900 * MS))
    [note] = findings.review(builder.build(900 * MS)).notes
    assert advice in note


@pytest.mark.parametrize(("reads", "advice"), [(0, "`jax.jit`"), (300, "an option of sampler")])
def test_a_library_that_reads_its_results_is_not_to_be_jitted(reads, advice):
    builder, path = TraceBuilder(), (cell(1), Frame("sampler/run.py", 7, "run", "sampler"))
    builder.track("MainThread")
    times = {"dispatch_ns": 500 * MS, "cost_ns": 500 * MS}
    builder.site(path, kind=Kind.OP, name="add", eager=True, count=600, **times)
    builder.site(path, kind=Kind.SYNC, name="float", count=reads)
    [finding] = findings.findings(builder.build(500 * MS))
    assert finding.kind == "eager-loop"
    assert advice in finding.fix


def test_clearing_the_caches_between_two_profiles_is_not_a_new_function():
    step, x = jax.jit(lambda x: jnp.cos(x).sum()), jnp.ones(3)
    for _ in range(2):
        jax.clear_caches()
        with nbprof.profile() as p:
            step(x)
        assert diagnoses(p) == []


def test_two_causes_share_the_time_and_rank_by_it(recorded):
    def live():
        x, scale = jnp.ones(3), jax.jit(lambda x, by: x * by, static_argnums=1)
        jnp.sin(x)
        with nbprof.profile() as p:
            for by in range(1, 9):
                scale(x, by / 10)
            until = time.perf_counter() + 3 * p.wall_s
            while time.perf_counter() < until:
                jnp.sin(jnp.sin(jnp.sin(x)))

    p = recorded(live)
    assert [f.kind for f in p.findings] == ["eager-loop", "recompile"]
    assert sum(f.seconds for f in p.findings) <= p.wall_s


def test_a_loop_around_the_whole_profile_is_not_blamed(recorded):
    def live():
        def work(x):
            for _ in range(2000):
                x = jnp.sin(x)
            return x

        x = work(jnp.ones(3))
        for _ in range(2):
            with nbprof.profile():
                work(x)

    p = recorded(live)
    assert p.findings[0].location.code == "x = jnp.sin(x)"
    assert [at.code for at in p.findings[0].related] == ["for _ in range(2000):", "work(x)"]


def test_an_array_that_is_refilled_is_not_the_same_array():
    first, batch = jax.jit(lambda batch: batch[0].sum()), np.zeros((1000, 1000))
    first(batch)
    with nbprof.profile() as p:
        for i in range(20):
            batch[:] = i
            first(batch)
    assert p.branches("transfer").total_events == 20
    assert not [f for f in p.findings if "same host array" in f.title]


def test_no_text_advises_all_kernels_when_they_are_on():
    recording = archive.load(path_of("callback_in_each_pass_of_a_scan"))
    for option in ("auto", "all"):
        trace = attribute(dataclasses.replace(recording, kernels_option=option))
        p = nbprof.Profile(dataclasses.replace(trace, kernels_option=option))
        assert ('kernels="all"' in said(p)) == (option == "auto")


def fail(*arguments):
    raise ZeroDivisionError


def break_rule(monkeypatch, kind, find=fail):
    for name in ("OF_COMPILES", "OF_STEADY_TIME", "OF_TIME_AT_STAKE"):
        chosen = [r._replace(find=find) if r.kind == kind else r for r in getattr(rules, name)]
        monkeypatch.setattr(rules, name, chosen)


@pytest.mark.parametrize("rule", EVERY_RULE, ids=lambda rule: rule.kind)
@pytest.mark.parametrize("processes", [1, 2])
def test_a_rule_that_fails_loses_no_other_and_is_named(rule, processes, monkeypatch):
    break_rule(monkeypatch, rule.kind)
    p = nbprof.merge([saved("two_causes_share_the_time_and_rank_by_it") for _ in range(processes)])

    assert {f.kind for f in p.findings} >= {"eager-loop", "recompile"} - {rule.kind}
    [note] = [note for note in p.notes if "ZeroDivisionError" in note]
    assert rule.sought in note
    assert f"Incomplete: nbprof failed in its check for {rule.sought}," in said(p)
    assert rule.sought not in findings.review(p._trace).checked


def test_a_rule_that_fails_keeps_what_it_had_found(monkeypatch):
    def find_then_fail(ledger):
        yield from recompile.find(ledger)
        fail()

    break_rule(monkeypatch, "recompile", find_then_fail)
    assert [f.kind for f in saved("static_float").findings] == ["recompile"]


def test_a_failure_in_comparing_processes_loses_none_of_their_findings(monkeypatch):
    monkeypatch.setattr(slow_host, "find", fail)
    p = nbprof.merge([saved("static_float"), saved("static_float")])

    assert [f.kind for f in p.findings] == ["recompile"]
    assert "failed in its check for a slow process" in said(p)


def test_a_failure_before_any_rule_claims_no_check(monkeypatch):
    monkeypatch.setattr(findings, "Ledger", fail)
    text = said(saved("static_float"))

    assert "Incomplete: nbprof failed" in text
    assert "Checked" not in text


def test_loops_are_found_beside_magics_and_end_at_a_definition():
    source = "%time x = 1\nfor a in b:\n    !ls\n    def f():\n        return [c\n for c in d]\n"
    around = loops_by_line(source)
    assert around[3] == (Loop(2, 6),)
    assert around[5] == (Loop(5, 6),)
    assert 1 not in around
    assert loops_by_line("for ((") == {}
