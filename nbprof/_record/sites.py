"""Where events come from. A site is one thing done from one call stack."""

import os
import re
from collections.abc import Callable
from typing import Any

from nbprof._attribute import recording
from nbprof._frames import OWN_DIRECTORY, Classifier
from nbprof._jax.arguments import MIXED_ORDER
from nbprof._jax.callees import callee_at
from nbprof._jax.functions import is_pmap_file
from nbprof._jax.repetition import runs_backward_pass
from nbprof._jax.stacks import Stack, raw_frames
from nbprof._model import Kind, Path
from nbprof._program.layers import Caller, LayerNames, Layers, class_of, layers_in
from nbprof._program.names import RECOMPUTED
from nbprof._record.notes import Notes

MAX_SITES = 10_000
OTHER = "(other names)"
NAMES_NOTE = (
    f"After {MAX_SITES:,} different spans, scopes and ops, the numbers in new names were replaced "
    f"by #, or the whole name by {OTHER}. Counts and totals include them."
)
STACKS_NOTE = (
    f"After {3 * MAX_SITES:,} different call stacks, new ones kept only their innermost line. "
    "Counts and totals include them."
)

_NUMBER = re.compile(r"\d+")
_WRAPPERS = os.path.join(OWN_DIRECTORY, "_jax", "")
_SYM_DIRECTORY = os.path.join(OWN_DIRECTORY, "sym", "")

_Key = tuple[Kind, str, Stack, str, str]


class Site:
    __slots__ = (
        "devices", "eager", "hook_ns", "id", "is_fresh", "kind", "leaves", "may_donate", "name",
        "path", "scalars", "scope", "shape", "stack",
    )  # fmt: skip

    def __init__(self, kind: Kind, name: str, stack: Stack, scope: str, shape: str) -> None:
        self.kind, self.name, self.stack, self.scope, self.shape = kind, name, stack, scope, shape
        self.id = -1
        self.path: Path | None = None  # Worked out when it is first needed.
        self.is_fresh = True  # It has not launched anything yet.
        self.may_donate = False
        self.hook_ns = [0, 0]  # Around its events on the profiled thread, and inside them.
        # See `recording.Site` for these.
        self.eager = False
        self.leaves = self.scalars = 0
        self.devices: tuple[int, ...] = ()


class Sites:
    """Makes each site once. Their number is bounded, even if a run makes up ever new names."""

    def __init__(self, classifier: Classifier, notes: Notes) -> None:
        self.all: list[Site] = []
        self._classifier, self._notes = classifier, notes
        self._by_key: dict[_Key, Site] = {}
        self._by_place: dict[_Key, Site] = {}

    def get(self, kind: Kind, name: str, stack: Stack, scope: str = "", shape: str = "") -> Site:
        if (site := self._by_key.get(key := (kind, name, stack, scope, shape))) is not None:
            return site
        if (site := self._by_place.get(_place(key))) is None:
            site = self._add(key if len(self.all) < MAX_SITES else self._generalised(key))
        if len(self._by_key) < 5 * MAX_SITES:
            self._by_key[key] = site
        return site

    def path(self, site: Site) -> Path:
        if site.path is None:
            site.path = self._classifier.path(raw_frames(site.stack))
        return site.path

    def read(self) -> list[recording.Site]:
        sites = [(site, self._layers(site)) for site in self.all[:]]
        # Other events, such as a run of the garbage collector, may not know their scope.
        names = LayerNames(lambda: ((x.scope, layers) for x, layers in sites if x.kind is Kind.OP))
        return [
            self._plain(number, site, names.of(site.scope, layers))
            for number, (site, layers) in enumerate(sites)
        ]

    def _add(self, key: _Key) -> Site:
        if (site := self._by_place.get(place := _place(key))) is not None:
            return site
        count, site = len(self.all), Site(*key)
        self.all.append(site)
        site.id = self.all.index(site, count)  # Another thread may have added one too.
        return self._by_place.setdefault(place, site)

    def _layers(self, site: Site) -> Layers:
        """Return the layers of an eager model that the site lies in."""
        path = self.path(site)
        if not any(class_of(frame.function) for frame in path):
            return ()
        inwards = [
            Caller(code.co_filename, code.co_qualname, callee_at(code, offset))
            for code, offset in reversed(raw_frames(site.stack))
            if self._classifier.library(code.co_filename, code.co_qualname) is not None
        ]
        return layers_in(inwards[-len(path) :])

    def _plain(self, number: int, site: Site, scope: str) -> recording.Site:
        codes = [code for code, _ in raw_frames(site.stack)] if site.kind is Kind.OP else []
        files = [] if site.eager else [code.co_filename for code in codes]
        names, is_backward = scope.split("/"), any(map(runs_backward_pass, codes))
        scope = "/".join(name for name in names if name != RECOMPUTED)
        return recording.Site(
            *(number, site.kind, site.name, self.path(site), scope, site.shape, site.eager),
            mixed_order=site.shape.endswith(MIXED_ORDER) or in_mixed_order.__code__ in codes,
            is_pmap=any(map(is_pmap_file, files)),
            is_graph=any(file.startswith(_SYM_DIRECTORY) for file in files),
            leaves=site.leaves,
            scalars=site.scalars,
            devices=site.devices,
            phase="recomputed" if RECOMPUTED in names else "backward" if is_backward else "",
        )

    def _generalised(self, key: _Key) -> _Key:
        """Return the key of the site that stands for `key` and its like."""
        kind, name, stack, *texts = key
        excess = len(self.all) // MAX_SITES
        general, scope, shape = (
            text and OTHER if excess > 1 else _NUMBER.sub("#", text) for text in (name, *texts)
        )
        # The names of ops are those of functions, by which their kernels are found.
        if kind in (Kind.SPAN, Kind.MARK, Kind.OTHER) or excess > 3:
            name = general
        if (kind, name, stack, scope, shape) != key:
            self._notes.add(NAMES_NOTE)
        if excess > 2:
            own = [frame for frame in raw_frames(stack) if self._classifier.is_user(frame[0])]
            stack = tuple(own[: 1 if excess < 5 else 0])
            self._notes.add(STACKS_NOTE)
        return kind, name, stack, scope, shape


def _place(key: _Key) -> _Key:
    """Leave out the wrappers' frames, which differ with the way by which a call was heard."""
    kind, name, stack, scope, shape = key
    frames = (one for one in raw_frames(stack) if not one[0].co_filename.startswith(_WRAPPERS))
    return kind, name, tuple((id(code), offset) for code, offset in frames), scope, shape


def in_mixed_order(function: Callable[..., Any], *args: Any) -> Any:
    """Call `function`. This frame on the stack of an op says that its operands differ in layout."""
    return function(*args)
