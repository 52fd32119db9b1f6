// Shows one kernel: the lines that share it, its neighbours, its ops and its HLO.

import { button, el, fill, prose } from "../dom.js";
import { meter } from "../meter.js";
import { groupBy } from "../profile.js";
import { amount, duration, grouped, percent, size } from "../units.js";
import { kernelGraph } from "./kernel_graph.js";

/** @import {Store} from "../store.js" */
/** @import {Child} from "../dom.js" */
/** @import {Op} from "./kernel_index.js" */

const MAX_LINES = 8;

export class KernelPane {
  element = el("section", { class: "kernel-pane", "aria-label": "Kernel", hidden: true });
  #store;
  #visit;
  #listing = el("pre", { tabindex: 0 });
  #hlo = el("details", "", el("summary", "", "HLO"), this.#listing);
  #closed = el("div", "nothing");
  /** @type {unknown[]} */
  #drawn = [];

  /**
   * @param {Store} store
   * @param {(kernel: number, place?: Place) => void} visit Selects a kernel, on one of its lines.
   */
  constructor(store, visit) {
    this.#store = store;
    this.#visit = visit;
    // A request for detail can fail, and its kernel can go, with no change to the data.
    const explain = () => fill(this.#closed, ...prose(this.#whyClosed()));
    store.listeners.add(explain);
    explain();
  }

  /** @param {number} kernel -1 hides the pane. */
  show(kernel) {
    const store = this.#store;
    const { profile } = store;
    const sites = profile.kernels.parts(kernel);
    const state = [kernel, profile, store.totals, store.selection.file, store.selection.line];
    if (state.every((part, at) => part === this.#drawn[at])) return;
    this.#drawn = state;
    this.element.hidden = !sites.length;
    if (!sites.length) return void fill(this.element);

    const hadFocus = this.element.matches(":focus-within");
    const [site, details] = [sites[0], profile.kernels.details(kernel)];
    const [label, name] = [profile.label(site), profile.text("name", site)];
    const texts = [el("span", "", label), el("span", "muted", name)];
    const centre = el("span", { class: "node centre", tabindex: -1, title: label }, ...texts);
    const device = store.sum(sites, false).device;
    this.#listing.textContent = details?.hlo ?? "";
    fill(
      this.element,
      this.#heading(sites, details),
      this.#lines(kernel, sites),
      details && kernelGraph(store, centre, details, this.#visit),
      details && this.#ops(kernel, details.ops, details.allOps, device),
      details ? this.#hlo : this.#closed,
    );
    // The button that led here is gone.
    if (hadFocus) centre.focus({ preventScroll: true });
    const isCut =
      !details ||
      details.ops.length < details.allOps ||
      [details.inputs, details.consumers].some(({ shown, count }) => shown.length < count);
    if (isCut) void store.askForDetail();
  }

  #whyClosed() {
    const store = this.#store;
    const isComing = store.kernel?.isLinked && ["", "waiting"].includes(store.detail);
    if (isComing) return "Its ops will come when the notebook's kernel is free.";
    return "Only the costliest kernels open here. `p.instructions()` has the ops of all.";
  }

  /**
   * @param {number[]} sites
   * @param {{flops: number, bytes: number} | undefined} work
   */
  #heading(sites, work) {
    const { profile } = this.#store;
    const sum = this.#store.sum(sites, false);
    const columns = /** @type {const} */ (["name", "program", "scope", "phase"]);
    const runs = sum.text("count");
    const figures = [
      sum.device > 0 && sum.text("device"),
      runs &&
        (runs === "unknown"
          ? "runs not counted"
          : `${runs} ${/^\D?1$/.test(runs) ? "run" : "runs"}`),
      work && work.flops > 0 && `${amount(work.flops, "FLOP")} in each`,
      work && work.bytes > 0 && `${size(work.bytes)} read and written in each`,
    ];
    /** @param {unknown[]} parts */
    const joined = (parts) => parts.filter(Boolean).join(" · ");
    return el(
      "div",
      "heading",
      el("b", "", profile.label(sites[0])),
      el("span", "muted", joined(columns.map((column) => profile.text(column, sites[0])))),
      el("div", "", joined(figures)),
    );
  }

  /**
   * @param {number} kernel
   * @param {number[]} sites
   */
  #lines(kernel, sites) {
    const { profile } = this.#store;
    const lines = [...groupBy(sites, (site) => profile.place(site))]
      .map(([place, own]) => ({
        place,
        share: own.reduce((sum, site) => sum + profile.sites.part[site], 0),
      }))
      .filter(({ place, share }) => place && share > 0)
      .sort((a, b) => b.share - a.share);
    if (lines.length < 2) return undefined;
    const links = lines
      .slice(0, MAX_LINES)
      .map(({ place, share }) =>
        el("span", "", this.#link(kernel, place), `~${percent(share, 1)}`),
      );
    const rest = lines.length > MAX_LINES && `and ${lines.length - MAX_LINES} more`;
    return el("div", "sharers", el("span", "muted", "Shared by"), ...links, rest);
  }

  /**
   * @param {number} kernel
   * @param {Place | undefined} place
   */
  #link(kernel, place) {
    const style = this.#store.isPicked(place) ? "link picked" : "link";
    return place && button(place.label, place.code, () => this.#visit(kernel, place), style);
  }

  /**
   * @param {number} kernel
   * @param {Op[]} ops
   * @param {number} count
   * @param {number} device
   */
  #ops(kernel, ops, count, device) {
    const { tones } = this.#store.profile.data;
    /** @type {(value: number, show: (value: number) => string) => string} */
    const figure = (value, show) => (Number.isNaN(value) ? "unknown" : value ? show(value) : "");
    const shareOf = (/** @type {number} */ share) => percent(share, 1);
    const estimate = "In all runs. It is an estimate, since a kernel is timed only as a whole.";
    /** @type {([string, string, string, (op: Op) => Child | Child[]] | false)[]} */
    const possible = [
      device > 0 &&
        count > 1 && [
          "time",
          "figure",
          estimate,
          ({ share }) => figure(share * device, (ns) => `~${duration(ns)}`),
        ],
      device > 0 &&
        count > 1 && ["", "optional", "", (op) => meter(tones, { device: op.share }, 1, shareOf)],
      ["FLOPs/run", "figure", "In one run", (op) => figure(op.flops, (n) => amount(n, "").trim())],
      [
        "bytes/run",
        "figure",
        "Read from memory or written to it, in one run",
        (op) => figure(op.bytes, size),
      ],
      [
        count > 1 ? `${grouped(count)} ops` : "op",
        "code",
        "",
        ({ op, does }) => [op, does && el("span", "muted", `  ${does}`)],
      ],
      ["shape", "code shape", "", ({ shape }) => el("span", { title: shape }, shape)],
      ["line", "code last", "", ({ place }) => [this.#link(kernel, place), place?.code]],
    ];
    const columns = possible.filter((column) => column !== false);
    const head = columns.map(([title, style, meaning]) =>
      el("th", { class: style, title: meaning }, title),
    );
    const rows = ops.map((op) =>
      el("tr", "", ...columns.map(([, style, , cell]) => el("td", style, ...[cell(op)].flat()))),
    );
    const rest = count > ops.length && `These are the costliest of its ${grouped(count)} ops.`;
    const table = el("table", "", el("thead", "", el("tr", "", ...head)), el("tbody", "", ...rows));
    return el(
      "div",
      "",
      el("div", { class: "ops", tabindex: 0 }, table),
      rest && el("div", "hint", rest),
    );
  }
}
