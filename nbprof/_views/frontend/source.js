// The cell and the functions that it reached, with the cost of each line.

import { el, menu } from "./dom.js";
import { Grid } from "./grid.js";
import { OpenedLines } from "./inside/opened_lines.js";
import { awaitedRows } from "./inside/threads.js";
import { meter } from "./meter.js";
import { groupBy } from "./profile.js";
import { duration, percent } from "./units.js";

/** @import {Store, Change} from "./store.js" */
/** @import {GridRow, Heading} from "./grid.js" */
/** @import {Sum} from "./totals.js" */

/** @typedef {{file: string, row: SourceRow, sites: number[], own: Sum, total: Sum}} Line */

const ROWS_IN_VIEW = 15;
const COSTLY_SHARE = 0.01;

export class SourceView {
  #store;
  #grid = new Grid("Source");
  #showing = menu("show", ["all lines", "costly lines", "lines by cost"], () =>
    this.update({ data: true }),
  );
  #isNew = true;
  #fileCount = 0;
  #opened;
  controls = [this.#showing.element];

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#opened = new OpenedLines(store, this);
    this.element = el("div", "", this.#grid.element, this.#opened.element);
  }

  /** @param {Change} change */
  update(change) {
    const store = this.#store;
    const { isRange } = store.totals;
    this.#opened.follow(change);
    const files = this.#files();
    const every = files.flatMap(({ lines }) => lines);
    const weight = (/** @type {Line} */ { own }) => Math.max(own.cost, isRange ? own.device : 0);
    const ranked = every.filter(({ total }) => !total.isEmpty);
    ranked.sort((a, b) => weight(b) - weight(a));
    const largest = ranked.length ? weight(ranked[0]) : 0;
    const { select } = this.#showing;
    // Unfolding a package adds its files.
    const isLong = every.length + files.length > ROWS_IN_VIEW;
    if (isLong && files.length > this.#fileCount && select.value === "all lines") {
      select.value = "costly lines";
    }
    this.#fileCount = files.length;
    const byCost = select.value === "lines by cost";
    const blamed = isRange ? [] : store.profile.data.findings.map(({ places }) => places[0]);
    const matters = (/** @type {Line} */ line) =>
      select.value === "all lines" ||
      Math.max(line.total.cost, weight(line)) >= COSTLY_SHARE * store.totals.time ||
      (line === ranked[0] && weight(line) > 0) ||
      blamed.some(({ file, line: number }) => file === line.file && number === line.row.line) ||
      this.#isMarked(line);
    const written = files
      .map(({ file, lines }) => ({ file, lines: withHeaders(lines, matters) }))
      .filter(({ lines }) => lines.length);
    /** @type {Map<Line, GridRow>} */
    const made = new Map();
    const rowsOf = (/** @type {Line} */ line) => {
      const row = this.#row(line, largest, byCost);
      made.set(line, row);
      const called = isRange ? [] : line.row.beneath.map((each) => libraryRow(each, line));
      const awaited = isRange ? [] : awaitedRows(store, line.row.place);
      return [row, ...this.#kernelRows(line, largest), ...called, ...awaited];
    };
    const rows = byCost
      ? ranked.flatMap(rowsOf)
      : written.flatMap(({ file, lines }) => [
          fileRow(file),
          ...lines.flatMap((line, at) => {
            const skips = at > 0 && line.row.line > lines[at - 1].row.line + 1;
            return rowsOf(line).map((row, i) => (skips && !i ? withStyle(row, "skips") : row));
          }),
        ]);
    this.#grid.show(headings(isRange, byCost), rows, "No lines of yours ran here.");
    if ((change.pick && change.origin !== this) || change.data || this.#isNew) {
      const shown = [...ranked, ...every].find((line) => made.get(line)?.marked) ?? ranked[0];
      const row = made.get(shown);
      if (row && (row.marked || !change.pick)) this.#grid.reveal(rows.indexOf(row));
    }
    this.#opened.reveal(this.#grid, rows);
    this.#isNew = false;
  }

  /** @param {Line} line */
  #isMarked({ file, row, sites }) {
    const store = this.#store;
    if (store.hasLine) return store.isPicked({ file, line: row.line });
    return sites.some((site) => store.matches?.[site]);
  }

  #files() {
    const store = this.#store;
    const { profile } = store;
    const { steps } = profile.data.trees.folded;
    const paths = profile.paths(profile.data.trees.folded);
    const sites = profile.sitesWhere(() => true);
    const own = groupBy(sites, (site) => profile.sites.place[site]);
    const passes = sites.flatMap((site) => {
      const places = [...paths[site].map((step) => steps.place[step]), profile.sites.place[site]];
      return [...new Set(places)].map((place) => ({ place, site }));
    });
    const beneath = groupBy(passes, ({ place }) => place);
    return profile.data.source.map(({ file, rows }) => ({
      file,
      lines: rows.map((row) => {
        const [here, all] = row.place < 0 ? [] : [own.get(row.place), beneath.get(row.place)];
        const total = store.sum(all?.map(({ site }) => site) ?? []);
        return { file, row, sites: here ?? [], own: store.sum(here ?? []), total };
      }),
    }));
  }

  /**
   * @param {Line} line
   * @param {number} largest
   * @param {boolean} withFile
   * @returns {GridRow}
   */
  #row(line, largest, withFile) {
    const { file, row, own, total } = line;
    const store = this.#store;
    const { totals } = store;
    const { places, tones } = store.profile.data;
    /** @type {Place | undefined} */
    const place = places[row.place];
    // In a range a kernel has no share of the thread's time, so its own is drawn instead.
    const parts = totals.isRange && own.device > own.cost ? { device: own.device } : own.parts;
    const code = () => row.tokens.map(([style, text]) => (style ? el("span", style, text) : text));
    const { mark, ...opening } = this.#opened.opener({ file, line: row.line }, line.sites);
    return {
      ...opening,
      style: total.isEmpty ? "idle" : own.cost >= totals.time / 10 ? "hot" : "",
      marked: this.#isMarked(line),
      choose: () => store.toggle({ place: { file, line: row.line } }, this),
      cells: () => [
        own.text("cost"),
        own.cost >= totals.time / 200 && percent(own.cost, totals.time),
        !own.isEmpty && meter(tones, parts, largest),
        el("span", total.cost > 1.01 * own.cost ? "" : "muted", total.text("cost")),
        own.text("device"),
        own.text("calls"),
        withFile ? place?.label : `${row.line || ""}`,
        [mark(), el("span", { title: place?.code }, ...code())],
      ],
    };
  }

  /**
   * @param {Line} line
   * @param {number} largest
   */
  #kernelRows({ file, row, sites }, largest) {
    const store = this.#store;
    const { isRange, time } = store.totals;
    const indent = /^\s*/.exec(row.tokens.map(([, text]) => text).join(""))?.[0] ?? "";
    return this.#opened.rows({ file, line: row.line }, sites, (own, text) => {
      const sum = store.sum(own);
      const parts = isRange ? { device: sum.device } : sum.parts;
      const share = sum.cost >= time / 200 && percent(sum.cost, time);
      const bar = meter(store.profile.data.tones, parts, largest);
      return [sum.text("cost"), share, bar, "", sum.text("device"), "", "", [indent, ...text]];
    });
  }
}

/**
 * Returns the lines that pass `test`, with the `def`, `for` and `with` lines that they lie under.
 * @template {{row: SourceRow}} Some
 * @param {Some[]} lines
 * @param {(line: Some) => boolean} test
 */
export function withHeaders(lines, test) {
  const kept = [];
  let inside = 0;
  for (const line of lines.toReversed()) {
    const text = line.row.tokens.map(([, text]) => text).join("");
    const indent = text.search(/\S/);
    const isHeader = indent >= 0 && indent < inside && /^\s*\w/.test(text);
    if (isHeader || test(line)) {
      kept.push(line);
      inside = indent;
    }
  }
  return kept.reverse();
}

/**
 * @param {boolean} isRange
 * @param {boolean} withFile
 * @returns {Heading[]}
 */
function headings(isRange, withFile) {
  const cost = isRange
    ? { title: "host", meaning: "The thread's time in this line's events, within the range" }
    : { title: "cost", meaning: "The line's own share of the wall time. ~ is estimated." };
  return [
    { ...cost, style: "number strong" },
    { title: "", style: "share" },
    { title: "by cause", style: "bar" },
    {
      title: "total",
      style: "number",
      meaning: "With all that the line called or launched. ~ is estimated.",
    },
    {
      title: "device",
      style: "number optional",
      meaning: "Time in the kernels of this line. ~ is estimated.",
    },
    { title: "calls", style: "number short optional", meaning: "JAX calls made on this line" },
    { title: "line", style: withFile ? "place" : "line" },
    { title: "", style: "code" },
  ];
}

/**
 * @param {GridRow} row
 * @param {string} style
 */
function withStyle(row, style) {
  return Object.assign(row, { style: `${row.style} ${style}` });
}

/**
 * @param {string} file
 * @returns {GridRow}
 */
export function fileRow(file) {
  const cut = Math.max(file.lastIndexOf("/"), file.lastIndexOf("\\")) + 1;
  const name = [el("b", "", file.slice(cut)), el("span", "muted", `  ${file.slice(0, cut)}`)];
  return { style: "file", cells: () => [...Array(7).fill(""), name] };
}

/**
 * @param {SourceRow["beneath"][number]} called
 * @param {Line} line
 * @returns {GridRow}
 */
function libraryRow({ depth, name, where, total }, line) {
  const about = line.own.text("cost").startsWith("~") ? "~" : "";
  const text = [`${"  ".repeat(depth + 2)}└ ${name}`, el("span", "muted", `  ${where}`)];
  return { style: "library", cells: () => ["", "", "", about + duration(total), "", "", "", text] };
}
