"""What holds for the page of any profile, as a browser shows it. See tables_and_text.py."""

import itertools
import math
from collections import Counter

from tests.figures.shown import Figure, least_sum, most_sum
from tests.figures.tables_and_text import is_foreign

# Goes through every tab and every choice of its menus, and returns the cells of each table.
_READ_VIEWS = """root => {
  const views = [];
  const read = (tab, menus, chosen) => {
    if (menus.length) {
      const [menu, ...others] = menus;
      for (const {value} of [...menu.options].reverse()) {
        menu.value = value;
        menu.dispatchEvent(new Event("change"));
        read(tab, others, {...chosen, [menu.ariaLabel]: value});
      }
      return;
    }
    const grid = root.querySelector('[role="tabpanel"] .grid');
    const titles = [...grid.querySelectorAll('[role="columnheader"]')].map(h => h.textContent);
    const rows = [...grid.querySelectorAll(".body .row")].map(row => ({
      ...Object.fromEntries([...row.children].map((cell, at) => [titles[at], cell.textContent])),
      share: row.querySelector(".share")?.textContent,
      depth: +row.ariaLevel,
    }));
    views.push({tab, ...chosen, rows, isWhole: rows.length === grid.ariaRowCount - 1});
  };
  for (const tab of root.querySelectorAll('[role="tab"]')) {
    if (!["Source", "Branches", "Ops", "Kernels"].includes(tab.textContent)) continue;
    tab.click();
    const menus = [...root.querySelectorAll(".controls select")];
    read(tab.textContent, menus.filter(menu => menu.ariaLabel !== "from"), {});
  }
  return views;
}"""


def views_of(report):
    report.settle()
    return report.root.evaluate(_READ_VIEWS)


def rows_of(views, tab, **choices):
    choices = {name.replace("_", " "): value for name, value in choices.items()}

    for view in views:
        if view["tab"] == tab and all(view.get(k, "op") == v for k, v in choices.items()):
            return view["rows"]
    return []


def check_page(report, p, random):
    assert Figure.of(report.root.locator(".wall").inner_text()).shows(p.wall_s)
    views = views_of(report)
    for view in views:
        _check_view(view)
    _check_lines(views, p)
    _check_ops(views, p)
    _check_kernels(views, p)
    if not is_foreign(p):
        _check_transfers(views, p)
    if report.canvas.count():
        _check_range(report, p, views, random)


def _check_view(view):
    rows = view["rows"]
    for row in rows:
        assert Figure.of(row.get("share") or "").least <= 1, (view, row)
        ordered = [Figure.of(row[title]) for title in ("min", "mean", "max") if title in row]
        for less, more in itertools.pairwise(one for one in ordered if not one.is_unknown):
            assert less.least <= more.most, row
        if view["tab"] == "Source":
            assert not Figure.of(row.get("cost", "")).least > Figure.of(row["total"]).most, row
    if view["tab"] == "Branches":
        for at, row in enumerate(rows):
            depth, whole = row["depth"], Figure.of(row["total"])
            beneath = itertools.takewhile(
                lambda one, depth=depth: one["depth"] > depth, rows[at + 1 :]
            )
            parts = [one["total"] for one in beneath if one["depth"] == depth + 1]
            assert not least_sum(parts) > whole.most, (row, parts)
            assert not Figure.of(row["self"]).least > whole.most, row


def _check_lines(views, p):
    lines, rows = p.lines(), rows_of(views, "Source", show="lines by cost")
    shown = {row["line"]: row for row in rows if row["line"]}
    labels = lines.file.str.replace(r".*[/\\]", "", regex=True) + ":" + lines.line.astype(str)
    for label, line in zip(labels, lines.itertuples(), strict=True):
        if (row := shown.get(label)) and (labels == label).sum() == 1:
            cost, device = Figure.of(row["cost"]), Figure.of(row["device"])
            assert cost.shows(line.cost_s), (row, line)
            assert Figure.of(row["total"]).shows(line.total_s), (row, line)
            assert Figure.of(row["calls"]).shows(line.calls), (row, line)
            assert device.shows(line.device_s) or not (row["device"] or line.device_s > 0), row
            assert ("~" in (cost.mark, device.mark)) == line.estimated, (row, line)


def _check_ops(views, p):
    ops = p.ops().set_index("name")
    for row in rows_of(views, "Ops", kind="op", group_by="name"):
        if row.get("calls") and row["name"] in ops.index:
            op = ops.loc[row["name"]]
            for title, value in [
                *[("calls", op.calls), ("total" if "total" in row else "host", op.host_s)],
                *[("min", op.min_s), ("mean", op.mean_s), ("max", op.max_s)],
                ("device", op.device_s),
            ]:
                assert Figure.of(row[title]).shows(value), (title, row, op)
            assert row["device"].startswith("~") == op.estimated, (row, op)
    if is_foreign(p) or p._trace.parts:
        return
    events = p.events()
    for row in rows_of(views, "Ops", kind="sync", group_by="name"):
        own_s = events.duration_ns[(events.kind == "sync") & (events.name == row["name"])] / 1e9
        if len(own_s) and Figure.of(row["host"]).shows(own_s.sum()) and row["min"] != "unknown":
            near = 0.01 * own_s.mean()
            assert abs(Figure.of(row["min"]).most - own_s.min()) <= near + 0.02 * own_s.min(), row
            assert abs(Figure.of(row["max"]).most - own_s.max()) <= near + 0.02 * own_s.max(), row


def _check_kernels(views, p):
    kernels, events = p.kernels(), p.events().query("kind == 'kernel'")
    for view in views:
        if view["tab"] == "Kernels" and view["isWhole"]:
            _agree([row["device"] for row in view["rows"]], kernels.device_s.sum())
            marks = Counter(Figure.of(row["count"]).mark for row in view["rows"])
            assert bool(marks["≥"] or marks["unknown"]) == kernels.calls.isna().any(), view
    for key in ("name", "scope", "program", "phase"):
        groups = dict(list(kernels.groupby(key)))
        for row in rows_of(views, "Kernels", group_by=key):
            if (own := groups.get("" if row[key] == "(none)" else row[key])) is None:
                assert row[key].endswith("…"), row
                continue
            count, device, mean = (Figure.of(row[title]) for title in ("count", "device", "mean"))
            assert device.shows(own.device_s.sum()), row
            assert own.estimated.any() or not device.mark, row
            assert device.mark or not own.estimated.all() or not row["device"], row
            if own.calls.isna().any():
                assert count.mark in ("≥", "unknown"), row
            else:
                assert count.shows(own.calls.sum()), row
            if key == "name" and not mean.mark and row["mean"]:
                runs_s = events.duration_ns[events.name == row[key]] / 1e9
                assert mean.least <= runs_s.max(), row
                assert runs_s.min() <= mean.most, row


def _check_transfers(views, p):
    """What calls, reads and puts spend on transfers is the cost of something in each view."""
    sites = p._trace.sites
    if sites.listed.all():
        costs = [
            [row["cost"] for row in rows_of(views, "Ops", kind=kind, group_by="name")]
            for kind in ("transfer", "sync")
        ]
        assert most_sum(itertools.chain(*costs)) + 1e-8 >= p.breakdown()["transfer"]
        roots = rows_of(views, "Branches", kind="transfer", by="cost")
        shown = [row["total"] for row in roots if row["depth"] == 1]
        assert least_sum(shown) <= most_sum(costs[0])
        assert least_sum(costs[0]) <= most_sum(shown)
    roots = rows_of(views, "Branches", kind="all", by="cost")
    _agree([row["total"] for row in roots if row["depth"] == 1], p.wall_s)


def _agree(shown, total_s):
    assert least_sum(shown) - 1e-7 <= total_s <= most_sum(shown) + 1e-7, shown


def _check_range(report, p, whole, random):
    """A range has no more than the whole profile has, and no more than its own length."""
    start, end = report.view_ms()
    first, last = random.uniform(0.01, 0.45), random.uniform(0.55, 0.99)
    report.drag(*(report.point(start + share * (end - start)) for share in (first, last)))
    length_s = Figure.of(report.chips.first.inner_text().partition(" from ")[0]).most
    views = views_of(report)
    for view in views:
        _check_view(view)
    if not is_foreign(p) or p.devices().process.nunique() == 1:
        assert (
            least_sum(row["device"] for row in rows_of(views, "Kernels", group_by="phase"))
            <= length_s
        )
    if not is_foreign(p):
        assert (
            least_sum(row["host"] for row in rows_of(views, "Source", show="lines by cost"))
            <= length_s
        )
    for tab, choices in [
        ("Kernels", {}),
        *[("Ops", {"kind": k}) for k in ("op", "sync", "transfer")],
    ]:
        wholes = {row["name"]: row for row in rows_of(whole, tab, group_by="name", **choices)}
        for row in rows_of(views, tab, group_by="name", **choices):
            for title in (
                {"host", "device", "count", "calls"}
                & row.keys()
                & wholes.get(row["name"], {}).keys()
            ):
                part, most = Figure.of(row[title]), Figure.of(wholes[row["name"]][title]).most
                assert math.isnan(most) or not part.least > 1.01 * most + 1e-5, (
                    title,
                    row,
                    wholes[row["name"]],
                )
