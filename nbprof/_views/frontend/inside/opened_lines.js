// Opens one line at a time to its kernels, and shows one of those in a pane.

import { el } from "../dom.js";
import { groupBy } from "../profile.js";
import { counted } from "../units.js";
import { KernelPane } from "./kernel_pane.js";

/** @import {Store, Change} from "../store.js" */
/** @import {Child} from "../dom.js" */
/** @import {Grid, GridRow} from "../grid.js" */

const FIRST_KERNELS = 6;

export class OpenedLines {
  #store;
  #view;
  #pane;
  /** @type {FileLine | undefined} */
  #line;
  #kernel = -1;
  #showsAll = false;
  #wasPicked = false;
  #revealed = -1;

  /**
   * @param {Store} store
   * @param {{update(change: Change): void}} view The one that holds the rows.
   */
  constructor(store, view) {
    this.#store = store;
    this.#view = view;
    this.#pane = new KernelPane(store, (kernel, place) => this.#visit(kernel, place, this));
    /** The pane, which goes beneath the view's grid. */
    this.element = this.#pane.element;
  }

  /**
   * Opens what is selected. A view calls this at the start of each update.
   * @param {Change} change
   * @param {boolean} needsName A selected line alone opens nothing.
   */
  follow(change, needsName = false) {
    const store = this.#store;
    const { profile, selection, matches } = store;
    // The selection may have been cleared while another view was shown.
    if (change.pick || (this.#wasPicked && !matches)) {
      const isMeant = (/** @type {number} */ site) =>
        selection.name === undefined
          ? !needsName && store.isPicked(profile.place(site))
          : matches?.[site] && profile.text("name", site) === selection.name;
      const kernels = this.#kernels(profile.sitesWhere(isMeant));
      const isShown = (/** @type {number[]} */ [site]) =>
        profile.kernels.kernelOf(site) === this.#kernel;
      const sites = (selection.name !== undefined && kernels.find(isShown)) || kernels[0] || [];
      this.#open(sites.find((site) => store.isPicked(profile.place(site))) ?? sites.at(0));
    }
    this.#wasPicked = Boolean(matches);
    this.#pane.show(this.#kernel);
  }

  /**
   * Returns what makes a line's row open and close. `mark` goes before its code.
   * @param {FileLine} line
   * @param {number[]} sites The line's own.
   * @returns {Pick<GridRow, "open" | "toggle"> & {mark: () => HTMLElement}}
   */
  opener(line, sites) {
    const { kernels } = this.#store.profile;
    if (!sites.some((site) => kernels.hasGraph(site))) return { mark: () => el("span", "leaf") };
    const open = this.#isOpen(line);
    const toggle = () => {
      this.#open(open ? undefined : this.#kernels(sites)[0]?.[0]);
      this.#view.update({});
    };
    const title = open ? "Hide its kernels" : "Show its kernels and their ops";
    return { open, toggle, mark: () => el("span", { class: "twisty", title }) };
  }

  /**
   * Returns the rows of a line's kernels, if it is open.
   * @param {FileLine} line
   * @param {number[]} sites The line's own.
   * @param {(sites: number[], text: Child[]) => (Child | Child[])[]} cells
   * @returns {GridRow[]}
   */
  rows(line, sites, cells) {
    if (!this.#isOpen(line)) return [];
    const { profile } = this.#store;
    const kernels = this.#kernels(sites);
    const isShown = (/** @type {number[]} */ [site]) =>
      profile.kernels.kernelOf(site) === this.#kernel;
    const isListed = (/** @type {number[]} */ own, /** @type {number} */ at) =>
      this.#showsAll || kernels.length <= FIRST_KERNELS + 1 || at < FIRST_KERNELS || isShown(own);
    /** @type {GridRow[]} */
    const rows = kernels.filter(isListed).map((own) => ({
      style: `kernel-row ${isShown(own) ? "shown" : ""}`,
      cells: () => cells(own, this.#text(own)),
      choose: () => this.#visit(profile.kernels.kernelOf(own[0]), line, this.#view),
    }));
    const rest = kernels.filter((own, at) => !isListed(own, at));
    const showAll = () => {
      this.#showsAll = true;
      this.#view.update({});
    };
    const text = el("span", "link", counted(rest.length, "smaller kernel"));
    const more = { style: "kernel-row", cells: () => cells(rest.flat(), [text]), choose: showAll };
    return rest.length ? [...rows, more] : rows;
  }

  /**
   * Scrolls a grid to the kernel that has just been opened, and to the next few if there is room.
   * @param {Grid} grid
   * @param {GridRow[]} rows
   */
  reveal(grid, rows) {
    const at = rows.findIndex(({ style }) => style?.includes("kernel-row shown"));
    if (at >= 0 && this.#kernel !== this.#revealed) {
      const isNear = (/** @type {GridRow} */ { style }, /** @type {number} */ index) =>
        index <= at + FIRST_KERNELS && style?.includes("kernel-row");
      const isFirst = !rows[at - 1]?.style?.includes("kernel-row");
      grid.reveal(isFirst ? rows.findLastIndex(isNear) : at, false);
    }
    this.#revealed = this.#kernel;
  }

  /** @param {number[]} sites One line's part of a kernel. */
  #text(sites) {
    const { profile } = this.#store;
    const [site] = sites;
    const parts = profile.kernels.parts(profile.kernels.kernelOf(site));
    const isShared = parts.some((part) => profile.place(part) !== profile.place(site));
    const phase = profile.text("phase", site);
    const details = [profile.text("name", site), profile.text("scope", site)];
    return [
      profile.label(site),
      phase && phase !== "forward" && el("span", "tag", phase),
      isShared && el("span", { class: "tag", title: "Other lines have ops in it" }, "shared"),
      el("span", "muted", `  ${details.filter(Boolean).join(" · ")}`),
    ];
  }

  /**
   * Returns the sites of each kernel that can open, the costliest first.
   * @param {number[]} sites
   */
  #kernels(sites) {
    const store = this.#store;
    const { kernels } = store.profile;
    const own = sites.filter((site) => kernels.hasGraph(site));
    return [...groupBy(own, (site) => kernels.kernelOf(site)).values()]
      .map((sites) => ({ sites, time: store.sum(sites).device }))
      .sort((a, b) => b.time - a.time || kernels.rank(a.sites[0]) - kernels.rank(b.sites[0]))
      .map(({ sites }) => sites);
  }

  /** @param {FileLine | undefined} line */
  #isOpen(line) {
    return line?.file === this.#line?.file && line?.line === this.#line?.line;
  }

  /** @param {number | undefined} site */
  #open(site) {
    const { profile } = this.#store;
    const line = site === undefined ? undefined : profile.place(site);
    this.#showsAll &&= this.#isOpen(line);
    this.#line = line;
    this.#kernel = site === undefined ? -1 : profile.kernels.kernelOf(site);
  }

  /**
   * @param {number} kernel
   * @param {FileLine | undefined} line
   * @param {unknown} origin
   */
  #visit(kernel, line, origin) {
    const { profile } = this.#store;
    const parts = profile.kernels.parts(kernel);
    const [site] = parts;
    const place = line ?? profile.place(site);
    const isThere = (/** @type {number} */ part) =>
      profile.place(part)?.file === place?.file && profile.place(part)?.line === place?.line;
    // An op's share can be too small to give its line a part of the kernel.
    const name = parts.some(isThere) ? profile.text("name", site) : undefined;
    // Two programs can have kernels of one name on one line, so the selection does not say it all.
    this.#kernel = kernel;
    this.#store.pick({ place, name }, origin);
    this.#view.update({ pick: true, origin });
  }
}
