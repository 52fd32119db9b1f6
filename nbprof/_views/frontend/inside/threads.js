// The lines of other threads, and the waits of the profiled thread for them.

import { el } from "../dom.js";
import { Folds, twisty } from "../folds.js";
import { Grid } from "../grid.js";
import { meter } from "../meter.js";
import { total } from "../profile.js";
import { duration, grouped } from "../units.js";

/** @import {Store, Change} from "../store.js" */
/** @import {Child} from "../dom.js" */
/** @import {GridRow, Heading} from "../grid.js" */

const OPEN_AT_FIRST = 4;
const OUTSIDE = "(outside your code)";

/** @type {Heading[]} */
const HEADINGS = [
  {
    title: "work",
    style: "number strong",
    meaning: "Over the whole profile, with sleeps and I/O. It is not part of the wall time.",
  },
  {
    title: "idle",
    style: "number",
    meaning: "Blocked on a queue, a lock or another thread. ~ is estimated.",
  },
  { title: "", style: "bar" },
  {
    title: "total",
    style: "number optional",
    meaning: "With the work of all that the line called",
  },
  { title: "calls", style: "number short optional", meaning: "JAX calls made on this line" },
  { title: "thread and line", style: "code" },
];

export class ThreadView {
  #store;
  #grid = new Grid("Threads", "treegrid");
  #folds = new Folds(() => this.update({}));
  /** @type {HTMLElement[]} */
  controls = [];
  rangeHint = "Threads are summed over the whole profile, not the range.";
  element = this.#grid.element;

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
  }

  /** @param {Change} change */
  update(change) {
    const store = this.#store;
    const { places, threads: data } = store.profile.data;
    if (!data) return;
    if (data.isPartial) store.askForDetail();
    const picked = data.waits.filter(({ place }) => store.isPicked(places[place]));
    const awaited = new Set(picked.flatMap(({ targets }) => targets.map(({ place }) => place)));
    const isMarked = (/** @type {ThreadLine} */ { place }) =>
      place >= 0 && (awaited.has(place) || store.isPicked(places[place]));
    const longest = Math.max(...data.threads.map(({ work, idle }) => work + idle));
    const isNewPick = change.pick && change.origin !== this;
    const rows = data.threads.flatMap((thread, at) => {
      if (isNewPick && thread.lines.some(isMarked)) this.#folds.open(thread.name);
      const fold = this.#folds.row(thread.name, 0, true, at < OPEN_AT_FIRST);
      const lines = fold.open ? thread.lines : [];
      return [
        this.#threadRow(thread, fold, longest),
        ...lines.map((line) => ({ ...this.#lineRow(line, longest), marked: isMarked(line) })),
      ];
    });
    rows.push(...this.#waitRows(data.waits));
    this.#grid.show(HEADINGS, rows, "No other thread worked.");
    if (isNewPick) this.#grid.reveal(rows.findIndex(({ marked }) => marked));
  }

  /**
   * @param {OtherThread} thread
   * @param {ReturnType<Folds["row"]>} fold
   * @param {number} longest
   * @returns {GridRow}
   */
  #threadRow({ name, work, idle, isEstimate, lines }, fold, longest) {
    /** @type {Record<string, number>} */
    const parts = {};
    for (const [cause, time] of lines.flatMap((line) => Object.entries(line.parts)))
      parts[cause] = (parts[cause] ?? 0) + time;
    const calls = total(lines.map((line) => line.calls));
    return {
      style: "file",
      ...fold,
      choose: fold.toggle,
      cells: () => [
        time(work, isEstimate),
        time(idle, true),
        this.#meter(parts, idle, longest),
        "",
        calls > 0 && grouped(calls),
        [twisty(fold), el("b", { title: name }, name)],
      ],
    };
  }

  /**
   * @param {ThreadLine} line
   * @param {number} longest
   * @returns {GridRow}
   */
  #lineRow(line, longest) {
    const store = this.#store;
    const { places, strings } = store.profile.data;
    const [place, name] = [places[line.place], strings[line.function]];
    const work = total(Object.values(line.parts));
    return {
      depth: 1,
      choose: place && (() => store.toggle({ place }, this)),
      cells: () => [
        time(work, line.isEstimate),
        time(line.idle, true),
        this.#meter(line.parts, line.idle, longest),
        el("span", line.total > 1.01 * work ? "" : "muted", time(line.total, line.isEstimate)),
        line.calls > 0 && grouped(line.calls),
        [el("span", "leaf"), ...source(place), name && el("span", "muted", `  ${name}`)],
      ],
    };
  }

  /**
   * @param {NonNullable<Data["threads"]>["waits"]} waits
   * @returns {GridRow[]}
   */
  #waitRows(waits) {
    const store = this.#store;
    const { places } = store.profile.data;
    /** @type {(depth: number, idle: number, text: Child[], place?: Place) => GridRow} */
    const row = (depth, idle, text, place) => ({
      depth,
      style: depth ? "" : "file",
      marked: store.isPicked(place),
      choose: place && (() => store.toggle({ place }, this)),
      cells: () => ["", time(idle, true), "", "", "", [el("span", "leaf"), ...text]],
    });
    const rows = waits.flatMap(({ place, time, targets }) => [
      row(1, time, source(places[place]), places[place]),
      ...targets.map((one) => row(2, one.time, targetText(one, places), places[one.place])),
    ]);
    const idle = total(waits.map((wait) => wait.time));
    return rows.length
      ? [row(0, idle, [el("b", "", "Waits of the profiled thread")]), ...rows]
      : [];
  }

  /**
   * @param {Record<string, number>} parts
   * @param {number} idle
   * @param {number} longest
   */
  #meter(parts, idle, longest) {
    const { tones } = this.#store.profile.data;
    return meter({ ...tones, idle: "var(--rule)" }, { ...parts, idle }, longest);
  }
}

/**
 * Returns the rows that Source has beneath a line that waits for another thread or process.
 * @param {Store} store
 * @param {number} place
 * @returns {GridRow[]}
 */
export function awaitedRows(store, place) {
  const { places, threads } = store.profile.data;
  const targets = threads?.waits.find((wait) => wait.place === place)?.targets ?? [];
  return targets.map((target) => {
    const there = places[target.place];
    return {
      marked: store.isPicked(there),
      choose: there && (() => store.toggle({ place: there })),
      cells: () => {
        const waited = el("span", "muted", time(target.time, true));
        return ["", "", "", waited, "", "", "", targetText(target, places)];
      },
    };
  });
}

/**
 * @param {WaitTarget} target
 * @param {Place[]} places
 */
function targetText({ text, place }, places) {
  if (!places[place]) return [el("span", "muted", `  └ ${text}`)];
  const after = el("span", { class: "muted", title: text }, `  ${text}`);
  return [el("span", "muted", "  └ waits for "), ...source(places[place]), after];
}

/** @param {Place | undefined} place */
function source(place) {
  if (!place) return [el("span", "muted", OUTSIDE)];
  return [el("span", "muted", `${place.label} `), el("span", { title: place.code }, place.code)];
}

/**
 * @param {number} ns
 * @param {boolean} isEstimate
 */
function time(ns, isEstimate) {
  return ns > 0 && (isEstimate ? "~" : "") + duration(ns);
}
