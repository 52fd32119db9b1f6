import os
import subprocess
import sys

import pytest

from nbprof._cli import main


def python(folder, *words, env=None, **options):
    return subprocess.run(
        [sys.executable, *words],
        cwd=folder,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=180,
        **options,
    )


def command(*words):
    """Run a command that leaves the process as it is, and return its exit status."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "argv", ["nbprof", *map(os.fspath, words)])
        patch.setattr(sys, "path", sys.path[:])
        try:
            return main()
        except SystemExit as exit:
            return exit.code
