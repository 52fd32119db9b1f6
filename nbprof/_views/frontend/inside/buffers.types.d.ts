// The document that _views/inside/buffers.py writes.

/**
 * Of a schedule of `count` ops it holds some `positions`, with each band's `levels` at them. `peak`
 * indexes those, and so does `turn`, where the backward pass begins, unless it is 0. The other
 * columns describe buffers, which are held from position `first` to `last`. Texts index `strings`.
 */
interface BufferPlan
  extends
    Columns<"positions" | "first" | "last" | "bytes" | "band" | "place" | "inferred">,
    Columns<"op" | "shape" | "scope" | "phase"> {
  turn: number;
  count: number;
  peak: number;
  levels: Column[];
}

interface BufferProgram {
  name: string;
  total: number;
  headline: string;
  remarks: string[];
  plan: BufferPlan | null;
}

interface BufferBand {
  name: string;
  colour: string;
}

interface Data {
  buffers: { bands: BufferBand[]; programs: BufferProgram[] } | null;
}
