// The small tables, such as those on memory, steps and devices, which Python has worded.

import { button, el, prose } from "./dom.js";
import { meter } from "./meter.js";
import { percent } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Tooltip} from "./tooltip.js" */

/**
 * @param {Store} store
 * @param {Tooltip} tooltip
 * @param {Panel} shown
 */
export function panel(store, tooltip, shown) {
  const { title, headline, chart, rows, remarks } = shown;
  const hasHead = rows.length > 0 || headline !== "";
  return el(
    "section",
    { class: hasHead ? "panel" : "", "aria-label": title },
    hasHead && el("div", "", el("b", "", `${title} `), el("span", "muted", headline)),
    chart.length > 0 && el("div", "chart", ...chart.map((bar) => column(store, tooltip, bar))),
    rows.length > 0 && el("div", "scrolls", table(store, shown)),
    ...remarks.map((remark) => el("div", "hint", ...prose(remark))),
  );
}

/**
 * Returns a button that goes to a line in Source.
 * @param {Store} store
 * @param {Place} place
 * @param {() => void} [onFollow]
 */
export function placeLink(store, place, onFollow) {
  const follow = () => {
    store.goTo(place);
    onFollow?.();
  };
  return button(place.label, place.code || place.file, follow, "link");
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
 * @param {Panel} shown
 */
function table(store, { meanings, rows, isLiteral }) {
  const hasPlaces = rows.some(({ place }) => place);
  const hasShares = rows.some(({ share }) => share !== null);
  const headings = Object.entries(meanings).map(([name, title], at, all) =>
    el("th", { title, class: at < all.length - 1 ? "figure" : "" }, name),
  );
  if (hasShares) headings.splice(-1, 0, el("th"));
  if (hasPlaces) headings.push(el("th", "", "line"), el("th"));
  const body = rows.map(({ numbers, text, place, share }) => {
    const { tones } = store.profile.data;
    const bar = share !== null && meter(tones, { device: share }, 1, () => percent(share, 1));
    const link = place?.line ? placeLink(store, place) : el("span", "link muted", place?.label);
    const element = el(
      "tr",
      place || !hasPlaces ? "" : "muted",
      ...numbers.map((number) => el("td", "figure", number)),
      hasShares && el("td", "", bar),
      el("td", { title: hasPlaces ? "" : text }, ...(isLiteral ? [text] : prose(text))),
      hasPlaces && el("td", "", link),
      hasPlaces && el("td", "", el("code", { title: place?.code }, place?.code)),
    );
    const mark = () => element.classList.toggle("marked", store.isPicked(place ?? undefined));
    store.listeners.add(mark);
    return element;
  });
  return el("table", "", el("tr", "", ...headings), ...body);
}
