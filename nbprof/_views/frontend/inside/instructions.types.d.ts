// The document that _views/inside/instructions.py writes.
// A `site` here is a row of the whole trace, as in `sites.whole`. Texts index `strings`.

interface Instructions {
  /** The kernels, the costliest first. */
  described: Columns<"site" | "does" | "hasGraph">;
  /** Those that open. Each has so many rows of `ops` and `neighbours`, out of `all…`. */
  kernels: Columns<"site" | "ops" | "allOps" | "flops" | "bytes"> &
    Columns<"inputs" | "allInputs" | "consumers" | "allConsumers">;
  /** `flops` and `bytes` are those of one run, here as for a kernel. What is unknown is NaN. */
  ops: Columns<"op" | "does" | "shape" | "place" | "share" | "flops" | "bytes">;
  neighbours: Columns<"site" | "label" | "value">;
  hlo: string[];
}

interface Data {
  instructions: Instructions | null;
}
