// The tables of devices and of collectives.

import { el } from "./dom.js";
import { panel } from "./panels.js";

/** @import {Store} from "./store.js" */
/** @import {Tooltip} from "./tooltip.js" */

export class DeviceView {
  /** @type {HTMLElement[]} */
  controls = [];
  rangeHint = "These tables are of the whole profile, not of the range.";

  /**
   * @param {Store} store
   * @param {Tooltip} tooltip
   */
  constructor(store, tooltip) {
    const tables = store.profile.data.deviceTables.map((each) => panel(store, tooltip, each));
    this.element = el("div", "devices", ...tables);
  }

  /** Its rows follow the selection by themselves. */
  update() {}
}
