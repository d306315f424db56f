"""A matmul tuned over 144 configs for two keys, as a heavily autotuned library does. Needs a GPU."""

import itertools

import torch
import triton
from zoo import matmul

grid = itertools.product((16, 32, 64, 128), (32, 64, 128), (32, 64), (4, 8), (2, 3, 4))
configs = [triton.Config({"BM": m, "BN": n, "BK": k}, num_warps=w, num_stages=s) for m, n, k, w, s in grid]
tuned = triton.autotune(configs, key=["M"])(matmul.fn)
for rows in (512, 1024):
    a, b, c = (torch.randn(size, 512, device="cuda").half() for size in (rows, 512, rows))
    tuned[lambda meta, rows=rows: (rows // meta["BM"], 512 // meta["BN"])](a, b, c, rows, 512, 512, 512, 1, 512, 1)
torch.cuda.synchronize()
