"""Tells the eager ops that only take rows or batches out of arrays."""

from collections import defaultdict

import numpy as np

from nbprof._analysis.findings.ledger import Ledger
from nbprof._analysis.findings.regions import Region
from nbprof._model.table import Column
from nbprof._program.opcodes import words

_TAKING = words("""
    getitem dynamic_slice slice squeeze gather unstack _unstack _multi_slice _take _gather
""")
_JOINING = words("stack concatenate broadcast_in_dim expand_dims reshape")
_CONVERTING = words("convert_element_type stage")
_WRAPPING = words("less lt add select_n")  # An array of indices may be negative.


def picking_sites(ledger: Ledger, sites: Column) -> Column:
    """Return those of the eager `sites` whose lines index arrays, and at most join the pieces."""
    names, by_line = ledger.trace.sites.name, defaultdict[Region, list[int]](list)
    for site in sites.tolist():
        by_line[ledger.regions.of_site[site]].append(site)
    taking, joining = list[int](), list[int]()
    for rows in by_line.values():
        ops = {ledger.text(name) for name in names[rows]}
        rest = ops - _JOINING - _CONVERTING - (_WRAPPING if "select_n" in ops else frozenset())
        if rest <= _TAKING:
            (taking if rest else joining).extend(rows)
    return np.array(taking + joining if taking else [], np.int64)
