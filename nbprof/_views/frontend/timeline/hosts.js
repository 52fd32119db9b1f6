// The processes of a merged profile, each a group of lanes that opens and closes.

import { el } from "../dom.js";

/** @import {Lane} from "./scene.js" */
/** @import {Surface} from "./surface.js" */

const MOST_OPEN_AT_FIRST = 4;

/**
 * Returns the indices of the hosts that start open. Many are easier to compare when closed.
 * @param {Data} data
 */
export function openAtFirst({ timeline: { hosts } }) {
  return new Set(hosts.length <= MOST_OPEN_AT_FIRST ? hosts.keys() : []);
}

/**
 * A closed host shows only its profiled thread's events.
 * @param {Band} band
 */
export function showsWhenClosed({ kind, track }) {
  return kind === "events" && track === 0;
}

/**
 * Returns the name of a host's first lane, as a button.
 * @param {Lane} lane
 * @param {Host} host
 * @param {boolean} isOpen
 * @param {(forAll: boolean) => void} toggle
 */
export function hostName(lane, host, isOpen, toggle) {
  const props = {
    type: "button",
    class: "name host fold",
    style: `height:${lane.height}px`,
    title: `${host.name}: ${host.detail}. Click to ${isOpen ? "close" : "open"}, with Shift for all.`,
    "aria-expanded": `${isOpen}`,
    onclick: (/** @type {MouseEvent} */ event) => toggle(event.shiftKey),
  };
  return el("button", props, host.name);
}

/**
 * @param {Surface} surface
 * @param {Lane} lane
 * @param {Host} host
 */
export function paintHeading(surface, { top, height }, host) {
  surface.tint(0.07, [0, top, surface.width, height]);
  surface.write(host.detail, 4, top + height / 2 + 1, surface.width - 8, undefined, 0.65);
}
