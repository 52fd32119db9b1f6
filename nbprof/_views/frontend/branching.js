// Groups sites by the steps that lead to them, for the branch tree and the flame graph.

import { el, menu } from "./dom.js";
import { groupBy } from "./profile.js";

/** @import {Store} from "./store.js" */
/** @import {Measure, Sum} from "./totals.js" */

/**
 * @typedef {object} Branch
 * @property {string} key The same for the same branch, whatever the filter.
 * @property {Branch | undefined} parent
 * @property {number} depth
 * @property {number} step
 * @property {string} name
 * @property {string} library
 * @property {string} kind Empty for a frame.
 * @property {Place | undefined} place
 * @property {number[]} sites
 * @property {Sum} total
 * @property {Branch[]} [children]
 */

const WRAPPERS = "Also show the frames that only pass a call on";

/** The choices that the tree and the flame graph share. */
export class Branching {
  /** @type {() => void} */
  onChange = () => {};
  #store;
  #changed = () => {
    this.#wrappersLabel.hidden = !this.#unfold.checked;
    this.onChange();
  };
  #direction = menu("from", ["top down", "bottom up"], this.#changed);
  #unfold = el("input", { type: "checkbox", onchange: this.#changed });
  #wrappers = el("input", { type: "checkbox", onchange: this.#changed });
  #wrappersLabel = el("label", { hidden: true, title: WRAPPERS }, this.#wrappers, "wrappers");
  /** @type {CallTree | undefined} The unfolded tree without its wrappers. */
  #direct;
  #kind;
  #measure;

  /**
   * @param {Store} store
   * @param {boolean} countsOnly There are no times or kinds, as in a StackAggregator.
   */
  constructor(store, countsOnly) {
    const { profile } = (this.#store = store);
    const { kinds, strings, trees } = profile.data;
    const present = kinds.filter((_, kind) => profile.sites.kind.includes(kind));
    const hasLibraries = trees.unfolded.steps.library.some((library) => strings[library] !== "");
    this.countsOnly = countsOnly;
    this.#kind = menu("kind", ["all", ...present], this.#changed);
    const measures = ["cost", ...(profile.data.isForeign ? [] : ["host"]), "device", "count"];
    this.#measure = menu("by", measures, this.#changed);
    this.controls = [
      this.#direction.element,
      ...(countsOnly ? [] : [this.#kind.element, this.#measure.element]),
      ...(hasLibraries
        ? [el("label", "", this.#unfold, "library frames"), this.#wrappersLabel]
        : []),
    ];
  }

  get isBottomUp() {
    return this.#direction.select.value === "bottom up";
  }

  /** What a frame counts: with every kind shown, only the JAX calls. */
  get counted() {
    const hasCalls = !this.countsOnly && !this.#store.profile.data.isForeign;
    return this.#kind.select.value === "all" && hasCalls ? "calls" : "count";
  }

  /** @returns {Measure} */
  get measure() {
    const chosen = this.countsOnly ? "count" : this.#measure.select.value;
    // A wait is handed to the kernels only for the profile as a whole.
    const lacksCost = this.#kind.select.value === "kernel" && this.#store.totals.isRange;
    const hasNone = ["span", "callback"].includes(this.#kind.select.value);
    if (chosen === "cost" && (lacksCost || hasNone) && !this.#store.profile.data.isForeign) {
      return lacksCost ? "device" : "host";
    }
    return chosen === "count" ? this.counted : /** @type {Measure} */ (chosen);
  }

  get #tree() {
    const { folded, unfolded } = this.#store.profile.data.trees;
    if (!this.#unfold.checked) return folded;
    if (this.#wrappers.checked) return unfolded;
    if (this.#direct?.steps !== unfolded.steps)
      this.#direct = { ...unfolded, parent: unfolded.caller };
    return this.#direct;
  }

  /** @returns {Branch} */
  root() {
    const store = this.#store;
    const { profile } = store;
    const { host, compile, device, count, waited, uncounted } = store.totals.amounts;
    const kind = this.#kind.select.value;
    // A span's time is that of the lines inside it, and not of the line that opens it.
    const isShown = (/** @type {number} */ site) =>
      kind === "all"
        ? !(profile.sites.nested[site] && this.measure === "host")
        : kind === profile.kind(site);
    const sites = profile.sitesWhere(
      (site) =>
        isShown(site) &&
        (host[site] ||
          compile[site] ||
          device[site] ||
          count[site] ||
          waited[site] ||
          uncounted[site]),
    );
    const key = `${this.isBottomUp}`;
    const nameless = { name: "all", library: "", kind: "", place: undefined, parent: undefined };
    return { ...nameless, key, depth: -1, step: -1, sites, total: store.sum(sites) };
  }

  /**
   * Returns the branches beneath one, the largest first.
   * @param {Branch} parent
   */
  children(parent) {
    if (parent.children) return parent.children;
    const store = this.#store;
    const { strings, places, kinds } = store.profile.data;
    const { steps } = this.#tree;
    const paths = store.profile.paths(this.#tree);
    const depth = parent.depth + 1;
    const at = this.isBottomUp ? -1 - depth : depth;
    const children = [];
    for (const [step, sites] of groupBy(parent.sites, (site) => paths[site].at(at))) {
      if (step === undefined) continue;
      const [name, library] = [strings[steps.name[step]], strings[steps.library[step]]];
      const [kind, place] = [kinds[steps.kind[step]] ?? "", places[steps.place[step]]];
      const key = `${parent.key}/${name} ${kind} ${place?.file}:${place?.line}`;
      const total = store.sum(sites, true, library !== "");
      children.push({ key, parent, depth, step, name, library, kind, place, sites, total });
    }
    const { measure } = this;
    children.sort((a, b) => b.total[measure] - a.total[measure] || b.total.count - a.total.count);
    return (parent.children = children);
  }

  /**
   * Returns a branch's own amounts and those with all that it called or launched.
   * @param {Branch} branch
   * @returns {{self: Sum, total: Sum | undefined}}
   */
  amounts(branch) {
    const store = this.#store;
    const { steps } = this.#tree;
    const paths = store.profile.paths(this.#tree);
    const sum = (/** @type {number[]} */ sites) => store.sum(sites, true, branch.library !== "");
    if (this.isBottomUp) {
      const through = (/** @type {number} */ site) => paths[site].includes(branch.step);
      const everyone = branch.depth ? undefined : branch.parent?.sites;
      return { self: branch.total, total: everyone && sum(everyone.filter(through)) };
    }
    // As in the source, a line owns the library frames and the events directly beneath it.
    // In a foreign trace, each of those has a time of its own.
    const takesOver = (/** @type {number} */ step) =>
      store.profile.data.isForeign ||
      (steps.kind[step] < 0 && (branch.library !== "" || !steps.library[step]));
    const own = branch.sites.filter((site) => !paths[site].slice(branch.depth + 1).some(takesOver));
    return { self: sum(own), total: branch.total };
  }

  /**
   * A kernel goes by what it does.
   * @param {Branch} branch
   */
  label({ kind, name, sites }) {
    const { profile } = this.#store;
    const site = sites.find((site) => kind === "kernel" && profile.text("name", site) === name);
    return site === undefined ? name : profile.label(site);
  }

  /** @param {Branch} branch */
  isMarked({ kind, name, place, sites }) {
    const { selection, matches } = this.#store;
    if (selection.name === undefined) return this.#store.isPicked(place);
    return kind !== "" && name === selection.name && sites.some((site) => matches?.[site]);
  }

  /**
   * Returns the largest branch that is selected, if there is one.
   * @param {Branch} root
   */
  findMarked(root) {
    const { matches } = this.#store;
    const todo = matches ? [root] : [];
    for (let branch; (branch = todo.pop());) {
      if (this.isMarked(branch)) return branch;
      const leading = this.children(branch).filter(({ sites }) => sites.some((s) => matches?.[s]));
      todo.push(...leading.slice(0, 100).reverse());
    }
    return undefined;
  }

  /**
   * Returns what choosing a branch selects.
   * @param {Branch} branch
   */
  picked({ kind, name, place, sites }) {
    const { profile } = this.#store;
    const places = new Set(sites.map((site) => profile.place(site)));
    const only = places.size === 1 ? [...places][0] : undefined;
    return kind ? { name, place: only } : { place: place ?? only };
  }
}
