// Fits a report into the frame that some notebooks put around an output.

const COLAB_ROOM_PX = 1000; // Colab's own limit, which the cell's other outputs keep.

/** @param {HTMLElement} host */
export function fitFrame(host) {
  const frame = /** @type {HTMLElement | null} */ (window.frameElement);
  if (globalThis.google?.colab?.output) makeRoomInColab(host);
  else if (frame && isBare()) blendIn(frame);
}

/**
 * Colab's frame follows its content only up to a limit, and then scrolls.
 * @param {HTMLElement} host
 */
function makeRoomInColab(host) {
  host.classList.add("nbprof-host");
  new ResizeObserver(() => {
    const hosts = [...document.querySelectorAll(".nbprof-host")];
    const maxHeight = hosts.reduce((sum, each) => sum + each.clientHeight, COLAB_ROOM_PX);
    // The other arguments are those of Colab's own `no_vertical_scroll`.
    globalThis.google?.colab?.output?.setIframeHeight(-1, true, { interactive: true, maxHeight });
  }).observe(host);
}

/** Whether this document is one output and nothing else, as in marimo. */
function isBare() {
  return (
    !document.styleSheets.length && !!document.querySelector("body > [data-nbprof]:only-child")
  );
}

/**
 * A bare frame has no theme, and marimo lets it grow but never shrink.
 * @param {HTMLElement} frame
 */
function blendIn(frame) {
  const { body, documentElement } = document;
  const follow = () => {
    const { color, colorScheme, fontFamily } = getComputedStyle(frame);
    // A frame is see-through only if its colour scheme is that of the page around it.
    Object.assign(documentElement.style, { color, colorScheme, fontFamily });
  };
  body.style.margin = "0";
  frame.style.transition = "color 1ms"; // As in theme.js, this tells when the theme changes.
  frame.addEventListener("transitionend", follow);
  frame.addEventListener("transitioncancel", follow);
  follow();
  const output = body.children[0];
  new ResizeObserver(() => {
    const { height } = output.getBoundingClientRect();
    if (height) frame.style.height = `${Math.ceil(height)}px`;
  }).observe(output);
}
