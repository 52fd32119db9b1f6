// Finds what the document says about a kernel. A kernel is known by its row of the whole trace.

/** @import {Profile} from "../profile.js" */

/** @typedef {{kernel: number, label: string, value: string}} Neighbour */
/** @typedef {{shown: Neighbour[], count: number}} Side */

/**
 * @typedef {object} Op
 * @property {string} op
 * @property {string} does
 * @property {string} shape
 * @property {Place | undefined} place
 * @property {number} share
 * @property {number} flops
 * @property {number} bytes
 */

export class KernelIndex {
  #data;
  /** @type {Map<number, number>} */
  #rank = new Map();
  /** @type {Map<number, {row: number, op: number, neighbour: number}>} */
  #starts = new Map();
  /** @type {Map<number, number[]>} */
  #parts = new Map();
  #whole;

  /** @param {Profile} profile */
  constructor(profile) {
    const { instructions } = (this.#data = profile.data);
    const whole = (this.#whole = /** @type {Sites & Columns<"whole">} */ (profile.sites).whole);
    instructions?.described.site.forEach((kernel, rank) => this.#rank.set(kernel, rank));
    for (const kernel of this.#rank.keys()) this.#parts.set(kernel, []);
    whole.forEach((kernel, site) => this.#parts.get(kernel)?.push(site));
    let [op, neighbour] = [0, 0];
    instructions?.kernels.site.forEach((kernel, row) => {
      this.#starts.set(kernel, { row, op, neighbour });
      op += instructions.kernels.ops[row];
      neighbour += instructions.kernels.inputs[row] + instructions.kernels.consumers[row];
    });
  }

  /** @param {number} site */
  kernelOf(site) {
    return this.#whole[site];
  }

  /**
   * Returns a kernel's sites, which are one for each stack that shares it.
   * @param {number} kernel
   */
  parts(kernel) {
    return this.#parts.get(kernel) ?? [];
  }

  /**
   * 0 is the costliest kernel.
   * @param {number} site
   */
  rank(site) {
    return this.#rank.get(this.#whole[site]) ?? Infinity;
  }

  /**
   * Returns the index of the string that says what a site does. It is 0 for all but kernels.
   * @param {number} site
   */
  does(site) {
    return this.#data.instructions?.described.does[this.rank(site)] ?? 0;
  }

  /** @param {number} site */
  hasGraph(site) {
    return Boolean(this.#data.instructions?.described.hasGraph[this.rank(site)]);
  }

  /**
   * Returns nothing if the document leaves this kernel's inside out.
   * @param {number} kernel
   */
  details(kernel) {
    const { instructions, strings, places } = this.#data;
    const start = this.#starts.get(kernel);
    if (!instructions || !start) return undefined;
    const { kernels, ops, neighbours } = instructions;
    const { row } = start;
    /** @type {(from: number, length: number, count: number) => Side} */
    const side = (from, length, count) => ({
      count,
      shown: Array.from({ length }, (_, at) => ({
        kernel: neighbours.site[from + at],
        label: strings[neighbours.label[from + at]],
        value: strings[neighbours.value[from + at]],
      })),
    });
    /** @type {(at: number) => Op} */
    const op = (at) => ({
      op: strings[ops.op[at]],
      does: strings[ops.does[at]],
      shape: strings[ops.shape[at]],
      place: places[ops.place[at]],
      share: ops.share[at],
      flops: ops.flops[at],
      bytes: ops.bytes[at],
    });
    const afterInputs = start.neighbour + kernels.inputs[row];
    return {
      flops: kernels.flops[row],
      bytes: kernels.bytes[row],
      ops: Array.from({ length: kernels.ops[row] }, (_, at) => op(start.op + at)),
      allOps: kernels.allOps[row],
      inputs: side(start.neighbour, kernels.inputs[row], kernels.allInputs[row]),
      consumers: side(afterInputs, kernels.consumers[row], kernels.allConsumers[row]),
      hlo: instructions.hlo[row],
    };
  }
}
