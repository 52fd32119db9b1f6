"""The views of a profile as ipywidgets, to lay out, link and steer from Python.

Each has a `selection`: a dict that can be observed and set. Its keys are all optional.
`start_ns` and `end_ns` are a range of time, which filters the views. `file`, `line` and `name`
are a line of code and an op or kernel, which the views highlight. `phase`, `scope`, `program` and
`shape` narrow that.
"""

from typing import Any

import traitlets

from nbprof._errors import OptionError
from nbprof._profile import Profile
from nbprof._views import html, text
from nbprof._views.connected import Connected
from nbprof._views.interactive import embed, script
from nbprof._views.payload import inline_payload
from nbprof._views.summary import summarise

__all__ = ["BranchTree", "OpTable", "Report", "Timeline"]

_OF_TIME = ("timeline", "branches")


class _View(Connected):
    _esm = f"{script()}\nexport default nbprof.widget;"
    # The views take the width that they are given, and so ask for none in an HBox.
    _css = ".nbprof-widget {\n  width: 100%;\n  min-width: 0;\n}"
    _shows = traitlets.Unicode().tag(sync=True)
    # The capped data is a trait, so that the widget draws even while the kernel is busy.
    _data = traitlets.Bytes().tag(sync=True)
    _ipython_display_ = None  # That of ipywidgets 7 would show it without the forms below.

    def __init__(self, profile: Profile, **traits: Any) -> None:
        if not isinstance(profile, Profile):
            raise OptionError(
                f"{type(self).__name__} takes a Profile, not a {type(profile).__name__}. "
                "Get one from `%%opprof -o NAME` or nbprof.last()."
            )
        trace = profile._trace
        if trace.is_inspection and self.trait_defaults("_shows") in _OF_TIME:
            raise OptionError(
                f"{type(self).__name__} draws times, and a profile from nbprof.inspect has none. "
                "Use Report or OpTable."
            )
        summary = summarise(trace)
        payload = inline_payload(trace, summary)
        self._plain, self._static = text.render(summary), html.render(summary)
        traits = {"selection": profile._selection, "_data": payload.data} | traits
        super().__init__(None if payload.is_whole else trace, **traits)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        data, metadata = super()._repr_mimebundle_(**options) or ({}, {})
        # For wherever widgets cannot run: an untrusted notebook, nbconvert, a terminal.
        page = embed(self._static, self._data, view=self._shows)
        return data | {"text/plain": self._plain, "text/html": page}, metadata


class Report(_View):
    """`Report(profile)`: the whole report, as `%%opprof` shows it."""

    _shows = traitlets.Unicode("report").tag(sync=True)


class Timeline(_View):
    """`Timeline(profile)`: a lane for each thread and device."""

    _shows = traitlets.Unicode("timeline").tag(sync=True)


class BranchTree(_View):
    """`BranchTree(profile)`: time by call stack, as a tree and as a flame graph."""

    _shows = traitlets.Unicode("branches").tag(sync=True)


class OpTable(_View):
    """`OpTable(profile)`: the tables of ops and of kernels."""

    _shows = traitlets.Unicode("ops").tag(sync=True)
