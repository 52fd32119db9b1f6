import inspect

import pytest

import nbprof
from tests.helpers import jax_is_before
from tests.nans.cases import BAD, HARMLESS


def check(case):
    cell = case.prepare()
    with nbprof.profile(check=case.check, kernels="off") as p:
        kept = cell()
    del kept
    assert not [note for note in p.notes if "nbprof" in note.replace("nbprof.reset", "")]
    return p


@pytest.mark.parametrize("name", BAD)
def test_finding_comes_first_and_names_the_birth(name):
    case = BAD[name]
    first, *others = check(case).findings
    assert (first.kind, first.seconds) == ("nan", None)
    if name == "pmap" and jax_is_before("0.8"):
        assert "keeps no traced program of a `pmap`" in first.cause
        return
    assert first.location.code.endswith("# born")
    for words in case.says:
        assert words in str(first)
    related = [place.code for place in first.related]
    for line in inspect.getsource(case.prepare).splitlines():
        assert not line.endswith("# see") or line.strip() in related
    assert "nan" not in [finding.kind for finding in others]


@pytest.mark.parametrize("name", HARMLESS)
def test_bad_value_that_reaches_no_result_is_not_reported(name):
    p = check(HARMLESS[name])
    assert "nan" not in [finding.kind for finding in p.findings]
    assert "No NaN or infinity reached a result." in str(p)
