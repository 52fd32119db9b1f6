// The branch tree.

import { el } from "./dom.js";
import { Folds, twisty } from "./folds.js";
import { Grid } from "./grid.js";
import { meter } from "./meter.js";
import { duration, grouped, percent } from "./units.js";

/** @import {Store, Change} from "./store.js" */
/** @import {Branch, Branching} from "./branching.js" */
/** @import {GridRow, Heading} from "./grid.js" */

const OPEN_SHARE = 0.1; // Larger branches start open.
const OPEN_ROWS = 200;

export class BranchView {
  #store;
  #branching;
  #grid = new Grid("Branches", "treegrid");
  #folds = new Folds(() => this.update({}));
  element = this.#grid.element;

  /**
   * @param {Store} store
   * @param {Branching} branching
   */
  constructor(store, branching) {
    this.#store = store;
    this.#branching = branching;
    this.controls = branching.controls;
  }

  /** @param {Change} change */
  update(change) {
    const branching = this.#branching;
    const { measure } = branching;
    const root = branching.root();
    const marked = change.pick && change.origin !== this ? branching.findMarked(root) : undefined;
    for (let above = marked?.parent; above; above = above.parent) this.#folds.open(above.key);

    const whole = root.total[measure];
    /** @type {GridRow[]} */
    const rows = [];
    const todo = [...branching.children(root)].reverse();
    let markedAt = -1;
    for (let branch; (branch = todo.pop());) {
      const children = branching.children(branch);
      const startsOpen =
        !branching.isBottomUp &&
        branch.total[measure] > OPEN_SHARE * whole &&
        rows.length < OPEN_ROWS;
      const fold = this.#folds.row(branch.key, branch.depth, children.length > 0, startsOpen);
      if (branch === marked) markedAt = rows.length;
      rows.push(this.#row(branch, whole, fold));
      if (fold.open) for (let at = children.length; at--;) todo.push(children[at]);
    }
    const where = this.#store.totals.isRange ? "in this range" : "here";
    this.#grid.show(this.#headings(), rows, `There are no such events ${where}.`);
    if (marked) this.#grid.reveal(markedAt);
  }

  /** @returns {Heading[]} */
  #headings() {
    const { isBottomUp, countsOnly, counted, measure } = this.#branching;
    const total = {
      title: "total",
      meaning: `The ${measure} with all that was called or launched. ~ is estimated.`,
    };
    const self = { title: "self", meaning: `The ${measure} without the lines that were called` };
    return [
      { ...(isBottomUp ? self : total), style: "number strong" },
      { title: "", style: "share" },
      { title: "", style: "bar optional" },
      { ...(isBottomUp ? total : self), style: "number" },
      { title: counted, style: countsOnly ? "absent" : "number short" },
      { title: "", style: "code" },
    ];
  }

  /**
   * @param {Branch} branch
   * @param {number} whole
   * @param {ReturnType<Folds["row"]>} fold
   * @returns {GridRow}
   */
  #row(branch, whole, fold) {
    const [store, branching] = [this.#store, this.#branching];
    const { kind, name, library, place, total: sum } = branch;
    const cells = () => {
      const { measure, isBottomUp, counted } = branching;
      const { self, total } = branching.amounts(branch);
      const label = branching.label(branch);
      const isCount = measure === "calls" || measure === "count";
      const tone = measure === "device" ? "device" : isCount ? "dispatch" : sum.mainCause;
      const parts = measure === "cost" ? sum.parts : { [tone]: sum[measure] };
      return [
        sum.text(measure),
        sum[measure] >= whole / 200 && whole > 0 && percent(sum[measure], whole),
        meter(store.profile.data.tones, parts, whole, isCount ? grouped : duration),
        (isBottomUp ? total : self)?.text(measure),
        (store.profile.data.isForeign ? self : sum).text(kind ? "count" : counted),
        [
          twisty(fold),
          (kind || library) && el("span", "tag", kind || library),
          place && !library && el("span", "muted", `${place.label} `),
          (name !== "<module>" || !place?.code) &&
            el(place && !library ? "b" : "span", "", `${label} `),
          label !== name && el("span", "muted", name),
          place && el("span", library ? "muted" : "", library ? place.label : place.code),
        ],
      ];
    };
    const choose = () => store.toggle(branching.picked(branch), this);
    const style = library ? "library" : "";
    return { ...fold, cells, choose, style, marked: branching.isMarked(branch) };
  }
}
