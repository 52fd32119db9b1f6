"""Turns the trace of a program into that of the same program, written in another way.

The same events happen and take the same time. Only their stacks and the source change, so every
saved recording can be judged in each spelling, with no clock.
"""

import ast
import functools
import re
from collections import defaultdict
from dataclasses import fields, replace
from typing import NamedTuple

import numpy as np

from nbprof._analysis.findings.loops import loops_by_line
from nbprof._model import Kind
from nbprof._model.trace import Frames, Stacks

ROOM = 20  # Lines of a split source, for each of the original.
OWN_PYTHON, JITTED, EAGER, READS = range(ROOM // 2, ROOM // 2 + 4)

_loops_by_line = functools.cache(loops_by_line)


class Frame(NamedTuple):
    file: int
    line: int
    function: int
    code: int


class Editor:
    """Adds strings, files, frames and stacks to a trace. The rows that it has stay valid."""

    def __init__(self, trace):
        self.trace, self.strings = trace, list(trace.strings)
        self._files = {name: list(values) for name, values in trace.files.columns().items()}
        self._frames = [
            Frame(*row) for row in zip(*map(list, trace.frames.columns().values()), strict=True)
        ]
        self._stacks = list(
            zip(trace.stacks.parent.tolist(), trace.stacks.frame.tolist(), strict=True)
        )
        self._frame_rows = {frame: row for row, frame in enumerate(self._frames)}
        self._stack_rows = {node: row for row, node in enumerate(self._stacks)}
        self._copies = {}

    def string(self, text):
        self.strings.append(text)
        return len(self.strings) - 1

    def path(self, stack):
        return [self._frames[frame] for frame in self.trace.path(stack)]

    def is_users(self, frame):
        return not self._files["library"][frame.file]

    def source(self, file):
        return self.strings[self._files["source"][file]]

    def copy_of(self, file, rewrite):
        """Return another file of the same name, whose source is rewritten."""
        if file not in self._copies:
            self._copies[file] = len(self._files["source"])
            for values in self._files.values():
                values.append(values[file])
            self._files["source"][-1] = self.string(rewrite(self.source(file)))
        return self._copies[file]

    def stack(self, path):
        row = -1
        for frame in path:
            if frame not in self._frame_rows:
                self._frame_rows[frame] = len(self._frames)
                self._frames.append(frame)
            if (node := (row, self._frame_rows[frame])) not in self._stack_rows:
                self._stack_rows[node] = len(self._stacks)
                self._stacks.append(node)
            row = self._stack_rows[node]
        return row

    def moved(self, move, sites=None, parts=None):
        """Return the trace with `move(path, part)` as the stack of all that the host did.

        `parts` tells what each site is, among the things that one line can do.
        """
        trace, sites = self.trace, sites or self.trace.sites
        parts = [None] * len(sites) if parts is None else parts
        known = {}

        def stack(old, part):
            if (old, part) not in known:
                known[old, part] = self.stack(move(self.path(old), part))
            return known[old, part]

        rows = zip(sites.stack.tolist(), sites.kind.tolist(), parts, strict=True)
        stacks = [old if kind == Kind.KERNEL else stack(old, part) for old, kind, part in rows]
        part_of = dict(
            zip(zip(sites.stack.tolist(), sites.name.tolist(), strict=True), parts, strict=True)
        )
        compiles = zip(trace.compiles.stack.tolist(), trace.compiles.name.tolist(), strict=True)
        compiled = [stack(old, part_of.get((old, name), EAGER)) for old, name in compiles]
        lines = np.flatnonzero(sites.kind == Kind.PYTHON)[::-1].tolist()
        moved_to = {int(sites.stack[row]): stacks[row] for row in lines}
        waiting = [moved_to.get(old, old) for old in trace.thread_waits.stack.tolist()]
        return replace(
            trace,
            thread_waits=replace(trace.thread_waits, stack=np.array(waiting, np.int32)),
            sites=replace(sites, stack=np.array(stacks, np.int32)),
            compiles=replace(trace.compiles, stack=np.array(compiled, np.int32)),
            strings=self.strings,
            files=type(trace.files).of(len(self._files["source"]), **self._files),
            frames=Frames.from_rows(frame._asdict() for frame in self._frames),
            stacks=Stacks.from_rows({"parent": up, "frame": frame} for up, frame in self._stacks),
        )


@functools.cache
def _bound_names(source):
    nodes = list(ast.walk(ast.parse(source)))
    names = {node.name for node in nodes if isinstance(node, ast.FunctionDef)}
    names |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    variables = (node for node in nodes if isinstance(node, ast.Name))
    return names | {node.id for node in variables if isinstance(node.ctx, ast.Store)}


def renamed(trace):
    """Every function, argument and variable of the user's has another name.

    Only the case of its letters changes, since a saved jaxpr finds expressions by their columns.
    """
    sources = trace.files.source[trace.files.library == 0].tolist()
    bound = set().union(*(_bound_names(trace.strings[source]) for source in sources))
    # An attribute, as in `np.sort`, and a word in a comment keep their names.
    word, strings = re.compile(r"#.*|(?<![\w.])\w+"), list(trace.strings)

    def rename(column, chosen=True):
        new = {}
        for old in np.unique(column).tolist():
            text = word.sub(lambda m: m[0].swapcase() if m[0] in bound else m[0], strings[old])
            new[old] = old if text == strings[old] else len(strings)
            strings.append(text)
        return np.where(chosen, [new[old] for old in column.tolist()], column).astype(np.int32)

    sites, frames, compiles = trace.sites, trace.frames, trace.compiles
    is_users = trace.files.library[frames.file] == 0
    is_users[trace.program_frames.frame] = False  # A saved program has its own copy of these names.
    jitted = np.isin(sites.name, sites.name[(sites.kind == Kind.OP) & ~sites.eager])
    return replace(
        trace,
        files=replace(trace.files, source=rename(trace.files.source)),
        frames=replace(
            frames, function=rename(frames.function, is_users), code=rename(frames.code, is_users)
        ),
        sites=replace(sites, name=rename(sites.name, jitted & (sites.kind != Kind.SYNC))),
        compiles=replace(compiles, name=rename(compiles.name, ~compiles.eager)),
        strings=strings,
    )


def in_a_helper(trace):
    """Each line only calls a function, which does what the line did."""
    editor = Editor(trace)
    helper = editor.string("helper")

    def move(path, _):
        users = [at for at, frame in enumerate(path) if editor.is_users(frame)]
        for at in users[-1:]:
            inner = path[at]._replace(
                file=editor.copy_of(path[at].file, _no_loops), function=helper
            )
            path.insert(at + 1, inner._replace(line=inner.line + 10_000))
        return path

    return editor.moved(move)


def with_map(trace):
    """The body of each loop is a function that `map` calls, so that no loop is in the source."""
    editor, loops = Editor(trace), {}
    body, code = editor.string("body"), editor.string("list(map(body, items))")

    def move(path, _):
        moved, entered = [], set()
        for frame in path:
            if editor.is_users(frame):
                if frame.file not in loops:
                    loops[frame.file] = _loops_by_line(editor.source(frame.file))
                around = loops[frame.file].get(frame.line, ())
                frame = frame._replace(file=editor.copy_of(frame.file, _no_loops))
                for loop in around:
                    if (frame.file, loop) not in entered:
                        entered.add((frame.file, loop))
                        moved.append(frame._replace(line=loop.first + 10_000, code=code))
                        frame = frame._replace(function=body)
            moved.append(frame)
        return moved

    return editor.moved(move)


def split(trace):
    """The user's own Python, jitted calls, eager ops and reads are each on a line of their own."""
    editor, sites = Editor(trace), trace.sites
    jitted = np.isin(sites.name, sites.name[(sites.kind == Kind.OP) & ~sites.eager])
    # An op reads an array by itself where a shape depends on its values.
    is_inside_op = np.isin(np.array(trace.strings, object)[sites.name], ("read", "asarray"))
    is_inside_op &= np.isin(sites.stack, sites.stack[sites.eager])
    is_read = (sites.kind == Kind.SYNC) & ~is_inside_op
    parts = np.where(is_read, READS, np.where(jitted, JITTED, EAGER))
    parts = np.where(sites.launcher >= 0, parts[sites.launcher], parts)
    parts[sites.kind == Kind.PYTHON] = OWN_PYTHON
    sites, parts = _with_python_split(trace, parts)

    def move(path, part):
        users = [at for at, frame in enumerate(path) if editor.is_users(frame)]
        for at in users:
            # What one call of a library or of another function does cannot be split here.
            line = ROOM * path[at].line + (part if at == len(path) - 1 else EAGER)
            path[at] = path[at]._replace(file=editor.copy_of(path[at].file, _only_loops), line=line)
        return path

    return editor.moved(move, sites, parts.tolist())


def _with_python_split(trace, parts):
    """JAX's Python and the hooks go with their events. Where they are unknown, all of it does."""
    sites, calls = trace.sites, defaultdict(lambda: defaultdict(float))
    is_event = np.isin(sites.kind, (Kind.OP, Kind.SYNC, Kind.TRANSFER)) & (sites.launcher < 0)
    for row in np.flatnonzero(is_event & (sites.count > 0)).tolist():
        stack = int(sites.stack[row])
        part = parts[row] if trace.path(stack)[-1:] == trace.user_path(stack)[-1:] else EAGER
        calls[trace.user_path(stack)][part] += sites.count[row]
    rows = [
        {one.name: getattr(sites, one.name)[at] for one in fields(sites)}
        for at in range(len(sites))
    ]
    parts = parts.tolist()
    for at in np.flatnonzero(sites.kind == Kind.PYTHON).tolist():
        line, counts = rows[at], calls.get(trace.user_path(int(sites.stack[at])), {})
        if not counts:
            parts[at] = EAGER
            continue
        is_known = not np.isnan(line["jax_ns"])
        jax_ns = line["jax_ns"] if is_known else line["python_ns"] - line["overhead_ns"]
        in_python = {part: count for part, count in counts.items() if part != JITTED} or counts
        for part, count in counts.items():
            ns = jax_ns * in_python.get(part, 0) / sum(in_python.values())
            hooks_ns = line["overhead_ns"] * count / sum(counts.values())
            times = {"python_ns": ns + hooks_ns, "cost_ns": ns + hooks_ns, "overhead_ns": hooks_ns}
            rows.append(line | times | {"jax_ns": ns if is_known else np.nan, "blocked_ns": 0})
            parts.append(part)
        own_ns = line["python_ns"] - jax_ns - line["overhead_ns"]
        line |= {"python_ns": own_ns, "cost_ns": own_ns, "overhead_ns": 0, "jax_ns": 0}
    return type(sites).from_rows(rows), np.array(parts)


def _no_loops(source):
    return ""


@functools.cache
def _only_loops(source):
    """Return a source with the same loops, and `ROOM` lines for each line."""
    lines = [""] * (ROOM * (source.count("\n") + 3))
    nests = {
        loops[: at + 1] for loops in loops_by_line(source).values() for at in range(len(loops))
    }
    for *outer, loop in sorted(nests, key=len):
        lines[ROOM * loop.first + len(outer) - 1] = " " * len(outer) + "for item in items:"
        lines[ROOM * (loop.last + 1) - len(outer) - 2] = " " * len(outer) + " pass"
    return "\n".join(lines)


SPELLINGS = {one.__name__: one for one in (renamed, split, in_a_helper, with_map)}
