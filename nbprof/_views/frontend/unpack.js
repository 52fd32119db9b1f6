// Reads what _views/packing.py writes.

/** @typedef {{$: string, at: number, length: number, width: number, base: number}} Packed */

/**
 * @param {Uint8Array} packed
 * @returns {Promise<Data>}
 */
export async function unpack(packed) {
  const stream = new Blob([/** @type {BlobPart} */ (packed)]).stream();
  const inflated = new Response(stream.pipeThrough(new DecompressionStream("deflate")));
  const bytes = new Uint8Array(await inflated.arrayBuffer());
  const end = 4 + new DataView(bytes.buffer).getUint32(0, true);
  const planes = bytes.subarray(end);
  return JSON.parse(new TextDecoder().decode(bytes.subarray(4, end)), (_, value) => {
    if (!value?.$) return value;
    return value.$ === "float" ? floats(planes, value) : integers(planes, value);
  });
}

/** @param {string} text */
export function fromBase64(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length);
  for (let i = 0; i < binary.length; i++) bytes[i] = binary.charCodeAt(i);
  return bytes;
}

/**
 * @param {Uint8Array} planes
 * @param {Packed} column
 */
function floats(planes, { at, length }) {
  const bytes = new Uint8Array(8 * length);
  for (let plane = 0; plane < 8; plane++) {
    for (let i = 0; i < length; i++) bytes[8 * i + plane] = planes[at + plane * length + i];
  }
  return new Float64Array(bytes.buffer);
}

/**
 * @param {Uint8Array} planes
 * @param {Packed} column
 * @returns {Column}
 */
function integers(planes, { $: coding, at, length, width, base }) {
  if (coding === "plain" && base === 0 && width < 2) {
    return width ? planes.slice(at, at + length) : new Uint8Array(length);
  }
  const isSmall = coding === "plain" && width < 4 && Math.abs(base) < 2 ** 30;
  const values = isSmall ? new Int32Array(length) : new Float64Array(length);
  if (coding === "plain") values.fill(base);
  for (let plane = 0; plane < width; plane++) {
    const weight = 256 ** plane;
    const from = at + plane * length;
    for (let i = 0; i < length; i++) values[i] += planes[from + i] * weight;
  }
  if (coding === "steps") {
    for (let i = 0, value = base; i < length; i++) {
      const negative = planes[at + i] & 1 && width;
      values[i] = value += negative ? -(values[i] + 1) / 2 : values[i] / 2;
    }
  }
  return values;
}
