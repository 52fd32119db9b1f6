"""Which colour a thing has, in the browser and in plots alike."""

import numpy as np

from nbprof._analysis.lanes import STEP_ROLES, Bars, Role
from nbprof._model import CAUSES, Kind, Trace
from nbprof._model.table import Column
from nbprof._views.markup import COLOURS, VERMILION

# The rest of Okabe and Ito's palette, and greys for what only gives structure.
TONES = COLOURS | {
    "sync": VERMILION,
    "callback": "#F0E442",
    "collective": "#7E57C2",
    "span": "#A6A6A6",
    "mark": "#7A7A7A",
    "step": "#C4C4C4",
    "running": "#8FB8D6",
    "paused": "#D9D9D9",
}
_INDEX = {tone: index for index, tone in enumerate(TONES)}
_OF_KIND = {
    Kind.OP: "dispatch",
    Kind.KERNEL: "device",
    Kind.COMPILE: "compile",
    Kind.SYNC: "sync",
    Kind.TRANSFER: "transfer",
    Kind.CALLBACK: "callback",
    Kind.SPAN: "span",
    Kind.MARK: "mark",
    Kind.OTHER: "python",
    Kind.PYTHON: "python",
}
_OF_ROLE = {Role.WAIT: "wait", Role.RUNNING: "running", Role.PAUSE: "paused"}
_OF_ROLE |= dict.fromkeys(STEP_ROLES, "step")


def site_tones(trace: Trace) -> Column:
    """Return an index into TONES for each site."""
    sites = trace.sites
    by_kind = np.array([_INDEX[_OF_KIND[kind]] for kind in Kind])[sites.kind]
    largest = np.argmax([getattr(sites, f"{cause}_ns") for cause in CAUSES], axis=0)
    by_cause = np.array([_INDEX[cause] for cause in CAUSES])[largest]
    by_kind[sites.collective != 0] = _INDEX["collective"]
    return np.where(sites.kind == Kind.OTHER, _INDEX["host"] if trace.origin else by_cause, by_kind)


def bar_tones(of_sites: Column, bars: Bars) -> Column:
    by_role = np.array([_INDEX[_OF_ROLE.get(role, "python")] for role in Role], np.int8)
    by_site = np.append(of_sites, [0]).astype(np.int8)[bars.site]
    return np.where(bars.role == Role.EVENT, by_site, by_role[bars.role])
