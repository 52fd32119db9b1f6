from hypothesis import given, settings
from hypothesis import strategies as st

import nbprof
from tests.diff.profiles import profile


def pairs(before, after):
    """Return the status of each line by its place before and after, with None where it has none."""
    found = {}
    for row in nbprof.diff(profile(before), profile(after)).lines().itertuples():
        old = None if row.status == "added" else f"{row.before_file}:{row.before_line:.0f}"
        found[old, None if row.status == "removed" else f"{row.file}:{row.line}"] = row.status
    return found


def test_lines_are_followed_through_a_new_prompt_insertions_edits_and_comments():
    before = """
        x = load(path) @ 1
        x = f(x) @ 2
        log("# one") @ 3
        x = f(x) @ 4
        y = jnp.sort(x)[-k:] @ 5
        print(float(loss)) @ 6
    """
    after = """
        # Now faster.
        check_shapes() @ 9
        x = load( path )  # the same @ 1
        if ready:
            x = f(x) @ 2
        log("# two") @ 3
        x = f(x) @ 4
        y = lax.top_k(x, k) @ 5
    """
    assert pairs({"In[3]": before}, {"In[7]": after}) == {
        (None, "In[7]:2"): "added",
        ("In[3]:1", "In[7]:3"): "same",
        ("In[3]:2", "In[7]:5"): "same",
        ("In[3]:3", "In[7]:6"): "edited",
        ("In[3]:4", "In[7]:7"): "same",
        ("In[3]:5", "In[7]:8"): "edited",
        ("In[3]:6", None): "removed",
    }


def test_a_line_that_moves_into_another_cell_is_the_same_line():
    before = {"In[2]": "for i in range(n):\n    x = x + dt * force(x) @ 5"}
    after = {"In[3]": "def step(x):\n    x = x + dt * force(x) @ 1", "In[4]": "run(step) @ 1"}
    assert pairs(before, after) == {("In[2]:2", "In[3]:2"): "same", (None, "In[4]:1"): "added"}


def test_after_a_restart_a_prompt_names_another_cell():
    model, loop = "def net(x):\n    return jnp.tanh(x @ w) @ 5", "for b in data:\n    train(b) @ 3"
    assert pairs({"In[1]": model, "In[2]": loop}, {"In[1]": loop, "In[2]": model}) == {
        ("In[1]:2", "In[2]:2"): "same",
        ("In[2]:2", "In[1]:2"): "same",
    }
    assert set(pairs({"In[1]": model}, {"In[1]": loop}).values()) == {"added", "removed"}


def test_a_script_is_followed_into_another_folder():
    source = "import jax\nx = make(1) @ 5\ny = use(x) @ 5"
    assert pairs({"/old/a.py": source}, {"/new/a.py": source.replace("(1)", "(2)")}) == {
        ("/old/a.py:2", "/new/a.py:2"): "edited",
        ("/old/a.py:3", "/new/a.py:3"): "same",
    }


_LINES = st.sampled_from(
    ["x = f(x) @ 1", "x = g(x) @ 2", "y = f(x, 2) @ 4", "pass", "# no @ 8", "'"]
)
_CELLS = st.dictionaries(
    st.sampled_from(["In[1]", "In[2]", "a.py"]), st.lists(_LINES, max_size=6).map("\n".join)
)


@settings(max_examples=60, deadline=None, derandomize=True, database=None)
@given(_CELLS, _CELLS)
def test_whatever_the_edit_every_line_is_counted_once(before, after):
    d = nbprof.diff(profile(before), profile(after))
    lines = d.lines()
    assert abs(lines.before_s.sum() - d.wall_s[0]) + abs(lines.after_s.sum() - d.wall_s[1]) < 1e-9
    assert "nbprof diff" in repr(d)
    assert all(old == new for old, new in pairs(before, before))
