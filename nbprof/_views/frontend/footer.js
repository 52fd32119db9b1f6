// What is selected, and what the report does not show.

import { button, el, fill, prose } from "./dom.js";
import { FILTERS } from "./store.js";
import { duration, instant } from "./units.js";

/** @import {Store} from "./store.js" */

const IN_PYTHON =
  "In Python, this selection is the `.selection` of the widget or the profile, such as " +
  "`nbprof.last().selection`.";

/**
 * Returns the parts of the selection, each as a button that clears it.
 * @param {Store} store
 */
export function chips(store) {
  const element = el("span", "chips");
  /** @type {(text: string, cleared: Chosen) => HTMLElement} */
  const chip = (text, cleared) => {
    const clear = () => store.select({ ...store.selection, ...cleared });
    return button(el("span", "", text), "Clear this (Esc)", clear, "chip");
  };
  store.listeners.add((change) => {
    if (!change.range && !change.pick) return;
    const { range, hasLine, selection } = store;
    const [start, end] = range ?? [0, 0];
    const place = [selection.file?.split(/[\\/]/).at(-1) ?? "line", selection.line];
    const when = `${duration(end - start)} from ${instant(start, (end - start) / 100)}`;
    fill(
      element,
      range && chip(when, { start_ns: undefined, end_ns: undefined }),
      hasLine && chip(place.filter(Boolean).join(":"), { file: undefined, line: undefined }),
      selection.name !== undefined && chip(selection.name, { name: undefined }),
      ...FILTERS.filter((key) => selection[key] !== undefined).map((key) =>
        chip(selection[key] || `no ${key}`, { [key]: undefined }),
      ),
    );
  });
  return element;
}

/**
 * @param {Store} store
 * @param {boolean} withNotes
 * @param {boolean} isPage A saved page has as much as any report can show.
 */
export function footer(store, withNotes, isPage) {
  const status = el("div", { class: "left-out", role: "status" });
  let shown = "";
  const update = () => {
    const state = `${store.detail} ${store.kernel?.isLinked}`;
    if (state !== shown) fill(status, ...leftOut(store, isPage));
    shown = state;
  };
  store.listeners.add(update);
  update();
  const inPython = el("div", { hidden: true }, ...prose(IN_PYTHON));
  store.listeners.add(() => {
    inPython.hidden = !store.kernel?.isLinked || !Object.keys(store.selection).length;
  });
  const notes = withNotes ? store.profile.data.notes : [];
  return el("footer", "", inPython, ...notes.map((note) => el("div", "", ...prose(note))), status);
}

/**
 * @param {Store} store
 * @param {boolean} isPage
 */
function leftOut(store, isPage) {
  const { leftOut } = store.profile.data;
  if (!leftOut.length) return [];
  const what = `This shows less than was recorded: ${leftOut.join("; ")}. `;
  if (store.detail === "waiting" && store.kernel?.isLinked)
    return [what, "The rest will come when the kernel is free."];
  if (store.detail === "done" || isPage) return [what];
  if (!store.kernel) {
    const ways = '`nbprof.widgets.Report(p)` or `p.save("report.html")`';
    return [what, ...prose(`This output cannot reach the kernel. For all of it, use ${ways}.`)];
  }
  if (!store.detail && store.kernel.isLinked) {
    const fetch = () => void store.askForDetail();
    return [what, button("Load the rest", "Zooming in does this too", fetch, "link")];
  }
  return [what, ...prose('For all of it, run the cell again or use `p.save("report.html")`.')];
}
