// The document that _views/inside/buffers.py writes.

/**
 * Of a schedule of `count` ops it holds some `positions`, and `peak` indexes those. So do `phase`
 * and each band's `levels`. The other columns describe buffers, which are held from position
 * `first` to `last`. Texts index `strings`.
 */
interface BufferPlan
  extends
    Columns<"positions" | "phase">,
    Columns<"first" | "last" | "bytes" | "band" | "place" | "inferred">,
    Columns<"op" | "shape" | "scope" | "madeIn"> {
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
