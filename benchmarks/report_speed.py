"""How quick and how small the report is. Run it as `python -m benchmarks.report_speed`.

The large profile is a real capture of 1M eager ops. Beside each figure stands the plain way to
the same end: drawing every slice, or the files of `jax.profiler.trace`. The exit status is 1
if a goal is missed.
"""

import argparse
import io
import json
import statistics
import sys
import tempfile
import time
from pathlib import Path

import jax.numpy as jnp
import numpy as np
from jupyter_client.manager import start_new_kernel
from matplotlib.figure import Figure

import nbprof
from benchmarks.capture_cost import WORKLOADS
from tests.lab import Notebook, chromium, new_page, serve, write_notebook

SLICES = 1_000_000
ROUNDS = 5
ZOOMS = [2**power for power in (0, 3, 7, 10, 14, 17, 20)]
SCRIPTS = (Path(__file__).parent / "report_speed.js").read_text()

verdicts = []


def figure(name, value, unit, goal=None):
    met = goal is None or value <= goal
    verdict = "" if goal is None else f"  (goal {goal:,}: {'met' if met else 'MISSED'})"
    print(f"  {name}: {value:,.{2 if value < 10 else 0}f} {unit}{verdict}", flush=True)
    verdicts.append(met)


def large_profile(path):
    if not path.exists():
        x = a = jnp.sin(jnp.ones(8) + jnp.ones(8))
        with nbprof.profile(save=path):
            for _ in range(1000):
                with nbprof.span("block"):
                    for _ in range(SLICES // 2000):
                        x = jnp.sin(x + a)
                nbprof.counter("first", x[0].item())
                nbprof.step()
    return nbprof.load(path)


def frames(page):
    medians = []
    for zoom in ZOOMS:
        medians.append(statistics.median(page.evaluate("zoom => bench.frames(zoom)", zoom)))
    print(
        "  median frame by zoom:",
        *(f"{z:,}×: {ms:.0f}" for z, ms in zip(ZOOMS, medians, strict=True)),
    )
    figure("median frame at the worst zoom", max(medians), "ms", 33)


def saved_page(path, folder):
    print("The saved page, with every slice")
    p, file = large_profile(path), folder / "report.html"
    began = time.perf_counter()
    p.save(file)
    figure("writing it", time.perf_counter() - began, "s")
    figure("its size", file.stat().st_size / 1e6, "MB")
    with chromium() as browser:
        paints = []
        for _ in range(ROUNDS):
            page = new_page(browser, [])
            page.add_init_script(SCRIPTS)
            page.goto(file.as_uri())
            paints.append(page.evaluate("bench.painted()") / 1000)
            if len(paints) < ROUNDS:
                page.close()
        figure("first paint of the timeline", statistics.median(paints), "s", 1.5)
        frames(page)
        figure(
            "median frame while a range is dragged",
            statistics.median(page.evaluate("bench.ranges()")),
            "ms",
        )
        naive = page.evaluate("count => bench.oneByOne(count)", SLICES)
        figure("peer, a frame with one rectangle for each slice", statistics.median(naive), "ms")


def jupyterlab(path, folder):
    print("In JupyterLab")
    large_profile(path)
    write_notebook(folder / "large.ipynb", [f"import nbprof\np = nbprof.load({str(path)!r})", "p"])
    with serve(folder) as server, chromium() as browser:
        page = new_page(browser, [])
        page.add_init_script(SCRIPTS)
        notebook = Notebook(page, server, "large.ipynb")
        notebook.run(0)
        paints = [page.evaluate("bench.runAndPaint(1)") / 1000 for _ in range(ROUNDS)]
        figure("from running `p` to the first paint", statistics.median(paints), "s", 1.5)
        rest = page.get_by_role("button", name="Load the rest")
        rest.wait_for()
        began = time.perf_counter()
        rest.click()
        page.locator(".left-out").wait_for(state="hidden")
        figure("loading the rest", time.perf_counter() - began, "s")
        frames(page)


def plots(path, folder):
    print("Plots, drawn and saved as PDF")
    p = large_profile(path)

    def seconds(draw):
        began, ax = time.perf_counter(), Figure().add_subplot()
        draw(ax)
        ax.figure.savefig(io.BytesIO(), format="pdf")
        return time.perf_counter() - began

    for what in ("timeline", "flame", "lines", "ops"):
        rounds = [seconds(lambda ax, what=what: p.plot(what, ax)) for _ in range(3)]
        figure(what, statistics.median(rounds), "s")
    tenth = np.array(p.events()[["start_ns", "duration_ns"]][::10])
    figure("peer, broken_barh of a tenth", seconds(lambda ax: ax.broken_barh(tenth, (0, 1))), "s")


def output(name, folder):
    """Run a workload in a real kernel, where the report also opens its link."""
    workload, (manager, client) = WORKLOADS[name], start_new_kernel(cwd=folder)

    def run(cell):
        """Return the cell's displays, each with the time at which it came."""
        shown = []

        def collect(message):
            if message["msg_type"] == "display_data":
                shown.append((time.time(), message["content"]["data"]))

        reply = client.execute_interactive(cell, output_hook=collect)["content"]
        assert reply["status"] == "ok", reply
        return shown

    try:
        run(f"%load_ext nbprof\nimport time, jax, jax.numpy as jnp\n{workload.setup}")
        if workload.peer:  # The others take too long to run more than once.
            run(workload.cell)
        delays = []
        for _ in range(ROUNDS if workload.peer else 1):
            ((shown_s, data),) = run(f"%%opprof\n{workload.cell}ended = time.time()")
            ((_, ended),) = run("display(ended)")
            delays.append(shown_s - float(ended["text/plain"]))
        print(name)
        figure(
            "from the cell's end to the report", statistics.median(delays), "s", workload.extra_s
        )
        figure("the same, the first time in a kernel", delays[0], "s")
        figure("saved output", len(json.dumps(data)) / 1e3, "kB", 300 if workload.peer else 1500)
        if workload.peer:
            traced = Path(tempfile.mkdtemp(dir=folder))
            run(f"with jax.profiler.trace({str(traced)!r}):\n    exec({workload.cell!r})")
            sizes = [file.stat().st_size for file in traced.rglob("*.*") if file.is_file()]
            figure("peer, the files of jax.profiler.trace", sum(sizes) / 1e3, "kB")
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)


def main():
    parts = {"page": saved_page, "lab": jupyterlab, "plots": plots}
    cells = {"eager": "20,000 tiny eager ops", "train": "200 train steps", "1M": "1M eager ops"}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="*", help=f"some of: {', '.join([*parts, *cells])}")
    parser.add_argument("--keep", type=Path, help="a .nbprof file that keeps the large profile")
    args = parser.parse_args()
    if unknown := set(args.only) - {*parts, *cells}:
        parser.error(f"no part is named {', '.join(unknown)}")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for name in args.only or [*parts, *cells]:
            if name in parts:
                parts[name]((args.keep or folder / "large.nbprof").absolute(), folder)
            else:
                output(cells[name], folder)
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
