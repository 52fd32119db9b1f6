import contextlib
import gc
import signal
import sys
import threading
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

import nbprof
from nbprof._jax import names, splitting, tracer
from tests.harm.state import differences, state_of_process
from tests.harm.test_interrupts import strike_at_call
from tests.helpers import counting_compiles, events, run, run_script
from tests.loops.programs import recurrence

X = np.array([0.5, 1.5], np.float32)


def kernel_names(profile, program=""):
    kernels = profile.kernels()
    return {name.split(".")[0] for name in kernels[kernels.program.str.contains(program)].name}


def is_split(profile, program=""):
    return "while" in (found := kernel_names(profile, program)) and "call" not in found


def profiled(function, *args, **options):
    with nbprof.profile(kernels="all", **options) as profile:
        result = jax.block_until_ready(function(*args))
    return profile, result


def note(profile, text):
    [found] = [one for one in profile.notes if text in one]
    return found


def executables():
    gc.collect()
    return sum(module.name == "jit_run" for _, module in tracer.live_programs())


def test_a_warm_function_is_split_and_then_runs_as_it_did():
    function, x = recurrence(), jnp.asarray(X)
    expected = function(x)
    assert "call" in kernel_names(profiled(function, x)[0])
    before = executables(), function._cache_size()
    with counting_compiles() as compiled:
        profile, results = profiled(lambda: [function(x) for _ in range(3)], split=True)
        after = profiled(function, x)[0]
    assert is_split(profile)
    np.testing.assert_array_equal(results, [expected] * 3)
    kernels = profile.kernels()
    assert 3 * 40 in set(kernels.calls)
    assert "run ran with loops split" in note(profile, "Times are distorted")
    assert not compiled
    assert events(profile, "compile").empty
    assert profile.breakdown()["compile"] == 0
    calls, pauses = events(profile, "op"), profile._trace.pauses
    assert calls.start_ns.min() >= pauses.end_ns[np.argmax(pauses.end_ns - pauses.start_ns)]
    assert "recompile" not in [finding.kind for finding in profile.findings]
    assert "call" in kernel_names(after)
    assert (executables(), function._cache_size()) == before


def test_a_function_that_compiles_in_the_profile_does_so_once():
    function, x = recurrence(), jnp.asarray(X)
    profile, _ = profiled(lambda: [function(x), function(x)], split=True)
    assert is_split(profile)
    assert list(events(profile, "compile").name) == ["run"]
    with counting_compiles() as compiled:
        assert "call" in kernel_names(profiled(function, x)[0])
    assert not compiled


def step(x, _):
    return jnp.sin(x) + x, None


def ahead_of_time():
    function = recurrence()
    compiled = function.lower(X).compile()
    return lambda x, kept=function: compiled(x)


def on_all_devices():
    mesh = jax.make_mesh((4,), ("rows",), (jax.sharding.AxisType.Auto,))
    rows = jax.sharding.PartitionSpec("rows")
    function = jax.jit(jax.shard_map(recurrence(), mesh=mesh, in_specs=rows, out_specs=rows))
    return lambda x: function(np.tile(x, 4))


def with_a_callback():
    inner = recurrence()
    return jax.jit(lambda x: jax.pure_callback(np.negative, x, inner(x)))


def with_donation():
    function = jax.jit(recurrence(), donate_argnums=0)
    return lambda x: function(jnp.array(x))


def with_options():
    return jax.jit(recurrence(), compiler_options={"xla_disable_hlo_passes": "cse"})


def with_statics():
    inner = recurrence()
    function = jax.jit(lambda tree, *, n: {"y": inner(tree[0]) * n}, static_argnames="n")
    return lambda x: function([x], n=2)["y"] + function([x], n=3)["y"]


def in_a_thread():
    function, results = recurrence(), []

    def call(x):
        thread = threading.Thread(target=lambda: results.append(function(x)))
        thread.start()
        thread.join()
        return results.pop()

    return call


@pytest.mark.parametrize(
    "make",
    [
        pytest.param(lambda: lambda x: lax.scan(step, x, length=9)[0], id="eager"),
        pytest.param(lambda: jax.vmap(recurrence(), 1, 1), id="vmap"),
        *(ahead_of_time, on_all_devices, with_a_callback, with_donation, with_options),
        *(with_statics, in_a_thread),
    ],
)
def test_each_way_to_call_is_split_and_gives_the_same(make, request):
    function = make()
    x = X[:, None] if "vmap" in request.node.name else X
    expected = function(x)
    with counting_compiles() as compiled:
        profile, results = profiled(lambda: [function(x), function(x)], split=True)
        function(x)
    assert is_split(profile)
    np.testing.assert_array_equal(results, [expected] * 2)
    assert not [event for event, _ in compiled if "backend_compile" in event]


def test_the_body_is_not_traced_again_until_a_cache_is_cleared():
    factors, traced = [2], []

    @jax.jit
    def function(x):
        traced.append(factor := factors[-1])
        return lax.fori_loop(0, 3, lambda _, x: x * factor, x)

    function(1.0)
    with nbprof.profile(split=True):
        factors.append(3)
        assert [function(1.0), function(1.0)] == [8, 8]
        function.clear_cache()
        assert function(1.0) == 27
    assert traced == [2, 3]


def test_errors_are_the_same():
    function = recurrence()
    wrong = [lambda: function("text"), lambda: function(X, X), lambda: function(X * np.inf)]

    def errors():
        found = []
        for call in wrong:
            with (
                pytest.raises((TypeError, FloatingPointError)) as caught,
                jax.debug_nans(True),
                np.errstate(invalid="ignore"),
            ):
                function(X), call()
            found.append((caught.type, str(caught.value).splitlines()[0]))
        return found

    expected = errors()
    with nbprof.profile(split=True):
        assert errors() == expected


def test_a_dropped_function_is_freed_during_the_profile():
    gc.collect()  # Or the profile may hold what an earlier test has dropped, and free it later.
    with nbprof.profile(split=True):
        function = recurrence()
        function(X).block_until_ready()
        target, held = weakref.ref(function.__wrapped__), executables()
        del function
        assert target() is None
        # The tracer of an older JAX may still read its programs.
        assert executables() == (held if names.is_before(0, 8, 2) else held - 2)
    assert executables() == held - 2


def test_what_runs_in_a_pause_is_left_alone():
    function = recurrence()
    with nbprof.profile(split=True) as profile:
        nbprof.pause()
        function(X)
        nbprof.resume()
    assert note(profile, "nothing to split")


def test_a_loop_of_jaxs_own_is_not_worth_a_compile():
    def draw(key):
        return jax.random.bits(key, 2)

    jax.jit(lambda key: draw(key))(jax.random.key(0))  # Later programs get this longer stack too.
    profile, _ = profiled(jax.jit(lambda k: jax.random.bits(k, 2)), jax.random.key(0), split=True)
    assert note(profile, "nothing to split")
    assert not profile._trace.is_split


def test_a_program_whose_lowering_is_gone_gets_a_note():
    compiled = recurrence().lower(X).compile()
    gc.collect()
    profile, result = profiled(compiled, X, split=True)
    assert "Keep the jitted function" in note(profile, "run were not split")
    np.testing.assert_array_equal(result, compiled(X))


def test_another_jax_gets_a_note(monkeypatch):
    monkeypatch.setitem(names.NAMES, "compiler", "jax._src.compiler:gone")
    function = recurrence()
    profile, result = profiled(function, X, split=True)
    assert "has no jax._src.compiler.gone" in note(profile, "Loops cannot be split")
    np.testing.assert_array_equal(result, function(X))


def test_an_interrupt_in_the_extra_compile_reaches_the_user(monkeypatch):
    function, x = jax.jit(recurrence(), donate_argnums=0), jnp.array(X)
    expected = function(jnp.array(X))
    monkeypatch.setattr(splitting, "_compile", lambda _: signal.raise_signal(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt), nbprof.profile(split=True):
        function(x)
    with counting_compiles() as compiled:
        np.testing.assert_array_equal(function(x), expected)
    assert not compiled


def test_an_interrupt_anywhere_in_a_split_call_leaves_nothing_behind():
    function, x = recurrence(), jnp.asarray(X)
    expected, places = function(x), set()
    before = state_of_process(), executables()
    for number in [*range(0, 200, 9), *range(200, 2600, 170)]:
        with contextlib.suppress(KeyboardInterrupt), nbprof.profile(split=True):
            struck = strike_at_call(number)
            try:
                function(x), function(x)
            finally:
                sys.setprofile(None)
        places.update(struck)
        assert differences(before[0]) == [], struck
    assert len(places) > 10
    assert executables() == before[1]
    np.testing.assert_array_equal(function(x), expected)


def test_it_goes_with_the_other_options():
    function = recurrence()
    profile, _ = profiled(function, X * np.inf, split=True, check="nan", memory=True, shapes=True)
    assert is_split(profile, "run")
    assert "the sine" in profile.findings[0].location.code


def test_kernels_cannot_be_off():
    with pytest.raises(nbprof.Error, match="kernels cannot be off"):
        nbprof.profile(split=True, kernels="off")
    with pytest.raises(nbprof.Error, match="split must be True or False"):
        nbprof.profile(split="yes")


def test_the_magic_and_start_take_it(shell):
    run(shell, "from tests.loops.programs import recurrence\nf, x = recurrence(), jnp.ones(2)")
    run(shell, "%%opprof --split --kernels all --warmup 1 -q -o p\nf(x).block_until_ready()")
    run(shell, "q = nbprof.start(split=True, kernels='all')")
    run(shell, "f(x).block_until_ready()")
    run(shell, "nbprof.stop();")
    assert is_split(shell.user_ns["p"])
    assert is_split(shell.user_ns["q"])


def test_the_command_splits_and_the_persistent_cache_gets_nothing_extra(tmp_path):
    (tmp_path / "job.py").write_text(
        "import jax, numpy as np\n"
        "def run(x): return jax.lax.fori_loop(0, 9, lambda _, x: jax.numpy.sin(x), x)\n"
        "jax.jit(run)(np.ones(2, np.float32)).block_until_ready()\n"
    )
    cache = tmp_path / "cache"
    settings = {
        "JAX_COMPILATION_CACHE_DIR": str(cache),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    script = """
        import runpy, sys
        sys.argv[1:] = "run --split --kernels all -q -o job.nbprof job.py".split()
        runpy.run_module("nbprof", run_name="__main__")
    """
    run_script(tmp_path, script, settings)
    profile = nbprof.load(tmp_path / "job.nbprof")
    assert is_split(profile)
    assert profile._trace.is_split
    assert len(list(cache.glob("jit_run-*-cache"))) == 1
