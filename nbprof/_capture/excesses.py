"""Says which lines broke a bound of `expect`, and why."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping

from nbprof._analysis.findings import recompile_advice
from nbprof._analysis.findings.recompile_advice import Recompile
from nbprof._analysis.findings.wording import code, listed
from nbprof._capture.evidence import Compile
from nbprof._events import Site, raw_frames
from nbprof._frames import Classifier, locate
from nbprof._model import Location
from nbprof._units import counted, size

MAX_LINES = 5

_WARM_UP = "Fix: Run it once before the block, with the same shapes."
_FIRST_EAGER = "Even outside `jit`, each op compiles for each new shape and dtype."
_FIRST_JITTED = "No earlier compile of it is known."
_ADVICE = {
    "syncs": "A sync makes the host wait for the device. Keep values there, and read them later.",
    "ops": "Ops outside `jit` are launched one by one. A jitted function counts once a call.",
}


class Excesses:
    def __init__(self, compiles: list[Compile]) -> None:
        self._classifier = Classifier()
        self._compiles = compiles
        self._line_of = functools.cache(
            lambda site: self._classifier.locate(raw_frames(site.stack))
        )

    def of_events(self, name: str, bound: int, counts: Mapping[Site, int]) -> str:
        """`name` is compiles, syncs or ops."""
        noun, total = name.removesuffix("s"), sum(counts.values())
        heading = f"Expected at most {counted(bound, noun)}, but the block made {total:,}."
        amounts, form = list(counts.items()), functools.partial(counted, noun=noun)
        if name == "compiles":
            # One jitted function that compiles matters more than many eager ops that do.
            jitted = {self._line_of(one.site) for one in self._compiles if not one.site.eager}
            lines = self._lines(amounts, form, self._why_compiled, jitted)
        else:
            lines = self._lines(amounts, form)
        return "\n".join(filter(None, [heading, *lines, _ADVICE.get(name)]))

    def of_memory(self, bound: int, peak: int, holders: list[tuple[Site, int]]) -> str:
        # Rounded sizes can look equal.
        form = size if size(bound) != size(peak) else lambda count: counted(count, "byte")
        heading = (
            f"Expected at most {form(bound)} of new arrays at once, but the block held "
            f"{form(peak)}.{' These were alive at that peak:' * bool(holders)}"
        )
        return "\n".join([heading, *self._lines(holders, size)])

    def _lines(
        self,
        amounts: list[tuple[Site, int]],
        form: Callable[[int], str],
        why: Callable[[Location], list[str]] = lambda line: [],
        first: Collection[Location] = (),
    ) -> list[str]:
        by_line: defaultdict[Location, Counter[str]] = defaultdict(Counter)
        for site, amount in amounts:
            by_line[self._line_of(site)][site.name] += amount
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
        here = [record for record in self._compiles if self._line_of(record.site) == line]
        changed = [record for record in here if record.change]
        # A jitted function says more than the eager ops that feed it.
        changed = [record for record in changed if not record.site.eager] or changed
        if changes := Counter((record.function, record.change) for record in changed):
            commonest = changes.most_common(1)[0][0]
            records = [one for one in here if (one.function, one.change) == commonest]
        elif not (records := [one for one in here if one.target and one.target() is None]):
            is_eager = here and all(record.site.eager for record in here)
            return [_FIRST_EAGER if is_eager else _FIRST_JITTED, _WARM_UP]
        path = self._classifier.path(raw_frames(records[0].site.stack))
        cause, fix = recompile_advice.explain(
            list(map(self._as_row, records)),
            library=path[-1].library if path else "",
            by_value=False,
        )
        return [cause, f"Fix: {fix}"]

    def _as_row(self, record: Compile) -> Recompile:
        (defined,) = record.definition_path(self._classifier) or (None,)
        return Recompile(
            name=record.site.name,
            change=record.change or "function",  # One that is gone already was made for this call.
            argument=record.argument,
            before=record.before,
            after=record.after,
            eager=record.site.eager,
            definition=locate(defined) if defined and not defined.library else None,
            author=defined.library if defined else "",
        )


def _place(line: Location) -> str:
    """The whole path, which editors and terminals make a link of."""
    return f"{line.file}:{line.line} in {line.function}" if line.line else line.file
