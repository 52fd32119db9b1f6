// The document that _views/inside/buffers.py writes.

interface Data {
  buffers: object | null;
}
