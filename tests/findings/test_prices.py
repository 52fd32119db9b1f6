"""A price holds only what its fix can save."""

import time

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
import scipy.optimize

import nbprof
from nbprof._analysis.findings import findings
from nbprof._attribute.attribute import attribute
from nbprof._model import Kind, TraceBuilder
from tests.findings.cases import CASES, WASTE
from tests.findings.cases.registry import normal
from tests.findings.test_cases import profile_case
from tests.helpers import MEASURES_TIME
from tests.recordings import archive
from tests.recordings.plugin import path_of, recording_of
from tests.views.traces import MS, cell

LOADERS = [name for name, case in CASES.items() if "would save nothing" in case.says]


def eager_line(**python):
    """Return the trace of 1,000 eager ops with 100 ms of dispatch, on a line with some Python."""
    builder, line = TraceBuilder(), (cell(1),)
    builder.track("MainThread")
    times = {"dispatch_ns": 100 * MS, "cost_ns": 100 * MS}
    builder.site(line, kind=Kind.OP, name="add", eager=True, count=1000, **times)
    builder.site(line, kind=Kind.PYTHON, cost_ns=python["python_ns"], **python)
    return builder.build(100 * MS + python["python_ns"])


def eager_loop(trace):
    [finding] = [one for one in findings(trace) if one.kind == "eager-loop"]
    return finding


@pytest.mark.parametrize("own_ms", [0, 100, 500])
def test_jit_saves_dispatch_and_jaxs_python_but_never_the_users(own_ms):
    finding = eager_loop(eager_line(python_ns=(50 + own_ms) * MS, jax_ns=50 * MS))
    assert finding.seconds == pytest.approx(0.15)
    assert "guess" not in finding.cause


def test_a_price_holds_neither_the_hooks_nor_the_caches_that_they_empty():
    trace = eager_line(python_ns=80 * MS, jax_ns=50 * MS, overhead_ns=30 * MS)
    assert eager_loop(trace).seconds == pytest.approx(0.12)


@pytest.mark.parametrize(("own_ms", "at_stake_s"), [(0, [0.1]), (60, [0.04]), (100, [])])
def test_a_hook_that_runs_beside_a_kernel_does_not_hide_it(own_ms, at_stake_s):
    builder, line = TraceBuilder(), (cell(1),)
    builder.track("MainThread")
    call = builder.site(line, kind=Kind.OP, name="step", count=1)
    builder.site(line, kind=Kind.KERNEL, name="sort", count=1, launcher=call, device_ns=100 * MS)
    times = {"python_ns": 100 * MS, "cost_ns": 100 * MS, "overhead_ns": (100 - own_ms) * MS}
    builder.site(line, kind=Kind.PYTHON, jax_ns=0, **times)
    found = findings(builder.build(100 * MS, has_kernels=True))
    assert [f.seconds for f in found if f.kind == "hot-kernel"] == pytest.approx(at_stake_s)


def test_python_that_was_not_measured_is_called_a_guess():
    finding = eager_loop(eager_line(python_ns=900 * MS))
    assert finding.seconds == pytest.approx(0.7)
    assert "guess" in finding.cause


@pytest.mark.parametrize("name", [*LOADERS, "numpy_on_the_line_of_an_eager_op"])
def test_nothing_is_promised_where_something_else_is_the_limit(name):
    assert [f for f in findings(attribute(archive.load(path_of(name)))) if f.kind in WASTE] == []


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.kind == "python"])
def test_a_python_finding_gives_no_share_beside_that_of_the_summary(name):
    p = nbprof.Profile(attribute(archive.load(path_of(name))))
    assert "%" not in str(p.findings[0])
    assert p.findings[0].seconds <= p.breakdown()["python"]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if not case.compiles][::4])
def test_the_parts_of_a_sites_time_never_exceed_it(name):
    sites = attribute(archive.load(path_of(name))).sites
    parts_ns = np.nan_to_num(sites.jax_ns) + sites.blocked_ns + sites.overhead_ns
    assert (parts_ns <= sites.cost_ns - sites.handed_ns + 1).all()
    assert sites.wait_overhead_ns.sum() <= sites.handed_ns.sum() + 1


def spin(seconds):
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        sum(range(300))
    return 1.0


def shares(work):
    """Return the parts of the Python time of `work` that are JAX's, and that are blocked."""
    jax.block_until_ready(work())

    def live():
        with nbprof.profile():
            work()

    sites = attribute(recording_of(live)).sites
    net_ns = sites.python_ns.sum() - sites.overhead_ns[sites.kind == Kind.PYTHON].sum()
    return np.nansum(sites.jax_ns) / net_ns, sites.blocked_ns.sum() / net_ns


@MEASURES_TIME
@pytest.mark.parametrize("own_work", ["numpy", "operator", "python", "sleep", "scipy"])
def test_the_users_work_on_the_line_of_an_op_is_not_jaxs(own_work):
    values, x = np.random.default_rng(0).random((400, 400)), jnp.zeros(())

    def objective(w):
        return float(x + 1.0) + float(w @ w)

    jax_share, blocked_share = shares(
        {
            "numpy": lambda: [x + float(np.sort(values)[0, 0]) for _ in range(100)],
            "operator": lambda: [x + float((values**1.5)[0, 0]) for _ in range(100)],
            "python": lambda: [x + spin(0.001) for _ in range(100)],
            "sleep": lambda: [x + (time.sleep(0.002) or 1.0) for _ in range(100)],
            "scipy": lambda: scipy.optimize.dual_annealing(
                objective, [(-1, 1)] * 20, maxfun=500, no_local_search=True, seed=0
            ),
        }[own_work]
    )
    assert jax_share < 0.4
    assert blocked_share == 0


@MEASURES_TIME
@pytest.mark.parametrize("caller", ["indexing", "grad", "optax"])
def test_the_python_of_jax_and_of_its_libraries_is_jaxs(caller):
    x, optimiser = normal(8), optax.adam(0.1)
    state, slope = optimiser.init(x), jax.grad(lambda x: jnp.tanh(x).sum())
    jax_share, _ = shares(
        {
            "indexing": lambda: [x.at[i % 8].set(1.0) for i in range(500)],
            "grad": lambda: [slope(x) for _ in range(500)],
            "optax": lambda: [optimiser.update(x, state) for _ in range(500)],
        }[caller]
    )
    assert jax_share > 0.6


@MEASURES_TIME
@pytest.mark.parametrize("name", ["loader_in_a_thread", "loader_in_a_process"])
def test_a_wait_for_a_loader_is_seen(name, monkeypatch):
    # The sampler has to meet several waits, which it can fail to do in a fifth of a second.
    monkeypatch.setattr("tests.findings.cases.loaders.PASSES", 120)
    sites = attribute(recording_of(lambda: profile_case(name))).sites
    line = sites.blocked_ns.argmax()  # Starting a process takes long too, on another line.
    assert sites.blocked_ns[line] > sites.python_ns[line] / 2 > sites.python_ns.sum() / 10


@MEASURES_TIME
def test_the_hooks_time_is_kept_and_their_waiting_is_not():
    step, x = jax.jit(lambda x: jnp.tanh(x @ x).sum()), normal(1300, 1300)
    step(x).block_until_ready()

    def live():
        with nbprof.profile():
            for _ in range(20):
                float(step(x))

    trace = attribute(recording_of(live))
    assert 0 < trace.sites.overhead_ns.sum() < trace.sites.wait_ns.sum() / 2
