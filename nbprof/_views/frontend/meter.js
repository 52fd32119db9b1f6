import { el } from "./dom.js";
import { duration } from "./units.js";

/**
 * Returns a bar of times side by side, each in the colour of its name.
 * @param {Record<string, string>} tones
 * @param {Record<string, number>} parts
 * @param {number} full The time that would fill the bar.
 */
export function meter(tones, parts, full, describe = duration) {
  const pieces = Object.entries(parts)
    .filter(([, time]) => time > full / 1000)
    .map(([name, time]) => {
      const style = `width:${(100 * time) / full}%;background:${tones[name]}`;
      return el("i", { style, title: `${name}: ${describe(time)}` });
    });
  return el("span", "meter", ...pieces);
}

/** @param {string} colour */
export function swatch(colour) {
  return el("i", { class: "swatch", style: `background:${colour}` });
}
