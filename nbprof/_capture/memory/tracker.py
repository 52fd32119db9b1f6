"""Follows every array with a weak reference, from the site that made it until it is gone."""

import functools
import importlib
import threading
import weakref
from collections.abc import Callable, Iterator
from time import perf_counter_ns
from typing import TYPE_CHECKING, Any, NamedTuple

from nbprof._capture import jax_internals, sources
from nbprof._capture.memory.books import Books, Made, Ref, Shards
from nbprof._capture.memory.totals import Place
from nbprof._capture.memory.usage import Call, Usage
from nbprof._capture.patches import Patches
from nbprof._events import Hub, Site
from nbprof._model import Kind
from nbprof._model.memory import EARLIER, UNSEEN

if TYPE_CHECKING:
    from nbprof._capture.memory.buffers import Buffers

LARGE_BYTES = 16_384  # Smaller arrays are freed, as far as the timeline goes, at the last event.
MAX_REMEMBERED = 20_000

_CATCH_UP_AT = 500  # Entries of the log. More would wake Python's garbage collector.
_JOINERS = ("stack", "concatenate", "broadcast_in_dim", "expand_dims")
_MANY_OPERANDS = 4


class _Layout(NamedTuple):
    aval: Any
    sharding: Any
    shards: Shards
    shard_bytes: int


class Tracker:
    def __init__(self, hub: Hub) -> None:
        self._hub, self._patches, self._books = hub, Patches(), Books()
        self._lock = threading.RLock()
        self._buffers: Buffers
        self._is_attached = self._is_busy = False
        self._owner = threading.get_ident()
        # Neither callback runs Python code, in which an interrupt would be lost.
        self._append = self._books.log.append
        self._stamp = functools.partial(next, map(self._append, iter(perf_counter_ns, -1)))
        self._holders: dict[tuple[Site | str, Place], int] = {}
        self._layouts: dict[tuple[Site | str, int, int], _Layout] = {}
        self._tiny: dict[Site, tuple[Any, Any, Shards]] = {}  # What an eager op last returned.
        self._calls: dict[Call, Any] = {}
        self._seen_calls: set[tuple[Site, int, int]] = set()

    def start(self, *, counting: bool = True) -> None:
        self.attach(self._hub)
        self.count(counting)

    def stop(self) -> Usage:
        try:
            return self.read(check=True)
        finally:
            self.detach()

    def attach(self, hub: Hub) -> None:
        """Hook into `hub`. After `detach`, this goes on with all that is known."""
        self._hub = hub
        sources.when_jax_is_imported(self._attach, self._patches, hub.fail)

    def detach(self) -> None:
        self._is_attached = False
        self._patches.undo()

    def count(self, counting: bool) -> None:
        """Choose whether what follows counts towards the peak, the series and what is allocated."""
        self._append(functools.partial(self._books.totals.count, counting, perf_counter_ns()))
        self._catch_up_if_due()

    def restart(self) -> None:
        self._append(self._books.totals.restart)
        self._calls, self._seen_calls = {}, set()
        self._tiny.clear()

    def read(self, *, check: bool = False) -> Usage:
        # Another thread must not touch arrays that this one may be donating just now.
        if self._is_attached and (check or threading.get_ident() == self._owner):
            with self._hub.guard():
                self._take_stock(UNSEEN)
        with self._lock:
            self._catch_up()
            totals = self._books.totals
            holders, levels = totals.read()
            peak = max(totals.start_bytes, 0), max(totals.peak_bytes, 0), totals.peak_ns
        devices = {level.place.device for level in levels}
        allocators = {device: stats for device in devices if (stats := device.memory_stats())}
        return Usage(holders, levels, *peak, dict(self._calls), allocators)

    def on_arrays(self, made: list[Any], given: list[Any], *, may_differ: bool) -> None:
        buffers, now_ns = self._buffers, perf_counter_ns()
        if deleted := list(self._references(array for array in given if array.is_deleted())):
            self._append(functools.partial(self._books.replace, deleted, [], now_ns))
        for array in made:
            if self._reference(array) is None and not array.is_deleted():
                shared = {
                    place: ref
                    for source in given
                    if not source.is_deleted() and (ref := self._reference(source))
                    for place in buffers.in_common(array, source, may_differ=may_differ)
                }
                # On the CPU, a NumPy array that is sent twice may be used in place both times.
                addresses = buffers.addresses(array) if may_differ and not given else {}
                record = self._follow(array, self._site_here(), now_ns)
                self._append(functools.partial(self._books.adopt, record, shared, addresses))
        self._catch_up_if_due()

    def on_run(self, program: Any, args: Any, results: Any) -> None:
        site = self._site_here(jax_internals.bare_program_name(program.name))
        self._on_call(site, args, results, perf_counter_ns(), program.xla_executable)

    def _attach(self) -> None:
        hooks = importlib.import_module("nbprof._capture.memory.hooks").hooks_of(self._hub)
        self._buffers = hooks.buffers
        self._take_stock(UNSEEN if self._holders else EARLIER)
        reader = self._result_reader()
        self._patches.on_undo(lambda: hooks.remove(self))
        hooks.add(self)
        (readers := self._hub.result_readers).append(reader)
        self._patches.on_undo(lambda: readers.remove(reader))
        self._is_attached = True

    def _result_reader(self) -> Callable[[Site, Any, Any, Any, int], None]:
        tiny, log, append = self._tiny, self._books.log, self._append
        array_type, ref, references = self._buffers.array_type, weakref.ref, weakref.getweakrefcount

        # This runs for every op, so the usual case is written inline.
        def read(site: Site, call: Any, kwargs: Any, out: Any, end_ns: int) -> None:
            if (
                type(out) is array_type
                and (known := tiny.get(site))
                and out.aval is known[0]
                and out._sharding is known[1]
                and not references(out)
            ):
                append((ref(out, append), known[2], end_ns, None))
                if len(log) > _CATCH_UP_AT:
                    self._catch_up_if_due()
                return
            self._on_call(site, (call[1:], kwargs), out, end_ns)
            if site.eager and type(out) is array_type and not jax_internals.may_donate(call[0]):
                layout = self._layout(out, site)
                if layout.shard_bytes < LARGE_BYTES:
                    tiny[site] = layout[:3]

        return read

    def _on_call(self, site: Site, args: Any, out: Any, now_ns: int, program: Any = None) -> None:
        books, given = self._books, self._buffers.among(args)
        deleted = list(self._references(array for array in given if array.is_deleted()))
        results = self._buffers.among(out)
        made = [self._follow(one, site, now_ns) for one in results if not self._reference(one)]
        if deleted:
            self._append(functools.partial(books.replace, deleted, made, now_ns))
        else:
            books.log.extend(made)
        if made:
            self._note_call(site, given, results, program)
            large = list(self._references(one for one in given if _is_large(one)))
            if large and not site.name.lstrip("_").startswith(_JOINERS):
                # A function that takes many arrays at once is likely to be using them as a whole.
                weight = 1 + (len(large) >= _MANY_OPERANDS)
                self._append(functools.partial(books.note_reads, large, weight))
            self._append(functools.partial(books.forget_reads, made))
        self._catch_up_if_due()

    def _note_call(self, site: Site, given: list[Any], results: list[Any], program: Any) -> None:
        key = site, hash(results[0].aval), hash(given[-1].aval) if given else 0
        is_new = key not in self._seen_calls or program is not None
        if is_new and len(self._calls) < MAX_REMEMBERED:
            self._seen_calls.add(key)
            result_bytes, argument_bytes = (
                sum(max(self._buffers.sizes(array).values(), default=0) for array in arrays)
                for arrays in (results, given)
            )
            call = Call(site, len(results), result_bytes, argument_bytes)
            if self._calls.get(call) is None:
                self._calls[call] = program and program.get_compiled_memory_stats()

    def _take_stock(self, origin: str) -> None:
        """Compare with JAX's own list, and put right what no hook has seen."""
        books, buffers, now_ns = self._books, self._buffers, perf_counter_ns()
        with self._lock:
            self._catch_up()
            followed = books.references()
        deleted = [ref for ref in followed if (array := ref()) is not None and array.is_deleted()]
        self._append(functools.partial(books.replace, deleted, [], now_ns))
        live = buffers.live()
        order = {id(ref): at for at, ref in enumerate(followed)}  # An alias follows its source.
        for array in sorted(live, key=lambda one: order.get(id(self._reference(one)), len(order))):
            addresses = buffers.addresses(array)
            if ref := self._reference(array):
                self._append(functools.partial(books.locate, ref, addresses, now_ns))
            else:
                record = self._follow(array, origin, now_ns)
                self._append(functools.partial(books.adopt, record, {}, addresses))

    def _follow(self, array: Any, maker: Site | str, now_ns: int) -> Made:
        layout = self._layout(array, maker)
        ref = weakref.ref(array, self._append)
        # Callbacks run latest first, so the time comes before the reference in the log.
        stamp = weakref.ref(array, self._stamp) if layout.shard_bytes >= LARGE_BYTES else None
        return ref, layout.shards, now_ns, stamp

    def _layout(self, array: Any, maker: Site | str) -> _Layout:
        aval, sharding = array.aval, array._sharding
        if layout := self._layouts.get(key := (maker, id(aval), id(sharding))):
            return layout
        from nbprof._capture.arguments import short_type

        totals, shards, nbytes = self._books.totals, [], 0
        site, origin = (None, maker) if isinstance(maker, str) else (maker, "")
        with self._lock:
            for place, nbytes in self._buffers.sizes(array).items():
                if (holder := self._holders.get((maker, place))) is None:
                    holder = self._holders[maker, place] = totals.holder(site, place, origin)
                if nbytes > (one := totals.holders[holder]).largest_bytes:
                    one.largest_bytes, one.type = nbytes, short_type(aval.dtype, aval.shape)
                shards.append((holder, nbytes))
        if len(self._layouts) >= MAX_REMEMBERED:
            self._layouts.clear()
        layout = self._layouts[key] = _Layout(aval, sharding, tuple(shards), nbytes)
        return layout

    def _reference(self, array: Any) -> Ref | None:
        for ref in weakref.getweakrefs(array):
            if type(ref) is weakref.ref and ref.__callback__ is self._append:
                return ref
        return None

    def _references(self, arrays: Iterator[Any]) -> Iterator[Ref]:
        return (ref for array in arrays if (ref := self._reference(array)) is not None)

    def _site_here(self, name: str = "array") -> Site:
        thread = self._hub.local.thread
        return thread.open or self._hub.site_here(thread, Kind.OP, name)

    def _catch_up_if_due(self) -> None:
        if len(self._books.log) > _CATCH_UP_AT and self._lock.acquire(blocking=False):
            try:
                self._catch_up()
            finally:
                self._lock.release()

    def _catch_up(self) -> None:
        if not self._is_busy:  # A finaliser or a signal handler may call JAX in the middle of it.
            self._is_busy = True
            try:
                self._books.catch_up()
            finally:
                self._is_busy = False


def _is_large(array: Any) -> bool:
    aval = array.aval
    return bool(aval.size * aval.dtype.itemsize >= LARGE_BYTES)
