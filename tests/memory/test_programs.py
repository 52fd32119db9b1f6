"""Programs are saved with XLA's memory figures, and their temporaries are part of the peak."""

import re

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._program.saved import programs
from nbprof._units import size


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


@pytest.mark.parametrize("mode", ["all", "api"])
def test_the_peak_has_the_temporaries_on_top_of_the_arrays_of_that_time(mode):
    function, x = outer_sorted(), jnp.ones(1000)
    temp_bytes = function.lower(x).compile().memory_analysis().temp_size_in_bytes
    with nbprof.profile(memory=True, mode=mode) as p:
        held = jnp.ones(temp_bytes // 16)
        function(x).block_until_ready()
        del held
        jnp.ones(temp_bytes // 8).block_until_ready()
    device, earlier = p.memory(by="device").iloc[0], p.memory().set_index("file").peak_bytes
    outside = device.peak_bytes - temp_bytes / 2
    assert outside == pytest.approx(earlier["<before the profile>"], rel=0.5, abs=20_000)
    assert device.total_peak_bytes - outside == pytest.approx(1.25 * temp_bytes, rel=0.01)
    text = " ".join(str(p).split())
    assert "Arrays and temporaries peaked at" in text
    assert f"{size(temp_bytes)} inside sorted_products" in text
    assert re.search(rf"{size(temp_bytes / 4)} +\d+% [^\n]*held = ", str(p))


def test_temporaries_below_the_peak_of_the_arrays_leave_it_alone():
    function, x = outer_sorted(), jnp.ones(500)
    with nbprof.profile(memory=True) as p:
        function(x).block_until_ready()
        jnp.ones(2_000_000).block_until_ready()
    device = p.memory(by="device").iloc[0]
    assert device.total_peak_bytes == device.peak_bytes
    assert "Arrays peaked at" in str(p)
