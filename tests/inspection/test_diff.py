"""What a change does to the memory and the FLOPs of a program, with or without a run."""

import math

import jax
import jax.numpy as jnp
import pytest

import nbprof
from nbprof._units import size
from tests.helpers import ROOT
from tests.inspection.models import (
    HIDDEN_BYTES,
    LAYERS,
    PRODUCT,
    checkpointed,
    plain,
    run,
    stated_bytes,
)

PAIRS = {
    "inspections": lambda: (plain(), checkpointed()),
    "runs": lambda: (run(), run(remat=True)),
    "a run and an inspection": lambda: (run(), checkpointed()),
}


@pytest.mark.parametrize("pair", PAIRS)
def test_checkpointing_saves_memory_for_flops(pair):
    d = nbprof.diff(*PAIRS[pair]())
    [program] = d.memory(by="program").itertuples()
    assert (program.before_bytes, program.after_bytes) == (stated_bytes(), stated_bytes(True))
    assert program.before_kept_bytes - program.after_kept_bytes >= (LAYERS - 1) * HIDDEN_BYTES
    extra = (program.after_flops - program.before_flops) / PRODUCT
    assert LAYERS - 1 <= extra <= LAYERS + 0.5  # The first product of each block runs again.

    assert "# widen" in d.memory().code[0]
    assert d.memory().delta_bytes[0] < -HIDDEN_BYTES
    layers = d.memory(by="scope").set_index("scope")
    assert layers.before_kept_bytes["layer_0"] >= HIDDEN_BYTES > layers.after_kept_bytes["layer_0"]
    for shown in (" ".join(repr(d).split()), d._repr_html_()):
        assert "less memory" in shown
        assert f"memory {size(stated_bytes())} → {size(stated_bytes(True))}" in shown
        assert "# widen" in shown
        assert f"layer_* ×{LAYERS}" in shown


def test_two_inspections_have_no_times_and_their_lines_have_memory():
    d = nbprof.diff(plain(), checkpointed())
    assert all(map(math.isnan, d.wall_s + d.steady_s))
    assert d.verdict == "unknown"
    for table in (d.lines(), d.ops(), d.breakdown(), d.branches()):
        assert table.filter(regex="_s$").isna().all(axis=None)
        assert not table.changed.any()
    assert d.lines().delta_bytes[0] == d.memory().delta_bytes[0]
    assert "more FLOPs" in repr(d).splitlines()[0]
    assert "noise" not in repr(d) + d._repr_html_()


def test_an_inspection_and_a_run_of_one_program_agree():
    d = nbprof.diff(run(), plain())
    assert repr(d).startswith("nbprof diff: The same memory, the same FLOPs")
    assert not d.memory().delta_bytes.any()  # The arguments are on each side's own call.
    assert d.wall_s[0] == run().wall_s
    assert d.lines().before_s.sum() == pytest.approx(run().wall_s)
    assert d.lines().after_s.isna().all()
    assert (d.fixed, d.appeared) == ([], [])
    assert "after was not run" in d.notes[0]


def test_runs_with_the_same_memory_do_not_mention_it():
    assert "memory" not in repr(nbprof.diff(run(), run()))


def test_functions_of_different_names_are_compared_and_the_names_stay_text():
    def outer(x):
        with jax.named_scope("<b>"):
            return x[:, None] * x

    x = jax.ShapeDtypeStruct((1000,), jnp.float32)
    d = nbprof.diff(nbprof.inspect(jnp.square)(x), nbprof.inspect(outer)(x))
    assert d.memory(by="program").program.tolist() == ["jit_square → jit_outer"]
    assert "500× more memory" in repr(d)
    assert "&lt;b&gt;" in d._repr_html_()


def test_an_older_file_has_no_memory_to_compare():
    d = nbprof.diff(min(ROOT.glob("tests/formats/*.nbprof")), plain())
    assert d.memory().empty
    assert list(d.memory()) == list(nbprof.diff(plain(), plain()).memory())
    assert "holds no program's" in " ".join(repr(d).split())
    with pytest.raises(nbprof.Error, match="scope"):
        d.memory(by="layer")
