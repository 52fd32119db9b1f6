"""Programs that are too large for their target."""

import functools

import jax
import jax.numpy as jnp
import pytest

import nbprof
from tests.targets.programs import like

pytestmark = pytest.mark.usefixtures("plugin")

T4_BYTES = 15_843_721_216


def loss(weights, x):
    for one in weights:
        x = jnp.tanh(x @ one)  # keeps
    return (x**2).mean()


def out_of_memory(p):
    assert p.findings[0].kind == "out-of-memory"
    assert not [note for note in p.notes if "failed" in note]
    return p.findings[0]


def test_a_program_that_is_too_large_names_the_line_that_holds_the_memory():
    p = nbprof.inspect(jax.grad(loss), target="t4")([like(1024, 1024)] * 6, like(2_000_000, 1024))
    finding = out_of_memory(p)

    assert finding.title.startswith("`loss` does not fit one T4: it needs ")
    assert finding.location.code.endswith("# keeps")
    assert "JAX takes 12 GB of a device's 16 GB (75%)" in finding.cause
    assert "jax.checkpoint" in finding.fix
    assert str(p).startswith("nbprof: Does not fit one T4")
    assert "It fits" not in str(p)


def test_a_program_that_xla_had_to_rematerialise_says_so():
    def skipping(x, thin, w):
        first = x @ thin  # 6.8 GB, as are the others. If it is kept, three are alive at once.
        return jnp.tanh(jnp.tanh(jnp.tanh(first @ w) @ w) @ w).T @ first

    p = nbprof.inspect(skipping, target="l4")(like(1_650_000, 8), like(8, 1024), like(1024, 1024))
    finding = out_of_memory(p)

    assert p.kernels().name.str.contains(".remat", regex=False).any()
    assert "fits one L4 only because XLA computes some values twice" in finding.title
    assert "It fits." not in str(p)


def test_between_the_default_share_and_the_whole_device_the_fix_is_the_variable():
    p = nbprof.inspect(jnp.negative, target="t4")(like(round(0.845 * T4_BYTES / 8)))
    finding = out_of_memory(p)

    assert "more than JAX takes on one T4" in finding.title
    assert "`XLA_PYTHON_CLIENT_MEM_FRACTION` to 0.85 or more" in finding.fix


def test_a_program_that_xla_refuses_for_its_size_still_gets_the_finding(tmp_path):
    def cube(x):
        return x[:, None, None] * x[None, :, None] * x[None, None, :]  # too large

    nbprof.inspect(cube, target="b200")(like(2**21)).save(tmp_path / "p.nbprof")
    p = nbprof.load(tmp_path / "p.nbprof")

    assert out_of_memory(p).location.code.endswith("# too large")
    assert str(p).startswith("nbprof: Too large for one B200")
    assert "failed" not in str(p)
    p.save(tmp_path / "p.html")
    assert "nbprof failed" not in (tmp_path / "p.html").read_text()
    with pytest.raises(nbprof.Error, match="XLA could not compile"):
        p.memory()


def test_another_refusal_is_an_error_in_xlas_words():
    product = functools.partial(jnp.dot, precision="BF16_BF16_F32_X3")
    with pytest.raises(nbprof.Error, match=r"(?s)cannot compile dot for the T4.*BF16_BF16_F32_X3"):
        nbprof.inspect(product, target="t4")(like(64, 64), like(64, 64))
