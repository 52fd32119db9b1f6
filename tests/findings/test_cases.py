"""The rules are judged on saved recordings. A live run has to record the same facts."""

import functools
from collections import Counter

import jax
import pytest

import nbprof
from nbprof._model import Kind
from tests.findings.cases import CASES, HEALTHY, WASTE
from tests.findings.cases.registry import forget_compiles
from tests.helpers import jax_is_before
from tests.recordings import archive
from tests.recordings.plugin import path_of, recording_of


def profile_cell(cell):
    with nbprof.profile():
        jax.block_until_ready(cell())


def profile_case(name, *, fixed=False):
    profile_cell(CASES[name].cells()[fixed])


def profile_healthy(name):
    forget_compiles()
    profile_cell(HEALTHY[name]())


def checked(p):
    assert not [note for note in p.notes if "failed" in note]
    assert sum(f.seconds for f in p.findings) <= p.wall_s * 1.001
    return p


@pytest.mark.parametrize("name", CASES)
def test_the_first_finding_names_the_cause_and_its_fix_removes_it(name, recorded):
    case = CASES[name]
    p = checked(recorded(functools.partial(profile_case, name), name))
    assert p.findings, p
    first = p.findings[0]
    assert first.kind == case.kind, p.findings
    assert first.location.code.endswith("# here"), first
    assert [words for words in case.says if words not in str(first)] == [], first
    if case.kind in WASTE:
        assert [f.kind for f in p.findings].count(case.kind) == 1, p.findings
    assert first.location not in first.related
    assert len(first.related) <= 3
    fixed = checked(recorded(functools.partial(profile_case, name, fixed=True), f"{name}-fixed"))
    left = [f for f in fixed.findings if f.kind == case.kind]
    assert all(f.seconds < first.seconds / 2 for f in left), left


@pytest.mark.parametrize("name", HEALTHY)
def test_healthy_code_gets_no_complaint(name, recorded):
    p = checked(recorded(functools.partial(profile_healthy, name), f"healthy-{name}"))
    assert p.ops().calls.sum() > 0
    assert [f for f in p.findings if f.kind in WASTE] == []


def facts(recording):
    """Return what no clock decides, and what is the same for all versions of JAX."""
    compiles, sends = (recording.tables.get(name, {}) for name in ("compiles", "sends"))
    counts = Counter()
    for rows in recording.rows():
        for site in map(recording.sites.__getitem__, rows.site[rows.is_event].tolist()):
            is_users_sync = site.kind is Kind.SYNC and site.name != "read"
            if is_users_sync or (site.kind is Kind.OP and not site.eager):
                counts[site.kind, site.name] += 1
    changes = [compiles.get(name, ()) for name in ("eager", "name", "change", "argument", "after")]
    sent = [sends.get(name, ()) for name in ("type", "origin", "count")]
    return {
        "counts": counts,
        "recompiles": [row for row in zip(*changes, strict=True) if row[2] and not row[0]],
        "sends": {row[:2] for row in zip(*sent, strict=True)},
        "failures": [note for note in recording.notes if "failed" in note],
    }


@pytest.mark.parametrize("name", CASES)
def test_a_live_run_records_the_facts_that_were_saved(name):
    live = recording_of(functools.partial(profile_case, name))
    found, saved = facts(live), facts(archive.load(path_of(name)))
    if jax_is_before("0.8"):  # It sends an array of 64-bit numbers by another way, and uncast.
        found["sends"], saved["sends"] = bool(found["sends"]), bool(saved["sends"])
    assert found == saved
