"""Finds the traces inside a page that systrace or trace2html wrote."""

import base64
import itertools
import re
from collections.abc import Iterator

from nbprof._formats.limits import Refusal
from nbprof._formats.unpacking import whole_lines

# Anchored to a line, since the viewer's own code names these too.
_OPENING = re.compile(
    r"""(?:^|(?<=>))[ \t]*+<script (?:[^<>\n]{0,80} )?"""
    r"""(?:class=["'](?P<plain>trace-data)|id=["'](?P<packed>viewer-data))["'][^<>\n]{0,80}>"""
    r"""|^[ \t]*+var (?P<legacy>linuxPerfData) = "\\?""",
    re.MULTILINE,
)
_CLOSING = re.compile(r"</script>", re.IGNORECASE)
_LEGACY_ESCAPE = re.compile(r'(?:\\n)?\\\r?\n|\\n";?|\\(["\\])')


class Page:
    def __init__(self, text: Iterator[str]) -> None:
        self._text = text
        self.is_report = False
        self.is_cut = False

    def sections(self) -> Iterator[tuple[bool, Iterator[str]]]:
        """Yield whether each section is packed, and its text."""
        for (_, style), pieces in itertools.groupby(self._pieces(), key=lambda piece: piece[0]):
            texts = (text for _, text in pieces)
            yield style == "packed", map(_unquoted, texts) if style == "legacy" else texts

    def _pieces(self) -> Iterator[tuple[tuple[int, str], str]]:
        style, count = "", 0
        for text in whole_lines(self._text):
            self.is_report |= "data-nbprof=" in text
            at = 0
            while True:
                if not style:
                    is_near = "-data" in text or "linuxPerfData" in text
                    if not (opening := is_near and _OPENING.search(text, at)):
                        break
                    style, count, at = opening.lastgroup or "", count + 1, opening.end()
                closing = _CLOSING.search(text, at)
                yield (count, style), text[at : closing.start()] + "\n" if closing else text[at:]
                if not closing:
                    break
                style, at = "", closing.end()
        self.is_cut = bool(style)


def from_base64(text: Iterator[str]) -> Iterator[bytes]:
    held = ""
    for piece in text:
        held += "".join(piece.split())
        whole = len(held) // 4 * 4
        try:
            yield base64.b64decode(held[:whole])
        except ValueError:
            raise Refusal("holds a packed trace that is damaged. Copy it again.") from None
        held = held[whole:]


def _unquoted(text: str) -> str:
    """The oldest pages hold the text as a string of JavaScript's."""
    return _LEGACY_ESCAPE.sub(lambda escape: escape[1] or "\n", text)
