"""Seeded random programs, run on NDArrays and on NumPy's arrays side by side."""

import operator
import random

import numpy as np
import pytest

from nbprof import nd
from nbprof.nd._index import parse
from nbprof.nd._regions import locate
from nbprof.nd._views import _MOVES
from nbprof.nd._window import Window
from tests.nd.helpers import real_order, same


def random_shape(rng, least=0, most=4):
    return tuple(rng.randint(1, 4) for _ in range(rng.randint(least, most)))


def random_values(rng, shape):
    return np.random.default_rng(rng.getrandbits(32)).integers(-9, 9, shape).astype(np.float32)


def random_index(rng, shape, advanced=False):
    items = []
    for size in shape[: rng.randint(0, len(shape))]:
        bounds = [None, None, *range(-size - 1, size + 2)]
        options = [slice(None), slice(*rng.choices(bounds, k=2), rng.choice([1, 1, 1, 2, -1, -2]))]
        if size:
            options.append(rng.randrange(-size, size))
        if size and advanced:
            options.append(rng.sample(range(size), min(2, size)))
            options.append(np.array([rng.random() < 0.6 for _ in range(size)]))
        items += [None] * (rng.random() < 0.1) + [rng.choice(options)]
    if rng.random() < 0.2:
        items.append(...)
    return tuple(items)


def random_view(rng, shape):
    """Return the name of a function that gives a view, and its options."""
    axes = rng.sample(range(len(shape)), len(shape))
    size = int(np.prod(shape))
    factor = rng.choice([n for n in range(1, size + 1) if size % n == 0] or [1])
    order = rng.choice("CCF")
    choices = [
        ("transpose", {"axes": tuple(axes)}),
        ("reshape", {"shape": (factor, -1), "order": order}),
        ("reshape", {"shape": (*sorted(shape), 1), "order": order}),
        ("ravel", {"order": order}),
        ("squeeze", {"axis": None}),
        ("expand_dims", {"axis": rng.randint(0, len(shape))}),
    ]
    if shape:
        choices.append(("flip", {"axis": axes[0]}))
        choices.append(("moveaxis", {"source": axes[0], "destination": -1}))
        choices.append(("swapaxes", {"axis1": axes[0], "axis2": 0}))
    return rng.choice(choices)


def numpys_view(name, array, options):
    """NumPy 2.0 has another name for the shape of a `reshape`."""
    return getattr(np, name)(array, *options.values())


def step(rng, pool):
    """Do one random thing to a random pair of twins. Return the new pair, if there is one."""
    ours, theirs = rng.choice(pool)
    peers = [pair for pair in pool if pair[1].shape == theirs.shape]
    other, their_other = rng.choice([rng.choice(peers), (2, 2)])
    action = rng.choice(["view", "view", "get", "get", "set", "set", "update", "new", "assign"])
    if action == "view":
        name, options = random_view(rng, theirs.shape)
        return getattr(nd, name)(ours, **options), numpys_view(name, theirs, options)
    if action in ("get", "set"):
        index = random_index(rng, theirs.shape, advanced=rng.random() < 0.3)
        try:
            selected = theirs[index]
        except IndexError:
            with pytest.raises(IndexError):
                ours[index]
            return None
        if action == "get":
            is_copy = not np.shares_memory(selected, theirs)
            return ours[index], np.array(selected, order="C") if is_copy else selected
        value = random_values(rng, selected.shape[rng.randint(0, selected.ndim) :])
        ours[index] = theirs[index] = value
    elif action == "update" and theirs.ndim:
        change = rng.choice([operator.iadd, operator.isub])
        assert change(ours, other) is ours
        change(theirs, their_other)
    elif action == "assign":
        ours.assign(other)
        theirs[...] = their_other
    elif action == "new":
        made = ours - other
        return made, np.array(theirs - their_other, order=made.order)
    return None


@pytest.mark.parametrize("seed", range(12))
def test_a_random_program_of_views_and_writes_ends_as_it_does_in_numpy(seed):
    rng = random.Random(seed)
    pool = []
    for order in "CF":
        values = np.array(random_values(rng, random_shape(rng, 2, 3)), order=order)
        pool.append((nd.array(values, order=order), values))
    held = []
    for _ in range(25):
        if pair := step(rng, pool):
            pool.append(pair)
        if rng.random() < 0.2:
            ours, theirs = rng.choice(pool)
            held.append((rng.choice([np.asarray, lambda x: x.jax])(ours), theirs.copy()))
    for ours, theirs in pool + held:
        same(ours, theirs)
    for ours, _ in pool:
        assert ours.base is not None or real_order(ours) == ours.order


def test_views_have_numpys_elements_and_copy_only_where_it_does():
    rng, kinds = random.Random(0), set()
    for _ in range(3000):
        shape, order = random_shape(rng, 1), rng.choice("CF")
        base = np.arange(np.prod(shape)).reshape(shape, order=order)
        theirs, window = base, Window.whole(shape, order)
        for _ in range(4):
            index = (*(i for i in random_index(rng, theirs.shape) if i is not ...), ...)
            name, options = random_view(rng, theirs[index].shape)
            items = tuple(item for item in parse(index, theirs.shape) if item is not ...)
            window = _MOVES[name](window.select(items), **options)
            theirs = numpys_view(name, theirs[index], options)
            if not theirs.size:
                break
            assert (window is not None) == np.shares_memory(theirs, base)
            if window is None:
                break
            steps = [at * s for at, s in zip(np.indices(window.shape), window.strides, strict=True)]
            np.testing.assert_array_equal(sum(steps, window.offset), theirs, strict=False)
            kinds.add(type(locate(window, shape, order)[0]).__name__)
    assert kinds == {"Box", "Run", "Scattered"}


def test_a_thousand_random_broadcasts_have_a_squared_error_under_1e_8():
    rng, numbers = random.Random(1), np.random.default_rng(1)
    operations = [operator.add, operator.sub, operator.mul, None]
    for _ in range(250):  # Each new case compiles, so each is used for four sets of values.
        shape = random_shape(rng, 1, 5)
        shapes = [[rng.choice([1, n]) for n in shape[rng.randint(0, 1) :]] for _ in range(2)]
        operation = rng.choice(operations)
        for _ in range(4):
            a, b = (numbers.uniform(-10, 10, s).astype(np.float32) for s in shapes)
            if operation is None:
                ours, theirs = nd.array(a).broadcast_to(shape), np.broadcast_to(a, shape)
            else:
                ours, theirs = operation(nd.array(a), nd.array(b)), operation(a, b)
            assert ours.shape == theirs.shape
            assert np.square(np.asarray(ours) - theirs).sum() < 1e-8
