import pytest

from nbprof._program.names import phase_of, scope_of


@pytest.mark.parametrize(
    ("op_name", "scope", "phase"),
    [
        ("jit(step)/add", "", "forward"),
        ("jit(step)/jvp(MLP)/head/dot_general", "MLP/head", "forward"),
        ("jit(step)/transpose(jvp(MLP))/head/transpose", "MLP/head", "backward"),
        ("jit(step)/jvp(MLP)/jit(relu)/max", "MLP", "forward"),
        ("jit(f)/jit(transpose)/transpose", "", "forward"),
        ("jit(f)/while/body/vmap(cell)/cond/branch_1_fun/body/mul", "cell/body", "forward"),
        ("jit(f)/attention/bqd,bkd->bqk/dot_general", "attention", "forward"),
        ("jit(f)/transpose(jvp(a/b))/checkpoint/rematted_computation/sin", "a/b", "recomputed"),
        ("jit(f)/transpose(jvp(a))/b/jvp(a)/b/checkpoint/c/sin", "a/b/c", "backward"),
        ("jit(f)/transpose(jvp(a))/while/body/b/b/checkpoint/c/c/sin", "a/b/c/c", "backward"),
        ("jit(f)/top/transpose(top)/jvp(a)/rule/exp", "top/a/rule", "backward"),
        ("jit(f)/transpose(jvp(a))/b/jvp(a)/b/mul", "a/b", "backward"),
        ("jit(f)/transpose(jvp(a))/b/jvp(c)/mul", "a/b/c", "backward"),
        ("jit(f)/a/transpose(jvp(a))/a/exp", "a/a/a", "backward"),
        ("jit(f(x))/a/jit(g())/exp", "a", "forward"),
        ("", "", ""),
    ],
)
def test_an_op_name_gives_its_scope_and_phase(op_name, scope, phase):
    assert (scope_of(op_name), phase_of(op_name)) == (scope, phase)
