// Follows the page's colours, in any front end, without watching anything outside the report.

import { el } from "./dom.js";

const PIXEL = el("canvas", { width: 1, height: 1 });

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
    const isDark = brightness(painted(color)) > 0.5;
    this.ink = color;
    this.font = fontFamily;
    root.classList.toggle("dark", isDark);
    const usual = `var(--colab-primary-surface-color, ${isDark ? "#111" : "#fff"})`;
    root.style.setProperty("--paper", paperBehind(root) ?? usual);
    for (const listener of this.listeners) listener();
  }
}

/** @param {Element} root */
function paperBehind(root) {
  for (let at = around(root); at; at = around(at)) {
    const [red, green, blue, opacity] = painted(getComputedStyle(at).backgroundColor);
    if (opacity === 255) return `rgb(${red}, ${green}, ${blue})`;
  }
  return undefined;
}

/**
 * Returns the parent, also across a shadow root or a frame of the same origin.
 * @param {Element} element
 */
function around(element) {
  const { host } = /** @type {ShadowRoot} */ (element.getRootNode());
  return element.parentElement ?? host ?? element.ownerDocument.defaultView?.frameElement;
}

/**
 * Returns the red, green, blue and opacity of a colour in any notation, such as `oklch(…)`.
 * @param {string} colour
 */
function painted(colour) {
  const pen = /** @type {CanvasRenderingContext2D} */ (
    PIXEL.getContext("2d", { willReadFrequently: true })
  );
  pen.clearRect(0, 0, 1, 1);
  pen.fillStyle = colour;
  pen.fillRect(0, 0, 1, 1);
  return [...pen.getImageData(0, 0, 1, 1).data];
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
