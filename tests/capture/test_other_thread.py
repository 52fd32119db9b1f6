"""Line timing must not disturb the threads that run beside it."""

import contextlib
import sys
import threading
import weakref

import pytest

from nbprof._capture.lines.events import choose_events
from nbprof._capture.lines.other_thread import stack_of, trace_frames
from nbprof._frames import Classifier


class Variable:
    pass


@contextlib.contextmanager
def waiting_thread():
    """Yield a thread that stands in `work`, what lets it end, and a reference to its variable."""
    arrived, leave, references = threading.Event(), threading.Event(), []

    def work():
        variable = Variable()
        references.append(weakref.ref(variable))
        arrived.set()
        leave.wait()

    thread = threading.Thread(target=work)
    thread.start()
    arrived.wait()
    try:
        yield thread, leave, references[0]
    finally:
        leave.set()
        thread.join()


def test_a_variable_is_freed_when_its_function_returns_during_a_look():
    with waiting_thread() as (thread, leave, variable):
        stack, survived = stack_of(thread.ident), []

        def is_wanted(code):
            leave.set()
            thread.join()
            survived.append(variable() is not None)
            return True

        trace_frames(thread.ident, print, is_wanted)
    assert "work" in [code.co_name for code, _ in stack]
    assert set(survived) == {False}


def test_only_wanted_frames_without_a_tracer_get_one():
    with waiting_thread() as (thread, _, _):
        trace_frames(thread.ident, print, lambda code: code.co_name == "work")
        trace_frames(thread.ident, repr, lambda code: code.co_name in ("work", "run"))
        frame, tracers = sys._current_frames()[thread.ident], {}
        while frame:
            if frame.f_trace:
                tracers[frame.f_code.co_name] = frame.f_trace
            frame = frame.f_back
    assert tracers == {"work": print, "run": repr}


@pytest.mark.skipif(sys.version_info < (3, 12), reason="Only sys.monitoring hears other threads.")
def test_a_function_that_is_entered_just_as_the_events_stop_still_runs():
    def entered():
        return "ran"

    class StopsMidway(Classifier):
        def is_user(self, code):
            return code is entered.__code__ and events.stop()

    events = choose_events(None, StopsMidway(()))
    events.start()
    try:
        assert events.exact
        assert entered() == "ran"
    finally:
        events.stop()
