// Shows one view at a time, and brings a view up to date only when it is shown.

import { consume, el, fill, oncePerFrame } from "./dom.js";
import { includeMenu } from "./include.js";

/** @import {Store, Change} from "./store.js" */

/**
 * @typedef {object} View
 * @property {HTMLElement} element
 * @property {HTMLElement[]} controls
 * @property {(change: Change) => void} update
 * @property {string} [rangeHint] What a selected range means here, if not the events in it.
 */

const SLOW_MS = 12;
const REST_MS = 80;
const EVENTS_ONLY =
  "Events in the range only: waits stay on the line that waited, and Python between events is left out.";
// The lines of the other views are worked out in Python, so including a package leaves them.
const BY_SITE = ["Source", "Branches", "Flame", "Ops", "Kernels", "Layers"];

/**
 * @param {Store} store
 * @param {Record<string, View>} views
 * @param {HTMLElement} aside Goes in the bar.
 */
export function tabs(store, views, aside) {
  const names = Object.keys(views);
  const controls = el("span", "controls");
  const include = includeMenu(store);
  const panel = el("div", { role: "tabpanel" });
  const hint = el("div", { class: "hint", hidden: true });
  let current = names[0];
  /** @type {Change} */
  let pending = {};

  const update = (/** @type {Change} */ change) => {
    fill(hint, views[current].rangeHint ?? EVENTS_ONLY).hidden = !store.range;
    try {
      views[current].update(change);
    } catch (error) {
      console.error(error);
      fill(panel, el("div", { class: "nothing", role: "alert" }, `This view failed: ${error}`));
    }
  };
  const show = (/** @type {string} */ name) => {
    current = name;
    buttons.forEach((tab, at) => {
      tab.ariaSelected = `${names[at] === name}`;
      tab.tabIndex = names[at] === name ? 0 : -1;
    });
    fill(controls, ...views[name].controls);
    if (include) include.hidden = !BY_SITE.includes(name);
    fill(panel, views[name].element);
    update({ pick: store.matches !== undefined });
  };
  const onkeydown = (/** @type {KeyboardEvent} */ event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step) return;
    consume(event);
    const at = (names.indexOf(current) + step + names.length) % names.length;
    show(names[at]);
    buttons[at].focus();
  };
  const buttons = names.map((name) =>
    el("button", { type: "button", role: "tab", onclick: () => show(name), onkeydown }, name),
  );
  let [timer, tookMs] = [0, 0];
  const flush = () => {
    const began = performance.now();
    update(pending);
    [pending, tookMs] = [{}, performance.now() - began];
  };
  const flushInFrame = oncePerFrame(flush);
  store.listeners.add(({ data, range, pick, origin, source }) => {
    if (source && "Source" in views) {
      show("Source");
      element.scrollIntoView({ block: "nearest" });
      // The arrows then go on from the line.
      /** @type {HTMLElement} */ (panel.querySelector(".grid")).focus({ preventScroll: true });
    }
    if (pick) pending = { ...pending, pick, origin };
    // Adding up a million events takes several frames, so it waits until a drag rests.
    if (range && tookMs > SLOW_MS) {
      clearTimeout(timer);
      timer = setTimeout(flush, REST_MS);
    } else if (data || range || pick) flushInFrame();
  });
  show(current);
  const list = el("span", { role: "tablist" }, ...buttons);
  const bar = el("div", "toolbar", list, aside, controls, include);
  const element = el("section", { class: "views", tabindex: -1 }, bar, panel, hint);
  return { element, refresh: () => update({}) };
}
