// The tree of layers and named scopes. Those that differ only in a number share a row.

import { button, el, fill, prose } from "../dom.js";
import { Folds, twisty } from "../folds.js";
import { Grid } from "../grid.js";
import { meter } from "../meter.js";
import { groupBy, total } from "../profile.js";
import { amount, duration, percent } from "../units.js";
import { layerPaths, layerSums, together } from "./layer_sums.js";

/** @import {Store, Change} from "../store.js" */
/** @import {Child} from "../dom.js" */
/** @import {GridRow, Heading} from "../grid.js" */
/** @import {LayerSum} from "./layer_sums.js" */

/** @typedef {Heading & {cell: (sum: LayerSum) => Child}} Field */

const OPEN_SHARE = 0.1; // Larger layers start open.
const ESTIMATED_SHARE = 0.1;
const PHASE_TONES = ["device", "dispatch", "compile", "span"];

export class LayerView {
  #store;
  #grid = new Grid("Layers", "treegrid");
  #folds = new Folds(() => this.update({}));
  /** @type {Set<string>} The folded rows that show their members, and not the sum of those. */
  #apart = new Set();
  /** @type {HTMLElement[]} */
  controls = [];
  #remark = el("div", "hint");
  element = el("div", "layers", this.#grid.element, this.#remark);

  /** @param {Store} store */
  constructor(store) {
    this.#store = store;
  }

  /** @param {Change} change */
  update(change) {
    const store = this.#store;
    const { layers, strings, places } = store.profile.data;
    if (!layers) return;
    const [paths, ofScopes] = [layerPaths(layers, strings), layerSums(store, layers)];
    const whole = ofScopes[layers.parent.length];
    const below = groupBy([...layers.rows.keys()], (at) => layers.rows[at].parent);
    const chosen = paths.indexOf(store.selection.name ?? "");
    const follows = change.pick && change.origin !== this;
    if (follows) this.#openTo(chosen, layers.rows, paths);
    const fields = this.#fields(layers, whole);

    /** @type {GridRow[]} */
    const rows = [];
    /** @type {(at: number, depth: number) => boolean} Tells whether it has marked a row. */
    const show = (at, depth) => {
      const [row, path] = [layers.rows[at], paths[at]];
      const sum = together(
        layers,
        row.scopes.map((scope) => ofScopes[scope]),
      );
      if (store.totals.isRange && !sum.host && !total(sum.device)) return false;
      const inner = groupBy(below.get(at) ?? [], (one) => layers.rows[one].isMember);
      const members = inner.get(true)?.length;
      const isApart = this.#apart.has(path) || !inner.has(false);
      const children = inner.get(isApart) ?? [];
      const isLarge = weight(layers, sum) > OPEN_SHARE * weight(layers, whole);
      const leadsOn = chosen < 0 && sum.isMatched;
      const startsOpen = !row.isMember && inner.has(false) && (isLarge || leadsOn);
      const fold = this.#folds.row(path, depth, children.length > 0, startsOpen);
      const [costliest] = [...sum.byPlace].reduce((a, b) => (b[1] > a[1] ? b : a), [-1, 0]);
      /** @type {GridRow} */
      const shown = {
        ...fold,
        choose: () => store.toggle({ name: path }, this),
        cells: () => [
          ...fields.map(({ cell }) => cell(sum)),
          [
            twisty(fold),
            el(
              "span",
              { title: path, class: strings[row.name] ? "" : "muted" },
              strings[row.name] || path,
            ),
            row.copies > 1 && el("span", "where", `×${row.copies}`),
            members ? this.#switch(path, members, inner.has(false)) : undefined,
            el(
              "span",
              { class: "muted where", title: places[costliest]?.code },
              places[costliest]?.label,
            ),
          ],
        ],
      };
      rows.push(shown);
      const marksBelow =
        (fold.open ? children : []).filter((one) => show(one, depth + 1)).length > 0;
      // A line or a kernel marks the innermost layers that it works for.
      shown.marked = chosen < 0 ? sum.isMatched && !marksBelow : at === chosen;
      return shown.marked || marksBelow;
    };
    for (const at of below.get(-1) ?? []) show(at, 0);
    const meaning = "Each includes those beneath it. Its costliest line follows its name.";
    const headings = [...fields, { title: "layer", style: "code", meaning }];
    this.#grid.show(headings, rows, "No layer ran in this range.");
    fill(this.#remark, ...prose(layers.summed)).hidden = layers.rows.every((x) => x.copies < 2);
    if (follows) this.#grid.reveal(rows.findIndex((row) => row.marked));
  }

  /**
   * @param {number} at
   * @param {LayerRow[]} rows
   * @param {string[]} paths
   */
  #openTo(at, rows, paths) {
    for (; at >= 0 && rows[at].parent >= 0; at = rows[at].parent) {
      const outer = paths[rows[at].parent];
      this.#folds.open(outer);
      if (rows[at].isMember) this.#apart.add(outer);
      else this.#apart.delete(outer);
    }
  }

  /**
   * Returns the control that takes a folded row apart, and folds it again.
   * @param {string} path
   * @param {number} count
   * @param {boolean} hasSums
   */
  #switch(path, count, hasSums) {
    if (!hasSums) return el("span", "muted where", `${count} layers`);
    const isApart = this.#apart.has(path);
    const meaning = isApart ? "Sum these layers" : "Show these layers one by one";
    const onclick = () => {
      if (!this.#apart.delete(path)) this.#apart.add(path);
      this.#folds.open(path);
      this.update({});
    };
    const control = button(isApart ? "fold" : `show all ${count}`, meaning, onclick, "link where");
    control.addEventListener("click", (event) => event.stopPropagation());
    return control;
  }

  /**
   * @param {Layers} layers
   * @param {LayerSum} whole
   * @returns {Field[]}
   */
  #fields(layers, whole) {
    const { totals, profile } = this.#store;
    const { measure, phases } = layers;
    const byPhase = (/** @type {LayerSum} */ sum) => (measure === "flops" ? sum.flops : sum.device);
    const work = (/** @type {number} */ count) =>
      Number.isNaN(count) ? "unknown" : count > 0 && amount(count, "FLOP");
    /** @type {(sum: LayerSum, ns: number) => Child} */
    const time = (sum, ns) => {
      const isRough = sum.isUnseen || sum.rough > ESTIMATED_SHARE * total(sum.device);
      return ns > 0 && (totals.lacksKernels ? "≥" : isRough ? "~" : "") + duration(ns);
    };
    /** @type {Record<Layers["measure"], Field>} */
    const amounts = {
      device: {
        title: "device",
        style: "number",
        meaning: "Time in kernels. One that fuses several layers is shared by an estimate (~).",
        cell: (sum) => time(sum, total(sum.device)) || (sum.isUnseen && "unknown"),
      },
      host: {
        title: "host",
        style: "number",
        meaning: "Time inside the JAX calls that the layer made",
        cell: ({ host }) => host > 0 && duration(host),
      },
      flops: {
        title: "FLOPs",
        style: "number work",
        meaning: "Of all calls",
        cell: (sum) => work(total(sum.flops)),
      },
    };
    const tones = Object.fromEntries(
      [...phases, measure].map((name, at) => [name, profile.data.tones[PHASE_TONES[at]]]),
    );
    /** @type {(sum: LayerSum) => Record<string, number>} */
    const parts = (sum) =>
      measure === "host"
        ? { host: sum.host }
        : Object.fromEntries([...phases, measure].map((name, at) => [name, byPhase(sum)[at]]));
    const describe =
      measure === "flops" ? (/** @type {number} */ x) => amount(x, "FLOP") : duration;
    const present = [...phases.keys()].filter((at) => byPhase(whole)[at]);
    const others = [
      measure === "host" && total(whole.device) > 0 && amounts.device,
      measure === "device" && hasHostTime(layers) && amounts.host,
      measure !== "flops" && layers.flops?.some(Boolean) && !totals.isRange && amounts.flops,
    ];
    return [
      { ...amounts[measure], style: `${amounts[measure].style} strong` },
      {
        title: "",
        style: "share",
        cell: (sum) =>
          weight(layers, sum) > 0 && percent(weight(layers, sum), weight(layers, whole)),
      },
      {
        title: "",
        style: "bar optional",
        cell: (sum) => meter(tones, parts(sum), weight(layers, whole), describe),
      },
      ...(present.length > 1 ? present : []).map((at) => ({
        title: phases[at],
        style: `number ${phases[at]} ${measure === "flops" ? "work" : ""}`,
        cell: (/** @type {LayerSum} */ sum) =>
          measure === "flops" ? work(sum.flops[at]) : time(sum, sum.device[at]),
      })),
      ...others.flatMap((field) => (field ? [{ ...field, style: `${field.style} optional` }] : [])),
    ];
  }
}

/**
 * @param {Layers} layers
 * @param {LayerSum} sum
 */
function weight({ measure }, sum) {
  return measure === "host" ? sum.host : total(sum[measure].map((one) => one || 0));
}

/**
 * The layers inside a compiled program make no calls of their own.
 * @param {Layers} layers
 */
function hasHostTime({ pieces, rows }) {
  const outside = rows.find(({ name }) => !name)?.scopes[0];
  return pieces.host.some((time, piece) => time > 0 && pieces.scope[piece] !== outside);
}
