"""When the windows saw all that the devices did. Only then does a lack of kernels mean idleness."""

import numpy as np

from nbprof._attribute.kernels.runs import Call, Run, Seen
from nbprof._attribute.recording import Recording
from nbprof._model.intervals import united, without
from nbprof._model.table import Column

_NEAR_NS = 1_000_000  # Kernels of no known call that are this close make one gap.


def watched(recording: Recording, seen: Seen, pairs: list[tuple[Run, Call]]) -> Column:
    """Return the stretches, and add a note to `seen` if an accelerator's tracer has failed."""
    windows = np.array([(one.open_ns, one.close_ns) for one in recording.windows])
    if all(platform == "cpu" for _, platform, _ in recording.devices):
        return windows
    matched = {id(run) for run, _ in pairs}
    strays = [run for run in seen.runs.values() if id(run) not in matched]
    gaps = [(run.start_ns, run.end_ns) for run in strays] + seen.strays
    gaps = [(begin_ns, end_ns + _NEAR_NS) for begin_ns, end_ns in gaps]
    gaps = (united(*np.array(gaps).T) - [0, _NEAR_NS]).tolist() if gaps else []
    begins, finishes = recording.finished[:, :2].T
    for index, (open_ns, close_ns) in enumerate(windows.tolist()):
        first_ns = seen.first_on_accelerator_ns.get(index)
        if first_ns is None:
            gaps.append((open_ns, close_ns))
            continue
        # A GPU's tracer sees nothing of the launches that were queued before it started.
        queued_until_ns = finishes[begins < open_ns].max(initial=open_ns)
        gaps.append((open_ns, min(queued_until_ns, first_ns)))
        gaps.append((seen.lost_since_ns.get(index, close_ns), close_ns))
    if seen.first_on_accelerator_ns and (silent := len(seen.without_devices)):
        seen.notes.append(
            f"The device's tracer did not start in {silent} of {len(windows)} windows, whose time "
            "is shown as unknown. XLA's log may say why."
        )
    holes = np.array([gap for gap in gaps if gap[0] < gap[1]], np.int64).reshape(-1, 2)
    return without(windows, united(*holes.T)) if len(holes) else windows
