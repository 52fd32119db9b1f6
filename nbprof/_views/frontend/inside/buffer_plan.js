// Reads the plan of a program's buffers. A buffer is known by its index in the plan's columns.

import { isInLayer } from "./layer_sums.js";

/** @import {Store} from "../store.js" */

/**
 * Tells whether a buffer is of the selected line, or else of the selected layer.
 * @param {Store} store
 * @param {BufferPlan} plan
 * @param {number} one
 */
export function isPicked(store, plan, one) {
  const [{ places, strings }, { name }] = [store.profile.data, store.selection];
  if (store.hasLine) return store.isPicked(places[plan.place[one]]);
  return Boolean(name && isInLayer(strings[plan.scope[one]], name));
}

/**
 * Returns those of some buffers that are held at a position, largest first.
 * @param {BufferPlan} plan
 * @param {number} at
 */
export function alive(plan, at, buffers = [...plan.first.keys()]) {
  const position = plan.positions[at];
  return buffers
    .filter((one) => plan.first[one] <= position && position <= plan.last[one])
    .sort((a, b) => (plan.bytes[b] || 0) - (plan.bytes[a] || 0));
}

/**
 * @param {BufferPlan} plan
 * @param {number} at
 */
export function held(plan, at) {
  return plan.levels.reduce((total, levels) => total + levels[at], 0);
}

/**
 * @param {BufferPlan} plan
 * @param {number[]} buffers
 */
export function sum(plan, buffers) {
  return buffers.reduce((total, one) => total + (plan.bytes[one] || 0), 0);
}

/**
 * @param {BufferPlan} plan
 * @param {number} one
 * @param {string[]} strings
 */
export function nameOf(plan, one, strings) {
  return `${strings[plan.shape[one]]} ${strings[plan.op[one]]}`;
}
