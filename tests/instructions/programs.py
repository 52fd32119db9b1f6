"""Profiles of small programs. Their times are whatever they were, so tests compare only sums."""

import base64
import dataclasses
import functools

import jax
import jax.numpy as jnp

import nbprof
from nbprof._program import proto
from nbprof._program.module import Module
from nbprof._program.saved import programs
from tests.lines.programs import serialized

ROWS, WIDTH, PASSES, CALLS = 96, 64, 20, 3


def model(x, w):
    with jax.named_scope("head"):
        scores = x @ w  # product
    waves = jnp.sin(scores)  # sine
    gated = waves * jnp.exp(x)  # gate
    return jnp.sort(gated, axis=0)  # order


def looped(x, w):
    def one_pass(state, _):
        mixed = state @ w  # mix
        return jnp.tanh(mixed), None  # squash

    return jax.lax.scan(one_pass, x, length=PASSES)[0]


def arguments():
    return jnp.ones((ROWS, WIDTH)), jnp.ones((WIDTH, WIDTH)) / WIDTH


@functools.cache
def profiled(function=model, **options):
    jitted, given = jax.jit(function), arguments()
    jax.block_until_ready(jitted(*given))
    with nbprof.profile(**{"kernels": "all"} | options) as profile:
        for _ in range(CALLS):
            jax.block_until_ready(jitted(*given))
    return profile


def on_line(table, mark):
    return table[table.code.str.endswith(f"# {mark}")]


def module_of(function, *shapes):
    return Module(serialized(function, *shapes))


def edited(profile, edit):
    """Return a profile in which `edit` has changed the message of each program."""
    trace = profile._trace
    strings = list(trace.strings)
    for program in programs(trace):
        edit(module := proto.parse(program.module.data))
        saved = base64.b64encode(module.SerializeToString()).decode()
        strings[trace.programs.module[program.row]] = saved
    table = dataclasses.replace(trace.programs)  # Modules that were read are kept by their table.
    return nbprof.Profile(dataclasses.replace(trace, strings=strings, programs=table))


def ops_of(module):
    return [op for one in module.computations for op in one.instructions]


def with_opcode(profile, old, new):
    def edit(module):
        for op in ops_of(module):
            op.opcode = new if op.opcode == old else op.opcode

    return edited(profile, edit)
