/**
 * Returns the first index in `[from, to)` whose value is above `limit`, or else `to`.
 * @param {Column} sorted
 * @param {number} limit
 */
export function firstAbove(sorted, limit, from = 0, to = sorted.length) {
  while (from < to) {
    const middle = (from + to) >>> 1;
    if (sorted[middle] > limit) to = middle;
    else from = middle + 1;
  }
  return from;
}
