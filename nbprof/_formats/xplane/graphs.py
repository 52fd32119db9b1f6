"""Finds the ops of the kernels that ran inside CUDA graphs, for which the trace names only a graph.

A kernel's own name is not enough: equal fusions share one kernel, and a library names its kernels
as it likes. But a graph runs its ops in the order of the program's schedule. So the kernels of a
run are matched against that schedule, as a text is against a regular expression, and a kernel gets
an op if every match gives it the same one.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import NamedTuple

from nbprof._analysis.kernel_kinds import collective_of
from nbprof._formats.xplane.kernel import Kernel, sanitized
from nbprof._program.graph import NO_WORK, UNREADABLE, Computation, Graph, Instruction
from nbprof._program.module import Module

FLAG = "XLA_FLAGS=--xla_gpu_enable_command_buffer="

_COPY, _FILL, _LIBRARY, _NOT_BLAS = "copy", "fill", "library", "not BLAS"
_KINDS = {
    _COPY: re.compile(r"^(Memcpy|__amd_rocclr_copyBuffer)"),
    _FILL: re.compile(r"^(Memset|__amd_rocclr_fillBuffer)"),
    _NOT_BLAS: re.compile(r"cudnn|\b(cub|ck_tile|flash|rocprim|transformer_engine)::"),
}
_STEERS = re.compile(r"set_\w+_condition")  # Of a loop or a branch inside a graph.
_STAGE = re.compile(r"_+\d+$")
_SURELY_LAUNCH = ("__cublas$", "__cudnn$")
_IN_STAGES = {"sort", "scatter", "select-and-scatter"}  # These copy their operands first.
_MAY_BE_A_COPY = NO_WORK | {"copy", "slice", "dynamic-slice", "dynamic-update-slice", "reshape"}
_NAMES_SHOWN = 3

Token = Instruction | frozenset[Instruction] | str
"""A kernel by the op that the trace names, by the ops that its name fits, or else by its kind."""
Options = frozenset[Instruction]


def resolved(kernels: list[Kernel], module_of: Callable[[Kernel], Module | None]) -> list[Kernel]:
    """Return `kernels`, with an op for each one in a graph that can have no other."""
    programs = {kernel[2:4] for kernel in kernels if kernel.in_graph}
    if not programs:
        return kernels
    runs = defaultdict(list)
    for row in sorted(range(len(kernels)), key=lambda row: kernels[row].start_ns):
        if (kernel := kernels[row])[2:4] in programs:
            runs[kernel[2:5], kernel.lane.device, _communicates(kernel)].append(row)
    kernels, schedules = kernels[:], dict[tuple[Module, bool], _Schedule]()
    for (*_, communicates), rows in runs.items():
        run = [kernels[row] for row in rows]
        if any(kernel.in_graph for kernel in run) and (module := module_of(run[0])):
            try:
                if (key := (module, communicates)) not in schedules:
                    schedules[key] = _Schedule(module, communicates)
                run = schedules[key].placed(run)
            except UNREADABLE:
                continue
            for row, kernel in zip(rows, run, strict=True):
                kernels[row] = kernel
    return kernels


def note(kernels: Iterable[Kernel]) -> list[str]:
    """Return a note on the kernels that `resolved` has left without an op, if there are any."""
    total_ns = left_ns = 0
    for kernel in kernels:
        total_ns += (ns := kernel.end_ns - kernel.start_ns)
        left_ns += ns * kernel.in_graph
    if not left_ns:
        return []
    share = f"{left_ns / total_ns:.0%}" if left_ns >= total_ns / 100 else "Under 1%"
    return [
        f"{share} of the kernels' time ran inside CUDA graphs where the trace does not tell which "
        f"op it is of, and may lack its lines. Set {FLAG} before JAX starts to turn the graphs off."
    ]


def _communicates(kernel: Kernel) -> bool:
    """Collectives run beside the other kernels, and keep their order only among themselves."""
    return bool(collective_of(kernel.name.removesuffix(".kd")))


class _Step(NamedTuple):
    """A place in the schedule at which one kernel of an op can run."""

    op: Instruction
    kinds: frozenset[str]  # Those that it takes, besides kernels that are named after the op.
    is_named: bool
    before: set[int]  # The steps that can come just before it.


class _Schedule:
    def __init__(self, module: Module, communicates: bool) -> None:
        self._module, self._communicates = module, communicates
        self._graph: Graph = module.graph
        self._steps = [_Step(self._graph.entry.root, frozenset(), False, set())]  # The start.
        self._last = self._add_all(self._graph.entry, {0})
        self._after: defaultdict[int, list[int]] = defaultdict(list)
        for at, step in enumerate(self._steps):
            for before in step.before:
                self._after[before].append(at)
        self._ops = {step.op.name: step.op for step in self._steps[1:]}
        self._named = _by_kernel_name(step.op for step in self._steps[1:] if step.is_named)
        self._tokens: dict[str, Token] = {}
        self._matches: dict[tuple[Token, ...], list[Options] | None] = {}

    def placed(self, run: list[Kernel]) -> list[Kernel]:
        tokens: list[Token] = []
        places = {}  # Among the tokens, by row.
        for row, kernel in enumerate(run):
            if kernel.in_graph and not _STEERS.match(kernel.name):
                places[row] = len(tokens)
                tokens.append(self._token(kernel.name))
            elif (op := self._ops.get(kernel.op)) and tokens[-1:] != [op]:
                tokens.append(op)
        if (key := tuple(tokens)) not in self._matches:
            self._matches[key] = self._match(tokens)
        match, placed = self._matches[key], list[Kernel]()
        for row, kernel in enumerate(run):
            if (at := places.get(row)) is not None:
                by_name = token if isinstance(token := tokens[at], frozenset) else frozenset()
                kernel = self._with_op(kernel, match[at] if match else by_name, placed[-1:])
            placed.append(kernel)
        return placed

    def _with_op(self, kernel: Kernel, options: Options, before: list[Kernel]) -> Kernel:
        names = sorted(op.name for op in options)
        if len(names) == 1:
            continues = bool(before) and before[0].op == names[0]
            return kernel._replace(op=names[0], in_graph=False, continues=continues)
        if not names:
            return kernel
        # The same line may have made them all, as in a loop over layers.
        stacks = {self._module.origin(name).stack for name in names}
        stated = kernel.stated._replace(stack=stacks.pop() if len(stacks) == 1 else ())
        shown = names[:_NAMES_SHOWN] + (["…"] if len(names) > _NAMES_SHOWN else [])
        return kernel._replace(op=" or ".join(shown), stated=stated)

    def _token(self, name: str) -> Token:
        if name not in self._tokens:
            bare = name.removesuffix(".kd")
            ops = self._named.get(bare, frozenset())
            # XLA numbers the kernels of one op, and any name that it has used already.
            numbered = self._named.get(_STAGE.sub("", bare), frozenset())
            ops |= frozenset(filter(_runs_in_stages, numbered)) if ops else numbered
            kinds = (kind for kind, pattern in _KINDS.items() if pattern.search(name))
            self._tokens[name] = ops or next(kinds, _LIBRARY)
        return self._tokens[name]

    def _match(self, tokens: list[Token]) -> list[Options] | None:
        """Return the ops that each kernel can be of, or None if the run does not fit."""
        steps, reached = self._steps, [{0}]
        for token in tokens:
            following = {at for before in reached[-1] for at in self._after[before]}
            reached.append({at for at in following if _takes(steps[at], token)})
        options, possible = [], self._last
        for ahead in reversed(reached[1:]):
            if not (ahead := ahead & possible):
                return None
            options.append(frozenset(steps[at].op for at in ahead))
            possible = set().union(*(steps[at].before for at in ahead))
        return options[::-1]

    def _add_all(self, computation: Computation, last: set[int]) -> set[int]:
        """Add the steps that follow those in `last`, and return the ones that can end it."""
        for op in self._graph.schedule(computation):
            if op.opcode == "while":
                body, test = op.called
                first = len(self._steps)
                entry, tested = last, self._add_all(test, last)
                passed = self._add_all(body, tested)
                for step in self._steps[first:]:
                    if entry <= step.before:  # What can begin the loop can begin each pass.
                        step.before.update(passed)
                last = tested | passed
                # XLA runs no test where it knows the count.
                for step in self._steps[first:]:
                    if tested <= step.before:
                        step.before.update(entry | passed)
            elif op.opcode in ("call", "conditional"):
                last = set().union(*(self._add_all(called, last) for called in op.called))
            elif op.opcode not in NO_WORK:
                last = self._add_op(op, last)
        return last

    def _add_op(self, op: Instruction, last: set[int]) -> set[int]:
        opcodes = {one.opcode for one in op.flattened()}
        if self._communicates:
            if any(map(collective_of, opcodes)) and not op.opcode.endswith(("-done", "-update")):
                return self._add(op, last, [_LIBRARY], repeats=True)
            return last
        if op.opcode.endswith(("-done", "-update")):
            return last
        if op.opcode == "copy" or any(map(collective_of, opcodes)):
            return last | self._add(op, last, [_COPY], repeats=op.opcode != "copy")
        if op.target.startswith(_SURELY_LAUNCH) or b"__cudnn$fusion" in op.config:
            is_blas = op.target.startswith("__cublas$")
            last = last | self._add(op, last, [_FILL] if is_blas else [_FILL, _COPY], repeats=True)
            kinds = [_LIBRARY] if is_blas else [_LIBRARY, _NOT_BLAS]
            first = self._add(op, last, kinds)
            return first | self._add(op, first, [*kinds, _FILL], repeats=True)
        if op.opcode not in ("fusion", "sort") or _calls_a_library(op, opcodes):
            return last | self._add(op, last, [*_KINDS, _LIBRARY], is_named=True, repeats=True)
        if _runs_in_stages(op):
            last = last | self._add(op, last, [_COPY], repeats=True)
            return self._add(op, last, [], is_named=True, repeats=True)
        kinds = [_COPY] if opcodes <= _MAY_BE_A_COPY else []
        kinds += [_FILL] if opcodes <= NO_WORK | {"broadcast"} else []
        return self._add(op, last, kinds, is_named=True)

    def _add(
        self,
        op: Instruction,
        last: set[int],
        kinds: list[str],
        *,
        is_named: bool = False,
        repeats: bool = False,
    ) -> set[int]:
        added = {len(self._steps)}
        self._steps.append(
            _Step(op, frozenset(kinds), is_named, last | added if repeats else {*last})
        )
        return added


def _takes(step: _Step, token: Token) -> bool:
    if isinstance(token, str):
        return token in step.kinds
    return step.is_named and step.op in token if isinstance(token, frozenset) else step.op is token


def _runs_in_stages(op: Instruction) -> bool:
    return any(one.opcode in _IN_STAGES for one in op.parts)


def _calls_a_library(op: Instruction, opcodes: set[str]) -> bool:
    return "custom-call" in opcodes or b"__custom_fusion" in op.config


def _by_kernel_name(ops: Iterable[Instruction]) -> dict[str, Options]:
    """Return the ops that may run the kernel of each name: its own op, and those equal to that."""
    alike = defaultdict(set)
    for op in ops:
        inside = sorted((one.opcode, str(one.shape)) for one in op.flattened())
        alike[op.opcode, str(op.shape), *inside].add(op)
    named: defaultdict[str, Options] = defaultdict(frozenset)
    for group in map(frozenset, alike.values()):
        for op in group:
            # The kernels of a fused sort are named after the sort.
            for one in {op, *(one for one in op.parts if one.opcode == "sort")}:
                named[sanitized(one.name)] |= group
    return dict(named)
