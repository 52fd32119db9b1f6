// The document that _views/inside/loops.py writes.

interface Data {
  loops: object | null;
}
