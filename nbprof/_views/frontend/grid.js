// A table or tree that works by keyboard, and holds only the rows near those in view.

import { consume, el, fill, isShortcut } from "./dom.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} Heading
 * @property {string} title
 * @property {string} style The classes of the column's cells.
 * @property {string} [meaning]
 * @property {() => void} [sort]
 * @property {"ascending" | "descending"} [sorted]
 */

/**
 * @typedef {object} GridRow
 * @property {() => (Child | Child[])[]} cells
 * @property {string} [style]
 * @property {boolean} [marked]
 * @property {() => void} [choose]
 * @property {number} [depth]
 * @property {boolean} [open] Left out for a row that has no children.
 * @property {() => void} [toggle]
 */

const ROW_PX = 20;
const CHUNK = 40;

export class Grid {
  /** @type {Heading[]} */
  #headings = [];
  /** @type {GridRow[]} */
  #rows = [];
  #head = el("div", { class: "row head", role: "row" });
  #body = el("div", { class: "body", role: "rowgroup" });
  #empty = "";
  #cursor = -1;
  #first = 0;
  /** @type {number | undefined} A row to scroll to, once there is a size to scroll in. */
  #wanted;

  /** @param {string} label */
  constructor(label, role = "grid") {
    const onscroll = () => this.#firstRow() !== this.#first && this.#draw();
    const onkeydown = (/** @type {KeyboardEvent} */ event) => this.#onKey(event);
    const props = { class: "grid", role, tabindex: 0, "aria-label": label, onscroll, onkeydown };
    this.element = el("div", props, this.#head, this.#body);
    new ResizeObserver(() => {
      if (this.#wanted !== undefined) this.reveal(this.#wanted);
      onscroll();
    }).observe(this.element);
  }

  /**
   * @param {Heading[]} headings
   * @param {GridRow[]} rows
   * @param {string} empty What to say if there are no rows.
   */
  show(headings, rows, empty) {
    [this.#headings, this.#rows, this.#empty] = [headings, rows, empty];
    this.#cursor = Math.min(this.#cursor, rows.length - 1);
    this.element.setAttribute("aria-rowcount", `${rows.length + 1}`);
    const focused = [...this.#head.children].findIndex((cell) => cell.matches(":focus-within"));
    fill(this.#head, ...headings.map(headingCell));
    this.#head.children[focused]?.querySelector("button")?.focus();
    this.#draw();
  }

  /**
   * Scrolls the grid, and never the page, until a row is in view.
   * @param {number} index
   */
  reveal(index, centred = true) {
    const { element } = this;
    if (this.#rows[index]?.marked && index !== this.#cursor) {
      this.#cursor = index; // The arrows go on from what was selected elsewhere.
      this.#draw();
    }
    const room = element.clientHeight - this.#head.offsetHeight;
    this.#wanted = room > 0 ? undefined : index;
    const top = index * ROW_PX;
    if (index < 0 || room <= 0) return;
    if (top < element.scrollTop || top + ROW_PX > element.scrollTop + room) {
      const nearest = top < element.scrollTop ? top : top + ROW_PX - room;
      element.scrollTop = centred ? top - ROW_PX * Math.floor(room / ROW_PX / 2) : nearest;
      this.#draw();
    }
  }

  #firstRow() {
    const inView = Math.min(this.element.scrollTop / ROW_PX, this.#rows.length);
    return Math.max(Math.floor(inView / CHUNK) - 1, 0) * CHUNK;
  }

  #draw() {
    const first = (this.#first = this.#firstRow());
    const last = first + 3 * CHUNK + Math.ceil(this.element.clientHeight / ROW_PX);
    const rows = this.#rows.slice(first, last).map((row, at) => this.#row(row, first + at));
    // A button in a row is about to be replaced, and would take the focus with it.
    if (this.#body.matches(":focus-within")) this.element.focus({ preventScroll: true });
    fill(this.#body, ...(rows.length ? rows : [el("div", "nothing", this.#empty)]));
    this.#body.style.paddingTop = `${first * ROW_PX}px`;
    this.#body.style.height = this.#rows.length ? `${this.#rows.length * ROW_PX}px` : "";
    this.element.setAttribute("aria-activedescendant", `row-${this.#cursor}`);
  }

  /**
   * @param {GridRow} row
   * @param {number} index
   */
  #row(row, index) {
    const cells = row.cells().map((content, column) => {
      const props = { class: this.#headings[column].style, role: "gridcell" };
      return el("div", props, ...[content].flat());
    });
    const onclick = (/** @type {MouseEvent} */ event) => {
      // The second click of two, and the end of a drag over text, choose nothing.
      const isTwisty = /** @type {Element} */ (event.target).matches(".twisty");
      if (!isTwisty && event.detail === 1 && String(getSelection())) return;
      this.#cursor = index;
      (isTwisty || event.detail === 2 ? row.toggle : row.choose)?.();
    };
    return el(
      "div",
      {
        id: `row-${index}`,
        class: `row ${row.style ?? ""} ${index === this.#cursor ? "cursor" : ""}`,
        role: "row",
        "aria-rowindex": index + 2,
        "aria-selected": row.choose && (row.marked ?? false),
        "aria-level": row.depth === undefined ? undefined : row.depth + 1,
        "aria-expanded": row.open,
        onclick,
      },
      ...cells,
    );
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    if (event.target !== this.element || isShortcut(event) || event.shiftKey) return;
    const [at, rows] = [this.#cursor, this.#rows];
    /** @type {GridRow | undefined} */
    const row = rows[at];
    const page = Math.floor(this.element.clientHeight / ROW_PX) - 2;
    const parent = () =>
      rows.findLastIndex((up, i) => i < at && up.depth === (row?.depth ?? 0) - 1);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowDown: () => this.#move(at + 1),
      ArrowUp: () => this.#move(at - 1),
      PageDown: () => this.#move(at + page),
      PageUp: () => this.#move(at - page),
      Home: () => this.#move(0),
      End: () => this.#move(rows.length),
      ArrowRight: () => (row?.open === false ? row.toggle?.() : row?.open && this.#move(at + 1)),
      ArrowLeft: () => (row?.open ? row.toggle?.() : row?.depth && this.#move(parent())),
      Enter: () => row?.choose?.(),
      " ": () => row?.choose?.(),
    };
    if (event.key in actions) {
      consume(event);
      actions[event.key]();
    }
  }

  /** @param {number} index */
  #move(index) {
    this.#cursor = Math.min(Math.max(index, 0), this.#rows.length - 1);
    this.#draw();
    this.reveal(this.#cursor, false);
  }
}

/** @param {Heading} heading */
function headingCell({ title, style, meaning, sort, sorted }) {
  const props = { class: style, role: "columnheader", title: meaning, "aria-sort": sorted };
  return el("div", props, sort ? el("button", { type: "button", onclick: sort }, title) : title);
}
