"""Element types under their torch, Triton and MLIR names."""

from typing import NamedTuple


class Dtype(NamedTuple):
    torch: str
    triton: str
    mlir: str
    bytes: int


DTYPES = (
    Dtype("float64", "fp64", "f64", 8),
    Dtype("float32", "fp32", "f32", 4),
    Dtype("float16", "fp16", "f16", 2),
    Dtype("bfloat16", "bf16", "bf16", 2),
    Dtype("float8_e4m3fn", "fp8e4nv", "f8E4M3FN", 1),
    Dtype("float8_e4m3fnuz", "fp8e4b8", "f8E4M3FNUZ", 1),
    Dtype("float8_e5m2", "fp8e5", "f8E5M2", 1),
    Dtype("float8_e5m2fnuz", "fp8e5b16", "f8E5M2FNUZ", 1),
    Dtype("uint64", "u64", "i64", 8),
    Dtype("uint32", "u32", "i32", 4),
    Dtype("uint16", "u16", "i16", 2),
    Dtype("uint8", "u8", "i8", 1),
    Dtype("int64", "i64", "i64", 8),
    Dtype("int32", "i32", "i32", 4),
    Dtype("int16", "i16", "i16", 2),
    Dtype("int8", "i8", "i8", 1),
    Dtype("bool", "u1", "i1", 1),
)
BY_TORCH = {dtype.torch: dtype for dtype in DTYPES}
BY_TRITON = {dtype.triton: dtype for dtype in DTYPES}
BY_MLIR = {dtype.mlir: dtype for dtype in DTYPES}  # MLIR integers have no sign: the signed rows win
