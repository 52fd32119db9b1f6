// Lets a report have its keys before Jupyter does.

const SUPPRESS = "data-lm-suppress-shortcuts";

/**
 * Notebook 7 takes keys on their way down to the report, where `D D` would delete the cell. So
 * Jupyter is told to ignore all keys here, and gets a copy of each that the report lets pass.
 * @param {ShadowRoot} shadow
 */
export function takeKeysFirst(shadow) {
  const { host } = shadow;
  host.setAttribute(SUPPRESS, "");
  shadow.addEventListener("keydown", (event) => {
    if (!host.closest(".lm-Widget")) return;
    event.stopPropagation();
    host.removeAttribute(SUPPRESS);
    if (!host.dispatchEvent(new KeyboardEvent("keydown", event))) event.preventDefault();
    host.setAttribute(SUPPRESS, "");
  });
}
