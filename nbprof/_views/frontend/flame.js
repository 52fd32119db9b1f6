// The branches as a flame graph, with the root at the top.

import { consume, el, fill, isShortcut } from "./dom.js";
import { channels, inkOn } from "./theme.js";
import { percent } from "./units.js";

/** @import {Store} from "./store.js" */
/** @import {Branch, Branching} from "./branching.js" */
/** @import {Tooltip} from "./tooltip.js" */

const ROW_PX = 20;
const NARROWEST_SHARE = 0.001;
const MAX_BOXES = 4000;

export class FlameView {
  #store;
  #branching;
  #tooltip;
  #area = el("div", "boxes");
  /** @type {Map<Branch, HTMLElement>} */
  #boxes = new Map();
  /** The keys of the branch that fills the width, and of the one that has the keyboard. */
  #zoomed = "";
  #cursor = "";

  /**
   * @param {Store} store
   * @param {Branching} branching
   * @param {Tooltip} tooltip
   */
  constructor(store, branching, tooltip) {
    this.#store = store;
    this.#branching = branching;
    this.#tooltip = tooltip;
    this.controls = branching.controls;
    const onkeydown = (/** @type {KeyboardEvent} */ event) => this.#onKey(event);
    const named = { role: "group", "aria-label": "Flame graph", tabindex: 0 };
    const onpointerleave = () => tooltip.hide();
    this.element = el("div", { class: "flame", ...named, onkeydown, onpointerleave }, this.#area);
  }

  update() {
    const branching = this.#branching;
    const { measure } = branching;
    const root = branching.root();
    this.#boxes.clear();
    let top = root;
    for (let next = /** @type {Branch | undefined} */ (root); next;) {
      this.#add((top = next), 0, 1, root);
      next = branching
        .children(top)
        .find(({ key, total }) => total[measure] && `${this.#zoomed}/`.startsWith(`${key}/`));
    }
    const todo = [{ parent: top, left: 0 }];
    for (let { parent, left } of todo) {
      for (const child of branching.children(parent)) {
        const width = child.total[measure] / top.total[measure];
        if (!(width >= NARROWEST_SHARE) || this.#boxes.size >= MAX_BOXES) break;
        this.#add(child, left, width, root);
        todo.push({ parent: child, left });
        left += width;
      }
    }
    const isEmpty = !root.total[measure];
    const nothing = el("div", "nothing", `Nothing here has any ${measure} to draw.`);
    fill(this.#area, ...(isEmpty ? [nothing] : this.#boxes.values()));
    const depth = Math.max(...[...this.#boxes.keys()].map(({ depth }) => depth));
    this.#area.style.height = isEmpty ? "" : `${(depth + 2) * ROW_PX}px`;
  }

  /**
   * @param {Branch} branch
   * @param {number} left A share of the graph's width, like `width`.
   * @param {number} width
   * @param {Branch} root
   */
  #add(branch, left, width, root) {
    const { measure, countsOnly } = this.#branching;
    const { matches, profile } = this.#store;
    const { name, kind, library, place, total, sites } = branch;
    const tone = countsOnly ? "dispatch" : total.cost ? total.mainCause : "device";
    const colour = profile.data.tones[library || !branch.parent ? "step" : tone];
    const isDim = matches && !sites.some((site) => matches[site]);
    const what = kind === "compile" ? `compile ${name}` : this.#branching.label(branch);
    const label = !place || library ? what : `${place.label} ${place.code || name}`;
    const amount = `${total.text(measure)} · ${percent(total[measure], root.total[measure])}`;
    const box = el(
      "div",
      {
        class: `box ${isDim ? "dim" : ""} ${branch.key === this.#cursor ? "cursor" : ""}`,
        role: "button",
        "aria-pressed": this.#branching.isMarked(branch),
        style:
          `left:${100 * left}%;width:${100 * width}%;top:${(branch.depth + 1) * ROW_PX}px;` +
          `background:${colour};color:${inkOn(channels(colour))}`,
        onclick: (event) => this.#choose(branch, event.detail === 2),
        onpointermove: (event) =>
          this.#tooltip.show(
            event,
            el("b", "", `${kind || library} ${kind === "kernel" ? what : name}`),
            kind === "kernel" && what !== name && name,
            place && el("code", "", `${place.label} ${place.code}`),
            `${measure} ${amount}`,
            el("span", "muted", "Double-click to zoom"),
          ),
      },
      width > 0.015 &&
        el("span", "", `${library && `${library}: `}${label}  ${total.text(measure)}`),
    );
    this.#boxes.set(branch, box);
  }

  /**
   * @param {Branch} branch
   * @param {boolean} zooms
   */
  #choose(branch, zooms) {
    this.#cursor = branch.key;
    if (zooms || this.#zoomed.startsWith(`${branch.key}/`)) this.#zoomed = branch.key;
    this.#store.pick(branch.parent ? this.#branching.picked(branch) : {}, this);
    this.#tooltip.hide();
    this.update();
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (isShortcut(event) || event.shiftKey) return;
    const drawn = [...this.#boxes.keys()];
    const here = drawn.find(({ key }) => key === this.#cursor) ?? drawn[0];
    const row = drawn.filter(({ depth }) => depth === here.depth);
    /** @type {Record<string, Branch | undefined>} */
    const targets = {
      ArrowUp: here.parent,
      ArrowDown: drawn.find(({ parent }) => parent === here),
      ArrowLeft: row[row.indexOf(here) - 1],
      ArrowRight: row[row.indexOf(here) + 1],
      Enter: here,
    };
    if (!(event.key in targets)) return;
    consume(event);
    const target = targets[event.key] ?? here;
    this.#choose(target, event.key === "Enter");
    const [top, { scrollTop, clientHeight }] = [(target.depth + 1) * ROW_PX, this.element];
    this.element.scrollTop = Math.min(Math.max(scrollTop, top + ROW_PX - clientHeight), top);
  }
}
