// The document that _views/inside/layers.py writes.

interface Data {
  layers: object | null;
}

interface CallTree {
  /** In the unfolded tree, the nearest node above each that is no wrapper. */
  caller: Column;
}
