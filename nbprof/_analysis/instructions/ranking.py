"""Which kernels matter most: by their time, or by their work where nothing ran."""

import numpy as np

from nbprof._analysis.work import counted_once, device_count
from nbprof._model import Kind, Trace
from nbprof._model.table import Column
from nbprof._program.saved import programs


def weights(trace: Trace) -> Column:
    """Return each site's share of the kernels' time, or the mean of those of FLOPs and bytes."""
    sites = trace.sites
    columns = _work(trace) if trace.is_inspection else (sites.device_ns,)
    amounts = [np.nan_to_num(column) * (sites.kind == Kind.KERNEL) for column in columns]
    return np.asarray(np.mean([amount / (amount.sum() or 1) for amount in amounts], axis=0))


def _work(trace: Trace) -> tuple[Column, Column]:
    """A kernel that runs as often as the data decide counts once, or it would come last."""
    flops, moved = trace.sites.flops.copy(), trace.sites.moved_bytes.copy()
    for program in programs(trace):
        for name, (site, *_) in program.kernels.items():
            if np.isnan(flops[site] + moved[site]):
                flops[site], moved[site] = np.multiply(
                    counted_once(program, name), device_count(trace)
                )
    return flops, moved


def ranked(trace: Trace) -> Column:
    """Return the sites of the kernels, the costliest first."""
    rows = np.flatnonzero(trace.sites.kind == Kind.KERNEL)
    return rows[np.argsort(-trace.derived(weights)[rows], kind="stable")]
