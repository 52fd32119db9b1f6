// What the timeline says about a bar, on it and in its tooltip.

import { el } from "../dom.js";
import { counted, duration, grouped, instant, size } from "../units.js";

/** @import {Scene} from "./scene.js" */
/** @import {Child} from "../dom.js" */

const LISTED_MEMBERS = 5;
/** @type {Record<string, string>} */
const MEANINGS = {
  pause: "A pause, or nbprof's own work. The wall time leaves it out.",
  step: "Until its work was done",
  rough_step: "Its work began or ended unseen",
};

/**
 * @param {Scene} scene
 * @param {number} bar
 */
export function label(scene, bar) {
  const { profile } = scene;
  const { site, value, merged, count } = profile.bars;
  const role = profile.role(bar).replace("rough_", "");
  const name = site[bar] < 0 ? role : profile.label(site[bar]);
  if (merged[bar]) return `${grouped(count[bar])}× ${role === "wait" ? role : name}`;
  if (role === "step") return `step ${value[bar]}`;
  if (role === "wait") return role;
  if (role === "pause") return "not recorded";
  return profile.kind(site[bar]) === "compile" ? `compile ${name}` : name;
}

/**
 * Returns the lines of a tooltip.
 * @param {Scene} scene
 * @param {number} bar
 * @returns {Child[]}
 */
export function describe(scene, bar) {
  const { profile } = scene;
  const { site: sites, start, length, value, merged, launcher } = profile.bars;
  const about = profile.role(bar) === "rough_step" ? "~" : "";
  const when = `${about}${duration(length[bar])} from ${instant(start[bar], length[bar] / 100)}`;
  if (merged[bar]) return describeBlock(scene, bar, when);
  const [site, role] = [sites[bar], profile.role(bar)];
  if (site < 0) return [el("b", "", label(scene, bar)), when, MEANINGS[role]];
  const [name, place, kind] = [profile.text("name", site), profile.place(site), profile.kind(site)];
  const title = { wait: "waiting in", running: "unfinished work of" }[role] ?? kind;
  const details = /** @type {const} */ (["scope", "phase", kind === "kernel" ? "result" : "shape"]);
  const kernels = role === "event" && kind === "op" ? scene.launchedBy(bar).length : 0;
  const alias = name !== profile.label(site) && el("span", "muted", ` ${name}`);
  const delay = start[bar] - start[launcher[bar]];
  return [
    el("span", "", `${title} `, el("b", "", profile.label(site)), alias),
    when + (value[bar] >= 0 ? ` · ${size(value[bar])}` : ""),
    place && el("code", "", `${place.label} ${place.code}`),
    details
      .map((column) => profile.text(column, site))
      .filter(Boolean)
      .join(" · "),
    kernels > 0 && `launched ${counted(kernels, "kernel")}`,
    kind === "kernel" &&
      `launched by ${profile.text("op", site)}${delay > 0 ? `, ${duration(delay)} earlier` : ""}`,
  ];
}

/**
 * @param {Scene} scene
 * @param {number} bar
 * @param {string} when
 */
function describeBlock(scene, bar, when) {
  const { count, length, shared } = scene.profile.bars;
  const [from, to] = scene.block(bar);
  const members = Array.from({ length: to - from }, (_, at) => from + at);
  const events = members.reduce((sum, member) => sum + count[member], 0);
  return [
    el("b", "", `${counted(events, "event")}, merged`),
    when,
    ...members
      .slice(0, LISTED_MEMBERS)
      .map((member) => `${label(scene, member)}: ${duration(length[member] - shared[member])}`),
    members.length > LISTED_MEMBERS && `and ${members.length - LISTED_MEMBERS} more`,
  ];
}
