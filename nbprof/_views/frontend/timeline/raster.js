// Turns a row of bars into a row of pixels, at a cost that grows with the pixels, not the bars.

import { firstAbove } from "../search.js";

/** @import {Scene} from "./scene.js" */
/** @import {Row} from "../profile.js" */

const DIM = (0x38 << 24) | 0x909090;
const FAINTEST = 0.4; // However little of a pixel is busy, it shows.

/**
 * @param {Scene} scene
 * @param {Row} row
 * @param {Int32Array} line The pixels to fill.
 * @param {number} origin The time at the left edge.
 * @param {number} step The time that a pixel stands for.
 * @param {(bar: number, left: number, right: number, isLit: boolean) => void} [onSingle] Hears of
 *   each bar, or block of merged bars, that has pixels of its own.
 */
export function rasterise(scene, { from, to }, line, origin, step, onSingle) {
  const { profile, busyBefore, litBefore, pixels } = scene;
  const { start, length, merged } = profile.bars;
  const last = firstAbove(start, origin + step * line.length, from, to);
  let i = firstAbove(profile.ends, origin - 0.5, from, to);
  while (i < last) {
    const x = (start[i] - origin) / step;
    const isWide = length[i] >= step;
    const left = Math.max(isWide ? Math.round(x) : Math.floor(x), 0);
    let next = i + 1;
    if (!isWide) {
      next = firstAbove(start, origin + (left + 1) * step, next, last);
      while (length[next - 1] >= step) next--;
    } else if (merged[i]) {
      next = firstAbove(start, start[i], next, last);
    }
    const busy = busyBefore[next] - busyBefore[i];
    const isLit = !litBefore || litBefore[next] > litBefore[i];
    // Of several bars, one that is highlighted gives the colour, or else the one mid-way.
    let shown = i;
    if (litBefore && isLit) shown = firstAbove(litBefore, litBefore[i], i, next + 1) - 1;
    else if (!isWide) shown = firstAbove(busyBefore, busyBefore[i] + busy / 2, i + 1, next) - 1;
    const filled = litBefore ? 1 : Math.min(busy / (isWide ? length[i] : step), 1);
    const opacity = Math.round(255 * (FAINTEST + (1 - FAINTEST) * filled));
    const pixel = isLit ? (opacity << 24) | pixels[scene.colour(shown)] : DIM;
    let right = left + 1;
    if (isWide) {
      const edge = Math.round(x + length[i] / step);
      right = Math.min(edge - left > 3 ? edge - 1 : edge, line.length);
      line.fill(pixel, left, Math.max(right, 0));
      // Stripes say that the times inside are not known.
      if (merged[i]) for (let gap = left + 3; gap < right; gap += 4) line[gap] = 0;
    } else if (pixel !== DIM || !line[left]) {
      line[left] = pixel;
    }
    if (isWide || next === i + 1) onSingle?.(shown, left, right, isLit);
    i = next;
  }
}
