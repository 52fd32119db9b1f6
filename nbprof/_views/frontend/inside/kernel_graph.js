// Draws a kernel between what gives it its inputs and what uses its results.

import { button, el, fill, svg } from "../dom.js";
import { grouped } from "../units.js";

/** @import {Store} from "../store.js" */
/** @import {Neighbour, Side} from "./kernel_index.js" */

const NODE_PX = 42; // With the gap to the next.
const FIRST_NODES = 4;

/**
 * @param {Store} store
 * @param {HTMLElement} centre
 * @param {{inputs: Side, consumers: Side}} sides
 * @param {(kernel: number) => void} visit
 */
export function kernelGraph(store, centre, { inputs, consumers }, visit) {
  const element = el("div", { class: "kernel-graph", role: "group", "aria-label": "Neighbours" });
  /** @param {number} limit */
  const draw = (limit) => {
    const [left, right] = [inputs, consumers].map(({ shown, count }) => {
      const listed = count > limit + 1 ? shown.slice(0, limit) : shown;
      const nodes = listed.map((neighbour) => node(store, neighbour, visit));
      const rest = `${grouped(count - listed.length)} more`;
      const showAll = () => {
        draw(Infinity);
        centre.focus({ preventScroll: true });
      };
      if (listed.length < shown.length) nodes.push(button(rest, "Show them", showAll, "node rest"));
      else if (listed.length < count) nodes.push(el("span", "node rest", rest));
      return nodes;
    });
    const height = NODE_PX * Math.max(left.length, right.length, 1);
    fill(
      element,
      el("div", { class: "side", role: "group", "aria-label": "Inputs" }, ...left),
      arrows(left.length, height, true),
      el("div", "side", centre),
      arrows(right.length, height, false),
      el("div", { class: "side", role: "group", "aria-label": "Consumers" }, ...right),
    );
  };
  draw(FIRST_NODES);
  return element;
}

/**
 * @param {Store} store
 * @param {Neighbour} neighbour
 * @param {(kernel: number) => void} visit
 * @returns {HTMLElement}
 */
function node({ profile }, { kernel, label, value }, visit) {
  const [site] = profile.kernels.parts(kernel);
  const place = site === undefined ? undefined : profile.place(site);
  const detail = [value, place?.label].filter(Boolean).join(" · ");
  const texts = [el("span", "", label), el("span", "muted", detail)];
  if (site === undefined) return el("span", { class: "node", title: label }, ...texts);
  const title = [label, profile.text("name", site), place?.code].filter(Boolean).join("\n");
  const onclick = () => visit(kernel);
  return el("button", { type: "button", class: "node", title, onclick }, ...texts);
}

/**
 * Returns curves between a column of nodes and the middle of the graph.
 * @param {number} count
 * @param {number} height
 * @param {boolean} areInputs
 */
function arrows(count, height, areInputs) {
  const curves = Array.from({ length: count }, (_, at) => {
    const y = height / 2 + (at - (count - 1) / 2) * NODE_PX;
    const [from, to] = areInputs ? [y, height / 2] : [height / 2, y];
    return `M0 ${from}C14 ${from} 8 ${to} 22 ${to}h6m-4 -3l4 3l-4 3`;
  });
  const box = { height: `${height}`, "aria-hidden": "true" };
  return svg("svg", box, svg("path", { d: curves.join("") }));
}
