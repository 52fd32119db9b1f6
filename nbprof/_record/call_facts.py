"""Looks once at each site's call, for what makes it cost more than its work."""

import linecache
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from nbprof._attribute.recording import Recording
from nbprof._frames import cell_label
from nbprof._jax import overheads, settings
from nbprof._jax.calls import NO_RESULT, Call, Handler, Topic
from nbprof._jax.stacks import raw_frames
from nbprof._model import Frame, Kind, Path
from nbprof._model.calls import CACHE_THRESHOLD, DISABLE_JIT
from nbprof._record.calls import Calls
from nbprof._record.collector import Collector
from nbprof._record.session import Session
from nbprof._record.sites import Site


class CallFacts(Collector):
    def __init__(self, session: Session, calls: Calls) -> None:
        self._session = session
        self._settings: dict[Site, dict[str, float]] = {}
        self._facts: dict[Site, dict[str, Any]] = {}
        self._slow_calls: Counter[Site] = Counter()
        self._obstacles: dict[Site, str] = {}
        calls.on_first_result.append(self._on_first_result)

    def handlers(self) -> Mapping[Topic, Handler]:
        return {Topic.EXECUTE: self._on_execute}

    def reset(self) -> None:
        self._slow_calls = Counter()

    def read(self, recording: Recording, *, in_background: bool) -> None:
        facts = self._facts.copy().items()
        recording.add_rows("call_facts", (self._completed(*pair) for pair in facts))
        recording.add_rows("settings", self._settings_rows())

    def _on_first_result(self, site: Site, call: Call) -> None:
        if site in self._settings or call.result is NO_RESULT:  # Without jit a site stays fresh.
            return
        found = self._settings[site] = settings.costly()
        if not site.eager and DISABLE_JIT not in found:
            function, *args = call.args
            self._facts[site] = overheads.of_call(function, args, call.kwargs, call.result)

    def _on_execute(self, call: Call) -> None:
        """Only calls that have missed JAX's fast path come here."""
        event = self._session.logs.of(call.thread).event_of(call.outer)
        if event is not None and not event.site.eager and self._session.active.counts():
            self._slow_calls[event.site] += 1
            self._obstacles[event.site] = overheads.obstacle(call.args[0])

    def _completed(self, site: Site, facts: dict[str, Any]) -> dict[str, Any]:
        name, around = overheads.outermost_transformation(raw_frames(site.stack))
        outside = self._session.classifier.path(around)
        return facts | {
            "site": site.id,
            "slow_calls": self._slow_calls[site],
            "obstacle": self._obstacles.get(site, ""),
            "transformation": name,
            "depth": len(self._session.sites.path(site)) - len(outside),
        }

    def _settings_rows(self) -> Iterator[dict[str, Any]]:
        path_of, by_site = self._session.sites.path, self._settings.copy()
        setters: dict[str, Path] = {}

        def row(site: Site, name: str, value: float, **more: Any) -> dict[str, Any]:
            if name not in setters:
                setters[name] = () if name == CACHE_THRESHOLD else _setter(name, path_of(site))
            origin = {"set_at": setters[name], "in_environment": name.upper() in os.environ}
            columns = {"site": site.id, "name": name, "value": value, "function": "", "depth": 0}
            return columns | origin | more

        plain: dict[Path, str] = {}  # The calls that ran as Python.
        for site, found in by_site.items():
            yield from (row(site, *pair) for pair in found.items() if pair[0] != DISABLE_JIT)
            if DISABLE_JIT in found and not plain.get(path_of(site)):
                plain[path_of(site)] = "" if site.eager else site.name
        # Such a call is no event, and JAX turns the setting off for each op inside it.
        for site in self._session.sites.all[:] if plain else ():
            path = path_of(site) if site.kind is Kind.OP else ()
            if end := next((end for end in range(1, len(path) + 1) if path[:end] in plain), 0):
                yield row(site, DISABLE_JIT, 1, function=plain[path[:end]], depth=len(path) - end)


def _setter(name: str, path: Path) -> Path:
    """Return the last line whose text sets `name`, in the latest cell or else a file of `path`."""
    short = name.removeprefix("jax_")
    manager = "checking_leaks" if short == "check_tracer_leaks" else short
    value = r"(?:False|0)" if "async" in name else r"(?:True|1)"
    sets = re.compile(
        rf"""^[^#]*(?:{name}["'\]]*\s*[,= ]\s*["']?{value}|\b{manager}\((?:True)?\))""",
        re.IGNORECASE,
    )
    cells = [file for file in list(linecache.cache) if cell_label(file)]
    for file in dict.fromkeys([*cells[::-1], *(f.filename for f in path[::-1] if not f.library)]):
        for number, line in reversed(list(enumerate(linecache.getlines(file), 1))):
            if sets.match(line):
                return (Frame(file, number, "<module>", ""),)
    return ()
