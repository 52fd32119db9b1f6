"""FLOPs and bytes, from programs that are compiled but need not run."""

import json
import math
import re

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from jax._src import lib
from jax._src.interpreters import mlir

from nbprof._program.module import Module
from tests.helpers import needs_jax

NHWC = ("NHWC", "HWIO", "NHWC")


def compiled(function, *shapes, dtype=jnp.float32, flags=None):
    """Return the module of `function`, and the kernels that a trace of it would show."""
    given = [x if hasattr(x, "dtype") else jax.ShapeDtypeStruct(x, dtype) for x in shapes]
    executable = jax.jit(function).lower(*given).compile(flags).runtime_executable()
    module = Module(executable.hlo_modules()[0].as_serialized_hlo_module_proto())

    def shows(op):
        if (caller := op.computation.caller) is None:
            return True
        encloses = caller.opcode in ("while", "call", "conditional")
        return encloses and not caller.is_one_kernel and shows(caller)

    return module, [name for name, op in module.graph.instructions.items() if shows(op)]


def parsed(text):
    parser = lib._jax if hasattr(lib._jax, "hlo_module_from_text") else lib.hlo  # 0.10, 0.12
    module = parser.hlo_module_from_text(f"HloModule m\n{text}")
    return Module(module.as_serialized_hlo_module_proto())


def total(function, *shapes, only=None, **options):
    module, names = compiled(function, *shapes, **options)
    chosen = [name for name in names if only in (None, module.origin(name).operation)]
    works = [module.work(name, math.nan, runs=1) for name in chosen]
    return sum(work["flops"] for work in works), sum(work["moved_bytes"] for work in works)


@pytest.mark.parametrize(
    ("formula", "left", "right", "terms"),
    [
        ("ij,jk->ik", (96, 128), (128, 80), 96 * 128 * 80),
        ("ji,kj->ik", (128, 96), (80, 128), 96 * 128 * 80),
        ("ij,j->i", (256, 128), (128,), 256 * 128),
        ("bhqd,bhkd->bhqk", (2, 3, 40, 16), (2, 3, 24, 16), 2 * 3 * 40 * 24 * 16),
        ("abc,cbd->ad", (30, 5, 7), (7, 5, 20), 30 * 35 * 20),
    ],
)
def test_a_product_has_two_flops_a_term(formula, left, right, terms):
    assert total(lambda a, b: jnp.einsum(formula, a, b), left, right)[0] == 2 * terms


@pytest.mark.parametrize(("dtype", "per_term"), [("bfloat16", 2), ("int8", 2), ("complex64", 8)])
def test_products_of_other_types(dtype, per_term):
    assert total(jnp.matmul, (64, 32), (32, 48), dtype=dtype)[0] == per_term * 64 * 32 * 48


def test_a_product_moves_each_of_its_arrays_once():
    assert total(jnp.matmul, (96, 128), (128, 80))[1] == 4 * (96 * 128 + 128 * 80 + 96 * 80)


@pytest.mark.parametrize(
    ("size", "kernel", "options"),
    [
        (12, 3, {}),
        (12, 3, {"padding": "VALID"}),
        (12, 5, {"padding": [(1, 1), (1, 1)]}),
        (12, 3, {"padding": [(2, 2), (2, 2)]}),
        (2, 3, {}),
        (12, 3, {"window_strides": (2, 2)}),
        (13, 3, {"window_strides": (3, 2), "padding": "VALID"}),
        (12, 1, {"window_strides": (2, 2)}),
        (12, 3, {"rhs_dilation": (2, 2), "padding": "VALID"}),
        (12, 3, {"feature_group_count": 2}),
        (12, 3, {"feature_group_count": 8, "window_strides": (2, 2)}),
    ],
    ids=str,
)
def test_a_convolution_and_each_of_its_gradients_have_the_textbook_count(size, kernel, options):
    options = {"window_strides": (1, 1), "padding": "SAME", "dimension_numbers": NHWC} | options
    image, weights = (
        (3, size, size, 8),
        (kernel, kernel, 8 // options.get("feature_group_count", 1), 16),
    )

    def passes(x, w):
        y, pull = jax.vjp(lambda x, w: lax.conv_general_dilated(x, w, **options), x, w)
        return y, pull(y)

    result = jax.eval_shape(passes, jnp.zeros(image), jnp.zeros(weights))[0]
    textbook = 2 * result.size * math.prod(weights[:3])
    module, names = compiled(passes, image, weights)
    products = [name for name in names if "convolution" in module.origin(name).operation]
    assert [module.work(name, 1)["flops"] for name in products] == [textbook] * 3
    operations = {module.origin(name).operation for name in products}
    assert ("depthwise-convolution" in operations) == (weights[2] == 1)


@needs_jax("0.10", "older ones lack the option")
def test_calls_of_onednn_have_the_same_counts():
    flags = {"xla_cpu_experimental_onednn_custom_call": True}

    def convolve(x, w):
        return lax.conv_general_dilated(x, w, (2, 2), "SAME", dimension_numbers=NHWC)

    flops, size = total(convolve, (4, 32, 32, 8), (3, 3, 8, 16), flags=flags)
    assert flops == 2 * (4 * 16 * 16 * 16) * (3 * 3 * 8)
    assert size == 4 * (4 * 32 * 32 * 8 + 3 * 3 * 8 * 16 + 4 * 16 * 16 * 16)
    for right, turned in [((128, 64), False), ((64, 128), True)]:
        product = lambda a, b: a @ (b.T if turned else b)  # noqa: B023, E731
        assert total(product, (256, 128), right, flags=flags)[0] == 2 * 256 * 128 * 64


@pytest.mark.parametrize(
    ("call", "flops"),
    [
        (
            """a = f32[5,8,16] parameter(0)
            b = f32[5,8,4] parameter(1)
            ROOT c = (f32[5,16,4], s8[4096]) custom-call(a, b), custom_call_target="__cublas$gemm",
              backend_config={"gemm_backend_config":
                {"dot_dimension_numbers":{"lhs_contracting_dimensions":["1"]}}}""",
            2 * 5 * 16 * 4 * 8,
        ),
        *[
            (
                f"""a = f32[{a}] parameter(0)
                b = f32[{b}] parameter(1)
                ROOT c = (f32[{c}], u8[4096]) custom-call(a, b), window={{size=3x3 stride=2x2}},
                  dim_labels=bf01_oi01->bf01, custom_call_target="__cudnn$conv{name}" """,
                2 * (2 * 16 * 4 * 4) * (8 * 3 * 3),
            )
            for name, a, b, c in [
                ("Forward", "2,8,9,9", "16,8,3,3", "2,16,4,4"),
                ("BackwardInput", "2,16,4,4", "16,8,3,3", "2,8,9,9"),
                ("BackwardFilter", "2,8,9,9", "2,16,4,4", "16,8,3,3"),
            ]
        ],
    ],
    ids=["gemm", "forward", "input", "filter"],
)
def test_calls_of_a_gpus_libraries_are_counted_without_their_workspace(call, flops):
    work = parsed(f"ENTRY main {{\n{call}\n}}").work("c", calls=3)
    arrays = [math.prod(map(int, x.split(","))) for x in re.findall(r"f32\[(.*?)]", call)]
    assert work == {"flops": 3 * flops, "moved_bytes": 3 * 4 * sum(arrays), "precision": "tf32"}


def test_a_product_on_the_cpu_stays_in_float32():
    module, names = compiled(jnp.matmul, (96, 128), (128, 80))
    assert {module.work(name, 1)["precision"] for name in names} - {""} == {"f32"}


@pytest.mark.parametrize(
    ("asked", "precision"),
    [
        ('"operand_precision":["HIGH","HIGH"]', "tf32"),
        ('"operand_precision":["HIGHEST","HIGHEST"]', "f32"),
        ('"algorithm":"ALG_DOT_BF16_BF16_F32_X3"', "bf16"),
        ('"algorithm":"ALG_DOT_F32_F32_F32"', "f32"),
    ],
)
def test_cublas_multiplies_in_the_precision_that_was_asked_for(asked, precision):
    module = parsed(f"""ENTRY main {{
        a = f32[8,8] parameter(0)
        ROOT c = f32[8,8] custom-call(a, a), custom_call_target="__cublas$lt$matmul",
          backend_config={{"gemm_backend_config":{{"precision_config":{{{asked}}},
            "dot_dimension_numbers":{{"lhs_contracting_dimensions":["1"]}}}}}}
    }}""")
    assert module.work("c", calls=1)["precision"] == precision


@pytest.mark.parametrize(("queries", "keys"), [(32, 32), (8, 32), (32, 8)])
@pytest.mark.parametrize(("mask", "window"), [("NO_MASK", 0), ("CAUSAL", 0), ("CAUSAL", 5)])
def test_fused_attention_counts_the_pairs_that_its_mask_leaves(queries, keys, mask, window):
    seen = np.ones((queries, keys))
    if mask == "CAUSAL":
        seen = np.triu(np.tril(seen), 1 - window if window else -queries)
    forward = 2 * 2 * 3 * seen.sum() * (16 + 16)
    assert attention("", queries, keys, mask, window) == forward
    assert attention("Backward", queries, keys, mask, window) == 2.5 * forward


def test_fused_attention_over_padded_sequences_has_no_count():
    assert math.isnan(attention("", 8, 8, "PADDING_CAUSAL", 0))


def attention(direction, queries, keys, mask, window):
    scores = {"dimensions": list(map(str, (2, 3, queries, keys)))}
    config = {"intermediate_tensor_shape": scores, "mask_type": mask}
    config = {"cudnn_fmha_backend_config": config | {"sliding_window_length": window}}
    module = parsed(f"""ENTRY main {{
        q = bf16[2,{queries},3,16] parameter(0)
        k = bf16[2,{keys},3,16] parameter(1)
        ROOT c = (bf16[2,{queries},3,16], u8[0]) custom-call(q, k, k),
          custom_call_target="__cudnn$fmhaSoftmax{direction}", backend_config={json.dumps(config)}
    }}""")
    return module.work("c", calls=1)["flops"]


@pytest.mark.parametrize(
    ("left", "right", "result"),
    [("64,16", "4,16,8", "64,8"), ("16,64", "64,8", "4,16,8")],
    ids=["groups of rows", "groups of terms"],
)
def test_a_grouped_product_counts_each_element_for_one_group(left, right, result):
    module = parsed(f"""ENTRY main {{
        a = f16[{left}] parameter(0)
        b = f16[{right}] parameter(1)
        sizes = s32[4] parameter(2)
        ROOT c = (f16[{result}], s8[64]) custom-call(a, b, sizes),
          custom_call_target="__cublas$lt$groupedMatmul"
    }}""")
    assert module.work("c", calls=1)["flops"] == 2 * 64 * 16 * 8


def test_a_pallas_kernel_on_a_gpu_has_the_flops_that_its_author_declares():
    with mlir.make_ir_context():
        estimate = mlir.ir.StringAttr.get(json.dumps({"flops": 777, "bytes_accessed": 8}))
        config = str(mlir.ir.DictAttr.get({"cost_estimate_json": estimate}))
    module = parsed(f"""ENTRY main {{
        a = f32[8] parameter(0)
        ROOT c = f32[8] custom-call(a), custom_call_target="mosaic_gpu_v2",
          backend_config={json.dumps(config)}
    }}""")
    assert module.work("c", calls=2)["flops"] == 2 * 777


@pytest.mark.parametrize("name", ["int2", "uint2", "int4", "uint4", "float4_e2m1fn"])
def test_types_of_less_than_a_byte_take_what_xla_says(name):
    given = jax.ShapeDtypeStruct((64, 64), jnp.dtype(getattr(jnp, name)))
    program = jax.jit(lambda x: x.astype(jnp.float32)).lower(given).compile().memory_analysis()
    sizes = program.argument_size_in_bytes + program.output_size_in_bytes
    module, _ = compiled(lambda x: x.astype(jnp.float32), given)
    ends = [
        op for op in module.graph.entry.instructions if op.opcode == "parameter" or not op.users
    ]
    assert sum(op.shape.bytes for op in ends) == sizes


def test_a_transposed_convolution_counts_each_input_once_a_tap():
    def passes(x, w):
        y, pull = jax.vjp(lambda x, w: lax.conv_transpose(x, w, (2, 2), "SAME"), x, w)
        return y, pull(y)

    flops, _ = total(passes, (2, 6, 6, 8), (3, 3, 8, 4), only="convolution")
    assert flops == 3 * 2 * (2 * 6 * 6 * 8) * (3 * 3 * 4)


@pytest.mark.parametrize("size", [4, 128], ids=["fused by JAX 0.12", "not fused"])
def test_nested_loops_count_every_pass(size):
    def loops(a):
        inner = lambda x, _: (lax.fori_loop(0, 7, lambda _, y: jnp.tanh(y @ a), x), None)  # noqa: E731
        return lax.scan(inner, a, length=5)[0]

    assert total(loops, (size, size))[0] == 5 * 7 * (2 * size**3 + size**2)


def test_a_scan_reads_and_writes_only_a_row_in_each_pass():
    rows, width = 200, 1000
    flops, size = total(lambda xs: lax.map(jnp.sin, xs), (rows, width))
    assert flops == rows * width
    assert size == pytest.approx(3 * 4 * rows * width, rel=0.01)  # The result is first zeroed.


@pytest.mark.parametrize(
    ("scopes", "expected"),
    [
        (["net/a/conv", "net/b/conv", "net/c/conv"], "net/a+…+c"),
        (["a", "b"], "a+b"),
        (["net", "net/a"], "net"),
        (["net/a", "net/a"], "net/a"),
    ],
)
def test_a_kernel_that_joins_the_products_of_several_layers_is_named_after_all(scopes, expected):
    products = "\n".join(
        f"""x{at + 1} = f32[8,8] dot(x{at}, x0), lhs_contracting_dims={{1}},
          rhs_contracting_dims={{0}},
          metadata={{op_name="jit(f)/{scope}/dot" source_file="a.py" source_line=1}}"""
        for at, scope in enumerate(scopes)
    )
    module = parsed(
        f"inner {{\nx0 = f32[8,8] parameter(0)\n{products}\n}}\n"
        "ENTRY main {\na = f32[8,8] parameter(0)\n"
        "c = f32[8,8] fusion(a), kind=kCustom, calls=inner}"
    )
    assert module.origin("c").scope == expected
    assert module.work("c", 1)["flops"] == len(scopes) * 2 * 8**3


def test_fused_ops_count_each_and_move_only_their_inputs_and_results():
    assert total(lambda a, b: jnp.tanh(a * b + a), (500,), (500,)) == (3 * 500, 3 * 4 * 500)
    assert total(lambda a: jnp.exp(a)[:100] * 2, (5000,)) == (2 * 100, 2 * 4 * 100)
    assert total(lambda a: a.T.copy(), (50, 60))[0] == 0


def test_lookups_and_updates_move_only_the_rows_that_they_touch():
    table, rows = (10_000, 16), jax.ShapeDtypeStruct((20,), jnp.int32)
    assert total(lambda a, i: a[i], table, rows)[1] < 4 * 4 * 20 * 16
    assert total(lambda a, i: a.at[i].add(1), table, rows, only="scatter")[1] < 4 * 4 * 20 * 16


def test_random_numbers_and_special_functions_have_a_count():
    def many(x):
        noise = jax.random.normal(jax.random.key(x[0].astype(int)), x.shape)
        return noise, jnp.isfinite(x), jnp.exp2(x), jnp.log2(x), jax.scipy.special.erfc(x)

    assert total(many, (100,))[0] > 100


def test_a_sum_has_about_one_flop_an_element():
    assert total(jnp.sum, (300, 400))[0] == pytest.approx(300 * 400, rel=0.15)


def test_direct_solvers_and_transforms_have_their_usual_counts():
    assert total(lax.linalg.cholesky, (60, 60), only="cholesky")[0] == 60**3 / 3
    assert total(lax.linalg.lu, (60, 60), only="lu")[0] == 2 * 60**3 / 3
    assert total(jnp.fft.fft, (3, 256), only="fft", dtype="complex64")[0] == 3 * 5 * 256 * 8


@pytest.mark.parametrize(
    "function",
    [
        jnp.sort,
        jnp.linalg.eigvalsh,
        lambda a: jax.pure_callback(np.sin, jax.ShapeDtypeStruct(a.shape, a.dtype), a),
        lambda a: lax.while_loop(lambda x: x[0, 0] < 9, lambda x: x * 2, a),
        lambda a: lax.fori_loop(0, 3, lambda _, x: lax.cond(x[0, 0] > 0, jnp.sin, jnp.copy, x), a),
    ],
    ids=["sort", "eigenvalues", "callback", "while", "cond"],
)
def test_what_depends_on_the_data_is_unknown(function):
    assert math.isnan(total(function, (4, 4))[0])
