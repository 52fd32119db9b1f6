"""Who is blamed for a wait, given what the sampler has added up."""

import pytest

from nbprof._frames import Classifier
from nbprof._model import Frame
from nbprof._record.lines.paths import NOWHERE, Paths
from nbprof._record.threads import line_rows, wait_rows
from nbprof._record.threads.followed import Who
from nbprof._record.threads.positions import State
from nbprof._record.threads.totals import Totals


class Scene:
    """The profiled thread has been blocked for 100 ns, in 20 waits and 20 samples between."""

    def __init__(self):
        self.totals, self.paths = Totals(), Paths(Classifier())
        self.at = self.path("waiting")
        self.totals.blocked[self.at, State.IDLE] = 100

    def path(self, function):
        return self.paths.number_of((Frame("cell", 1, function, ""),)) if function else NOWHERE

    def spends(self, name, function, ns, state=State.WORKING, *, during=True):
        self.totals.elapsed[Who(name), self.path(function), self.at if during else NOWHERE] = ns
        self.totals.states[Who(name), self.path(function), state] = ns

    def wakes(self, name, ns, waiter=None):
        self.totals.woken[Who(waiter) if waiter else self.at, Who(name)] = ns

    def coincides(self, name, call, at_ends, between):
        self.totals.awaited[self.at, call] = self.totals.offered[Who(name), call] = 1
        for pool, counts in [("", (20, 20)), (Who(name).pool, (between, at_ends))]:
            for has_ended, count in enumerate(counts):
                self.totals.coincided[self.at, pool, bool(has_ended)] = count

    def blamed(self):
        spent = line_rows.spent(self.totals, self.paths, is_evented=True)
        return {
            (row["reason"], row["thread"], *(at.function for at in row["thread_stack"])): round(
                row["waited_ns"]
            )
            for row in wait_rows.rows(self.totals, spent, self.paths)
        }


@pytest.fixture
def scene():
    made = Scene()
    made.spends("bystander", "spin", 100)
    return made


def test_the_wait_is_shared_like_the_work_that_its_waker_did_meanwhile(scene):
    scene.spends("loader", "read", 60), scene.spends("loader", "decode", 20)
    scene.spends("loader", "set_up", 500, during=False)
    scene.wakes("loader", 90)
    assert scene.blamed() == {("thread", "loader", "read"): 75, ("thread", "loader", "decode"): 25}


def test_a_wait_that_nobody_ended_is_nobodys(scene):
    assert scene.blamed() == {}


def test_a_waker_that_did_not_work_is_not_blamed(scene):
    scene.spends("timer", "tick", 2), scene.spends("timer", "rest", 98, State.IDLE)
    scene.wakes("timer", 100)
    assert scene.blamed() == {}


def test_a_thread_that_passes_results_on_leads_to_the_one_that_made_them(scene):
    scene.spends("relay", "", 100, State.IDLE), scene.spends("worker", "read", 90)
    scene.wakes("relay", 100), scene.wakes("worker", 100, waiter="relay")
    assert scene.blamed() == {("thread", "worker", "read"): 100}


def test_threads_that_only_wake_each_other_lead_nowhere(scene):
    scene.wakes("a", 100), scene.wakes("b", 100, waiter="a"), scene.wakes("a", 100, waiter="b")
    assert scene.blamed() == {}


def test_a_waker_that_waits_for_a_process_leads_to_that(scene):
    scene.spends("manager", "", 100, State.ON_PROCESS)
    scene.wakes("manager", 100)
    assert scene.blamed() == {("process", ""): 100}


@pytest.mark.parametrize(
    ("call", "loader", "bystander", "is_blamed"),
    [
        ("put", (20, 20), None, True),
        ("put", (4, 4), None, False),  # It had not run when most of the waits ended.
        ("put", (20, 5), (20, 20), True),
        ("put", (20, 20), (20, 20), False),  # Either could be the one.
        ("set", (20, 20), None, False),  # So common a name needs the timing too.
        ("set", (20, 5), None, True),
    ],
)
def test_an_unheard_waker_has_to_be_the_only_one_that_fits(
    scene, call, loader, bystander, is_blamed
):
    scene.spends("loader", "read", 100)
    scene.coincides("loader", call, *loader)
    if bystander:
        scene.coincides("bystander", call, *bystander)
    assert scene.blamed() == ({("thread", "loader", "read"): 100} if is_blamed else {})
