import inspect
import operator

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from nbprof import nd, sym
from nbprof._jax.jaxprs import enable_x64
from nbprof.nd._catalog import BINARY, FUNCTIONS, UNARY
from tests.helpers import counting_compiles, run_script
from tests.nd.helpers import real_order, refused, same

RNG = np.random.default_rng(0)
A, B = RNG.uniform(0.1, 0.9, (2, 3, 4)).astype(np.float32)
INTS = RNG.integers(1, 5, (3, 4)).astype(np.int32)
CALLS = {
    **dict.fromkeys(UNARY, (A,)),
    **dict.fromkeys(BINARY, (A, B[0])),
    **{name: (INTS, INTS[0]) for name in BINARY if "bitwise" in name or "shift" in name},
    **dict.fromkeys(["sum", "prod", "mean", "nansum", "nanmean", "std", "var", "all"], (A, 0)),
    **dict.fromkeys(["any", "argmax", "argmin", "count_nonzero", "max", "median", "min"], (A, 1)),
    **dict.fromkeys(["nanmax", "nanmin", "cumsum", "cumprod", "sort", "argsort", "flip"], (A, -1)),
    **dict.fromkeys(["trace", "diagonal", "diag", "tril", "triu", "diff", "round"], (A, 1)),
    **dict.fromkeys(["isclose", "allclose", "array_equal", "inner", "kron", "outer"], (A, B)),
    **dict.fromkeys(["vdot", "tensordot"], (A, B)),
    **dict.fromkeys(["dot", "matmul"], (A, B.T)),
    **dict.fromkeys(["concatenate", "stack", "hstack", "vstack"], ([A, B],)),
    **dict.fromkeys(["repeat", "roll", "tile", "pad", "expand_dims"], (A, 2)),
    **dict.fromkeys(["ravel", "transpose", "squeeze", "nan_to_num"], (A[:, None],)),
    **dict.fromkeys(["swapaxes", "moveaxis"], (A, 0, 1)),
    "arccosh": (A + 1,),
    "invert": (INTS,),
    "astype": (A * 10, np.int32),
    "broadcast_to": (A, (2, 3, 4)),
    "clip": (A, 0.3, B),
    "einsum": ("ij,kj->ik", A, B),
    "reshape": (A, (2, -1)),
    "take": (A, INTS - 2, 1),
    "take_along_axis": (A, INTS - 1, 1),
    "where": (A > 0.5, A, B),
}


def mapped(convert, arguments):
    return jax.tree.map(lambda x: convert(x) if isinstance(x, np.ndarray) else x, arguments)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_pinned_function_agrees_with_numpy_and_infers_its_shape(name):
    expected = getattr(np, name)(*CALLS[name])
    ours = getattr(nd, name)(*mapped(nd.array, CALLS[name]))
    assert isinstance(ours, nd.NDArray)
    same(ours, expected)
    assert ours.dtype == jax.dtypes.canonicalize_dtype(np.asarray(expected).dtype)

    shapes = {}

    def variable(x):
        shapes[key := f"x{len(shapes)}"] = x
        return sym.var(key)

    function = sym.Symbol.var if name == "var" else getattr(sym, name)
    assert function(*mapped(variable, CALLS[name])).infer_shape(**shapes) == ours.shape


def test_the_worked_example():
    c, d = nd.empty((10, 10)), nd.empty((10, 10))
    c.assign(0.5)
    d.assign(1.0)
    d -= c * 2 / 3 * 6
    c += 0.5
    assert float(d.sum()) == pytest.approx(-100, abs=1e-4)
    assert float(c.sum()) == 100


def test_clip_and_dot_agree_with_numpy():
    values = RNG.uniform(-10, 10, (7, 5)).astype(np.float32)
    x = nd.array(values)
    same(nd.clip(x, -2, 2), values.clip(-2, 2), 0)
    same(x.clip(max=1.5), values.clip(max=1.5), 0)
    same(nd.clip(x, a_min=0, a_max=None), values.clip(0), 0)
    same(nd.array([1, 200], "uint8").clip(-5, 300), [1, 200])
    same(nd.dot(x, x.T), values @ values.T, 1e-4)
    same(x.T.dot(x[:, 0]), values.T @ values[:, 0], 1e-4)


@pytest.mark.parametrize("name", ["sub", "truediv", "floordiv", "mod", "pow", "lt", "ge", "ne"])
def test_operators_work_from_either_side(name):
    operation, x = getattr(operator, name), nd.array(A)
    for other in (2, 0.7, np.float32(0.7), B, B.tolist()):
        for ours, theirs in [
            (operation(x, other), operation(A, other)),
            (operation(other, x), operation(other, A)),
        ]:
            assert isinstance(ours, nd.NDArray)
            same(ours, theirs)


def test_options_that_differ_do_not_share_a_program():
    x = nd.array(A)
    for _ in range(2):
        same(x.sum(), A.sum())
        same(x.sum(0), A.sum(0))
        same(x.sum(axis=1, keepdims=True), A.sum(axis=1, keepdims=True))
        same(x.clip(0.5), A.clip(0.5))
        same(nd.roll(x, [1, 2], [0, 1]), np.roll(A, [1, 2], [0, 1]))


def test_signatures_are_pinned_and_a_wrong_call_shows_the_right_one():
    assert str(inspect.signature(nd.add)) == "(x1, x2, /, *, out=None)"
    with refused(TypeError, r"Call it as sum\(a, axis=None, dtype=None, \*, keepdims=False\)"):
        nd.sum(nd.ones(2), promote_integers=False)


@pytest.mark.parametrize("order", "CF")
def test_creation_gives_the_dtype_the_device_and_a_real_layout(order):
    where = {"dtype": jnp.bfloat16, "order": order, "device": nd.cpu(1)}
    ones = np.ones((2, 3))
    made = [
        (nd.zeros((2, 3), **where), ones * 0),
        (nd.ones([2, 3], **where), ones),
        (nd.full((2, 3), [1, 2, 3], **where), ones * [1, 2, 3]),
        (nd.array([[1, 2, 3], [4, 5, 6]], **where), [[1, 2, 3], [4, 5, 6]]),
        (nd.eye(2, 3, 1, **where), np.eye(2, 3, 1)),
        (nd.full_like(nd.empty((2, 3), **where), 7), ones * 7),
    ]
    for x, expected in made:
        assert (x.dtype, x.device, x.order) == (jnp.bfloat16, jax.devices()[1], order)
        assert real_order(x) == order
        assert np.asarray(x).flags[order]
        assert x.tolist() == np.asarray(expected).tolist()


def test_default_dtypes_are_jaxs_and_never_weak():
    assert [nd.array(v).dtype.name for v in (True, 1, 1.0)] == ["bool", "int32", "float32"]
    assert nd.arange(3).tolist() == [0, 1, 2]
    same(nd.arange(1, 2, 0.25), [1, 1.25, 1.5, 1.75])
    same(nd.linspace(0, 1, 3), [0, 0.5, 1])
    for x in (nd.full(2, 2.0), nd.array(jnp.full(2, 2.0)), nd.arange(2) * 1.5, nd.add(1.0, 2.0)):
        assert (x * nd.ones(2, "float16")).dtype == np.float32
    with enable_x64(True):
        assert nd.zeros(1).dtype == (nd.array([0.1]) + 1).dtype == np.float64
        assert nd.array([2**40]).item() == 2**40


def test_elementwise_results_are_column_major_only_if_all_operands_are():
    c, f = nd.array(A), nd.array(A, order="F")
    results = [f + f, -f, f * 2, f + c[0], f.astype("int8"), c.T * 2, f + c, f.copy(), f @ c.T]
    assert "".join(x.order for x in results) == "".join(map(real_order, results)) == "FFFFFFCCC"
    same(f + f, A + A)


def test_copy_to_gives_an_independent_copy_in_the_same_order():
    x = nd.array(A, order="F")
    for device in (nd.cpu(1), nd.cpu(0)):
        y = x.copy_to(device)
        same(y, A)
        y += 1
        assert (y.device, (y * 2).device, real_order(y)) == (device, device, "F")
    same(x, A)
    same(nd.zeros((3, 4), device=nd.cpu(2)).assign(x), A)


def test_a_missing_device_lists_those_present():
    for find in (lambda: nd.gpu(64), nd.tpu, lambda: nd.cpu(4), lambda: nd.cpu(-1)):
        with refused(RuntimeError, r"present are nd.cpu\(0\), nd.cpu\(1\), nd.cpu\(2\)"):
            find()
    with refused(ValueError, "'gpu' is not a device"):
        nd.zeros(1, device="gpu")
    with refused(ValueError, r"add got arrays on cpu\(0\) and cpu\(1\).*copy_to"):
        nd.ones(2, device=nd.cpu(0)) + nd.ones(2, device=nd.cpu(1))
    with jax.default_device(nd.cpu(2)):
        assert nd.zeros(1).device == nd.cpu(2)


@pytest.mark.parametrize(
    "call",
    [
        lambda m: m.ones((2, 3)) + m.ones(4),
        lambda m: m.dot(m.ones((2, 3)), m.ones((2, 3))),
        lambda m: m.ones((2, 3)) @ m.ones(2),
        lambda m: m.ones(3).sum(axis=1),
        lambda m: m.ones((2, 3)).sum(axis=(0, 0)),
        lambda m: m.ones(6).reshape(4, -1),
        lambda m: m.ones((2, 3)).transpose(0, 0),
        lambda m: m.ones((2, 3)).squeeze(0),
        lambda m: m.broadcast_to(m.ones(3), (3, 2)),
        lambda m: m.concatenate([m.ones((2, 3)), m.ones((2, 4))]),
        lambda m: m.concatenate([]),
        lambda m: m.stack([m.ones(2), m.ones(2)], axis=3),
        lambda m: m.ones(0).max(),
        lambda m: m.ones(3).take([3]),
        lambda m: m.ones(3).repeat(-1),
        lambda m: m.ones(3) & m.ones(3),
        lambda m: m.ones(3, "uint8") + 300,
        lambda m: m.zeros(-1),
        lambda m: m.zeros(2.5),
        lambda m: m.zeros(2, "float33"),
        lambda m: m.zeros(2, order="X"),
        lambda m: m.array([[1], [2, 3]]),
        lambda m: m.array([300], "uint8"),
        lambda m: m.array([float("nan")], "int32"),
        lambda m: m.array([1j], "float32"),
        lambda m: m.sin("text"),
        lambda m: bool(m.ones(2)),
        lambda m: len(m.ones(())),
        lambda m: float(m.ones(2)),
        lambda m: m.ones(2).item(),
    ],
)
def test_a_bad_call_raises_what_numpy_does(call):
    with pytest.raises((ValueError, TypeError, IndexError, OverflowError)) as theirs:
        call(np)
    kind = next(k for k in theirs.type.__mro__ if k.__module__ in ("builtins", "numpy.exceptions"))
    with refused(kind):
        call(nd)


def test_integers_are_never_wrapped_or_narrowed_silently():
    small = nd.array([44, 255], "uint8")
    assert (small == 300).tolist() == [False, False]
    assert (small > -1).tolist() == [True, True]
    assert (small + 200).tolist() == [244, 199]
    assert (small // 0).tolist() == (small % 0).tolist() == [0, 0]
    same(small / 510, [44 / 510, 0.5])
    same(nd.ones(1) * 10**12, [1e12])
    for make in (
        lambda: nd.array([2**40]),
        lambda: nd.array(np.array([2**40])),
        lambda: nd.array([2**70]),
    ):
        with refused(OverflowError, "does not fit in int32.*jax_enable_x64"):
            make()
    with refused(TypeError, "float64 turned off"):
        nd.zeros(1, np.float64)


def test_a_seed_repeats_its_draws_in_any_order_and_on_any_device():
    def draws(**where):
        nd.random.seed(7)
        return [
            nd.random.uniform(-2, 3, (100, 50), **where),
            nd.random.normal(5, 2, (100, 50), **where),
        ]

    (uniform, normal), again = draws(), draws(order="F", device=nd.cpu(1))
    same(again[0], np.asarray(uniform), 0)
    same(again[1], np.asarray(normal), 0)
    assert (real_order(again[0]), again[0].device) == ("F", nd.cpu(1))
    assert -2 <= float(uniform.min()) < -1.99 < 2.99 < float(uniform.max()) < 3
    assert (float(normal.mean()), float(normal.std())) == pytest.approx((5, 2), abs=0.1)
    with counting_compiles() as compiled:
        assert nd.random.uniform(-2, 3, (100, 50)).tolist() != uniform.tolist()
    assert not compiled
    assert float(nd.random.uniform(1, 2, 5000, dtype="bfloat16").max()) < 2
    assert nd.random.normal([0, 100], 1).shape == (2,)
    with refused(ValueError, "cannot be -1"):
        nd.random.normal(0, -1)


def test_importing_and_building_start_no_backend(tmp_path):
    printed = run_script(
        tmp_path,
        """
        import jax
        from nbprof import nd, oplib, sym
        nd.random.seed(0)
        graph = sym.tanh(sym.var("x") @ sym.var("w") + 1)
        jax.config.update("jax_num_cpu_devices", 3)
        print(nd.cpu(2).id, nd.wait_all())
        """,
    )
    assert printed == "2 None\n"
