"""Finds the calls of `jax.random` in a program, each with all of its ops."""

from dataclasses import dataclass
from functools import cached_property

from nbprof._analysis.findings.compiled.advisor import place_of
from nbprof._analysis.findings.compiled.program import Program
from nbprof._model import Location
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Op, Value

KIND = "random"
OTHER_NUMBERS = "The numbers drawn will differ."

DRAWING = ("random_bits", "random_gamma", "random_poisson", "threefry2x32", "rng_bit_generator")
_OF_KEYS = ("random_split", "random_fold_in")
# Of two that call each other, the caller comes first.
_SAMPLERS = (
    *("multinomial", "binomial", "poisson", "ball", "generalized_normal", "dirichlet", "beta"),
    *("t", "f", "chisquare", "loggamma", "gamma", "multivariate_normal", "orthogonal"),
    *("categorical", "choice", "permutation", "shuffle", "randint", "truncated_normal"),
    *("double_sided_maxwell", "maxwell", "wald", "lognormal", "rademacher", "bernoulli", "pareto"),
    *("geometric", "exponential", "gumbel", "laplace", "logistic", "cauchy", "rayleigh"),
    *("triangular", "weibull_min", "normal", "uniform"),
)


@dataclass(eq=False)
class Draw:
    """One call of a sampler, or of `split` or `fold_in`."""

    name: str
    ops: list[Op]
    generating: list[Op]  # Those of them that run the generator.

    @property
    def op(self) -> Op:
        return self.generating[0]

    @cached_property
    def numbers(self) -> int:
        """How many it generates each time that it runs."""
        return sum(op.result.size for op in self.generating if op.primitive in DRAWING)

    def having(self, *primitives: str) -> list[Op]:
        return [op for op in self.ops if op.primitive in primitives]


def line_of_loop(program: Program, op: Op) -> Location | None:
    return program.location(op.loop) if op.loop else None


def is_invariant(value: Value, loop: Op) -> bool:
    """Tell whether a value is computed only from what is the same in all passes of a loop."""
    for given in {value, *(one for op in flow.before([value]) for one in op.operands)}:
        owner = given.body.owner if given.body else None
        if owner and loop in (owner, *owner.enclosing):
            outer = flow.outside(given)
            if outer is None or not is_invariant(outer, loop):
                return False
    return True


def draws_of(program: Program) -> list[Draw]:
    """The ops of a call follow each other, and were all written by the same expression."""
    if not program.ops(*DRAWING, *_OF_KEYS):
        return []
    runs: list[list[Op]] = []
    last = None
    for op in program.jaxpr.ops:
        place = place_of(op), op.phase
        if place != last:
            runs.append([])
        runs[-1].append(op)
        last = place
    found = ((ops, [x for x in ops if x.primitive in (*DRAWING, *_OF_KEYS)]) for ops in runs)
    return [_draw(program, ops, generating) for ops, generating in found if generating]


def _draw(program: Program, ops: list[Op], generating: list[Op]) -> Draw:
    op = next((one for one in generating if one.primitive in DRAWING), generating[0])
    # The user's own jitted functions are among `functions` too, and one is often called `f`.
    jitted = [call.params.get("name", "") for call in op.calls]
    jitted.append(program.saved.name.removeprefix("jit_"))
    of_jax = {name[1:] for name in jitted if name.startswith("_")}
    of_jax.update(op.steps[-1].entered if op.steps else op.functions - {"f", "t"})
    name = next((name for name in _SAMPLERS if name in of_jax), "")
    if not name:
        return Draw(op.primitive.removeprefix("random_"), generating, generating)
    if name in op.functions:
        ops = [one for one in ops if name in one.functions]
    return Draw(name, ops, generating)
