// A strip with the whole profile in it, and a window on the part that is in view.

import { groupBy } from "../profile.js";
import { onDrag, shareAt } from "./drag.js";
import { paintRange } from "./paint.js";
import { Surface } from "./surface.js";

/** @import {Scene} from "./scene.js" */
/** @import {Viewport} from "./viewport.js" */
/** @import {Theme} from "../theme.js" */

const GRIP_PX = 5;
const ROWS_PER_LANE = 4;

export class Overview {
  #view;
  #surface;

  /**
   * @param {Viewport} view
   * @param {Theme} theme
   */
  constructor(view, theme) {
    this.#view = view;
    this.#surface = new Surface(theme);
    const element = (this.element = this.#surface.element);
    element.className = "overview";
    element.addEventListener("dblclick", () => view.show(0, view.limit));
    element.addEventListener("pointermove", (event) => {
      const part = this.#partAt(shareAt(element, event));
      element.style.cursor = { inside: "grab", outside: "crosshair" }[part] ?? "ew-resize";
    });
    onDrag(element, (down) => {
      const { start, end, limit, span } = view;
      const part = this.#partAt(down);
      const anchor = { start: end, end: start }[part] ?? down * limit;
      return {
        move(share) {
          const [time, shift] = [Math.min(Math.max(share, 0), 1) * limit, (share - down) * limit];
          if (part === "inside") view.show(start + shift, end + shift);
          else view.show(Math.min(anchor, time), Math.max(anchor, time));
        },
        click: () => view.show(down * limit - span / 2, down * limit + span / 2),
      };
    });
  }

  /**
   * @param {Scene} scene
   * @param {[number, number] | undefined} range
   */
  paint(scene, range) {
    const [surface, view] = [this.#surface, this.#view];
    if (!surface.begin(0, view.limit)) return;
    const { width, height } = surface;
    const half = (height - 4) / 2;
    // The profiled thread lies above, and all the devices on top of each other below.
    const ofFirstHost = scene.allRows.filter(({ band }) => band.host <= 0);
    const rows = [...groupBy(ofFirstHost, ({ band }) => band).values()]
      .flatMap((rows) => rows.slice(0, ROWS_PER_LANE))
      .filter(({ band }) => band.kind === "kernels" || (band.kind === "events" && !band.track))
      .slice(0, 4 * ROWS_PER_LANE)
      .map((row) => ({ ...row, top: row.band.kind === "kernels" ? 2 + half : 2 }));
    if (rows.some(({ band }) => band.kind === "kernels")) {
      surface.hatch(scene.profile.unknown(rows[0].band), 2 + half, half);
    }
    surface.bars(scene, rows, half - 1);
    if (range) paintRange(surface, range, false);
    if (view.isWhole) return;
    const left = Math.min(surface.x(view.start), width - 3);
    const right = Math.max(surface.x(view.end), left + 3);
    surface.pen.globalCompositeOperation = "destination-out";
    surface.tint(0.65, [0, 0, left, height], "#000");
    surface.tint(0.65, [right, 0, width - right, height], "#000");
    surface.pen.globalCompositeOperation = "source-over";
    Object.assign(surface.pen, { strokeStyle: surface.theme.ink, lineWidth: 1.5 });
    surface.pen.strokeRect(left, 0.75, right - left, height - 1.5);
  }

  /**
   * @param {number} share
   * @returns {string}
   */
  #partAt(share) {
    const { start, end, limit, isWhole } = this.#view;
    const [x, left, right] = [share * limit, start, end].map((time) => this.#surface.x(time));
    if (isWhole || x < left - GRIP_PX || x > right + GRIP_PX) return "outside";
    if (right - left < 3 * GRIP_PX) return "inside";
    return x < left + GRIP_PX ? "start" : x > right - GRIP_PX ? "end" : "inside";
  }
}
