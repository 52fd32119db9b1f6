"""What a profile is made of. This package imports nothing else of nbprof."""

from nbprof._model.builder import TraceBuilder
from nbprof._model.location import Frame, Location, Path
from nbprof._model.sites import CAUSES, EVENT_KINDS, Kind
from nbprof._model.trace import Trace

__all__ = ["CAUSES", "EVENT_KINDS", "Frame", "Kind", "Location", "Path", "Trace", "TraceBuilder"]
