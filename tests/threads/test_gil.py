"""Who is taken to have kept the GIL from a sample."""

from nbprof._record.threads.followed import Followed, Who
from nbprof._record.threads.gil import Delay, holders

MS = 1_000_000
DELAY = Delay(2 * MS, has_waited=True)


def thread(name, ran_ns):
    one = Followed(Who(name), 0, 0)
    one.ran_ns = ran_ns
    return one


def test_one_long_run_of_the_profiled_thread_explains_the_delay():
    assert holders([thread("other", 50 * MS)], thread("profiled", 2 * MS), DELAY) == []


def test_many_short_runs_of_the_profiled_thread_do_not():
    other = thread("other", 50 * MS)
    assert holders([other], thread("profiled", 2 * MS), DELAY, wakes=10) == [other]
