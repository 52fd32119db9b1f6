// The parts on memory and on steps, which Python has worded.

import { button, el, prose } from "./dom.js";

/** @import {Store} from "./store.js" */
/** @import {Tooltip} from "./tooltip.js" */

/**
 * @param {Store} store
 * @param {Tooltip} tooltip
 */
export function panels(store, tooltip) {
  return store.profile.data.panels.map(({ title, headline, chart, meanings, rows, remarks }) => {
    const headings = [...Object.entries(meanings), ["line", ""], ["", ""]];
    const head = el("tr", "", ...headings.map(([name, title]) => el("th", { title }, name)));
    return el(
      "section",
      { class: "panel", "aria-label": title },
      el("div", "", el("b", "", `${title} `), el("span", "muted", headline)),
      chart.length > 0 && el("div", "chart", ...chart.map((bar) => column(store, tooltip, bar))),
      rows.length > 0 && el("table", "", head, ...rows.map((each) => row(store, each))),
      ...remarks.map((remark) => el("div", "hint", ...prose(remark))),
    );
  });
}

/**
 * Choosing a bar selects its stretch of time.
 * @param {Store} store
 * @param {Tooltip} tooltip
 * @param {Panel["chart"][number]} bar
 */
function column(store, tooltip, { height, tone, label, start_ns: start, end_ns: end }) {
  const isChosen = () => store.range?.[0] === start && store.range[1] === end;
  const style = `height:${100 * height}%;background:${store.profile.data.tones[tone]}`;
  const element = el(
    "span",
    {
      role: "img",
      "aria-label": label,
      onclick: () => store.selectRange(isChosen() ? undefined : [start, end]),
      onpointermove: (event) => tooltip.show(event, label),
      onpointerleave: () => tooltip.hide(),
    },
    el("i", { style }),
  );
  store.listeners.add(() => element.classList.toggle("marked", isChosen()));
  return element;
}

/**
 * @param {Store} store
 * @param {Panel["rows"][number]} row
 */
function row(store, { numbers, text, place }) {
  const link = place?.line
    ? button(place.label, place.file, () => store.toggle({ place }), "link")
    : place && el("span", "link muted", place.label);
  const element = el(
    "tr",
    place ? "" : "muted",
    ...numbers.map((number) => el("td", "", number)),
    el("td", "", ...prose(text)),
    el("td", "", link),
    el("td", "", el("code", { title: place?.code }, place?.code)),
  );
  store.listeners.add(() => element.classList.toggle("marked", store.isPicked(place ?? undefined)));
  return element;
}
