"""Finds the jaxpr that a program was compiled from, and lists its ops with their sources."""

import gc
import math
import weakref
from collections.abc import Iterator
from itertools import starmap
from types import CodeType
from typing import Any

from nbprof._frames import OWN_DIRECTORY
from nbprof._jax import functions
from nbprof._jax.callees import callee
from nbprof._jax.jaxprs import all_jaxprs_among, is_literal
from nbprof._jax.names import find, jax
from nbprof._jax.splitting import split_executables
from nbprof._jax.stacks import raw_frames
from nbprof._program.traced import Position, TracedOp, is_heavy

MAX_OPS = 200_000

Path = tuple[Position, ...]


def jaxprs_by_module() -> dict[int, Any]:
    """Return the jaxpr of each lowered module that JAX's caches still hold, by its `id`."""
    module_type = find("mlir", "ir", "Module")
    return {
        id(lowered[0]): jaxpr
        for jaxpr, lowered in _entries(find("pxla", "_cached_lowering_to_hlo"), tuple)
        if lowered and type(lowered[0]) is module_type and functions.is_jaxpr(jaxpr)
    }


def jaxprs_by_executable() -> dict[int, Any]:
    """Return the jaxpr of each executable that JAX's caches still hold, by its `id`."""
    jaxprs, executable_type = jaxprs_by_module(), find("jaxlib", "LoadedExecutable")
    compiled = [*_entries(find("pxla", "_cached_compilation"), executable_type)]
    compiled += split_executables()
    return {id(one): jaxprs[id(module)] for module, one in compiled if id(module) in jaxprs}


def _entries(cache: Any, kind: type) -> Iterator[tuple[Any, Any]]:
    """Yield each weak key of a `weakref_lru_cache` with the objects of `kind` that are under it.

    The cache offers no way to read a value but a call, which compiles if it misses. It does show
    its contents to the garbage collector, each weak key first.
    """
    key = None
    for item in gc.get_referents(cache):
        if type(item) is weakref.ref:
            key = item()
        elif type(item) is kind:
            yield key, item


def traced_ops(jaxpr: Any) -> list[TracedOp]:
    """Return the arguments of `jaxpr` and then its ops, with those of each call written out.

    The list is empty if it would be too long, or if JAX is set to cut the stacks in programs short.
    """
    if not jax.config.jax_include_full_tracebacks_in_locations:
        return []
    walk = _Walk(len(jaxpr.jaxpr.invars))
    walk.visit(jaxpr, list(range(len(walk.ops))), (), "", ())
    is_cut = 0 <= jax.config.jax_traceback_in_locations_limit < walk.longest_path
    return [] if is_cut or len(walk.ops) > MAX_OPS else walk.ops


class _Walk:
    def __init__(self, arguments: int) -> None:
        self.ops = [TracedOp((), "", (), ())] * arguments
        self.longest_path = 0
        self._filename = find("mlir", "_code_to_filename")
        self._locate = find("Traceback", "code_addr2location")
        self._filenames: dict[str, str | None] = {}
        self._positions: dict[tuple[int, int], Position] = {}
        self._paths: dict[Any, Path] = {}

    def visit(
        self, jaxpr: Any, arguments: list[int], outer: Path, scope: str, skipped: tuple[Any, ...]
    ) -> list[int]:
        """Add the ops of `jaxpr`, and return the one that gives each result, or -1.

        `skipped` holds tracebacks that say nothing about where in `jaxpr` an op was written.
        """
        jaxpr = getattr(jaxpr, "jaxpr", jaxpr)
        # Operands that a body does not get, such as the index of a branch, come first.
        made_by = dict(zip(jaxpr.invars[::-1], arguments[::-1], strict=False))

        def makers(atoms: list[Any]) -> list[int]:
            return [-1 if is_literal(atom) else made_by.get(atom, -1) for atom in atoms]

        for equation in jaxpr.eqns:
            if len(self.ops) > MAX_OPS:
                break
            source, name = equation.source_info, equation.primitive.name
            is_own = source.traceback not in (None, *skipped)
            path = outer + self._path(source.traceback) if is_own else outer
            inside = f"{scope}{source.name_stack}/" if source.name_stack.stack else scope
            inputs, results = makers(equation.invars), [len(self.ops)] * len(equation.outvars)
            sizes = _sizes(equation) if is_heavy(name) else ()
            self.ops.append(TracedOp(path, inside + name, tuple(inputs), sizes))
            for inner in all_jaxprs_among(equation.params):
                foreign = traceback_of_first_call(inner) if name == "jit" else None
                given = self.visit(inner, inputs, path, inside, (source.traceback, foreign))
                if len(given) == len(results) and not sizes:
                    results = given
            made_by.update(zip(equation.outvars, results, strict=True))
        return makers(jaxpr.outvars)

    def _path(self, traceback: Any) -> Path:
        """Return the frames that JAX writes into a program, outermost first."""
        if (path := self._paths.get(traceback)) is None:
            positions = starmap(self._position, reversed(raw_frames(traceback)))
            path = self._paths[traceback] = tuple(filter(None, positions))
            self.longest_path = max(self.longest_path, len(path))
        return path

    def _position(self, code: CodeType, offset: int) -> Position | None:
        if code.co_filename not in self._filenames:
            # JAX leaves out nbprof's frames only while a profile runs.
            is_own = code.co_filename.startswith(OWN_DIRECTORY)
            self._filenames[code.co_filename] = None if is_own else self._filename(code)
        if (filename := self._filenames[code.co_filename]) is None:
            return None
        if (key := (id(code), offset)) not in self._positions:
            line, column, *_ = span = self._locate(code, offset)
            self._positions[key] = filename, code.co_qualname, line, column, callee(code, span)
        return self._positions[key]


def traceback_of_first_call(jaxpr: Any) -> Any:
    """Return the traceback that all ops of a jitted function have in place of their own, or None.

    They do if it was first traced inside a rule of differentiation, in whichever program.
    """
    jaxpr = getattr(jaxpr, "jaxpr", jaxpr)
    tracebacks = {equation.source_info.traceback for equation in jaxpr.eqns} - {None}
    if len(tracebacks) != 1:
        return None
    [traceback], source = tracebacks, functions.jaxpr_source(jaxpr).partition(" at ")[2]
    codes = (f"{code.co_filename}:{code.co_firstlineno}" for code, _ in raw_frames(traceback))
    return traceback if source and source not in codes else None


def _sizes(equation: Any) -> tuple[int, ...]:
    atoms = [*equation.outvars[:1], *equation.invars]
    return tuple(math.prod(getattr(atom.aval, "shape", ())) for atom in atoms)
