"""The type in which a device multiplies, which need not be that of the factors."""

from nbprof._program.flops import setting
from nbprof._program.graph import Instruction

# XLA's names for the ways to multiply, by the type whose units they use.
_ALGORITHMS = {"ANY_F8": "f8", "BF16": "bf16", "F16": "f16", "TF32": "tf32", "F32": "f32"}
# Their numbers, from `xla_data.proto`.
_NUMBERED = {"f8": (1, 2), "f16": (3, 4), "bf16": (5, 6, 7, 8, 13), "tf32": (9, 10), "f32": (11,)}
_HIGHEST = 2
_GPU_PRODUCTS = ("__cublas$gemm", "__cublas$lt$", "__cudnn$conv")


def of_product(op: Instruction) -> str:
    """Return the precision of a product or a library call.

    A GPU rounds float32 factors to TF32 unless it is told not to. One that has no TF32 has no peak
    for it either, and is then held to that of f32.
    """
    dtype = op.operands[0].shape.dtype
    if dtype not in ("f32", "c64") or not _may_use_tensor_cores(op):
        return dtype
    return _in_backend_config(op, dtype) or _on_instruction(op, dtype) or "tf32"


def _may_use_tensor_cores(op: Instruction) -> bool:
    if op.opcode == "custom-call":
        return op.target.startswith(_GPU_PRODUCTS)
    while fusion := op.computation.fusion:
        if b"__triton" in fusion.config or b"__cudnn$fusion" in fusion.config:
            return True
        op = fusion
    return False


def _in_backend_config(op: Instruction, dtype: str) -> str:
    """Return what the user asked of a call of cuBLAS, or ""."""
    asked = setting(op, "precision_config") or {}
    for prefix, precision in _ALGORITHMS.items():
        if asked.get("algorithm", "").startswith(f"ALG_DOT_{prefix}_"):
            return precision
    return dtype if "HIGHEST" in asked.get("operand_precision", []) else ""


def _on_instruction(op: Instruction, dtype: str) -> str:
    """Return what the user asked of a fused product or a convolution, or ""."""
    operands, algorithm = op.precision
    for precision, numbers in _NUMBERED.items():
        if algorithm in numbers:
            return precision
    return dtype if _HIGHEST in operands else ""
