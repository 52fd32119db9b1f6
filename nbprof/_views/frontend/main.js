// The two ways in: the script of an HTML output, and a widget.

import { el } from "./dom.js";
import { bytesOf, Kernel } from "./kernel.js";
import { mount } from "./report.js";
import { Store } from "./store.js";
import { fromBase64, unpack } from "./unpack.js";

/**
 * Draws over each copy of the output that _views/interactive.py marked with `key`.
 * @param {string} key
 */
export function start(key) {
  const marked = `[data-nbprof="${key}"]`;
  const own = document.currentScript?.closest(marked);
  for (const output of own ? [own] : document.querySelectorAll(marked)) {
    if (!("nbprofStarted" in output)) void takeOver(/** @type {HTMLElement} */ (output));
  }
}

/** @param {HTMLElement} output */
async function takeOver(output) {
  Object.assign(output, { nbprofStarted: true });
  const [fallback, data] = /** @type {HTMLCollectionOf<HTMLElement>} */ (output.children);
  const { view = "", link = "" } = output.dataset;
  const host = el("div");
  try {
    const kernel = link ? new Kernel(() => globalThis.nbprofLinks?.get(link)) : undefined;
    const store = new Store(await unpack(fromBase64(data.textContent ?? "")), kernel);
    output.append(host);
    mount(host, store, view);
    fallback.hidden = true;
    // A notebook takes outputs that are out of view off the page, where they hear nothing.
    for (const event of ["nbprof-link", "pointerenter", "focusin"]) {
      output.addEventListener(event, () => store.linkChanged());
    }
  } catch (error) {
    host.remove();
    output.append(failure(error));
  }
}

export const widget = {
  /** @param {{model: Model, el: HTMLElement}} context */
  async render({ model, el: parent }) {
    const host = parent.appendChild(el("div"));
    parent.classList.add("nbprof-widget");
    try {
      const kernel = new Kernel(() => model);
      const store = new Store(await unpack(bytesOf(model.get("_data"))), kernel);
      const follow = () => store.select(model.get("selection"), kernel);
      mount(host, store, model.get("_shows"));
      follow();
      model.on("change:selection", follow);
      return () => model.off("change:selection", follow);
    } catch (error) {
      host.replaceWith(failure(error));
    }
  },
};

/** @param {unknown} error */
function failure(error) {
  console.error(error);
  return el("div", { role: "alert" }, `nbprof could not draw its interactive report: ${error}`);
}
