"""Gives the ops of a program from JAX 0.7 the frames of the traced ops that they came from.

That JAX writes an op with the last ten frames of the stack that first traced it. A jitted function,
such as `jnp.where`, is traced once for all its calls, so that stack may be of another line or of
another program. An op in a `while_loop`, a `cond` or a `checkpoint` even has the stack of that.
Each traced op holds what was written for it, beside its true stack. Where several hold the same,
their names and sizes tell which is meant, and then the ops before and after.
"""

from collections.abc import Callable

from nbprof._program.graph import Graph, Instruction
from nbprof._program.whole_stacks.labels import Chain, Labelled
from nbprof._program.whole_stacks.matching import RANDOM, Matching


def give_traced_frames(graph: Graph, chain_of: Callable[[int], Chain]) -> set[Instruction]:
    """Change the frames of the ops in `graph`, and return the ops for which that was a guess."""
    if not any(op.whole_frame and op.frame for op in graph.proto.traced):
        return set()
    traced = Labelled(graph, chain_of)
    located = [op for op in graph.instructions.values() if op.frame]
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
