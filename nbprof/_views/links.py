"""Hidden widgets that link the reports in a notebook to the kernel, and when they are let go."""

import secrets
from typing import Any, NamedTuple

from nbprof._frames import running_shell
from nbprof._model import Trace

# Not every front end says which cell runs, so the oldest links also make way for new ones.
MAX_LINKS = 100
MAX_HELD_SLICES = 20_000_000


class _Link(NamedTuple):
    cell: str | None
    request: object
    slices: int
    widget: Any


_links: list[_Link] = []


def new_name() -> str:
    """Return a name for a link, or "" where a report cannot reach the kernel."""
    # In Colab a report's frame cannot see a hidden widget. Making one would also switch the
    # user's own widgets over to the third-party widget manager.
    can_link = hasattr(running_shell(), "kernel") and "colab" not in _request_metadata()
    return secrets.token_hex(8) if can_link else ""


def open_link(name: str, trace: Trace | None, selection: dict[str, Any]) -> None:
    """Serve the report that was embedded with `name`, until its cell runs again."""
    from nbprof._views.connected import Link  # Slow to import.

    def follow(change: dict[str, Any]) -> None:
        selection.clear()
        selection.update(change["new"])

    shell, widget = running_shell(), Link(trace, _name=name)
    widget.observe(follow, "selection")
    if _before_cell not in shell.events.callbacks["pre_run_cell"]:
        shell.events.register("pre_run_cell", _before_cell)
    slices = 0 if trace is None else len(trace.slices)
    _links.append(_Link(running_cell(), _request().get("header"), slices, widget))
    while len(_links) > MAX_LINKS or sum(link.slices for link in _links[:-1]) > MAX_HELD_SLICES:
        _links.pop(0).widget.close()


def running_cell() -> str | None:
    """Return the id of the notebook cell that is running, if the front end gave it."""
    metadata = _request_metadata()
    cell = metadata.get("cellId") or metadata.get("colab", {}).get("cell_id")
    return cell if isinstance(cell, str) else None


def _request() -> dict[str, Any]:
    return getattr(running_shell(), "parent_header", None) or {}


def _request_metadata() -> dict[str, Any]:
    return _request().get("metadata") or {}


def _before_cell(info: object) -> None:
    gone = {running_cell(), *(_request_metadata().get("deletedCells") or ())} - {None}
    # Magics such as %%capture run cells inside cells, under one request.
    old = [link for link in _links if link.request != _request().get("header")]
    for link in old:
        if link.cell in gone:
            _links.remove(link)
            link.widget.close()
