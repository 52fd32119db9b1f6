"""A kernel that several lines wrote is shared among them."""

import gc
import weakref
from dataclasses import replace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import nbprof
from nbprof._model.kernel_lines import KernelLines
from tests.helpers import counting_compiles, jax_is_before, row, run_script
from tests.lines.programs import mark, origins, shares


def fused(x):
    costly = jnp.sin(x) ** 1.7  # costly
    return costly + 1  # cheap


def test_a_fusion_goes_mostly_to_its_costly_line_and_not_to_its_root():
    [kernel] = origins(fused, (100_000,))
    assert mark(kernel.stack) == "costly"
    assert 0 < shares(kernel)["cheap"] < 0.1
    assert sum(shares(kernel).values()) == pytest.approx(1)


def test_a_fusion_of_one_line_is_not_shared():
    [kernel] = origins(lambda x: jnp.sin(x) * 2 + 1, (100_000,))
    assert kernel.shares == ()


def test_a_line_counts_only_the_elements_that_are_used():
    def sliced(x):
        whole = jnp.sin(x)  # whole
        return jnp.sin(whole[:1000])  # part

    [kernel] = origins(sliced, (1_000_000,))
    assert shares(kernel)["whole"] == pytest.approx(0.5, abs=0.1)


def one_kernel_loop(function):
    loops = [one for one in origins(function, ()) if one.operation == "while"]
    if len(loops) > 1 or not loops[0].shares:
        pytest.fail(f"XLA no longer makes one kernel of this loop: {loops}")
    return loops[0]


@pytest.mark.parametrize("is_counted", [True, False])
def test_a_loop_that_is_one_kernel_is_shared_by_the_passes_of_its_lines(is_counted):
    def body(x):
        x = jnp.sin(x)  # outer
        return lax.fori_loop(0, 9, lambda _, x: jnp.sin(x), x)  # inner

    def run(x):
        if is_counted:
            return lax.fori_loop(0, 1000, lambda _, x: body(x), x)
        return lax.while_loop(lambda x: x > 0.01, body, x)

    found = shares(loop := one_kernel_loop(run))
    assert found["inner"] / found["outer"] == pytest.approx(9, rel=0.15)
    assert loop.undivided == pytest.approx(0, abs=1e-6)


def test_what_the_data_decide_stays_on_the_loop():
    def body(_, x):
        x = lax.while_loop(lambda x: x > 0.1, lambda x: jnp.sin(x), x)  # first
        return lax.while_loop(lambda x: x < 9, lambda x: jnp.exp(x), x)  # second

    def run(x):
        return lax.fori_loop(0, 1000, body, x)  # loop

    found = shares(loop := one_kernel_loop(run))
    assert found["loop"] >= loop.undivided > 0.8
    assert sum(found.values()) == pytest.approx(1)


def test_a_line_that_all_such_loops_call_has_their_time():
    def slope(x):
        return jnp.sin(jnp.sin(jnp.sin(x)))  # slope

    def body(_, x):
        x = lax.while_loop(lambda x: x > 0.1, lambda x: slope(x), x)
        return lax.while_loop(lambda x: x > 0.01, lambda x: slope(x), x)

    assert shares(one_kernel_loop(lambda x: lax.fori_loop(0, 1000, body, x)))["slope"] > 0.9


@pytest.fixture(scope="module")
def profile():
    step, x = jax.jit(fused), jnp.ones(2_000_000)
    step(x).block_until_ready()
    with counting_compiles() as compiled, nbprof.profile(kernels="all") as p:
        step(x).block_until_ready()
    assert "jit(fused)" not in [name for _, name in compiled]
    return p


def check_shared(p):
    costly, cheap, [kernel_s] = row(p, "# costly"), row(p, "# cheap"), p.kernels().device_s
    assert costly.device_s > 10 * cheap.device_s > 0
    assert costly.device_s + cheap.device_s == pytest.approx(kernel_s)
    assert costly.estimated
    assert cheap.estimated


def test_the_shares_add_up_to_the_kernel_which_keeps_one_row(profile):
    check_shared(profile)
    assert profile.lines().cost_s.sum() == pytest.approx(profile.wall_s)
    assert list(profile.kernels().line) == [row(profile, "# costly").line]
    assert any("shared among its lines" in note for note in profile.notes)


def test_the_shares_are_saved_and_merged(profile, tmp_path):
    profile.save(tmp_path / "fused.nbprof")
    check_shared(nbprof.load(tmp_path / "fused.nbprof"))
    check_shared(nbprof.merge([profile, nbprof.load(tmp_path / "fused.nbprof")]))


def test_folded_stacks_have_each_line(profile, tmp_path):
    profile.save(tmp_path / "fused.folded")
    text = (tmp_path / "fused.folded").read_text()
    assert all(f":{row(profile, code).line})" in text for code in ("# costly", "# cheap"))


@pytest.mark.parametrize("share", [np.nan, np.inf, -1, 0, 7])
def test_shares_that_make_no_sense_lose_no_time(profile, share):
    table = profile._trace.kernel_lines
    damaged = KernelLines.of(len(table), site=table.site, stack=table.stack, share=share)
    p = nbprof.Profile(replace(profile._trace, kernel_lines=damaged))
    assert p.lines().device_s.sum() == pytest.approx(p.kernels().device_s.sum())


def test_a_trace_of_jax_profiler_is_shared_too(tmp_path):
    step, x = jax.jit(fused), jnp.ones(2_000_000)
    step(x).block_until_ready()
    options = jax.profiler.ProfileOptions()
    options.python_tracer_level = 0
    with jax.profiler.trace(tmp_path, profiler_options=options):
        step(x).block_until_ready()
    check_shared(nbprof.load(tmp_path))


def test_a_throwaway_function_gets_its_lines_and_is_freed_with_its_constants():
    def run(x):
        data = np.ones((2000, 300), "float32")

        def throwaway(x):
            product = data @ x  # product
            return jnp.tanh(product)

        jax.jit(throwaway)(x).block_until_ready()
        return weakref.ref(data)

    x = jnp.ones(300)
    with nbprof.profile(kernels="all") as p:
        data = run(x)
        gc.collect()
        assert data() is None
    kernels = p.kernels()
    product = kernels.loc[kernels.flops.idxmax()]
    assert (product.line, product.line_inferred) == (row(p, "# product").line, False)


def test_a_program_from_the_persistent_cache_has_its_lines_until_the_source_moves(tmp_path):
    source = """
        import jax, jax.numpy as jnp, nbprof

        jax.config.update("jax_compilation_cache_dir", "cache")
        jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
        SOURCE = "def f(x): \\n y = jnp.cumsum(x) \\n return jnp.cumsum(jnp.sort(y))"

        x = jnp.ones(10_000)
        for blank_lines in (0, 0, 10):
            exec(compile("\\n" * blank_lines + SOURCE, "model.py", "exec"))
            with nbprof.profile(kernels="all") as p:
                jax.jit(f)(x).block_until_ready()
            kernels = p.kernels()
            sums, sort = (kernels[kernels.name.str.contains(x)] for x in ("window", "sort"))
            print(sorted(set(sums.line)), sort.line_inferred.all())
    """
    compiled, cached, moved = run_script(tmp_path, source).splitlines()
    assert compiled == cached == "[2, 3] False"
    assert moved.endswith("True") or (jax_is_before("0.8") and moved == "[12, 13] False")
