// Draws the ruler and the lanes.

import { firstAbove } from "../search.js";
import { duration, instant } from "../units.js";
import { label } from "./describe.js";
import { paintHeading } from "./hosts.js";
import { ROW_PX, RULER_PX } from "./scene.js";
import { ACCENT } from "./surface.js";

/** @import {Scene, Lane} from "./scene.js" */
/** @import {Surface} from "./surface.js" */
/** @import {Viewport} from "./viewport.js" */

/** @typedef {{bar: number, call: number, kernels: number[]}} Focus A bar and its launch. */

const BAR_PX = ROW_PX - 1;
const TICK_SPACING_PX = 90;
const MAX_OUTLINES = 300;

/**
 * @param {Surface} surface
 * @param {Scene} scene
 * @param {Viewport} view
 * @param {{scroll: number, range?: [number, number], focus?: Focus}} state
 * @returns {number} The time that the ruler counts from.
 */
export function paint(surface, scene, view, { scroll, range, focus }) {
  const { pen, width, height } = surface;
  /** @type {(top: number, extent: number) => boolean} */
  const isInView = (top, extent) => top + extent > scroll + RULER_PX && top < scroll + height;
  const base = paintRuler(surface, view);
  pen.save();
  pen.beginPath();
  pen.rect(0, RULER_PX, width, height);
  pen.clip();
  pen.translate(0, -scroll);
  for (const lane of scene.lanes.filter(({ top, height }) => isInView(top, height))) {
    surface.tint(0.12, [0, lane.top, width, 1]);
    if (lane.counter) paintCounter(surface, view, lane, lane.counter, scene.profile.data.tones);
    if (lane.band?.kind === "kernels")
      paintUnknown(surface, scene.profile.unknown(lane.band), lane);
    if (lane.heads !== undefined && scene.open.has(lane.heads)) {
      paintHeading(surface, lane, scene.profile.data.timeline.hosts[lane.heads]);
    }
  }
  const rows = scene.rows.filter(({ top }) => isInView(top, ROW_PX));
  for (const { bar, left, right, isLit, row } of surface.bars(scene, rows, BAR_PX)) {
    const { top, band } = rows[row];
    const { length, merged } = scene.profile.bars;
    if (band.kind === "spans" && !length[bar]) {
      paintMark(surface, left, top);
    } else if (right - left > 24) {
      const ink = isLit && !merged[bar] ? scene.inks[scene.colour(bar)] : undefined;
      const y = top + BAR_PX / 2 + 0.5;
      surface.write(label(scene, bar), left + 3, y, right - left - 6, ink, isLit ? 1 : 0.5);
    }
  }
  if (focus) paintFocus(surface, scene, focus);
  pen.restore();
  if (range) paintRange(surface, range, true);
  return base;
}

/**
 * @param {Surface} surface
 * @param {Viewport} view
 */
function paintRuler(surface, view) {
  const least = Math.max((view.span * TICK_SPACING_PX) / surface.width, 1);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((multiple) => multiple * power >= least) ?? 10);
  // Far into a profile, whole times would be too long to read.
  const base = view.end / step > 5000 ? Math.floor(view.start / power / 1000) * power * 1000 : 0;
  for (let time = Math.ceil(view.start / step) * step; time <= view.end; time += step) {
    const x = Math.round(surface.x(time));
    const text = (base ? "+" : "") + instant(time - base, step, view.end - base);
    surface.tint(0.08, [x, 0, 1, surface.height]);
    if (x + 4 + surface.measure(text) < surface.width) {
      surface.write(text, x + 4, RULER_PX / 2, surface.width, undefined, 0.65);
    }
  }
  return base;
}

/**
 * @param {Surface} surface
 * @param {Columns<"start" | "end">} unknown
 * @param {Lane} lane
 */
function paintUnknown(surface, unknown, { top, height }) {
  for (const [left, right] of surface.hatch(unknown, top + 1, height - 1)) {
    const text = right - left > 220 ? "unknown: kernels not traced" : "unknown";
    const width = surface.measure(text);
    if (width + 12 > right - left) continue;
    const x = (left + right - width) / 2;
    surface.pen.clearRect(x - 3, top + height / 2 - 6, width + 6, 13);
    surface.write(text, x, top + height / 2 + 1, width, undefined, 0.6);
  }
}

/**
 * @param {Surface} surface
 * @param {number} x
 * @param {number} top
 */
function paintMark({ pen, theme }, x, top) {
  pen.fillStyle = theme.ink;
  pen.beginPath();
  pen.moveTo(x - 3.5, top);
  pen.lineTo(x + 4.5, top);
  pen.lineTo(x + 0.5, top + 7);
  pen.fill();
}

/** @type {WeakMap<Counter, [number, number]>} */
const boundsOf = new WeakMap();

/** @param {Counter} counter */
export function bounds(counter) {
  let [low, high] = boundsOf.get(counter) ?? [counter.isBytes ? 0 : Infinity, -Infinity];
  if (!boundsOf.has(counter)) {
    for (const value of counter.value) {
      if (Number.isFinite(value)) [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    boundsOf.set(counter, [low, high]);
  }
  return [low, high];
}

/**
 * Draws each pixel from the least to the greatest value that the counter had in it.
 * @param {Surface} surface
 * @param {Viewport} view
 * @param {Lane} lane
 * @param {Counter} counter
 * @param {Record<string, string>} tones
 */
function paintCounter({ pen, width }, view, { top, height }, counter, tones) {
  const [low, high] = bounds(counter);
  const { time, value } = counter;
  /** @type {(value: number) => number} */
  const y = (value) => top + 4 + (height - 8) * (high > low ? (high - value) / (high - low) : 0.5);
  const [line, area] = [new Path2D(), new Path2D()];
  let next = firstAbove(time, view.start);
  for (let x = 0; x < width; x++) {
    let least = next ? value[next - 1] : NaN;
    let most = least;
    for (const end = view.timeAt((x + 1) / width); time[next] <= end; next++) {
      const each = value[next];
      if (each < least || Number.isNaN(least)) least = each;
      if (each > most || Number.isNaN(most)) most = each;
    }
    if (Number.isNaN(least)) continue;
    const [upper, lower] = [most, least].map((each) => y(Math.min(Math.max(each, low), high)));
    line.rect(x, upper - 0.75, 1, lower - upper + 1.5);
    area.rect(x, lower, 1, top + height - lower);
  }
  pen.fillStyle = tones.transfer;
  pen.fill(line);
  pen.globalAlpha = 0.15;
  pen.fill(area);
  pen.globalAlpha = 1;
}

/**
 * Outlines the focused bar, and draws an arrow from its launch to the kernels.
 * @param {Surface} surface
 * @param {Scene} scene
 * @param {Focus} focus
 */
function paintFocus(surface, scene, { bar, call, kernels }) {
  const { pen } = surface;
  const { bars, ends } = scene.profile;
  if (!scene.rows.includes(scene.rowOf(kernels[0] ?? bar))) kernels = []; // Their host is closed.
  const box = (/** @type {number} */ of) => {
    const left = surface.x(bars.start[of]);
    return { left, width: Math.max(surface.x(ends[of]) - left, 1), top: scene.rowOf(of).top };
  };
  pen.strokeStyle = pen.fillStyle = surface.theme.ink;
  for (const each of new Set([
    bar,
    ...(call < 0 ? [] : [call]),
    ...kernels.slice(0, MAX_OUTLINES),
  ])) {
    const { left, width, top } = box(each);
    pen.lineWidth = each === bar ? 2 : 0.6;
    pen.strokeRect(left, top, width, BAR_PX);
  }
  // One arrow for each device, to the first kernel there.
  /** @type {Map<Band, number>} */
  const firsts = new Map();
  for (const kernel of kernels) {
    const { band } = scene.rowOf(kernel);
    const first = firsts.get(band);
    if (first === undefined || bars.start[kernel] < bars.start[first]) firsts.set(band, kernel);
  }
  pen.lineWidth = 1.25;
  for (const kernel of firsts.values()) {
    const [from, to] = [box(call), box(kernel)];
    const [x0, y0] = [from.left + Math.min(from.width / 2, 4), from.top + BAR_PX];
    const [x1, y1] = [to.left + Math.min(to.width / 2, 4), to.top - 5];
    pen.beginPath();
    pen.moveTo(x0, y0);
    pen.bezierCurveTo(x0, (y0 + y1) / 2 + 6, x1, (y0 + y1) / 2 - 6, x1, y1);
    pen.stroke();
    pen.fill(new Path2D(`M${x1 - 3.5} ${y1 - 1}h7l-3.5 7z`));
  }
}

/**
 * @param {Surface} surface
 * @param {[number, number]} range
 * @param {boolean} withLength
 */
export function paintRange(surface, [start, end], withLength) {
  const { width, height } = surface;
  const [left, right] = [surface.x(start), surface.x(end)];
  surface.tint(0.13, [left, 0, right - left, height], ACCENT);
  for (const x of [left, right - 1]) surface.tint(1, [Math.round(x), 0, 1, height], ACCENT);
  if (!withLength || right < 0 || left > width) return;
  const text = duration(end - start);
  const room = surface.measure(text) + 10;
  const middle = (Math.max(left, 0) + Math.min(right, width)) / 2;
  const x = Math.min(Math.max(middle - room / 2, 0), width - room);
  surface.tint(1, [x, 1, room, RULER_PX - 3], "#1967d2");
  surface.write(text, x + 5, RULER_PX / 2, room, "#fff");
}
