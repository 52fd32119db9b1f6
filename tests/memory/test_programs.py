"""Programs are saved with XLA's memory figures, whether or not their kernels were seen."""

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._program.saved import programs


def outer_sorted():
    @jax.jit
    def sorted_products(x):
        return jnp.sort(x[:, None] * x[None, :], axis=0)[0]

    return sorted_products


def saved(profile, name="jit_sorted_products"):
    return [one for one in programs(profile._trace) if one.name == name]


@pytest.mark.parametrize("options", [{}, {"kernels": "off", "memory": True}])
@pytest.mark.parametrize("is_warm", [False, True])
def test_a_program_is_saved_with_its_figures_and_its_launches(options, is_warm):
    function, x = outer_sorted(), jnp.ones(100 + is_warm + 2 * len(options))
    if is_warm:
        function(x)
        function(jnp.ones(50))
    with nbprof.profile(**options) as p:
        for _ in range(3):
            function(x).block_until_ready()
    [program] = saved(p)
    stats = function.lower(x).compile().memory_analysis()
    figures = p._trace.programs.figures(program.row)
    assert figures == (x.nbytes, x.nbytes, stats.temp_size_in_bytes, 0)
    assert [launch.runs for launch in program.launches] == [3]


def test_no_program_is_saved_with_neither_kernels_nor_memory():
    with nbprof.profile(kernels="off") as p:
        outer_sorted()(jnp.ones(10))
    assert not len(p._trace.programs)


@pytest.mark.parametrize("kernels", ["auto", "off"])
def test_the_program_that_ran_out_of_memory_is_saved(kernels):
    function, x = outer_sorted(), jnp.ones(10_000_000 + len(kernels))
    with pytest.raises(RuntimeError, match="RESOURCE"), nbprof.profile(kernels=kernels) as p:
        function(x).block_until_ready()
    [program] = saved(p)
    assert p._trace.programs.temp_bytes[program.row] >= 4 * x.size**2
