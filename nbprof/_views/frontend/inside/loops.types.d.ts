// The document that _views/inside/loops.py writes.

interface LoopRow {
  what: "loop" | "line" | "op" | "rest";
  depth: number;
  /** One for each of `meanings`. */
  cells: string[];
  share: number;
  place: number;
  tags: string[];
  /** These three are indices into `strings`. */
  text: number;
  kernel: number;
  detail: number;
}

interface Data {
  loops: {
    meanings: Record<string, string>;
    isCut: boolean;
    remarks: string[];
    /** Each is followed by those beneath it. */
    rows: LoopRow[];
  } | null;
}
