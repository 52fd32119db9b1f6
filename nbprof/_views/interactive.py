"""The interactive layer of the report: the static HTML, with a script that draws over it."""

import base64
import functools
import zlib
from importlib import resources
from typing import BinaryIO

from nbprof._model import Trace
from nbprof._views import html
from nbprof._views.markup import Html, tag
from nbprof._views.page import page
from nbprof._views.payload import full_payload
from nbprof._views.summary import summarise

# Every output holds the script, which takes half the room when it is packed. The page's policy
# forbids `eval`, so it runs as an element of its own. A shadow root has no `currentScript`.
_LOADER = """(async () => {{
const parent = document.currentScript?.parentNode ?? document.head;
const packed = new Blob([Uint8Array.from(atob("{packed}"), (one) => one.charCodeAt(0))]).stream();
const code = await new Response(packed.pipeThrough(new DecompressionStream("deflate"))).text();
const script = document.createElement("script");
script.text = `(() => {{${{code}}nbprof.start("{key}")}})()`;
parent.append(script);
}})()"""


@functools.cache
def script(name: str = "bundle.js") -> str:
    return (resources.files("nbprof._views") / "frontend" / name).read_text(encoding="utf-8")


@functools.cache
def _packed_script() -> str:
    return base64.b64encode(zlib.compress(script().encode())).decode()


def embed(static: str, data: bytes, *, view: str = "report", link: str = "") -> str:
    """Return HTML that shows `static` where scripts cannot run, and `view` where they can.

    `link` names the hidden widget, if there is one, through which the kernel can be reached.
    """
    key = f"{zlib.crc32(data):x}"
    return str(
        tag(
            "div",
            tag("div", Html(static)),
            tag("script", Html(base64.b64encode(data).decode()), type="application/octet-stream"),
            tag("script", Html(_LOADER.format(packed=_packed_script(), key=key))),
            **{"data-nbprof": key, "data-view": view, "data-link": link},
        )
    )


def write_page(trace: Trace, file: BinaryIO, above: str = "") -> None:
    """Write a page that needs neither a kernel nor a network. `above` is HTML."""
    summary = summarise(trace)
    report = embed(html.render(summary), full_payload(trace, summary).data, view="page")
    file.write(page(f"{summary.subject or 'nbprof'}: {summary.title}", above, report))
