"""What every widget of a profile does: it holds a selection, and sends the full data if asked."""

import math
from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any

import anywidget
import traitlets

from nbprof._errors import OptionError
from nbprof._model import Trace
from nbprof._options import choices
from nbprof._views.interactive import script
from nbprof._views.payload import full_payload
from nbprof._views.summary import summarise

_TEXT_KEYS = ("file", "name", "phase", "scope", "program", "shape")
_KEYS = ("start_ns", "end_ns", "line", *_TEXT_KEYS)


class _Selection(traitlets.TraitType):  # type: ignore[type-arg]  # Not generic in traitlets 5.7.
    def make_dynamic_default(self) -> dict[str, Any]:
        return {}

    def validate(self, obj: object, value: object) -> dict[str, Any]:
        if not isinstance(value, Mapping):
            raise OptionError(f"selection must be a dict, not {value!r}. Use {{}} to clear it.")
        checked = {key: _checked(key, part) for key, part in value.items() if part is not None}
        if checked.get("start_ns", 0) >= checked.get("end_ns", math.inf):
            raise OptionError(f"A selection's start_ns must be before its end_ns: {checked}.")
        return checked


def _checked(key: object, value: object) -> Any:
    if key not in _KEYS:
        raise OptionError(f"A selection has no key {key!r}. {choices(str(key), _KEYS)}")
    if key in _TEXT_KEYS:
        if isinstance(value, str):
            return str(value)
        raise OptionError(f"A selection's {key} must be a string, not {value!r}.")
    if isinstance(value, Integral if key == "line" else Real) and 0 <= float(value) < math.inf:
        return round(float(value))
    what = "a whole number" if key == "line" else "a number"
    raise OptionError(f"A selection's {key} must be {what} that is 0 or more, not {value!r}.")


class Connected(anywidget.AnyWidget):
    selection = _Selection().tag(sync=True)

    def __init__(self, trace: Trace | None, **traits: Any) -> None:
        """`trace` is None when the browser already has all of it."""
        self._trace = trace
        self._own_layout = "layout" not in traits
        super().__init__(**traits)
        self.on_msg(Connected._answer)

    def close(self) -> None:
        """Remove the widget from the notebook, and let go of the profile."""
        self._trace = None
        if getattr(self, "comm", None) is not None and self._own_layout:
            self.layout.close()
        super().close()

    def _answer(self, request: Any, buffers: object) -> None:
        # A message, since notebooks save what is in traits.
        if isinstance(request, dict) and "request" in request:
            reply, trace = {"reply": request["request"]}, self._trace
            try:
                data = [] if trace is None else [full_payload(trace, summarise(trace)).data]
            except Exception as error:
                self.send(reply | {"error": repr(error)})
            else:
                self.send(reply, data)


class Link(Connected):
    """Never displayed. It serves the script of a report that is plain HTML."""

    _esm = script("link.js")
    _name = traitlets.Unicode().tag(sync=True)
