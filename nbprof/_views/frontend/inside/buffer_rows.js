// The rows of the buffers that are held at one position, by line, by layer or one by one.

import { el } from "../dom.js";
import { twisty } from "../folds.js";
import { groupBy } from "../profile.js";
import { counted, grouped, percent, size } from "../units.js";
import { alive, held, isPicked, nameOf, sum } from "./buffer_plan.js";
import { layerPaths } from "./layer_sums.js";

/** @import {Folds} from "../folds.js" */
/** @import {GridRow, Heading} from "../grid.js" */
/** @import {Store} from "../store.js" */

/**
 * @typedef {object} Group
 * @property {string} key
 * @property {number[]} buffers
 * @property {string} [name] It has this or a `place`, unless its line is not known.
 * @property {Place} [place]
 * @property {string} [path] Of a layer.
 * @property {number} [parts] Of a layer: how many parts of their scopes its buffers share.
 */

const [ARGUMENT, KEPT, RESERVED] = [0, 1, 4];

/** @type {Heading[]} */
export const HEADINGS = [
  { title: "bytes", style: "number" },
  { title: "", style: "share", meaning: "Of the program's peak" },
  { title: "", style: "bar optional" },
  { title: "kept", style: "number optional", meaning: "Kept for the backward pass" },
  { title: "what", style: "code" },
  { title: "layer", style: "code minor optional" },
  { title: "line", style: "place", meaning: "~ is inferred, since XLA left no line" },
];

export class BufferRows {
  #store;
  #view;
  #folds;
  #total = 0;

  /**
   * @param {Store} store
   * @param {unknown} view The origin of what is selected here.
   * @param {Folds} folds
   */
  constructor(store, view, folds) {
    this.#store = store;
    this.#view = view;
    this.#folds = folds;
  }

  get #data() {
    return this.#store.profile.data;
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} total The program's peak.
   * @param {number} at
   * @param {string} grouping
   */
  at(plan, total, at, grouping) {
    this.#total = total;
    const buffers = alive(plan, at);
    const rows =
      grouping === "nothing"
        ? buffers.map((one) => this.#bufferRow(plan, one, 0))
        : this.#groups(plan, buffers, grouping).flatMap((group) => this.#groupRows(plan, group, 0));
    const rest = held(plan, at) - sum(plan, buffers);
    if (rest >= 1) {
      const cells = () => [...this.#share(rest), "", "", "smaller buffers", "", ""];
      rows.push({ cells, style: "muted" });
    }
    return rows;
  }

  /**
   * @param {BufferPlan} plan
   * @param {number[]} buffers
   * @param {string} grouping
   * @returns {Group[]}
   */
  #groups(plan, buffers, grouping) {
    const given = buffers.filter((one) => plan.band[one] === ARGUMENT);
    const made = buffers.filter((one) => plan.band[one] !== ARGUMENT);
    /** @type {Group[]} */
    const groups = [{ key: "arguments", name: "arguments", buffers: given }];
    if (grouping === "line") {
      for (const own of groupBy(made, (one) => plan.place[one]).values()) {
        const place = this.#data.places[plan.place[own[0]]];
        groups.push({ key: `line ${place?.file}:${place?.line}`, place, buffers: own });
      }
    } else {
      const rest = made.filter((one) => !this.#scope(plan, one).length);
      groups.push(...this.#layers(plan, made, 0));
      groups.push({ key: "no layer", name: "(in no layer)", buffers: rest });
    }
    return largestFirst(plan, groups);
  }

  /**
   * Returns the layers beneath the first `parts` of the scopes of some buffers.
   * @param {BufferPlan} plan
   * @param {number[]} buffers
   * @param {number} parts
   * @returns {Group[]}
   */
  #layers(plan, buffers, parts) {
    const inside = buffers.filter((one) => this.#scope(plan, one).length > parts);
    return [...groupBy(inside, (one) => this.#scope(plan, one)[parts]).values()].map((own) => {
      const [first, ...others] = own.map((one) => this.#scope(plan, one));
      const differs = first.findIndex((name, at) => others.some((other) => other[at] !== name));
      const shared = first.slice(0, differs < 0 ? undefined : differs);
      const name = shared.slice(parts).join("/");
      const path = shared.join("/");
      return { key: `layer ${path}`, name, path, buffers: own, parts: shared.length };
    });
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} one
   */
  #scope(plan, one) {
    return this.#data.strings[plan.scope[one]].split("/").filter(Boolean);
  }

  /**
   * @param {BufferPlan} plan
   * @param {Group} group
   * @param {number} depth
   * @returns {GridRow[]}
   */
  #groupRows(plan, { key, name, path, place, buffers, parts = Infinity }, depth) {
    // The outermost layer is mostly the whole model, so it starts open.
    const fold = this.#folds.row(key, depth, true, depth === 0 && parts < Infinity);
    const cells = () => {
      const text = name ?? (place?.code || "(no source)");
      const count = el("span", "muted", `  ${counted(buffers.length, "buffer")}`);
      const scopes = buffers.map((one) => this.#data.strings[plan.scope[one]]);
      return [
        ...this.#amounts(plan, buffers),
        [twisty(fold), el("span", { title: text }, text), count],
        name ? "" : summarised(scopes),
        place?.label,
      ];
    };
    const choose = () => {
      const { layers, strings } = this.#data;
      const isLayer = path && layers && layerPaths(layers, strings).includes(path);
      if (place || isLayer) this.#store.toggle({ place, name: path }, this.#view);
      else fold.toggle?.();
    };
    const row = {
      ...fold,
      cells,
      choose,
      marked: buffers.some((one) => isPicked(this.#store, plan, one)),
    };
    if (!fold.open) return [row];
    const layers = largestFirst(plan, this.#layers(plan, buffers, parts));
    const own = buffers.filter((one) => this.#scope(plan, one).length <= parts);
    return [
      row,
      ...layers.flatMap((layer) => this.#groupRows(plan, layer, depth + 1)),
      ...own.map((one) => this.#bufferRow(plan, one, depth + 1)),
    ];
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} one
   * @param {number} depth
   * @returns {GridRow}
   */
  #bufferRow(plan, one, depth) {
    const { places, strings } = this.#data;
    /** @type {Place | undefined} */
    const place = places[plan.place[one]];
    const cells = () => {
      const [phase, layer] = [strings[plan.phase[one]], strings[plan.scope[one]]];
      const tag = plan.band[one] === RESERVED ? "not written yet" : phase !== "forward" && phase;
      return [
        ...this.#amounts(plan, [one]),
        [twisty({ depth }), `${nameOf(plan, one, strings)} `, tag && el("span", "tag", tag)],
        el("span", { title: layer }, layer),
        place &&
          el("span", { title: place.code }, `${plan.inferred[one] ? "~" : ""}${place.label}`),
      ];
    };
    const choose = place && (() => this.#store.toggle({ place }, this.#view));
    return { cells, depth, choose, marked: isPicked(this.#store, plan, one) };
  }

  /**
   * @param {BufferPlan} plan
   * @param {number[]} buffers
   */
  #amounts(plan, buffers) {
    const ofBand = (/** @type {number} */ band) => buffers.filter((one) => plan.band[one] === band);
    const bands = this.#data.buffers?.bands ?? [];
    const parts = bands.map((_, band) => sum(plan, ofBand(band)));
    const meter = bands.map(({ colour }, band) => {
      const style = `width:${(100 * parts[band]) / (this.#total || 1)}%;background:${colour}`;
      return parts[band] > 0 && el("i", { style });
    });
    const isKnown = buffers.some((one) => !Number.isNaN(plan.bytes[one]));
    return [
      ...(isKnown ? this.#share(sum(plan, buffers)) : ["unknown", ""]),
      el("div", "meter", ...meter),
      parts[KEPT] ? size(parts[KEPT]) : "",
    ];
  }

  /** @param {number} bytes */
  #share(bytes) {
    return [size(bytes), percent(bytes, this.#total)];
  }
}

/**
 * @param {BufferPlan} plan
 * @param {Group[]} groups
 */
function largestFirst(plan, groups) {
  return groups
    .filter(({ buffers }) => buffers.length)
    .sort((a, b) => sum(plan, b.buffers) - sum(plan, a.buffers));
}

/** @param {string[]} scopes */
function summarised(scopes) {
  const [first, ...others] = new Set(scopes.filter(Boolean));
  return others.length ? `${first} and ${grouped(others.length)} more` : first;
}
