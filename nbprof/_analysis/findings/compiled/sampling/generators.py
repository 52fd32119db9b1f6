"""The cost of the generator itself: which one it is, how it is called, and its share."""

import math
from collections import defaultdict
from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program, Time
from nbprof._analysis.findings.compiled.sampling.calls import KIND, OTHER_NUMBERS, Draw
from nbprof._analysis.findings.compiled.source import whose
from nbprof._analysis.findings.wording import code, listed
from nbprof._model import Location
from nbprof._program.jaxpr.graph import Op
from nbprof._units import counted, percent

_GENERATORS = {"key<fry>": "threefry", "key<rbg>": "rbg", "key<urbg>": "unsafe_rbg"}
_MIN_PASSES = 100
_FEW, _VERY_FEW = 64, 8  # Numbers in a pass.
_FIXED_COST = 16  # A pass's calls of the generator cost as much as this many numbers in bulk.
# Shares of a fused loop are estimates, so a saving is promised only where little else is in it.
_MOST = 0.7
_RBG_SAVING = 0.75


def diagnose(program: Program, draws: list[Draw]) -> Iterator[Diagnosis]:
    by_loop = defaultdict[Op | None, list[Draw]](list)
    for draw in draws:
        by_loop[draw.op.loop].append(draw)
    in_bulk = []
    for loop, inside in by_loop.items():
        is_long = loop is not None and not program.passes(loop) < _MIN_PASSES
        if loop and is_long and sum(draw.numbers for draw in inside) <= _FEW:
            yield _in_each_pass(program, loop, inside)
        else:
            in_bulk += inside
    if in_bulk:
        yield _share(program, in_bulk)


def _time(program: Program, draws: list[Draw]) -> Time:
    return program.time(op for draw in draws for op in draw.ops)


def _costliest_first(program: Program, draws: list[Draw]) -> list[Draw]:
    return sorted(draws, key=lambda draw: (-_time(program, [draw]).ns, -draw.numbers))


def _lines(program: Program, draws: list[Draw]) -> list[Location]:
    return list(dict.fromkeys(program.location(draw.op) for draw in draws))


def _in_each_pass(program: Program, loop: Op, draws: list[Draw]) -> Diagnosis:
    draws = sorted(_costliest_first(program, draws), key=lambda draw: not draw.numbers)
    time, passes = _time(program, draws), program.passes(loop)
    numbers, (line, *others) = sum(draw.numbers for draw in draws), _lines(program, draws)
    is_sure = (
        loop.primitive == "scan"
        and 0 < numbers <= _VERY_FEW
        and time.ns >= _MOST * program.time([loop]).ns
        and not program.library(draws[0].op)
    )
    sampler = draws[0].name if numbers else "split"
    each = f"Each of {passes:,.0f} passes" if passes > 0 else "Each pass"
    return Diagnosis(
        *(KIND, line, time, "A loop generates a few random numbers in each pass"),
        f"{each} calls {listed(code(draw.name) for draw in draws)}, to draw only "
        f"{counted(numbers, 'number') if numbers else 'keys'}. Splitting a key and drawing both "
        f"run the generator ({_generator(draws[0])}), which is fast only on long arrays."
        + whose(program, draws[0].op),
        f"Draw for all passes at once, before the loop, such as `noise = jax.random.{sampler}(key, "
        "(steps, ...))`, and pass that to `jax.lax.scan` as `xs`, or index it in the loop. "
        + OTHER_NUMBERS,
        _FIXED_COST / (_FIXED_COST + numbers) if is_sure else math.nan,
        (program.location(loop), *others),
        is_general=_is_of_library(program, draws[0]),
    )


def _is_of_library(program: Program, draw: Draw) -> bool:
    """The user cannot move a library's draws, so what is known of its solver or loop goes first."""
    return bool(program.library(draw.op))


def _generator(draw: Draw) -> str:
    dtype = draw.op.operands[0].dtype
    return _GENERATORS.get(dtype, dtype[4:-1] if dtype.startswith("key<") else "threefry")


def _share(program: Program, draws: list[Draw]) -> Diagnosis:
    draws = _costliest_first(program, draws)
    lead, time, (line, *others) = draws[0], _time(program, draws), _lines(program, draws)
    generator, on_cpu = _generator(lead), program.platform in ("cpu", "")
    total = sum(draw.numbers * program.runs(draw.op) for draw in draws)
    names = listed(code(draw.name) for draw in draws)
    count = f"{total:,.0f} random numbers" if total > 0 else "random bits"
    cause = f"Each call generates {count} for {names}, with the {generator} generator."
    if time.ns:
        cause += f" That is {percent(time.ns, program.ns)} of the program's kernels."
    cause += whose(program, lead.op)
    if on_cpu and generator.endswith("rbg"):
        # Under `vmap`, the default generator is as slow.
        is_sure = lead.numbers > 0 and "vmap" not in lead.op.transformations
        return Diagnosis(
            *(KIND, line, time, f"The {generator} random number generator is slow on the CPU"),
            f"{cause} It is made for accelerators, and on a CPU it is slower than the default.",
            "Use the default generator, threefry: make the key with `jax.random.key(seed)`, with "
            f"no `impl=` and no setting of `jax_default_prng_impl`. {OTHER_NUMBERS}",
            *(_RBG_SAVING if is_sure else math.nan, tuple(others)),
        )
    mapped = program.line_that_calls(lead.op, "vmap") if lead.op.operands[0].size > 1 else None
    fix = _fewer_numbers(lead)
    if generator == "threefry" and on_cpu:
        fix += ' Time another generator, `jax.random.key(seed, impl="philox4x32")`; `"rbg"` is '
        fix += "slower on a CPU."
    elif generator == "threefry":
        fix += ' Time another generator, such as `jax.random.key(seed, impl="rbg")`.'
    return Diagnosis(
        *(KIND, line, time, "Generating random numbers takes much of this program"),
        *(cause, f"{fix} {OTHER_NUMBERS}"),
        related=(mapped, *others),
        is_general=_is_of_library(program, lead),
    )


def _fewer_numbers(draw: Draw) -> str:
    if draw.op.operands[0].size > 1:
        return "Draw the whole array with one key, in place of a `split` and a `vmap` over keys."
    if draw.name == "bernoulli":
        return (
            "Draw fewer bits: share a dropout mask along an axis (`broadcast_dims`), or get four "
            "masks from each word of `jax.random.bits`, viewed as `uint8`."
        )
    return (
        "Draw fewer: reuse noise that need not be fresh, or use each number twice, as `z` and `-z` "
        "(antithetic)."
    )
