// What a compiled program holds in memory, at its peak or at any other point of its schedule.

import { button, el, fill, menu, prose } from "../dom.js";
import { Grid } from "../grid.js";
import { swatch } from "../meter.js";
import { counted, grouped, percent, size } from "../units.js";
import { BufferChart } from "./buffer_chart.js";

/** @import {GridRow, Heading} from "../grid.js" */
/** @import {Change, Store} from "../store.js" */
/** @import {Tooltip} from "../tooltip.js" */

/**
 * @typedef {object} Group
 * @property {string} key
 * @property {number[]} buffers
 * @property {string} [name] It has this or a `place`, unless its line is not known.
 * @property {Place} [place]
 * @property {number} [parts] Of a layer: how many parts of their scopes its buffers share.
 */

const [ARGUMENT, KEPT, RESERVED] = [0, 1, 4];
const MOST_IN_TOOLTIP = 4;

/** @type {Heading[]} */
const HEADINGS = [
  { title: "bytes", style: "number" },
  { title: "", style: "share", meaning: "Of the program's peak" },
  { title: "", style: "bar optional" },
  { title: "kept", style: "number optional", meaning: "Kept for the backward pass" },
  { title: "what", style: "code" },
  { title: "layer", style: "code minor optional" },
  { title: "line", style: "place", meaning: "~ is inferred, since XLA left no line" },
];

export class BufferView {
  #programs = menu("program", [], () => this.update({}));
  #grouping = menu("group by", ["line", "layer", "nothing"], () => this.#list());
  #toPeak = button("Peak", "Go back to the peak", () => this.#chart.move(this.#plan?.peak ?? 0));
  #headline = el("div", "needs");
  #legend = el("div", "legend");
  #remarks = el("div");
  #grid = new Grid("Buffers", "treegrid");
  /** @type {Set<string>} The groups that were opened, or closed if they start open. */
  #flipped = new Set();
  /** @type {BufferProgram | undefined} */
  #program;
  #store;
  #chart;

  /**
   * @param {Store} store
   * @param {Tooltip} tooltip
   */
  constructor(store, tooltip) {
    this.#store = store;
    this.#chart = new BufferChart(
      tooltip,
      (at) => this.#describe(at),
      () => this.#list(),
    );
    this.controls = [this.#programs.element, this.#grouping.element, this.#toPeak];
    const parts = [this.#headline, this.#chart.element, this.#legend, this.#grid.element];
    this.element = el("div", "buffers", ...parts, this.#remarks);
  }

  get #data() {
    return this.#store.profile.data;
  }

  get #plan() {
    return this.#program?.plan ?? undefined;
  }

  get #bands() {
    return this.#data.buffers?.bands ?? [];
  }

  /** @param {Change} change */
  update({ pick, origin }) {
    const programs = this.#data.buffers?.programs ?? [];
    const { select, element } = this.#programs;
    if (select.length !== programs.length) {
      const options = programs.map((one) => el("option", {}, `${one.name} (${size(one.total)})`));
      fill(select, ...options);
    }
    element.hidden = programs.length < 2;
    const isFromElsewhere = pick && origin !== this;
    if (isFromElsewhere && !this.#picked(programs[select.selectedIndex].plan).length) {
      const holder = programs.findIndex(({ plan }) => this.#picked(plan).length);
      if (holder >= 0) select.selectedIndex = holder;
    }
    if (programs[select.selectedIndex] !== this.#program)
      this.#draw(programs[select.selectedIndex]);
    this.#mark(isFromElsewhere);
    const rows = this.#list();
    if (isFromElsewhere) this.#grid.reveal(rows.findIndex((row) => row.marked));
    this.#store.askForDetail();
  }

  /** @param {BufferProgram} program */
  #draw(program) {
    const { plan, total, headline, remarks } = (this.#program = program);
    fill(this.#headline, headline);
    fill(this.#remarks, ...remarks.map((remark) => el("div", "hint", ...prose(remark))));
    this.#chart.element.hidden = this.#legend.hidden = this.#grid.element.hidden = !plan;
    if (plan) this.#chart.draw(plan, total, this.#bands);
  }

  /**
   * Draws what the selected line holds.
   * @param {boolean | undefined} mayMove Go to where it holds most, if it holds nothing here.
   */
  #mark(mayMove) {
    const plan = this.#plan;
    const picked = this.#picked(plan);
    if (!plan || !picked.length) return this.#chart.mark(undefined);
    const bytes = Array.from(plan.positions, (_, at) => sum(plan, alive(plan, at, picked)));
    this.#chart.mark(bytes);
    if (mayMove && !bytes[this.#chart.at]) this.#chart.move(bytes.indexOf(Math.max(...bytes)));
  }

  /** @param {BufferPlan | null | undefined} plan */
  #picked(plan) {
    if (!plan || !this.#store.hasLine) return [];
    const { places } = this.#data;
    return [...plan.place.keys()].filter((one) => this.#store.isPicked(places[plan.place[one]]));
  }

  #list() {
    const [plan, { at }] = [this.#plan, this.#chart];
    if (!plan) return [];
    this.#toPeak.disabled = at === plan.peak;
    const swatches = this.#bands.map(
      ({ name }, band) =>
        plan.levels[band].some(Boolean) &&
        el("span", "", this.#swatch(band), `${name} ${size(plan.levels[band][at])}`),
    );
    fill(this.#legend, el("b", "", this.#where(plan, at)), ...swatches);
    const buffers = alive(plan, at);
    const rows =
      this.#grouping.select.value === "nothing"
        ? buffers.map((one) => this.#bufferRow(plan, one, 0))
        : this.#groups(plan, buffers).flatMap((group) => this.#groupRows(plan, group, 0));
    const rest = held(plan, at) - sum(plan, buffers);
    if (rest >= 1) {
      const cells = () => [...this.#share(rest), "", "", "smaller buffers", "", ""];
      rows.push({ cells, style: "muted" });
    }
    this.#grid.show(HEADINGS, rows, "Nothing is held here.");
    return rows;
  }

  /**
   * @param {BufferPlan} plan
   * @param {number[]} buffers
   * @returns {Group[]}
   */
  #groups(plan, buffers) {
    const given = buffers.filter((one) => plan.band[one] === ARGUMENT);
    const made = buffers.filter((one) => plan.band[one] !== ARGUMENT);
    /** @type {Group[]} */
    const groups = [{ key: "arguments", name: "arguments", buffers: given }];
    if (this.#grouping.select.value === "line") {
      for (const own of divided(made, (one) => plan.place[one])) {
        const place = this.#data.places[plan.place[own[0]]];
        groups.push({ key: `line ${place?.file}:${place?.line}`, place, buffers: own });
      }
    } else {
      const rest = made.filter((one) => !this.#scope(plan, one).length);
      groups.push(...this.#layers(plan, made, 0));
      groups.push({ key: "no layer", name: "(in no layer)", buffers: rest });
    }
    return largestFirst(plan, groups);
  }

  /**
   * Returns the layers beneath the first `parts` of the scopes of some buffers.
   * @param {BufferPlan} plan
   * @param {number[]} buffers
   * @param {number} parts
   * @returns {Group[]}
   */
  #layers(plan, buffers, parts) {
    const inside = buffers.filter((one) => this.#scope(plan, one).length > parts);
    return divided(inside, (one) => this.#scope(plan, one)[parts]).map((own) => {
      const [first, ...others] = own.map((one) => this.#scope(plan, one));
      const differs = first.findIndex((name, at) => others.some((other) => other[at] !== name));
      const shared = first.slice(0, differs < 0 ? undefined : differs);
      const name = shared.slice(parts).join("/");
      return { key: `layer ${shared.join("/")}`, name, buffers: own, parts: shared.length };
    });
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} one
   */
  #scope(plan, one) {
    return this.#data.strings[plan.scope[one]].split("/").filter(Boolean);
  }

  /**
   * @param {BufferPlan} plan
   * @param {Group} group
   * @param {number} depth
   * @returns {GridRow[]}
   */
  #groupRows(plan, { key, name, place, buffers, parts = Infinity }, depth) {
    // The outermost layer is mostly the whole model, so it starts open.
    const open = this.#flipped.has(key) !== (depth === 0 && parts < Infinity);
    const toggle = () => {
      if (!this.#flipped.delete(key)) this.#flipped.add(key);
      this.#list();
    };
    const isPicked = (/** @type {number} */ one) =>
      this.#store.isPicked(this.#data.places[plan.place[one]]);
    const cells = () => {
      const text = name ?? (place?.code || "(no source)");
      const count = el("span", "muted", `  ${counted(buffers.length, "buffer")}`);
      const scopes = buffers.map((one) => this.#data.strings[plan.scope[one]]);
      return [
        ...this.#amounts(plan, buffers),
        [indent(depth), el("span", "twisty"), el("span", { title: text }, text), count],
        name ? "" : summarised(scopes),
        place?.label,
      ];
    };
    const choose = place ? () => this.#store.toggle({ place }, this) : toggle;
    const row = { cells, depth, open, toggle, choose, marked: buffers.some(isPicked) };
    if (!open) return [row];
    const layers = largestFirst(plan, this.#layers(plan, buffers, parts));
    const own = buffers.filter((one) => this.#scope(plan, one).length <= parts);
    return [
      row,
      ...layers.flatMap((layer) => this.#groupRows(plan, layer, depth + 1)),
      ...own.map((one) => this.#bufferRow(plan, one, depth + 1)),
    ];
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} one
   * @param {number} depth
   * @returns {GridRow}
   */
  #bufferRow(plan, one, depth) {
    const { places, strings } = this.#data;
    /** @type {Place | undefined} */
    const place = places[plan.place[one]];
    const cells = () => {
      const [phase, layer] = [strings[plan.phase[one]], strings[plan.scope[one]]];
      const tag = plan.band[one] === RESERVED ? "not written yet" : phase !== "forward" && phase;
      return [
        ...this.#amounts(plan, [one]),
        [indent(depth && depth + 1), `${this.#name(plan, one)} `, tag && el("span", "tag", tag)],
        el("span", { title: layer }, layer),
        place &&
          el("span", { title: place.code }, `${plan.inferred[one] ? "~" : ""}${place.label}`),
      ];
    };
    const choose = place && (() => this.#store.toggle({ place }, this));
    return { cells, depth, choose, marked: this.#store.isPicked(place) };
  }

  /**
   * @param {BufferPlan} plan
   * @param {number[]} buffers
   */
  #amounts(plan, buffers) {
    const ofBand = (/** @type {number} */ band) => buffers.filter((one) => plan.band[one] === band);
    const parts = this.#bands.map((_, band) => sum(plan, ofBand(band)));
    const meter = this.#bands.map(({ colour }, band) => {
      const style = `width:${(100 * parts[band]) / (this.#program?.total || 1)}%;background:${colour}`;
      return parts[band] > 0 && el("i", { style });
    });
    const isKnown = buffers.some((one) => !Number.isNaN(plan.bytes[one]));
    return [
      ...(isKnown ? this.#share(sum(plan, buffers)) : ["unknown", ""]),
      el("div", "meter", ...meter),
      parts[KEPT] ? size(parts[KEPT]) : "",
    ];
  }

  /** @param {number} bytes */
  #share(bytes) {
    return [size(bytes), percent(bytes, this.#program?.total ?? 0)];
  }

  /** @param {number} at */
  #describe(at) {
    const plan = this.#plan;
    if (!plan) return [];
    const largest = alive(plan, at).slice(0, MOST_IN_TOOLTIP);
    return [
      el("b", "", this.#where(plan, at)),
      ...largest.map((one) => {
        const line = el("span", "muted", this.#data.places[plan.place[one]]?.label);
        const text = `${size(plan.bytes[one])} ${this.#name(plan, one)} `;
        return el("span", "", this.#swatch(plan.band[one]), text, line);
      }),
    ];
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} at
   */
  #where(plan, at) {
    const position = `op ${grouped(plan.positions[at] + 1)} of ${grouped(plan.count)}`;
    return `${size(held(plan, at))} at ${at === plan.peak ? `the peak, ${position}` : position}`;
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} one
   */
  #name(plan, one) {
    return `${this.#data.strings[plan.shape[one]]} ${this.#data.strings[plan.op[one]]}`;
  }

  /** @param {number} band */
  #swatch(band) {
    return swatch(this.#bands[band].colour);
  }
}

/**
 * Returns those of some buffers that are held at a position, largest first.
 * @param {BufferPlan} plan
 * @param {number} at
 */
function alive(plan, at, buffers = [...plan.first.keys()]) {
  const position = plan.positions[at];
  return buffers
    .filter((one) => plan.first[one] <= position && position <= plan.last[one])
    .sort((a, b) => (plan.bytes[b] || 0) - (plan.bytes[a] || 0));
}

/**
 * @param {BufferPlan} plan
 * @param {number} at
 */
function held(plan, at) {
  return plan.levels.reduce((total, levels) => total + levels[at], 0);
}

/**
 * @param {BufferPlan} plan
 * @param {number[]} buffers
 */
function sum(plan, buffers) {
  return buffers.reduce((total, one) => total + (plan.bytes[one] || 0), 0);
}

/**
 * @param {number[]} buffers
 * @param {(one: number) => unknown} keyOf
 */
function divided(buffers, keyOf) {
  /** @type {Map<unknown, number[]>} */
  const groups = new Map();
  for (const one of buffers) {
    if (!groups.get(keyOf(one))?.push(one)) groups.set(keyOf(one), [one]);
  }
  return [...groups.values()];
}

/**
 * @param {BufferPlan} plan
 * @param {Group[]} groups
 */
function largestFirst(plan, groups) {
  return groups
    .filter(({ buffers }) => buffers.length)
    .sort((a, b) => sum(plan, b.buffers) - sum(plan, a.buffers));
}

/** @param {number} depth */
function indent(depth) {
  return el("span", { style: `padding-left:${16 * depth}px` });
}

/** @param {string[]} scopes */
function summarised(scopes) {
  const [first, ...others] = new Set(scopes.filter(Boolean));
  return others.length ? `${first} and ${grouped(others.length)} more` : first;
}
