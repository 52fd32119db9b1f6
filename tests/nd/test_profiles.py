import jax
import jax.numpy as jnp
import numpy as np
import pytest

import nbprof
from nbprof import nd
from tests.helpers import calls, counting_compiles, diagnoses, events, here, row


def counts(profile, kind):
    tree = profile.branches(kind)
    return tree.total_events, tree.unique_branches


def test_each_op_shows_under_its_own_name_at_the_users_line():
    def cell():
        x = nd.zeros((4, 4))
        y = nd.clip(x + 1, 0.0, 2.0)
        y[0] = nd.arange(4.0)
        x.assign(nd.random.uniform(0, 1, (4, 4)))
        x -= y.T @ y
        return x.sum(axis=0)

    first = here() - 7
    cell()
    with nbprof.profile() as p:
        cell()
    ops = events(p, "op")
    assert list(zip(ops.name, ops.line - first, strict=True)) == [
        *[("zeros", 0), ("add", 1), ("clip", 1), ("arange", 2), ("setitem", 2), ("uniform", 3)],
        *[("assign", 3), ("matmul", 4), ("subtract", 4), ("sum", 5)],
    ]
    assert set(p.lines().file) == set(p.kernels().file) == {__file__}


def test_a_wait_is_handed_to_the_line_of_the_op(recorded):
    def live():
        x = nd.ones((700, 700))
        (x @ x).sum().item()
        with nbprof.profile():
            y = x @ x
            y.sum().item()

    p = recorded(live)
    assert row(p, "y = x @ x").device_s > 0.8 * p.kernels().device_s.sum() > 0
    assert row(p, "y = x @ x").cost_s > row(p, "y.sum().item()").cost_s


def test_inside_jit_each_use_of_an_op_has_its_own_line():
    @jax.jit
    def twice(x):
        y = nd.dot(x, x)
        return nd.dot(y, y)

    x = nd.ones((64, 64))
    twice(x)
    with nbprof.profile() as p:
        twice(x)
    assert calls(p) == {"twice": 1}
    assert min(row(p, code).device_s for code in ("dot(x, x)", "dot(y, y)")) > 0


@pytest.mark.parametrize(("mode", "kept"), [("imperative", {"add"}), ("symbolic", {"doubled"})])
def test_its_ops_are_imperative(mode, kept):
    @jax.jit
    def doubled(x):
        return x * 2

    x = nd.ones(3)
    with nbprof.profile(mode=mode) as p:
        x += doubled(x)
    assert set(calls(p)) == kept


@pytest.mark.parametrize("shapes", [False, True])
def test_profiling_changes_no_result_and_compiles_nothing(shapes):
    def cell():
        x, f = nd.ones((3, 4)), nd.ones((3, 4), order="F")
        x[1, 2] = 5.0
        f += x + jnp.ones(4) + 1000
        return (f * x[1, 2] + x).tolist()

    expected = cell()
    with counting_compiles() as compiled, nbprof.profile(shapes=shapes):
        assert cell() == expected
    assert not compiled


def test_a_write_and_a_read_are_two_scalar_events_on_two_branches():
    x, plain = nd.zeros(3), jnp.zeros(3)
    with nbprof.profile() as ours:
        x[0] = 1.0
        x.item(0)
    with nbprof.profile() as theirs:
        plain = plain.at[0].set(1.0)
        plain.item(0)
    assert counts(ours, "scalar") == counts(theirs, "scalar") == (2, 2)
    assert ours.branches("scalar").last_branch[-1].code == "x.item(0)"


@pytest.mark.parametrize("make", [nd.array, jnp.array], ids=["nd", "jnp"])
@pytest.mark.parametrize(
    ("statement", "count"),
    [
        ("v[0].item()", 1),
        ("float(m[1, -1])", 1),
        ("m[1][0]", 1),
        ("m[np.int64(1), jnp.array(0)]", 1),
        ("m.T[1:].item(1)", 1),
        ("v[:1].item()", 1),
        ("m.at[0, 1].add(1.0)", 1),
        ("m.at[0, 1].get()", 1),
        ("[v[i] + v[2 - i] for i in range(3)]", 6),
        ("m[0], v[1:], v[np.array([0, 1])], m.at[0].set(1.0), v.at[True].get()", 0),
        ("m.sum().item(), jnp.unique(v)", 0),
        ("jax.jit(lambda a: a[0] + v[1] * a.at[0].set(1.0))(v)", 0),
    ],
)
def test_each_single_element_counts_once(make, statement, count):
    names = {"v": make([1.0, 2.0, 3.0]), "m": make([[1.0, 2.0], [3.0, 4.0]])}
    with nbprof.profile(kernels="off") as p:
        exec(statement, {"jax": jax, "jnp": jnp, "np": np, **names})
    assert p.branches("scalar").total_events == count


def test_scalar_counts_follow_the_capture_and_survive_saving(tmp_path):
    x, plain = nd.zeros((2, 2), order="F"), jnp.zeros(2)
    with nbprof.profile(kernels="off") as p:
        x[0, 0] = 1
        nbprof.reset()
        for i in range(2):
            x[i, 0] += 1
            x.T[0, i] = np.float32(2)
        nbprof.pause()
        x[0, 0] = plain[0]
        nbprof.resume()
        for fail in (lambda: x[5, 5], lambda: x.item(9), lambda: plain[0, 0]):
            with pytest.raises(IndexError):
                fail()
    p.save(tmp_path / "run.nbprof")
    assert counts(p, "scalar") == counts(nbprof.load(tmp_path / "run.nbprof"), "scalar") == (6, 2)


def test_an_assign_across_orders_on_two_lines_is_two_events_on_two_branches():
    f, c = nd.zeros((3, 4), order="F"), nd.ones((3, 4))
    with nbprof.profile() as p:
        f.assign(c)
        f.assign(c)
    assert counts(p, "mixed-order") == (2, 2)
    assert p.branches("mixed-order").last_branch[-1].line == here() - 2
    assert diagnoses(p) == []


@pytest.mark.parametrize("shapes", [False, True])
def test_only_ops_whose_operands_differ_in_layout_are_mixed(shapes):
    names = {"f": nd.ones((3, 3), order="F"), "c": nd.ones((3, 3)), "nd": nd}
    mixed = ["f + c", "c -= f", "f[1:] = c[1:]", "c.T * c", "f @ c", "nd.where(c > 0, f, 1.0)"]
    plain = ["f + f", "f.T + c", "f[0] + c", "f + c[:1]", "f.assign(c.T)", "f.copy()", "f *= 2"]
    found = {}
    for statement in mixed + plain:
        with nbprof.profile(kernels="off", shapes=shapes) as p:
            exec(statement, names)
        found[statement] = p.branches("mixed-order").total_events
    assert found == dict.fromkeys(mixed, 1) | dict.fromkeys(plain, 0)


def test_one_line_counts_only_its_mixed_calls():
    f, c = nd.ones((3, 4), order="F"), nd.ones((3, 4))
    with nbprof.profile(shapes=True) as p:
        for x in (c, f, c, f.jax, c.jax):
            c + x
        for x in (c.jax, f.jax, c.jax):
            c.jax + x
    assert counts(p, "mixed-order") == (3, 2)


def test_the_layouts_of_jax_arrays_are_seen_with_shapes():
    f, c = nd.ones((3, 4), order="F").jax, jnp.ones((3, 4))
    total = jax.jit(lambda arrays: sum(arrays))
    for shapes, expected in ((False, (0, 0)), (True, (2, 2))):
        with nbprof.profile(shapes=shapes) as p:
            f * c
            total([c] * 9 + [f])
            f * f, f * c[0], f + np.ones((3, 4), "f")
        assert counts(p, "mixed-order") == expected
    assert "f32[3,4]{F}, f32[3,4] in mixed order" in set(p.ops(by="shape")["shape"])
