// Where each row of the timeline is, and what each bar looks like.

import { firstAbove } from "../search.js";
import { channels, inkOn } from "../theme.js";
import { openAtFirst, showsWhenClosed } from "./hosts.js";

/** @import {Profile, Row} from "../profile.js" */

/** @typedef {Row & {top: number}} PlacedRow */
/**
 * @typedef {object} Lane
 * @property {string} name
 * @property {number} top
 * @property {number} height
 * @property {Band} [band]
 * @property {Counter} [counter]
 * @property {number} [heads] The host whose first lane it is.
 */

export const RULER_PX = 18;
export const ROW_PX = 16;
const COUNTER_PX = 30;
const PADDING_PX = 2;
const SHADES = [0, 0.16, -0.12]; // Towards white or black, so that neighbours differ.

export class Scene {
  /** @type {Lane[]} */
  lanes = [];
  /** @type {PlacedRow[]} */
  rows = [];
  /** @type {PlacedRow[]} With the hidden rows of closed hosts, which lie on their first lane. */
  allRows = [];
  height = RULER_PX;
  /** @type {Int32Array | undefined} How many highlighted bars come before each. */
  litBefore;
  /** How many events are highlighted. */
  litEvents = 0;

  /**
   * @param {Profile} profile
   * @param {Set<number>} open The hosts that show all their lanes.
   */
  constructor(profile, open = openAtFirst(profile.data)) {
    const { bars, data } = (this.profile = profile);
    this.open = open;
    this.placeLanes();
    const colours = Object.values(data.tones).flatMap((tone) =>
      SHADES.map((shade) =>
        channels(tone).map((c) => Math.round(c + Math.abs(shade) * ((shade > 0 ? 255 : 0) - c))),
      ),
    );
    /** As ImageData holds them, less the opacity. */
    this.pixels = Int32Array.from(
      colours,
      ([red, green, blue]) => red | (green << 8) | (blue << 16),
    );
    this.inks = colours.map(inkOn);
    this.shadeOfSite = Uint8Array.from(profile.sites.name, (name, site) =>
      ["op", "kernel", "span"].includes(profile.kind(site)) ? name % SHADES.length : 0,
    );
    this.eventRole = data.roles.indexOf("event");
    /** The time that the bars before each one fill. */
    this.busyBefore = new Float64Array(bars.start.length + 1);
    for (let i = 0; i < bars.start.length; i++) {
      const busy = bars.length[i] - (bars.merged[i] ? bars.shared[i] : 0);
      this.busyBefore[i + 1] = this.busyBefore[i] + busy;
    }
  }

  /**
   * Returns an index into `pixels` and `inks`.
   * @param {number} bar
   */
  colour(bar) {
    const { tone, role, site } = this.profile.bars;
    const shade = role[bar] === this.eventRole ? this.shadeOfSite[site[bar]] : 0;
    return tone[bar] * SHADES.length + shade;
  }

  /** @param {Uint8Array | undefined} sites Which to highlight. The rest are dimmed. */
  light(sites) {
    const { site, role, count } = this.profile.bars;
    const before = (this.litBefore = sites && new Int32Array(site.length + 1));
    this.litEvents = 0;
    if (!sites || !before) return;
    for (let i = 0; i < site.length; i++) {
      const isLit = site[i] < 0 ? 0 : sites[site[i]];
      before[i + 1] = before[i] + isLit;
      if (isLit && role[i] === this.eventRole) this.litEvents += count[i];
    }
  }

  /** @param {number} bar */
  rowOf(bar) {
    return /** @type {PlacedRow} */ (this.allRows.find(({ to }) => bar < to));
  }

  /**
   * Returns the bar of a row that is nearest to `time`, or -1 if none is within `reach`.
   * @param {Row} row
   * @param {number} time
   * @param {number} reach
   */
  nearest({ from, to }, time, reach) {
    const { ends, bars } = this.profile;
    const next = firstAbove(ends, time, from, to);
    const ahead = next < to ? Math.max(bars.start[next] - time, 0) : Infinity;
    const behind = next > from ? time - ends[next - 1] : Infinity;
    if (from === to || Math.min(ahead, behind) > reach) return -1;
    return this.block(ahead <= behind ? next : next - 1)[0];
  }

  /**
   * Returns the first bar that is merged with `bar`, and the one after the last.
   * @param {number} bar
   */
  block(bar) {
    const { start, merged } = this.profile.bars;
    if (!merged[bar]) return [bar, bar + 1];
    const { from, to } = this.rowOf(bar);
    return [firstAbove(start, start[bar] - 0.5, from, to), firstAbove(start, start[bar], bar, to)];
  }

  /**
   * Returns the highlighted event that follows `bar` in time, or precedes it, or -1.
   * @param {number} time
   * @param {number} bar Tells bars that start together apart; -1 if there is none.
   * @param {1 | -1} direction
   */
  nextLit(time, bar, direction) {
    const { start, role } = this.profile.bars;
    const before = this.litBefore ?? [];
    /** @type {(a: number, time: number, b: number) => number} */
    const order = (a, time, b) => direction * (start[a] - time || a - b);
    let best = -1;
    for (let i = 0; i < start.length; i++) {
      if (before[i + 1] === before[i] || role[i] !== this.eventRole) continue;
      if (order(i, time, bar) > 0 && (best < 0 || order(i, start[best], best) < 0)) best = i;
    }
    return best;
  }

  /**
   * Returns the kernels that a call launched.
   * @param {number} bar
   */
  launchedBy(bar) {
    const { launcher } = this.profile.bars;
    const kernels = [];
    const { host } = this.rowOf(bar).band;
    for (const { band, from, to } of this.allRows) {
      if (band.kind !== "kernels" || band.host !== host) continue;
      for (let i = from; i < to; i++) if (launcher[i] === bar) kernels.push(i);
    }
    return kernels;
  }

  placeLanes() {
    [this.lanes, this.rows, this.allRows, this.height] = [[], [], [], RULER_PX];
    for (const row of this.profile.rows) {
      const { band } = row;
      const isClosed = band.host >= 0 && !this.open.has(band.host);
      if (band.host !== (this.allRows.at(-1)?.band.host ?? -1)) {
        const height = 2 * PADDING_PX + (isClosed ? 0 : ROW_PX);
        this.lanes.push({ name: "", top: this.height, height, heads: band.host });
        this.height += height;
      }
      let lane = this.lanes[this.lanes.length - 1];
      if (!isClosed && (lane?.band?.lane !== band.lane || lane.band.track !== band.track)) {
        lane = { name: band.lane, top: this.height, height: 2 * PADDING_PX, band };
        this.lanes.push(lane);
      }
      const isHidden = isClosed && !showsWhenClosed(band);
      const placed = { ...row, top: lane.top + (isHidden ? PADDING_PX : lane.height - PADDING_PX) };
      this.allRows.push(placed);
      if (isHidden) continue;
      this.rows.push(placed);
      lane.height += ROW_PX;
      this.height = lane.top + lane.height;
    }
    for (const counter of this.profile.data.timeline.counters) {
      this.lanes.push({ name: counter.name, top: this.height, height: COUNTER_PX, counter });
      this.height += COUNTER_PX;
    }
  }
}
