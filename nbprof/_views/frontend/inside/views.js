// The views of what lies inside programs, compiles and other threads.

import bufferStyle from "./buffers.css";
import { BufferView } from "./buffers.js";
import compileStyle from "./compiles.css";
import { CompileView } from "./compiles.js";
import inspectionStyle from "./inspection.css";
import instructionStyle from "./instructions.css";
import layerStyle from "./layers.css";
import { LayerView } from "./layers.js";
import loopStyle from "./loops.css";
import { LoopView } from "./loops.js";
import { ThreadView } from "./threads.js";

export const STYLES = [
  inspectionStyle,
  instructionStyle,
  loopStyle,
  layerStyle,
  bufferStyle,
  compileStyle,
];

/** Each has a tab only where the profile has its document. */
export const INSIDE = /** @type {const} */ ([
  { name: "Loops", document: "loops", View: LoopView },
  { name: "Layers", document: "layers", View: LayerView },
  { name: "Buffers", document: "buffers", View: BufferView },
  { name: "Compiles", document: "compiles", View: CompileView },
  { name: "Threads", document: "threads", View: ThreadView },
]);
