// Zooming and panning by wheel and by WASD, only when the reader means the timeline.

import { consume, isShortcut } from "../dom.js";
import { shareAt } from "./drag.js";

/** @import {Viewport} from "./viewport.js" */

const TAP_MS = 60; // What a key does at once, so that a tap counts.
const LINE_PX = 16;

/**
 * By key code, so that they lie under the same fingers on any layout. Each has a time in ms.
 * @type {Record<string, (view: Viewport, ms: number, share: number) => void>}
 */
const MOVES = {
  KeyW: (view, ms, share) => view.zoom(Math.exp(-ms / 250), share),
  KeyS: (view, ms, share) => view.zoom(Math.exp(ms / 250), share),
  KeyA: (view, ms) => view.pan(-ms / 900),
  KeyD: (view, ms) => view.pan(ms / 900),
};

/**
 * @param {HTMLElement} frame What has the focus while the timeline is in use.
 * @param {HTMLElement} canvas
 * @param {Viewport} view
 * @param {() => number} restingShare Where to zoom while the pointer is elsewhere.
 */
export function steer(frame, canvas, view, restingShare) {
  /** @type {number | undefined} */
  let pointer;
  canvas.addEventListener("pointermove", (event) => (pointer = shareAt(canvas, event)));
  canvas.addEventListener("pointerleave", () => (pointer = undefined));

  const onWheel = (/** @type {WheelEvent} */ event) => {
    const scale = event.deltaMode ? LINE_PX : 1;
    const [dx, dy] = [event.deltaX * scale, event.deltaY * scale];
    const isPinch = event.ctrlKey || event.metaKey;
    if (!isPinch && (event.shiftKey || Math.abs(dx) > Math.abs(dy))) {
      if (view.isWhole) return;
      view.pan((dx || dy) / canvas.clientWidth);
    } else if (isPinch || (frame.matches(":focus") && !(view.isWhole && dy > 0))) {
      // A pinch comes in far smaller steps than a wheel's notches.
      const power = isPinch && Math.abs(dy) < 40 ? dy / 100 : dy / 300;
      view.zoom(Math.exp(Math.min(Math.max(power, -1), 1)), shareAt(canvas, event));
    } else {
      return;
    }
    consume(event);
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });

  /** @type {Map<string, number>} The keys that are down, and until when each has had its effect. */
  const held = new Map();
  let isGliding = false;
  const glide = () => {
    const now = performance.now();
    for (const [code, until] of held) {
      if (now <= until) continue;
      MOVES[code](view, Math.min(now - until, 100), pointer ?? restingShare());
      held.set(code, now);
    }
    isGliding = held.size > 0;
    if (isGliding) requestAnimationFrame(glide);
  };
  frame.addEventListener("keydown", (event) => {
    if (isShortcut(event)) return held.clear();
    if (!(event.code in MOVES)) return;
    consume(event);
    if (held.has(event.code)) return;
    held.set(event.code, performance.now() + TAP_MS);
    MOVES[event.code](view, TAP_MS, pointer ?? restingShare());
    if (!isGliding) glide();
  });
  frame.addEventListener("keyup", (event) => held.delete(event.code));
  frame.addEventListener("blur", () => held.clear());
}
