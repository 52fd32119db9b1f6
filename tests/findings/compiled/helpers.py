"""The rules are tested on real programs that are compiled and never run, so no clock decides."""

import jax
import jax.numpy as jnp

import nbprof
from nbprof._analysis.findings import untimed
from nbprof._analysis.findings.compiled import review

MAX_FIX_CHARACTERS = 400


def array(*shape, dtype=jnp.float32):
    return jax.ShapeDtypeStruct(shape, dtype)


def program_of(function, *arguments):
    trace = nbprof.inspect(function)(*arguments)._trace
    [program] = review.programs(untimed.ledger_of(trace))
    return program


def diagnoses(function, *arguments, kind=None):
    """Return what all the rules say about a function, or what they say of one kind."""
    program = program_of(function, *arguments)
    found = [one for rule in review.RULES for one in rule(program)]
    assert [one.fix for one in found if len(one.fix) > MAX_FIX_CHARACTERS] == []
    return [one for one in found if kind in (None, one.kind)]


def words(diagnosis):
    return f"{diagnosis.title} {diagnosis.cause} {diagnosis.fix}"
