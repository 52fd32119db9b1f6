// Each compile as a bar of its three stages.

import { el, fill, prose } from "../dom.js";
import { Folds, twisty } from "../folds.js";
import { Grid } from "../grid.js";
import { swatch } from "../meter.js";
import { duration } from "../units.js";
import { CompileTree, pieces } from "./compile_tree.js";

/** @import {GridRow} from "../grid.js" */
/** @import {Store, Change} from "../store.js" */
/** @import {Item} from "./compile_tree.js" */

export class CompileView {
  #store;
  #tree;
  #grid = new Grid("Compiles", "treegrid");
  #legend = el("div", "legend");
  #remarks = el("div", "hint");
  #folds = new Folds(() => this.update({}));
  /** @type {HTMLElement[]} */
  controls = [];
  rangeHint = "A compile that reaches into the range is shown whole.";
  element = el("div", "compiles", this.#legend, this.#grid.element, this.#remarks);

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#tree = new CompileTree(store, this);
  }

  /** @param {Change} change */
  update(change) {
    const { range, profile } = this.#store;
    const compiles = profile.data.compiles;
    if (!compiles) return;
    if (compiles.isCut) void this.#store.askForDetail();
    const shown = compiles.builds.filter(
      ({ start, end }) => !range || (start < range[1] && end > range[0]),
    );
    const rest = range || !compiles.rest.count ? undefined : compiles.rest;
    const items = this.#tree.items(shown, rest);
    const found = change.pick && change.origin !== this ? this.#openToMarked(items) : undefined;

    /** @type {GridRow[]} */
    const rows = [];
    let foundAt = -1;
    /** @type {(item: Item, depth: number) => void} */
    const add = (item, depth) => {
      const { key, numbers, label, children, startsOpen, style, marked, choose } = item;
      const fold = this.#folds.row(key, depth, children.length > 0, startsOpen);
      const cells = () => [...numbers(), [twisty(fold), ...label()]];
      if (item === found) foundAt = rows.length;
      rows.push({ ...fold, cells, style, marked, choose: choose ?? fold.toggle });
      if (fold.open) children.forEach((child) => add(child, depth + 1));
    };
    items.forEach((item) => add(item, 0));

    const [total, ...others] = Object.entries(compiles.meanings).map(([title, meaning]) => {
      const style = title === "function" ? "code" : "number";
      return { title, meaning, style: title === "lowering" ? `${style} optional` : style };
    });
    const headings = [{ ...total, style: "number strong" }, { title: "", style: "bar" }, ...others];
    this.#grid.show(headings, rows, "Nothing was compiled in this range.");
    if (found) this.#grid.reveal(foundAt);
    this.#describe(rest ? [...shown, rest] : shown, compiles.remarks);
  }

  /**
   * @param {CompileTimes[]} shown
   * @param {string[]} remarks
   */
  #describe(shown, remarks) {
    /** @type {Record<string, string>} */
    const tones = this.#tree.tones;
    const entries = Object.entries(pieces(shown)).filter(([, time]) => time > 0);
    fill(
      this.#legend,
      ...entries.map(([name, time]) =>
        el("span", "", swatch(tones[name]), `${name} ${duration(time)}`),
      ),
    );
    fill(this.#remarks, ...prose(remarks.join(" ")));
  }

  /**
   * Opens the way to the first marked row, and returns that.
   * @param {Item[]} items
   * @returns {Item | undefined}
   */
  #openToMarked(items) {
    for (const item of items) {
      if (item.marked) return item;
      const found = this.#openToMarked(item.children);
      if (found) {
        this.#folds.open(item.key);
        return found;
      }
    }
    return undefined;
  }
}
