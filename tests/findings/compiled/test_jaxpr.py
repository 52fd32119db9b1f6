"""What was written, as the rules read it from a compiled program."""

import json
from collections import Counter

import jax
import jax.numpy as jnp
import pytest

from nbprof._analysis.findings.compiled import latency, source
from nbprof._analysis.findings.setbacks import Setbacks
from nbprof._program.graph import Graph
from nbprof._program.jaxpr import flow, work
from nbprof._program.jaxpr.kernels import Alike
from nbprof._program.jaxpr.read import jaxpr_of
from tests.findings.compiled.helpers import array, program_of


def recur(mix, xs):
    def advance(state, x):
        return jnp.tanh(mix.T @ state + x), state.sum()

    gram = xs.T @ xs
    return jax.lax.scan(advance, jnp.linalg.inv(gram)[0], xs)


@pytest.fixture(scope="module")
def program():
    return program_of(recur, array(4, 4), array(10, 4))


def test_ops_have_their_shapes_their_runs_and_the_users_words(program):
    outer, inner = program.ops("dot_general")
    assert str(outer.operands) == "[f32[4,10], f32[10,4]]"
    assert work.flops(outer) == 2 * 4 * 10 * 4
    assert (program.runs(outer), program.runs(inner)) == (1, 10)
    assert source.name_of(program, outer.result, "") == "gram"
    assert source.operand(program, inner, 0, "") == "mix.T"
    assert program.location(inner).code.startswith("return jnp.tanh(")


def test_a_call_is_written_out_and_still_known(program):
    [call] = [one for one in program.jaxpr.calls if one.params.get("name") == "inv"]
    assert call.operands == program.ops("dot_general")[0].results
    assert all("inv" in op.functions for op in call.inside())
    assert "lu" in {op.primitive for op in call.inside()}
    assert [op.primitive for op, _ in flow.uses(call.result)] == ["slice"]


def test_values_are_followed_into_a_loop_and_out_of_it(program):
    [loop], inner = program.ops("scan"), program.ops("dot_general")[1]
    parts, (mix, xs) = flow.parts_of(loop), program.jaxpr.entry.parameters
    assert flow.source(inner.operands[0]) is mix
    assert [op for op, _ in flow.uses(mix)] == [inner]
    assert [outer for outer, _ in parts.inputs] == [xs]
    assert [carry.old for carry in parts.carries] == inner.operands[1:]
    assert [outer.shape for outer, _ in parts.outputs] == [(10,)]


@pytest.mark.parametrize("damaged", [b"", b"{", b"[]", b'{"types": 1}'])
def test_a_damaged_jaxpr_is_like_none(program, damaged):
    graph = Graph(program.module.data)
    graph.proto.jaxpr = damaged
    assert jaxpr_of(graph) is None


def _use_own_result(tables):
    tables["ops"][0][1] = tables["ops"][0][2]


def _make_twice(tables):
    tables["ops"][1][2] = tables["ops"][0][2]


def _repeat_a_string(tables):
    tables["types"][0][2] = ["x", 10**12]


def _lengthen_a_stack(tables):
    tables["trails"] = [[0] * 5000 for _ in tables["trails"]]


@pytest.mark.parametrize(
    "harm", [_use_own_result, _make_twice, _repeat_a_string, _lengthen_a_stack]
)
def test_a_jaxpr_that_could_hang_the_rules_is_like_none(program, harm):
    graph = Graph(program.module.data)
    harm(tables := json.loads(graph.proto.jaxpr))
    graph.proto.jaxpr = json.dumps(tables).encode()
    assert jaxpr_of(graph) is None


def test_repeated_ops_share_their_kernels_in_linear_space():
    amounts, ops = [at % 7 for at in range(300)], list(range(1, 201))
    shares = list(Alike(ops).divide(amounts, float))
    assert len(shares) <= len(amounts) + len(ops)
    by_kernel, by_op = Counter(), Counter()
    for at, op, share in shares:
        by_kernel[at] += share
        by_op[op] += share * amounts[at]
    assert by_kernel == pytest.approx(dict.fromkeys(range(300), 1))
    assert by_op == pytest.approx({op: op / sum(ops) * sum(amounts) for op in ops})


def test_a_rule_that_fails_loses_no_other_diagnosis(program, monkeypatch):
    monkeypatch.setattr(latency.callbacks, "diagnose", lambda program: next(iter(())))
    monkeypatch.setattr(latency.tiny_passes, "diagnose", lambda program: ["found"])
    found = Setbacks().attempt(latency.diagnose, program)
    assert found == ["found"]
    with pytest.raises(RuntimeError):
        list(latency.diagnose(program))
