import jax
import pytest

import nbprof
from tests.findings.cases import CASES, HEALTHY, WASTE
from tests.findings.cases.registry import forget_compiles
from tests.helpers import MEASURES_TIME

pytestmark = MEASURES_TIME


def profiled(cell):
    with nbprof.profile() as p:
        jax.block_until_ready(cell())
    assert not [note for note in p.notes if "failed" in note]
    assert sum(f.seconds for f in p.findings) <= p.wall_s * 1.001
    return p


@pytest.mark.parametrize("name", CASES)
def test_the_first_finding_names_the_cause_and_its_fix_removes_it(name):
    case = CASES[name]
    slow, fixed = case.cells()
    p = profiled(slow)
    assert p.findings, p
    first = p.findings[0]
    assert first.kind == case.kind, p.findings
    assert first.location.code.endswith("# here"), first
    assert [words for words in case.says if words not in str(first)] == [], first
    if case.kind in WASTE:
        assert [f.kind for f in p.findings].count(case.kind) == 1, p.findings
    assert first.location not in first.related
    assert len(first.related) <= 3
    if case.compiles:
        _, fixed = case.cells()
    left = [f for f in profiled(fixed).findings if f.kind == case.kind]
    assert all(f.seconds < first.seconds / 2 for f in left), left


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_code_gets_no_complaint(name):
    forget_compiles()
    p = profiled(HEALTHY[name]())
    assert p.ops().calls.sum() > 0
    assert [f for f in p.findings if f.kind in WASTE] == []
