"""Ops that are slow on a device. One program holds many spellings, since compiling takes time."""

import math
from functools import partial
from types import SimpleNamespace

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax

from nbprof._analysis.findings.compiled import device, rates
from nbprof._analysis.findings.compiled.program import Part, Time
from nbprof._analysis.findings.compiled.slow_ops.speed import Speed
from nbprof._jax.jaxprs import enable_x64
from tests.findings.compiled.helpers import array, diagnoses, program_of, words

LAST = ("NHWC", "HWIO", "NHWC")
conv = partial(
    lax.conv_general_dilated, window_strides=(1, 1), padding="SAME", dimension_numbers=LAST
)


def check_marks(function, *arguments, marks):
    """Each of `marks` ends one line that gets a diagnosis with those words. No other gets any."""
    found = diagnoses(function, *arguments, kind="slow-op")
    said = [(one.location.code.rpartition("# ")[2], words(one)) for one in found]
    assert [(mark, text) for mark, text in said if mark not in text] == []
    assert len({one.location for one in found}) == marks, said
    return found


def test_a_convolution_is_slow_in_a_body_unless_its_channels_are_last():
    def program(x, w):
        def first(x):
            return lax.conv(x, w, (1, 1), "SAME")  # channels-first

        def branch(x):
            return lax.conv(x, w, (1, 1), "SAME")  # branch of `cond`

        def step(_, w):
            return jax.grad(lambda w: conv(x, w).var())(w)  # gradient of a convolution

        return (
            lax.fori_loop(0, 3, lambda _, x: first(x), x),
            lax.cond(x.sum() > 0, branch, lambda x: x, x),
            lax.fori_loop(0, 3, step, w),
            lax.fori_loop(0, 3, lambda _, x: conv(x, w), x),
            lax.fori_loop(0, 2, lambda _, x: lax.conv(x, w, (1, 1), "SAME"), x, unroll=True),
            lax.conv(x, w, (1, 1), "SAME"),
        )

    found = check_marks(program, array(1, 3, 3, 3), array(3, 3, 3, 3), marks=3)
    assert "fori_loop" in found[0].related[0].code


def test_convolutions_of_few_channels_or_many_groups_are_told_apart():
    def program(x, w):
        def depthwise(w):
            return conv(x, w, feature_group_count=4).var()  # depthwise

        return (
            jax.grad(depthwise)(w[:, :, :1]),
            conv(x, w[:, :, :2], feature_group_count=2),  # in 2 groups
            jax.vmap(conv)(jnp.stack([x, x]), jnp.stack([w, w])),  # under `vmap`
            jax.scipy.signal.convolve2d(x[0, ..., 0], w[..., 0, 0]),  # stencil of 3×3
            conv(x.astype(int), w.astype(int)),  # integer
            lax.conv_transpose(x, w, (2, 2), "SAME"),  # transposed
            jax.vmap(conv, (0, None))(jnp.stack([x, x]), w),
            jax.grad(lambda x: conv(x, w, window_strides=(2, 2)).sum())(x),
            jnp.convolve(x.ravel(), x.ravel()),
        )

    assert len(check_marks(program, array(1, 6, 6, 4), array(3, 3, 4, 4), marks=6)) == 6


def test_a_power_gets_the_form_that_its_exponent_allows():
    def program(r, n):
        return (
            r**12.0 - (1 + r) ** 6.0,  # `r ** 12`, `(1 + r) ** 6`
            jax.grad(lambda r: jnp.power(r, -1.5).sum())(r),  # rsqrt(r) ** 3
            r**1.3,  # jnp.exp(1.3 * jnp.log(r))
            r**n,  # static_argnums
            r**2.0 + r**0.5 + r**7 + n**4.0,
        )

    found = check_marks(program, array(256), array(), marks=4)
    assert [one.saving > 0 for one in found] == [True, True, False, False]


def test_indexing_is_named_where_a_mask_a_slice_or_rows_would_do():
    def program(x, table, ids):
        places = jnp.arange(64)
        [chosen] = jnp.nonzero(x > 0, size=64)
        by_segment = partial(jax.ops.segment_sum, num_segments=8)
        return (
            x.at[chosen].set(0),  # jnp.where(mask
            x[(places + 1) % 64],  # jnp.roll
            by_segment(x, places // 8),  # regular pattern
            by_segment(x, ids),  # one at a time
            jax.vmap(by_segment, (0, None))(table.T, ids),  # along the last axis
            by_segment(table, ids),
            x[ids] + table[ids, 0] + x.at[1:].add(1),
        )

    check_marks(program, array(64), array(64, 8), array(64, dtype="int32"), marks=5)


def test_small_matrices_and_reductions_are_named_only_in_bulk():
    def program(m, image):
        def pool(x):
            return lax.reduce_window(x, -jnp.inf, lax.max, (2, 2), (2, 2), "VALID")  # `reshape`

        return (
            jax.vmap(jnp.dot)(m, m),  # 1,000 small matmuls
            jnp.linalg.inv(m),  # batched `inv`
            jnp.linalg.norm(m[:, 0], axis=-1),  # short last axis
            jax.grad(lambda x: pool(x).sum())(image),
            image.argmin(1),  # x.min(
            m[:4] @ m[:4] + m.sum(0) + m[0].argmax(),
        )

    assert len(check_marks(program, array(1000, 3, 3), array(2, 64), marks=5)) == 5


def test_an_even_grid_and_an_awkward_length_are_named():
    def program(x):
        return (
            jnp.histogram(x, 8)[0],  # jnp.bincount
            jnp.fft.rfft(x),  # 1,009 is a prime
            jnp.searchsorted(x[:8], x),
            jnp.fft.rfft(x, 1050),
        )

    check_marks(program, array(1009), marks=2)


def test_types_are_named_with_the_operand_that_brought_them():
    def program(x, wide):
        scale, small = np.float64(2), x.astype("int8")
        return (
            jnp.tanh(x * scale) @ x,  # promotes
            wide @ wide,  # runs in double precision
            small @ small,  # preferred_element_type
            x.astype("float16") @ x.astype("float16"),  # float16 is slow
            jnp.matmul(small, small, preferred_element_type="int32"),
            jnp.matmul(x * 2.0, x, precision="highest"),
            x.astype("float64") + wide,
        )

    with enable_x64(True):
        found = check_marks(program, array(32, 32), array(32, 32, dtype="float64"), marks=4)
    assert all(math.isnan(one.saving) for one in found)


def test_an_accelerator_gets_none_of_the_advice_for_a_cpu():
    program = program_of(lambda x: jnp.matmul(x, x, precision="highest") ** 4.0, array(16, 16))
    program.platform = "gpu"
    assert [one.title for one in device.diagnose(program)] == [
        "A product runs at the highest precision"
    ]


@pytest.mark.parametrize(
    ("origin", "reference", "measured", "saving"),
    [
        (rates.PEAK, 1e11, 1e10, 0.8),
        (rates.BEST, 1e11, 1e10, 0.8),
        (rates.FLOOR, 2e10, 1e9, math.nan),
        (rates.BEST, 2.5e10, 1e10, math.nan),
        (rates.PEAK, 2.5e10, 1e10, None),
        (rates.FLOOR, 2e10, 6e10, None),
    ],
)
def test_only_a_measured_rate_gives_a_price(origin, reference, measured, saving):
    op = SimpleNamespace(primitive="add", bodies=[], operands=[], results=[np.zeros(1000)])
    time = Time(frozenset([Part(0, None, 0, 1000 / measured * 1e9)]))
    speed = Speed(SimpleNamespace(platform="cpu", count=1, runs=lambda _: 1, time=lambda _: time))
    speed._compute = rates.Reference(reference, "FLOP", origin)
    verdict = speed.of_flops([op], efficiency=0.5)
    assert (verdict and verdict.saving) == pytest.approx(saving, nan_ok=True)
