"""Checks the savings that `program-memory` estimates against XLA's figures for the fixed programs.

    python -m benchmarks.memory_savings [NAME ...]

The programs are compiled and never run.
"""

import sys

import jax

import nbprof
from tests.memory.remedies import CASES, estimated_bytes, needed_bytes


def main():
    print(f"JAX {jax.__version__:18} peak MB  estimated MB  saved MB  ratio  findings when fixed")
    for name in sys.argv[1:] or CASES:
        large, fixed, arguments = CASES[name]()
        before, after = (nbprof.inspect(function)(*arguments) for function in (large, fixed))
        found, left = (
            [x for x in p.findings if x.kind == "program-memory"] for p in (before, after)
        )
        peak = needed_bytes(large, arguments)
        saved = peak - needed_bytes(fixed, arguments)
        estimate = estimated_bytes(found[0]) if found else 0
        print(
            f"{name:22} {peak / 1e6:7.0f} {estimate / 1e6:13.0f} {saved / 1e6:9.0f}"
            f" {estimate / max(saved, 1):6.2f} {len(left):20}"
        )


if __name__ == "__main__":
    main()
