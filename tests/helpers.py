import contextlib
import os
import shutil
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import jax
import jax.numpy as jnp
import pytest
from jax._src import monitoring

ROOT = Path(__file__).parents[1]

# For the few end-to-end tests that judge measured time. See retries.py.
MEASURES_TIME = pytest.mark.measures_time


def jax_is_before(version):
    return jax.__version_info__ < tuple(map(int, version.split(".")))


def needs_jax(version, reason):
    """Return a mark that skips a test, or a `pytest.param`, on a JAX older than `version`."""
    return pytest.mark.skipif(jax_is_before(version), reason=f"Needs JAX {version}: {reason}")


COPIES_WHAT_WAS_READ = pytest.mark.skipif(
    not jax_is_before("0.12.2"), reason="This XLA orders the read before the write, with no copy."
)


def row(profile, code):
    """Return the one row of `lines()` whose source holds `code`."""
    lines = profile.lines()
    found = lines[lines.code.str.contains(code, regex=False)]
    assert len(found) == 1, f"{code!r} is on {len(found)} lines of\n{profile}"
    return found.iloc[0]


def diagnoses(profile):
    """Return the findings but those that only call a line slow, as any stall can make one."""
    return [one for one in profile.findings if one.kind not in ("python", "hot-kernel")]


def events(profile, kind):
    table = profile.events()
    return table[table.kind == kind]


def calls(profile):
    return dict(zip(profile.ops().name, profile.ops().calls, strict=True))


def here():
    return sys._getframe(1).f_lineno


def busy(seconds):
    until = time.perf_counter() + seconds
    while time.perf_counter() < until:
        pass


@jax.jit
def heavy(m):
    for _ in range(4):
        m = jnp.tanh(m @ m)  # the hot line of heavy
    return m


def matrix(size=700):
    """Return an input for `heavy`, which is then compiled for it."""
    m = jnp.eye(size) + 0.001
    heavy(m).block_until_ready()
    return m


@contextlib.contextmanager
def counting_compiles():
    compiled = []

    def listen(event, duration, **details):
        if event.startswith("/jax/core/compile/"):
            compiled.append((event, details.get("fun_name")))

    jax.monitoring.register_event_duration_secs_listener(listen)
    try:
        yield compiled
    finally:
        monitoring._event_duration_secs_listeners.remove(listen)  # JAX 0.7 has no public way.


def run(shell, cell):
    result = shell.run_cell(textwrap.dedent(cell).lstrip("\n"), store_history=True)
    result.raise_error()
    return result.result


def run_script(folder, source, env=None):
    """Run `source` in a fresh process and return what it printed."""
    script = Path(folder, "script.py")
    script.write_text(textwrap.dedent(source))
    done = subprocess.run(
        [sys.executable, script],
        cwd=folder,
        env=os.environ | (env or {}),
        capture_output=True,
        text=True,
        timeout=180,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def require_program(*names):
    """Return the path of a program. Its absence skips the test, except in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    message = f"This test needs {names[0]} on the PATH."
    if os.environ.get("CI"):
        pytest.fail(message)
    pytest.skip(message)
