"""Each of JAX's private names is taken away in turn.

JAX itself still needs them, so a name is hidden only from the one function that looks them up.
"""

import ast
import contextlib
import itertools

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._jax import arrays, names, patches
from nbprof._jax.targets import TARGETS
from tests.harm.state import differences, state_of_process
from tests.helpers import ROOT, row

EVERYTHING = {"memory": True, "split": True, "check": "nan", "shapes": True}
WHOLE = {"lines", "calls", "compiles", "kernels", "syncs"}
# The parts of a profile that a name is needed for. Any other name costs none of these.
NEEDED_FOR = {
    "Array": {"calls", "kernels", "syncs"},
    "Array.__buffer__": {"syncs"},
    **{name: {"calls"} for name in ("PjitFunction", "PjitFunction.__call__", "jaxlib")},
    **{name: {"calls", "kernels"} for name in ("core", "trace_state_clean")},
    **{name: {"kernels"} for name in ("backends", "profile_state", "profiler")},
    **{
        f"profiler.{name}": {"kernels"}
        for name in ("ProfileOptions", "ProfilerSession", "TraceMe", "TraceMe.is_enabled")
    },
}

sizes = itertools.count(2)


def names_in_use():
    """Return each name of the table, and each path below one that the source asks for."""
    found = {(name,) for name in names.NAMES}
    for target in TARGETS:
        found.update(tuple(name.split(".")) for name in target.needs)
        if isinstance(patch := target.patch, patches.Attribute) and patch._attribute:
            found.add((patch._owner_name, patch._attribute))
    for file in (ROOT / "nbprof/_jax").glob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.Call) and ast.unparse(node.func) == "find":
                path = [getattr(argument, "value", None) for argument in node.args]
            elif isinstance(node, ast.Attribute) and ast.unparse(node).startswith("private."):
                path = ast.unparse(node).partition("(")[0].split(".")[1:]
            else:
                continue
            if all(isinstance(step, str) for step in path):
                found.update(tuple(path[: end + 1]) for end in range(len(path)))
    return sorted(found)


def steps_of(place, attributes):
    return (*place.replace(":", ".").strip(".").split("."), *attributes)


def places_of(name, attributes):
    tables = names.NAMES, names.FORMER_NAMES
    return [steps_of(table[name], attributes) for table in tables if name in table]


def any_below(paths, places):
    return any(path[: len(place)] == place for path in paths for place in places)


@contextlib.contextmanager
def hiding(places):
    """Hide all that is at or below `places`. Yield the paths that nbprof asks for and gets."""
    find, asked = names._find, set()

    def find_the_rest(place, attributes):
        if any_below([path := steps_of(place, attributes)], places):
            raise names.MissingName(".".join(path))
        found = find(place, attributes)
        asked.add(path)
        return found

    def forget():
        for known in vars(names.private).keys() & names.NAMES:
            delattr(names.private, known)
        arrays.barrier.cache_clear()

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(names, "_find", find_the_rest)
        forget()
        try:
            yield asked
        finally:
            forget()


@jax.jit
def double(x):
    return x * 2


def cell(x):
    with jax.named_scope("waves"):
        for _ in range(4):
            y = jnp.sin(x)
    z = double(jax.device_put(np.ones(next(sizes), np.float32)))
    return np.asarray(y).tolist(), np.asarray(z).mean()


def parts(p):
    ops = p.ops()
    has = {
        "lines": row(p, "z = double").total_s > 0,
        "calls": dict(zip(ops.name, ops.calls, strict=True)) == {"sin": 4, "double": 1},
        "compiles": "double" in set(p.compiles().name),
        "kernels": "jit_double" in set(p.kernels().program),
        "syncs": (p.events().kind == "sync").sum() == 2,
    }
    return {part for part in has if has[part]}


def test_a_missing_name_costs_only_what_needs_it_and_a_note_says_so():
    x = jnp.arange(3.0)
    result, asked_with = cell(x), []
    before = state_of_process()
    for options in ({}, EVERYTHING):
        with hiding([]) as asked, nbprof.profile(**options) as p:
            cell(x)
        assert parts(p) == WHOLE
        assert not [note for note in p.notes if "has no" in note or "failed" in note]
        asked_with.append((options, asked))

    tried = 0
    for name, *attributes in names_in_use():
        gone = places_of(name, attributes)
        # The first options with which a profile asks for it. Other names cannot cost one anything.
        for options in [one for one, asked in asked_with if any_below(asked, gone)][:1]:
            label, tried = ".".join([name, *attributes]), tried + 1
            with hiding(gone), nbprof.profile(**options) as p:
                assert cell(x) == result, label
            notes = p.notes
            assert parts(p) >= WHOLE - NEEDED_FOR.get(label, set()), label
            assert [note for note in notes if f"has no {'.'.join(gone[0])}" in note], label
            assert not [note for note in notes if "failed" in note], label
            assert differences(before) == [], label
    assert tried > 100
