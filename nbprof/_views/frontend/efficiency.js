// How near each costly line is to the peaks of its device.

import { button, el, prose } from "./dom.js";
import { meter } from "./meter.js";
import { percent } from "./units.js";

/** @import {Store} from "./store.js" */

/** @param {Store} store */
export function efficiency(store) {
  const { tones } = store.profile.data;
  const { peaks, rows, remarks } = store.profile.data.efficiency;
  const said = remarks.map((remark) => el("div", "hint muted", ...prose(remark)));
  if (!rows.length) return el("section", "", ...said);
  /** @type {(tag: "th" | "td", cells: (string | HTMLElement)[]) => HTMLElement} */
  const line = (tag, cells) => el("tr", "", ...cells.map((cell) => el(tag, "", cell)));
  const body = rows.map(({ device, compute, memory, share, verdict, place }) => {
    const bar = meter(tones, { device: Math.min(share, 1) }, 1, () => percent(share, 1));
    const link = button(place.label, place.file, () => store.toggle({ place }), "link");
    const code = el("code", { title: place.code }, place.code);
    const row = line("td", [device, compute, memory, share < 0 ? "" : bar, verdict, link, code]);
    store.listeners.add(() => row.classList.toggle("marked", store.isPicked(place)));
    return row;
  });
  return el(
    "section",
    { class: "efficiency", "aria-label": "Roofline" },
    el("div", "", el("b", "", "Roofline "), el("span", "muted", peaks)),
    el("table", "", line("th", ["device", "compute", "memory", "", "bound", "line", ""]), ...body),
    ...said,
  );
}
