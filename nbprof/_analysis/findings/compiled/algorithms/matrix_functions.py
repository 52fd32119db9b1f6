"""A function of a matrix that is formed only to be applied to a few vectors."""

from collections.abc import Iterator

from nbprof._analysis.findings.compiled.advisor import Advisor
from nbprof._analysis.findings.compiled.diagnosis import Diagnosis
from nbprof._analysis.findings.compiled.structure import matrices
from nbprof._units import counted

_MIN_SIZE = 32
_FEW = 1 / 8  # Of the size. Each vector takes many products.
_ON_VECTORS = {
    "expm": (
        "matrix exponential (`expm`)",
        "Apply the matrix to the vector instead: sum the Taylor series, `term = A @ term / k`, in "
        "steps small enough that the norm of `A` is about 1, or use a Krylov method or an ODE "
        "solver. The result is approximate, and a large norm needs many steps.",
    ),
    "matrix_power": (
        "matrix power (`matrix_power`)",
        "If the exponent is well below the size, apply the matrix to the vector that often: "
        "`jax.lax.fori_loop(0, n, lambda _, v: A @ v, v)`.",
    ),
}


def only_multiplied(advisor: Advisor) -> Iterator[Diagnosis]:
    for call in advisor.program.jaxpr.calls:
        name = call.params.get("name")
        if name not in _ON_VECTORS or not call.inlined or not call.results:
            continue
        products = matrices.products_with(advisor.program, call.result)
        size = call.result.shape[-1:]
        if products and size and max(products.vectors / _FEW, _MIN_SIZE) <= size[0]:
            what, fix = _ON_VECTORS[name]
            yield advisor.advise(
                call,
                call.inlined,
                title=f"The {what} {call.result} is formed only to be multiplied",
                cause=(
                    "The whole matrix is built, and is then applied to only "
                    f"{counted(round(products.vectors), 'vector')}."
                ),
                fix=fix,
                related=products.ops[:2],
            )
