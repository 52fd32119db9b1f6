"""Which carries XLA copies differs by version, so these are ones that all copy, or none."""

import linecache
import math

import jax
import jax.numpy as jnp
import pytest
from jax import lax

from tests.findings.compiled.helpers import array, diagnoses, words
from tests.helpers import COPIES_WHAT_WAS_READ, needs_jax

TABLE, ROW = array(512, 32), array(32)


def looped(step):
    return lambda table, x: lax.fori_loop(1, 9, lambda i, carry: step(i, *carry), (table, x))


def copies(function, table=TABLE):
    return diagnoses(function, table, ROW, kind="loop-copy")


def code(location):
    return linecache.getline(location.file, location.line).strip()


def evicts(i, table, x):
    old = table[i]
    return table.at[i].set(x), old


def attends_to_old(i, table, x):
    return lax.dynamic_update_slice(table, x[None], (i, 0)), (table @ x) @ table


def swaps_rows(i, table, x):
    first, second = table[i], table[2 * i]
    return table.at[i].set(second).at[2 * i].set(first), x


def rolls(i, table, x):
    return jnp.roll(table, 1, 0).at[0].set(x), x


def appends(i, table, x):
    return jnp.concatenate([table[1:], x[None]]), x


def masks(i, table, x):
    return jnp.where((jnp.arange(512) == i)[:, None], x, table), x


def adds_one_hot(i, table, x):
    return table + jax.nn.one_hot(i, 512)[:, None] * x, x


def writes_if(i, table, x):
    def one(rows, wanted):
        return lax.cond(wanted, lambda: rows.at[i].set(x), lambda: rows)

    return jax.vmap(one)(table, x[:2] > i), x


def keeps_if(i, table, x):
    written = table.at[i].set(x)
    return lax.cond(x[0] > i, lambda: written, lambda: table), x


def restacks(i, cache, x):
    return jnp.stack([cache[layer].at[i].set(x) for layer in range(2)]), x


def scans_layers(i, cache, x):
    x, cache = lax.scan(lambda x, keys: (x * 2, keys.at[i].set(x)), x, cache)
    return cache, x


@pytest.mark.parametrize(
    ("step", "table", "says"),
    [
        pytest.param(evicts, TABLE, "`table = table.at[i].set(x)`", marks=COPIES_WHAT_WAS_READ),
        pytest.param(
            attends_to_old, TABLE, "read only the updated array", marks=COPIES_WHAT_WAS_READ
        ),
        (swaps_rows, TABLE, "in one update"),
        (rolls, TABLE, "`table = table.at[t % n]"),
        (appends, TABLE, "ring buffer"),
        (masks, TABLE, "`table.at[i].set(value)`"),
        (adds_one_hot, TABLE, "`table.at[i].add(value)`"),
        (writes_if, array(2, 512, 32), "`rows.at[i].set(jnp.where(wanted, x, rows[i]))`"),
        (keeps_if, TABLE, "A `cond` chooses between the updated array and the old one"),
        (restacks, array(2, 512, 32), "one array for each layer"),
        (scans_layers, array(2, 512, 32), "an output of the `scan`"),
    ],
)
def test_a_copied_carry_gets_its_reason_and_its_fix(step, table, says):
    [found] = copies(looped(step), table)
    assert says in words(found)
    assert "copied on each pass" in found.title
    assert found.saving > 0


@COPIES_WHAT_WAS_READ
def test_the_finding_is_on_the_write_and_names_the_read():
    [found] = copies(looped(evicts))
    assert code(found.location) == "return table.at[i].set(x), old"
    assert code(found.related[0]) == "old = table[i]"
    assert "`table` (f32[512,32], 66 kB)" in found.title
    assert "8 passes" in found.cause


def test_both_loops_of_a_gradient_through_a_history_are_one_finding():
    def last(table, x):
        return lax.fori_loop(1, 9, lambda i, h: h.at[i].set(jnp.sin(h[i - 1] * x)), table).sum()

    [found] = copies(jax.grad(last, 1))
    assert "The whole history is the carry" in found.cause
    assert found.saving > 0


def test_the_gradient_of_a_read_in_a_branch_is_only_at_stake():
    def total(table, x):
        def step(i, x):
            return jnp.sin(x + lax.cond(i > 3, lambda: table[i], lambda: x))

        return lax.fori_loop(0, 9, step, x).sum()

    [found] = copies(jax.grad(total))
    assert "Index once before the loop" in found.fix
    assert math.isnan(found.saving)


def test_a_batched_bound_selects_the_whole_buffer():
    def fill(rows, bound):
        return lax.fori_loop(0, bound, lambda i, rows: rows.at[i].set(1), rows)

    given = array(2, 512, 32), array(2, dtype=jnp.int32)
    [found] = diagnoses(jax.vmap(fill), *given, kind="loop-copy")
    assert "one bound for the whole batch" in found.fix


@pytest.mark.parametrize(("unroll", "count"), [(1, 1), (3, 0)])
def test_rotated_carries_are_copied_until_the_loop_is_unrolled(unroll, count):
    def rotate(*tables):
        return lax.fori_loop(0, 9, lambda _, c: (*c[1:], c[2] - c[0]), tables, unroll=unroll)

    found = diagnoses(rotate, TABLE, TABLE, TABLE, kind="loop-copy")
    assert ["`unroll=3`" in one.fix for one in found] == [True] * count


@needs_jax("0.8", "older ones do copy some of these")
def test_updates_in_place_and_carries_that_change_whole_are_left_alone():
    def reads_new(i, table, x):
        table = table.at[i].set(x)
        return table, (table @ x) @ table

    def recurs(i, table, x):
        return table.at[i].set(jnp.sin(table[i - 1])), x

    def chooses_the_row(i, table, x):
        return table.at[i].set(jnp.where(i > 3, x, table[i])), x

    def diffuses(i, table, x):
        return jnp.roll(table, 1, 0) + jnp.roll(table, -1, 0), x

    def clips(i, table, x):
        return jnp.where(table > i, x, table), x

    steps = reads_new, recurs, chooses_the_row, diffuses, clips
    assert copies(lambda table, x: [looped(step)(table, x) for step in steps]) == []
