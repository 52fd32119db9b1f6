"""Programs that use the public names keep working, so surface.txt only ever gains."""

import inspect
from pathlib import Path

import nbprof
from nbprof import _flags, nd, oplib, sym, widgets
from nbprof._magics.opcompare import PARSER

EMPTY = inspect.Parameter.empty
TABLES = ("lines", "ops", "kernels", "events", "counters", "steps", "threads", "devices", "memory")
TABLES += ("instructions", "loops", "scopes", "compiles")


def signature_of(name, function):
    """Yield a line for a function, and one for each keyword-only option, as those may be added."""
    try:
        signature = inspect.signature(function) if is_ours(function) else None
    except (TypeError, ValueError):
        signature = None
    if signature is None:
        yield name
        return
    bare = [each.replace(annotation=EMPTY) for each in signature.parameters.values()]
    options = [
        each for each in bare if each.kind is each.KEYWORD_ONLY and each.default is not EMPTY
    ]
    yield f"{name}{inspect.Signature([each for each in bare if each not in options])}"
    yield from (f"{name} {each}" for each in options)


def members(prefix, cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("nbprof")]
    names = {name for base in ours for name in vars(base)}
    names |= set(getattr(cls, "__dataclass_fields__", ()))
    for name in sorted(name for name in names if name[0] != "_"):
        member = inspect.getattr_static(cls, name, None)
        yield from signature_of(f"{prefix}.{name}", member)


def is_ours(value):
    return inspect.isfunction(value) and inspect.unwrap(value).__module__.startswith("nbprof")


def surface():
    for module in (nbprof, nd, nd.random, oplib, sym, widgets):
        for name in sorted(module.__all__):
            value, full = getattr(module, name), f"{module.__name__}.{name}"
            yield from signature_of(full, value)
            if inspect.isclass(value):
                yield from members(full, value)
    yield from (f"%%opprof {flag}" for flag in sorted(_flags._ACTIONS))
    yield from (f"%%opcompare {flag}" for flag in PARSER._option_string_actions)
    compared = nbprof.compare({"a": int, "b": int}, seconds=0.001)
    yield from (f"Comparison.table() {column}" for column in compared.table().columns)
    with nbprof.profile(memory=True) as p:
        pass
    for owner in (p, nbprof.diff(p, p)):
        for table in TABLES:
            if hasattr(owner, table):
                columns = getattr(owner, table)().columns
                yield from (f"{type(owner).__name__}.{table}() {column}" for column in columns)
    yield from (f'Profile.memory(by="buffer") {column}' for column in p.memory("buffer").columns)


def test_the_public_surface_is_the_pinned_one():
    pinned = set(Path(__file__).with_name("surface.txt").read_text().splitlines())
    present = set(surface())

    assert not pinned - present, "Programs written for an earlier release may use these."
    assert not present - pinned, "If these are meant to be public, add them to surface.txt."
