"""The ways to shard a program over devices that are not there."""

import re
import runpy

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax.sharding import Mesh, NamedSharding
from jax.sharding import PartitionSpec as P

import nbprof
from tests.helpers import ROOT
from tests.targets.programs import like, mesh_of

pytestmark = pytest.mark.usefixtures("plugin")

ROWS, COLUMNS = 64, 256


def column_sums(x):
    return x.sum(0)


def on_cpus():
    x = jnp.ones((ROWS, COLUMNS), device=NamedSharding(Mesh(np.array(jax.devices()), "d"), P("d")))
    return nbprof.inspect(column_sums, target="4 x l4")(x)


def by_specs_alone():
    step = jax.jit(column_sums, in_shardings=P("rows"), out_shardings=P())
    return nbprof.inspect(step, target="16 x h200")(like(ROWS, COLUMNS))


def in_an_abstract_mesh():
    step = jax.jit(column_sums, in_shardings=P(("a", "b")), out_shardings=P())
    with jax.sharding.use_abstract_mesh(mesh_of(a=2, b=4)):
        return nbprof.inspect(step, target="8 x a100-80gb")(like(ROWS, COLUMNS))


def by_shard_map():
    options = {"mesh": mesh_of(d=2), "in_specs": P("d"), "out_specs": P()}
    step = jax.shard_map(lambda x: jax.lax.psum(x.sum(0), "d"), **options)
    return nbprof.inspect(step, target="2 x b200")(like(ROWS, COLUMNS))


@pytest.mark.parametrize(
    ("make", "devices"),
    [(on_cpus, 4), (by_specs_alone, 16), (in_an_abstract_mesh, 8), (by_shard_map, 2)],
)
def test_each_device_gets_its_rows_and_sends_its_sums(make, devices):
    p = make()
    buffers, kernels = p.memory(by="buffer"), p.kernels()

    assert buffers.bytes.max() == 4 * ROWS * COLUMNS / devices
    assert kernels[kernels.collective == "all-reduce"].sent_bytes.sum() == devices * 4 * COLUMNS
    assert list(p.memory(by="device").device.str[:3]) == ["gpu"] * devices
    assert any("No sharding was given" in note for note in p.notes) == (make is by_shard_map)


def test_without_shardings_one_device_does_it_all_and_a_note_says_so():
    traced = jax.jit(column_sums).trace(like(ROWS, COLUMNS))
    p = nbprof.inspect(traced, target="8 x h100")()

    assert str(p).startswith("nbprof: Fits one H100")
    assert "one call of column_sums" in str(p)
    assert any("uses one of the 8 devices" in note for note in p.notes)


def test_a_mesh_of_another_size_is_told_the_target_that_suits_it():
    x = like(ROWS, sharding=NamedSharding(mesh_of(d=4), P("d")))
    with pytest.raises(nbprof.Error, match='Give target="4 x a100-40gb"'):
        nbprof.inspect(column_sums, target="a100-40gb")(x)


def test_two_axes_need_a_mesh_for_their_sizes():
    step = jax.jit(column_sums, in_shardings=P("a", "b"))
    with pytest.raises(nbprof.Error, match=r"axes a, b.*use_abstract_mesh"):
        nbprof.inspect(step, target="8 x h100")(like(ROWS, COLUMNS))


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_stage_for_another_device_is_refused(is_compiled):
    lowered = jax.jit(column_sums).lower(like(ROWS))
    with pytest.raises(nbprof.Error, match="Give inspect the function itself"):
        nbprof.inspect(lowered.compile() if is_compiled else lowered, target="h100")()


def test_the_manuals_examples_run(tmp_path):
    page = (ROOT / "docs/inspect.md").read_text()
    setup, *_ = re.findall(r"^```python\n(.*?)^plain = ", page, re.MULTILINE | re.DOTALL)
    examples = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    script = tmp_path / "manual.py"
    script.write_text("\n".join([setup, examples[0], "alone = p", *examples[1:]]))
    names = runpy.run_path(str(script))

    assert str(names["alone"]).startswith("nbprof: Does not fit one A100 80GB")
    assert names["p"].kernels().sent_bytes.sum() > 0
