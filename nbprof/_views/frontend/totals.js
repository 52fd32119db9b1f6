// Adds up what Python worked out for each site.

import { duration, grouped, size } from "./units.js";

/** @import {Profile} from "./profile.js" */

/**
 * @typedef {object} Totals The amounts of each site, in the whole profile or in a range of it.
 * @property {Amounts} amounts
 * @property {number} time The length of the profile or of the range.
 * @property {boolean} isRange Waits stay where the thread stood, and Python time is missing.
 * @property {boolean} isRough The range cuts through bars whose inside is not known.
 * @property {boolean} lacksKernels Kernels were not traced in all of the range.
 */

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

/** @typedef {"cost" | "host" | "device" | "calls" | "count"} Measure */

/**
 * Tells whether a site holds only the time that its stack spent being traced.
 * @param {Data["sites"]} sites
 * @param {number} site
 */
export const isTraced = (sites, site) => sites.compile[site] > 0 && !sites.host[site];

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
  #rough = 0;
  #unseen = false;
  #uncounted = false;
  #extrapolated = false;
  #kernels = false;
  #totals;

  /**
   * @param {Profile} profile
   * @param {Totals} totals
   * @param {number[]} sites
   * @param {boolean} isByLine They were chosen by their lines, which may be estimated.
   * @param {boolean} isInLibrary They were chosen by a library's frame, whose tracing is sampled.
   */
  constructor(profile, totals, sites, isByLine, isInLibrary = false) {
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
      this.count += amounts.count[site];
      this.bytes += amounts.bytes[site];
      const shared = isByLine ? profile.sites.shared[site] : 0;
      const isSampled = isInLibrary && isTraced(profile.sites, site);
      this.#inferred += amounts[isSampled ? "compile" : "inferred"][site];
      this.#inferred += shared * amounts.waited[site];
      this.#rough += amounts.rough[site] + shared * amounts.device[site];
      this.#unseen ||= amounts.unseen[site] > 0;
      this.#uncounted ||= amounts.uncounted[site] > 0;
      this.#extrapolated ||= amounts.extrapolated[site] > 0;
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
   * Returns a measure as text: ~ if estimated, ≥ if only a part is known, and nothing for 0.
   * @param {Measure | "bytes"} measure
   */
  text(measure) {
    const { isRough, lacksKernels } = this.#totals;
    const value = this[measure];
    const isAmount = measure === "count" || measure === "bytes";
    const lacksSome = isAmount ? this.#uncounted : measure === "device" && this.#unseen;
    if (!value) return lacksSome ? "unknown" : "";
    const isEstimate = {
      cost: isRough || this.#inferred > ESTIMATED_SHARE * value,
      host: isRough,
      device: lacksSome || this.#rough > ESTIMATED_SHARE * value,
      calls: !Number.isInteger(value),
      count: !Number.isInteger(value) || this.#extrapolated,
      bytes: this.#extrapolated,
    }[measure];
    const ofKernels = measure === "device" || (isAmount && this.#kernels);
    const isLeast = (ofKernels && lacksKernels) || (isAmount && lacksSome);
    const show = measure === "bytes" ? size : isAmount || measure === "calls" ? grouped : duration;
    return (isLeast ? "≥" : isEstimate ? "~" : "") + show(value);
  }
}

/**
 * Returns the shortest, the mean and the longest of the events of one kind. Unknown ones are NaN.
 * @param {Profile} profile
 * @param {Totals} totals
 * @param {number[]} sites With those that sent their arguments.
 * @param {string} kind
 */
export function lengths(profile, { amounts, isRough }, sites, kind) {
  let [min, max, time, events, rough, spare] = [Infinity, -Infinity, 0, 0, 0, 0];
  for (const site of sites) {
    const own = kind === "kernel" ? amounts.runs[site] : amounts.host[site];
    time += own;
    if (profile.kind(site) !== kind) continue;
    events += amounts.events[site];
    rough += amounts.roughRuns[site];
    // A call that only hands over to another adds its time to each of the others.
    if (!amounts.events[site]) spare += own;
    else if (profile.sites.shortest[site] < 0) min = max = NaN;
    else {
      min = Math.min(min, profile.sites.shortest[site]);
      max = Math.max(max, profile.sites.longest[site]);
    }
  }
  if (!events) return { min: NaN, mean: NaN, max: NaN, events, isEstimate: false };
  const isEstimate = kind === "kernel" ? rough > ESTIMATED_SHARE * time : isRough;
  [min, max] = [min + spare / events, max + spare / events];
  return { min, mean: time / events, max, events, isEstimate };
}
