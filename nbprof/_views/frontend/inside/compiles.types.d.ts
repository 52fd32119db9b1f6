// The document that _views/inside/compiles.py writes. What is unknown is -1.

interface CompilePart {
  name: number;
  library: number;
  place: number;
  isLine: boolean;
  isFunction: boolean;
  /** Nanoseconds or ops, with all beneath it. */
  amount: number;
  copies: number;
  repeats: number;
  isEstimate: boolean;
  children: CompilePart[];
}

interface CompileTimes {
  total: number;
  /** Tracing, lowering and XLA. */
  stages: number[];
}

interface CompileBuild extends CompileTimes {
  name: number;
  /** The places of the user's stack, outermost first. */
  callers: number[];
  start: number;
  end: number;
  ops: number;
  saved: number;
  isEager: boolean;
  isCached: boolean;
  tags: number[];
  tracing: CompilePart[];
  size: CompilePart[];
}

interface Data {
  compiles: {
    meanings: Record<string, string>;
    isCut: boolean;
    remarks: string[];
    /** The longest first. */
    builds: CompileBuild[];
    rest: CompileTimes & { count: number };
  } | null;
}
