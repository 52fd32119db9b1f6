"""The frame of a saved page."""

from nbprof._views.markup import Html, tag

_PAGE_STYLE = """\
:root { color-scheme: light dark }
body { margin: min(16px, 1.5vw); font-family: system-ui, sans-serif }
body { color: CanvasText; background: Canvas }
body > * + * { margin-top: 12px }"""
# Even a fault of ours cannot make the saved page reach the network.
_POLICY = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:"


def page(title: str, *sections: str) -> bytes:
    """Return a whole document. The sections are HTML."""
    head = [
        '<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        '<link rel="icon" href="data:,">',
        tag("title", title),
        tag("style", Html(_PAGE_STYLE)),
    ]
    body = tag("body", *map(Html, sections))
    document = tag("html", tag("head", *map(Html, head)), body, lang="en")
    return f"<!doctype html>\n{document}\n".encode()
