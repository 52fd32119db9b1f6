// Numbers as people read them, in the same form as _units.py gives them.

/** @type {[string, number][]} */
export const TIME_UNITS = [
  ["s", 1e9],
  ["ms", 1e6],
  ["µs", 1e3],
  ["ns", 1],
];

/**
 * @param {number} value
 * @param {number} [digits]
 */
export function grouped(value, digits = 0) {
  const [whole, fraction] = value.toFixed(digits).split(".");
  return whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

/** @param {number} ns */
export function duration(ns) {
  if (Number.isNaN(ns)) return "unknown";
  for (const [unit, size] of TIME_UNITS.slice(0, -1)) {
    const value = ns / size;
    if (value >= 0.9995) {
      return `${grouped(value, value >= 99.95 ? 0 : value >= 9.995 ? 1 : 2)} ${unit}`;
    }
  }
  return ns >= 0.5 ? `${grouped(ns)} ns` : "0";
}

/**
 * Returns a time with as many digits as it takes to tell it from one `precision` away.
 * @param {number} ns
 * @param {number} precision
 * @param {number} [largest] The time that the unit has to suit.
 */
export function instant(ns, precision, largest = ns) {
  if (!ns) return "0";
  const [unit, size] = TIME_UNITS.find(([, size]) => largest >= size) ?? ["ns", 1];
  const digits = Math.ceil(Math.log10(size / Math.max(precision, 1)) - 1e-9);
  return `${grouped(ns / size, Math.max(digits, 0))} ${unit}`;
}

/** @param {number} bytes */
export function size(bytes) {
  for (const [unit, step] of Object.entries({ TB: 1e12, GB: 1e9, MB: 1e6, kB: 1e3 })) {
    const value = bytes / step;
    if (value >= 0.9995) return `${grouped(value, value >= 9.95 ? 0 : 1)} ${unit}`;
  }
  return `${grouped(bytes)} B`;
}

/**
 * @param {number} part
 * @param {number} whole
 */
export function percent(part, whole) {
  const share = whole ? part / whole : 0;
  return share > 0 && share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} value */
export function number(value) {
  const isWhole = Number.isInteger(value) && Math.abs(value) < 1e15;
  return isWhole ? grouped(value) : String(Number(value.toPrecision(4)));
}

/**
 * @param {number} count
 * @param {string} unit
 */
export function amount(count, unit) {
  const steps = { E: 1e18, P: 1e15, T: 1e12, G: 1e9, M: 1e6, k: 1e3 };
  for (const [prefix, step] of Object.entries(steps)) {
    const value = count / step;
    if (value >= 0.9995) return `${grouped(value, value >= 9.95 ? 0 : 1)} ${prefix}${unit}`;
  }
  return `${grouped(count)} ${unit}`;
}
