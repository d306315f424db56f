"""Kernels that the compiler or the driver refuses, each for its own cause: python refused.py TARGET [cured].

With `cured`, each is launched as its finding advises. The program does not import torch, and so starts quickly.
"""

import contextlib
import signal
import sys
import threading

import triton
import triton.language as tl


class Pointer:
    def __init__(self, dtype):
        self.dtype = dtype

    def data_ptr(self):
        return 1024


FLOATS, HALVES = Pointer(tl.float32), Pointer(tl.float16)


def attempt(kernel, *args, **options):
    with contextlib.suppress(Exception, KeyboardInterrupt, SystemExit):
        kernel[(1,)](*args, **options)


@triton.jit
def bare_assert(out, BLOCK: tl.constexpr):
    tl.static_assert(BLOCK % 32 == 0)


@triton.jit
def long_assert(out, BLOCK: tl.constexpr):
    tl.static_assert(
        BLOCK > 100,
    )


@triton.jit
def check_size(BLOCK: tl.constexpr):
    tl.static_assert(BLOCK > 100, "too small:\nuse 128")


@triton.jit
def in_helper(out):
    check_size(4)


@triton.jit
def in_library(out):
    tl.sum(tl.arange(0, 32), 3)


@triton.jit
def unknown_name(out):
    tl.store(out, nowhere)  # noqa: F821


@triton.jit
def fill(out, BLOCK: tl.constexpr):
    tl.store(out + tl.arange(0, BLOCK), 1.0)


@triton.jit
def while_handling(out):
    fill(out, 100)


@triton.jit
def too_many_threads(out):
    fill(out, 2048)


@triton.jit
def assemble(values, TEXT: tl.constexpr, CONSTRAINTS: tl.constexpr):
    return tl.inline_asm_elementwise(TEXT, CONSTRAINTS, [values], tl.float32, True, 1)


@triton.jit
def own_assembly(out, TEXT: tl.constexpr, CONSTRAINTS: tl.constexpr):
    at = out + tl.arange(0, 128)
    tl.store(at, assemble(tl.load(at), TEXT, CONSTRAINTS))


@triton.jit
def unlinked(out, TEXT: tl.constexpr):
    at = out + tl.arange(0, 128)
    tl.store(at, assemble(tl.load(at), TEXT, "=v,v"))


@triton.jit
def bad_option(out):
    fill(out, 32)


@triton.jit
def few_registers(a, out, ROWS: tl.constexpr):
    rows, columns, inner = tl.arange(0, ROWS), tl.arange(0, 128), tl.arange(0, 16)
    left = tl.load(a + rows[:, None] * 16 + inner[None, :])
    right = tl.load(a + columns[None, :] * 16 + inner[:, None])
    product = tl.dot(left, right)
    tl.store(out + rows, tl.sum(product, 1))


@triton.jit
def many_warps(a, out):
    few_registers(a, out, 128)


@triton.jit
def too_new(out, WAIT: tl.constexpr):
    if WAIT:
        tl.extra.cuda.gdc_wait()


@triton.jit
def specialised(a, out, size, SPECIALISE: tl.constexpr):
    tiles = tl.make_tensor_descriptor(a, [size, size], [size, 1], [64, 64])
    total = tl.zeros((64, 64), tl.float32)
    for row in tl.range(0, size, 64, warp_specialize=SPECIALISE):
        for column in tl.range(0, size, 64, warp_specialize=SPECIALISE):
            tile = tiles.load([row, column])
            if column > row:
                total = tl.dot(tile, tiles.load([column, row]).T, total)
            else:
                total += tl.sum(tile.to(tl.float32), 1)[:, None]
        tl.store(out + row + tl.arange(0, 64), tl.sum(total, 1))


@triton.jit
def copy_tile(a):
    tiles = tl.make_tensor_descriptor(a, [256, 256], [256, 1], [16, 16])
    tiles.store([16, 0], tiles.load([0, 0]))


@triton.jit
def without_allocator(a):
    copy_tile(a)


@triton.jit
def in_another_thread(a):
    copy_tile(a)


@triton.jit
def only_compiled(a):
    copy_tile(a)


def set_allocator():
    triton.set_allocator(lambda size, alignment, stream: Pointer(tl.int8))


def raise_alarm(_semantic=None):
    signal.raise_signal(signal.SIGALRM)


raise_alarm.__triton_builtin__ = True  # so that the front end calls it


@triton.jit
def interrupted(out, HOW: tl.constexpr):
    raise_alarm()


def time_out(number, frame):
    raise TimeoutError


def front_end(cured):
    attempt(bare_assert, FLOATS, 32 if cured else 16)
    if cured:
        return
    attempt(long_assert, FLOATS, 16)
    for kernel in (in_helper, in_library, unknown_name):
        attempt(kernel, FLOATS)
    try:
        raise ConnectionError("hunter" + "2")
    except ConnectionError:
        attempt(while_handling, FLOATS)
    for how, handler in enumerate([signal.default_int_handler, lambda *_: sys.exit(), time_out]):
        signal.signal(signal.SIGALRM, handler)
        attempt(interrupted, FLOATS, how)


def hopper(cured):
    front_end(cured)
    for _ in range(2):
        attempt(too_many_threads, FLOATS, num_warps=32 if cured else 64)
    attempt(own_assembly, FLOATS, "mov.b32 $0, $1;" if cured else "no.such $0, $1;", "=r,r")
    attempt(bad_option, FLOATS, ptx_options=None if cured else "--no-such-thing")
    for limit in (90, None) if cured else (32,):
        attempt(few_registers, HALVES, FLOATS, 64, maxnreg=limit)
    attempt(many_warps, HALVES, FLOATS, num_warps=16 if cured else 64)
    only_compiled.warmup(HALVES, grid=(1,))
    if cured:
        set_allocator()
    attempt(without_allocator, HALVES)
    set_allocator()

    def launch_in_thread():
        if cured:
            set_allocator()
        attempt(in_another_thread, HALVES)

    thread = threading.Thread(target=launch_in_thread)
    thread.start()
    thread.join()


def ampere(cured):
    attempt(too_new, FLOATS, not cured)


def blackwell(cured):
    set_allocator()
    attempt(specialised, HALVES, FLOATS, 1024, not cured)


def amd(cured):
    attempt(own_assembly, FLOATS, "v_mov_b32 $0, $1" if cured else "no_such $0, $1", "=v,v")
    attempt(unlinked, FLOATS, "v_mov_b32 $0, $1" if cured else "v_mov_b32 $0, missing@abs32@lo\n.hidden missing")


if __name__ == "__main__":
    {"sm_80": ampere, "sm_90": hopper, "sm_100": blackwell, "gfx942": amd}[sys.argv[1]](cured="cured" in sys.argv)
