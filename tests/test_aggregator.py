import subprocess
import sys

import jax
import jax.numpy as jnp
import pytest

import nbprof
from tests.helpers import here, run


def test_two_lines_are_two_events_on_two_branches():
    tree = nbprof.StackAggregator()
    tree.increment()
    line, _ = here(), tree.increment()

    assert (tree.total_events, tree.unique_branches) == (2, 2)
    last = tree.last_branch[-1]
    assert (last.file, last.line) == (__file__, line)
    assert last.function == "test_two_lines_are_two_events_on_two_branches"
    assert last.code == "line, _ = here(), tree.increment()"


def test_a_loop_is_ten_events_on_one_branch_until_reset():
    tree = nbprof.StackAggregator()
    for _ in range(10):
        tree.increment()
    assert (tree.total_events, tree.unique_branches) == (10, 1)

    tree.reset()
    assert (tree.total_events, tree.unique_branches, tree.last_branch) == (0, 0, [])
    assert tree.render() == ""


def test_a_branch_in_a_cell_holds_the_users_frames_alone(shell):
    tree = run(
        shell,
        """
        tree = nbprof.StackAggregator()
        def leaf(x):
            tree.increment(3)
        jax.jit(leaf)(1)
        leaf(2), leaf(3)
        tree
        """,
    )
    assert tree.render().splitlines() == [
        "In[3]:5 in <module> [6]  leaf(2), leaf(3)",
        "  In[3]:3 in leaf [6]  tree.increment(3)",
        "In[3]:4 in <module> [3]  jax.jit(leaf)(1)",
        "  In[3]:3 in leaf [3]  tree.increment(3)",
    ]
    assert "[6]" not in tree.render(counts=False)


@pytest.mark.parametrize("count", [-1, 1.5, "2"])
def test_a_bad_count_is_refused(count):
    with pytest.raises(nbprof.Error, match="whole number"):
        nbprof.StackAggregator().increment(count)


def test_the_command_that_started_a_worker_is_on_no_branch(tmp_path):
    (tmp_path / "work.py").write_text(
        "import nbprof\ntree = nbprof.StackAggregator()\ntree.increment()\n"
        "print([at.line for at in tree.last_branch])"
    )
    printed = subprocess.check_output([sys.executable, "-c", "\nimport work"], cwd=tmp_path)
    assert printed == b"[3]\n"


def test_a_profile_gives_the_branches_of_each_kind():
    def double(x):
        return jax.lax.add(x, x)

    x = jnp.ones(2)
    with nbprof.profile() as p:
        for _ in range(10):
            double(x)
        line, _ = here(), double(x).block_until_ready()

    ops = p.branches()
    assert (ops.total_events, ops.unique_branches) == (11, 2)
    assert [at.line for at in ops.last_branch] == [line, double.__code__.co_firstlineno + 1]
    assert p.branches("sync").total_events == 1
    with pytest.raises(nbprof.Error, match="Did you mean sync"):
        p.branches("syncs")
