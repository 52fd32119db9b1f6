// The document that _views/inside/instructions.py writes.

interface Data {
  instructions: object | null;
}
