"""Profiles whose every time is known."""

import re
import textwrap

import nbprof
from nbprof._model import Frame, Kind, TraceBuilder
from nbprof._model.trace import Threads

MS = 1_000_000


def profile(cells, *, held_up=0, **options):
    """Make a profile of cells, by label, whose lines end in `@ 30`, or `@ 30 compile`, in ms."""
    sources = {
        label: textwrap.dedent(text).strip("\n").split("\n") for label, text in cells.items()
    }
    timed = re.compile(r" @ ([\d.]+) ?(\w*)$")
    builder = TraceBuilder(lambda file: (file, [timed.sub("", x) + "\n" for x in sources[file]]))
    builder.track("MainThread")
    wall_ns = 0
    for label, lines in sources.items():
        for number, line in enumerate(lines, 1):
            if found := timed.search(line):
                ns, cause = round(float(found[1]) * MS), found[2] or "python"
                kind = {"python": Kind.PYTHON, "compile": Kind.COMPILE}.get(cause, Kind.OP)
                columns = {f"{cause}_ns": ns, "cost_ns": ns, "count": int(kind != Kind.PYTHON)}
                path = (Frame(label, number, "<module>", ""),)
                builder.site(path, kind=kind, name=cause, **columns)
                wall_ns += ns
    waited_ns = held_up * wall_ns
    builder.set_table(
        Threads.of(1, running_ns=wall_ns - waited_ns, run_queue_ns=waited_ns, held_up_ns=waited_ns)
    )
    return nbprof.Profile(builder.build(wall_ns, **{"has_kernels": True} | options))
