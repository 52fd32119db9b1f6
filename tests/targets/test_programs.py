"""The graph, the lines, the buffers and the bound of programs that XLA compiled for a GPU."""

import functools
import math

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof._analysis.buffers.peaks import peaks
from tests.targets.programs import Transformer, like, mesh_of, train_step

pytestmark = pytest.mark.usefixtures("plugin")

BATCH, TOKENS, WIDTH = 16, 1024, 512
SIDE, PASSES = 8192, 10
# The A100 40GB, by NVIDIA's datasheet.
BF16_PER_S, TF32_PER_S, BYTES_PER_S, CACHE_BYTES = 312e12, 156e12, 1555e9, 40 * 2**20


@functools.cache
def transformer():
    """Its weights are sharded, and cuDNN's attention is split by JAX's own rule for it."""
    batch = like(BATCH, TOKENS, WIDTH, dtype=jnp.bfloat16)
    model = Transformer(depth=1, is_fused=True)
    step, arguments = train_step(model, batch, mesh=mesh_of(data=8), shard_weights=True)
    return nbprof.inspect(step, target="8 x h100")(*arguments)


def pieces(narrow, large, small, image, kernel, count):
    def body(x, _):
        return x @ x, None  # scanned

    def until(carry):
        return carry[0] + 1, carry[1] @ carry[1]  # undecided

    return (
        jax.lax.scan(body, narrow, length=PASSES)[0],
        jax.lax.while_loop(lambda carry: carry[0] < count, until, (0, narrow)),
        jnp.tanh(large),  # streamed
        jnp.sin(small),  # cached
        jax.lax.conv(image, kernel, (1, 1), "SAME"),  # convolved
        jnp.linalg.solve(small, small[0]),  # solved
        jax.ffi.ffi_call("only_the_user_has_this", small)(small),  # foreign
        jax.pure_callback(np.sin, small, small),  # called back
    )


@functools.cache
def mixed():
    return nbprof.inspect(pieces, target="a100-40gb")(
        like(SIDE, SIDE, dtype=jnp.bfloat16),
        like(2**28),
        like(512, 512),
        like(8, 4096, 32, 32),
        like(4096, 4096, 3, 3),
        like(dtype=jnp.int32),
    )


def line(p, mark):
    lines = p.lines()
    [found] = lines[lines.code.str.endswith(f"# {mark}")].itertuples()
    return found


def kernels_on(p, mark):
    kernels, place = p.kernels(), line(p, mark)
    return kernels[(kernels.line == place.line) & (kernels.file == place.file)]


@pytest.mark.parametrize("make", [transformer, mixed])
def test_the_buffers_add_up_to_xlas_figure(make):
    p = make()
    [peak] = peaks(p._trace)

    assert peak.plan.is_assigned
    assert p.memory(by="buffer").bytes.sum() == pytest.approx(peak.figures.total_bytes, rel=0.15)
    assert not [note for note in p.notes if "could not" in note or "failed" in note]
    assert "unknown op" not in " ".join(p.kernels().description)


def test_each_device_holds_its_shard_of_the_arguments():
    buffers = transformer().memory(by="buffer")
    [batch] = buffers[buffers.op == "x"].itertuples()
    assert batch.bytes == 2 * BATCH * TOKENS * WIDTH / 8


def test_gathered_weights_are_held_by_their_own_layers():
    buffers = transformer().memory(by="buffer")
    gathered = buffers[buffers.op.str.startswith("all-gather")]

    assert {"Dense_0", "Dense_1"} <= set(gathered.scope.str.rpartition("/")[2])
    assert not buffers.op.str.startswith("async").any()


def test_kernels_are_on_their_lines_and_layers():
    p = transformer()
    attention = kernels_on(p, "attends")
    fused = attention[attention.description.str.fullmatch(r"attention .*\(cuDNN\)")]
    widening = kernels_on(p, "widens")
    products = widening[widening.description.str.contains(r"matmul .*\((?:Triton|cuBLAS)\)")]

    assert sorted(fused.phase) == ["backward", "forward"]
    assert fused.scope.str.contains("SelfAttention_0").all()
    assert products.scope.str.contains("Block_0/Dense_0").all()
    # The forward pass, and the gradients of the weights and of the input.
    assert products.flops.sum() == pytest.approx(3 * 2 * BATCH * TOKENS * WIDTH * 4 * WIDTH, 0.02)
    assert line(p, "widens").file.endswith("programs.py")
    heavy = p.kernels().query("flops > 1e9")
    assert heavy.file.str.endswith("programs.py").all()
    assert any("cuDNN was not asked" in note for note in p.notes)


def test_collectives_have_their_bytes():
    kernels = transformer().kernels()
    sent = kernels.groupby("collective").sent_bytes.sum()
    weights = 12 * WIDTH**2

    # Each weight is gathered at least once, and each device puts in its gradient of all of them.
    assert 2 * weights <= sent["all-gather"] <= 2 * 4 * 1.01 * weights
    reduced = sent.drop("all-gather").sum()
    assert 8 * 2 * weights <= reduced <= 8 * 4 * 1.01 * weights
    assert "all-gather" in str(transformer())


def test_library_calls_are_named_in_plain_words():
    def described(mark):
        return " ".join(kernels_on(mixed(), mark).description)

    assert "convolution f32[8," in described("convolved")
    assert "(cuDNN)" in described("convolved")
    assert "LU factorisation f32[512,512] (cuSOLVER)" in described("solved")
    assert "only_the_user_has_this" in described("foreign")
    assert "Python callback" in described("called back")


def test_the_bound_counts_each_pass_of_a_loop_at_the_peak_of_its_type():
    products_s = PASSES * 2 * SIDE**3 / BF16_PER_S
    copies_s = (PASSES + 1) * 4 * SIDE**2 / BYTES_PER_S
    assert products_s * 0.999 <= line(mixed(), "scanned").lower_bound_s <= products_s + copies_s


def test_the_bound_leaves_out_what_may_take_no_time():
    p = mixed()
    textbook_s = 2 * 8 * 32 * 32 * 4096**2 * 9 / TF32_PER_S

    assert line(p, "streamed").lower_bound_s == pytest.approx(
        (2 * 4 * 2**28 - 2 * CACHE_BYTES) / BYTES_PER_S
    )
    assert line(p, "cached").lower_bound_s == 0
    assert line(p, "undecided").lower_bound_s == 0
    assert line(p, "foreign").lower_bound_s == 0
    # Winograd's method does a 3 by 3 window in a quarter of the products.
    assert 0 < line(p, "convolved").lower_bound_s < textbook_s / 4


def test_float32_is_held_to_tf32_unless_more_precision_is_asked_for():
    def products(x, image, kernel):
        return (
            (x + 1) @ x,  # rounded
            jnp.dot(x + 2, x, precision="highest"),  # exact
            jnp.dot(x + 3, x, precision="BF16_BF16_F32"),  # narrowed
            jax.lax.conv(image, kernel, (1, 1), "SAME", precision="highest"),  # convolved
        )

    inspected = nbprof.inspect(products, target="a100-40gb")
    p = inspected(like(SIDE, SIDE), like(8, 4096, 32, 32), like(4096, 4096, 1, 2))
    sites, strings = p._trace.sites, p._trace.strings
    used = {
        strings[name]: strings[one] for name, one in zip(sites.name, sites.precision, strict=True)
    }
    expected = {"rounded": "tf32", "exact": "f32", "narrowed": "bf16", "convolved": "f32"}
    for mark, precision in expected.items():
        assert used[kernels_on(p, mark).nlargest(1, "flops").name.iloc[0]] == precision, mark


def test_the_bound_is_marked_and_is_never_a_time():
    p = mixed()
    headline = str(p).partition("\n")[0]

    assert headline.startswith("nbprof: Fits one A100 40GB: it needs ")
    assert " of 32 GB" in headline
    assert "ms (a lower bound)" in headline
    assert p.lines().lower_bound_s.sum() == pytest.approx(p.kernels().lower_bound_s.sum())
    assert math.isnan(p.wall_s)
    assert p.kernels().device_s.isna().all()
    assert "lower_bound_s" not in nbprof.inspect(jnp.sin)(like(4)).kernels()


def test_devices_work_side_by_side_in_the_bound():
    kernels = transformer().kernels()
    products = kernels[kernels.description.str.contains("matmul|attention")]
    assert products.lower_bound_s.sum() == pytest.approx(products.flops.sum() / 8 / 990e12, 0.02)


@pytest.mark.parametrize("make", [transformer, mixed])
def test_it_is_saved_and_loaded_whole(make, tmp_path):
    p = make()
    p.save(tmp_path / "p.nbprof")
    loaded = nbprof.load(tmp_path / "p.nbprof")

    assert str(loaded) == str(p)
    assert loaded.kernels().equals(p.kernels())
    assert loaded.memory(by="buffer").equals(p.memory(by="buffer"))
    assert "custom-call(" in loaded.hlo(loaded.kernels().program[0])
    assert len(loaded.compiles()) == 1
