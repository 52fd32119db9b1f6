import shutil
from pathlib import Path

import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof import nd, oplib, sym
from nbprof._jax.jaxprs import enable_x64
from tests.helpers import counting_compiles
from tests.nd.helpers import refused, same
from tests.oplib.conftest import EXAMPLES

RNG = np.random.default_rng(0)
A, B, WEIGHTS = (RNG.normal(size=shape).astype("f") for shape in ((3, 5), (5, 2), (3, 2)))


def gradients(product, a, b):
    return jax.grad(lambda a, b: jnp.sum(jnp.sin(product(a, b)) * WEIGHTS), (0, 1))(a, b)


def check_gemm(gemm, device):
    a, b = jax.device_put((A, B), device)
    same(gemm(a, b, alpha=0.5), 0.5 * A @ B)
    assert gemm(a, b).device == device
    expected = gradients(lambda a, b: -2 * a @ b, *jax.device_put((A, B), nd.cpu()))
    for transform in (lambda f: f, jax.jit):
        found = transform(lambda a, b: gradients(lambda a, b: gemm(a, b, alpha="-2"), a, b))(a, b)
        for ours, theirs in zip(found, expected, strict=True):
            same(ours, theirs, 1e-4)


def test_gemm_and_its_gradients_agree_with_jax_on_non_square_inputs(gemm):
    check_gemm(gemm, nd.cpu(1))


def test_it_returns_the_kind_of_array_that_it_was_given(gemm):
    assert isinstance(gemm(A, B), jax.Array)
    for a in (nd.array(A), nd.array(A, order="F"), nd.array(A.T).T):
        product = gemm(a, jnp.array(B))
        product += 1
        assert isinstance(product, nd.NDArray)
        same(product, A @ B + 1)
    same(jax.grad(lambda a: gemm(a, B).sum())(nd.array(A)), np.ones((3, 2)) @ B.T)


def test_it_is_a_node_of_a_graph(gemm):
    graph = gemm(sym.var("a"), sym.var("b"), alpha=2, name="product")
    run = graph.bind(nd.cpu(), a=A.shape, b=B.shape)
    same(run.forward(a=A, b=B), 2 * A @ B)
    same(run.backward(WEIGHTS)["b"], 2 * A.T @ WEIGHTS)
    with refused(ValueError, "node product.*a column for each row"):
        graph.infer_shape(a=(3, 5), b=(4, 2))


def test_it_works_under_vmap_in_every_combination_with_grad(gemm):
    many_a, many_b = RNG.normal(size=(3, 4, 5)).astype("f"), RNG.normal(size=(4, 5, 2)).astype("f")
    for transform in [
        lambda f: jax.vmap(f, (1, 0))(many_a, many_b),
        lambda f: jax.jit(jax.vmap(jax.vmap(f, (None, 0)), (1, None)))(many_a, many_b),
        lambda f: jax.vmap(lambda b: gradients(f, A, b)[0])(many_b),
        lambda f: jax.grad(lambda a: (jax.vmap(f, (None, 0))(a, many_b) ** 2).sum())(A),
        lambda f: jax.jacrev(f)(A, B),
    ]:
        same(transform(gemm), transform(jnp.matmul), 1e-4)


def test_doubles_empty_matrices_and_disabled_jit(gemm):
    with enable_x64(True):
        same(gemm(A.astype("d"), B.astype("d"), alpha=0.1), 0.1 * A.astype("d") @ B, 1e-12)
    same(gemm(A[:, :0], B[:0]), np.zeros((3, 2)))
    assert gemm(A[:0], B).shape == (0, 2)
    with jax.disable_jit():
        same(gemm(A, B), A @ B)


def test_a_repeated_call_compiles_nothing(gemm, gemm_path):
    gemm(A, B, alpha=3)
    with counting_compiles() as compiled:
        oplib.load(gemm_path).gemm(A, B, alpha=3)
    assert not compiled


def test_several_outputs_integer_inputs_and_kept_outputs(ops):
    x, counts = jnp.array([0.0, 1.0]), jnp.array([2, 3])
    weighed, again = ops.weigh(nd.array(x), counts)
    same(weighed, [2, 3 * np.e])
    assert again.tolist() == [2, 3]
    same(jax.grad(lambda x: ops.weigh(x, counts)[0].sum())(x), [2, 3 * np.e])
    first, second = ops.weigh(sym.var("x"), counts)
    same((first + second).bind(nd.cpu(), x=(2,)).forward(x=x), [4, 3 * np.e + 3])


def test_attributes_are_parsed_by_their_declared_types(ops):
    same(ops.echo(count=200), [200, 0, 3, 0.1])
    same(ops.echo(count="7", flag=True, text="a b=ü", x=np.float32(-np.inf)), [7, 1, 6, -np.inf])


@pytest.mark.parametrize("dtype", ["int8", "uint32", "float32", "complex64"])
def test_dispatch_picks_the_type(ops, dtype):
    doubled = ops.twice(jnp.array([1, 50], dtype))
    assert (doubled.dtype, doubled.tolist()) == (dtype, [2, 100])


def test_bad_attributes_shapes_and_dtypes_are_refused_before_anything_runs(gemm, ops):
    for call, kind, said in [
        (lambda: gemm(A, B, alpha="1.5x"), ValueError, "alpha must be a number, not '1.5x'"),
        (lambda: gemm(A, B, alpha=""), ValueError, "alpha must be a number"),
        (lambda: gemm(A, B, alpa=1), TypeError, "no attribute alpa. Did you mean alpha"),
        (lambda: gemm(A, B, alpha=[1]), TypeError, "string or a plain number"),
        (lambda: jax.jit(lambda s: gemm(A, B, alpha=s))(1.0), TypeError, "traced, as inputs"),
        (lambda: gemm(A), TypeError, "takes 2 inputs, not 1"),
        (lambda: gemm(A, A), ValueError, r"float32\[3,5\] and float32\[3,5\]: a needs a column"),
        (lambda: jax.jit(gemm)(A, B[0]), ValueError, "must be matrices"),
        (lambda: gemm(A.astype("i"), B.astype("i")), TypeError, "float32 or float64, not int32"),
        (lambda: gemm(A, B.astype("e")), TypeError, "one dtype"),
        (lambda: gemm(A.astype(jnp.float8_e5m2), B), TypeError, "no float8_e5m2"),
        (lambda: ops.echo(), TypeError, "needs its attribute count"),
        (lambda: ops.echo(count=256), ValueError, "an integer in its range"),
        (lambda: ops.echo(count=-1), ValueError, "an integer in its range"),
        (lambda: ops.echo(count=1, text="a\0"), ValueError, "NUL"),
        (lambda: ops.fail(A, how="infer"), RuntimeError, "no plan"),
        (lambda: ops.fail(A, how="negative"), ValueError, "impossible shape"),
        (lambda: ops.fail(A, how="huge"), ValueError, "impossible shape"),
        (lambda: ops.fail(A, how="wide"), TypeError, "jax_enable_x64"),
        (lambda: ops.twise, AttributeError, "Did you mean twice"),
        (lambda: jax.grad(ops.twice)(1.0), RuntimeError, "twice has no backward pass"),
    ]:
        with refused(kind, said):
            call()


@pytest.mark.parametrize(
    ("how", "said"),
    [
        ("exception", "out of luck"),
        ("number", "it threw something that is not a std::exception"),
        ("workspace", "it took more workspace than infer reserved"),
        ("type", "it needs float64, not float32"),
        ("index", r"input\(1\) does not exist"),
    ],
)
def test_an_exception_in_a_pass_is_a_python_error(ops, how, said):
    # On a large array the op runs in the background, and the error comes with the result.
    for x in (jnp.ones(2), nd.ones(1 << 18)):
        for _ in range(2):
            with pytest.raises(RuntimeError, match=f"fail failed: {said}"):
                np.asarray(ops.fail(x, how=how))
    assert ops.twice(1.0) == 2


def test_an_exception_in_backward_is_a_python_error(ops):
    with pytest.raises(RuntimeError, match="fail_backward failed: no way back"):
        jax.grad(lambda x: ops.fail(x, how=""))(1.0).block_until_ready()


def test_a_device_without_a_variant_is_refused(gemm):
    for platform in ("cuda", "tpu"):
        with refused(RuntimeError, "no forward pass for .*only for cpu"):
            jax.jit(gemm).trace(A, B).lower(lowering_platforms=(platform,))


@pytest.fixture(scope="module")
def cuda_gemm():
    if not shutil.which("nvcc"):
        pytest.skip("This test needs nvcc on the PATH.")
    return oplib.load(Path(oplib.build(EXAMPLES / "gemm.cu"))).gemm


def test_the_cuda_variant_compiles_lowers_and_still_serves_the_cpu(cuda_gemm):
    traced = jax.jit(lambda a, b: gradients(cuda_gemm, a, b)).trace(A, B)
    assert traced.lower(lowering_platforms=("cuda",)).as_text().count("@nbprof_gemm_") == 2
    check_gemm(cuda_gemm, nd.cpu())


@pytest.mark.parametrize(
    ("flags", "given"), [([], "-arch=native"), (["-arch=sm_80"], "-arch=sm_80")]
)
def test_nvcc_is_given_one_architecture(monkeypatch, tmp_path, flags, given):
    nvcc = tmp_path / "nvcc"
    nvcc.write_text('#!/bin/sh\necho "$@" >&2\nexit 1\n')
    nvcc.chmod(0o755)
    monkeypatch.setenv("NVCC", str(nvcc))
    with pytest.raises(nbprof.Error) as failure:
        oplib.build(EXAMPLES / "gemm.cu", flags=flags)
    assert {word for word in str(failure.value).split() if word.startswith("-arch")} == {given}


def test_the_cuda_variant_runs_on_a_gpu(request):
    if jax.default_backend() != "gpu":
        pytest.skip("This test needs a GPU.")
    check_gemm(request.getfixturevalue("cuda_gemm"), nd.gpu())
