"""Tells the format of a file from its content, and reads it."""

import io
import re
from collections.abc import Iterator

from nbprof._formats.chrome import read as chrome
from nbprof._formats.foreign import ForeignBuilder
from nbprof._formats.limits import PastLimit, Refusal
from nbprof._formats.systrace import read as systrace
from nbprof._formats.systrace.lines import LINE
from nbprof._formats.systrace.page import Page, from_base64
from nbprof._formats.unpacking import HEAD_BYTES, Content, peek

_JSON = re.compile(r'\s*(?:\{\s*(?:["}]|\Z)|\[\s*(?:[\[\]{,"]|\d+\s*[,\]]|\Z))')
_FTRACE = re.compile(r"^(?:# tracer:|TRACE:)", re.MULTILINE)
_PAGE = re.compile(r"\s*<(?:!|html|head|script|meta|body)", re.IGNORECASE)
_KNOWN = "nbprof opens .nbprof, .xplane.pb, Chrome trace JSON and systrace, gzipped or not."
_UNPACK = "Unpack it first: nbprof unpacks only gzip."
_OTHERS = [
    (rb"BZh\d|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf|(?s:.{257})ustar", f"is an archive. {_UNPACK}"),
    (rb"\x17\x08\x44tracing", "is trace-cmd's binary. Load the text of `trace-cmd report`."),
    (rb"PERFILE2", f"is a recording of `perf`. {_KNOWN}"),
    (
        rb"(?:[BECI]\|\d+[^\n]*\n){2}",
        "holds atrace's markers without times, which the kernel adds. Load the system's trace.",
    ),
    (
        rb"(?=[^\n]*;)(?:[^\n\0]+ \d+\r?\n){1,3}",
        "holds collapsed stacks, which have no times. Open it with a flame graph tool.",
    ),
    (
        rb"version https://git-lfs",
        "is a pointer of Git LFS, not the trace itself. Fetch that with `git lfs pull`.",
    ),
    (
        rb"\n(?s:.{0,2000}?)[\0-\x08]",
        f"is not a trace that nbprof knows. {_KNOWN} If it is Perfetto's, convert it with "
        "`traceconv json`.",
    ),
]


def read_text(content: Content) -> ForeignBuilder | None:
    """Return the events, or None if the content is in none of the formats that are text."""
    builder = ForeignBuilder("")
    try:
        head, text = peek(content.text(), "")
        if _PAGE.match(head := head[:HEAD_BYTES]):
            _read_page(builder, text)
        elif not _read_any(builder, head, text):
            return None
    except UnicodeDecodeError:  # Bytes that only began like UTF-16 or UTF-32.
        return None
    return builder


def why_unknown(head: bytes) -> Refusal:
    if not head.strip(b" \t\r\n\xef\xbb\xbf"):
        return Refusal("is empty. Let its writer finish, or copy it again.")
    reasons = (reason for pattern, reason in _OTHERS if re.match(pattern, head[:4096]))
    return Refusal(next(reasons, f"is not a trace that nbprof knows. {_KNOWN}"))


def _read_any(builder: ForeignBuilder, head: str, text: Iterator[str]) -> bool:
    if _JSON.match(head):
        if system := chrome.read_into(builder, text):
            systrace.read_into(builder, iter([system, "\n"]))
        return True
    if not (_FTRACE.search(head) or LINE.search(head)):
        return False
    builder.origin = systrace.ORIGIN
    if not systrace.read_into(builder, text):
        raise Refusal("is a system trace with no events. Check that tracing was on.")
    return True


def _read_page(builder: ForeignBuilder, text: Iterator[str]) -> None:
    page, read, refusals = Page(text), 0, []
    for is_packed, section in page.sections():
        if is_packed:
            content = Content(io.BytesIO(b"".join(from_base64(section))))
            section = content.text()
        count = builder.count
        try:
            _read_any(builder, *peek(section, ""))
        except PastLimit:
            raise
        except Refusal as refusal:
            refusals.append(refusal)
        read += builder.count > count
        builder.notes += content.notes if is_packed else []
    if not builder.origin or (refusals and not read):
        if page.is_report:
            raise Refusal("is nbprof's report, which is for a browser. Load the .nbprof file.")
        raise refusals[0] if refusals else Refusal(f"is a page that holds no trace. {_KNOWN}")
    builder.notes += [f"Left out a part of the page that {refusal}" for refusal in refusals]
    if page.is_cut:
        builder.notes.append("The page is cut short. These are the events that could be read.")
    if read > 1:
        builder.notes.append(f"The page holds {read} traces, whose clocks are taken as one.")
