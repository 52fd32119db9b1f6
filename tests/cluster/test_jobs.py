"""Real processes that train one sharded model."""

import re
import shutil
import signal

import pytest

import nbprof
from tests.cluster.job import SKEW_NS, clock_error_ns, ranks, run_job
from tests.helpers import MEASURES_TIME, needs_jax, row

STEPS = 10

# The clocks of process 1 are 5 s ahead. Process 2 is slow in the second capture.
TRAINING = f"""
import contextlib, pickle, signal, threading
from jax._src.distributed import global_state

with nbprof.profile(save="joined/"):
    join()
    w, x = model()

def fit(w, delay_s):
    for _ in range({STEPS}):
        time.sleep(0.06)  # the same everywhere
        time.sleep(delay_s)  # the planted line
        w, loss = train(w, x)
        nbprof.counter("loss", float(loss))
        nbprof.step()
    return np.asarray(w)

with nbprof.profile(save="balanced/"):
    profiled = fit(w, 0)
with nbprof.profile(save="slow/"):
    fit(w, 0.3 * (rank == 2))
# Collectives hang unless each process compiles the very same program, down to its source lines.
with nbprof.profile(save="alone/") if rank == 0 else contextlib.nullcontext():
    float(jax.jit(lambda x: jnp.sin(x).max())(x))
assert (profiled == fit(w, 0)).all()

running = nbprof.start(save="left/")
fit(w, 0)
assert len(pickle.loads(pickle.dumps(running)).steps()) == {STEPS}
jax.distributed.shutdown()
nbprof.stop()
assert not vars(global_state).keys() & {{"initialize", "shutdown"}}
caught = int(open("/proc/self/status").read().split("SigCgt:")[1].split()[0], 16)
assert not caught >> (signal.SIGABRT - 1) & 1
for thread in threading.enumerate():
    if thread.name.startswith("nbprof"):
        thread.join(60)
        assert not thread.is_alive()
"""


@pytest.fixture(scope="module")
def job(tmp_path_factory):
    folder = tmp_path_factory.mktemp("job")
    statuses, logs = run_job(folder, 3, TRAINING, skews_ns={1: SKEW_NS})
    assert statuses == [0, 0, 0], "\n".join(logs)
    return folder


def imbalances(profile):
    return [finding for finding in profile.findings if finding.kind == "imbalance"]


@pytest.mark.parametrize("name", ["joined", "balanced", "left"])
def test_each_process_writes_a_file_of_its_own_whenever_it_joined_or_left(job, name):
    names = sorted(file.name for file in (job / name).iterdir())
    assert names == [f"process-000{rank}.nbprof" for rank in range(3)]
    assert [set(p.events().process) for p in ranks(job / name)] == [{0}, {1}, {2}]
    assert set(nbprof.load(job / name).events().process) == {0, 1, 2}


def test_nothing_is_multiplied_by_the_number_of_processes(job):
    p, each = nbprof.load(job / "balanced"), ranks(job / "balanced")
    assert p.wall_s == pytest.approx(sum(one.wall_s for one in each) / 3)
    assert p.breakdown().sum() == pytest.approx(p.wall_s)
    assert p.lines().cost_s.sum() == pytest.approx(p.wall_s)
    assert dict(zip(p.ops().name, p.ops().calls, strict=True)) == {"train": STEPS}
    assert list(p.steps().step) == list(range(STEPS))
    assert len(p.events()) == sum(len(one.events()) for one in each)
    assert p.counters().groupby(["name", "process"]).size().to_dict() == {
        ("loss", rank): STEPS for rank in range(3)
    }


def test_a_slow_process_is_named_with_its_line(job):
    p = nbprof.load(job / "slow")
    (finding,) = imbalances(p)
    assert "the planted line" in finding.location.code
    assert "process 2" in finding.title
    assert p.findings[0] == finding
    assert row(p, "the planted line").cost_s >= 0.3 * STEPS / 3 * 0.9


def test_a_balanced_run_has_no_imbalance(job):
    assert not imbalances(nbprof.load(job / "balanced"))


def test_the_stated_error_of_the_clocks_holds_the_true_one(job):
    for name in ("joined", "balanced", "slow", "left"):
        true_ns, stated_ns = clock_error_ns(job / name)
        assert true_ns <= stated_ns + 1
    (note,) = [note for note in nbprof.load(job / "slow").notes if note.startswith("Clocks")]
    assert re.search(r"within [\d.]+ [µm]s.* process 1 was [45]\.\d+ s ahead", note)


@MEASURES_TIME
def test_a_clock_that_is_5_s_ahead_is_put_right_to_within_1_ms(job):
    # The best of four captures, since a busy machine can spoil every round trip of one.
    errors = [clock_error_ns(job / name)[0] for name in ("joined", "balanced", "slow", "left")]
    assert min(errors) < 1_000_000


def test_no_step_ends_in_one_process_before_it_began_in_another(job):
    events = nbprof.load(job / "slow").events()
    launched = events[events.kind == "op"].groupby("step").start_ns.max()
    reads = events[events.name == "float"]
    ended = (reads.start_ns + reads.duration_ns).groupby(reads.step).min()
    assert len(ended) == STEPS
    assert (launched <= ended + 2 * clock_error_ns(job / "slow")[1]).all()


def test_one_process_can_be_profiled_without_the_others(job):
    assert "is missing processes 1 and 2" in nbprof.load(job / "alone").notes[0]


@pytest.mark.parametrize("lost", [0, 2])
@pytest.mark.parametrize("fate", ["missing", "damaged", "stale"])
def test_a_lost_file_gives_the_rest_with_a_note(job, tmp_path, lost, fate):
    file = shutil.copytree(job / "slow", tmp_path / "run") / f"process-000{lost}.nbprof"
    if fate == "missing":
        file.unlink()
    elif fate == "damaged":
        file.write_bytes(file.read_bytes()[:2000])
    else:
        shutil.copy(job / "balanced" / file.name, file)
    p = nbprof.load(tmp_path / "run")
    assert set(p.events().process) == {0, 1, 2} - {lost}
    notes = " ".join(p.notes)
    assert f"is missing process {lost}" in notes
    assert "Clocks are aligned to within" in notes
    assert (file.name in notes) == (fate != "missing")
    assert len(imbalances(p)) == (lost != 2)


KILLED = """
join()
w, x = model()
try:
    with nbprof.profile(save="run/"):
        for number in range(1000):
            w, loss = train(w, x)
            float(loss)
            nbprof.step()
            if number == 5 and rank == {victim}:
                {wait}
                os.kill(os.getpid(), 9)
finally:
    print("The block has ended.", flush=True)
    {leave}
"""


@needs_jax("0.10", "older ones exit and do not abort")
def test_the_others_save_their_profiles_before_jax_aborts_them_for_a_dead_coordinator(tmp_path):
    script = KILLED.format(victim=0, wait="", leave="time.sleep(200)")
    statuses, logs = run_job(tmp_path, 2, script)
    assert statuses == [-signal.SIGKILL, -signal.SIGABRT], logs
    assert len(nbprof.load(tmp_path / "run" / "process-0001.nbprof").steps()) in (5, 6)


def test_processes_that_hang_and_are_killed_leave_what_they_had(tmp_path):
    """Process 1 stops, so that process 0 hangs in a collective, until both have been saved."""
    wait = "while len([n for n in os.listdir('run') if n[0] != '.']) < 2: time.sleep(0.1)"
    statuses, logs = run_job(tmp_path, 2, KILLED.format(victim=1, wait=wait, leave="os._exit(1)"))
    assert statuses == [1, -signal.SIGKILL], logs
    p = nbprof.load(tmp_path / "run")
    assert len(p.steps()) == 6
    assert "The capture had not ended in process 1" in " ".join(p.notes)
