// Source and Kernels for a program that never ran, which have its work in place of times.

import { el, menu, searchBox } from "../dom.js";
import { Grid } from "../grid.js";
import { meter } from "../meter.js";
import { groupBy } from "../profile.js";
import { fileRow, withHeaders } from "../source.js";
import { amount, duration, grouped, percent, size } from "../units.js";
import { OpenedLines } from "./opened_lines.js";

/** @import {Store, Change} from "../store.js" */
/** @import {Profile} from "../profile.js" */
/** @import {GridRow, Heading} from "../grid.js" */

/** @typedef {{flops: number, moved: number, runs: number, bound: number}} KernelWork */
/** @typedef {{file: string, row: SourceRow, work?: InspectedLine}} Line */

const ROWS_IN_VIEW = 15;
const COSTLY_SHARE = 0.01;
const SMALLEST_SHARE = 0.005;
const BOUND = "time bound";
/** @type {Record<string, string>} */
const TONES = { FLOPs: "device", moved: "dispatch", memory: "transfer" };

export class InspectedSource {
  #store;
  #grid = new Grid("Source");
  #showing = menu("show", ["all lines", "costly lines", "lines by share"], () =>
    this.update({ data: true }),
  );
  #opened;
  #isNew = true;
  controls = [this.#showing.element];

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#opened = new OpenedLines(store, this);
    this.element = el("div", "", this.#grid.element, this.#opened.element);
  }

  /** @param {Change} change */
  update(change) {
    const { profile } = this.#store;
    const { lines, meanings } = inspectionOf(profile);
    this.#opened.follow(change);
    const workAt = new Map(lines.map((line) => [line.place, line]));
    const files = profile.data.source.map(({ file, rows }) => ({
      file,
      lines: rows.map((row) => ({
        file,
        row,
        work: row.place < 0 ? undefined : workAt.get(row.place),
      })),
    }));
    const every = files.flatMap(({ lines }) => lines);
    const ranked = every.filter(({ work }) => work).sort((a, b) => shareOf(b) - shareOf(a));
    const { select } = this.#showing;
    if (this.#isNew && every.length + files.length > ROWS_IN_VIEW) select.value = "costly lines";
    const isRanked = select.value === "lines by share";
    const sitesAt = groupBy(
      profile.sitesWhere(() => true),
      (site) => profile.sites.place[site],
    );
    const sitesOf = (/** @type {Line} */ { row }) =>
      (row.place >= 0 && sitesAt.get(row.place)) || [];
    const matters = (/** @type {Line} */ line) =>
      select.value === "all lines" ||
      shareOf(line) >= COSTLY_SHARE ||
      this.#isMarked(line, sitesOf(line));
    const kernels = kernelWork(profile);
    const hasBound = BOUND in meanings;
    const rowsOf = (/** @type {Line} */ line) => [
      this.#row(line, sitesOf(line), shareOf(ranked[0] ?? line), isRanked),
      ...this.#opened.rows(placeOf(line), sitesOf(line), (sites, text) => [
        ...partsOf(kernels, profile, sites),
        ...(hasBound ? [""] : []),
        "",
        "",
        "",
        "",
        text,
      ]),
    ];
    const rows = isRanked
      ? ranked.flatMap(rowsOf)
      : files.flatMap(({ file, lines }) => {
          const kept = withHeaders(lines, matters).flatMap(rowsOf);
          const header = fileRow(file);
          return kept.length ? [{ ...header, cells: () => header.cells().slice(1) }, ...kept] : [];
        });
    /** @type {Heading[]} */
    const headings = [
      { title: "FLOPs", style: "number wide", meaning: meanings.FLOPs },
      { title: "moved", style: "number optional", meaning: meanings.moved },
      { title: "at peak", style: "number", meaning: meanings["at peak"] },
      ...(hasBound
        ? [{ title: BOUND, style: "number wide optional", meaning: meanings[BOUND] }]
        : []),
      { title: "largest share", style: "largest optional", meaning: meanings.share },
      { title: "", style: "bar optional" },
      { title: "line", style: isRanked ? "place" : "line" },
      { title: "", style: "code" },
    ];
    this.#grid.show(headings, rows, "The program has no lines of yours.");
    if ((change.pick && change.origin !== this) || this.#isNew) {
      this.#grid.reveal(rows.findIndex((row) => row.marked));
    }
    this.#opened.reveal(this.#grid, rows);
    this.#isNew = false;
  }

  /**
   * @param {Line} line
   * @param {number[]} sites
   */
  #isMarked(line, sites) {
    const store = this.#store;
    if (store.hasLine) return store.isPicked(placeOf(line));
    return sites.some((site) => store.matches?.[site]);
  }

  /**
   * @param {Line} line
   * @param {number[]} sites
   * @param {number} largest
   * @param {boolean} withFile
   * @returns {GridRow}
   */
  #row(line, sites, largest, withFile) {
    const [store, { row, work }] = [this.#store, line];
    const { places, tones } = store.profile.data;
    /** @type {Place | undefined} */
    const place = places[row.place];
    const { mark, ...opening } = this.#opened.opener(placeOf(line), sites);
    const code = () => row.tokens.map(([style, text]) => (style ? el("span", style, text) : text));
    const bar = (/** @type {InspectedLine} */ { of, share }) =>
      meter({ [of]: tones[TONES[of]] }, { [of]: share }, largest, () => percent(share, 1));
    return {
      ...opening,
      style: work ? "" : "idle",
      marked: this.#isMarked(line, sites),
      choose: () => store.toggle({ place: placeOf(line) }, this),
      cells: () => [
        ...(work?.amounts ?? Array(BOUND in inspectionOf(store.profile).meanings ? 4 : 3).fill("")),
        work && work.share >= SMALLEST_SHARE && `${percent(work.share, 1)} of ${work.of}`,
        work && bar(work),
        withFile ? place?.label : `${row.line || ""}`,
        [mark(), el("span", { title: place?.code }, ...code())],
      ],
    };
  }
}

export class InspectedKernels {
  #store;
  #grid = new Grid("Kernels");
  #search = searchBox("Filter", () => this.update({}));
  #opened;
  /** @type {keyof KernelWork | undefined} Without it, they go by FLOPs and bytes alike. */
  #sort;
  controls = [this.#search];

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#opened = new OpenedLines(store, this);
    this.element = el("div", "", this.#grid.element, this.#opened.element);
  }

  /** @param {Change} change */
  update(change) {
    const store = this.#store;
    const { profile } = store;
    this.#opened.follow(change, true);
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const kernels = [...kernelWork(profile)].flatMap(([whole, work]) => {
      const sites = profile.kernels.parts(whole);
      if (!sites.length) return [];
      const [site] = sites;
      const place = profile.place(site);
      const named = /** @type {const} */ (["name", "scope", "phase"]);
      const [name, scope, phase] = named.map((column) => profile.text(column, site));
      const [label, line] = [profile.label(site), place ? `${place.label} ${place.code}` : ""];
      const all = [label, name, scope, phase, line].join(" ").toLowerCase();
      const kernel = { work, sites, place, label, name, scope, phase, line };
      return words.every((word) => all.includes(word)) ? [kernel] : [];
    });
    const { meanings } = inspectionOf(profile);
    const hasBound = BOUND in meanings;
    const by = this.#sort;
    if (by) kernels.sort((a, b) => (b.work[by] || 0) - (a.work[by] || 0));
    const rows = kernels.map(({ work, sites, place, label, name, scope, phase, line }) => ({
      marked: sites.some((site) => store.matches?.[site]),
      choose: () => store.toggle({ name, place }, this),
      cells: () => [
        ...Object.values(texts(work)),
        ...(hasBound ? [work.bound >= 1 ? `≥${duration(work.bound)}` : ""] : []),
        el(
          "span",
          { title: `${label} ${name}` },
          label,
          name !== label && el("span", "muted", `  ${name}`),
        ),
        ...[scope, phase, line].map((text) => el("span", { title: text }, text)),
      ],
    }));
    const least = "A lower bound: all its runs in one call take longer";
    /** @type {Heading[]} */
    const headings = [
      this.#heading("flops", "FLOPs", "number wide", meanings.FLOPs),
      this.#heading("moved", "moved", "number", "The bytes that it reads and writes in one call"),
      this.#heading("runs", "runs", "number short optional", "In one call, on all devices"),
      ...(hasBound ? [this.#heading("bound", BOUND, "number wide optional", least)] : []),
      { title: "name", style: "code described" },
      { title: "scope", style: "code minor optional" },
      { title: "phase", style: "code minor optional phase" },
      { title: "line", style: "code place" },
    ];
    const empty = this.#search.value ? "Nothing matches the filter." : "The program has none.";
    this.#grid.show(headings, rows, empty);
    if (change.pick && change.origin !== this) this.#grid.reveal(rows.findIndex((r) => r.marked));
  }

  /**
   * @param {keyof KernelWork} key
   * @param {string} title
   * @param {string} style
   * @param {string} meaning
   * @returns {Heading}
   */
  #heading(key, title, style, meaning) {
    const sort = () => {
      this.#sort = this.#sort === key ? undefined : key;
      this.update({});
    };
    return { title, style, meaning, sort, sorted: this.#sort === key ? "descending" : undefined };
  }
}

/** @param {Profile} profile */
function inspectionOf(profile) {
  return /** @type {Inspection} */ (profile.data.inspection);
}

/** @param {Line} line */
function shareOf({ work }) {
  return work?.share ?? 0;
}

/** @param {Line} line */
function placeOf({ file, row }) {
  return { file, line: row.line };
}

/**
 * Returns the work of each kernel by its `whole` site, the costliest first. Unknown is NaN.
 * @param {Profile} profile
 * @returns {Map<number, KernelWork>}
 */
function kernelWork(profile) {
  const { site, flops, moved, runs, bound } = inspectionOf(profile).kernels;
  const workOf = (/** @type {number} */ at) => ({
    flops: flops[at],
    moved: moved[at],
    runs: runs[at] < 0 ? NaN : runs[at],
    bound: bound[at],
  });
  return new Map(Array.from(site, (whole, at) => [whole, workOf(at)]));
}

/**
 * Returns the FLOPs and the bytes of some parts of kernels. Those of a shared one are estimated.
 * @param {Map<number, KernelWork>} kernels
 * @param {Profile} profile
 * @param {number[]} sites
 */
function partsOf(kernels, profile, sites) {
  const sum = { flops: 0, moved: 0, runs: 0, bound: 0 };
  for (const site of sites) {
    const { flops = NaN, moved = NaN } = kernels.get(profile.kernels.kernelOf(site)) ?? {};
    sum.flops += flops * profile.sites.part[site];
    sum.moved += moved * profile.sites.part[site];
  }
  const isShared = sites.some((site) =>
    profile.kernels
      .parts(profile.kernels.kernelOf(site))
      .some((part) => profile.place(part) !== profile.place(site)),
  );
  const { flops, moved } = texts(sum, isShared ? "~" : "");
  return [flops, moved];
}

/** @param {KernelWork} work */
function texts({ flops, moved, runs }, mark = "") {
  /** @type {(value: number, show: (value: number) => string) => string} */
  const text = (value, show) => (Number.isNaN(value) ? "unknown" : value ? mark + show(value) : "");
  return {
    flops: text(flops, (count) => amount(count, "FLOP")),
    moved: text(moved, size),
    runs: text(runs, grouped),
  };
}
