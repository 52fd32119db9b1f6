// The browser's half of report_speed.py. A frame is the time from one animation frame to the
// next, so it includes painting, and is never less than the screen's 17 ms.

const FRAMES = 40;
const nextFrame = () => new Promise((done) => requestAnimationFrame(() => done(performance.now())));

function find(selector) {
  return document.querySelector("[data-nbprof]")?.lastChild?.shadowRoot?.querySelector(selector);
}

async function timeFrames(change, count = FRAMES) {
  const times = [];
  for (let before = await nextFrame(); times.length < count;) {
    change(times.length);
    const now = await nextFrame();
    times.push(now - before);
    before = now;
  }
  return times;
}

window.bench = {
  async painted(old) {
    while (!find(".frame[data-start]") || find(".frame") === old) await nextFrame();
    return nextFrame();
  },

  async runAndPaint(cell) {
    const [began, old] = [performance.now(), find(".frame")];
    jupyterapp.shell.currentWidget.content.activeCellIndex = cell;
    const ran = jupyterapp.commands.execute("notebook:run-cell");
    const painted = await this.painted(old);
    await ran;
    return painted - began;
  },

  /** Zooms in and out by a little in each frame, so that each one is drawn anew. */
  async frames(zoom) {
    const [frame, canvas] = [find(".frame"), find(".lanes")];
    const press = (key) => frame.dispatchEvent(new KeyboardEvent("keydown", { key }));
    press("0");
    for (let now = 1; now < zoom; now *= 2) press("+");
    const { left, width } = canvas.getBoundingClientRect();
    const seen = new Set();
    const times = await timeFrames((at) => {
      seen.add(frame.dataset.start);
      const wheel = { ctrlKey: true, deltaY: at % 2 ? 1 : -2, clientX: left + width / 2 };
      canvas.dispatchEvent(new WheelEvent("wheel", wheel));
    });
    if (seen.size < FRAMES / 2) throw new Error("The timeline was not drawn in each frame.");
    return times;
  },

  /** Moves a range over nearly all the slices, which the other views then add up. */
  async ranges() {
    const frame = find(".frame");
    const press = (key) => frame.dispatchEvent(new KeyboardEvent("keydown", { key }));
    return timeFrames((at) => ["0", ...(at % 2 ? ["+"] : []), "m"].forEach(press));
  },

  oneByOne(count) {
    const canvas = document.body.insertBefore(
      document.createElement("canvas"),
      document.body.firstChild,
    );
    const pen = Object.assign(canvas, { width: 1200, height: 20 }).getContext("2d");
    return timeFrames(() => {
      pen.clearRect(0, 0, 1200, 20);
      for (let i = 0; i < count; i++) pen.fillRect((1200 * i) / count, 0, 1, 15);
    }, 3);
  },
};
