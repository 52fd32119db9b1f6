// The top of the report: the wall time, the findings, and the time split.

import { el, fill, prose } from "./dom.js";
import { meter, swatch } from "./meter.js";
import { placeLink } from "./panels.js";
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
  let chosen = -1; // Tells findings on one line apart. A line that is selected elsewhere has all.
  const mark = (/** @type {number} */ index) => {
    chosen = index;
    items.forEach((item, at) => {
      const isOnLine = store.isPicked(findings[at].places[0]);
      item.classList.toggle("marked", chosen < 0 ? isOnLine : at === chosen);
    });
  };
  const items = findings.map((each, at) =>
    finding(
      store,
      each,
      at + 1,
      () => chosen === at,
      (is) => mark(is ? at : -1),
    ),
  );
  store.listeners.add(({ pick }) => pick && mark(-1));
  return el(
    "section",
    { class: "findings", "aria-label": "Findings" },
    ...items,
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
 * @param {() => boolean} isChosen
 * @param {(is: boolean) => void} setChosen
 */
function finding(
  store,
  { title, cause, fix, manual, worth, isWaste, places },
  rank,
  isChosen,
  setChosen,
) {
  const [place, ...related] = places;
  const item = el("details", {
    class: `finding ${isWaste ? "waste" : ""}`,
    open: rank === 1 || undefined,
  });
  const onclick = (/** @type {MouseEvent} */ event) => {
    if (/** @type {Element} */ (event.target).matches(".link")) return;
    const wasChosen = item.open && isChosen();
    if (item.open && !wasChosen) event.preventDefault();
    store.pick(wasChosen ? {} : { place });
    setChosen(!wasChosen);
  };
  const link = (/** @type {Place} */ at) => placeLink(store, at, () => setChosen(true));
  return fill(
    item,
    el(
      "summary",
      { onclick },
      el("span", "title", `${rank}. `, ...prose(title)),
      el("span", "worth", worth),
      link(place),
    ),
    el(
      "div",
      "explanation",
      place.code && el("div", "", el("code", "", place.code)),
      cause && el("div", "", ...prose(cause)),
      fix && el("div", "", el("b", "", "Fix: "), ...prose(fix)),
      related.length > 0 && el("div", "muted", "See also", ...related.map(link)),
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
