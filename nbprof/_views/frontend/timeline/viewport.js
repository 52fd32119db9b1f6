const SHORTEST_NS = 20;

/** The stretch of time that is in view. */
export class Viewport {
  start = 0;
  #onChange;

  /**
   * @param {number} limit Where the timeline ends.
   * @param {() => void} onChange
   */
  constructor(limit, onChange) {
    this.limit = this.end = Math.max(limit, SHORTEST_NS);
    this.#onChange = onChange;
  }

  get span() {
    return this.end - this.start;
  }

  get isWhole() {
    return this.span >= this.limit;
  }

  /** @param {number} share Of the way across the view. */
  timeAt(share) {
    return this.start + share * this.span;
  }

  /**
   * @param {number} start
   * @param {number} end
   */
  show(start, end) {
    const span = Math.min(Math.max(end - start, SHORTEST_NS), this.limit);
    this.start = Math.min(Math.max((start + end - span) / 2, 0), this.limit - span);
    this.end = this.start + span;
    this.#onChange();
  }

  /**
   * Shows a stretch with a margin around it.
   * @param {number} start
   * @param {number} end
   */
  frame(start, end) {
    const margin = (end - start) / 8;
    this.show(start - margin, end + margin);
  }

  /**
   * Multiplies the span by `factor`, and keeps the time at `share` of the width where it is.
   * @param {number} factor
   */
  zoom(factor, share = 0.5) {
    const span = Math.min(Math.max(this.span * factor, SHORTEST_NS), this.limit);
    const start = this.timeAt(share) - share * span;
    this.show(start, start + span);
  }

  /** @param {number} share Of the span. */
  pan(share) {
    this.show(this.timeAt(share), this.timeAt(1 + share));
  }

  /**
   * Pans, if it has to, until some of a stretch is in view.
   * @param {number} start
   * @param {number} end
   */
  include(start, end) {
    if (end < this.start || start > this.end) this.pan((start - this.start) / this.span - 0.3);
  }
}
