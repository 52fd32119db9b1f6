"""Reads and writes of single elements of arrays. Each takes several ops, or none."""

from collections.abc import Iterator, Mapping
from time import perf_counter_ns

from nbprof._attribute.recording import Recording
from nbprof._frames import OWN_DIRECTORY
from nbprof._jax import context, events, stacks
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._model import Kind
from nbprof._record.collector import Collector
from nbprof._record.session import Session
from nbprof._record.sites import Site

_INDEXED = "indexed element"


class Elements(Collector):
    def __init__(self, session: Session) -> None:
        self._session = session
        self._totals: dict[Site, list[int]] = {}  # The count, and the time of the latest.

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.INDEX: self._on_index, Topic.SYNC: self._on_sync, Topic.ELEMENT: self._count}

    def reset(self) -> None:
        self._totals = {}

    def read(self, recording: Recording, *, in_background: bool) -> None:
        path, origin_ns = self._session.sites.path, recording.origin_ns
        recording.add_rows(
            "elements",
            (
                {"stack": path(site), "count": count, "last_ns": last_ns - origin_ns}
                for site, (count, last_ns) in list(self._totals.items())
                if not (site.name == _INDEXED and _is_called_by_jax(site))
            ),
        )

    def _on_index(self, call: Call) -> Iterator[None]:
        yield
        if events.is_single_element(call):
            self._count(call, _INDEXED)

    def _on_sync(self, call: Call) -> Iterator[None] | None:
        return self._on_item(call) if call.name == "item" and call.args[0].aval.shape else None

    def _on_item(self, call: Call) -> Iterator[None]:
        yield
        if call.result is not NO_RESULT:
            self._count(call)

    def _count(self, call: Call, name: str = "element") -> None:
        if self._session.active.counts() and not call.thread.callbacks:
            site = self._session.sites.get(Kind.OTHER, name, stacks.whole(stacks.read()))
            now_ns, totals = perf_counter_ns(), self._totals.setdefault(site, [0, 0])
            totals[:] = totals[0] + 1, now_ns


def _is_called_by_jax(site: Site) -> bool:
    files = (code.co_filename for code, _ in stacks.raw_frames(site.stack))
    caller = next((file for file in files if not file.startswith(OWN_DIRECTORY)), "")
    return caller.startswith(context.directory())
