"""The fields of XLA's HloModuleProto that nbprof reads, by their numbers in `hlo.proto`."""

from typing import Any

from nbprof._protos import message_class

_HloModule = message_class(
    "Module",
    {
        "Module": {
            "name": (1, "string"),
            "computations": (3, "Computation*"),
            "id": (5, "int64"),
            "schedule": (7, "Schedule"),
            "aliases": (8, "Aliases"),
            "index": (17, "Index"),
            "traced": (10_000, "TracedOp*"),  # nbprof's own: see `traced.py`.
            "jaxpr": (10_002, "bytes"),  # See `jaxpr/read.py`. 10_001 is in `memory/assignment.py`.
        },
        "Computation": {
            "name": (1, "string"),
            "instructions": (2, "Instruction*"),
            "id": (5, "int64"),
            "root_id": (6, "int64"),
        },
        "Instruction": {
            "name": (1, "string"),
            "opcode": (2, "string"),
            "shape": (3, "bytes"),  # Few of them differ, and `shapes.py` reads each once.
            "metadata": (7, "Metadata"),
            "parameter_number": (9, "int64"),
            "tuple_index": (13, "int64"),
            "axes": (14, "int64*"),
            "window": (15, "Window"),
            "convolution": (16, "ConvolutionAxes"),
            "target": (28, "string"),
            "dot": (30, "DotAxes"),
            "fft_type": (31, "int64"),
            "fft_length": (32, "int64*"),
            "id": (35, "int64"),
            "operand_ids": (36, "int64*"),
            "called_ids": (38, "int64*"),
            "config": (43, "bytes"),
            "groups": (50, "int64"),
            "precision": (51, "Precision"),
            "direction": (63, "string"),
            "attributes": (68, "bytes"),
            "aliases": (74, "Alias*"),
        },
        "Schedule": {"sequences": (1, "SequenceOf*")},
        "SequenceOf": {"computation_id": (1, "int64"), "sequence": (2, "Sequence")},
        "Sequence": {"ids": (1, "int64*")},
        "Aliases": {"entries": (1, "Alias*")},
        "Alias": {
            "result_path": (1, "int64*"),
            "operand": (2, "int64"),
            "operand_path": (3, "int64*"),
        },
        "Window": {"axes": (1, "WindowAxis*")},
        "WindowAxis": {
            "size": (1, "int64"),
            "stride": (2, "int64"),
            "low": (3, "int64"),
            "high": (4, "int64"),
            "dilation": (5, "int64"),
            "base_dilation": (6, "int64"),
            "reversed": (7, "int64"),
        },
        "ConvolutionAxes": {
            "kernel_input": (3, "int64"),
            "output_batch": (9, "int64"),
            "output_feature": (10, "int64"),
            "input_spatial": (11, "int64*"),
            "output_spatial": (12, "int64*"),
        },
        "DotAxes": {"contracting": (1, "int64*")},
        "Precision": {"operands": (1, "int64*"), "algorithm": (2, "int64")},
        "Metadata": {
            "op_name": (2, "string"),
            "source_file": (3, "string"),
            "source_line": (4, "int64"),
            "stack_frame_id": (15, "int64"),
        },
        "Index": {
            "files": (1, "string*"),
            "functions": (2, "string*"),
            "locations": (3, "FileLocation*"),
            "frames": (4, "StackFrame*"),
        },
        "FileLocation": {
            "file": (1, "int64"),
            "function": (2, "int64"),
            "line": (3, "int64"),
            "column": (4, "int64"),
            "callee": (10_000, "string"),  # nbprof's own: see `layers.py`.
        },
        "StackFrame": {"location": (1, "int64"), "parent": (2, "int64")},
        "TracedOp": {
            "frame": (1, "int64"),
            "op_name": (2, "string"),
            "inputs": (3, "int64*"),
            "sizes": (4, "int64*"),
            "whole_frame": (5, "int64"),  # With the next two, `traced.Written`.
            "route": (7, "string"),
            "elements": (6, "int64"),
        },
    },
)


def parse(data: bytes) -> Any:
    return _HloModule.FromString(data)


def reduced(data: bytes) -> bytes:
    """Return a module without the fields that nbprof never reads, its constants above all."""
    module = parse(data)
    module.DiscardUnknownFields()
    return bytes(module.SerializeToString())


def source_files(data: bytes) -> list[str]:
    return list(parse(data).index.files)


def without_id(data: bytes) -> bytes:
    module = parse(data)
    module.id = -1
    return bytes(module.SerializeToString())


def module_id(data: bytes) -> int:
    return int(parse(data).id)
