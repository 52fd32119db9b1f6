"""The peaks that NVIDIA and Google publish for their devices, for dense products.

NVIDIA's headline figures assume sparse matrices, and are twice these.
"""

from typing import NamedTuple

_TERA, _GIGA = 1e12, 1e9


class Datasheet(NamedTuple):
    flops_per_s: dict[str, float]  # By type. One that the device has no units for is absent.
    bytes_per_s: float


def _sheet(gigabytes: float, **teraflops: float) -> Datasheet:
    return Datasheet({name: rate * _TERA for name, rate in teraflops.items()}, gigabytes * _GIGA)


def _tpu(gigabytes: float, bf16: float, **narrow: float) -> Datasheet:
    # By default a TPU multiplies float32 in bfloat16.
    return _sheet(gigabytes, f32=bf16, bf16=bf16, **narrow)


_A100 = {"f64": 19.5, "f32": 19.5, "tf32": 156, "bf16": 312, "f16": 312, "i8": 624, "i4": 1248}
_HOPPER = {"f64": 67, "f32": 67, "tf32": 495, "bf16": 990, "f16": 990, "f8": 1979, "i8": 1979}

# By JAX's `device_kind`, less the brand. The whole name must match, since a slice of a GPU or a
# variant of it has the same first words and other peaks.
_SHEETS = {
    "P100-PCIE-16GB": _sheet(732, f64=4.7, f32=9.3, f16=18.7),
    "V100-SXM2-16GB": _sheet(900, f64=7.8, f32=15.7, f16=125),
    "V100-SXM2-32GB": _sheet(900, f64=7.8, f32=15.7, f16=125),
    "T4": _sheet(320, f64=0.25, f32=8.1, f16=65, i8=130, i4=260),
    "A10": _sheet(600, f64=1, f32=31.2, tf32=62.5, bf16=125, f16=125, i8=250, i4=500),
    "L4": _sheet(300, f64=0.5, f32=30.3, tf32=60, bf16=121, f16=121, f8=242, i8=242),
    "L40S": _sheet(864, f64=1.4, f32=91.6, tf32=183, bf16=362, f16=362, f8=733, i8=733),
    "A100-SXM4-40GB": _sheet(1555, **_A100),
    "A100-PCIE-40GB": _sheet(1555, **_A100),
    "A100-SXM4-80GB": _sheet(2039, **_A100),
    "A100 80GB PCIe": _sheet(1935, **_A100),
    "H100 PCIe": _sheet(2000, f64=51, f32=51, tf32=378, bf16=756, f16=756, f8=1513, i8=1513),
    "H100 80GB HBM3": _sheet(3350, **_HOPPER),
    "H200": _sheet(4800, **_HOPPER),
    "B200": _sheet(8000, f64=37, f32=75, tf32=1125, bf16=2250, f16=2250, f8=4500, i8=4500, f4=9000),
    # JAX makes two devices of a v2, v3 or 7x chip, and these are the figures of one.
    "TPU v2": _tpu(358, 23),
    "TPU v3": _tpu(412, 70),
    "TPU v4": _tpu(1230, 275),
    **dict.fromkeys(("TPU v5 lite", "TPU v5e"), _tpu(820, 197, i8=394, i4=788)),
    **dict.fromkeys(("TPU v5", "TPU v5p"), _tpu(2765, 459, i8=918, i4=1840)),
    **dict.fromkeys(("TPU v6 lite", "TPU v6e"), _tpu(1640, 920, f8=920, i8=1840, i4=3680)),
    "TPU7x": _tpu(3700, 1155, f8=2300),
}


def datasheet(device_kind: str) -> Datasheet | None:
    return _SHEETS.get(device_kind.removeprefix("NVIDIA ").removeprefix("Tesla "))
