"""`%opprof`, `%%opprof`, `%%opcompare` and `%%oplib`."""

from typing import Any

from nbprof._magics.body import await_the_magic
from nbprof._magics.opcompare import OpCompareMagics
from nbprof._magics.oplib import OpLibMagics
from nbprof._magics.opprof import OpProfMagics


def register(shell: Any) -> None:
    unregister(shell)
    shell.register_magics(OpProfMagics, OpCompareMagics, OpLibMagics)
    shell.input_transformers_post.append(await_the_magic)


def unregister(shell: Any) -> None:
    manager = shell.magics_manager
    for magics in manager.magics.values():
        for name in ("opprof", "opcompare", "oplib"):
            magics.pop(name, None)
    for owner in (OpProfMagics, OpCompareMagics, OpLibMagics):
        if (instance := manager.registry.pop(owner.__name__, None)) in shell.configurables:
            shell.configurables.remove(instance)
    # By name, because %autoreload makes new function objects.
    shell.input_transformers_post[:] = [
        transform
        for transform in shell.input_transformers_post
        if getattr(transform, "__module__", "") != await_the_magic.__module__
    ]
