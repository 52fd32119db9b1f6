// The document that _views/inside/compiles.py writes.

interface Data {
  compiles: object | null;
}
