// The document that _views/inside/layers.py writes.

interface Data {
  layers: Layers | null;
}

/** A phase is an index into `phases`, and the one past them is unknown. */
interface Layers {
  /** What ranks them. */
  measure: "device" | "host" | "flops";
  phases: string[];
  /** What to call the scope that has no name. */
  outside: string;
  /** What a row's `copies` mean. */
  summed: string;
  /** Of each scope. A parent comes before its children. */
  parent: Column;
  /** Of each scope itself, phase by phase. A notebook's copy of a timed profile has none. */
  flops: Column | null;
  /** What each scope has of each site. `rough` is the estimated part of `device`. */
  pieces: Columns<"site" | "scope" | "phase" | "device" | "rough" | "host">;
  rows: LayerRow[];
}

/** A row that folds several layers has both their summed children, and each as a member. */
interface LayerRow {
  name: number;
  /** How many calls it sums that cannot be told apart. */
  copies: number;
  parent: number;
  isMember: boolean;
  scopes: number[];
}

interface CallTree {
  /** In the unfolded tree, the nearest node above each that is no wrapper. */
  caller: Column;
}
