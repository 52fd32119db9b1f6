// Which rows of a tree are open.

import { el } from "./dom.js";

/** @import {GridRow} from "./grid.js" */

const INDENT_PX = 10;
const MAX_INDENT = 30;

/** Rows go by keys, which must hold when the profile is replaced by one with more detail. */
export class Folds {
  /** @type {Map<string, boolean>} What the reader has opened or closed. */
  #isOpen = new Map();
  #redraw;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.#redraw = redraw;
  }

  /** @param {string} key */
  open(key) {
    this.#isOpen.set(key, true);
  }

  /**
   * Returns what makes a row a part of the tree.
   * @param {string} key
   * @param {number} depth
   * @param {boolean} hasChildren
   * @param {boolean} startsOpen
   * @returns {Pick<GridRow, "open" | "toggle"> & {depth: number}}
   */
  row(key, depth, hasChildren, startsOpen) {
    if (!hasChildren) return { depth };
    const open = this.#isOpen.get(key) ?? startsOpen;
    const toggle = () => {
      this.#isOpen.set(key, !open);
      this.#redraw();
    };
    return { depth, open, toggle };
  }
}

/**
 * Returns what goes before a row's text: its indent, and a triangle if it can open.
 * @param {Pick<GridRow, "depth" | "open">} row
 */
export function twisty({ depth = 0, open }) {
  const style = `margin-left:${Math.min(depth, MAX_INDENT) * INDENT_PX}px`;
  return el("span", { class: open === undefined ? "leaf" : "twisty", style });
}
