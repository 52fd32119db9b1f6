import { el, fill } from "./dom.js";

/** @import {Child} from "./dom.js" */

const GAP_PX = 14;

/** A box that follows the pointer, and stays within the report so that nothing clips it. */
export class Tooltip {
  element = el("div", { class: "tooltip", role: "tooltip", hidden: true });

  /**
   * @param {MouseEvent} pointer
   * @param {Child[]} lines
   */
  show({ clientX, clientY }, ...lines) {
    const box = fill(this.element, ...lines.map((line) => line && el("div", "", line)));
    box.hidden = false;
    const root = /** @type {Element} */ (box.parentElement).getBoundingClientRect();
    const [x, y] = [clientX - root.left, clientY - root.top];
    const { offsetWidth: width, offsetHeight: height } = box;
    const left = x + GAP_PX + width < root.width ? x + GAP_PX : x - GAP_PX - width;
    const top = y + GAP_PX + height < root.height ? y + GAP_PX : y - GAP_PX - height;
    box.style.translate = `${Math.max(left, 0)}px ${Math.max(top, 0)}px`;
  }

  hide() {
    this.element.hidden = true;
  }
}
