"""A profile with other threads, whose every number is known."""

import nbprof
from nbprof._attribute.recording import by_column
from nbprof._attribute.tables import add_table
from nbprof._model import Frame, Kind, TraceBuilder
from tests.views.traces import MS

SOURCES = {
    "In[1]": ["def load():\n", "    x = read(i)\n", "    q.put(augment(x))\n", "    log(x)\n"],
    "In[2]": ["for i in range(10):\n", "    batch = q.get()\n", "    run(['ls'])\n"],
}


def load(line):
    return (Frame("In[1]", line, "load", ""),)


def cell(line):
    return (Frame("In[2]", line, "<module>", ""),)


def loading(name="loader", read_ms=600, workers=2):
    """Of one second, 800 ms are a wait for a loader, and 200 ms one for another process."""
    builder = TraceBuilder(lambda file: (file, SOURCES.get(file, [])))
    builder.track("MainThread")
    for line, ms in [(2, 800), (3, 200)]:
        builder.site(cell(line), kind=Kind.PYTHON, python_ns=ms * MS, cost_ns=ms * MS)

    def line(thread, stack, ms, idle_ms=0, calls=0):
        times = {"python_ns": ms * MS, "idle_ns": idle_ms * MS, "transfer_ns": calls * MS}
        return {"thread": thread, "stack": stack, "calls": calls, **times}

    def wait(at, reason, thread, stack, ms):
        target = {"thread": thread, "thread_stack": stack}
        return {"stack": cell(at), "reason": reason, **target, "waited_ns": ms * MS}

    lines = [line(name, load(2), read_ms), line(name, load(3), 200, idle_ms=100, calls=10)]
    for worker in range(workers):
        lines += [line(f"log-0_{worker}", load(4), 150), line(f"log-0_{worker}", (), 0, 850)]
    waits = [wait(2, "thread", name, load(2), 540), wait(2, "thread", name, load(3), 180)]
    add_table(builder, "thread_lines", by_column(lines))
    add_table(builder, "thread_waits", by_column([*waits, wait(3, "process", "", (), 190)]))
    return nbprof.Profile(builder.build(1000 * MS))
