// The lanes under their ruler: what is drawn there, and what pointing and clicking do.

import { el, fill, oncePerFrame } from "../dom.js";
import { firstAbove } from "../search.js";
import { instant, number, size } from "../units.js";
import { describe } from "./describe.js";
import { onDrag, shareAt } from "./drag.js";
import { describeGap } from "./gaps.js";
import { hostName } from "./hosts.js";
import { Overview } from "./overview.js";
import { bounds, paint } from "./paint.js";
import { ROW_PX, RULER_PX, Scene } from "./scene.js";
import { steer } from "./steering.js";
import { Surface } from "./surface.js";
import { Viewport } from "./viewport.js";

/** @import {Store} from "../store.js" */
/** @import {Theme} from "../theme.js" */
/** @import {Tooltip} from "../tooltip.js" */
/** @import {Focus} from "./paint.js" */
/** @import {Lane} from "./scene.js" */

const REACH_PX = 3;

export class Lanes {
  /** @type {Focus | undefined} */
  focus;
  /** Hears when another bar has the focus. */
  onFocus = () => {};
  redraw = oncePerFrame(() => this.#paint());
  #store;
  #tooltip;
  #surface;
  #overview;
  #corner = el("div", "corner");
  #names = el("div", "names");
  #scroller = el("div", { class: "scroller", tabindex: -1, onscroll: this.redraw });

  /**
   * @param {Store} store
   * @param {Theme} theme
   * @param {Tooltip} tooltip
   */
  constructor(store, theme, tooltip) {
    this.#store = store;
    this.#tooltip = tooltip;
    this.scene = new Scene(store.profile);
    this.view = new Viewport(store.profile.data.timeline.end, () => {
      tooltip.hide();
      this.redraw();
      if (!this.view.isWhole) void store.askForDetail();
    });
    this.#surface = new Surface(theme);
    this.#overview = new Overview(this.view, theme);
    const canvas = this.#surface.element;
    const named = { role: "application", "aria-label": "Timeline", tabindex: 0 };
    this.element = el("div", { class: "frame", ...named }, this.#overview.element, this.#scroller);
    fill(this.#scroller, this.#names, canvas);
    this.#scroller.addEventListener("focus", () => this.element.focus({ preventScroll: true }));
    this.#listNames();
    steer(this.element, canvas, this.view, () => this.#focusShare());
    onDrag(canvas, (share, event) => this.#press(share, event));
    canvas.className = "lanes";
    canvas.addEventListener("pointermove", (event) => this.#hover(event));
    canvas.addEventListener("pointerleave", () => tooltip.hide());
    canvas.addEventListener("dblclick", () => this.zoomToSelection());
    theme.listeners.add(this.redraw);
    new ResizeObserver(() => this.#paint()).observe(this.#scroller);
  }

  /** Takes up the store's profile, which has gained detail. */
  reload() {
    const old = this.focus && {
      time: this.times(this.focus.bar)[0],
      ...this.scene.rowOf(this.focus.bar),
    };
    const depth = this.scene.rows.findIndex(({ top }) => top === old?.top);
    const wasSingle = this.focus && !this.scene.profile.bars.merged[this.focus.bar];
    this.scene = new Scene(this.#store.profile, this.scene.open);
    this.#listNames();
    const row = this.scene.rows[depth];
    this.setFocus(old && wasSingle && row ? this.scene.nearest(row, old.time, 0) : -1);
  }

  /**
   * @param {number} bar
   * @returns {[number, number]}
   */
  times(bar) {
    const { bars, ends } = this.scene.profile;
    return [bars.start[bar], ends[bar]];
  }

  /** @param {number} bar -1 for none. */
  setFocus(bar) {
    const { scene } = this;
    const { launcher } = scene.profile.bars;
    const isKernel = bar >= 0 && launcher[bar] >= 0;
    const kernels = isKernel ? [bar] : bar < 0 ? [] : scene.launchedBy(bar);
    const call = isKernel ? launcher[bar] : kernels.length ? bar : -1;
    this.focus = bar < 0 ? undefined : { bar, call, kernels };
    this.redraw();
    this.onFocus();
  }

  /**
   * Focuses a bar and brings it into view.
   * @param {number} bar
   */
  goTo(bar) {
    const row = this.scene.rowOf(bar);
    if (!this.scene.rows.includes(row)) this.#setOpen([row.band.host], true);
    const { scrollTop, clientHeight } = this.#scroller;
    const { top } = this.scene.rowOf(bar);
    const lowest = top + ROW_PX - clientHeight;
    this.#scroller.scrollTop = Math.min(Math.max(scrollTop, lowest), top - RULER_PX);
    this.view.include(...this.times(bar));
    this.setFocus(bar);
  }

  /**
   * Selects a bar's name and line, or a step's time.
   * @param {number} bar
   */
  choose(bar) {
    const [store, { profile }] = [this.#store, this.scene];
    const site = bar < 0 ? -1 : profile.bars.site[bar];
    this.setFocus(bar);
    if (bar < 0) store.pick({}, this);
    else if (site < 0) store.selectRange(this.times(bar), this);
    else store.pick({ name: profile.text("name", site), place: profile.place(site) }, this);
  }

  /** Zooms to the focused bar with its launch, the range, or the nearest highlighted event. */
  zoomToSelection() {
    const { scene } = this;
    if (!this.focus && !this.#store.range && scene.litBefore) {
      const ahead = scene.nextLit(this.view.start, -1, 1);
      const nearest = ahead < 0 ? scene.nextLit(this.view.start, -1, -1) : ahead;
      if (nearest < 0) return; // A line of plain Python has no bars.
      this.goTo(nearest);
    }
    const { focus, view } = this;
    const bars = focus ? [focus.bar, ...(focus.call === focus.bar ? focus.kernels : [])] : [];
    const [start, end] = bars
      .map((bar) => this.times(bar))
      .reduce((a, b) => [Math.min(a[0], b[0]), Math.max(a[1], b[1])], [Infinity, 0]);
    if (focus) view.frame(start, end);
    else if (this.#store.range) view.frame(...this.#store.range);
    else view.show(0, view.limit);
  }

  #focusShare() {
    const [start, end] = this.focus ? this.times(this.focus.bar) : (this.#store.range ?? [-1, -1]);
    const share = ((start + end) / 2 - this.view.start) / this.view.span;
    return share >= 0 && share <= 1 ? share : 0.5;
  }

  /**
   * @param {number[]} hosts
   * @param {boolean} isOpen
   */
  #setOpen(hosts, isOpen) {
    for (const host of hosts) this.scene.open[isOpen ? "add" : "delete"](host);
    this.scene.placeLanes();
    this.#listNames();
    this.redraw();
  }

  #listNames() {
    const { hosts } = this.scene.profile.data.timeline;
    const names = this.scene.lanes.map((lane) => {
      const at = lane.heads;
      if (at !== undefined) {
        const isOpen = this.scene.open.has(at);
        return hostName(lane, hosts[at], isOpen, (forAll) => {
          this.setFocus(-1);
          this.#setOpen(forAll ? [...hosts.keys()] : [at], !isOpen);
          this.#names.querySelectorAll("button")[at]?.focus();
        });
      }
      const props = { class: "name", style: `height:${lane.height}px`, title: explain(lane) };
      // Lanes often differ only in a number at the end, as streams do, so that is never cut.
      const [, start, end] = /^(.*?)([ _-]\(?\d{1,7}\)?)?$/s.exec(lane.name) ?? [];
      return el("div", props, el("span", "", start), end && el("span", "end", end));
    });
    const longest = Math.max(...this.scene.lanes.map(({ name }) => name.length), 0);
    this.element.style.setProperty("--longest-name", `${longest}`);
    fill(this.#names, this.#corner, ...names);
  }

  #paint() {
    const [surface, { view, scene, focus }, { range }] = [this.#surface, this, this.#store];
    const { clientHeight, scrollTop: scroll } = this.#scroller;
    surface.element.style.height = `${Math.min(clientHeight, scene.height)}px`;
    if (!surface.begin(view.start, view.end)) return;
    const base = paint(surface, scene, view, { scroll, range, focus });
    this.#corner.textContent = base ? instant(base, view.span * 10) : "";
    this.#overview.paint(scene, range);
    Object.assign(this.element.dataset, { start: view.start, end: view.end });
  }

  /** @param {MouseEvent} event */
  #at(event) {
    const { view, scene } = this;
    const { element, width } = this.#surface;
    const inView = event.clientY - element.getBoundingClientRect().top;
    const y = inView < RULER_PX ? -1 : inView + this.#scroller.scrollTop;
    const time = view.timeAt(shareAt(element, event));
    const reach = (REACH_PX * view.span) / width;
    const row = scene.rows.find(({ top }) => y >= top && y < top + ROW_PX);
    return {
      time,
      isRuler: y < 0,
      edge:
        y < 0 ? (this.#store.range?.findIndex((t) => Math.abs(t - time) < 2 * reach) ?? -1) : -1,
      lane: scene.lanes.find(({ top, height }) => y >= top && y < top + height),
      bar: row ? scene.nearest(row, time, reach) : -1,
    };
  }

  /**
   * @param {number} down
   * @param {PointerEvent} event
   * @returns {import("./drag.js").Drag}
   */
  #press(down, event) {
    const [store, { view }] = [this.#store, this];
    const { time, isRuler, edge, bar } = this.#at(event);
    this.element.focus({ preventScroll: true });
    if (isRuler || event.shiftKey) {
      const anchor = edge < 0 ? time : (store.range?.[1 - edge] ?? time);
      return {
        move: (share) => {
          const reached = view.timeAt(Math.min(Math.max(share, 0), 1));
          store.selectRange([Math.min(anchor, reached), Math.max(anchor, reached)], this);
        },
        click: () => store.selectRange(bar < 0 ? undefined : this.times(bar), this),
      };
    }
    const [{ start, span }, { scrollTop }] = [view, this.#scroller];
    return {
      move: (share, { clientY }) => {
        view.show(start + (down - share) * span, start + (1 + down - share) * span);
        this.#scroller.scrollTop = scrollTop + event.clientY - clientY;
      },
      click: () => this.choose(bar),
    };
  }

  /** @param {PointerEvent} event */
  #hover(event) {
    if (event.buttons) return this.#tooltip.hide();
    const { time, isRuler, edge, lane, bar } = this.#at(event);
    const selects = isRuler || event.shiftKey;
    const idle = bar >= 0 ? "pointer" : this.view.isWhole ? "" : "grab";
    this.#surface.element.style.cursor = edge >= 0 ? "ew-resize" : selects ? "col-resize" : idle;
    const unknown = lane?.band && this.scene.profile.unknown(lane.band);
    const isUnknown = unknown && unknown.start[firstAbove(unknown.end, time)] <= time;
    const sample = lane?.counter ? firstAbove(lane.counter.time, time) - 1 : -1;
    if (bar >= 0) {
      this.#tooltip.show(event, ...describe(this.scene, bar));
    } else if (lane?.counter && sample >= 0) {
      const { name, value, time: times, isBytes } = lane.counter;
      const since = `since ${instant(times[sample], this.view.span / 1000)}`;
      this.#tooltip.show(
        event,
        el("b", "", `${name} = ${(isBytes ? size : number)(value[sample])}`),
        since,
      );
    } else if (lane?.band?.kind === "kernels" && isUnknown) {
      const why = "Kernels were not traced here, so the device may have been busy.";
      this.#tooltip.show(event, el("b", "", "Unknown"), why);
    } else if (lane?.band?.kind === "kernels") {
      this.#tooltip.show(event, ...describeGap(this.scene, lane.band, time));
    } else {
      this.#tooltip.hide();
    }
  }
}

/** @param {Lane} lane */
function explain({ name, band, counter }) {
  if (counter?.isBytes) return `${name}: live arrays, up to ${size(bounds(counter)[1])}`;
  if (counter) return `${name}: a counter, from ${bounds(counter).map(number).join(" to ")}`;
  if (band?.kind === "running") return "Launched work that was seen unfinished, on any device";
  return band?.kind === "kernels" || band?.kind === "steps" ? name : `${name}: gaps are Python`;
}
