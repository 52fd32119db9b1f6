"""The cause of a recompile is the true one, or is said not to be known."""

import dataclasses
import enum
import re
import threading
import time
from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from flax.training.train_state import TrainState
from jax.experimental import pallas as pl
from jax.experimental.layout import Format, Layout
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import nbprof
from nbprof._analysis import compiles, findings
from nbprof._analysis.findings.ledger import Ledger
from nbprof._attribute.attribute import attribute
from nbprof._model import Kind, TraceBuilder
from nbprof._model.compiles import Change, Compiles
from tests.findings.cases import CASES
from tests.findings.cases.registry import forget_compiles
from tests.helpers import MEASURES_TIME
from tests.recordings import archive
from tests.recordings.plugin import path_of
from tests.views.traces import MS, cell

X = np.ones(4, "float32")


@pytest.fixture(autouse=True)
def any_time_is_worth_a_finding(monkeypatch):
    """So no clock decides. A process's first compile can take ten times as long as its second."""
    monkeypatch.setattr(Ledger, "matters", lambda ledger, ns, share=0: ns > 0)


def profiled(work, before=None):
    if before:
        before()
    with nbprof.profile(kernels="off") as p:
        jax.block_until_ready(work())
    assert not [note for note in p.notes if "failed" in note or "causes" in note]
    return p


def recompiles(p):
    return [finding for finding in p.findings if finding.kind == "recompile"]


def sine():
    return jax.jit(lambda x: jnp.sin(x))


def scaled():
    return jax.jit(lambda x, by: x * by, static_argnums=1)


def on_mesh(*spec):
    return jax.device_put(X, NamedSharding(Mesh(np.array(jax.devices()[:2]), ("d",)), P(*spec)))


def in_turn(function, *inputs):
    """Return a cell that calls `function` with each of `inputs`."""
    return (lambda: [function(x) for x in inputs],)


def after(function, first, second):
    """Return a cell that gives `function` the `second` input, and an earlier one."""
    return partial(function, second), partial(function, first)


CAUSES = {}


def cause(*says):
    return lambda set_up: CAUSES.setdefault(set_up.__name__, (set_up, says))


@cause("static argument `f` is a new function", "before this profile")
def a_jitted_function_as_a_static_argument():
    def loop(f, x):
        return f(x)

    # An argument that is committed to a device is no evidence that its placement has changed.
    x = jax.device_put(X, jax.devices()[0])
    return after(lambda _: jax.jit(loop, static_argnums=0)(jax.jit(jnp.sin), x), 0, 0)


@cause("shape of `x`", "`f32[4]`, `f32[2]`")
def another_shape_through_another_wrapper():
    def double(x):
        return 2 * x

    return after(lambda x: jax.jit(double)(x), X, jax.device_put(X[:2], jax.devices()[0]))


@cause("placement of `x`", "`no mesh`, `P('d') on mesh(d=2)`")
def sharded_since_the_last_cell():
    return after(sine(), X, on_mesh("d"))


@cause("placement of `x`", "`P() on mesh(d=2)`, `P('d') on mesh(d=2)`")
def sharded_otherwise_than_in_the_last_cell():
    function = sine()
    function(X[:2])  # This differs too, but is not the nearest.
    return after(function, on_mesh(), on_mesh("d"))


@cause("placement of `x`", "`committed to cpu:0`, `committed to cpu:1`")
def on_another_device_than_in_the_last_cell():
    return after(sine(), *(jax.device_put(X, device) for device in jax.devices()[:2]))


@cause("layout of `x`", "`{1,0}`, `{0,1}`")
def another_layout():
    x = jnp.ones((4, 4))
    formats = [Format(Layout(order), x.sharding) for order in ((0, 1), (1, 0))]
    return in_turn(sine(), *(jax.device_put(x, one) for one in formats))


@cause("caches were cleared")
def cleared_caches():
    function = sine()
    return in_turn(lambda x: (function(x), function.clear_cache()), X, X)


@cause("its type changed", "`2`, `2.0`")
def an_integer_and_then_a_float():
    return in_turn(partial(scaled(), X), 2, 2.0)


@cause("`by` is NaN")
def a_static_nan():
    return in_turn(partial(scaled(), X), float("nan"), float("nan"))


@cause("`1.000000001`, `1.000000002`")
def floats_that_round_alike():
    return in_turn(partial(scaled(), X), 1.000000001, 1.000000002)


@cause("`by` changed: `2`, `3`")
def equal_numpy_scalars_beside_the_cause():
    function = jax.jit(lambda x, size, by: x * size * by, static_argnums=(1, 2))
    return in_turn(lambda by: function(X, np.int64(7), by), 2, 3)


@cause("`state.step` changed: `5`, `6`", "no static field")
def a_static_field_of_a_pytree():
    @partial(jax.tree_util.register_dataclass, data_fields=["x"], meta_fields=["step"])
    @dataclasses.dataclass
    class State:
        x: object
        step: int

    return in_turn(jax.jit(lambda state: state.x * 2), State(X, 5), State(X, 6))


@cause("`state.tx.init` is a new function", "optax makes it")
def a_new_optimiser_in_a_train_state():
    states = [TrainState(0, None, X, optax.sgd(0.1), ()) for _ in range(2)]
    return in_turn(jax.jit(lambda state: state.params * 2), *states)


@cause("shape of `x`", "`f32[2,4]`, `f32[3,4]`")
def another_batch_size_under_an_eager_vmap():
    return in_turn(jax.vmap(sine()), *(np.ones((rows, 4), "float32") for rows in (2, 3)))


@cause("`by` changed: `0.25`, `0.5`")
def a_static_value_under_an_eager_grad():
    slope = jax.grad(jax.jit(lambda x, by: (x * x * by).sum(), static_argnums=1))
    slope(X, 0.75)
    return in_turn(partial(slope, X), 0.25, 0.5)


@cause("`by` changed: `0.25`, `0.5`")
def a_static_value_ahead_of_time():
    function = scaled()
    return in_turn(lambda by: function.lower(X, by).compile(), 0.25, 0.5)


@cause("not known", "jax_explain_cache_misses")
def a_static_value_that_nbprof_cannot_see():
    function = scaled()
    return in_turn(lambda by: function.trace(X, by).lower().compile(), 0.25, 0.5)


def double_with_pallas(x, block=4):
    def kernel(given, out):
        out[...] = 2 * given[...]

    spec = pl.BlockSpec((block,), lambda at: (at,))
    like = jax.ShapeDtypeStruct(x.shape, x.dtype)
    grid = {"grid": (len(x) // block,), "in_specs": [spec], "out_specs": spec}
    return pl.pallas_call(kernel, out_shape=like, interpret=True, **grid)(x)


@cause("builds a new function each time", "jit once")
def a_pallas_call_outside_jit():
    double_with_pallas(X)  # The first call imports so much that a few compiles would not matter.
    return in_turn(double_with_pallas, X, X, X)


@cause("`block` changed: `4`, `2`")
def a_pallas_call_with_another_block_size():
    return after(lambda block: jax.jit(double_with_pallas, static_argnums=1)(X, block), 4, 2)


@pytest.mark.parametrize("name", CAUSES)
def test_the_finding_gives_the_true_cause(name):
    set_up, says = CAUSES[name]
    [finding] = recompiles(profiled(*set_up()))
    assert [words for words in says if words not in str(finding)] == [], finding
    assert ("placement" in finding.cause) == ("placement" in says[0])


def test_a_second_run_of_a_sampler_is_put_on_the_function_that_the_library_makes():
    numpyro_util = pytest.importorskip("numpyro.util")
    run = partial(numpyro_util.fori_collect, 0, 3, jnp.sin, jnp.ones(2), progbar=False)
    [finding] = recompiles(profiled(run, run))
    assert "new function object" in finding.cause
    assert "numpyro makes it" in finding.cause


def test_a_static_object_that_is_changed_in_place_is_named():
    @dataclasses.dataclass(unsafe_hash=True)
    class Options:
        by: int = 2

    options, function = Options(), jax.jit(lambda x, options: x * options.by, static_argnums=1)
    p = profiled(*in_turn(lambda by: (setattr(options, "by", by), function(X, options)), 2, 3, 4))
    # JAX 0.10 does not notice the change, and runs the first program again.
    said = ["`options` was changed in place" in finding.cause for finding in recompiles(p)]
    assert said == ([True] if len(p._trace.compiles) > 1 else [])


def test_what_was_only_traced_or_transformed_before_is_a_first_compile():
    inner = jax.jit(lambda x: jnp.sin(x).sum())
    outer = jax.jit(lambda x: inner(x))
    assert not recompiles(
        profiled(lambda: (inner(X[:2]), jax.grad(inner)(X[:2])), lambda: outer(X))
    )


class Mode(enum.IntEnum):
    TRAIN, TEST = 2, 3


@pytest.mark.parametrize(
    "flags",
    [(True, False), (1, 0), (1.0, 0.0), (np.True_, np.False_), ("1st", "2nd"), (None, 1), [*Mode]],
    ids=str,
)
def test_a_flag_is_a_flag_however_it_is_spelled(flags):
    function = jax.jit(lambda x, flag: x + 1 if flag == flags[0] else -x, static_argnums=1)
    p = profiled(*in_turn(partial(function, X), *flags))
    assert len(p._trace.compiles) == 2
    assert not recompiles(p)


def window_in_a_for(series, ends):
    for end in ends:
        window = series[:end]
        result = jnp.sin(window)
        result = -result
    return result


def window_in_one_line(series, ends):
    return [-jnp.sin(series[:end]) for end in ends]


def window_in_a_mapped_helper(series, ends):
    def helper(end):
        window = series[:end]
        result = jnp.sin(window)
        return -result

    return list(map(helper, ends))


def test_one_changing_size_is_one_finding_however_its_loop_is_spelled():
    said = set()
    for spelled in (window_in_a_for, window_in_one_line, window_in_a_mapped_helper):
        forget_compiles()
        [finding] = recompiles(profiled(partial(spelled, jnp.ones(9), range(2, 7))))
        assert "series[:end]" in finding.location.code
        said.add((finding.count, finding.cause, finding.fix))
    assert len(said) == 1


def test_sizes_depend_on_values_only_if_those_are_read_first():
    def on_one_line(series, end):
        return series[: int(end)]

    def on_two_lines(series, end):
        size = int(end)
        return series[:size]

    def read_afterwards(series, end):
        return int(series[: ends[id(end)]].sum())

    arrays = [jnp.asarray(end) for end in range(2, 6)]
    ends, said = dict(zip(map(id, arrays), range(2, 6), strict=True)), []
    for spelled in (on_one_line, on_two_lines, read_afterwards):
        forget_compiles()
        [finding] = recompiles(profiled(*in_turn(partial(spelled, jnp.ones(9)), *arrays)))
        said.append("depend on an array's values" in finding.cause)
    assert said == [True, True, False]


def test_an_unrolled_loop_is_the_same_finding_however_it_is_spelled():
    def layer(x):
        return optax.l2_loss(x)

    def with_a_for(x):
        out = []
        for _ in range(40):
            out.append(layer(x))
        return out

    def with_map(x):
        return list(map(layer, [x] * 40))

    said = set()
    for spelled in (with_a_for, with_map):
        [finding] = profiled(partial(jax.jit(spelled), X)).findings
        said.add((finding.kind, finding.location.code, finding.count, finding.cause, finding.fix))
    [(kind, *_)] = said
    assert kind == "slow-compile"


def seconds_in(title):
    number, unit = re.search(r"\(([\d.]+) (m?s)\)", title).groups()
    return float(number) / (1000 if unit == "ms" else 1)


def test_a_pause_inside_a_compile_is_not_compile_time():
    def slow(x, by):
        nbprof.pause()
        time.sleep(0.2)
        nbprof.resume()
        return x * by

    p = profiled(*in_turn(partial(jax.jit(slow, static_argnums=1), X), 0.2, 0.3, 0.4))
    [finding] = recompiles(p)
    assert finding.seconds / 1.005 <= seconds_in(finding.title) <= p.breakdown()["compile"] * 1.005


@MEASURES_TIME
def test_compiles_that_overlap_on_threads_count_once():
    def slow(x, by):
        together.wait(10)
        time.sleep(0.1)
        return x * by

    def work():
        threads = [threading.Thread(target=function, args=(X, by)) for by in (0.2, 0.3, 0.4)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]

    together, function = threading.Barrier(3), jax.jit(slow, static_argnums=1)
    p = profiled(work)
    assert p._trace.compiles.duration_ns.sum() > p._trace.wall_ns
    [finding] = recompiles(p)
    assert finding.seconds / 1.005 <= seconds_in(finding.title) <= p.wall_s * 1.005
    assert "before this profile" not in finding.cause


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if case.compiles])
def test_no_saved_case_compiles_for_longer_than_it_ran(name):
    trace = attribute(archive.load(path_of(name)))
    assert 0 < compiles.wall_ns(trace).sum() <= trace.wall_ns


def older_file(change, *texts):
    """Return the findings of a file that holds its changes only as text."""
    builder, line = TraceBuilder(), (cell(1),)
    builder.track("MainThread")
    ns = len(texts) * 100 * MS
    builder.site(line, kind=Kind.COMPILE, name="f", count=len(texts), compile_ns=ns, cost_ns=ns)
    rows = [
        builder.row(name="f", stack=builder.stack(line), calls=1, duration_ns=100 * MS)
        | builder.row(start_ns=at * 100 * MS, change=change if at else "", argument="x")
        | builder.row(before=texts[at - 1] if at else "", after=text)
        for at, text in enumerate(texts)
    ]
    builder.set_table(Compiles.from_rows(rows))
    return findings.findings(builder.build(ns))


def test_an_older_file_is_judged_by_the_same_rules():
    assert older_file("value", "True", "False") == older_file("value", "1", "0") == []
    assert "`0.1`, `1e-05`" in older_file("value", "0.1", "1e-05")[0].cause
    assert "not known" in older_file("placement", "", "uncommitted")[0].cause
    assert "placement" in older_file("placement", "uncommitted", "committed to cpu:1")[0].cause


@pytest.mark.parametrize("text", ["", "(", "[1, ...]", "9" * 400, "{[]}", "<f at 0x1>", "f32[,]"])
def test_any_text_of_an_older_file_can_be_read(text):
    for kind in ("value", "shape"):
        assert compiles.from_text(kind, "x", text, text)[:4] == (kind, "x", text, text)


@pytest.mark.parametrize(
    "values", [(0.1, 0.25), (3, 4), ((2, 3), (4, 3)), ("a", "b"), (None, 2), ((), (0.5,))], ids=str
)
def test_the_text_of_a_change_gives_back_its_types(values):
    function = jax.jit(lambda x, value: x + 1, static_argnums=1)
    change = compiles.change_at(profiled(*in_turn(partial(function, X), *values))._trace, 1)
    assert change != Change()
    np.testing.assert_equal(tuple(compiles.from_text(*change[:4])), tuple(change))
