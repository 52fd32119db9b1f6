// The document, with the indices that drawing and filtering need.

import { KernelIndex } from "./inside/kernel_index.js";

/** @typedef {{band: Band, depth: number, from: number, to: number}} Row */

export class Profile {
  /** @param {Data} data */
  constructor(data) {
    this.data = data;
    this.sites = data.sites;
    this.siteCount = data.sites.kind.length;
    this.bars = data.timeline.bars;
    /** When each bar ends. Like the starts, these rise along a row. */
    this.ends = new Float64Array(this.bars.start.length);
    for (let i = 0; i < this.ends.length; i++) {
      this.ends[i] = this.bars.start[i] + this.bars.length[i];
    }
    let to = 0;
    /** @type {Row[]} */
    this.rows = data.timeline.bands.flatMap((band) =>
      band.sizes.map((size, depth) => ({ band, depth, from: to, to: (to += size) })),
    );
    /** @type {Map<CallTree, number[][]>} */
    this.cachedPaths = new Map();
    this.kernels = new KernelIndex(this);
  }

  /** @param {number} site */
  kind(site) {
    return this.data.kinds[this.sites.kind[site]];
  }

  /**
   * Returns the stretches in which the kernels of a band's process were not traced.
   * @param {Band} band
   */
  unknown({ host }) {
    return (this.data.timeline.hosts[host] ?? this.data.timeline).unknown;
  }

  /** @param {number} bar */
  role(bar) {
    return this.data.roles[this.bars.role[bar]];
  }

  /**
   * @param {TextColumn} column
   * @param {number} site
   */
  text(column, site) {
    return this.data.strings[this.sites[column][site]];
  }

  /**
   * Returns what a kernel does, where that is known, and else the site's name.
   * @param {number} site
   */
  label(site) {
    return this.data.strings[this.kernels.does(site)] || this.text("name", site);
  }

  /**
   * @param {number} site
   * @returns {Place | undefined}
   */
  place(site) {
    return this.data.places[this.sites.place[site]];
  }

  /**
   * Returns the steps that lead to each site, outermost first.
   * @param {CallTree} tree
   */
  paths(tree) {
    let paths = this.cachedPaths.get(tree);
    if (!paths) {
      paths = Array.from(tree.ofSite, (node) => {
        const path = [];
        for (; node >= 0; node = tree.parent[node]) path.push(tree.step[node]);
        return path.reverse();
      });
      this.cachedPaths.set(tree, paths);
    }
    return paths;
  }

  /** @param {(site: number) => unknown} test */
  sitesWhere(test) {
    return Array.from({ length: this.siteCount }, (_, site) => site).filter(test);
  }
}

/**
 * @template Item, Key
 * @param {Item[]} items
 * @param {(item: Item) => Key} keyOf
 */
export function groupBy(items, keyOf) {
  /** @type {Map<Key, Item[]>} */
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** @param {number[]} values */
export function total(values) {
  return values.reduce((sum, value) => sum + value, 0);
}
