// The bytes that a program holds, stacked over its schedule.

import { consume, el, fill, isShortcut, svg } from "../dom.js";
import { grouped, size } from "../units.js";

/** @import {Child} from "../dom.js" */
/** @import {Tooltip} from "../tooltip.js" */

const HEADROOM = 1.14; // For the label of the total.
const PAGE = 20;

export class BufferChart {
  /** Indexes the plan's positions. */
  at = 0;
  /** @type {BufferPlan | undefined} */
  #plan;
  #top = 1;
  #picked = svg("path", { class: "picked" });
  #cursor = el("div", "position");
  #phases = el("div", "phases");
  /** @type {HTMLElement} */
  #area;
  #onMove;

  /**
   * @param {Tooltip} tooltip
   * @param {(at: number) => Child[]} describe
   * @param {() => void} onMove
   */
  constructor(tooltip, describe, onMove) {
    this.#onMove = onMove;
    this.#area = el("div", {
      class: "area",
      role: "slider",
      tabindex: 0,
      "aria-label": "Position in the schedule",
      "aria-valuemin": 1,
      onclick: (event) => this.move(this.#under(event)),
      onpointermove: (event) => tooltip.show(event, ...describe(this.#under(event))),
      onpointerleave: () => tooltip.hide(),
      onkeydown: (event) => this.#onKey(event),
    });
    this.element = el("div", "schedule", this.#area, this.#phases);
  }

  /**
   * @param {BufferPlan} plan
   * @param {number} total
   * @param {BufferBand[]} bands
   * @param {number} position In the schedule. The cursor goes to the nearest that the plan has.
   */
  draw(plan, total, bands, position = plan.positions[plan.peak]) {
    this.#plan = plan;
    const count = plan.positions.length;
    let sums = Array.from(plan.positions, () => 0);
    const tops = plan.levels.map((levels) => (sums = sums.map((sum, at) => sum + levels[at])));
    this.#top = HEADROOM * Math.max(total, sums[plan.peak], 1);
    const layers = tops.map((top, band) =>
      svg("path", { d: this.#outline(top), fill: bands[band].colour }),
    );
    const box = { viewBox: `0 0 ${count} 100`, preserveAspectRatio: "none" };
    const style = `bottom:${(100 * total) / this.#top}%`;
    fill(
      this.#area,
      svg("svg", box, svg("g", {}, ...layers.reverse()), this.#picked),
      el("div", { class: "total", style }, size(total)),
      this.#cursor,
    );
    this.#area.ariaValueMax = `${plan.count}`;
    const forward = el("span", { style: `width:${(100 * plan.turn) / count}%` }, "forward pass");
    fill(this.#phases, ...(plan.turn ? [forward, el("span", "", "backward pass")] : []));
    const distances = Array.from(plan.positions, (one) => Math.abs(one - position));
    this.#place(distances.indexOf(Math.min(...distances)));
  }

  focus() {
    this.#area.focus({ preventScroll: true });
  }

  /** @param {number[] | undefined} bytes Of the selected line or layer, at each position. */
  mark(bytes) {
    this.#picked.setAttribute("d", bytes ? this.#outline(bytes) : "");
    this.#area.classList.toggle("has-pick", bytes !== undefined);
  }

  /** @param {number} at */
  move(at) {
    this.#place(at);
    this.#onMove();
  }

  /** @param {number} at */
  #place(at) {
    if (!this.#plan) return;
    const { positions, count } = this.#plan;
    this.at = Math.min(Math.max(at, 0), positions.length - 1);
    this.#cursor.style.left = `${(100 * (this.at + 0.5)) / positions.length}%`;
    this.#area.ariaValueNow = `${positions[this.at] + 1}`;
    this.#area.ariaValueText = `op ${grouped(positions[this.at] + 1)} of ${grouped(count)}`;
  }

  /** @param {number[]} bytes */
  #outline(bytes) {
    const steps = bytes.map((one, at) => `V${(100 * (1 - one / this.#top)).toFixed(2)}H${at + 1}`);
    return `M0 100${steps.join("")}V100Z`;
  }

  /** @param {MouseEvent} pointer */
  #under({ clientX }) {
    const { left, width } = this.#area.getBoundingClientRect();
    const count = this.#plan?.positions.length ?? 1;
    return Math.min(Math.max(Math.floor(((clientX - left) / width) * count), 0), count - 1);
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -PAGE, PageDown: PAGE };
    const step = { ...steps, Home: -Infinity, End: Infinity }[event.key];
    if (step === undefined || isShortcut(event)) return;
    consume(event);
    this.move(this.at + step);
  }
}
