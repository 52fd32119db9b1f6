// The top of the report: the wall time, the findings, and the time split.

import { button, el, fill, prose } from "./dom.js";
import { meter, swatch } from "./meter.js";
import { duration, percent } from "./units.js";

/** @import {Store} from "./store.js" */

/** @param {Data} data */
export function headline({ title, counts }) {
  return el("header", "", el("b", "wall", title), el("span", "muted", counts.join(" · ")));
}

/** @param {Data} data */
export function split({ wall, causes, tones }) {
  if (!wall || !causes.length) return "";
  const parts = Object.fromEntries(causes.map(({ name, time }) => [name, time]));
  const legend = causes.map(({ name, time, meaning }) =>
    el(
      "span",
      { title: meaning, class: time ? "" : "muted" },
      swatch(tones[name]),
      `${name} ${duration(time)} `,
      time > 0 && el("span", "muted", percent(time, wall)),
    ),
  );
  return el("section", "split", meter(tones, parts, wall), el("div", "legend", ...legend));
}

/** @param {Store} store */
export function findings(store) {
  const { findings, otherFindings, verdict } = store.profile.data;
  return el(
    "section",
    { class: "findings", "aria-label": "Findings" },
    ...findings.map((each, index) => finding(store, each, index + 1)),
    otherFindings && el("p", "muted", ...prose(otherFindings)),
    verdict &&
      el(
        "p",
        `verdict ${verdict.isHealthy ? "healthy" : ""}`,
        el("b", "", `${verdict.title} `),
        ...prose(verdict.text),
      ),
  );
}

/**
 * The first finding starts open. Choosing one opens it and selects its line.
 * @param {Store} store
 * @param {Finding} finding
 * @param {number} rank
 */
function finding(store, { title, cause, fix, manual, worth, isWaste, places }, rank) {
  const [place, ...related] = places;
  const item = el("details", {
    class: `finding ${isWaste ? "waste" : ""}`,
    open: rank === 1 || undefined,
  });
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (/** @type {Element} */ (event.target).matches(".link")) return;
    const wasChosen = item.open && store.isPicked(place);
    if (item.open && !wasChosen) event.preventDefault();
    store.pick(wasChosen ? {} : { place });
  };
  store.listeners.add(() => item.classList.toggle("marked", store.isPicked(place)));
  return fill(
    item,
    el(
      "summary",
      { onclick },
      el("span", "title", `${rank}. `, ...prose(title)),
      el("span", "worth", worth),
      link(store, place),
    ),
    el(
      "div",
      "explanation",
      place.code && el("div", "", el("code", "", place.code)),
      cause && el("div", "", ...prose(cause)),
      fix && el("div", "", el("b", "", "Fix: "), ...prose(fix)),
      related.length > 0 && el("div", "muted", "See also", ...related.map((at) => link(store, at))),
      manual && manualEntry(manual),
    ),
  );
}

/**
 * The entry opens in place, since a report may be read with no network.
 * @param {NonNullable<Finding["manual"]>} entry
 */
function manualEntry({ address, text, example }) {
  const body = el(
    "div",
    { class: "manual", hidden: true },
    el("div", "", ...prose(text)),
    example && el("pre", "", example),
  );
  const onclick = () => body.toggleAttribute("hidden");
  return el("div", "", el("button", { class: "manual-link", onclick }, address), body);
}

/**
 * @param {Store} store
 * @param {Place} place
 */
function link(store, place) {
  return button(place.label, place.code || place.file, () => store.toggle({ place }), "link");
}
