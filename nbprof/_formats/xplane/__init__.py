"""Reads XLA's XSpace protobuf, from a file or from a live session, for CPU, GPU and TPU."""

from nbprof._formats.xplane.folder import find
from nbprof._formats.xplane.space import looks_like
from nbprof._formats.xplane.trace import read

__all__ = ["find", "looks_like", "read"]
