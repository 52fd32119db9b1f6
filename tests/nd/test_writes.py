import copy
import gc
import pickle
import signal
import threading
import weakref

import jax
import jax.numpy as jnp
import numpy as np
import pytest

from nbprof import nd
from tests.helpers import counting_compiles
from tests.nd.helpers import address, real_order, refused, same

GRID = np.arange(12, dtype=np.float32).reshape(3, 4)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize(
    "statement",
    [
        "x[1, 2] = 5",
        "x[1] = [1, 2, 3, 4]",
        "x[:, ::-2] = 7",
        "x[1:][0][1:3] += 1",
        "x.T[1:, 0] *= 3",
        "x.ravel(order)[3:9] = 0",
        "x[x > 5] = -1",
        "x[[0, 2], 1:] -= 1",
        "x *= x[0]",
        "x[1:] += x[:-1]",
        "x[...] = x[::-1]",
        "x[0, 0], x[2, 3] = x[2, 3], x[0, 0]",
        "x **= 2",
        "x.fill(3)",
    ],
)
def test_a_write_happens_in_the_arrays_own_memory_and_keeps_its_order(statement, order):
    ours, theirs = nd.zeros((3, 4), order=order).assign(GRID), np.array(GRID, order=order)
    before = address(ours)
    for x in (ours, theirs):
        exec(statement, {"x": x, "order": order})
    assert address(ours) == before
    same(ours, theirs)
    assert real_order(ours) == order


def test_assign_takes_a_scalar_a_list_or_any_array_and_keeps_the_dtype():
    x = nd.zeros((2, 2), "int32")
    for value in (2.9, [[1, 2], [3, 4]], [5, 6], np.eye(2), jnp.ones((1, 2, 2)), nd.full(2, 8.0)):
        expected = np.zeros((2, 2), np.int32)
        expected[...] = value
        assert x.assign(value) is x
        assert (x.dtype, x.tolist()) == (np.int32, expected.tolist())


def test_an_array_can_be_its_own_operand_and_negation_leaves_it_alone():
    x = nd.array([3.0, 1.0])
    x += x
    x.assign(x)
    assert ((-x).tolist(), x.tolist()) == ([-6, -2], [6, 2])
    x.sort()
    assert nd.multiply(x, x, out=x) is x
    assert x.tolist() == [4, 36]


ESCAPES = {
    "jax": lambda x: x.jax,
    "jnp.asarray": jnp.asarray,
    "np.asarray": np.asarray,
    "dlpack": np.from_dlpack,
    "an alias of its jax array": lambda x: jax.device_put(x.jax, x.device),
    "device_put": jax.device_put,
    "identity jit": jax.jit(lambda x: x),
    "tree map": lambda x: jax.tree.map(lambda leaf: leaf, x),
    "leaf": lambda x: jax.tree.leaves(x)[0],
    "jax of a whole view": lambda x: x[:].jax,
    "array": nd.array,
    "astype": lambda x: x.astype(x.dtype),
    "copy_to": lambda x: x.copy_to(x.device),
    "copy": copy.copy,
    "pickle": lambda x: pickle.loads(pickle.dumps(x)),
    "positive": lambda x: +x,
    "broadcast_to": lambda x: x.broadcast_to(x.shape),
    "assigned": lambda x: nd.empty(x.shape).assign(x),
    "without jit": lambda x: jax.disable_jit()(nd.real)(x),
}


@pytest.mark.parametrize("escape", ESCAPES)
def test_writes_and_dispose_never_harm_what_was_taken_from_an_array(escape):
    x = nd.array(GRID) + 0
    taken = ESCAPES[escape](x)
    x[0] = -1
    x += 1
    same(taken, GRID)
    x.assign(GRID)
    taken = ESCAPES[escape](x)
    x.dispose()
    same(taken, GRID)


@pytest.mark.parametrize("make", [nd.array, nd.asarray, lambda v: nd.zeros((3, 4)).assign(v)])
def test_writes_never_harm_the_array_that_one_was_made_from(make):
    for source in (jnp.array(GRID), jax.device_put(GRID.copy(), nd.cpu()), GRID.copy()):
        x = make(source)
        x += 1
        same(source, GRID)
        same(x, GRID + 1)


def test_changing_a_numpy_array_afterwards_changes_nothing():
    memory = np.zeros((1 << 20) + 16, np.float32)
    source = memory[-memory.ctypes.data % 64 // 4 :][: 1 << 20]  # Aligned, so JAX would share it.
    made = [nd.array(source), nd.asarray(source), nd.empty(1 << 20).assign(source)]
    source += 1
    assert not any(x.any() for x in made)


def test_functions_that_captured_an_array_survive_a_write_to_it():
    weights = nd.ones(3)
    scale = jax.jit(lambda x: weights * x)
    scale(1.0)
    weights += 1
    _, pull_back = jax.vjp(lambda x: (weights * x).sum(), jnp.ones(3))
    weights += 1
    same(scale(2.0), [2, 2, 2])
    same(pull_back(1.0)[0], [2, 2, 2])


@pytest.mark.parametrize(
    ("statement", "kind"),
    [
        ("x[3] = 0", IndexError),
        ("x[0, -5] = 0", IndexError),
        ("x[[0, 3]] = 0", IndexError),
        ("x[1:][2]", IndexError),
        ("x[nd.array([7])]", IndexError),
        ("x[jnp.array(3)]", IndexError),
        ("x[0, 0, 0]", IndexError),
        ("x[1.0]", IndexError),
        ("x['a']", IndexError),
        ("x[..., ...]", IndexError),
        ("x[[True, False]]", IndexError),
        ("x[[0, 1], [0, 1, 2]]", IndexError),
        ("x[2**40]", IndexError),
        ("x.item(12)", IndexError),
        ("x.item(0, 4)", IndexError),
        ("x[::0]", ValueError),
        ("x[0.5:]", TypeError),
        ("x[0] = [1, 2]", ValueError),
        ("x[0, 0] = 2**40", OverflowError),
        ("x[0, 0] = None", TypeError),
        ("x.assign(np.ones((2, 3, 4)))", ValueError),
        ("x += np.ones((2, 3, 4), int)", ValueError),
        ("x += 0.5", TypeError),
        ("x /= 2", TypeError),
        ("x += nd.ones(4, int, device=nd.cpu(1))", ValueError),
        ("nd.sin(x, out=x)", TypeError),
        ("np.add(x, 1, out=x)", TypeError),
    ],
)
def test_a_bad_read_or_write_raises_and_loses_nothing(statement, kind):
    x = nd.array(GRID, "int32") + 0
    with refused(kind):
        exec(statement, {"x": x, "nd": nd, "np": np, "jnp": jnp})
    same(x, GRID)


def test_item_counts_in_row_major_order_whatever_the_layout():
    f = nd.array(GRID, order="F")
    assert [f.item(5), f.item(-1), f.item(1, 2), f.item((2, 0)), f.T[1:].item(1)] == [
        5,
        11,
        6,
        8,
        5,
    ]
    assert (type(f[0, 1].item()), f"{f[0, 1]:.1f}", [0, 10][nd.array(1)]) == (float, "1.0", 10)


def test_an_element_or_a_sum_is_a_value_as_in_numpy():
    x = nd.array([1, 2])
    total = first = x[0]
    total += 0.5
    assert (total.item(), first.item(), x.tolist()) == (1.5, 1, [1, 2])
    counter = alias = nd.zeros(())
    counter += 1
    assert alias.item() == 1


def test_a_loop_over_positions_compiles_once():
    x = nd.zeros((6, 5))

    def touch(i):
        x[i, i] = 1.0
        x[i] += x[:, i][1:]
        x[x > i] = 0.5
        return x[i, 0]

    touch(0)
    touch(1)
    with counting_compiles() as compiled:
        for i in range(2, 5):
            touch(i)
    assert not compiled


def test_dispose_frees_the_memory_now_and_later_use_says_so():
    x = nd.ones((3, 4))
    row, other_row, buffer = x[0], x[1], weakref.ref(x._data)
    other_row.dispose()
    assert x.sum().item() == 12
    gc.disable()
    try:
        x.dispose()
        assert buffer() is None
    finally:
        gc.enable()
    x.dispose()
    for use in (
        nd.sin,
        nd.sum,
        np.asarray,
        len,
        jax.jit(abs),
        lambda a: a.assign(0),
        lambda a: a + 1,
    ):
        for gone in (x, row, other_row):
            with refused(RuntimeError, "was disposed"):
                use(gone)
    assert repr(x) == str(row) == "NDArray(disposed)"


def test_an_array_that_the_user_donated_says_so():
    x = nd.ones(3) + 1
    jax.jit(lambda a: a + 1, donate_argnums=0)(x)
    for use in (nd.sin, np.asarray, lambda a: a.assign(0), lambda a: a.item(0)):
        with refused(RuntimeError, "deleted or donated"):
            use(x)


def test_threads_can_write_to_different_parts():
    x = nd.zeros(4, "int32")

    def count(at):
        for _ in range(200):
            x[at : at + 1] += 1

    threads = [threading.Thread(target=count, args=(at,)) for at in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert x.tolist() == [200] * 4


def test_an_interrupt_in_a_loop_of_writes_never_loses_the_array():
    x = nd.zeros(1000)
    x[0] = 1.0
    previous = signal.signal(signal.SIGALRM, signal.default_int_handler)
    gc.disable()  # An interrupt in one of the collector's callbacks would be dropped.
    try:
        for _ in range(100):
            try:
                signal.setitimer(signal.ITIMER_REAL, 0.001)
                for _ in range(10_000):
                    x[0] = 1.0
            except KeyboardInterrupt:
                assert x.item(0) == 1
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
        gc.enable()


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("dtype", ["bool", "uint8", "int32", "float16", "complex64"])
def test_a_number_is_stored_in_an_element_as_numpy_stores_it(dtype, order):
    ours, theirs = nd.zeros((2, 3), dtype, order=order), np.zeros((2, 3), dtype)
    for at, value in enumerate([5, 2.7, 255, True, 0.0, np.int8(3)]):
        ours[at % 2, -1 - at // 2] = theirs[at % 2, -1 - at // 2] = value
    assert ours.tolist() == theirs.tolist()
    if dtype == "uint8":
        for value in (-1, 256):
            with refused(OverflowError):
                ours[0, 0] = value


def test_an_op_reads_a_view_from_its_base_and_a_trace_keeps_that_base():
    x = nd.array(GRID) + 0
    scaled = jax.jit(lambda factor: x.T[1:] * factor)
    scaled(1.0)
    x += 1
    same(scaled(2.0), GRID.T[1:] * 2)
    with refused(ValueError, r"float32\[3,3\] and float32\[4\]"):
        x.T[1:] + x[0]
