// Counts a package's lines as the user's own, as _analysis/include.py does for the tables.

import { menu } from "./dom.js";
import { groupBy } from "./profile.js";
import { isTraced } from "./totals.js";

/** @import {Store} from "./store.js" */

const NONE = "no package";
const ALL = "all packages";

/**
 * Returns the menu of the packages in the profile, or nothing if it has none.
 * @param {Store} store
 */
export function includeMenu(store) {
  const { strings, trees } = store.original;
  const libraries = new Set(trees.unfolded.steps.library);
  const packages = [...libraries].map((name) => strings[name]).sort();
  const choices = packages.filter((name) => name && name !== "nbprof");
  if (!choices.length) return undefined;
  const options = [NONE, ...choices, ...(choices.length > 1 ? [ALL] : [])];
  const { select, element } = menu("include", options, () => {
    store.include(choices.filter((name) => [name, ALL].includes(select.value)));
  });
  element.title = "Count the lines of a package as your own";
  return element;
}

/**
 * @param {Data} data
 * @param {string[]} packages
 * @returns {Data}
 */
export function including(data, packages) {
  if (!packages.length) return data;
  const { sites, strings } = data;
  const old = data.trees.unfolded;
  const library = old.steps.library.map((name) => (packages.includes(strings[name]) ? 0 : name));
  const unfolded = { ...old, steps: { ...old.steps, library } };
  const lineOf = new Int32Array(old.parent.length);
  old.step.forEach((step, node) => {
    const isLine = !library[step] && old.steps.place[step] >= 0;
    lineOf[node] = isLine ? old.steps.place[step] : (lineOf[old.parent[node]] ?? -1);
  });
  const place = Int32Array.from(old.ofSite, (node, site) =>
    lineOf[node] >= 0 ? lineOf[node] : sites.place[site],
  );
  const isKernel = (/** @type {number} */ site) => data.kinds[sites.kind[site]] === "kernel";
  const callOf = (/** @type {number} */ site) =>
    isKernel(site) && sites.launcher[site] >= 0 ? sites.launcher[site] : site;
  // A kernel's time is shared among its lines by an estimate.
  const several = new Set(sites.kernel.filter((kernel, site) => place[kernel] !== place[site]));
  const added = old.steps.place.filter((_, step) => library[step] !== old.steps.library[step]);
  return {
    ...data,
    sites: {
      ...sites,
      place,
      kernelPlace: place.map((_, site) => place[sites.kernel[site]]),
      callPlace: place.map((_, site) => place[callOf(site)]),
      // Only samples tell where a library spent its tracing.
      inferred: Float64Array.from(sites.inferred, (ns, site) =>
        place[site] !== sites.place[site] && isTraced(sites, site) ? sites.compile[site] : ns,
      ),
      shared: Float64Array.from(sites.shared, (share, site) =>
        several.has(sites.kernel[site]) ? 1 : share,
      ),
    },
    trees: { folded: folded(unfolded), unfolded },
    source: withLines(data, new Set(added)),
  };
}

/**
 * Makes one step of each run of library frames, and of a lambda with its line.
 * @param {CallTree} tree
 * @returns {CallTree}
 */
function folded(tree) {
  const { name, library, place } = tree.steps;
  const firsts = groupBy([...name.keys()], (step) => `${library[step]} ${name[step]}`);
  const parent = new Int32Array(tree.parent.length);
  const nodeOf = new Int32Array(tree.parent.length);
  tree.step.forEach((step, node) => {
    const above = tree.step[tree.parent[node]];
    const isLambda = step !== above && place[step] >= 0 && place[step] === place[above];
    parent[node] = nodeOf[tree.parent[node]] ?? -1;
    nodeOf[node] = isLambda || (library[step] && library[above]) ? parent[node] : node;
  });
  return {
    ...tree,
    parent,
    step: tree.step.map(
      (at) => (library[at] && firsts.get(`${library[at]} ${name[at]}`)?.[0]) || at,
    ),
    ofSite: Int32Array.from(tree.ofSite, (node) => nodeOf[node] ?? -1),
    steps: {
      ...tree.steps,
      place: Int32Array.from(place, (at, step) => (library[step] ? -1 : at)),
    },
  };
}

/**
 * A profile holds only those lines of a package that ran.
 * @param {Data} data
 * @param {Set<number>} added Places.
 * @returns {Data["source"]}
 */
function withLines({ source, places }, added) {
  const files = groupBy([...added], (place) => places[place].file);
  const own = source
    .filter(({ file }) => !files.has(file))
    .map(({ file, rows }) => ({ file, rows: rows.map((row) => ({ ...row, beneath: [] })) }));
  /** @type {(place: number) => SourceRow} */
  const row = (place) => {
    const { line, code } = places[place];
    return { line, place, tokens: [["", code]], beneath: [] };
  };
  const more = [...files].map(([file, chosen]) => ({
    file,
    rows: chosen.map(row).sort((a, b) => a.line - b.line),
  }));
  return [...own, ...more];
}
