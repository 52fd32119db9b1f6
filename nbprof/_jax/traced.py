"""Finds the jaxpr that a program was compiled from, and lists its ops with their sources."""

import functools
import gc
import math
import os
import weakref
from collections.abc import Iterator
from itertools import islice, starmap
from types import CodeType
from typing import Any, NamedTuple

from nbprof._frames import OWN_DIRECTORY, jax_prefixes
from nbprof._jax import functions
from nbprof._jax.callees import callee
from nbprof._jax.equations import Equations, role_of
from nbprof._jax.jaxprs import all_jaxprs_among, has_whole_stacks, is_literal, traced_frames
from nbprof._jax.names import find, jax
from nbprof._jax.splitting import split_executables
from nbprof._jax.stacks import raw_frames
from nbprof._program.traced import Position, Traced, TracedOp, Written, is_heavy

MAX_OPS = 200_000

# JAX's files whose functions are on the way to any op, and so say nothing about it.
_PLUMBING = {
    *("api_util", "dispatch", "linear_util", "partial_eval", "pjit", "profiler"),
    *("source_info_util", "traceback_util", "util"),
}
# JAX 0.7 makes functions of their bodies. It inlines the others, with the stack of the op around.
_KEEP_STACKS = ("closed_call", "jit", "scan")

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


def traced_ops(jaxpr: Any) -> Traced | None:
    """Return the arguments of `jaxpr` and then its ops, with those of each call written out.

    Return None if they are too many, or if JAX is set to cut the stacks in programs short.
    """
    if not jax.config.jax_include_full_tracebacks_in_locations:
        return None
    walk = _Walk(len(jaxpr.jaxpr.invars))
    walk.visit(jaxpr, list(range(len(walk.ops))), (), "", (), (-1, ""), _Lowered())
    limit = jax.config.jax_traceback_in_locations_limit
    is_cut = 0 <= limit < walk.longest_path and not has_whole_stacks()
    return None if is_cut or len(walk.ops) > MAX_OPS else Traced(walk.ops, walk.equations.data())


class _Lowered(NamedTuple):
    """What JAX 0.7 writes for all the ops of a body."""

    traceback: Any = None  # In place of their own.
    route: str = ""

    def traceback_of(self, equation: Any) -> Any:
        return equation.source_info.traceback if self.traceback is None else self.traceback

    def into(self, equation: Any, body: Any) -> "_Lowered":
        name, parameters, step = equation.primitive.name, equation.params, ""
        if name == "jit":
            step = f"jit({parameters['name']})/"
        elif name in ("scan", "while"):
            step = "while/cond/" if body is parameters.get("cond_jaxpr") else "while/body/"
        elif name == "cond":
            at = next(at for at, one in enumerate(parameters["branches"]) if one is body)
            step = f"branch_{at}_fun/"
        traceback = self.traceback if name == "custom_vjp_call" else self.traceback_of(equation)
        return _Lowered(None if name in _KEEP_STACKS else traceback, self.route + step)


class _Walk:
    def __init__(self, arguments: int) -> None:
        self.ops = [TracedOp((), "", (), ())] * arguments
        self.longest_path, self.equations = 0, Equations()
        self._no_trail = self.equations.trail(())
        self._filename = find("mlir", "_code_to_filename")
        self._locate = find("Traceback", "code_addr2location")
        self._filenames: dict[str, str | None] = {}
        self._positions: dict[tuple[int, int], tuple[Position, int, int]] = {}
        self._paths: dict[Any, tuple[Path, int]] = {}
        self._whole_paths: dict[Any, Path] = {}
        self._has_whole_stacks = has_whole_stacks()

    def visit(
        self,
        jaxpr: Any,
        arguments: list[int],
        outer: Path,
        scope: str,
        skipped: tuple[Any, ...],
        owner: tuple[int, str],
        lowered: _Lowered,
    ) -> list[int]:
        """Add the ops of `jaxpr`, and return the one that gives each result, or -1.

        `skipped` holds tracebacks that say nothing about where in `jaxpr` an op was written.
        `owner` is the equation that holds `jaxpr`, and the parameter in which it does.
        """
        jaxpr = getattr(jaxpr, "jaxpr", jaxpr)
        body = self.equations.open(jaxpr, *owner)
        # Operands that a body does not get, such as the index of a branch, come first.
        made_by = dict(zip(jaxpr.invars[::-1], arguments[::-1], strict=False))

        def makers(atoms: list[Any]) -> list[int]:
            return [-1 if is_literal(atom) else made_by.get(atom, -1) for atom in atoms]

        for equation in jaxpr.eqns:
            if len(self.ops) > MAX_OPS:
                return []
            source, name = equation.source_info, equation.primitive.name
            is_own = source.traceback not in (None, *skipped)
            own, trail = self._path(source.traceback) if is_own else ((), self._no_trail)
            path, number = outer + own, self.equations.add(body, equation, trail)
            inside = f"{scope}{source.name_stack}/" if source.name_stack.stack else scope
            inputs, results = makers(equation.invars), [len(self.ops)] * len(equation.outvars)
            sizes = _sizes(equation) if is_heavy(name) else ()
            written = self._written(equation, lowered) if self._has_whole_stacks else None
            self.ops.append(TracedOp(path, inside + name, tuple(inputs), sizes, written))
            for inner in all_jaxprs_among(equation.params):
                foreign = traceback_of_first_call(inner) if name == "jit" else None
                held = number, role_of(inner, equation.params)
                skip = source.traceback, foreign
                body_lowered = lowered.into(equation, inner) if written else lowered
                given = self.visit(inner, inputs, path, inside, skip, held, body_lowered)
                if len(given) == len(results) and not sizes:
                    results = given
            made_by.update(zip(equation.outvars, results, strict=True))
        self.equations.close(body, jaxpr)
        return makers(jaxpr.outvars)

    def _path(self, traceback: Any) -> tuple[Path, int]:
        """Return the frames inside the traced function, outermost first, and their trail."""
        if traceback not in self._paths:
            spans: list[tuple[tuple[Position, int, int], dict[str, None]]] = []
            for code, offset in reversed(traced_frames(traceback)):
                if span := self._span(code, offset):
                    spans.append((span, {}))
                elif spans and (name := _function_of_jax(code.co_filename, code.co_qualname)):
                    spans[-1][1][name] = None
            steps = [
                (file, line, function, column, *end, tuple(entered))
                for ((file, function, line, column, _), *end), entered in spans
            ]
            self._paths[traceback] = tuple(x[0] for x, _ in spans), self.equations.trail(steps)
            self.longest_path = max(self.longest_path, len(spans))
        return self._paths[traceback]

    def _written(self, equation: Any, lowered: _Lowered) -> Written:
        if (traceback := lowered.traceback_of(equation)) not in self._whole_paths:
            spans = filter(None, starmap(self._span, raw_frames(traceback or ())))
            limit = jax.config.jax_traceback_in_locations_limit
            innermost = [span[0] for span in islice(spans, limit if limit >= 0 else None)]
            self._whole_paths[traceback] = tuple(reversed(innermost))
        elements = sum(map(_elements, equation.outvars[:1]))
        return Written(self._whole_paths[traceback], lowered.route, elements)

    def _span(self, code: CodeType, offset: int) -> tuple[Position, int, int] | None:
        """Return where an expression begins, and the line and column at which it ends."""
        if code.co_filename not in self._filenames:
            # JAX leaves out nbprof's frames only while a profile runs.
            is_own = code.co_filename.startswith(OWN_DIRECTORY)
            self._filenames[code.co_filename] = None if is_own else self._filename(code)
        if (filename := self._filenames[code.co_filename]) is None:
            return None
        if (key := (id(code), offset)) not in self._positions:
            line, column, end_line, end_column = span = self._locate(code, offset)
            position = filename, code.co_qualname, line, column, callee(code, span)
            self._positions[key] = position, end_line, end_column
        return self._positions[key]


@functools.lru_cache(maxsize=4096)
def _function_of_jax(filename: str, qualified_name: str) -> str:
    """Return `vmap` for JAX's `vmap.<locals>.vmap_f`, and "" for a method or another's function."""
    name = qualified_name.partition(".")[0].lstrip("_")
    is_plumbing = os.path.basename(filename).removesuffix(".py") in _PLUMBING
    return (
        name if filename.startswith(jax_prefixes()) and name.islower() and not is_plumbing else ""
    )


def traceback_of_first_call(jaxpr: Any) -> Any:
    """Return the traceback that all ops of a jitted function have in place of their own, or None.

    They do if it was first traced inside a rule of differentiation, in whichever program.
    """
    jaxpr = getattr(jaxpr, "jaxpr", jaxpr)
    tracebacks = {equation.source_info.traceback for equation in jaxpr.eqns} - {None}
    if len(tracebacks) != 1:
        return None
    [traceback], source = tracebacks, functions.jaxpr_source(jaxpr).partition(" at ")[2]
    codes = (f"{code.co_filename}:{code.co_firstlineno}" for code, _ in traced_frames(traceback))
    return traceback if source and source not in codes else None


def _sizes(equation: Any) -> tuple[int, ...]:
    return tuple(map(_elements, [*equation.outvars[:1], *equation.invars]))


def _elements(atom: Any) -> int:
    return int(math.prod(getattr(atom.aval, "shape", ())))
