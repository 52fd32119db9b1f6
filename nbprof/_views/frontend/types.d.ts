// The document that _views/payload.py writes. Times are nanoseconds, and -1 is none or unknown.

declare module "*.css" {
  const text: string;
  export default text;
}

type Column = Float64Array | Int32Array | Uint8Array;
type Columns<Name extends string> = Record<Name, Column>;

/**
 * What adds up over sites. `waited` is the part of the cost that is the device's work.
 * `inferred`, `rough` and `roughRuns` are the estimated parts of the cost, `device` and `runs`.
 * `runs` are the full lengths of a kernel's runs. They, or `host`, are those of so many `events`.
 * A site that is `uncounted` has the `count` of what was seen.
 */
type Amounts = Columns<
  | "python"
  | "compile"
  | "dispatch"
  | "transfer"
  | "unsplit"
  | "waited"
  | "inferred"
  | "host"
  | "device"
  | "count"
  | "bytes"
  | "rough"
  | "runs"
  | "roughRuns"
  | "events"
  | "uncounted"
  | "extrapolated"
  | "unseen"
>;

/** Columns of sites that index `strings`. For a kernel, `op` and `shape` are its launcher's. */
type TextColumn = "name" | "op" | "scope" | "shape" | "result" | "program" | "phase";

/**
 * A site is a `part` of the site `kernel`, which has the bars. For the share `shared` of its time,
 * the line is estimated. It `holds` other kernels,
 * or is the `send` of its launcher's arguments.
 */
type Sites = Amounts &
  Columns<TextColumn> &
  Columns<"kind" | "tone" | "listed" | "nested" | "launcher" | "shortest" | "longest"> &
  Columns<"kernel" | "part" | "shared" | "holds" | "send"> &
  Columns<"place" | "callPlace" | "kernelPlace">;

interface FileLine {
  file: string;
  line: number;
}

interface Place extends FileLine {
  label: string;
  code: string;
}

interface Finding {
  title: string;
  cause: string;
  fix: string;
  manual: { address: string; text: string; example: string } | null;
  worth: string;
  isWaste: boolean;
  places: Place[];
}

interface CallTree extends Columns<"parent" | "step" | "ofSite"> {
  steps: Columns<"name" | "library" | "place" | "kind">;
}

interface SourceRow {
  line: number;
  place: number;
  tokens: [style: string, text: string][];
  beneath: { depth: number; name: string; where: string; total: number }[];
}

interface Band {
  lane: string;
  kind: "steps" | "spans" | "events" | "running" | "kernels";
  track: number;
  /** An index into `hosts`. */
  host: number;
  /** The lanes of kernels that have the same one share their time. */
  process: number;
  /** How many bars each of its rows has. Rows follow each other in `bars`. */
  sizes: number[];
}

/** Of a bar's length, other bars of its lane count `shared` as theirs, and other lanes `overlap`. */
type Bars = Columns<"start" | "length" | "shared" | "overlap" | "tone" | "launcher"> &
  Columns<"site" | "role" | "count" | "merged" | "value">;

/** One process of a merged profile. */
interface Host {
  name: string;
  detail: string;
  /** Its share in the means. */
  weight: number;
  unknown: Columns<"start" | "end">;
}

interface Counter {
  name: string;
  time: Column;
  value: Column;
  isBytes?: boolean;
}

interface Panel {
  title: string;
  headline: string;
  chart: { height: number; tone: string; label: string; start_ns: number; end_ns: number }[];
  meanings: Record<string, string>;
  rows: { numbers: string[]; text: string; place: Place | null; share: number | null }[];
  isLiteral: boolean;
  remarks: string[];
}

interface Data {
  wall: number;
  title: string;
  counts: string[];
  causes: { name: string; time: number; meaning: string }[];
  verdict: { title: string; text: string; isHealthy: boolean } | null;
  otherFindings: string;
  notes: string[];
  leftOut: string[];
  findings: Finding[];
  panels: Panel[];
  efficiency: Panel[];
  deviceTables: Panel[];
  hasKernels: boolean;
  tracesAllKernels: boolean;
  hasShapes: boolean;
  /** From another tool: cost is `unsplit` or a kernel's, and `host` includes the events inside. */
  isForeign: boolean;
  tones: Record<string, string>;
  kinds: string[];
  roles: string[];
  strings: string[];
  places: Place[];
  sites: Sites;
  trees: { folded: CallTree; unfolded: CallTree };
  source: { file: string; rows: SourceRow[] }[];
  timeline: {
    end: number;
    bands: Band[];
    bars: Bars;
    unknown: Columns<"start" | "end">;
    hosts: Host[];
    counters: Counter[];
  };
}

/** What Python knows as `widget.selection`. */
interface Chosen {
  start_ns?: number;
  end_ns?: number;
  file?: string;
  line?: number;
  name?: string;
  phase?: string;
  scope?: string;
  program?: string;
  shape?: string;
}

type Filter = "phase" | "scope" | "program" | "shape";

/** The part of anywidget's model that is used. */
interface Model {
  get(name: string): any;
  set(name: string, value: unknown): void;
  save_changes(): void;
  send(content: unknown): void;
  on(event: string, listener: (...details: any[]) => void): void;
  off(event: string, listener: (...details: any[]) => void): void;
}

/** The hidden widgets of this page, by name. */
declare var nbprofLinks: Map<string, Model> | undefined;

/** What Colab gives the frame of a cell's outputs. */
declare var google: { colab?: { output?: ColabOutput } } | undefined;

interface ColabOutput {
  setIframeHeight(
    height: number,
    autoResize: boolean,
    options: { interactive: boolean; maxHeight: number },
  ): void;
}
