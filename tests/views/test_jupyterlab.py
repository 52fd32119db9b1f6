import nbformat

import nbprof
from tests.helpers import heavy, matrix
from tests.lab import notebook_page, run_all

SETUP = """\
%load_ext nbprof
import flax.linen as nn, jax, jax.numpy as jnp, optax

class Net(nn.Module):
    @nn.compact
    def __call__(self, x):
        x = jnp.sort(nn.Dense(256)(x))  # costs $5 or $6 <b>a go</b>
        return nn.Dense(1)(x)

net, tx, x = Net(), optax.adam(1e-3), jax.random.normal(jax.random.key(0), (256, 16))
params = net.init(jax.random.key(1), x)
state = tx.init(params)

@jax.jit
def step(params, state):
    updates, state = tx.update(jax.grad(lambda p: net.apply(p, x).mean())(params), state)
    return optax.apply_updates(params, updates), state
"""
TRAIN = "%%opprof --warmup 1\nfor _ in range(10):\n    params, state = step(params, state)"


def test_jupyterlab_shows_a_saved_report_untrusted_and_then_a_live_one(tmp_path):
    m = matrix()
    with nbprof.profile() as saved:
        heavy(m)
    output = nbformat.v4.new_output("display_data", saved._repr_mimebundle_())
    cells = [nbformat.v4.new_code_cell(SETUP), nbformat.v4.new_code_cell(TRAIN, outputs=[output])]
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "train.ipynb")

    with notebook_page(tmp_path, "train.ipynb") as page:
        top_line = page.locator(".nbprof table").first.locator("tbody tr").first
        assert "the hot line of heavy" in top_line.inner_text()
        assert page.locator('.nbprof div[title^="wait:"]').bounding_box()["width"] > 300

        run_all(page)
        hot = page.get_by_role("grid").get_by_role("row").filter(has_text="jnp.sort")
        assert "jnp.sort(nn.Dense(256)(x))  # costs $5 or $6 <b>a go</b>" in hot.inner_text()
