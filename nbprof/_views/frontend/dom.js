// Makes elements. Nothing here or elsewhere parses markup, so names and source stay text.

/** @typedef {Node | string | false | null | undefined} Child */
/** @typedef {Record<string, string | number | boolean | undefined | ((event: any) => void)>} Props */

/**
 * @template {keyof HTMLElementTagNameMap} Name
 * @param {Name} name
 * @param {string | Props} [props] A class, or attributes and `on…` listeners.
 * @param {Child[]} children
 */
export function el(name, props = {}, ...children) {
  const element = document.createElement(name);
  const entries = Object.entries(typeof props === "string" ? { class: props } : props);
  for (const [key, value] of entries) {
    if (typeof value === "function") element.addEventListener(key.slice(2), value);
    else if (value !== undefined && value !== "") element.setAttribute(key, String(value));
  }
  return fill(element, ...children);
}

/**
 * @param {string} name
 * @param {Record<string, string>} attributes
 * @param {Child[]} children
 */
export function svg(name, attributes, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return fill(element, ...children);
}

/**
 * @template {Element} Parent
 * @param {Parent} parent
 * @param {Child[]} children
 */
export function fill(parent, ...children) {
  parent.replaceChildren(.../** @type {(Node | string)[]} */ (children.filter(Boolean)));
  return parent;
}

/**
 * @param {Child} label
 * @param {string} meaning
 * @param {() => void} onclick
 */
export function button(label, meaning, onclick, className = "") {
  const isSymbol = typeof label === "string" && label.length === 1;
  const named = { title: meaning, "aria-label": isSymbol ? meaning : undefined };
  return el("button", { type: "button", class: className, ...named, onclick }, label);
}

/**
 * @param {string} label
 * @param {string[]} options
 * @param {() => void} onchange
 */
export function menu(label, options, onchange) {
  const select = el("select", { "aria-label": label, onchange });
  fill(select, ...options.map((option) => el("option", {}, option)));
  return { select, element: el("label", "", label, select) };
}

/**
 * @param {string} label
 * @param {() => void} oninput
 */
export function searchBox(label, oninput) {
  const named = { placeholder: label, "aria-label": label, spellcheck: "false" };
  return el("input", { type: "search", ...named, oninput });
}

/** @param {Event} event */
export function consume(event) {
  event.preventDefault();
  event.stopPropagation();
}

/** @param {KeyboardEvent} event */
export function isShortcut(event) {
  return event.ctrlKey || event.metaKey || event.altKey;
}

/**
 * Returns `text` with its `backticked` parts as code.
 * @param {string} text
 */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, index) => (index % 2 ? el("code", "", part) : part));
}

/**
 * Returns a function that has `action` run once before the next paint, however often it is called.
 * @param {() => void} action
 */
export function oncePerFrame(action) {
  let due = false;
  return () => {
    if (due) return;
    due = true;
    requestAnimationFrame(() => {
      due = false;
      action();
    });
  };
}
