const SLOP_PX = 3;

/**
 * @typedef {object} Drag
 * @property {(share: number, event: PointerEvent) => void} move
 * @property {(event: PointerEvent) => void} [click] For a press that did not move.
 */

/**
 * @param {HTMLElement} element
 * @param {{clientX: number}} pointer
 * @returns {number} How far across `element` the pointer is, from 0 to 1 inside it.
 */
export function shareAt(element, { clientX }) {
  const { left, width } = element.getBoundingClientRect();
  return (clientX - left) / width;
}

/**
 * Calls `begin` at each press on `element`, and then what it returns.
 * @param {HTMLElement} element
 * @param {(share: number, event: PointerEvent) => Drag} begin
 */
export function onDrag(element, begin) {
  element.addEventListener("pointerdown", (down) => {
    if (down.button !== 0 || !down.isPrimary) return;
    const drag = begin(shareAt(element, down), down);
    const ended = new AbortController();
    const until = { signal: ended.signal };
    let hasMoved = false;
    const move = (/** @type {PointerEvent} */ event) => {
      hasMoved ||= Math.hypot(event.x - down.x, event.y - down.y) > SLOP_PX;
      if (hasMoved) drag.move(shareAt(element, event), event);
    };
    element.setPointerCapture(down.pointerId);
    element.addEventListener("pointermove", move, until);
    element.addEventListener("pointerup", (event) => hasMoved || drag.click?.(event), until);
    element.addEventListener("lostpointercapture", () => ended.abort(), until);
  });
  // With Shift, the notebook would select cells and the browser text.
  element.addEventListener("mousedown", (event) => event.shiftKey && event.preventDefault());
}
