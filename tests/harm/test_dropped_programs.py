"""XLA's tracer must never read a program that has been freed, and none is held for long."""

import jax
import jax.numpy as jnp
import pytest

import nbprof
from tests.helpers import run_script

# glibc then overwrites freed memory, so that a late read is likely to crash.
SCRIBBLE = {"MALLOC_PERTURB_": "165"}


@pytest.mark.parametrize("first_run", ["", "f(x).block_until_ready()"], ids=["inside", "before"])
def test_a_function_may_be_dropped_while_its_work_runs(tmp_path, first_run):
    script = f"""
        import time, jax, jax.numpy as jnp, nbprof
        x, functions = jnp.ones((512, 512), int), []
        for i in range(16):
            functions.append(f := jax.jit(lambda x, i=i: (x + i) @ x))
            {first_run}
        del f
        with nbprof.profile(kernels="all") as p:
            results = [functions.pop()(x) for _ in range(16)]
            jax.block_until_ready(results), time.sleep(0.01)
        print(int(results[1][0, 0]), p.kernels().name.str.startswith("dot").any())
    """
    assert run_script(tmp_path, script, SCRIBBLE) == "7680 True\n"


@pytest.mark.usefixtures("no_collections")
def test_dropped_programs_do_not_pile_up():
    x = jnp.ones(3)

    def throwaways():
        executables = x.device.client.live_executables()
        return sum(one.hlo_modules()[0].name == "jit_throwaway" for one in executables)

    with nbprof.profile(kernels="all"):
        for i in range(12):

            def throwaway(x, i=i):
                return x + i

            jax.jit(throwaway)(x).block_until_ready()
        del throwaway
        assert throwaways() <= 3
    assert throwaways() == 0
