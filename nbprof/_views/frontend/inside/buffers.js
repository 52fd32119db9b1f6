import { el } from "../dom.js";

/** @import {Store} from "../store.js" */
/** @import {Tooltip} from "../tooltip.js" */

export class BufferView {
  /** @type {HTMLElement[]} */
  controls = [];
  element = el("div");

  /**
   * @param {Store} store
   * @param {Tooltip} tooltip
   */
  constructor(store, tooltip) {
    this.store = store;
    this.tooltip = tooltip;
  }

  update() {}
}
