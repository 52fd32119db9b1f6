// What the views of one report share: the profile, and what is selected in it.

import { including } from "./include.js";
import { sitesOfLayer } from "./inside/layer_sums.js";
import { Profile } from "./profile.js";
import { rangeTotals } from "./range.js";
import { Sum, wholeTotals } from "./totals.js";
import { unpack } from "./unpack.js";

/** @import {Totals} from "./totals.js" */
/** @import {Kernel} from "./kernel.js" */

/**
 * @typedef {object} Change
 * @property {boolean} [data] The profile was replaced by one with more detail.
 * @property {boolean} [range]
 * @property {boolean} [pick] The selected line or name.
 * @property {boolean} [source] The reader has asked to see the selected line.
 * @property {unknown} [origin] The view that made the change.
 */

/** @typedef {{place?: FileLine} & Pick<Chosen, "name" | Filter>} Picked */

/** @type {Filter[]} Columns of sites that narrow a selection. */
export const FILTERS = ["phase", "scope", "program", "shape"];
const PICK_KEYS = /** @type {const} */ (["file", "line", "name", ...FILTERS]);

export class Store {
  /** @type {Chosen} */
  selection = {};
  /** @type {"" | "waiting" | "done" | "failed"} How the request for more detail stands. */
  detail = "";
  /** @type {Set<(change: Change) => void>} */
  listeners = new Set();
  /** @type {Totals | undefined} */
  #totals;
  /** @type {Uint8Array | undefined} */
  #matches;
  /** @type {string[]} The packages whose lines count as the user's. */
  #included = [];

  /**
   * @param {Data} data
   * @param {Kernel} [kernel]
   */
  constructor(data, kernel) {
    /** The document as it came, with no package included. */
    this.original = data;
    this.profile = new Profile(data);
    this.kernel = kernel;
  }

  /** @returns {[number, number] | undefined} */
  get range() {
    const { start_ns: start, end_ns: end } = this.selection;
    if (start === undefined && end === undefined) return undefined;
    return [start ?? 0, end ?? Math.max(this.profile.data.timeline.end, (start ?? 0) + 1)];
  }

  get hasLine() {
    return this.selection.file !== undefined || this.selection.line !== undefined;
  }

  get totals() {
    const { range, profile } = this;
    return (this.#totals ??= range ? rangeTotals(profile, ...range) : wholeTotals(profile));
  }

  /** For each site, whether it has the selected name or layer, and comes from the selected line. */
  get matches() {
    const { profile, selection } = this;
    if (PICK_KEYS.every((key) => selection[key] === undefined)) return undefined;
    if (!this.#matches) {
      const tree = profile.data.trees.unfolded;
      const isPicked = profile.data.places.map((place) => this.isPicked(place));
      const passes = new Uint8Array(tree.parent.length);
      tree.parent.forEach((parent, node) => {
        passes[node] = +(isPicked[tree.steps.place[tree.step[node]]] || passes[parent] > 0);
      });
      const inLayer = sitesOfLayer(profile.data, selection.name);
      const filters = FILTERS.filter((key) => selection[key] !== undefined);
      this.#matches = Uint8Array.from(tree.ofSite, (node, site) => {
        const names = [undefined, profile.text("name", site), profile.text("op", site)];
        const isNamed =
          [...names, profile.label(site)].includes(selection.name) || inLayer.has(site);
        const fits = filters.every((key) => profile.text(key, site) === selection[key]);
        return +((!this.hasLine || passes[node] > 0) && isNamed && fits);
      });
    }
    return this.#matches;
  }

  /** @param {FileLine | undefined} place */
  isPicked(place) {
    const { file, line } = this.selection;
    if (!place || !this.hasLine || (line !== undefined && line !== place.line)) return false;
    return file === undefined || file === place.file || file === place.file.split(/[\\/]/).at(-1);
  }

  /** @param {number[]} sites */
  sum(sites, isByLine = true, isInLibrary = false) {
    return new Sum(this.profile, this.totals, sites, isByLine, isInLibrary);
  }

  /**
   * Selects a line, a name, both or neither, and keeps the range.
   * @param {Picked} picked
   * @param {unknown} [origin]
   */
  pick(picked, origin) {
    this.select(this.#with(picked), origin);
  }

  /**
   * Selects a line, and has Source show it.
   * @param {FileLine} place
   */
  goTo(place) {
    this.pick({ place });
    this.#tell({ source: true });
  }

  /**
   * Like `pick`, but what was already selected is let go.
   * @param {Picked} picked
   * @param {unknown} [origin]
   */
  toggle(picked, origin) {
    this.pick(differs(this.selection, this.#with(picked)) ? picked : {}, origin);
  }

  /**
   * @param {Picked} picked
   * @returns {Chosen}
   */
  #with({ place, ...texts }) {
    const { start_ns, end_ns } = this.selection;
    return { start_ns, end_ns, file: place?.file, line: place?.line, ...texts };
  }

  /**
   * @param {[number, number] | undefined} range
   * @param {unknown} [origin]
   */
  selectRange(range, origin) {
    const [start, end] = range?.map(Math.round) ?? [];
    const times = end > start ? [start, end] : [];
    this.select({ ...this.selection, start_ns: times[0], end_ns: times[1] }, origin);
  }

  /**
   * @param {Chosen} selection
   * @param {unknown} [origin]
   */
  select(selection, origin) {
    const old = this.selection;
    const range = old.start_ns !== selection.start_ns || old.end_ns !== selection.end_ns;
    const pick = differs(old, selection);
    if (!range && !pick) return;
    const given = Object.entries(selection).filter(([, value]) => value !== undefined);
    this.selection = Object.fromEntries(given);
    if (origin !== this.kernel) this.kernel?.publish(this.selection);
    this.#tell({ range, pick, origin });
    if (range && this.range) this.askForDetail();
  }

  /** @param {string[]} packages Those whose lines are to count as the user's. */
  include(packages) {
    this.#included = packages;
    this.profile = new Profile(including(this.original, packages));
    this.#tell({ data: true });
  }

  linkChanged() {
    if (this.profile.data.leftOut.length) this.#tell({});
  }

  /** Fetches what the notebook's copy leaves out. The kernel may be busy, so nothing waits. */
  async askForDetail() {
    if (this.detail || !this.profile.data.leftOut.length || !this.kernel?.isLinked) return;
    this.detail = "waiting";
    this.#tell({});
    try {
      this.original = await unpack(await this.kernel.fetchAll());
      this.profile = new Profile(including(this.original, this.#included));
      this.detail = "done";
    } catch (error) {
      console.warn("nbprof could not fetch the whole profile.", error);
      this.detail = "failed";
    }
    this.#tell({ data: this.detail === "done" });
  }

  /** @param {Change} change */
  #tell(change) {
    if (change.data || change.range) this.#totals = undefined;
    if (change.data || change.pick) this.#matches = undefined;
    for (const listener of this.listeners) listener(change);
  }
}

/**
 * Tells whether two selections differ, apart from their ranges.
 * @param {Chosen} one
 * @param {Chosen} other
 */
function differs(one, other) {
  return PICK_KEYS.some((key) => one[key] !== other[key]);
}
