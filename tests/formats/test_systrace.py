import base64
import gzip
import json
import re
import zlib

import pytest

from tests.formats.samples import FTRACE, FTRACE_SPANS, loaded, noted, spans

PACKED = b"capturing trace... done\nTRACE:\n" + zlib.compress(FTRACE.encode(), level=0)
VIEWER = "<!DOCTYPE html>\n<script>\nfind('<script class=\"trace-data\">');\n</script>\n"
SECTION = '  <script class="trace-data" type="application/text">\n{}  </script>\n'
AGENT = json.dumps({"traceEvents": [{"ph": "M", "name": "process_argv"}]})
BASE64 = base64.encodebytes(gzip.compress(FTRACE.encode())).decode()
FORMS = {
    "text": FTRACE,
    "CRLF and BOM": FTRACE.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": FTRACE.replace("\n", "\r\n").encode("utf-16"),
    "CR, and spaces before it": FTRACE.replace("\n", " \r"),
    "CR CR LF, from adb": FTRACE.replace("\n", "\r\r\n"),
    "no header": FTRACE[FTRACE.index("          <idle>") :],
    "from atrace": f"capturing trace... done\nTRACE:\n{FTRACE}",
    "no processes": re.sub(r"\([ \d-]+\) ", "", FTRACE),
    "no flags": re.sub(r"\] \S{4} ", "] ", FTRACE),
    "five flags": re.sub(r"\] (\S{4}) ", r"] \1. ", FTRACE),
    "nanoseconds": re.sub(r"(100\.\d{6}):", r"\g<1>000:", FTRACE),
    "an old kernel": FTRACE.replace("tracing_mark_write:", "0:"),
    "trace-cmd": re.sub(
        r"prev_comm=.* ==> next_comm=(.*) next_pid=(\d+).*",
        r"a:1 [120] S ==> \1:\2 [120]",
        FTRACE.replace("tracing_mark_write:", "print:      tracing_mark_write:"),
    ),
    "atrace -z": PACKED,
    "atrace -z through adb": PACKED.replace(b"\n", b"\r\n"),
    "zlib alone": zlib.compress(FTRACE.encode()),
    "gzip": gzip.compress(FTRACE.encode()),
    "page": VIEWER + "".join(map(SECTION.format, ["PROCESS DUMP\n", FTRACE, AGENT])),
    "old page": '<html>\n<script>\n  var linuxPerfData = "\\\n{}\\n";\n</script>'.format(
        FTRACE.replace("\n", "\\n\\\n")
    ),
    "trace2html": f'<html>\n<script id="viewer-data" type="text/plain">\n{BASE64}</script>',
    "inside JSON": json.dumps({"traceEvents": [], "systemTraceEvents": FTRACE}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_a_system_trace_reads_alike(form, tmp_path):
    p = loaded(tmp_path, FORMS[form])
    assert spans(p) == FTRACE_SPANS
    assert list(p.events().track) == ["CPU 1", "Render Thread-2", "Render Thread-2", "async"]
    assert list(p.events().process) == [0, 20, 20, 20]
    assert p.counters()[["name", "value"]].values.tolist() == [
        ["queued", 3],
        ["cpu 1 idle state", -1],
        ["cpu 1 frequency (kHz)", 300_000],
    ]
    assert p.notes == ["Left out the kernel's events that nbprof does not show: 1 sched_wakeup."]


def markers(*texts):
    return "".join(
        f"app-1 [000] 0.{at:06}: tracing_mark_write: {text}\n" for at, text in enumerate(texts)
    )


def test_newer_markers_and_plain_text_are_read(tmp_path):
    texts = ["G|1|radio|scan|4", "I|1|tap", "N|1|radio|found", "hello", "H|1|radio|4"]
    p = loaded(tmp_path, markers(*texts, "C|1|a|b|0.5", "C|1|bytes|7|Blob"))
    assert spans(p) == [("scan", 0, 4), ("tap", 1, 0), ("found", 2, 0), ("hello", 3, 0)]
    assert p.counters()[["name", "value"]].values.tolist() == [["a|b", 0.5], ["bytes", 7]]


def test_a_trace_that_lost_its_ends_says_so(tmp_path):
    text = "# entries-in-buffer/entries-written: 4/10\nCPU:0 [LOST 5 EVENTS]\n"
    p = loaded(tmp_path, text + markers("E", "B|1|a", "B|1|b", "E") + "app-1 [000] 0.00")
    assert spans(p) == [("a (unfinished)", 0, 2), ("b", 1, 1)]
    for words in ["lost 11 events", "1 end with no begin", "1 event never ended", "1 line", "cut"]:
        assert noted(p, words), words
