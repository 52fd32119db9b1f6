"""Recognises a compiled program in another copy of it, in which XLA has renumbered everything."""

from nbprof._program import proto


def module_hash(data: bytes) -> int:
    """Return a hash of a module's ops, shapes and lines. It holds only within one process."""
    module = proto.parse(data)
    index = module.index
    stacks = [0]
    for frame in index.frames:
        place = index.locations[frame.location - 1]
        caller = stacks[frame.parent] if frame.parent < len(stacks) else 0
        stacks.append(hash((caller, index.files[place.file - 1], place.line)))
    ops = frozenset(
        (op.name, op.opcode, op.shape, op.metadata.source_file, op.metadata.source_line, stack)
        for computation in module.computations
        for op in computation.instructions
        for stack in [stacks[min(op.metadata.stack_frame_id, len(stacks) - 1)]]
    )
    return hash((module.name, ops))
