// Adds up what Python worked out for each site and each bar.

import { firstAbove } from "./search.js";
import { duration, grouped } from "./units.js";

/** @import {Profile} from "./profile.js" */

/**
 * @typedef {object} Totals The amounts of each site, in the whole profile or in a range of it.
 * @property {Amounts} amounts
 * @property {number} time The length of the profile or of the range.
 * @property {boolean} isRange Waits stay where the thread stood, and Python time is missing.
 * @property {boolean} isRough The range cuts through bars whose inside is not known.
 * @property {boolean} lacksKernels Kernels were not traced in all of the range.
 */

const NOTICEABLE_SHARE = 0.01;
const ESTIMATED_SHARE = 0.1;
const HOST_CAUSES = /** @type {const} */ (["python", "compile", "dispatch", "transfer"]);

/**
 * @param {Profile} profile
 * @returns {Totals}
 */
export function wholeTotals({ data }) {
  const flags = { isRange: false, isRough: false, lacksKernels: false };
  return { amounts: data.sites, time: data.wall, ...flags };
}

/**
 * @param {Profile} profile
 * @param {number} start
 * @param {number} end
 * @returns {Totals}
 */
export function rangeTotals(profile, start, end) {
  const { bars, ends, sites, data } = profile;
  const column = () => new Float64Array(profile.siteCount);
  const [python, compile, dispatch, transfer, waited, unsplit] = Array.from({ length: 6 }, column);
  const [inferred, host, device, count, bytes, scaled, unseen] = Array.from({ length: 7 }, column);
  /** @type {Record<string, Float64Array>} */
  const causes = { python, compile, dispatch, transfer, sync: transfer, wait: waited };
  const causeOfTone = Object.keys(data.tones).map((tone) => causes[tone]);
  const event = data.roles.indexOf("event");
  let doubtful = 0;
  for (const { band, from, to } of profile.rows) {
    if (band.kind === "steps" || band.kind === "running") continue;
    const times = band.kind === "kernels" ? device : host;
    const weight = data.timeline.hosts[band.host]?.weight ?? 1;
    const last = firstAbove(bars.start, end - 0.5, from, to);
    for (let i = firstAbove(ends, start - 0.5, from, to); i < last; i++) {
      const site = bars.site[i];
      const length = bars.length[i];
      const inside = Math.min(ends[i], end) - Math.max(bars.start[i], start);
      if (site < 0 || (length && !inside)) continue;
      const share = length ? inside / length : 1;
      const own = (length - bars.shared[i]) * weight;
      if (share < 1) doubtful += Math.min(own, bars.shared[i], inside, length - inside);
      times[site] += own * share;
      const cause = causeOfTone[bars.tone[i]];
      if (!data.isForeign && cause && band.track === 0) cause[site] += own * share;
      if (data.isForeign && band.kind !== "spans") {
        (times === host ? unsplit : waited)[site] += own * share;
      }
      if (bars.role[i] !== event) continue;
      count[site] += (bars.merged[i] ? bars.count[i] * share : 1) * weight;
      bytes[site] += Math.max(bars.value[i], 0) * (bars.merged[i] ? share : 1) * weight;
    }
  }
  const lacksKernels = (data.timeline.hosts.length ? data.timeline.hosts : [data.timeline]).some(
    ({ unknown }) => unknownTime(unknown, start, end) > NOTICEABLE_SHARE * (end - start),
  );
  for (let site = 0; site < profile.siteCount; site++) {
    count[site] = Math.round(count[site] * 1e6) / 1e6; // Three thirds of a call are a whole one.
    device[site] *= data.timeline.laneShares[site] ?? 1;
    if (sites.nested[site] && sites.launcher[site] >= 0) host[sites.launcher[site]] += host[site];
    const launches = profile.kind(site) === "op" && count[site] > 0;
    unseen[site] = +(launches && (lacksKernels || sites.unseen[site] > 0));
  }
  const amounts = { python, compile, dispatch, transfer, waited, unsplit, inferred, host, device };
  return {
    amounts: { ...amounts, count, bytes, scaled, unseen },
    time: end - start,
    isRange: true,
    isRough: doubtful > NOTICEABLE_SHARE * (end - start),
    lacksKernels,
  };
}

/**
 * @param {Columns<"start" | "end">} unknown
 * @param {number} start
 * @param {number} end
 */
function unknownTime(unknown, start, end) {
  let time = 0;
  for (let i = 0; i < unknown.start.length; i++) {
    time += Math.max(Math.min(unknown.end[i], end) - Math.max(unknown.start[i], start), 0);
  }
  return time;
}

/** @typedef {"cost" | "host" | "device" | "calls" | "count"} Measure */

/** The amounts of some sites together. */
export class Sum {
  /** The cost by cause, each under the name of its colour. */
  parts = { python: 0, compile: 0, dispatch: 0, transfer: 0, host: 0, wait: 0, device: 0 };
  cost = 0;
  host = 0;
  device = 0;
  calls = 0;
  count = 0;
  bytes = 0;
  #inferred = 0;
  #scaled = false;
  #unseen = false;
  #uncounted = false;
  #kernels = false;
  #totals;

  /**
   * @param {Profile} profile
   * @param {Totals} totals
   * @param {number[]} sites
   */
  constructor(profile, totals, sites) {
    const { amounts } = (this.#totals = totals);
    let nested = 0;
    for (const site of sites) {
      for (const cause of HOST_CAUSES) this.parts[cause] += amounts[cause][site];
      this.parts.host += amounts.unsplit[site];
      const stood = totals.isRange && !profile.data.isForeign;
      this.parts[stood ? "wait" : "device"] += amounts.waited[site];
      if (profile.sites.nested[site]) nested += amounts.host[site];
      else this.host += amounts.host[site];
      const kind = profile.kind(site);
      this.device += amounts.device[site];
      this.calls += kind === "op" ? amounts.count[site] : 0;
      this.count += Math.max(amounts.count[site], 0);
      this.bytes += amounts.bytes[site];
      this.#inferred += amounts.inferred[site];
      this.#scaled ||= amounts.scaled[site] > 0;
      this.#unseen ||= amounts.unseen[site] > 0;
      this.#uncounted ||= amounts.count[site] < 0;
      this.#kernels ||= kind === "kernel";
    }
    // A span's time lies within that of other sites, so it counts only among its like.
    this.host ||= nested;
    this.cost = Object.values(this.parts).reduce((sum, part) => sum + part);
    this.#unseen ||= this.calls > 0 && !profile.data.hasKernels;
  }

  get isEmpty() {
    return !(this.cost || this.host || this.device || this.count || this.#uncounted);
  }

  get mainCause() {
    return Object.entries(this.parts).reduce((best, part) => (part[1] > best[1] ? part : best))[0];
  }

  /**
   * Returns a measure as text: ~ if estimated, ≥ if partly seen, and nothing for 0.
   * @param {Measure} measure
   */
  text(measure) {
    const { isRough, lacksKernels } = this.#totals;
    const value = this[measure];
    const ofKernels = measure === "device" || (measure === "count" && this.#kernels);
    const isUnknown = measure === "device" ? this.#unseen : measure === "count" && this.#uncounted;
    if (!value) return isUnknown ? "unknown" : "";
    const isCount = measure === "calls" || measure === "count";
    const inferred = this.#inferred + (this.#scaled ? this.parts.device : 0);
    const isEstimate =
      (isCount ? !Number.isInteger(value) : isRough) ||
      (measure === "cost" && inferred > ESTIMATED_SHARE * value) ||
      (ofKernels && (this.#scaled || isUnknown));
    const sign = ofKernels && lacksKernels ? "≥" : isEstimate ? "~" : "";
    return sign + (isCount ? grouped(value) : duration(value));
  }
}
