"""Time around a call: wrappers, arguments, settings and the persistent cache."""

import dataclasses
import functools

import equinox as eqx
import jax
import jax.numpy as jnp
import numpy as np
import pytest
from flax import nnx

import nbprof
from nbprof._model import Kind, TraceBuilder
from nbprof._model.calls import CACHE_THRESHOLD, Settings
from nbprof._model.compiles import Builds
from nbprof._model.table import in_rows
from tests.findings.cases.around import decay
from tests.helpers import run
from tests.views.traces import MS, cell


def through_nnx():
    model = nnx.Sequential(*[nnx.Linear(4, 4, rngs=nnx.Rngs(0)) for _ in range(8)])
    return functools.partial(nnx.jit(lambda model, x: model(x)), model), jnp.ones(4), 30


def layers():
    return [eqx.nn.Linear(4, 4, key=jax.random.key(0)) for _ in range(16)]


def with_effect():
    def step(x):
        jax.lax.cond(x[0] > 2, lambda: jax.debug.print("large"), lambda: None)
        return x

    return jax.jit(step), jnp.ones(4), 300


def with_ref():
    def step(total, x):
        total[...] += x
        return x

    return functools.partial(jax.jit(step), jax.new_ref(jnp.ones(4))), jnp.ones(4), 300


def with_static():
    step = jax.jit(lambda x, table: x * len(table), static_argnames="table")
    return functools.partial(step, table=tuple(range(30_000))), jnp.ones(4), 150


def with_grad():
    return jax.grad(jax.jit(lambda x: jnp.sin(x).sum())), jnp.ones(4), 30


# Each makes a step, its first state and a number of calls.
STEPS = {
    "nnx": (through_nnx, "`nnx.jit`", "nnx.split"),
    "equinox": (lambda: (eqx.filter_jit(decay), layers(), 100), "`eqx.filter_jit`", "partition"),
    "nodes": (lambda: (jax.jit(decay), layers(), 300), "16 custom pytree nodes", "`Linear`"),
    "effect": (with_effect, "fast path", "side effect"),
    "ref": (with_ref, "fast path", "`Ref`"),
    "static": (with_static, "hashing the static argument `table`"),
    "grad": (with_grad, "jax.jit(jax.grad(f))"),
}


@pytest.mark.parametrize("name", STEPS)
def test_the_reason_for_a_slow_call_is_named(name, recorded):
    set_up, *says = STEPS[name]

    def live():
        step, state, count = set_up()
        state = jax.block_until_ready(step(state))
        with nbprof.profile():
            for _ in range(count):
                state = step(state)
            jax.block_until_ready(state)

    first = recorded(live, f"call-overhead-{name}").findings[0]
    assert (first.kind, first.location.code) == ("call-overhead", "state = step(state)")
    assert [words for words in says if words not in str(first)] == [], first
    assert len(first.fix) <= 400


def rows(trace, table, *names):
    """Return some columns by row, with texts written out."""
    table = getattr(trace, table)
    refers = {field.name: field.metadata["refers"] for field in dataclasses.fields(table)}
    strings, columns = np.array(trace.strings, object), table.columns()
    return list(in_rows(*(strings[columns[n]] if refers[n] else columns[n] for n in names)))


def test_a_live_run_records_what_is_around_each_call():
    x, modules = np.ones(4, "f4"), layers()[:2]
    effect, ref, static = with_effect()[0], with_ref()[0], with_static()[0]
    with nbprof.profile(kernels="off") as p:
        for _ in range(2):
            effect(x), ref(x), static(x), jax.jit(decay)(modules), jax.vmap(jax.jit(decay))(x)
    columns = "inputs", "obstacle", "static", "nodes", "transformation"
    assert rows(p._trace, "call_facts", *columns) == [
        (1, "effect", "", 0, ""),
        (2, "ref", "", 0, ""),
        (1, "", "table", 0, ""),
        (4, "", "", 2, ""),
        (1, "", "", 0, "vmap"),
    ]
    assert p._trace.call_facts.slow_calls[:2].tolist() == [2, 2]


def test_disabled_jit_is_put_on_the_call_of_the_jitted_function(recorded):
    def live():
        step, state = jax.jit(decay), [jnp.ones(4)] * 8
        with jax.disable_jit():
            step(state)
            with nbprof.profile():
                for _ in range(30):
                    state = step(state)

    first = recorded(live).findings[0]
    assert (first.kind, first.location.code) == ("debug-flag", "state = step(state)")
    assert "`jax_disable_jit` is on" in first.title
    assert "`decay`" in first.cause


def test_a_setting_is_traced_to_the_earlier_cell_that_made_it(shell):
    setter = "jax.config.update('jax_enable_checks', True)"
    try:
        run(shell, f"import jax\n{setter}\n# {setter}")
        run(shell, "%%opprof\njax.numpy.ones(3)")
    finally:
        jax.config.update("jax_enable_checks", False)
    p = nbprof.last()
    place = p._trace.location(p._trace.line_of(int(p._trace.settings.set_at[0])))
    assert (place.line, place.code) == (2, setter)
    assert any(note.startswith("`jax_enable_checks` is on.") for note in p.notes)


def cold_run(xla_ms, *, operations=2000, cache="off", loop_ms=0, threshold_s=1):
    """Return the findings of one compile, and then of an eager loop."""
    builder, line = TraceBuilder(), (cell(1),)
    builder.track("MainThread")
    xla_ns, loop_ns = xla_ms * MS, loop_ms * MS
    builder.site(line, kind=Kind.COMPILE, count=1, compile_ns=xla_ns, cost_ns=xla_ns)
    times = {"dispatch_ns": loop_ns, "cost_ns": loop_ns}
    site = builder.site((cell(2),), kind=Kind.OP, eager=True, count=900, **times)
    texts = builder.row(name="train", reached="compile", cache=cache, stack=builder.stack(line))
    builder.set_table(Builds.of(1, count=1, compile_ns=xla_ns, operations=operations, **texts))
    if cache != "off":
        name = builder.string(CACHE_THRESHOLD)
        builder.set_table(Settings.of(1, site=site, name=name, value=threshold_s))
    return nbprof.Profile(builder.build(xla_ns + loop_ns)).findings


def test_a_run_that_only_compiles_is_told_of_the_persistent_cache():
    [finding] = cold_run(1500)
    assert (finding.kind, finding.seconds) == ("compile-cache", pytest.approx(1.5))
    assert "jax_compilation_cache_dir" in finding.fix


@pytest.mark.parametrize(
    "options",
    [
        {"xla_ms": 300},
        {"xla_ms": 1500, "operations": 50},
        {"xla_ms": 1500, "loop_ms": 500},
        {"xla_ms": 1500, "cache": "miss"},
        {"xla_ms": 800, "cache": "miss", "threshold_s": 0},
        {"xla_ms": 20_000, "cache": "hit"},
    ],
)
def test_an_ordinary_first_compile_gets_no_advice(options):
    assert "compile-cache" not in [finding.kind for finding in cold_run(**options)]


def test_a_cache_that_skips_the_program_is_told_to_keep_it():
    [finding] = cold_run(800, cache="miss")
    assert CACHE_THRESHOLD in finding.fix


def test_the_cache_never_outranks_a_fault():
    assert [f.kind for f in cold_run(60_000, loop_ms=60)] == ["eager-loop", "compile-cache"]


def test_numpy_arguments_on_both_sides_of_a_static_one_are_seen_on_a_well_known_line():
    step = jax.jit(lambda a, sizes, b: a + b, static_argnums=1)
    device, host = jnp.ones(4), np.ones(4, "f4")
    step(device, (1, 2), device)
    with nbprof.profile(kernels="off") as p:
        for a, b in [(device, device)] * 30 + [(host, device), (device, host)]:
            step(a, (1, 2), b)
    assert p.branches("transfer").total_events == 2
