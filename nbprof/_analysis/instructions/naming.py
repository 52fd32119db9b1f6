"""Finds programs by their names, and says what the kernels of a profile do."""

import re
from collections.abc import Iterable

from nbprof._errors import OptionError
from nbprof._garbage import uncollected
from nbprof._model import Kind, Trace
from nbprof._options import choices
from nbprof._program.listing import Listing
from nbprof._program.saved import SavedProgram, programs


def rows_named(trace: Trace, program: str) -> list[int]:
    """Return the rows of the programs that are named as `step` or `jit_step`."""
    names = [trace.strings[name] for name in trace.programs.name.tolist()]
    for wanted in (program, "jit_" + re.sub(r"[^\w.-]", "_", str(program)).rstrip("_")):
        if rows := [row for row, name in enumerate(names) if name == wanted]:
            return rows
    known = choices(str(program), sorted(set(names))) if names else "No kernels were recorded."
    raise OptionError(f"No program {program!r} was seen running. {known}")


def hlo(trace: Trace, program: str) -> str:
    """A trace file holds no text, so there it is printed from the graph."""
    graphs = {one.row: one for one in programs(trace)}
    texts = (
        listing(trace, graphs[row]).whole() if row in graphs else _text(trace, row)
        for row in rows_named(trace, program)
    )
    return "\n".join(dict.fromkeys(texts))


def listing(trace: Trace, program: SavedProgram) -> Listing:
    return Listing(lambda: program.module.graph, _text(trace, program.row))


def _text(trace: Trace, row: int) -> str:
    return trace.strings[int(trace.programs.hlo[row])]


def instruction_of(trace: Trace) -> dict[int, tuple[SavedProgram, str]]:
    """Return the program and the name of the instruction behind each kernel's site."""
    return trace.derived(_instruction_of)


def _instruction_of(trace: Trace) -> dict[int, tuple[SavedProgram, str]]:
    return {
        site: (program, name)
        for program in programs(trace)
        for name, sites in program.kernels.items()
        for site in sites
    }


@uncollected
def descriptions(trace: Trace, sites: Iterable[int]) -> list[str]:
    """Say what each of these sites does. It is empty for all but kernels, and where unknown."""
    known, kinds, found = instruction_of(trace), trace.sites.kind, []
    for site in sites:
        program, name = known.get(site, (None, ""))
        if program and (op := program.module.graph.instructions.get(name)):
            found.append(program.module.descriptions.of(op))
        else:
            found.append(_stated(trace, site) if site >= 0 and kinds[site] == Kind.KERNEL else "")
    return found


def _stated(trace: Trace, site: int) -> str:
    """Without a graph, a kernel's main op and its result are the most that is known."""
    sites, strings = trace.sites, trace.strings
    operation = strings[sites.collective[site] or sites.operation[site]]
    if operation in ("", "fusion", "call", "custom-call"):
        return ""
    result = strings[sites.shape[site]].rpartition("-> ")[2]
    name = {"dot": "matmul", "while": "loop"}.get(operation, operation)
    return name if "(" in result or ", " in result else f"{name} {result}".strip()
