// What _views/inside/inspection.py writes.

interface InspectedLine {
  place: number;
  /** Its FLOPs, its moved bytes, its bytes at the peak, and with a target the bound on its time. */
  amounts: string[];
  /** Its largest share, and what that is `of`. */
  share: number;
  of: string;
}

interface Inspection {
  meanings: Record<string, string>;
  lines: InspectedLine[];
  kernels: Columns<"site" | "flops" | "moved" | "runs" | "bound">;
}

interface Data {
  inspection: Inspection | null;
}
