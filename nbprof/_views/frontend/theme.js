// Follows the page's colours, in any front end, without watching anything outside the report.

import { el } from "./dom.js";

export class Theme {
  ink = "#000";
  font = "sans-serif";
  /** @type {Set<() => void>} */
  listeners = new Set();
  #root;

  /** @param {HTMLElement} root */
  constructor(root) {
    this.#root = root;
    // The text colour is inherited, so a transition on it tells when the theme changes.
    // JupyterLab hides its page for a moment then, which cancels the transition.
    const read = () => this.#read();
    root.append(el("span", { class: "sentinel", ontransitionend: read, ontransitioncancel: read }));
    // Out of view there may be no transitions.
    new IntersectionObserver(read).observe(root);
    read();
  }

  #read() {
    const root = this.#root;
    if (!root.isConnected) return;
    const { color, fontFamily } = getComputedStyle(root);
    const isDark = brightness(channels(color)) > 0.5;
    this.ink = color;
    this.font = fontFamily;
    root.classList.toggle("dark", isDark);
    root.style.setProperty("--paper", paperBehind(root) ?? (isDark ? "#111" : "#fff"));
    for (const listener of this.listeners) listener();
  }
}

/** @param {Element} root */
function paperBehind(root) {
  /** @type {Element | null} */
  let at = /** @type {ShadowRoot} */ (root.getRootNode()).host;
  for (; at; at = at.parentElement) {
    const colour = getComputedStyle(at).backgroundColor;
    if (colour.startsWith("rgb(")) return colour;
  }
  return undefined;
}

/**
 * Returns the red, green and blue of "#rrggbb" or "rgb(…)".
 * @param {string} colour
 */
export function channels(colour) {
  if (colour[0] === "#") return [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
  return (colour.match(/[\d.]+/g) ?? []).slice(0, 3).map(Number);
}

/** @param {number[]} channels */
export function brightness([red, green, blue]) {
  return (0.299 * red + 0.587 * green + 0.114 * blue) / 255;
}

/**
 * Returns the colour for text on a background.
 * @param {number[]} background
 */
export function inkOn(background) {
  return brightness(background) > 0.5 ? "#111" : "#fff";
}
