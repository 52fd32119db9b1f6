"""Gives the ops of a program from JAX 0.7 the frames of the traced ops that they came from.

That JAX writes an op with the last ten frames of the stack that first traced it. A jitted function,
such as `jnp.where`, is traced once for all its calls, so that stack may be of another line or of
another program. An op in a `while_loop`, a `cond` or a `checkpoint` even has the stack of that.
Each traced op holds what was written for it, beside its true stack. Where several hold the same,
their names and sizes tell which is meant, and then the ops before and after.

In a program for several devices, XLA has also lost the table that the ops' frames point into. Only
the innermost file and line of each op still hold.
"""

from collections.abc import Callable
from itertools import islice

from nbprof._program.graph import Graph, Instruction
from nbprof._program.whole_stacks.labels import Chain, Labelled
from nbprof._program.whole_stacks.matching import RANDOM, Matching

_SAMPLE = 200  # Ops that are enough to tell whether a program's frames hold.


def give_traced_frames(graph: Graph, chain_of: Callable[[int], Chain]) -> set[Instruction]:
    """Change the frames of the ops in `graph`, and return the ops for which that was a guess."""
    are_lost, guessed = _frames_are_lost(graph), set[Instruction]()
    has_written = any(op.whole_frame and op.frame for op in graph.proto.traced)
    if not (are_lost or has_written):
        return guessed
    located = [op for op in graph.instructions.values() if op.frame]
    if has_written:
        traced = Labelled(graph, chain_of)
        for op in located if are_lost else ():
            op.frame = traced.frame_for(*op.source)
        guessed = _match(graph, traced, located)
    for op in located if are_lost else ():
        op.frame = max(op.frame, 0) if has_written else 0  # With none, its own line stands.
    return guessed


def _frames_are_lost(graph: Graph) -> bool:
    """Tell whether many ops have a frame that is not at their own file and line."""
    index, wrong = graph.proto.index, []
    for op in islice((op for op in graph.instructions.values() if op.frame), _SAMPLE):
        if not op.source[0]:
            continue  # A later JAX writes only the frame.
        if op.frame > len(index.frames):
            return True
        place = index.locations[index.frames[op.frame - 1].location - 1]
        wrong.append((index.files[place.file - 1], place.line) != op.source)
    return sum(wrong) > len(wrong) / 10


def _match(graph: Graph, traced: Labelled, located: list[Instruction]) -> set[Instruction]:
    own = [op for op in located if not RANDOM.search(op.op_name)]
    if own and not any(traced.written_at(op.frame) for op in own):
        return set()  # It came from the persistent cache, and its source has moved.
    matching, guessed = Matching(graph, traced), set()
    for op in located:
        labels = matching.labels.get(op)
        found = traced.written_at(op.frame) if labels is None else labels
        if found and not any(label.frame for label in found):
            continue  # JAX itself wrote it.
        if labels is None:  # It has the metadata of a call, and lies somewhere inside that.
            op.frame = traced.common_caller(found)
        else:
            frames = {label.frame for label in labels}
            op.frame = min(frames - {0}, default=0)
            if len(frames) > 1 or op in matching.by_name_alone or op in matching.doubtful:
                guessed.add(op)
        op.is_located = bool(op.frame)
    return guessed
