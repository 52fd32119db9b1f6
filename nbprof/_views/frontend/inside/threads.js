// The lines of other threads, and the waits of the profiled thread for them.

import { el } from "../dom.js";
import { Grid } from "../grid.js";
import { meter } from "../meter.js";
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
  /** @type {Map<string, boolean>} The threads that were opened or closed by hand. */
  #isOpen = new Map();
  /** @type {HTMLElement[]} */
  controls = [];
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
      if (isNewPick && thread.lines.some(isMarked)) this.#isOpen.set(thread.name, true);
      const open = this.#isOpen.get(thread.name) ?? at < OPEN_AT_FIRST;
      const lines = open ? thread.lines : [];
      return [
        this.#threadRow(thread, open, longest),
        ...lines.map((line) => ({ ...this.#lineRow(line, longest), marked: isMarked(line) })),
      ];
    });
    rows.push(...this.#waitRows(data.waits));
    this.#grid.show(HEADINGS, rows, "No other thread worked.");
    if (isNewPick) this.#grid.reveal(rows.findIndex(({ marked }) => marked));
  }

  /**
   * @param {OtherThread} thread
   * @param {boolean} open
   * @param {number} longest
   * @returns {GridRow}
   */
  #threadRow({ name, work, idle, isEstimate, lines }, open, longest) {
    const toggle = () => {
      this.#isOpen.set(name, !open);
      this.update({});
    };
    /** @type {Record<string, number>} */
    const parts = {};
    for (const [cause, time] of lines.flatMap((line) => Object.entries(line.parts)))
      parts[cause] = (parts[cause] ?? 0) + time;
    const calls = lines.reduce((sum, line) => sum + line.calls, 0);
    return {
      style: "file",
      depth: 0,
      open,
      toggle,
      choose: toggle,
      cells: () => [
        time(work, isEstimate),
        time(idle, true),
        this.#meter(parts, idle, longest),
        "",
        calls > 0 && grouped(calls),
        [el("span", "twisty"), el("b", { title: name }, name)],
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
    const work = Object.values(line.parts).reduce((sum, part) => sum + part, 0);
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
    const total = waits.reduce((sum, wait) => sum + wait.time, 0);
    return rows.length
      ? [row(0, total, [el("b", "", "Waits of the profiled thread")]), ...rows]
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
        const total = el("span", "muted", time(target.time, true));
        return ["", "", "", total, "", "", "", targetText(target, places)];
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
