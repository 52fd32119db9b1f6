import subprocess
import sys

from tests.helpers import ROOT


def test_signals_finalizers_and_threads_at_random_moments_do_no_harm():
    command = [sys.executable, "-m", "tests.harm.stress", "--seconds", "25", "--seed", "0"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=240)

    assert (done.returncode, done.stdout.partition(" ")[0]) == (0, "survived"), done
