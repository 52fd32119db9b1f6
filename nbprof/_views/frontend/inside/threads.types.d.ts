// The document that _views/inside/threads.py writes.

interface ThreadLine {
  place: number;
  function: number;
  /** Its work, by cause. */
  parts: Record<string, number>;
  total: number;
  idle: number;
  calls: number;
  isEstimate: boolean;
}

interface OtherThread {
  name: string;
  work: number;
  idle: number;
  isEstimate: boolean;
  lines: ThreadLine[];
}

interface WaitTarget {
  time: number;
  /** What follows its line, or all that there is to say if it has none. */
  text: string;
  place: number;
}

interface Data {
  threads: {
    isPartial: boolean;
    threads: OtherThread[];
    waits: { place: number; time: number; targets: WaitTarget[] }[];
  } | null;
}
