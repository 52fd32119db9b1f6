// The tables of ops and of kernels.

import { el, menu, searchBox } from "./dom.js";
import { Grid } from "./grid.js";
import { OpenedLines } from "./inside/opened_lines.js";
import { meter } from "./meter.js";
import { groupBy } from "./profile.js";
import { FILTERS } from "./store.js";
import { lengths } from "./totals.js";
import { duration } from "./units.js";

/** @import {Store, Change} from "./store.js" */
/** @import {Profile} from "./profile.js" */
/** @import {Child} from "./dom.js" */
/** @import {Heading} from "./grid.js" */
/** @import {Measure, Sum} from "./totals.js" */

/** @typedef {TextColumn | "does" | "place" | "callPlace" | "kernelPlace"} Key */
/** @typedef {{sites: number[], sum: Sum, each: ReturnType<typeof lengths>, texts: string[]}} Group */

/**
 * @typedef {object} Field
 * @property {Heading} heading
 * @property {(group: Group) => number | string} [value] What it sorts by.
 * @property {(group: Group) => Child} cell
 */

/** @type {Record<"ops" | "kernels", Record<string, Key[]>>} */
const GROUPINGS = {
  ops: { name: ["op"], line: ["op", "callPlace"], scope: ["op", "scope"], shape: ["op", "shape"] },
  kernels: {
    kernel: ["name", "program", "scope", "phase", "kernelPlace"],
    "what it does": ["does"],
    name: ["name"],
    program: ["program"],
    scope: ["scope"],
    phase: ["phase"],
    line: ["place"],
  },
};
/** @type {Partial<Record<Key, string>>} */
const TITLES = {
  op: "name",
  does: "what it does",
  place: "line",
  callPlace: "line",
  kernelPlace: "line",
};

export class TableView {
  #store;
  #of;
  #grid;
  #changed = () => this.update({});
  #search = searchBox("Filter", this.#changed);
  #kind;
  #grouping;
  #opened;
  #sort = { title: "", descending: true };

  /**
   * @param {Store} store
   * @param {"ops" | "kernels"} of
   */
  constructor(store, of) {
    const { data, sites } = store.profile;
    this.#store = store;
    this.#of = of;
    this.#grid = new Grid(of === "ops" ? "Ops" : "Kernels");
    const others = data.kinds.filter(
      (kind, at) => sites.kind.includes(at) && !["op", "kernel", "python"].includes(kind),
    );
    const groupings = Object.keys(GROUPINGS[of])
      .filter((by) => by !== "shape" || data.hasShapes)
      .filter((by) => by !== "what it does" || data.instructions);
    const lacksOps =
      data.isForeign && others.length && !sites.kind.includes(data.kinds.indexOf("op"));
    const kinds = lacksOps ? others : ["op", ...others];
    this.#kind = menu("kind", of === "ops" ? kinds : ["kernel"], this.#changed);
    this.#grouping = menu("group by", groupings, this.#changed);
    this.#opened = of === "kernels" ? new OpenedLines(store, this) : undefined;
    this.element = el("div", "", this.#grid.element, this.#opened?.element);
    this.controls = [this.#grouping.element, this.#search];
    if (of === "ops" && others.length) this.controls.unshift(this.#kind.element);
  }

  /** @param {Change} change */
  update(change) {
    const store = this.#store;
    const keys = GROUPINGS[this.#of][this.#grouping.select.value];
    const groups = this.#groups(keys);
    this.#opened?.follow(change, true);
    const fields = this.#fields(keys, groups);
    const by = fields.find(({ heading, value }) => value && heading.title === this.#sort.title);
    const { value = () => 0, heading: sorted } = by ?? fields[0];
    const descending = !by || this.#sort.descending;
    groups.sort((a, b) => compare(value(a), value(b), descending));
    const headings = fields.map(({ heading, value }) => {
      const { title } = heading;
      const sort = () => {
        const isText = !heading.style.includes("number");
        this.#sort = { title, descending: heading === sorted ? !descending : !isText };
        this.update({});
      };
      /** @type {Heading["sorted"]} */
      const direction = descending ? "descending" : "ascending";
      return {
        ...heading,
        sort: value && sort,
        sorted: heading === sorted ? direction : undefined,
      };
    });
    const rows = groups.map((group) => ({
      cells: () => fields.map(({ cell }) => cell(group)),
      marked: group.sites.some((site) => store.matches?.[site]),
      choose: () => store.toggle(this.#picked(keys, group, groups), this),
    }));
    this.#grid.show(headings, rows, this.#whyEmpty());
    if (change.pick && change.origin !== this) this.#grid.reveal(rows.findIndex((r) => r.marked));
  }

  /**
   * @param {Key[]} keys
   * @returns {Group[]}
   */
  #groups(keys) {
    const store = this.#store;
    const { profile } = store;
    const { kinds } = profile.data;
    const kind = this.#kind.select.value;
    const shown = [kind, ...(kind === "op" ? ["kernel"] : [])].map((name) => kinds.indexOf(name));
    const { listed, send, launcher, kind: kindOf } = profile.sites;
    // The sending of its arguments is a part of a call.
    const ownerOf = (/** @type {number} */ site) =>
      kind === "op" && send[site] ? launcher[site] : site;
    const sites = profile.sitesWhere(
      (site) => listed[ownerOf(site)] && shown.includes(kindOf[ownerOf(site)]),
    );
    const words = this.#search.value.toLowerCase().split(/\s+/);
    const groups = groupBy(sites, (site) =>
      keys.map((key) => valueOf(profile, key, ownerOf(site))).join(),
    );
    return [...groups.values()]
      .map((sites) => ({
        sites,
        sum: store.sum(sites, keys.includes("place")),
        each: lengths(profile, store.totals, sites, kind),
        texts: textsOf(profile, keys, ownerOf(sites[0])),
      }))
      .filter(({ sum }) => !sum.isEmpty)
      .filter(({ texts }) => words.every((word) => texts.join(" ").toLowerCase().includes(word)));
  }

  /**
   * The first field is the one to sort by at first.
   * @param {Key[]} keys
   * @param {Group[]} groups
   * @returns {Field[]}
   */
  #fields(keys, groups) {
    const { profile, totals } = this.#store;
    const kind = this.#kind.select.value;
    const { isForeign } = profile.data;
    const renamed = isForeign && !totals.isRange ? FOREIGN_HEADINGS : {};
    const isTimeless = !isForeign && ["span", "mark", "callback"].includes(kind);
    /** @type {Measure} */
    const main = kind === "kernel" ? "device" : totals.isRange || isTimeless ? "host" : "cost";
    const counted = kind === "op" ? "calls" : "count";
    const largest = groups.reduce((most, { sum }) => Math.max(most, sum[main]), 0);
    /** @type {(measure: Measure | "bytes", style?: string) => Field} */
    const amount = (measure, style = "number") => ({
      heading: { title: measure, style, meaning: MEANINGS[measure], ...renamed[measure] },
      value: ({ sum }) => (sum.text(measure) === "unknown" ? NaN : sum[measure]),
      cell: ({ sum }) => sum.text(measure),
    });
    /** @type {(title: "min" | "mean" | "max") => Field} */
    const length = (title) => ({
      heading: {
        title,
        style: "number optional",
        meaning: kind === "kernel" ? RUN_LENGTH : undefined,
      },
      value: ({ each }) => each[title],
      cell: ({ each }) => each.events > 0 && (each.isEstimate ? "~" : "") + duration(each[title]),
    });
    const hasExtremes = kind !== "kernel" && !totals.isRange;
    /** @type {(Field | false)[]} */
    const fields = [
      amount(main, "number strong"),
      {
        heading: { title: "", style: "bar optional" },
        cell: ({ sum }) => {
          const tone = kind === "kernel" ? "device" : isTimeless ? kind : "";
          return meter(profile.data.tones, tone ? { [tone]: sum[main] } : sum.parts, largest);
        },
      },
      main === "cost" && amount("host"),
      kind === "op" && amount("device"),
      amount(counted, "number short"),
      hasExtremes && length("min"),
      length("mean"),
      hasExtremes && length("max"),
      groups.some(({ sum }) => sum.bytes > 0) &&
        kind !== "op" &&
        amount("bytes", "number optional"),
      ...keys.map((key, at) => {
        const isBlank = at > 0 && keys.length > 2 && groups.every(({ texts }) => !texts[at]);
        if (key === "name" && keys.length > 2) return kernelField(profile);
        return !isBlank && textField(key, at, keys.length > 2);
      }),
    ];
    return fields.filter((field) => field !== false);
  }

  /**
   * Returns the least that selects this row, and no other.
   * @param {Key[]} keys
   * @param {Group} group
   * @param {Group[]} groups
   */
  #picked(keys, { sites }, groups) {
    const { profile } = this.#store;
    const isSame = (/** @type {Key} */ key, /** @type {Group} */ other) =>
      valueOf(profile, key, other.sites[0]) === valueOf(profile, key, sites[0]);
    const filters = FILTERS.filter((key) => keys.includes(key));
    const others = keys.filter((key) => !(/** @type {Key[]} */ (filters).includes(key)));
    const twins = groups.filter((other) => others.every((key) => isSame(key, other)));
    const needed = filters.filter((key) => !others.length || twins.some((t) => !isSame(key, t)));
    const narrowing = Object.fromEntries(needed.map((key) => [key, profile.text(key, sites[0])]));
    if (keys.includes("does")) return { name: profile.label(sites[0]) };
    return others.length ? { ...this.#nameAndLine(keys, sites), ...narrowing } : narrowing;
  }

  /**
   * @param {Key[]} keys
   * @param {number[]} sites
   */
  #nameAndLine(keys, sites) {
    const { profile } = this.#store;
    const only = (/** @type {Key} */ key) => {
      const own = sites.filter((site) => !profile.sites.send[site] || site === sites[0]);
      const values = new Set(own.map((site) => valueOf(profile, key, site)));
      return values.size === 1 ? [...values][0] : -1;
    };
    const { strings, places } = profile.data;
    if (this.#of === "ops") {
      const place = keys.includes("callPlace") ? places[only("callPlace")] : undefined;
      return { name: strings[only("op")], place };
    }
    const name = keys.includes("place") && !keys.includes("name") ? -1 : only("name");
    const place = places[only(keys.includes("kernelPlace") ? "kernelPlace" : "place")];
    return { name: strings[name] ?? (place ? undefined : strings[only("op")]), place };
  }

  #whyEmpty() {
    const { profile, totals } = this.#store;
    if (this.#search.value) return "Nothing matches the filter.";
    if (
      this.#of === "kernels" &&
      !profile.data.isForeign &&
      (!profile.data.hasKernels || totals.lacksKernels)
    ) {
      const advice = profile.data.tracesAllKernels ? "" : ' kernels="all" traces every one.';
      return `No kernels were traced here.${advice}`;
    }
    return `There are none ${totals.isRange ? "in this range" : "in this profile"}.`;
  }
}

const RUN_LENGTH =
  "The length of one run on one device. ~ is estimated, as without the tracer's cost.";

/** @type {Partial<Record<Measure | "bytes", string>>} */
const MEANINGS = {
  cost: "The share of the wall time, with the waits for this work. ~ is estimated.",
  host: "The threads' time inside these events. min, mean and max are of this.",
  device:
    "Time in kernels, in which each instant counts once. ~ is estimated, and ≥ was seen only in part.",
  count: "~ is estimated, and ≥ holds some whose number is unknown.",
};

/** @type {Partial<Record<Measure | "bytes", {title: string, meaning: string}>>} */
const FOREIGN_HEADINGS = {
  cost: { title: "own", meaning: "With their kernels, but less the time of the events inside" },
  host: { title: "total", meaning: "The sum of their lengths. min, mean and max are of this." },
};

/**
 * @param {Key} key
 * @param {number} at
 * @param {boolean} isCrowded
 * @returns {Field}
 */
function textField(key, at, isCrowded) {
  const isMinor = isCrowded && ["program", "scope", "phase"].includes(key);
  const style = `code ${isMinor ? "minor optional" : ""} ${at && isCrowded ? key : ""}`;
  return {
    heading: { title: TITLES[key] ?? key, style },
    value: ({ texts }) => texts[at],
    cell: ({ texts }) => el("span", { title: texts[at] }, texts[at] || (at ? "" : "(none)")),
  };
}

/**
 * A kernel goes by what it does, and XLA's name for it follows.
 * @param {Profile} profile
 * @returns {Field}
 */
function kernelField(profile) {
  return {
    heading: { title: "name", style: "code described" },
    value: ({ texts }) => texts[0],
    cell: ({ sites: [site], texts }) => {
      const [label, name] = [profile.label(site), profile.text("name", site)];
      const alias = name !== label && el("span", "muted", `  ${name}`);
      return el("span", { title: alias ? texts[0] : name }, label || "(none)", alias);
    },
  };
}

/**
 * @param {Profile} profile
 * @param {Key} key
 * @param {number} site
 */
function valueOf(profile, key, site) {
  if (key === "does") return profile.kernels.does(site) || profile.sites.name[site];
  return profile.sites[key][site];
}

/**
 * @param {Profile} profile
 * @param {Key[]} keys
 * @param {number} site
 */
function textsOf(profile, keys, site) {
  return keys.map((key) => {
    if (key === "does") return profile.label(site);
    if (key === "name" && keys.length > 2)
      return `${profile.label(site)} ${profile.text(key, site)}`;
    if (key !== "place" && key !== "callPlace" && key !== "kernelPlace")
      return profile.text(key, site);
    const place = profile.data.places[profile.sites[key][site]];
    return place ? `${place.label} ${place.code}` : "";
  });
}

/**
 * What is unknown comes last, in either direction.
 * @param {number | string} a
 * @param {number | string} b
 * @param {boolean} descending
 */
function compare(a, b, descending) {
  if (Number.isNaN(a) || Number.isNaN(b)) return +Number.isNaN(a) - +Number.isNaN(b);
  const order = typeof a === "string" ? COLLATOR.compare(a, `${b}`) : a - +b;
  return descending ? -order : order;
}

const COLLATOR = new Intl.Collator("en", { numeric: true });
