"""A stand-in for Colab's page, in which each cell's outputs have a sandboxed frame of their own.

As in Colab, a frame follows the height of its content up to 1,000 pixels, unless its script asks
for more, and a theme is an attribute of its root. The sandbox is stricter than Colab's: it also
denies storage, forms and downloads. The colours are the stand-in's own.
"""

import html
import json

DARK_PAPER = "rgb(56, 56, 56)"
_PAGE = """<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<style>iframe { display: block; width: 100%; height: 0; margin: 20px 0; border: 0 }</style>
<script>
const all = () => [...document.querySelectorAll("iframe")];
onmessage = ({ source, data }) => {
  all().find((frame) => frame.contentWindow === source).style.height = `${data}px`;
};
function setTheme(theme) {
  document.body.style.background = theme === "dark" ? "PAPER" : "white";
  for (const frame of all()) frame.contentWindow.postMessage(theme, "*");
}
</script>""".replace("PAPER", DARK_PAPER)
_FRAME = """<!doctype html><style>
html { --colab-primary-text-color: #212121; --colab-primary-surface-color: white }
html[theme=dark] { --colab-primary-text-color: #d5d5d5; --colab-primary-surface-color: PAPER }
body { display: flow-root; margin: 0; color: var(--colab-primary-text-color) }
html { font: 14px sans-serif }
</style><body><script>
let limit = 1000;
const resize = () => {
  parent.postMessage(Math.min(Math.ceil(document.body.getBoundingClientRect().height), limit), "*");
};
const setIframeHeight = (height, autoResize, { maxHeight }) => { limit = maxHeight; resize() };
window.google = { colab: { output: { setIframeHeight } } };
onmessage = ({ data }) => document.documentElement.setAttribute("theme", data);
new ResizeObserver(resize).observe(document.body);
for (const output of OUTPUTS) {
  const area = document.body.appendChild(document.createElement("div"));
  area.append(document.createRange().createContextualFragment(output));
}
</script>""".replace("PAPER", DARK_PAPER)


def write_page(path, cells):
    """`cells` has the outputs of each cell by its name, which becomes the id of its frame."""
    frames = []
    for name, outputs in cells.items():
        listed = json.dumps([_markup(output) for output in outputs]).replace("<", "\\u003c")
        content = html.escape(_FRAME.replace("OUTPUTS", listed))
        frames.append(f'<iframe id="{name}" sandbox="allow-scripts" srcdoc="{content}"></iframe>')
    path.write_text(_PAGE + "".join(frames), encoding="utf-8")
    return path.as_uri()


def _markup(output):
    data = output.get("data") or {"text/plain": output["text"]}
    return data.get("text/html") or f'<pre style="margin:0">{html.escape(data["text/plain"])}</pre>'
