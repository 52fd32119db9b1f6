// A canvas that is drawn on in CSS pixels, and stays sharp on any screen.

import { el } from "../dom.js";
import { rasterise } from "./raster.js";

/** @import {Scene} from "./scene.js" */
/** @import {Row} from "../profile.js" */
/** @import {Theme} from "../theme.js" */

/** @typedef {{bar: number, left: number, right: number, isLit: boolean, row: number}} Single */

export const ACCENT = "#2f80ed";

export class Surface {
  element = el("canvas");
  pen = /** @type {CanvasRenderingContext2D} */ (this.element.getContext("2d"));
  width = 0;
  height = 0;
  #start = 0;
  #span = 1;
  #lines = el("canvas");
  /** @type {Map<string, number>} */
  #textWidths = new Map();

  /** @param {Theme} theme */
  constructor(theme) {
    this.theme = theme;
  }

  /**
   * Clears the canvas for a stretch of time. Returns whether it has any room.
   * @param {number} start
   * @param {number} end
   */
  begin(start, end) {
    const { element, pen } = this;
    [this.width, this.height] = [element.clientWidth, element.clientHeight];
    [this.#start, this.#span] = [start, end - start];
    const [width, height] = [this.width, this.height].map((px) =>
      Math.round(px * devicePixelRatio),
    );
    if (!width || !height) return false;
    if (element.width !== width || element.height !== height)
      Object.assign(element, { width, height });
    pen.setTransform(width / this.width, 0, 0, height / this.height, 0, 0);
    pen.clearRect(0, 0, this.width, this.height);
    pen.font = `11px ${this.theme.font}`;
    pen.textBaseline = "middle";
    pen.imageSmoothingEnabled = false;
    return true;
  }

  /** @param {number} time */
  x(time) {
    // Canvases lose their way with coordinates far outside them.
    return Math.min(Math.max(((time - this.#start) / this.#span) * this.width, -1e4), 1e5);
  }

  /**
   * Fills a rectangle with the text's colour, or another.
   * @param {number} opacity
   * @param {[number, number, number, number]} box
   */
  tint(opacity, box, colour = this.theme.ink) {
    Object.assign(this.pen, { globalAlpha: opacity, fillStyle: colour });
    this.pen.fillRect(...box);
    this.pen.globalAlpha = 1;
  }

  /**
   * Writes as much of `text` as fits in `room`.
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {number} room
   */
  write(text, x, y, room, colour = this.theme.ink, opacity = 1) {
    const width = this.measure(text);
    const fitting = width <= room ? text.length : Math.floor((text.length * room) / width) - 2;
    if (fitting < Math.min(text.length, 2)) return;
    Object.assign(this.pen, { globalAlpha: opacity, fillStyle: colour });
    this.pen.fillText(width <= room ? text : `${text.slice(0, fitting)}…`, x, y, room);
    this.pen.globalAlpha = 1;
  }

  /** @param {string} text */
  measure(text) {
    if (this.#textWidths.size > 5000) this.#textWidths.clear();
    const width = this.#textWidths.get(text) ?? this.pen.measureText(text).width;
    this.#textWidths.set(text, width);
    return width;
  }

  /**
   * Hatches the stretches in which kernels were not traced.
   * @param {Columns<"start" | "end">} unknown
   * @param {number} top
   * @param {number} height
   */
  hatch(unknown, top, height) {
    const { pen } = this;
    const stretches = Array.from(unknown.start, (start, i) => [
      Math.max(this.x(start), 0),
      Math.min(this.x(unknown.end[i]), this.width),
    ]).filter(([left, right]) => right > left);
    if (!stretches.length) return stretches;
    pen.save();
    pen.beginPath();
    for (const [left, right] of stretches) pen.rect(left, top, right - left, height);
    pen.clip();
    pen.beginPath();
    for (let x = -height; x < this.width; x += 7) {
      pen.moveTo(x, top + height);
      pen.lineTo(x + height, top);
    }
    Object.assign(pen, { strokeStyle: this.theme.ink, globalAlpha: 0.16, lineWidth: 1 }).stroke();
    pen.restore();
    return stretches;
  }

  /**
   * Draws rows of bars, and returns the bars that have pixels to themselves.
   * @param {Scene} scene
   * @param {(Row & {top: number})[]} rows
   * @param {number} height
   */
  bars(scene, rows, height) {
    /** @type {Single[]} */
    const singles = [];
    const [{ width }, lines] = [this.element, this.#lines];
    if (!rows.length) return singles;
    const image = new ImageData(width, rows.length);
    const [pixels, scale] = [new Int32Array(image.data.buffer), this.width / width];
    const step = this.#span / width;
    // Pixels stand for the same times while the view pans, so that dense rows do not shimmer.
    const origin = Math.round(this.#start / step) * step;
    rows.forEach((each, row) => {
      const line = pixels.subarray(row * width, (row + 1) * width);
      rasterise(scene, each, line, origin, step, (bar, left, right, isLit) => {
        singles.push({ bar, left: left * scale, right: right * scale, isLit, row });
      });
    });
    if (lines.width !== width || lines.height < rows.length) {
      Object.assign(lines, { width, height: rows.length });
    }
    lines.getContext("2d")?.putImageData(image, 0, 0);
    rows.forEach(({ top }, row) => {
      this.pen.drawImage(lines, 0, row, width, 1, 0, top, this.width, height);
    });
    return singles;
  }
}
