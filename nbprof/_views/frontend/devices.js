// The tables of devices and of collectives, which Python has worded.

import { el } from "./dom.js";
import { Grid } from "./grid.js";

/** @import {Store} from "./store.js" */

export class DeviceView {
  #store;
  #grids;
  /** @type {HTMLElement[]} */
  controls = [];
  rangeHint = "These tables are of the whole profile, not of the range.";

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
    this.#grids = store.profile.data.deviceTables.map(({ title }) => new Grid(title));
    this.element = el("div", "devices", ...this.#grids.map((grid) => grid.element));
  }

  update() {
    const store = this.#store;
    store.profile.data.deviceTables.forEach(({ meanings, rows, places }, table) => {
      const headings = Object.entries(meanings).map(([title, meaning], at, all) => ({
        title,
        meaning,
        style: at === all.length - 1 ? "code" : at ? "number" : "number strong",
      }));
      const shown = rows.map((cells, row) => {
        const place = places[row];
        if (!place) return { cells: () => cells };
        const choose = () => store.toggle({ place }, this);
        return { cells: () => cells, marked: store.isPicked(place), choose };
      });
      this.#grids[table].show(headings, shown, "");
    });
  }
}
