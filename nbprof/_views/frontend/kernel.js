// The way back to Python, through a widget's model. _views/connected.py is the other end.

const SETTLE_MS = 80; // A drag changes the selection on every frame.

export class Kernel {
  #findModel;
  #timer = 0;

  /** @param {() => Model | undefined} findModel A hidden widget may come late, or never. */
  constructor(findModel) {
    this.#findModel = findModel;
  }

  get isLinked() {
    return this.#findModel() !== undefined;
  }

  /** @param {Chosen} selection */
  publish(selection) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => {
      const model = this.#findModel();
      model?.set("selection", selection);
      model?.save_changes();
    }, SETTLE_MS);
  }

  /** @returns {Promise<Uint8Array>} */
  fetchAll() {
    const model = /** @type {Model} */ (this.#findModel());
    const request = Math.random().toString(36).slice(2);
    return new Promise((resolve, reject) => {
      /** @type {(message: {reply: string, error?: string}, buffers?: DataView[]) => void} */
      const listen = ({ reply, error }, [data] = []) => {
        if (reply !== request) return;
        model.off("msg:custom", listen);
        if (data) resolve(bytesOf(data));
        else reject(new Error(error ?? "The kernel no longer has it."));
      };
      model.on("msg:custom", listen);
      model.send({ request });
    });
  }
}

/** @param {DataView} view */
export function bytesOf(view) {
  return new Uint8Array(view.buffer, view.byteOffset, view.byteLength);
}
