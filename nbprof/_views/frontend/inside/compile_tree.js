// The tree of compiles. Each opens to the lines that were traced, and to who wrote its ops.

import { consume, el } from "../dom.js";
import { meter } from "../meter.js";
import { total } from "../profile.js";
import { counted, duration, grouped } from "../units.js";

/** @import {Child} from "../dom.js" */
/** @import {Store} from "../store.js" */

/**
 * @typedef {object} Item A row, with those that it opens to.
 * @property {string} key
 * @property {() => Child[]} numbers The total, the bar, the three stages and the ops.
 * @property {() => Child[]} label
 * @property {Item[]} children
 * @property {boolean} startsOpen
 * @property {string} [style]
 * @property {boolean} [marked]
 * @property {() => void} [choose]
 */

const STAGES = ["tracing", "lowering", "XLA"];
const [CACHED, UNSPLIT] = ["persistent cache", "stage unknown"];
const SMALL_SHARE = 0.02; // Of all the compiles. Smaller eager ones are folded.
const OPEN_SHARE = 0.2;
const OPEN_IN_LIBRARY = 2; // Of the functions of libraries that call each other, so many start open.

export class CompileTree {
  #store;
  #view;

  /**
   * @param {Store} store
   * @param {unknown} view The origin of what is selected here.
   */
  constructor(store, view) {
    this.#store = store;
    this.#view = view;
  }

  get tones() {
    const { python, dispatch, compile, transfer, span } = this.#store.profile.data.tones;
    return {
      tracing: python,
      lowering: dispatch,
      XLA: compile,
      [CACHED]: transfer,
      [UNSPLIT]: span,
    };
  }

  /**
   * @param {CompileBuild[]} builds
   * @param {CompileTimes & {count: number}} [rest]
   */
  items(builds, rest) {
    const whole = total(builds.map((build) => build.total)) + (rest?.total ?? 0);
    const small = builds.filter((build) => build.isEager && build.total < SMALL_SHARE * whole);
    const folded = new Set(small.length > 1 ? small : []);
    const smallTime = total([...folded].map((build) => build.total));
    const full = Math.max(builds[0]?.total ?? 0, smallTime, rest?.total ?? 0);
    /** @type {(build: CompileBuild, at: number) => Item} */
    const item = (build, at) => this.#build(build, full, !at && build.total >= OPEN_SHARE * whole);
    const items = builds.filter((build) => !folded.has(build)).map(item);
    if (folded.size) {
      const at = builds.filter((build) => !folded.has(build) && build.total > smallTime).length;
      const text = `${grouped(folded.size)} small compiles of eager ops`;
      const numbers = () => this.#numbers([...folded], full, total([...folded].map(knownOps)));
      items.splice(at, 0, summary("eager", numbers, text, [...folded].map(item), false));
    }
    if (rest) {
      const text = `${counted(rest.count, "smaller compile")}, not listed here`;
      const numbers = () => this.#numbers([rest], full, 0);
      items.push({
        ...summary("rest", numbers, text, [], false),
        choose: () => this.#store.askForDetail(),
      });
    }
    return items;
  }

  /**
   * @param {CompileTimes[]} builds
   * @param {number} full
   * @param {number} ops
   */
  #numbers(builds, full, ops) {
    const stages = STAGES.map((_, at) => {
      const times = builds.map((build) => build.stages[at]);
      return times.some((time) => time < 0)
        ? "unknown"
        : total(times) > 0 && duration(total(times));
    });
    const whole = duration(total(builds.map((build) => build.total)));
    return [whole, meter(this.tones, pieces(builds), full), ...stages, ops > 0 && grouped(ops)];
  }

  /**
   * @param {CompileBuild} build
   * @param {number} full
   * @param {boolean} startsOpen
   * @returns {Item}
   */
  #build(build, full, startsOpen) {
    const store = this.#store;
    const { places, strings, timeline } = store.profile.data;
    const [name, key] = [strings[build.name], `${build.start} ${build.end}`];
    const place = places[build.callers.at(-1) ?? -1];
    const [traced, , compiled] = build.stages;

    /** @type {(amount: number, isEstimate: boolean) => Child[]} */
    const ofTime = (amount, isEstimate) => {
      const bar = meter(this.tones, { tracing: amount }, traced);
      return ["", bar, (isEstimate ? "~" : "") + duration(amount), "", "", ""];
    };
    /** @type {(amount: number) => Child[]} */
    const ofOps = (amount) => {
      const bar = meter({ ops: this.tones.XLA }, { ops: amount }, build.ops, grouped);
      const share = compiled > 0 && !build.isCached && duration((compiled * amount) / build.ops);
      const meaning = "An estimate: XLA's time, shared by the number of ops";
      const time =
        share && amount < build.ops && el("span", { class: "muted", title: meaning }, `~${share}`);
      return ["", bar, "", "", time, grouped(amount)];
    };
    const sections = [
      { text: "Tracing, by line", parts: build.tracing, whole: traced, numbers: ofTime },
      {
        text: "Ops, by the function that wrote them",
        parts: build.size,
        whole: build.ops,
        numbers: ofOps,
      },
    ].map(({ text, parts, whole, numbers }, at) => {
      const children = parts.map((part) => this.#part(part, key + text, whole, numbers));
      const time = at ? build.total - traced : traced;
      const isMain =
        time >= OPEN_SHARE * build.total || !build.tracing.length || !build.size.length;
      return summary(key + text, () => numbers(whole, false), text, children, isMain);
    });

    if (traced < build.total / 2) sections.reverse(); // The one that explains more comes first.

    const zoom = (/** @type {Event} */ event) => {
      consume(event);
      store.selectRange([build.start, build.end], this.#view);
    };
    const title = "Select the time of this compile";
    const when = { type: "button", class: "link", title, "aria-label": title, onclick: zoom };
    return {
      key,
      numbers: () => this.#numbers([build], full, build.ops),
      label: () => [
        el("b", "", `${name} `),
        ...build.tags.map((tag) => el("span", "tag", strings[tag])),
        build.saved > 0 && el("span", "tag", `saved ≥${duration(build.saved)}`),
        timeline.end > 0 && el("button", when, "↔"),
        place && el("span", "muted", ` ${place.label} `),
        place?.code,
      ],
      children: sections.filter((section) => section.children.length),
      startsOpen,
      marked: this.#isChosen(build, name),
      choose: () => store.toggle(place?.line ? { place } : { name }, this.#view),
    };
  }

  /**
   * @param {CompileBuild} build
   * @param {string} name
   */
  #isChosen(build, name) {
    const store = this.#store;
    const wanted = store.selection.name;
    const isOnLine = build.callers.some((at) => store.isPicked(store.profile.data.places[at]));
    return store.hasLine ? isOnLine && [undefined, name].includes(wanted) : wanted === name;
  }

  /**
   * @param {CompilePart} part
   * @param {string} above
   * @param {number} whole
   * @param {(amount: number, isEstimate: boolean) => Child[]} numbers
   * @returns {Item}
   */
  #part(part, above, whole, numbers, repeatsAbove = 0, librariesAbove = 0) {
    const store = this.#store;
    const { places, strings } = store.profile.data;
    const [place, name, library] = [places[part.place], strings[part.name], strings[part.library]];
    const key = `${above}/${part.isFunction ? name : ""} ${place.label}`;
    const title = "How often this jitted function was written into the program";
    const meaning = "About how often the same stack wrote these ops, as a Python loop does";
    const repeated = { class: "tag copies", title: meaning };
    const libraries = library ? librariesAbove + 1 : 0;
    const isUsersLine = part.isLine && !library;
    return {
      key,
      numbers: () => numbers(part.amount, part.isEstimate),
      label: () => [
        library && el("span", "tag", library),
        part.isFunction && el(library ? "span" : "b", "", `${name} `),
        part.copies > 1 && el("span", { class: "tag copies", title }, `×${grouped(part.copies)}`),
        part.repeats > repeatsAbove && el("span", repeated, `~×${grouped(part.repeats)}`),
        (part.isLine || library) && el("span", "muted", `${place.label} `),
        isUsersLine && place.code,
      ],
      children: part.children.map((child) =>
        this.#part(child, key, whole, numbers, part.repeats, libraries),
      ),
      startsOpen: part.amount >= OPEN_SHARE * whole && libraries <= OPEN_IN_LIBRARY,
      style: library ? "library" : "",
      marked: isUsersLine && store.isPicked(place),
      choose: library ? undefined : () => store.toggle({ place }, this.#view),
    };
  }
}

/**
 * @param {string} key
 * @param {() => Child[]} numbers
 * @param {string} text
 * @param {Item[]} children
 * @param {boolean} startsOpen
 * @returns {Item}
 */
function summary(key, numbers, text, children, startsOpen) {
  return { key, numbers, label: () => [text], children, startsOpen, style: "summary" };
}

/**
 * Returns the times of some compiles under the names of their colours.
 * @param {(CompileTimes & {isCached?: boolean})[]} builds
 */
export function pieces(builds) {
  /** @type {Record<string, number>} */
  const times = Object.fromEntries([...STAGES, CACHED, UNSPLIT].map((name) => [name, 0]));
  for (const { total: time, stages, isCached } of builds) {
    const names = isCached ? [...STAGES.slice(0, -1), CACHED] : STAGES;
    names.forEach((name, at) => (times[name] += Math.max(stages[at], 0)));
    if (stages.every((stage) => stage <= 0)) times[UNSPLIT] += time;
  }
  return times;
}

/** @param {CompileBuild} build */
function knownOps(build) {
  return Math.max(build.ops, 0);
}
