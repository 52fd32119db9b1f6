"""A `searchsorted` by a method that suits an accelerator."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis


def searches(advisor: Advisor) -> Iterator[Diagnosis]:
    """A binary search takes a step for each halving, which costs little on a CPU."""
    for call in advisor.program.jaxpr.calls if advisor.is_on_cpu else ():
        if call.params.get("name") != "searchsorted" or len(call.operands) < 2 or not call.inlined:
            continue
        table, queries = call.operands[:2]
        primitives = {op.primitive for op in call.inlined}
        if "sort" in primitives:
            method, does = "sort", "sorts the queries together with the table"
        elif (
            primitives.isdisjoint(("scan", "while", "gather")) and max(table.shape, default=0) > 64
        ):
            method, does = "compare_all", "compares each query with the whole table"
        else:
            continue
        yield advisor.advise(
            call,
            call.inlined,
            title=f'`searchsorted` looks up {queries} in {table} with `method="{method}"`',
            cause=f"That method {does}, where a binary search reads a few elements for each.",
            fix='On a CPU, use the binary search: `method="scan"` or `"scan_unrolled"`.',
        )
