// Puts the views together, in a shadow root that keeps the page's styles and ours apart.

import { BranchView } from "./branches.js";
import { Branching } from "./branching.js";
import { DeviceView } from "./devices.js";
import { consume, el, isShortcut } from "./dom.js";
import { FlameView } from "./flame.js";
import { chips, footer } from "./footer.js";
import { fitFrame } from "./frames.js";
import { findings, headline, split } from "./header.js";
import { InspectedKernels, InspectedSource } from "./inside/inspection.js";
import { INSIDE, STYLES } from "./inside/views.js";
import { leave, takeKeysFirst } from "./keys.js";
import { panel } from "./panels.js";
import { SourceView } from "./source.js";
import style from "./style.css";
import { TableView } from "./tables.js";
import { tabs } from "./tabs.js";
import { Theme } from "./theme.js";
import { Timeline } from "./timeline/timeline.js";
import { Tooltip } from "./tooltip.js";

/** @import {Store} from "./store.js" */

const EVERYTHING = ["Timeline", "Source", "Branches", "Flame", "Ops", "Kernels", "Devices"];

/** @type {Record<string, string[]>} */
const LAYOUTS = {
  report: EVERYTHING,
  page: EVERYTHING,
  timeline: ["Timeline"],
  branches: ["Branches", "Flame"],
  counts: ["Branches", "Flame"],
  ops: ["Ops", "Kernels"],
};

/**
 * @param {HTMLElement} host
 * @param {Store} store
 * @param {string} layout
 */
export function mount(host, store, layout) {
  const root = el("div", `report ${layout === "page" ? layout : ""}`);
  fitFrame(host);
  const shadow = host.attachShadow({ mode: "open" });
  shadow.append(el("style", "", style, ...STYLES), root);
  takeKeysFirst(shadow);
  const [theme, tooltip] = [new Theme(root), new Tooltip(root)];
  const { data } = store.profile;
  const isWhole = LAYOUTS[layout] === EVERYTHING;
  const hasEvents = store.profile.ends.length > 0 || data.timeline.counters.length > 0;
  const names = LAYOUTS[layout].filter((name) => {
    if (name === "Devices") return data.deviceTables.length > 0;
    if (data.inspection) return name === "Source" || name === "Kernels";
    if (!isWhole) return true;
    if (data.isForeign && name === "Source") return data.source.length > 0;
    if (data.isForeign && name === "Kernels") return data.hasKernels;
    return name === "Timeline" ? hasEvents : data.source.length > 0 || hasEvents;
  });

  const branching = new Branching(store, layout === "counts");
  /** @type {Record<string, () => import("./tabs.js").View>} */
  const makers = {
    Source: () => new (data.inspection ? InspectedSource : SourceView)(store),
    Branches: () => new BranchView(store, branching),
    Flame: () => new FlameView(store, branching, tooltip),
    Ops: () => new TableView(store, "ops"),
    Kernels: () =>
      data.inspection ? new InspectedKernels(store) : new TableView(store, "kernels"),
    Devices: () => new DeviceView(store, tooltip),
  };
  const views = names.filter((name) => name in makers).map((name) => [name, makers[name]()]);
  for (const { name, document, View } of isWhole ? INSIDE : []) {
    const at = data.inspection && document === "buffers" ? 0 : views.length;
    if (data[document]) views.splice(at, 0, [name, new View(store, tooltip)]);
  }

  if (isWhole) root.append(headline(data), findings(store), split(data));
  if (isWhole) root.append(...data.panels.map((each) => panel(store, tooltip, each)));
  const aside = views.length ? undefined : chips(store);
  const timeline = names.includes("Timeline") && new Timeline(store, theme, tooltip, aside);
  if (timeline) root.append(timeline.element);
  if (views.length) {
    const { element, refresh } = tabs(store, Object.fromEntries(views), chips(store));
    branching.onChange = refresh;
    root.append(element);
  }
  if (isWhole) root.append(...data.efficiency.map((each) => panel(store, tooltip, each)));
  root.append(footer(store, isWhole, layout === "page"), tooltip.element);
  root.addEventListener("keydown", (event) => {
    const isTyping = /** @type {Element} */ (event.target).matches("input, select");
    if (event.key === "Escape" && Object.keys(store.selection).length) {
      consume(event);
      store.select({});
    } else if (event.key === "Escape") {
      leave(shadow);
    } else if (event.key.toLowerCase() === "f" && timeline && !isTyping && !isShortcut(event)) {
      consume(event);
      timeline.zoomToSelection();
    }
  });
}
