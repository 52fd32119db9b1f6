import { el, fill } from "./dom.js";

/** @import {Child} from "./dom.js" */

const GAP_PX = 14;

/** A box that follows the pointer, and stays within the report so that nothing clips it. */
export class Tooltip {
  element = el("div", { class: "tooltip", role: "tooltip", hidden: true });

  /** @param {HTMLElement} root */
  constructor(root) {
    let isFinger = false;
    const onPress = (/** @type {PointerEvent} */ event) => {
      isFinger = event.pointerType !== "mouse";
      this.hide();
    };
    root.addEventListener("pointerdown", onPress, true);
    root.addEventListener("scroll", () => isFinger && this.hide(), true);
    root.addEventListener("click", (event) => isFinger && this.#onTap(event));
  }

  /**
   * A finger cannot hover, so a tap shows what a hover there would.
   * @param {MouseEvent} event
   */
  #onTap(event) {
    const { clientX, clientY } = event;
    const target = /** @type {Element} */ (event.target);
    target.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY, bubbles: true }));
    const title = target.closest("[title]:not(button)")?.getAttribute("title");
    if (this.element.hidden && title) this.show(event, title);
  }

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
