"""The one way in which a test may be tried again.

A test that is marked `measures_time` judges times from a real clock, which a stall of the machine
can upset. It gets one more try, and only if one of its own `assert`s has failed: never after a
crash, a timeout, an exception, or a check in a helper or a fixture. Each retry is printed.
"""

import pytest


class MeasuredTimeError(AssertionError):
    pass


def pytest_configure(config):
    config.addinivalue_line("markers", "measures_time: may be tried once more, see retries.py")


def pytest_collection_modifyitems(items):
    for item in items:
        assert not item.get_closest_marker("flaky"), f"Mark {item.name} with MEASURES_TIME."
        if item.get_closest_marker("measures_time"):
            only = [f"^{MeasuredTimeError.__name__}"]
            item.add_marker(pytest.mark.flaky(reruns=1, reruns_delay=2, only_rerun=only))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    try:
        return (yield)
    except AssertionError as error:
        entry = error.__traceback__
        while entry.tb_next:
            entry = entry.tb_next
        is_own = entry.tb_frame.f_code is getattr(item.function, "__code__", None)
        if is_own and item.get_closest_marker("measures_time"):
            raise MeasuredTimeError(*error.args).with_traceback(error.__traceback__) from None
        raise


def pytest_terminal_summary(terminalreporter):
    for report in terminalreporter.stats.get("rerun", []):
        reason = report.longrepr.reprcrash.message.partition("\n")[0]
        terminalreporter.write_line(f"RETRIED {report.nodeid}: {reason}")
