"""nbprof tells which lines of a JAX cell are slow, and why.

In a notebook, run `%load_ext nbprof` and put `%%opprof` above a cell.
Elsewhere, use `with nbprof.profile() as p:`.
"""

import importlib
import os
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

if TYPE_CHECKING:
    from nbprof._aggregator import StackAggregator as StackAggregator
    from nbprof._analysis.findings import Finding as Finding
    from nbprof._api import calibrate as calibrate
    from nbprof._api import last as last
    from nbprof._api import pause as pause
    from nbprof._api import profile as profile
    from nbprof._api import reset as reset
    from nbprof._api import resume as resume
    from nbprof._api import start as start
    from nbprof._api import stop as stop
    from nbprof._compare.api import Comparison as Comparison
    from nbprof._compare.api import compare as compare
    from nbprof._diff import Diff as Diff
    from nbprof._diff import diff as diff
    from nbprof._errors import Error as Error
    from nbprof._inspect import inspect as inspect
    from nbprof._model import Location as Location
    from nbprof._observe.atrace import atrace as atrace
    from nbprof._observe.expect import expect as expect
    from nbprof._observe.subscription import Event as Event
    from nbprof._observe.subscription import subscribe as subscribe
    from nbprof._profile import Profile as Profile
    from nbprof._profile import load as load
    from nbprof._profile import merge as merge
    from nbprof._record.annotations import counter as counter
    from nbprof._record.annotations import mark as mark
    from nbprof._record.annotations import span as span
    from nbprof._record.annotations import step as step

# Names load on first use, so that importing nbprof imports neither JAX nor pandas.
_EXPORTS = {
    "_aggregator": ["StackAggregator"],
    "_analysis.findings": ["Finding"],
    "_api": ["calibrate", "last", "pause", "profile", "reset", "resume", "start", "stop"],
    "_record.annotations": ["counter", "mark", "span", "step"],
    "_observe.atrace": ["atrace"],
    "_observe.expect": ["expect"],
    "_observe.subscription": ["Event", "subscribe"],
    "_compare.api": ["Comparison", "compare"],
    "_diff": ["Diff", "diff"],
    "_errors": ["Error"],
    "_inspect": ["inspect"],
    "_model": ["Location"],
    "_profile": ["Profile", "load", "merge"],
}
_MODULE_OF = {name: module for module, names in _EXPORTS.items() for name in names}
_SUBMODULES = ("nd", "oplib", "sym", "widgets")
__all__ = sorted(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name in _SUBMODULES:
        return importlib.import_module(f"nbprof.{name}")
    if name not in _MODULE_OF:
        raise AttributeError(f"module 'nbprof' has no attribute {name!r}")
    value = getattr(importlib.import_module(f"nbprof.{_MODULE_OF[name]}"), name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return list(__all__)


def load_ipython_extension(shell: Any) -> None:
    """Register the magics. IPython calls this on `%load_ext nbprof`."""
    importlib.import_module("nbprof._magics").register(shell)


def unload_ipython_extension(shell: Any) -> None:
    """Remove the magics. IPython calls this on `%unload_ext nbprof`."""
    importlib.import_module("nbprof._magics").unregister(shell)


if _atrace := os.environ.get("NBPROF_ATRACE"):
    importlib.import_module("nbprof._observe.atrace").start_from_environment(_atrace)
