"""Says which lines broke a bound of `expect`, and why."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from types import SimpleNamespace

import numpy as np

from nbprof._analysis.findings import recompile_advice
from nbprof._analysis.findings.recompile_advice import Recompile
from nbprof._analysis.findings.wording import code, listed
from nbprof._attribute.recording import Recording
from nbprof._frames import locate, users_line
from nbprof._model import Kind, Location
from nbprof._model.compiles import CHANGE_COLUMNS, Change
from nbprof._units import counted, size

MAX_LINES = 5

_KINDS = {"compiles": Kind.COMPILE, "syncs": Kind.SYNC, "ops": Kind.OP}
_WARM_UP = "Fix: Run it once before the block, with the same shapes."
_FIRST_EAGER = "Even outside `jit`, each op compiles for each new shape and dtype."
_FIRST_JITTED = "No earlier compile of it is known."
_ADVICE = {
    "syncs": "A sync makes the host wait for the device. Keep values there, and read them later.",
    "ops": "Ops outside `jit` are launched one by one. A jitted function counts once a call.",
}


class Excesses:
    """`of_events` and `of_memory` return one message if their bound was broken, and else none."""

    def __init__(self, recording: Recording) -> None:
        self._sites = recording.sites
        columns = recording.tables.get("compiles", {})
        self._compiles = [
            SimpleNamespace(**dict(zip(columns, row, strict=True)))
            for row in zip(*columns.values(), strict=True)
        ]
        self._line_of = functools.cache(users_line)
        self._counts = np.zeros(len(self._sites), np.int64)
        for rows in recording.rows():
            self._counts += np.bincount(rows.site[rows.is_event], minlength=len(self._sites))
        dropped = recording.dropped.sites.sums["count"]
        self._counts[: len(dropped)] += dropped.astype(np.int64)

    def of_events(self, name: str, bound: int) -> list[str]:
        """`name` is compiles, syncs or ops."""
        counts = zip(self._sites, self._counts.tolist(), strict=True)
        amounts = [(site.id, n) for site, n in counts if n and site.kind is _KINDS[name]]
        noun, total = name.removesuffix("s"), sum(count for _, count in amounts)
        if total <= bound:
            return []
        heading = f"Expected at most {counted(bound, noun)}, but the block made {total:,}."
        form = functools.partial(counted, noun=noun)
        if name == "compiles":
            # One jitted function that compiles matters more than many eager ops that do.
            jitted = {self._line_of(one.stack) for one in self._compiles if not one.eager}
            lines = self._lines(amounts, form, self._why_compiled, jitted)
        else:
            lines = self._lines(amounts, form)
        return ["\n".join(filter(None, [heading, *lines, _ADVICE.get(name)]))]

    def of_memory(self, bound: int, peak: int, holders: list[tuple[int, int]]) -> list[str]:
        if peak <= bound:
            return []
        # Rounded sizes can look equal.
        form = size if size(bound) != size(peak) else lambda count: counted(count, "byte")
        heading = (
            f"Expected at most {form(bound)} of new arrays at once, but the block held "
            f"{form(peak)}.{' These were alive at that peak:' if holders else ''}"
        )
        return ["\n".join([heading, *self._lines(holders, size)])]

    def _lines(
        self,
        amounts: list[tuple[int, int]],
        form: Callable[[int], str],
        why: Callable[[Location], list[str]] = lambda line: [],
        first: Collection[Location] = (),
    ) -> list[str]:
        by_line: defaultdict[Location, Counter[str]] = defaultdict(Counter)
        for key, amount in amounts:
            site = self._sites[key]
            by_line[self._line_of(site.path)][site.name] += amount
        ranked = sorted(by_line.items(), key=lambda item: (item[0] not in first, -item[1].total()))
        text = []
        for line, names in ranked[:MAX_LINES]:
            makers = listed(code(name) for name, _ in names.most_common())
            text.append(f"  {_place(line)}: {form(names.total())} from {makers}")
            text += [f"    {part}" for part in [line.code, *why(line)] if part]
        if rest := ranked[MAX_LINES:]:
            amount = sum(names.total() for _, names in rest)
            text.append(f"  And {form(amount)} on {counted(len(rest), 'other line')}.")
        return text

    def _why_compiled(self, line: Location) -> list[str]:
        here = [record for record in self._compiles if self._line_of(record.stack) == line]
        changed = [record for record in here if record.change]
        # A jitted function says more than the eager ops that feed it.
        changed = [record for record in changed if not record.eager] or changed
        if changes := Counter((record.function, record.change) for record in changed):
            commonest = changes.most_common(1)[0][0]
            records = [one for one in here if (one.function, one.change) == commonest]
        elif not (records := [one for one in here if one.discarded]):
            is_eager = here and all(record.eager for record in here)
            return [_FIRST_EAGER if is_eager else _FIRST_JITTED, _WARM_UP]
        path = records[0].stack
        cause, fix = recompile_advice.explain(
            list(map(_as_recompile, records)),
            library=path[-1].library if path else "",
            by_value=False,
        )
        return [cause, f"Fix: {fix}"]


def _as_recompile(record: SimpleNamespace) -> Recompile:
    (defined,) = record.definition or (None,)
    return Recompile(
        name=record.name,
        # A function that is gone already was made for this call.
        change=Change(*(getattr(record, name) for name in CHANGE_COLUMNS))
        if record.change
        else Change("function"),
        eager=record.eager,
        definition=locate(defined) if defined and not defined.library else None,
        author=defined.library if defined else "",
    )


def _place(line: Location) -> str:
    """The whole path, which editors and terminals make a link of."""
    return f"{line.file}:{line.line} in {line.function}" if line.line else line.file
