"""An inspection is a Profile like any other, but for its times."""

import math
import pickle
import re

import jax
import jax.numpy as jnp
import numpy as np
import optax
import pytest
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P
from matplotlib.figure import Figure

import nbprof
from nbprof._analysis.fold_sites import fold_sites
from nbprof._units import amount, duration, size
from tests.helpers import row, run_script
from tests.inspection.models import HIDDEN_BYTES, LAYERS, PRODUCT, plain, run, stated_bytes

TABLES = ("lines", "ops", "kernels", "instructions", "loops", "scopes", "devices")
MATRIX = jax.ShapeDtypeStruct((1024, 1024), jnp.float32)


def words(p):
    return " ".join(repr(p).split())


def scanned(x):
    with jax.named_scope("layer"):
        return jax.lax.scan(lambda x, _: (jnp.tanh(x @ x), None), x, length=5)[0]


def test_every_time_is_unknown():
    p = nbprof.inspect(scanned)(MATRIX)
    assert math.isnan(p.wall_s)
    assert p.breakdown().isna().all()
    for name in TABLES:
        times = getattr(p, name)().filter(regex="_s$")
        assert times.size, name
        assert times.isna().all(axis=None), name
    for name in ("events", "counters", "steps", "threads"):
        assert getattr(p, name)().empty
    assert p.loops().passes.tolist() == [5]
    assert "while" in p.hlo("scanned")
    assert p.branches().total_events == 1
    assert not re.search(r"\bnan\b|\b0 ns", repr(p))


def test_its_compile_is_measured():
    [found] = plain().compiles().itertuples()
    assert found.name == "gradient"
    assert min(found.trace_s, found.lower_s, found.compile_s) > 0


def test_lines_have_their_flops_and_memory_and_the_largest_comes_first():
    p = plain()
    widen, narrow = row(p, "# widen"), row(p, "# narrow")
    assert (widen.flops, narrow.flops) == pytest.approx([3 * LAYERS * PRODUCT] * 2, rel=0.05)
    assert widen.kept_bytes >= (LAYERS - 1) * HIDDEN_BYTES
    assert p.lines().code[0] == widen.code
    assert p.lines().peak_bytes.sum() == pytest.approx(stated_bytes(), rel=0.1)
    by_line = p.instructions().groupby("code")[["flops", "bytes"]].sum()
    assert by_line.loc[widen.code].tolist() == pytest.approx([widen.flops, widen.bytes])


def test_its_kernels_are_those_of_a_run():
    columns = ["line", "scope", "phase"]
    inspected, ran = (p.kernels().set_index("name").sort_index() for p in (plain(), run()))
    ran = ran[~ran.index.str.startswith("while")]  # They only hold the others.
    assert inspected[columns].equals(ran[columns])
    assert (2 * inspected.flops).tolist() == ran.flops.tolist()


def test_the_report_opens_with_memory_and_flops():
    p = plain()
    flops = amount(p.kernels().flops.sum(), "FLOP")
    assert repr(p).startswith(f"nbprof: {size(stated_bytes())} of memory, {flops}, one call of")
    static = p._repr_mimebundle_()["text/html"].partition("<script")[0]
    for text in (repr(p), static):
        assert (
            text.index("Buffers")
            < text.index("Lines")
            < text.index("# narrow", text.index("Lines"))
        )
        assert not re.search(r"\b(cost|wait|dispatch)\b", text)


def test_a_function_with_no_work_has_a_report():
    assert "no FLOPs" in repr(nbprof.inspect(lambda name: None)("text"))


@pytest.mark.parametrize(("width", "shown"), [(1024, "2.1 GFLOP*"), (8, "1.1 kFLOP*")])
def test_work_that_the_data_decide_is_unknown_in_tables_and_marked_in_the_report(width, shown):
    def converge(x):
        return jax.lax.while_loop(lambda x: x[0, 0] < 1, lambda x: x @ x, jnp.sin(x))  # open

    p = nbprof.inspect(converge)(jax.ShapeDtypeStruct((width, width), jnp.float32))
    assert math.isnan(row(p, "# open").flops)
    assert "matmul" in p.kernels().description[0]
    assert shown in repr(p).splitlines()[0]
    assert "* counts one pass" in words(p)


def test_the_lines_of_a_library_unfold():
    p = nbprof.inspect(lambda x: optax.l2_loss(x).sum())(MATRIX)
    assert p.lines(include="optax").query("flops > 0").file.str.contains("optax").any()


def test_a_copied_argument_is_found_until_it_is_donated():
    def append(cache, at):
        return cache.at[at].set(1)

    before, after = (
        nbprof.inspect(jax.jit(append, donate_argnums=donated))(MATRIX, 3) for donated in ((), 0)
    )
    [finding] = before.findings
    assert (finding.kind, finding.seconds) == ("copy", None)
    assert "4.2 MB" in finding.title
    assert "donate_argnames='cache'" in finding.fix
    assert after.findings == []
    assert nbprof.diff(before, after).fixed == [finding]


def test_an_unrolled_loop_is_found():
    def unrolled(x):
        for at in range(60):
            x = jnp.sin(x) + at  # repeated
        return x

    p = nbprof.inspect(unrolled)(np.ones(3))
    [finding] = p.findings
    assert finding.kind == "slow-compile"
    assert "# repeated" in finding.location.code
    whole_s = p.compiles()[["trace_s", "lower_s", "compile_s"]].to_numpy().sum()
    assert f"took {duration(whole_s * 1e9)} to compile" in finding.title
    assert whole_s / 2 < finding.seconds < whole_s


def test_resharding_is_found_with_its_bytes():
    mesh = Mesh(np.array(jax.devices()), ("all",))
    rows, columns = NamedSharding(mesh, P("all")), NamedSharding(mesh, P(None, "all"))
    p = nbprof.inspect(jax.jit(jnp.sin, in_shardings=rows, out_shardings=columns))(MATRIX)
    assert [finding.kind for finding in p.findings] == ["reshard"]
    assert p.kernels().sent_bytes.sum() == 4 * 1024**2
    assert "on each of 4 devices" in words(p)
    assert "sent collective line 4.2 MB all-to-all" in words(p)


def test_it_is_saved_pickled_and_opened_without_jax(tmp_path):
    p = plain()
    p.save(tmp_path / "p.nbprof")
    for copy in (nbprof.load(tmp_path / "p.nbprof"), pickle.loads(pickle.dumps(p))):
        assert repr(copy) == repr(p)
        assert copy.lines().equals(p.lines())
    script = """
        import sys
        sys.modules["jax"] = sys.modules["jaxlib"] = None
        import nbprof
        p = nbprof.load("p.nbprof")
        p.save("p.html")
        print(p, nbprof.diff(p, p))
    """
    assert run_script(tmp_path, script).startswith(f"{p!r} nbprof diff: The same memory")


@pytest.mark.parametrize("suffix", [".json", ".json.gz", ".systrace", ".folded"])
def test_formats_of_times_are_refused(suffix, tmp_path):
    with pytest.raises(nbprof.Error, match=r"Save it as \.nbprof or \.html"):
        plain().save(tmp_path / f"p{suffix}")
    assert not list(tmp_path.iterdir())


def test_plots_and_widgets_work_or_say_why_not():
    p = plain()
    for what in ("lines", "memory"):
        ax = p.plot(what, Figure().subplots())
        assert ax.patches or ax.collections
    for what in ("timeline", "flame", "ops", "steps", "roofline"):
        with pytest.raises(nbprof.Error, match="Draw 'memory' or 'lines'"):
            p.plot(what)
    for name in ("Report", "OpTable"):
        getattr(nbprof.widgets, name)(p).close()
    for name in ("Timeline", "BranchTree"):
        with pytest.raises(nbprof.Error, match="Use Report"):
            getattr(nbprof.widgets, name)(p)


def test_it_cannot_be_merged():
    with pytest.raises(nbprof.Error, match=r"use nbprof\.diff"):
        nbprof.merge([run(), plain()])


def test_a_short_copy_of_the_report_keeps_the_kernels_with_most_work():
    def mixed(x):
        return [jnp.sort(x[0, : 8 + at]) for at in range(20)], x @ x

    folded, _ = fold_sites(nbprof.inspect(mixed)(MATRIX)._trace, 8)
    assert any("dot" in folded.strings[name] for name in folded.sites.operation)
