"""`%%px` with `%%opprof` on real ipyparallel engines, which form one job."""

import json

from tests.cluster.job import MODEL, environment, free_address
from tests.helpers import run_script

# As in the manual. The cell files must have one name on all engines before any is compiled.
PREPARE = """%load_ext nbprof
import jax, zlib
if "jax_enable_preemption_service" in jax.config.values:
    jax.config.update("jax_enable_preemption_service", False)
get_ipython().compile.get_code_name = lambda raw, *_: f"<cell-{zlib.crc32(raw.encode())}>"
"""
SETUP = "import time, jax.numpy as jnp, numpy as np" + MODEL + "join()\nw, x = model()"
CELL = """%%opprof -q -o p
for _ in range(5):
    time.sleep(0.3 * rank)
    w, loss = train(w, x)
    float(loss)
"""
CLIENT = """
import json, signal, sys, ipyparallel, nbprof
from IPython.core.interactiveshell import InteractiveShell

signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.alarm(160)  # Engines outlive a client that is killed, but not one that is interrupted.
shell = InteractiveShell.instance()
with ipyparallel.Cluster(n=2, controller_ip="127.0.0.1", engine_timeout=150) as client:
    engines = client[:]
    engines.scatter("rank", range(2), flatten=True)
    engines.push(dict(address={address!r}, size=2), block=True)
    for cell in {cells!r}:
        shell.run_cell("%%px --block --progress-after -1\\n" + cell).raise_error()
    p = nbprof.merge(engines["p"])
    engines.execute("jax.distributed.shutdown()", block=True)
first = p.findings[0]
assert "jax" not in sys.modules
print(json.dumps([first.kind, first.title, first.location.line, p.ops().calls.tolist(), p.notes]))
"""


def test_the_profiles_of_engines_are_merged_on_the_client(tmp_path):
    cells = [PREPARE, SETUP, CELL]
    printed = run_script(
        tmp_path, CLIENT.format(address=free_address(), cells=cells), environment()
    )
    kind, title, line, calls, notes = json.loads(printed.splitlines()[-1])
    assert (kind, line, calls) == ("imbalance", 3, [5])
    assert "process 1" in title
    assert any(note.startswith("Clocks are aligned") for note in notes)
