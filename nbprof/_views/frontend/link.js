// All the code of a hidden widget: it leaves its model where a report's script can find it.
// It is not bundled, because some tools save a copy of it for each report in the notebook.

export default {
  /** @param {{model: Model}} context */
  initialize({ model }) {
    const links = (globalThis.nbprofLinks ??= new Map());
    const name = model.get("_name");
    const announce = () => {
      for (const output of document.querySelectorAll(`[data-link="${CSS.escape(name)}"]`)) {
        output.dispatchEvent(new Event("nbprof-link"));
      }
    };
    const forget = () => {
      links.delete(name);
      announce();
    };
    links.set(name, model);
    announce();
    model.on("comm_live_update", forget); // The kernel has gone.
    return forget;
  },
};
