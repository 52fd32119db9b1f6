// Reads the plan of a program's buffers. A buffer is known by its index in the plan's columns.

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
