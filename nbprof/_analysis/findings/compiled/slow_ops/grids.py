"""Work that the regularity of a grid or a length would spare."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.program import Program
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed, slow_op
from nbprof._program.jaxpr import flow
from nbprof._program.jaxpr.graph import Value

_MIN_QUERIES = 1000
_MAX_FAST_FACTOR = 127  # Up to here, a prime factor costs little.
_EFFICIENCY = 0.5
_SEARCHING = ("histogram2d", "histogramdd", "histogram", "digitize", "interp")


def diagnose(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    yield from _searches(program)
    yield from _transforms(program, speed)


def _searches(program: Program) -> Iterator[Diagnosis]:
    for call in program.jaxpr.calls:
        if call.params.get("name") != "searchsorted" or len(call.operands) < 2:
            continue
        table, queries = call.operands[:2]
        if queries.size < _MIN_QUERIES or not _is_evenly_spaced(table):
            continue
        name = next((name for name in _SEARCHING if name in call.functions), "searchsorted")
        use = " Count with `jnp.bincount(i, length=n)`." if name.startswith("histogram") else ""
        yield slow_op(
            program,
            call,
            program.time([call]),
            f"`{name}` searches a grid that is evenly spaced",
            f"Each of {queries.size:,} values gets a binary search (`searchsorted`) of `{table}`, "
            f"a loop of gathers, though the grid is uniform.",
            "Compute the index: `i = jnp.clip(jnp.floor((x - start) / step).astype(int), 0, "
            f"n - 1)`.{use} A value on an edge may round to the other side, and one out of range "
            "needs a mask.",
        )


def _is_evenly_spaced(table: Value) -> bool:
    maker = flow.source(table).maker
    return maker is not None and (maker.primitive == "iota" or "linspace" in maker.functions)


def _transforms(program: Program, speed: Speed) -> Iterator[Diagnosis]:
    for op in program.ops("fft"):
        factor, length = max(
            ((_largest_factor(n), n) for n in op.params["fft_lengths"]), default=(1, 1)
        )
        if factor > _MAX_FAST_FACTOR and (verdict := speed.of_bytes([op], _EFFICIENCY)):
            why = "is a prime" if factor == length else f"has the prime factor {factor:,}"
            yield slow_op(
                program,
                op,
                verdict.time,
                "An FFT has an awkward length",
                f"Its length of {length:,} {why}. An FFT is fast for products of small primes, "
                f"such as a power of two.",
                "Pad with zeros to a fast length, with `n=` or `s=`: "
                f"{1 << length.bit_length():,}, or that of `scipy.fft.next_fast_len`. A linear "
                "convolution stays the same, but a spectrum gets other frequencies.",
            )


def _largest_factor(number: int) -> int:
    factor = 2
    while factor * factor <= number:
        if number % factor:
            factor += 1
        else:
            number //= factor
    return number
