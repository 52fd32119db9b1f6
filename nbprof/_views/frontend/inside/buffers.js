// What a compiled program holds in memory, at its peak or at any other point of its schedule.

import { button, el, fill, menu, prose } from "../dom.js";
import { Folds } from "../folds.js";
import { Grid } from "../grid.js";
import { swatch } from "../meter.js";
import { grouped, size } from "../units.js";
import { BufferChart } from "./buffer_chart.js";
import { alive, held, isPicked, nameOf, sum } from "./buffer_plan.js";
import { BufferRows, HEADINGS } from "./buffer_rows.js";

/** @import {Change, Store} from "../store.js" */
/** @import {Tooltip} from "../tooltip.js" */

const MOST_IN_TOOLTIP = 4;

export class BufferView {
  #programs = menu("program", [], () => this.update({}));
  #grouping = menu("group by", ["line", "layer", "nothing"], () => this.#list());
  #toPeak = button("Peak", "Go back to the peak", () => {
    this.#chart.focus(); // A button that is disabled loses the focus.
    this.#chart.move(this.#plan?.peak ?? 0);
  });
  rangeHint = "A program's buffers are the same in any range.";
  #headline = el("div", "needs");
  #legend = el("div", "legend");
  #remarks = el("div");
  #grid = new Grid("Buffers", "treegrid");
  /** @type {BufferProgram | undefined} */
  #program;
  #store;
  #chart;
  #rows;

  /**
   * @param {Store} store
   * @param {Tooltip} tooltip
   */
  constructor(store, tooltip) {
    this.#store = store;
    this.#rows = new BufferRows(store, this, new Folds(() => this.#list()));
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
    // The same program comes again with more detail.
    const position =
      program.name === this.#program?.name ? this.#plan?.positions[this.#chart.at] : undefined;
    const { plan, total, headline, remarks } = (this.#program = program);
    fill(this.#headline, headline);
    fill(this.#remarks, ...remarks.map((remark) => el("div", "hint", ...prose(remark))));
    this.#chart.element.hidden = this.#legend.hidden = this.#grid.element.hidden = !plan;
    if (plan) this.#chart.draw(plan, total, this.#bands, position);
  }

  /**
   * Draws what the selected line or layer holds.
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
    return plan ? [...plan.place.keys()].filter((one) => isPicked(this.#store, plan, one)) : [];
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
    const rows = this.#rows.at(plan, this.#program?.total ?? 0, at, this.#grouping.select.value);
    this.#grid.show(HEADINGS, rows, "Nothing is held here.");
    return rows;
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
        const text = `${size(plan.bytes[one])} ${nameOf(plan, one, this.#data.strings)} `;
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

  /** @param {number} band */
  #swatch(band) {
    return swatch(this.#bands[band].colour);
  }
}
