// The timeline with its search, its buttons and its keys.

import { button, consume, el, fill, isShortcut, searchBox } from "../dom.js";
import { swatch } from "../meter.js";
import { counted } from "../units.js";
import { describe } from "./describe.js";
import { Lanes } from "./lanes.js";

/** @import {Store, Change} from "../store.js" */
/** @import {Theme} from "../theme.js" */
/** @import {Tooltip} from "../tooltip.js" */

const NARROWEST_SHARE = 0.004; // A search zooms in on a bar that is less of the view than this.
const HELP = [
  ["Ctrl+wheel, pinch", "zoom; after a click, the wheel alone"],
  ["drag, W A S D", "pan and zoom"],
  ["Shift+drag, drag the ruler", "select a range"],
  ["← → ↑ ↓", "go from bar to bar"],
  ["F, double-click", "zoom to the selection"],
  ["M", "select the bar's time"],
  ["0", "show everything"],
  ["/", "search"],
  ["Esc", "clear, then leave"],
];
const COLOURS = {
  dispatch: "JAX call",
  compile: "compile",
  sync: "sync",
  transfer: "transfer",
  wait: "wait, kernel",
  running: "unfinished work",
  callback: "callback",
  span: "span",
};
const FOREIGN_COLOURS = {
  dispatch: "op",
  compile: "compile",
  sync: "sync",
  transfer: "transfer",
  device: "kernel",
  span: "span",
  host: "other",
};

export class Timeline {
  #store;
  #lanes;
  #search = searchBox("Search events", () => this.#onSearch());
  #status = el("span", { class: "status", role: "status" });
  #details = el("div", { class: "details", hidden: true });

  /**
   * @param {Store} store
   * @param {Theme} theme
   * @param {Tooltip} tooltip
   * @param {HTMLElement} [aside] Goes in the bar.
   */
  constructor(store, theme, tooltip, aside) {
    this.#store = store;
    const lanes = (this.#lanes = new Lanes(store, theme, tooltip));
    const { view } = lanes;
    const keys = HELP.map(([key, use]) => el("span", "", el("kbd", "", key), ` ${use}`));
    const meanings = store.profile.data.isForeign ? FOREIGN_COLOURS : COLOURS;
    const colours = Object.entries(meanings).map(([tone, meaning]) =>
      el("span", "", swatch(store.profile.data.tones[tone]), meaning),
    );
    const help = el(
      "div",
      { class: "help", hidden: true },
      el("div", "legend", ...keys),
      el("div", "legend", ...colours),
    );
    const title = button(
      "Timeline",
      "Show or hide the timeline",
      () => setOpen(lanes.element.hidden !== false),
      "fold",
    );
    const controls = el(
      "span",
      "controls",
      this.#search,
      button("−", "Zoom out (S)", () => view.zoom(2)),
      button("+", "Zoom in (W)", () => view.zoom(0.5)),
      button("all", "Show everything (0)", () => view.show(0, view.limit)),
      button("?", "Keys, gestures and colours", () => (help.hidden = !help.hidden)),
    );
    const setOpen = (/** @type {boolean} */ isOpen) => {
      title.ariaExpanded = `${isOpen}`;
      lanes.element.hidden = controls.hidden = this.#status.hidden = !isOpen;
      help.hidden = true;
    };
    setOpen(true);
    const bar = el("div", "toolbar", title, aside, this.#status, controls);
    this.element = el(
      "section",
      { class: "timeline", tabindex: -1, onkeydown: (event) => this.#onKey(event) },
      ...[bar, help, lanes.element, this.#details],
    );
    // After a click on a button, the timeline's keys go on working. Enter leaves the focus there.
    controls.addEventListener("click", ({ target, detail }) => {
      if (detail && target !== this.#search) lanes.element.focus({ preventScroll: true });
    });
    lanes.onFocus = () => this.#report();
    lanes.element.addEventListener("focus", () => this.#report());
    lanes.element.addEventListener("blur", () => this.#report());
    this.#search.addEventListener("keydown", (event) => this.#onSearchKey(event));
    store.listeners.add((change) => this.#onChange(change));
    this.#report();
  }

  zoomToSelection() {
    this.#lanes.zoomToSelection();
  }

  /** @param {Change} change */
  #onChange({ data, range, pick, origin }) {
    const [lanes, store] = [this.#lanes, this.#store];
    if (data) lanes.reload();
    if (pick && origin !== lanes) {
      this.#search.value = "";
      lanes.setFocus(-1);
    }
    if (data || pick) this.#light();
    if (origin !== lanes && range && store.range) lanes.view.include(...store.range);
    if (origin !== lanes && pick && store.matches) {
      const { scene, view } = lanes;
      const ahead = scene.nextLit(view.start, -1, 1);
      const nearest = ahead < 0 ? scene.nextLit(view.start, -1, -1) : ahead;
      if (nearest >= 0) view.include(...lanes.times(nearest));
    }
    lanes.redraw();
  }

  #onSearch() {
    this.#lanes.setFocus(-1);
    this.#light();
    void this.#store.askForDetail();
  }

  #light() {
    const { profile, matches } = this.#store;
    const words = this.#search.value.toLowerCase().split(/\s+/).filter(Boolean);
    const isFound = (/** @type {number} */ site) => {
      const texts = [profile.kind(site), profile.text("name", site), profile.text("scope", site)];
      const text = [...texts, profile.label(site)].join(" ").toLowerCase();
      return +words.every((word) => text.includes(word));
    };
    const found = words.length && Uint8Array.from(profile.sites.kind, (_, site) => isFound(site));
    this.#lanes.scene.light(found || matches);
    this.#lanes.redraw();
    this.#report();
  }

  #report() {
    const { scene, focus, element } = this.#lanes;
    const [what, when, ...rest] = focus ? describe(scene, focus.bar).filter(Boolean) : [];
    fill(this.#details, ...rest.map((part) => el("span", "", part))).hidden = !rest.length;
    if (focus) {
      fill(this.#status, el("span", "what", what), el("span", "when", " · ", when));
    } else if (scene.litBefore) {
      const more = this.#search.value && scene.litEvents ? " · Enter goes to the next" : "";
      fill(
        this.#status,
        el("span", "what", `${counted(scene.litEvents, "event")} highlighted${more}`),
      );
    } else {
      const how = element.matches(":focus") ? "Wheel or W/S zooms" : "Click, then wheel to zoom";
      fill(this.#status, el("span", "what", `${how} · Shift+drag selects a range`));
    }
  }

  /** @param {KeyboardEvent} event */
  #onSearchKey(event) {
    const lanes = this.#lanes;
    const { scene, view, focus } = lanes;
    if (event.key === "Escape") {
      consume(event);
      this.#search.value = "";
      this.#light();
      lanes.element.focus({ preventScroll: true });
    } else if (event.key === "Enter" && !isShortcut(event)) {
      consume(event);
      const direction = event.shiftKey ? -1 : 1;
      const from = focus ? lanes.times(focus.bar)[0] : direction > 0 ? view.start : view.end;
      const next = scene.nextLit(from, focus?.bar ?? -1, direction);
      const bar = next < 0 ? scene.nextLit(-direction * Infinity, -1, direction) : next;
      if (bar < 0 || !scene.litBefore) return;
      const [start, end] = lanes.times(bar);
      const length = end - start;
      if (length && length < NARROWEST_SHARE * view.span)
        view.frame(start - 8 * length, end + 8 * length);
      lanes.goTo(bar);
    }
  }

  /** @param {KeyboardEvent} event */
  #onKey(event) {
    const [lanes, store] = [this.#lanes, this.#store];
    const { view, focus } = lanes;
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    if (event.target === this.#search) return;
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowLeft: () => this.#step(-1, 0),
      ArrowRight: () => this.#step(1, 0),
      ArrowUp: () => this.#step(0, -1),
      ArrowDown: () => this.#step(0, 1),
      "+": () => view.zoom(0.5),
      "=": () => view.zoom(0.5),
      "-": () => view.zoom(2),
      0: () => view.show(0, view.limit),
      m: () => store.selectRange(focus ? lanes.times(focus.bar) : [view.start, view.end], lanes),
      "/": () => this.#search.focus(),
    };
    if (key === "Escape" && focus) {
      consume(event);
      store.select({});
      lanes.setFocus(-1);
    } else if (key in actions && !isShortcut(event)) {
      consume(event);
      actions[key]();
    }
  }

  /**
   * Chooses the next bar along the row, or the nearest one in the next row that has any.
   * @param {number} along
   * @param {number} down
   */
  #step(along, down) {
    const lanes = this.#lanes;
    const { scene, view, focus } = lanes;
    const rows = scene.rows.filter(({ from, to }) => from < to);
    let bar = -1;
    if (!focus) {
      const row = rows.find(({ band }) => band.kind === "events") ?? rows[0];
      bar = row ? scene.nearest(row, view.start, Infinity) : -1;
    } else if (along) {
      const [{ from, to }, [first, after]] = [scene.rowOf(focus.bar), scene.block(focus.bar)];
      const next = along > 0 ? after : first - 1;
      bar = next >= from && next < to ? scene.block(next)[0] : -1;
    } else {
      const row = rows[rows.indexOf(scene.rowOf(focus.bar)) + down];
      bar = row ? scene.nearest(row, lanes.times(focus.bar)[0], Infinity) : -1;
    }
    if (bar < 0) return;
    // A step that was clicked filters the views. That moves along the steps, and ends with them.
    const store = this.#store;
    const isFiltering = focus && `${store.range}` === `${lanes.times(focus.bar)}`;
    const isEvent = scene.profile.bars.site[bar] >= 0;
    lanes.goTo(bar);
    if (isFiltering && isEvent) store.selectRange(undefined, lanes);
    if (isFiltering || isEvent) lanes.choose(bar);
    else store.pick({}, lanes);
  }
}
