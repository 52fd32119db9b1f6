// What the host was doing while a lane of a device was empty.

import { el } from "../dom.js";
import { firstAbove } from "../search.js";
import { duration, instant, percent } from "../units.js";

/** @import {Profile} from "../profile.js" */
/** @import {Scene} from "./scene.js" */

const LISTED = 3;
const MAX_BARS = 50_000;

/**
 * Returns the lines of a tooltip.
 * @param {Scene} scene
 * @param {Band} band
 * @param {number} time
 */
export function describeGap({ profile }, band, time) {
  const [start, end] = gapAround(profile, band, time);
  const when = `${duration(end - start)} from ${instant(start, (end - start) / 100)}`;
  const spent = [...hostTimes(profile, band, start, end)].sort((a, b) => b[1] - a[1]);
  const listed = spent.slice(0, LISTED).filter(([, length]) => length > (end - start) / 100);
  return [
    el("b", "", `Nothing on ${band.lane}`),
    when,
    listed.length > 0 && "Meanwhile, the host was in:",
    ...listed.map(([what, length]) => `${percent(length, end - start)} ${what}`),
  ];
}

/**
 * A gap ends at the lane's next bar, or where its kernels were no longer traced.
 * @param {Profile} profile
 * @param {Band} band
 * @param {number} time
 */
function gapAround(profile, band, time) {
  const unknown = profile.unknown(band);
  const next = firstAbove(unknown.end, time);
  let [start, end] = [unknown.end[next - 1] ?? 0, unknown.start[next] ?? profile.data.timeline.end];
  for (const { from, to } of profile.rows.filter((row) => row.band === band)) {
    const after = firstAbove(profile.bars.start, time, from, to);
    if (after < to) end = Math.min(end, profile.bars.start[after]);
    if (after > from) start = Math.max(start, Math.min(profile.ends[after - 1], time));
  }
  return [start, end];
}

/**
 * Shares a stretch among the outermost events of the thread that makes the calls.
 * @param {Profile} profile
 * @param {Band} device
 * @param {number} start
 * @param {number} end
 */
function hostTimes(profile, device, start, end) {
  const { bars, ends, data } = profile;
  /** @type {Map<string, number>} */
  const times = new Map();
  const row = profile.rows.find(({ band }) => band.kind === "events" && band.host === device.host);
  if (!row) return times;
  const first = firstAbove(ends, start, row.from, row.to);
  const last = firstAbove(bars.start, end, row.from, row.to);
  if (last - first > MAX_BARS) return times;
  let rest = end - start;
  for (let bar = first; bar < last; bar++) {
    const inside = Math.min(ends[bar], end) - Math.max(bars.start[bar], start);
    // Merged bars lie on each other, each with its own part of the block.
    const own = bars.merged[bar] ? 1 - bars.shared[bar] / (bars.length[bar] || 1) : 1;
    const site = bars.site[bar];
    const place = site < 0 ? undefined : profile.place(site);
    const what = site < 0 ? "a pause" : `${profile.kind(site)} ${profile.label(site)}`;
    const key = place ? `${what}, at ${place.label}` : what;
    times.set(key, (times.get(key) ?? 0) + inside * own);
    rest -= inside * own;
  }
  return times.set(data.isForeign ? "no recorded event" : "Python", rest);
}
