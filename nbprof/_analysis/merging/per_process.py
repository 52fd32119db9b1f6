"""Tables whose rows belong to one process each."""

from collections.abc import Callable

import pandas as pd

from nbprof._analysis.merging.union import INSTANTS
from nbprof._model import Trace


def per_process(trace: Trace, table_of: Callable[[Trace], pd.DataFrame]) -> pd.DataFrame:
    """Return the table of `trace`, or those of its parts: on one clock, and with a `process`."""
    if not trace.parts:
        return table_of(trace)
    tables = []
    for part in trace.parts:
        table = table_of(part.trace).assign(process=part.process)
        times = [name for name in INSTANTS if name in table]
        tables.append(table.assign(**{name: table[name] + part.offset_ns for name in times}))
    joined = pd.concat(tables, ignore_index=True)
    return joined.sort_values(times[0], kind="stable", ignore_index=True) if times else joined
