// Keeps the keys that are pressed in a report from the notebook around it.

const SUPPRESS = "data-lm-suppress-shortcuts";
const EDITING_KEYS = "acvxyz";

/**
 * Jupyter cannot see into the shadow DOM, and takes keys on their way down to it, where `D D`
 * would delete the cell. So it is told to ignore all keys here, and gets a copy of its own few.
 * @param {ShadowRoot} shadow
 */
export function takeKeysFirst(shadow) {
  const { host } = shadow;
  host.setAttribute(SUPPRESS, "");
  shadow.addEventListener("keydown", (event) => {
    const isTheirs = isTheNotebooks(/** @type {KeyboardEvent} */ (event));
    const isJupyter = host.closest(".lm-Widget") !== null;
    if (isJupyter || !isTheirs) event.stopPropagation();
    if (!isJupyter || !isTheirs) return;
    host.removeAttribute(SUPPRESS);
    if (!host.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    host.setAttribute(SUPPRESS, "");
  });
}

/**
 * Esc, the keys that run a cell, and shortcuts such as Ctrl+S, but none that edits text.
 * @param {KeyboardEvent} event
 */
function isTheNotebooks({ key, shiftKey, ctrlKey, metaKey, altKey }) {
  if (key === "Escape" || (key === "Enter" && (shiftKey || altKey))) return true;
  return (ctrlKey || metaKey) && !(key.length === 1 && EDITING_KEYS.includes(key.toLowerCase()));
}

/**
 * Hands the keys back to the cell around the report.
 * @param {ShadowRoot} shadow
 */
export function leave({ activeElement, host }) {
  /** @type {HTMLElement | null} */ (activeElement)?.blur();
  /** @type {HTMLElement | null} */ (host.closest(".jp-Cell"))?.focus({ preventScroll: true });
}
