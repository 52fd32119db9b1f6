"""A target leaves the user's process as it was, whatever XLA does."""

import os
import signal
import subprocess

import jax
import jax.numpy as jnp
import pytest

import nbprof
from tests.helpers import calls, run_script
from tests.targets.programs import like

pytestmark = pytest.mark.usefixtures("plugin")


@pytest.fixture
def workers(monkeypatch):
    """The processes that are started meanwhile."""
    started = []

    class Noted(subprocess.Popen):
        def __init__(self, *args, **options):
            super().__init__(*args, **options)
            started.append(self)

    monkeypatch.setattr(subprocess, "Popen", Noted)
    return started


def test_jax_is_not_started_and_still_takes_its_flags(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import os, jax, jax.numpy as jnp, nbprof

        settings = dict(jax.config.values)
        p = nbprof.inspect(jnp.sin, target="h100")(jax.ShapeDtypeStruct((4,), "f4"))
        print(str(p)[:21], settings == jax.config.values)
        os.environ["XLA_FLAGS"] = "--xla_force_host_platform_device_count=3"
        jax.config.update("jax_platforms", "cpu")
        print(jax.default_backend(), jax.device_count(), jnp.sin(0.0))
        """,
    )
    assert printed.splitlines() == ["nbprof: Fits one H100 True", "cpu 3 0.0"]


def test_a_running_backend_and_a_running_profile_go_on_as_before():
    @jax.jit
    def step(x):
        with jax.ensure_compile_time_eval():
            scale = float(jnp.arange(5.0).sum())  # This runs on the user's own device.
        return scale * x

    x, devices, lower = jnp.ones(4), jax.devices(), jax.stages.Traced.lower
    step(x)
    with nbprof.profile() as p:
        inspected = nbprof.inspect(step, target="h100")(x)
        y = step(x)

    assert list(inspected.memory(by="device").device) == ["gpu:0"]
    assert len(inspected.compiles()) == 1
    assert calls(p) == {"step": 1}
    assert p.compiles().empty
    assert (y.devices(), y.tolist()) == (x.devices(), [10] * 4)
    assert (jax.devices(), jax.stages.Traced.lower) == (devices, lower)


def test_a_crash_of_the_compiler_is_an_error_here(workers):
    def crashing(x):
        os.kill(workers[-1].pid, signal.SIGABRT)
        return x

    with pytest.raises(nbprof.Error, match=r"XLA crashed \(Aborted\)"):
        nbprof.inspect(crashing, target="h100")(like(4))


def test_an_interrupt_passes_and_ends_the_compiler(workers):
    def interrupted(x):
        raise KeyboardInterrupt

    lower = jax.stages.Traced.lower
    with pytest.raises(KeyboardInterrupt):
        nbprof.inspect(interrupted, target="h100")(like(4))

    assert workers[-1].poll() is not None
    assert jax.stages.Traced.lower is lower
