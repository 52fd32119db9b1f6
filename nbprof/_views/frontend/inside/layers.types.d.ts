// The document that _views/inside/layers.py writes.

interface Data {
  layers: object | null;
}
