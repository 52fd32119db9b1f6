import subprocess
import sys

from tests.helpers import ROOT

TESTS = """
import collections, time, pytest

tries = collections.Counter()
timed = pytest.mark.measures_time

def is_first(name):
    tries[name] += 1
    return tries[name] == 1

def helper(holds):
    assert holds

@timed
def test_own_assertion():
    assert not is_first("own")

@timed
def test_own_assertion_twice():
    assert is_first("twice") is None

@timed
def test_exception():
    1 / (not is_first("exception"))

@timed
def test_helper():
    helper(not is_first("helper"))

@timed
@pytest.mark.timeout(0.2)
def test_timeout():
    time.sleep(5 * is_first("timeout"))

def test_unmarked():
    assert not is_first("unmarked")
"""


def test_only_a_marked_tests_own_assertion_gets_one_retry_which_is_printed(tmp_path):
    (file := tmp_path / "test_some.py").write_text(TESTS)
    command = [sys.executable, "-m", "pytest", "-q", "-p", "tests.retries", "-c", file, file]
    (empty := tmp_path / "pytest.ini").touch()
    command[-2] = empty
    lines = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout.splitlines()

    retried = [line.split("::")[1].split(":")[0] for line in lines if line.startswith("RETRIED")]
    assert retried == ["test_own_assertion", "test_own_assertion_twice"]
    assert lines[-1].startswith("5 failed, 1 passed, 2 rerun")
