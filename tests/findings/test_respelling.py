"""A finding rests on what ran, and not on how the program was written."""

import functools

import pytest

from nbprof._analysis.findings import findings
from nbprof._attribute.attribute import attribute
from tests.findings.cases import CASES, HEALTHY, WASTE
from tests.findings.respelling import SPELLINGS
from tests.recordings import archive
from tests.recordings.plugin import path_of


@functools.lru_cache(maxsize=1)
def saved(name):
    return attribute(archive.load(path_of(name)))


def waste(found):
    return sorted(finding.kind for finding in found if finding.kind in WASTE)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", CASES)
def test_another_spelling_gets_the_same_finding(name, spelling):
    usual, found = findings(saved(name)), findings(SPELLINGS[spelling](saved(name)))
    assert waste(found) == waste(usual), found
    first = found[0]
    assert first.kind == usual[0].kind, found
    assert first.fix.lower() == usual[0].fix.lower()
    assert first.seconds == pytest.approx(usual[0].seconds, rel=0.25)
    assert any(at.code.endswith("# here") for at in (first.location, *first.related)), first


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("name", HEALTHY)
def test_another_spelling_of_healthy_code_gets_no_complaint(name, spelling):
    assert waste(findings(SPELLINGS[spelling](saved(f"healthy-{name}")))) == []
