"""The report as a cell's output."""

import contextlib
from collections.abc import Callable
from typing import Any

from nbprof._frames import running_shell
from nbprof._garbage import uncollected
from nbprof._interrupts import is_interrupt
from nbprof._model import Trace
from nbprof._views import html, links, text
from nbprof._views.interactive import embed
from nbprof._views.markup import MUTED, tag
from nbprof._views.payload import inline_payload
from nbprof._views.summary import summarise


@uncollected
def show(
    trace: Trace, publish: Callable[[dict[str, str]], object], selection: dict[str, Any]
) -> None:
    """Publish the report, and then keep `selection` up to date with what is selected in it."""
    summary = summarise(trace)
    plain, static = text.render(summary), html.render(summary)
    if _is_terminal():
        publish({"text/plain": plain, "text/html": static})
        return
    try:
        payload = inline_payload(trace, summary)
    except Exception as error:
        if is_interrupt(error):
            raise
        excuse = tag("div", f"nbprof could not make its interactive report: {error!r}", style=MUTED)
        publish({"text/plain": plain, "text/html": static + excuse})
        return
    link = links.new_name()
    publish({"text/plain": plain, "text/html": embed(static, payload.data, link=link)})
    if link:
        # Without its link the report says what it lacks, and how else to see that.
        with contextlib.suppress(Exception):
            links.open_link(link, None if payload.is_whole else trace, selection)


def _is_terminal() -> bool:
    return hasattr(running_shell(), "pt_app")
