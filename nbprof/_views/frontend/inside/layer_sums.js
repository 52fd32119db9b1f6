// Adds up the pieces of the layers, and finds those of a selected one.

/** @import {Store} from "../store.js" */

/**
 * @typedef {object} LayerSum
 * @property {number[]} device By phase, as are the FLOPs.
 * @property {number[]} flops
 * @property {number} rough
 * @property {number} host
 * @property {boolean} isUnseen Some of its calls have kernels that were never timed.
 * @property {boolean} isMatched Some of it is selected.
 * @property {Map<number, number>} byPlace
 */

/**
 * Returns the path of each row, such as `GPT/layer_0…11/attn`.
 * @param {Layers} layers
 * @param {string[]} strings
 */
export function layerPaths({ rows, outside }, strings) {
  /** @type {string[]} */
  const paths = [];
  for (const { name, parent, isMember } of rows) {
    const outer = paths[isMember ? rows[parent].parent : parent];
    paths.push(outer ? `${outer}/${strings[name]}` : strings[name] || outside);
  }
  return paths;
}

/**
 * Returns the sites that work for the layer of this path, if there is one.
 * @param {Data} data
 * @param {string | undefined} path
 */
export function sitesOfLayer({ layers, strings }, path) {
  const row = path && layers?.rows[layerPaths(layers, strings).indexOf(path)];
  if (!row) return new Set();
  const inside = new Set(row.scopes);
  layers.parent.forEach((parent, scope) => inside.has(parent) && inside.add(scope));
  const { site, scope } = layers.pieces;
  return new Set(site.filter((_, piece) => inside.has(scope[piece])));
}

/**
 * Tells whether a scope lies in the layer of this path, in which `layer_0…11` stands for them all.
 * @param {string} scope
 * @param {string} path
 */
export function isInLayer(scope, path) {
  const names = scope.split("/");
  return path.split("/").every((layer, at) => {
    const [, start, end] = /^(.*?)\d+…\d+(\D*)$/.exec(layer) ?? [];
    const [, before, after] = /^(.*?)\d+(\D*)$/.exec(names[at] ?? "") ?? [];
    return names[at] === layer || (start !== undefined && start === before && end === after);
  });
}

/**
 * Returns each scope with all that lies beneath it, in the selected range, and then the whole.
 * @param {Store} store
 * @param {Layers} layers
 */
export function layerSums({ profile, totals, matches }, layers) {
  const { parent, pieces, flops, measure } = layers;
  const { sites, data } = profile;
  const sums = Array.from({ length: parent.length + 1 }, () => together(layers, []));
  const at = (/** @type {number} */ scope) => sums[scope < 0 ? parent.length : scope];
  pieces.site.forEach((site, piece) => {
    const sum = at(pieces.scope[piece]);
    const part = (/** @type {"device" | "host"} */ name) =>
      totals.amounts[name][site] / (sites[name][site] || 1);
    const [device, host] = [
      pieces.device[piece] * part("device"),
      pieces.host[piece] * part("host"),
    ];
    sum.device[pieces.phase[piece]] += device;
    sum.rough += pieces.rough[piece] * part("device");
    sum.host += host;
    sum.isUnseen ||= totals.amounts.unseen[site] > 0 || !data.hasKernels;
    sum.isMatched ||= Boolean(matches?.[site]);
    const place = sites.place[site];
    sum.byPlace.set(place, (sum.byPlace.get(place) ?? 0) + (measure === "host" ? host : device));
  });
  const phases = layers.phases.length + 1;
  flops?.forEach((count, cell) => (sums[Math.floor(cell / phases)].flops[cell % phases] = count));
  for (let scope = parent.length; scope--;) add(at(parent[scope]), sums[scope]);
  return sums;
}

/**
 * @param {Layers} layers
 * @param {LayerSum[]} sums
 */
export function together({ phases }, sums) {
  const zeros = () => Array(phases.length + 1).fill(0);
  const flags = { isUnseen: false, isMatched: false };
  /** @type {LayerSum} */
  const total = {
    device: zeros(),
    flops: zeros(),
    rough: 0,
    host: 0,
    byPlace: new Map(),
    ...flags,
  };
  for (const sum of sums) add(total, sum);
  return total;
}

/**
 * @param {LayerSum} total
 * @param {LayerSum} more
 */
function add(total, more) {
  more.device.forEach((time, phase) => (total.device[phase] += time));
  more.flops.forEach((count, phase) => (total.flops[phase] += count));
  total.rough += more.rough;
  total.host += more.host;
  total.isUnseen ||= more.isUnseen;
  total.isMatched ||= more.isMatched;
  for (const [place, time] of more.byPlace) {
    total.byPlace.set(place, (total.byPlace.get(place) ?? 0) + time);
  }
}
