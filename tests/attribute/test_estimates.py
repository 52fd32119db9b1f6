"""The time of the parts of a compiled program, against what the host timed in the same profile."""

from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from benchmarks import oracle_programs as programs
from benchmarks.oracle import seconds, time_of_parts, warm
from nbprof._attribute.attribute import attribute
from nbprof._attribute.kernels.cycles import blended
from nbprof._attribute.kernels.fit import Basis, fitted
from nbprof._attribute.kernels.matching import match
from nbprof._attribute.kernels.runs import Call, Piece, Run
from nbprof._attribute.kernels.samples import clipped
from nbprof._attribute.kernels.sightings import Sightings
from nbprof._attribute.recording import Site
from nbprof._formats.xplane.space import XSpace
from nbprof._model import Kind
from nbprof._record.kernels.budget import AT_ONCE_BYTES, Budget
from tests.helpers import events, matrix, row
from tests.recordings import archive
from tests.recordings.plugin import path_of


@pytest.mark.parametrize(
    "program",
    [programs.alternating, programs.large_then_tiny, programs.callbacks, programs.decode],
    ids=lambda program: program.__name__,
)
def test_a_part_has_its_share_by_ablation(program, recorded):
    parts = programs.PROGRAMS[program]

    def live():
        alone = [warm(program, {part}, 0.5) for part in parts]
        whole = warm(program, parts, 0.5)
        with nbprof.profile(kernels="off"):
            for part, one in zip(parts * 5, alone * 5, strict=True):
                with nbprof.span(part):
                    seconds(*one)
        return whole

    made = []
    spans = events(recorded(lambda: made.append(live()), f"{program.__name__} ablated"), "span")
    p = recorded(lambda: profile_of(*made[0]), f"{program.__name__} whole")

    true = spans.groupby("name").duration_ns.median()[list(parts)].to_numpy()
    found = np.array(time_of_parts(p, parts))
    assert found / found.sum() == pytest.approx(true / true.sum(), abs=0.1)
    assert p.kernels().estimated.any()


def profile_of(function, args):
    with nbprof.profile():
        seconds(function, args)


def test_a_loop_is_not_given_the_rest_of_a_run_that_no_window_saw(recorded):
    program, name = programs.while_loop_then_while_loop, "while loop then while loop"
    parts = programs.PROGRAMS[program]
    whole = recorded(lambda: profile_of(*warm(program, parts, 0.5)), name)
    recording = archive.load(path_of(name))

    p = nbprof.Profile(attribute(replace(recording, windows=recording.windows[:1])))
    assert np.all(np.array(time_of_parts(p, parts)) < time_of_parts(whole, parts))
    assert any("kernels were not seen" in note for note in p.notes)


def test_credit_that_was_saved_up_is_not_spent_on_one_window():
    budget = Budget(unlimited=False)
    assert budget.surplus(0) == 0
    budget.spent = -10 * AT_ONCE_BYTES
    assert budget.credit() - budget.surplus(0) == pytest.approx(AT_ONCE_BYTES, rel=0.5)
    assert Budget(unlimited=True).surplus(0) == 0


def test_the_calls_in_a_scan_are_counted_although_few_were_seen():
    p = nbprof.Profile(attribute(archive.load(path_of("alternating whole"))))

    assert {100 * 250, 100 * 8} <= set(p.kernels().calls)
    assert not p.kernels().calls.isna().any()
    assert len(events(p, "kernel")) < p.kernels().calls.sum() / 10


def test_a_callback_kernel_has_the_time_of_all_its_calls():
    p = nbprof.Profile(attribute(archive.load(path_of("callbacks whole"))))

    kernel = p.kernels().query("name.str.contains('callback')").iloc[0]
    assert kernel.calls == 100
    assert kernel.device_s == pytest.approx(events(p, "callback").duration_ns.sum() / 1e9, rel=0.2)


@pytest.mark.parametrize("error_ns", [-100_000, 100_000])
def test_a_run_finds_its_call_although_the_tracers_clock_has_strayed(error_ns):
    def call(begin_ns):
        site = Site(0, Kind.OP, "f", ())
        return Call(begin_ns, begin_ns + 20_000, begin_ns + 20_000, site, inline=True)

    def run(call):
        start_ns, none = np.array([call.begin_ns + error_ns]), np.zeros(1)
        piece = Piece(0, ["add"], none, none, start_ns, start_ns + 5000, none, none, False, False)
        return Run("jit_f", 1, 0, -1, [piece])

    calls = [call(begin_ns) for begin_ns in (1_000_000, 5_000_000)]
    assert [found for _, found in match(map(run, calls), calls)] == calls


def with_a_stall(recording, kernel, stall_ns):
    """Make the first sighting of a kernel longer."""
    windows = list(recording.windows)
    for at, window in enumerate(windows):
        space = XSpace.FromString(window.xspace)
        [plane] = space.planes
        keys = [one.key for one in plane.event_metadata if one.value.name == kernel.encode()]
        for event in (one for line in plane.lines for one in line.events):
            if event.metadata_id in keys:
                event.duration_ps += stall_ns * 1000
                windows[at] = window._replace(xspace=space.SerializeToString())
                return replace(recording, windows=windows)
    raise LookupError(kernel)


def test_one_stall_is_not_scaled_up():
    recording = archive.load(path_of("alternating whole"))
    before = nbprof.Profile(attribute(recording)).kernels().set_index("name")
    for kernel in before.query("calls >= 100").index[::7]:
        p = nbprof.Profile(attribute(with_a_stall(recording, kernel, 3_000_000)))
        gain_s = p.kernels().set_index("name").device_s[kernel] - before.device_s[kernel]
        assert gain_s < 0.05 * p.wall_s, kernel


@pytest.mark.parametrize("size", [2, 4, 30, 1000])
def test_one_long_time_moves_a_mean_by_a_tenth_at_most(size):
    times = np.append(np.full(size - 1, 100.0), 1e9)
    assert 100 <= clipped(np.zeros(size, int), times, 1).mean() <= 110 + 1e-9


@pytest.mark.parametrize("wanted", [30, 150, 199, 260])
def test_a_fit_meets_the_hosts_time_and_moves_the_surest_estimate_least(wanted):
    ns, bases = np.array([100.0, 60, 40]), np.array([Basis.COUNTED, *[Basis.CORRECTED] * 2])
    found, rest = fitted(ns * 1e6, bases, wanted * 1e6, windows=20)

    sure, *unsure = np.log(found / 1e6 / ns)
    assert (found.sum(), rest) == pytest.approx((wanted * 1e6, 0))
    assert abs(sure) < abs(unsure[0]) == pytest.approx(abs(unsure[1]))


def test_time_that_was_seen_to_pass_does_not_give_way():
    found, rest = fitted(np.array([90e6]), np.array([Basis.CORRECTED]), 100e6, 20, 40e6, 100e6)
    assert (*found, rest) == pytest.approx((60e6, 40e6))


@pytest.mark.parametrize(("passes", "share"), [(1, 0.8), (3, 0.25)])
def test_whole_passes_of_an_outer_loop_outweigh_a_few_looks(passes, share):
    kernel = np.array([0, *[1] * 10, *[2] * 10] * passes)  # The outer loop's, and two inner ones'.
    work_ns, zeros = np.array([1e-3, 100, 300])[kernel], np.zeros(len(kernel), int)
    seen = Sightings([], [], kernel, zeros, zeros, zeros, zeros, work_ns, work_ns, zeros)
    shares = blended(np.array([0, 0.8, 0.2]), seen, np.arange(3))
    assert shares == pytest.approx([0, share, 1 - share], abs=0.01)


def test_a_fit_leaves_what_the_kernels_cannot_explain():
    found, _ = fitted(np.array([1e6]), np.array([Basis.COUNTED]), 50e6, windows=1)
    assert found == [2e6]


def test_an_op_in_a_callback_is_not_blamed_for_its_program(recorded):
    def log(v):
        return v[0] * 2

    @jax.jit
    def train(m):
        def update(m, _):
            m = jnp.tanh(m @ m)
            jax.debug.callback(log, m[0])
            return m, None

        return jax.lax.scan(update, m, None, 10)[0]

    def live():
        m = train(matrix(700)).block_until_ready()
        with nbprof.profile():
            train(m).block_until_ready()

    p = recorded(live)
    assert row(p, "m = jnp.tanh(m @ m)").cost_s > 0.7 * p.wall_s
    assert row(p, "v[0] * 2").cost_s < 0.05 * p.wall_s


@pytest.mark.parametrize("kernels", ["auto", "off"])
@pytest.mark.parametrize("fate", ["dropped", "donated"])
def test_a_small_op_queued_after_a_long_program_is_not_blamed(fate, kernels, recorded):
    sample = jax.jit(lambda m: (programs.repeat(40, programs.large_pass, m), m + 1))
    after = jax.jit(lambda m: m[None] + 1, donate_argnums=(0,) * (fate == "donated"))

    def run(m):
        kept, _ = sample(m)
        kept = after(kept if fate == "donated" else m)
        return kept.block_until_ready()

    def live():
        run(m := matrix(400))
        with nbprof.profile(kernels=kernels):
            run(m)

    p = recorded(live)
    assert row(p, "kept, _ = sample(m)").total_s > 0.85 * p.wall_s


def test_programs_from_one_line_are_each_scaled_by_their_own_calls(recorded):
    def live():
        rare = jax.jit(lambda m: jnp.sort(m, axis=0))
        often = jax.jit(lambda m: programs.repeat(30, lambda m: jnp.tanh(m[:, ::-1] @ m), m))
        steps = [(rare, programs.noise(0, 300, 300)), *[(often, programs.noise(0, 64, 64))] * 40]
        steps = [(step, step(m).block_until_ready()) for step, m in steps]
        with nbprof.profile():
            for step, m in steps * 15:
                step(m).block_until_ready()

    p = recorded(live)
    gaps_s = np.diff(events(p, "op").start_ns) / 1e9
    assert row(p, "rare = jax.jit").estimated or row(p, "often = jax.jit").estimated
    assert row(p, "rare = jax.jit").device_s == pytest.approx(gaps_s[::41].sum(), rel=0.3)
