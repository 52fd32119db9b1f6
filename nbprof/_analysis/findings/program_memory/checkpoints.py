"""How to name a function, and the checkpoint that its library has for it."""

from typing import NamedTuple

from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.wording import code
from nbprof._model import Location
from nbprof._program.jaxpr.graph import Op, Step
from nbprof._program.layers import class_of

COST = "The backward pass then computes it again, which takes time and gives the same gradient."

_OF_LIBRARIES = {
    "flax/linen": "`nn.remat({})`",
    "flax/nnx": "`nnx.remat`",
    "equinox": "`eqx.filter_checkpoint`",
    "haiku": "`hk.remat`",
}


class Function(NamedTuple):
    name: str  # Of its class if it is a layer, and empty if it is a lambda.
    is_layer: bool

    def called(self, default: str) -> str:
        return code(self.name) if self.name else default


def function_of(step: Step) -> Function:
    name = step.function.rpartition("<locals>.")[2]
    return Function(class_of(name) or ("" if name[:1] == "<" else name), bool(class_of(name)))


def is_users(program: Program, step: Step) -> bool:
    frame = program.saved.frame_of(step[:3])
    return frame >= 0 and not program.trace.library(frame)


def can_be_wrapped(program: Program, step: Step) -> bool:
    """Tell whether a frame is of the user's own function, or of a library's public layer."""
    function = function_of(step)
    return is_users(program, step) or (function.is_layer and not function.name.startswith("_"))


def line_of(program: Program, steps: tuple[Step, ...]) -> Location:
    stack = tuple(step[:3] for step in steps)
    return program.trace.location(program.saved.line(stack, program.calls.site))


def wrapping(function: Function, ops: list[Op], default: str) -> str:
    """Say what to wrap in what. The frames of `ops` tell which library the model is built with."""
    if not function.is_layer:
        own = f"Use `jax.checkpoint({function.name})` in place of {code(function.name)}"
        return own if function.name.isidentifier() else f"Wrap {default} in `jax.checkpoint`"
    files = {step.file.replace("\\", "/") for op in ops for step in op.steps}
    used = (x for name, x in _OF_LIBRARIES.items() if any(f"/{name}/" in one for one in files))
    own = next(used, "").format(function.name)
    checkpoint = f"{own}, which is `jax.checkpoint` for layers" if own else "`jax.checkpoint`"
    return f"Wrap {code(function.name)} in {checkpoint}"
