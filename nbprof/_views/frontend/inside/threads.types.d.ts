// The document that _views/inside/threads.py writes.

interface Data {
  threads: object | null;
}
