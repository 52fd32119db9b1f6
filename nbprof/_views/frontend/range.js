// Adds up the bars of the timeline within a range of time.

import { firstAbove } from "./search.js";

/** @import {Profile, Row} from "./profile.js" */
/** @import {Totals} from "./totals.js" */

const NOTICEABLE_SHARE = 0.01;
const MAX_NEIGHBOURS = 20_000;
const AMOUNTS = /** @type {const} */ ([
  ...["python", "compile", "dispatch", "transfer", "unsplit", "waited", "inferred", "host"],
  ...["device", "rough", "runs", "roughRuns", "count", "events", "bytes"],
  ...["unseen", "uncounted", "extrapolated"],
]);
const HOST_TIMES = /** @type {const} */ (["host", "python", "compile", "dispatch", "transfer"]);
const KERNEL_TIMES = /** @type {const} */ (["device", "rough", "runs", "roughRuns"]);

/** @type {WeakMap<Profile, Amounts>} What all the bars of a profile add up to. */
const drawn = new WeakMap();

/**
 * @param {Profile} profile
 * @param {number} start
 * @param {number} end
 * @returns {Totals}
 */
export function rangeTotals(profile, start, end) {
  const { sites, data } = profile;
  const { amounts, doubtful } = addBars(profile, start, end);
  const { count } = amounts;
  removeOverhead(profile, amounts);
  for (const column of [amounts.device, amounts.rough, amounts.compile]) {
    const whole = column.slice();
    column.forEach((_, site) => (column[site] = whole[sites.kernel[site]] * sites.part[site]));
  }
  // When each line was traced is not known, so the lines share a part of a compile as they do all.
  sites.compile.forEach((time, site) => {
    const isCut = sites.part[site] < 1 && amounts.compile[site] < (1 - NOTICEABLE_SHARE) * time;
    const inferred = time && (sites.inferred[site] * amounts.compile[site]) / time;
    amounts.inferred[site] += isCut ? amounts.compile[site] : inferred;
  });
  const lacksKernels = (data.timeline.hosts.length ? data.timeline.hosts : [data.timeline]).some(
    ({ unknown }) => unknownTime(unknown, start, end) > NOTICEABLE_SHARE * (end - start),
  );
  for (let site = 0; site < profile.siteCount; site++) {
    count[site] = Math.round(count[site] * 1e6) / 1e6; // Three thirds of a call are a whole one.
    if (data.isForeign) amounts.waited[site] += amounts.device[site];
    const launches = profile.kind(site) === "op" && count[site] > 0;
    amounts.unseen[site] = +(launches && (lacksKernels || sites.unseen[site] > 0));
  }
  const isRough = doubtful > NOTICEABLE_SHARE * (end - start);
  return { amounts, time: end - start, isRange: true, isRough, lacksKernels };
}

/**
 * Also returns how much of the threads' time is doubtful, since the range cuts through its bars.
 * @param {Profile} profile
 * @param {number} start
 * @param {number} end
 */
function addBars(profile, start, end) {
  const { bars, ends, data } = profile;
  const columns = AMOUNTS.map((name) => [name, new Float64Array(profile.siteCount)]);
  /** @type {Amounts} */
  const amounts = Object.fromEntries(columns);
  const { python, compile, dispatch, transfer, waited, host, device, count } = amounts;
  /** @type {Record<string, Column>} */
  const causes = { python, compile, dispatch, transfer, sync: transfer, wait: waited };
  const causeOfTone = Object.keys(data.tones).map((tone) => causes[tone]);
  const [event, wait] = ["event", "wait"].map((role) => data.roles.indexOf(role));
  let doubtful = 0;
  for (const [at, row] of profile.rows.entries()) {
    const { band, depth, from, to } = row;
    if (band.kind === "steps" || band.kind === "running") continue;
    const weight = data.timeline.hosts[band.host]?.weight ?? 1;
    const last = firstAbove(bars.start, end - 0.5, from, to);
    for (let i = firstAbove(ends, start - 0.5, from, to); i < last; i++) {
      const [site, length] = [bars.site[i], bars.length[i]];
      const [left, right] = [Math.max(bars.start[i], start), Math.min(ends[i], end)];
      if (site < 0 || (length && left === right)) continue;
      const share = length ? (right - left) / length : 1;
      const own = length - bars.shared[i];
      const kind = profile.kind(site);
      const isEvent = bars.role[i] === event;
      if (kind === "kernel") {
        const evenly = (own - bars.overlap[i]) * share;
        const exactly = share < 1 ? shareOfKernel(profile, row, i, left, right) : evenly;
        device[site] += (exactly ?? evenly) * weight;
        if (exactly === undefined) amounts.rough[site] += evenly * weight;
        const runs = (bars.merged[i] ? own : length) * share * weight;
        amounts.runs[site] += runs;
        if (bars.merged[i]) amounts.roughRuns[site] += runs;
      } else {
        const isCut = share < 1 && own > 0 && own < length;
        const exactly = isCut ? ownPart(profile, at, i, left, right) : own * share;
        const time = (exactly ?? own * share) * weight;
        if (exactly === undefined) {
          doubtful += Math.min(own, bars.shared[i], right - left, length - (right - left));
        }
        // nbprof's wait for the work of a call, as at the end, is not time in that call.
        const isAfterCall = bars.role[i] === wait && !depth && ["op", "transfer"].includes(kind);
        if (!isAfterCall) host[site] += time;
        const cause = causeOfTone[bars.tone[i]];
        if (!data.isForeign && cause && band.track === 0) cause[site] += time;
        if (data.isForeign && band.kind !== "spans") {
          (band.kind === "kernels" ? waited : amounts.unsplit)[site] += time;
        }
      }
      if (!isEvent) continue;
      count[site] += (bars.merged[i] ? bars.count[i] * share : 1) * weight;
      amounts.events[site] += bars.count[i] * share * weight;
      amounts.bytes[site] += Math.max(bars.value[i], 0) * (bars.merged[i] ? share : 1) * weight;
    }
  }
  return { amounts, doubtful };
}

/**
 * A bar can hold time that is not its site's: the tracer's, nbprof's own, or that of events which
 * `mode` leaves out. This takes it out, so that no range has more than the whole profile.
 * @param {Profile} profile
 * @param {Amounts} amounts
 */
function removeOverhead(profile, amounts) {
  const { sites, siteCount, data } = profile;
  const all = drawn.get(profile) ?? addBars(profile, -1, data.timeline.end + 1).amounts;
  drawn.set(profile, all);
  const device = new Float64Array(siteCount);
  sites.device.forEach((time, site) => (device[sites.kernel[site]] += time));
  for (let site = 0; site < siteCount; site++) {
    if (all.host[site] > sites.host[site]) {
      for (const name of HOST_TIMES) amounts[name][site] *= sites.host[site] / all.host[site];
    }
    if (!(all.device[site] > device[site])) continue;
    const kept = device[site] / all.device[site];
    for (const name of KERNEL_TIMES) amounts[name][site] *= kept;
    if (kept < 1 - NOTICEABLE_SHARE) {
      amounts.rough[site] = amounts.device[site];
      amounts.roughRuns[site] = amounts.runs[site];
    }
  }
}

/**
 * Returns a part of an event's bar less the events inside, or nothing if those are merged.
 * @param {Profile} profile
 * @param {number} row
 * @param {number} bar
 * @param {number} start
 * @param {number} end
 */
function ownPart({ bars, ends, rows }, row, bar, start, end) {
  const below = rows.at(row + 1);
  if (bars.merged[bar] || below?.band !== rows[row].band || below.band.kind !== "events") {
    return undefined;
  }
  let time = end - start;
  const last = firstAbove(bars.start, end - 0.5, below.from, below.to);
  for (let i = firstAbove(ends, start, below.from, below.to); i < last; i++) {
    if (bars.merged[i]) return undefined;
    if (bars.start[i] < bars.start[bar]) continue;
    time -= Math.min(ends[i], end) - Math.max(bars.start[i], start);
  }
  return time;
}

/**
 * Returns a kernel's share of a part of its bar, or nothing if its neighbours are not all known.
 * Kernels that compute share each instant. The rest goes to collectives, and then to loops.
 * @param {Profile} profile
 * @param {Row} own
 * @param {number} bar
 * @param {number} start
 * @param {number} end
 */
function shareOfKernel(profile, own, bar, start, end) {
  const { bars, ends, sites, data } = profile;
  const collective = Object.keys(data.tones).indexOf("collective");
  /** @type {(bar: number) => number} */
  const rankOf = (i) => (sites.holds[bars.site[i]] ? 2 : +(bars.tone[i] === collective));
  /** @type {[time: number, rank: number, change: number][]} */
  const edges = [];
  if (own.band.process < 0) return 0;
  for (const { band, from, to } of profile.rows) {
    if (band.process !== own.band.process) continue;
    const last = firstAbove(bars.start, end - 0.5, from, to);
    for (let i = firstAbove(ends, start, from, to); i < last; i++) {
      if (profile.kind(bars.site[i]) !== "kernel") continue;
      if (bars.merged[i] || edges.length > 2 * MAX_NEIGHBOURS) return undefined;
      edges.push([Math.max(bars.start[i], start), rankOf(i), 1]);
      edges.push([Math.min(ends[i], end), rankOf(i), -1]);
    }
  }
  const [rank, running] = [rankOf(bar), [0, 0, 0]];
  let [total, before] = [0, start];
  for (const [time, other, change] of edges.sort((a, b) => a[0] - b[0])) {
    if (running.findIndex((count) => count > 0) === rank) total += (time - before) / running[rank];
    running[other] += change;
    before = time;
  }
  return total;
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
