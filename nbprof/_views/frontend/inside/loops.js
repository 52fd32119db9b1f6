// The tree of loops. A loop opens to its lines and inner loops, and a line to its ops.

import { el, fill, prose } from "../dom.js";
import { Folds, twisty } from "../folds.js";
import { Grid } from "../grid.js";
import { meter } from "../meter.js";
import { percent } from "../units.js";

/** @import {Store, Change} from "../store.js" */
/** @import {GridRow, Heading} from "../grid.js" */

/**
 * @typedef {object} Node
 * @property {LoopRow} row
 * @property {string} key It holds when more detail arrives.
 * @property {number} weight Its share of its outermost loop.
 * @property {Node} [parent]
 * @property {Node[]} children
 */

const OPEN_SHARE = 0.1; // Larger loops start open.
/** @type {Record<string, string>} */
const STYLES = { time: "number strong", share: "share", "a pass": "number optional" };

export class LoopView {
  #store;
  #grid = new Grid("Loops", "treegrid");
  #remarks = el("div", "hint");
  #folds = new Folds(() => this.update({}));
  /** @type {HTMLElement[]} */
  controls = [];
  rangeHint = "Loops are summed over the whole profile, not the range.";
  element = el("div", "loops", this.#grid.element, this.#remarks);

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
  }

  /** @param {Change} change */
  update(change) {
    const store = this.#store;
    const { loops } = store.profile.data;
    if (!loops) return;
    if (loops.isCut && this.element.isConnected) store.askForDetail();
    const nodes = this.#nodes(loops.rows);
    const isNews = change.pick && change.origin !== this;
    const marked = isNews ? nodes.find(({ row }) => this.#isMarked(row)) : undefined;
    for (let above = marked?.parent; above; above = above.parent) this.#folds.open(above.key);

    /** @type {Node[]} */
    const shown = [];
    const todo = nodes.filter(({ parent }) => !parent).reverse();
    for (let node; (node = todo.pop());) {
      shown.push(node);
      if (this.#fold(node, nodes[0]).open) todo.push(...[...node.children].reverse());
    }
    /** @type {Heading[]} */
    const headings = Object.entries(loops.meanings).map(([title, meaning]) => ({
      title,
      meaning,
      style: STYLES[title] ?? `number ${title}`,
    }));
    const barAt = headings.findIndex(({ title }) => title === "share") + 1;
    headings.splice(barAt, 0, { title: "", style: "bar optional" });
    const rows = shown.map((node) => this.#row(node.row, this.#fold(node, nodes[0]), barAt));
    this.#grid.show([...headings, { title: "", style: "code" }], rows, "There are no loops.");
    if (marked) this.#grid.reveal(shown.indexOf(marked));
    fill(this.#remarks, ...loops.remarks.map((text) => el("div", "", ...prose(text))));
  }

  /** @param {LoopRow[]} rows */
  #nodes(rows) {
    const { strings, places } = this.#store.profile.data;
    /** @type {Node[]} */
    const path = [];
    return rows.map((row) => {
      /** @type {Node | undefined} */
      const parent = path[row.depth - 1];
      const key = [parent?.key, places[row.place]?.label, strings[row.detail]].join();
      const weight = parent ? parent.weight * row.share : 1;
      /** @type {Node} */
      const node = { row, key, weight, parent, children: [] };
      parent?.children.push(node);
      return (path[row.depth] = node);
    });
  }

  /**
   * @param {Node} node
   * @param {Node} first
   */
  #fold(node, first) {
    const { row, parent, weight, key, children } = node;
    const isLarge = (parent ? weight : row.share) > OPEN_SHARE || node === first;
    return this.#folds.row(key, row.depth, children.length > 0, row.what === "loop" && isLarge);
  }

  /** @param {LoopRow} row */
  #isMarked(row) {
    const store = this.#store;
    const { strings, places } = store.profile.data;
    const { name } = store.selection;
    if (name !== undefined) return row.kernel > 0 && strings[row.kernel] === name;
    return row.what !== "op" && store.isPicked(places[row.place]);
  }

  /**
   * @param {LoopRow} row
   * @param {ReturnType<Folds["row"]>} fold
   * @param {number} barAt
   * @returns {GridRow}
   */
  #row(row, fold, barAt) {
    const store = this.#store;
    const { strings, places, tones } = store.profile.data;
    const place = places[row.place];
    const name = (row.what === "op" && strings[row.kernel]) || undefined;
    const cells = () => {
      const text = prose(strings[row.text]);
      const tags = row.tags.map((tag) => el("span", "tag", tag));
      const where = place && el("span", "muted", `${place.label} `);
      const label = {
        loop: () => [el("b", "", ...text, " "), ...tags, where, place?.code],
        line: () => (place ? [where, place.code] : [el("span", "muted", "no line")]),
        op: () => [...text, " ", ...tags, el("span", "muted", strings[row.detail])],
        rest: () => [el("span", "muted", ...text)],
      }[row.what]();
      const title = [strings[row.text], strings[row.detail]].filter(Boolean).join("\n");
      return [
        ...row.cells.slice(0, barAt),
        meter(tones, { device: Math.min(row.share, 1) }, 1, (share) => percent(share, 1)),
        ...row.cells.slice(barAt),
        [twisty(fold), el("span", { title }, ...label)],
      ];
    };
    return {
      ...fold,
      cells,
      style: `is-${row.what}`,
      marked: this.#isMarked(row),
      choose: place || name ? () => store.toggle({ place, name }, this) : undefined,
    };
  }
}
