"""The rows of the tree of loops: a loop holds loops and lines, and a line holds its ops."""

import math
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from nbprof._analysis.loops.body import Part, Path, is_measured, parts_of, paths_of
from nbprof._analysis.loops.counts import Count
from nbprof._analysis.loops.runs import LoopRun
from nbprof._program.graph import Instruction
from nbprof._program.loop_copies import Copy
from nbprof._units import counted, duration, percent, size

_MOST = 0.8  # Of a line, for one op to stand for it.
_WORTH_A_ROW = 0.01  # Of a loop's time, for what is no op of its body.


class Amount(NamedTuple):
    value: float = math.nan
    mark: str = ""  # ~ for an estimate, and ≥ for a lower bound.

    def times(self, other: "Amount") -> "Amount":
        return Amount(self.value * other.value, max(self.mark, other.mark))


class TreeRow(NamedTuple):
    what: Literal["loop", "line", "op", "rest"]
    depth: int
    text: str
    frame: int = -1
    ns: Amount = Amount()
    share: Amount = Amount()  # Of the loop around it, or else of the wall time.
    passes: Amount | None = None  # Only a loop has them.
    pass_ns: Amount = Amount()
    copied: Amount = Amount(0)  # In each pass.
    kernel: str = ""  # The name that selects it.
    tags: tuple[str, ...] = ()
    detail: str = ""
    program: str = ""  # Of an outermost loop.
    is_open_ended: bool = False  # A loop that someone wrote, whose time the data decide.

    def cells(self) -> list[str]:
        """Return its time, its share, its passes, and the time and the copies of a pass."""
        missing = "unknown" if self.what == "loop" else ""

        def shown(amount: Amount, text: str) -> str:
            return missing if math.isnan(amount.value) else amount.mark + text

        passes = self.passes or Amount()
        has_passes = passes.value != 0 and (self.passes or self.pass_ns.value >= 0.5)
        return [
            shown(self.ns, duration(self.ns.value)),
            self.share.mark + percent(self.share.value, 1) if self.share.value >= 0.005 else "",
            shown(passes, f"{passes.value:,.0f}"),
            shown(self.pass_ns, duration(self.pass_ns.value)) if has_passes else "",
            shown(self.copied, size(self.copied.value)) if self.copied.value else "",
        ]


class Tree:
    """`least` is the share of an outermost loop below which its parts are summed into one row."""

    def __init__(self, root: LoopRun, least: float) -> None:
        self._root, self._least = root, least

    def rows(self) -> list[TreeRow]:
        root, wall_ns = self._root, self._root.calls.trace.wall_ns
        share = Amount(root.device_ns / (wall_ns or math.nan), "~" * root.is_time_estimated)
        rows: list[TreeRow] = []
        todo: list[Iterator[TreeRow | tuple[LoopRun, Amount, float]]] = [iter([(root, share, 1)])]
        while todo:
            if (item := next(todo[-1], None)) is None:
                todo.pop()
            elif isinstance(item, TreeRow):
                rows.append(item)
            else:
                run, share, weight = item
                rows.append(loop_row(run, share))
                todo.append(self._body(run, rows[-1], weight))
        return rows

    def _body(
        self, run: LoopRun, row: TreeRow, weight: float
    ) -> Iterator[TreeRow | tuple[LoopRun, Amount, float]]:
        """Yield the rows beneath a loop that has `weight` of the whole. A loop is yet to open."""
        parts, copies = parts_of(run), {copy.op: copy for copy in run.copies}
        by_line = defaultdict[int, list[TreeRow]](list)
        groups: list[tuple[float, list[TreeRow | tuple[LoopRun, Amount, float]]]] = []
        small: list[Part] = []
        for part in parts:
            what, share = part.what, Amount(part.share, _mark(part))
            if isinstance(what, LoopRun):
                its_weight = weight * (1 if part.is_bound else part.share)
                if its_weight >= self._least:
                    groups.append((part.share, [(what, share, its_weight)]))
                    continue
            elif what is run.loop.op:
                text = "the loop itself, and the time between its kernels"
                if part.share >= _WORTH_A_ROW:
                    groups.append((part.share, [_scaled(row, "rest", text, share)]))
                continue
            elif part.share * weight >= self._least:
                for frame, op_row in _op_rows(run, row, what, share, copies.get(what)):
                    by_line[frame].append(op_row)
                continue
            small.append(part)
        for frame, ops in by_line.items():
            ops.sort(key=lambda op: -op.share.value)
            share = _sum([op.share for op in ops])
            more = ", and more" if ops[0].share.value < _MOST * share.value else ""
            line = _scaled(row, "line", ops[0].text + more, share)
            line = line._replace(frame=frame, copied=_sum([op.copied for op in ops]))
            groups.append((line.share.value, [line, *ops]))
        for _, group in sorted(groups, key=lambda group: -group[0]):
            yield from group
        if small:
            share = _sum([Amount(part.share, _mark(part)) for part in small])
            yield _scaled(row, "rest", counted(len(small), "smaller part"), share)
        if (rest := 1 - sum(part.share for part in parts)) > _WORTH_A_ROW and parts:
            yield _scaled(row, "rest", "the data decide who has the rest", Amount(rest, "~"))


def loops_and_lines(rows: list[TreeRow]) -> list[TreeRow]:
    """Leave the ops out. Lines that would be named after the same kernel become one row."""
    groups: list[list[TreeRow]] = []
    by_kernel: dict[tuple[int, str], list[TreeRow]] = {}
    loop_at: dict[int, int] = {}  # By depth.
    for at, row in enumerate(rows):
        if row.what == "loop":
            loop_at[row.depth] = at
            groups.append([row])
        elif row.what == "line":
            largest_op = rows[at + 1]
            group = by_kernel.setdefault((loop_at[row.depth - 1], largest_op.detail), [])
            if not group:
                groups.append(group)
            group.append(row)
    return [_together(group) if len(group) > 1 else group[0] for group in groups]


def _together(lines: list[TreeRow]) -> TreeRow:
    return lines[0]._replace(
        text=max((line.text for line in lines), key=len),  # It may end in ", and more".
        tags=(counted(len(lines), "line"),),
        ns=_sum([line.ns for line in lines]),
        share=_sum([line.share for line in lines]),
        pass_ns=_sum([line.pass_ns for line in lines]),
        copied=_sum([line.copied for line in lines]),
    )


def loop_row(run: LoopRun, share: Amount) -> TreeRow:
    trace, loop, (copied, is_bound) = run.calls.trace, run.loop, run.copied
    ns, passes = Amount(run.device_ns, "~" * run.is_time_estimated), _amount(run.passes)
    if run.made_for:
        text = f"{'XLA' if run.kind == 'xla' else 'JAX'}'s loop for {run.made_for}"
    elif run.kind == "library":
        text = f"loop in {trace.location(run.frame).function.rpartition('<locals>.')[2]}()"
    else:
        text = "loop"
    is_kernel = loop.kernel is not None and not run.is_inside_kernel
    tags = [
        trace.library(run.frame) if run.kind == "library" else "",
        run.phase if run.phase != "forward" else "",
        "one kernel" if is_kernel else "",
    ]
    trips = "The data decide its passes" if math.isnan(loop.trips) else f"{loop.trips:,.0f} passes"
    where = f" It is at {trace.location(run.frame)}." if run.kind == "library" else ""
    return TreeRow(
        *("loop", run.depth, text, run.line, ns, share, passes),
        pass_ns=Amount(run.pass_ns, max(ns.mark, passes.mark)),
        copied=Amount(copied.value, "≥" if is_bound else _amount(copied).mark),
        kernel=loop.kernel.name if loop.kernel and is_kernel else "",
        program="" if run.outer else run.calls.program.function,
        is_open_ended=share.mark == "≥" and math.isnan(loop.trips) and not run.made_for,
        tags=tuple(filter(None, tags)),
        detail=f"{loop.op.name} in {run.calls.program.function}. {trips} each time.{where}",
    )


def _describe_copy(copy: Copy) -> str:
    verb = "transposed copy" if copy.transposes else "copy"
    name = f" `{copy.argument}`" if copy.argument else ""
    return f"{verb} of {f'the carry{name}, ' if copy.carry is not None else ''}{copy.op.shape}"


def _op_rows(
    run: LoopRun, loop: TreeRow, op: Instruction, share: Amount, copy: Copy | None
) -> Iterator[tuple[int, TreeRow]]:
    """Yield a row for each line that wrote an op. The first has all of its copy."""
    by_frame = defaultdict[int, float](float)
    for path, part in paths_of(run, op).items():
        by_frame[_frame_of(run, path)] += part
    module = run.calls.program.module
    text = _describe_copy(copy) if copy else module.descriptions.of(op)
    copied = _amount(run.runs_in_pass(op).times(copy.bytes)) if copy else Amount(0)
    sites, trace = run.calls.sites(op) if is_measured(run) else [], run.calls.trace
    kernel = trace.strings[trace.sites.name[sites[0]]] if sites else ""
    for frame, part in sorted(by_frame.items(), key=lambda item: -item[1]):
        is_shared = len(by_frame) > 1
        row = _scaled(loop, "op", text, share.times(Amount(part, "~" * is_shared)))
        row = row._replace(depth=row.depth + 1, frame=frame, copied=copied, kernel=kernel)
        yield frame, row._replace(detail=op.name, tags=("shared",) * is_shared)
        copied = Amount(0)


def _frame_of(run: LoopRun, path: Path) -> int:
    """Return the user's line, or the library's where the user's is only that of the loop."""
    trace = run.calls.trace
    own = next((frame for frame in reversed(path) if not trace.library(frame)), -1)
    return path[-1] if path and own in (-1, run.line) else own


def _scaled(
    loop: TreeRow, what: Literal["line", "op", "rest"], text: str, share: Amount
) -> TreeRow:
    ns, pass_ns = loop.ns.times(share), loop.pass_ns.times(share)
    return TreeRow(what, loop.depth + 1, text, ns=ns, share=share, pass_ns=pass_ns)


def _sum(amounts: list[Amount]) -> Amount:
    known = [one for one in amounts if not math.isnan(one.value)]
    total = sum(one.value for one in known)
    if len(known) < len(amounts):
        return Amount(total or math.nan, "≥")
    return Amount(total, max(one.mark for one in known))


def _amount(count: Count) -> Amount:
    return Amount(count.value, "~" * count.is_estimated)


def _mark(part: Part) -> str:
    return "≥" if part.is_bound else "~" * part.is_estimated
