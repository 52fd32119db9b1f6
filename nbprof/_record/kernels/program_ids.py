"""The ids by which an accelerator's tracer knows the programs that share a name.

A plugin gives each copy of a module a fresh id, so only the tracer can tell them. It does so by
writing out every live program, which is why a process asks only when it has new ones.
"""

from collections import Counter

from nbprof._formats.xplane.metadata import METADATA_PLANE, hlo_protos, module_in
from nbprof._formats.xplane.space import XSpace, parse
from nbprof._interrupts import ignoring
from nbprof._jax import tracer
from nbprof._program.graph import UNREADABLE
from nbprof._program.module_hash import module_hash

MAX_BYTES = 256_000_000  # Of all live programs, with their constants.

_hashes: dict[tuple[str, int], int] = {}  # By name and id.
_asked: set[object] = set()


class Question:
    """What the next window would have to tell."""

    def __init__(self) -> None:
        self._live = tracer.accelerator_programs()
        counts = Counter(one.name for one in self._live.values())
        self._names = {name for name, count in counts.items() if count > 1}

    @property
    def is_worth_asking(self) -> bool:
        live = self._live
        is_new = any(live[key].name in self._names for key in live.keys() - _asked)
        return is_new and sum(one.nbytes for one in live.values()) <= MAX_BYTES

    def take_answer(self, xspace: bytes) -> bytes:
        """Learn from a window that holds the programs, and return it without them."""
        told = {}
        for name, program_id, data in hlo_protos(parse(xspace)):
            if (key := (name, program_id)) in _hashes:
                told[key] = _hashes[key]
            elif name in self._names:
                with ignoring(*UNREADABLE):
                    told[key] = module_hash(module_in(data))
        _hashes.clear()
        _hashes.update(told)
        _asked.clear()
        _asked.update(self._live)
        space = XSpace.FromString(xspace)
        for plane in space.planes:
            if plane.name == METADATA_PLANE.encode():
                plane.Clear()
        return bytes(space.SerializeToString())


def ids_of(name: str, module: bytes) -> tuple[int, ...]:
    """Return the ids of the programs that are the same as this one, down to their lines."""
    named = {key[1]: value for key, value in _hashes.copy().items() if key[0] == name}
    own = module_hash(module) if named else None
    return tuple(program_id for program_id, value in named.items() if value == own)
