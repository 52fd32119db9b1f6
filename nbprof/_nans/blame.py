"""Tells, for each bad element that one op returns, whether it came in or was born there.

An op that is not elementwise is run again with the bad inputs of some births made harmless,
which needs no rule for the op: what stays bad does not come from them.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from nbprof._nans.births import Birth, Births, Place, Value, first, number
from nbprof._nans.values import INF, NAN, flawed, flaws_of, is_inexact

Compute = Callable[[list[Any]], list[Any]]

_HARMLESS = 0.5
_MAX_PROBES = 6
_MAX_MATRIX = 2048  # Rows of a matrix whose eigenvalues are worth computing.
_ELEMENTWISE = frozenset(
    """abs acos acosh add add_any asin asinh atan atan2 atanh bessel_i0e bessel_i1e cbrt ceil
    complex conj convert_element_type cos cosh digamma div erf erf_inv erfc exp exp2 expm1 floor
    igamma igammac imag integer_pow lgamma log log1p log2 logistic max min mul neg nextafter
    polygamma pow real reduce_precision regularized_incomplete_beta rem round rsqrt sign sin sinh
    sqrt square sub tan tanh zeta""".split()  # noqa: SIM905
)
# Other ops can fail because of a stand-in, as a Cholesky factorisation does.
_TAKE_STAND_INS = ("reduce", "cum", "scatter", "gather", "dot_general", "conv_general", "psum")


class Op:
    """One run of a primitive."""

    def __init__(
        self, births: Births, place: Place, name: str, inputs: list[Value], compute: Compute
    ) -> None:
        self._births, self._place, self._name = births, place, name
        self._inputs, self._compute = inputs, compute
        self._probes: dict[tuple[int, int], list[Any]] = {}

    def run(self) -> list[Value]:
        outputs = [Value(data) for data in self._compute([value.data for value in self._inputs])]
        for at, output in enumerate(outputs):
            if flaws := flaws_of(output.data):
                output.labels = np.zeros(output.data.shape, np.int32)
                for flaw in (NAN, INF):
                    if flaws & flaw:
                        self._label(output, at, flaw)
        if self._place.backward:
            self._follow_zeros(outputs)
        return outputs

    def _label(self, output: Value, at: int, flaw: int) -> None:
        if self._name in _ELEMENTWISE:
            born = self._inherit_by_element(output, flaw)
        else:
            born = self._inherit_by_probes(output, at, flaw)
        if born.any():
            birth = self._describe(flaw, first(born), born.shape)
            output.labels[born] = self._births.add(birth, output.data, born)

    def _inherit_by_element(self, output: Value, flaw: int) -> Any:
        bad, labels = flawed(output.data, flaw), output.labels
        for value in self._inputs:
            if value.labels is not None:
                earlier = (labels == 0) | (value.labels < labels)
                np.copyto(labels, value.labels, where=bad & flawed(value.data, flaw) & earlier)
        if self._place.backward and self._name in ("mul", "div"):
            self._note_gradient(output, flaw)
        return bad & (labels == 0)

    def _inherit_by_probes(self, output: Value, at: int, flaw: int) -> Any:
        left = flawed(output.data, flaw)
        if not (candidates := self._births.of(self._inputs, flaw)):
            return left
        born = np.zeros_like(left)
        if self._name.startswith(_TAKE_STAND_INS):
            born = left & flawed(self._probe(flaw, 0)[at], flaw)
        left = left & ~born
        for label in candidates[:-1][:_MAX_PROBES]:
            if left.any():
                reached = left & flawed(self._probe(flaw, label)[at], flaw)
                output.labels[reached] = label
                left = left & ~reached
        output.labels[left] = candidates[min(len(candidates) - 1, _MAX_PROBES)]
        return born

    def _probe(self, flaw: int, kept: int) -> list[Any]:
        """Return the outputs for inputs that have `flaw` only where their label is `kept`."""
        if (flaw, kept) not in self._probes:
            operands = []
            for value in self._inputs:
                data = value.data
                if value.labels is not None:
                    data = data.copy()
                    data[flawed(data, flaw) & (value.labels != kept)] = _HARMLESS
                operands.append(data)
            self._probes[flaw, kept] = self._compute(operands)
        return self._probes[flaw, kept]

    def _note_gradient(self, output: Value, flaw: int) -> None:
        """Note what a product in a backward pass did with the bad values that it passed on."""
        passed = flawed(output.data, flaw) & (output.labels > 0)
        for value in self._inputs:
            for label in Value(None, output.labels * (passed & (value.data == 0))).distinct():
                birth = self._births[label]
                if not birth.in_gradient and not np.any(
                    (output.labels == label) & (value.data != 0)
                ):
                    birth.discarded, birth.discarded_at = True, value.zeroed_at
        for label in Value(None, output.labels * passed).distinct():
            self._births[label].in_gradient = True

    def _follow_zeros(self, outputs: list[Value]) -> None:
        zeroed_at = next((value.zeroed_at for value in self._inputs if value.zeroed_at), ())
        if self._name == "select_n":
            zeroed_at = self._place.frames
        for output in outputs:
            if zeroed_at and isinstance(output.data, np.ndarray) and (output.data == 0).any():
                output.zeroed_at = zeroed_at

    def _describe(self, flaw: int, index: tuple[int, ...], shape: tuple[int, ...]) -> Birth:
        birth = Birth(flaw, "op", self._place, self._name)
        inputs = self._inputs
        if self._name in _ELEMENTWISE:
            inputs = [_spread(value, shape)[index] for value in inputs]
            birth.operands = tuple(number(value.data) for value in inputs)
        else:
            birth.detail = _summarise(self._name, [value.data for value in inputs])
        if flaw == NAN and (infinities := self._births.of(inputs, INF)):
            # A mask that was written on purpose is less to blame than an overflow beside it.
            parents = [self._births[label] for label in infinities]
            birth.parent = min(parents, key=lambda parent: parent.is_mask)
        if flaw == NAN and self._place.backward and self._name in ("mul", "div"):
            parent = birth.parent
            if "0" in birth.operands and not (parent and (parent.in_gradient or parent.is_mask)):
                birth.discarded = True
                birth.discarded_at = self._inputs[birth.operands.index("0")].zeroed_at
        return birth


def _spread(value: Value, shape: tuple[int, ...]) -> Value:
    labels = None if value.labels is None else np.broadcast_to(value.labels, shape)
    return Value(np.broadcast_to(value.data, shape), labels)


def _summarise(name: str, operands: list[Any]) -> str:
    """Return what went into an op whose elements have no operands of their own."""
    arrays = [data for data in operands if isinstance(data, np.ndarray) and data.size]
    if name == "gather" and len(arrays) == 2:
        table, indices = arrays
        return f"indices from {indices.min()} to {indices.max()} into shape {list(table.shape)}"
    arrays = [data for data in arrays if is_inexact(data.dtype)]
    if name == "custom_linear_solve":  # Its operands are several forms of the matrix.
        return ""
    if name == "cholesky" and not flaws_of(arrays[0]) and arrays[0].shape[-1] <= _MAX_MATRIX:
        matrix = arrays[0].astype(np.result_type(arrays[0].dtype, np.float64))
        rows, smallest = matrix.shape[-1], number(np.linalg.eigvalsh(matrix).min())
        return f"a {rows}×{rows} matrix whose smallest eigenvalue is {smallest}"
    return " and ".join(map(_range_of, arrays[:3]))


def _range_of(data: Any) -> str:
    real = np.abs(data) if np.iscomplexobj(data) else data.astype(np.float64)
    if (real := real[~np.isnan(real)]).size < 2:
        return number(real[0]) if real.size else "nan"
    return f"{data.size:,} values from {number(real.min())} to {number(real.max())}"
