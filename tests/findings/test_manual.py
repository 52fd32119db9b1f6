"""Each kind has an entry in the manual, and its examples do what it says."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._analysis.findings import AT_STAKE, memory
from nbprof._views import manual
from tests.findings.cases import WASTE
from tests.helpers import MEASURES_TIME

PAIRS = [kind for kind, entry in manual._entries().items() if "\nargs = " in entry.example]
WITH_OTHER_RESULTS = ("random", "callback")


@pytest.mark.parametrize("kind", [*WASTE, *AT_STAKE, *memory.KINDS, "nan"])
def test_each_kind_has_an_entry(kind):
    place = nbprof.Location("cell", 1, "", "")
    entry = manual.entry_for(nbprof.Finding(kind, place, (), None, 1, "", "", ""))
    assert kind in entry.address
    assert entry.text.endswith(".")
    assert "](" not in entry.text


def kinds_found(function, args, kind):
    result = jax.block_until_ready(function(*args))
    with nbprof.profile(memory=kind in memory.KINDS) as p:
        for _ in range(2):
            jax.block_until_ready(function(*args))
    return result, [finding.topic or finding.kind for finding in p.findings], p


@MEASURES_TIME
@pytest.mark.parametrize("kind", PAIRS)
def test_the_slow_example_gets_the_finding_and_the_fixed_one_does_not(kind, tmp_path):
    (path := tmp_path / "example.py").write_text(manual._entries()[kind].example)
    names = {"jax": jax, "jnp": jnp, "np": np, "partial": partial}
    exec(compile(path.read_text(), path, "exec"), names)
    slow, before, of_slow = kinds_found(names["slow"], names["args"], kind)
    fixed, after, of_fixed = kinds_found(names["fixed"], names["args"], kind)

    assert before[:1] == [kind], of_slow
    assert kind not in after or (kind in AT_STAKE and of_fixed.wall_s < of_slow.wall_s), of_fixed
    if kind not in WITH_OTHER_RESULTS:
        jax.tree.map(partial(np.testing.assert_allclose, rtol=0.05, atol=1e-4), slow, fixed)
