"""Which kernels matter most: by their time, or by their work where nothing ran."""

import numpy as np

from nbprof._model import Kind, Trace
from nbprof._model.table import Column


def weights(trace: Trace) -> Column:
    """Return each site's share of the kernels' time, or the mean of those of FLOPs and bytes."""
    sites = trace.sites
    columns = (sites.flops, sites.moved_bytes) if trace.is_inspection else (sites.device_ns,)
    amounts = [np.nan_to_num(column) * (sites.kind == Kind.KERNEL) for column in columns]
    return np.asarray(np.mean([amount / (amount.sum() or 1) for amount in amounts], axis=0))


def ranked(trace: Trace) -> Column:
    """Return the sites of the kernels, the costliest first."""
    rows = np.flatnonzero(trace.sites.kind == Kind.KERNEL)
    return rows[np.argsort(-trace.derived(weights)[rows], kind="stable")]
