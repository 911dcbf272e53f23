"""Right Triton kernels, each compared with PyTorch on the host. None may draw a finding."""

import torch
import triton
import triton.language as tl
from triton.language.extra import libdevice


def close(got, wanted, tolerance=1e-5):
    torch.testing.assert_close(got.cpu(), wanted, rtol=tolerance, atol=tolerance)


@triton.jit
def scale_in_place(x, sums, count, BLOCK: tl.constexpr):
    """With fewer elements than threads, several threads load each and one stores it."""
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + places)
    tl.store(x + places, 2 * values)
    tl.store(sums + tl.program_id(0), tl.load(sums + tl.program_id(0)) + tl.sum(values))
    tl.atomic_add(count, 1)


def small_updates():
    x, sums, count = torch.arange(32.0).cuda(), torch.ones(4).cuda(), torch.zeros(1, dtype=torch.int32).cuda()
    scale_in_place[(4,)](x, sums, count, 8)
    close(x, 2 * torch.arange(32.0))
    close(sums, torch.arange(32.0).view(4, 8).sum(1) + 1)
    assert count.item() == 4


@triton.jit
def branch_on_scalars(x):
    """Every thread loads each scalar, and branches around work that only one of them does."""
    if tl.load(x) > 42:
        tl.store(x, 42)
    turns, total = tl.load(x + 1), 0
    for turn in range(turns):
        total += tl.load(x + 4 + turn)
        if total > 10:
            tl.store(x + 4 + turn, -1)
    tl.store(x + 1, total)
    if tl.load(x + 2) == 0:
        tl.store(x + 2, 7)
        return
    if tl.load(x + 3) > 0:
        tl.store(x + 3, tl.load(x + 2))
    else:
        tl.store(x + 2, 0)


def branches():
    for given, wanted in ([50, 3, 0, 1, 8, 2, 5], [42, 15, 7, 1, 8, 2, -1]), ([9, 0, 6, 1], [9, 0, 6, 6]):
        x = torch.tensor(given, dtype=torch.int32).cuda()
        branch_on_scalars[(1,)](x)
        assert x.tolist() == wanted


@triton.jit
def functions(x, out, N: tl.constexpr):
    places = tl.arange(0, N)
    value = tl.load(x + places)
    tl.store(out + places, libdevice.asin(value))
    tl.store(out + N + places, tl.sin(value) + tl.log(value))
    tl.store(out + 2 * N + places, tl.erf(value) * libdevice.tanh(value))
    tl.store(out + 3 * N + places, libdevice.pow(value, value) + libdevice.erfinv(value))
    tl.store(out + 4 * N + places, tl.cumsum(tl.sort(value, descending=True)))


def maths():
    for dtype in torch.float32, torch.float64:
        x, out = torch.linspace(0.1, 0.9, 64, dtype=dtype), torch.empty(5, 64, dtype=dtype, device="cuda")
        functions[(1,)](x.cuda(), out, 64)
        rows = x.asin(), x.sin() + x.log(), x.erf() * x.tanh(), x**x + x.erfinv(), x.flip(0).cumsum(0)
        close(out, torch.stack(rows), 100 * torch.finfo(dtype).eps)


@triton.autotune(
    [triton.Config({"BLOCK": 64}, num_warps=1), triton.Config({"BLOCK": 256})], key=["n"], reset_to_zero=["total"]
)
@triton.jit
def sum_all(x, total, n, BLOCK: tl.constexpr):
    places = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.atomic_add(total, tl.sum(tl.load(x + places, mask=places < n, other=0)))


def autotuning():
    x, total = torch.arange(1000.0).cuda(), torch.zeros(1).cuda()

    def launch():
        sum_all[lambda meta: (triton.cdiv(1000, meta["BLOCK"]),)](x, total, 1000)

    launch()
    assert total.item() == 499500 and len(sum_all.configs_timings) == 2
    assert triton.testing.do_bench(launch, warmup=1, rep=1) > 0


@triton.jit(noinline=True)
def release(lock):
    tl.debug_barrier()
    tl.atomic_xchg(lock, 0)


@triton.jit
def add_rows(x, total, lock, WIDTH: tl.constexpr):
    columns = tl.arange(0, WIDTH)
    row = tl.load(x + tl.program_id(0) * WIDTH + columns)
    while tl.atomic_cas(lock, 0, 1) == 1:
        pass
    tl.store(total + columns, tl.load(total + columns) + row)
    release(lock)


def locks():
    x, total = torch.arange(6.0 * 256).view(6, 256), torch.zeros(256).cuda()
    add_rows[(6,)](x.cuda(), total, torch.zeros(1, dtype=torch.int32).cuda(), 256)
    close(total, x.sum(0))


@triton.jit
def causal_attention(queries, keys, values, out, length, TILE: tl.constexpr):
    first, along = tl.program_id(0) * TILE, tl.arange(0, TILE)
    shape, strides = (length, TILE), (TILE, 1)
    query = tl.load(tl.make_block_ptr(queries, shape, strides, (first, 0), (TILE, TILE), (1, 0)))
    peak = tl.full((TILE,), -float("inf"), tl.float32)
    mass, total = tl.zeros((TILE,), tl.float32), tl.zeros((TILE, TILE), tl.float32)
    for start in range(0, first + TILE, TILE):
        tile = (start + along[:, None]) * TILE + along[None, :]
        scores = tl.dot(query, tl.trans(tl.load(keys + tile)))
        scores = tl.where(first + along[:, None] >= start + along[None, :], scores, -float("inf"))
        higher = tl.maximum(peak, tl.max(scores, axis=1))
        weights, fade = tl.exp(scores - higher[:, None]), tl.exp(peak - higher)
        total = tl.dot(weights.to(tl.float16), tl.load(values + tile), total * fade[:, None])
        peak, mass = higher, mass * fade + tl.sum(weights, axis=1)
    tl.store(tl.make_block_ptr(out, shape, strides, (first, 0), (TILE, TILE), (1, 0)), total / mass[:, None])


def attention():
    inputs, out = torch.randn(3, 96, 32).half(), torch.empty(96, 32, device="cuda")
    causal_attention[(3,)](*inputs.cuda(), out, 96, 32)
    close(out, torch.nn.functional.scaled_dot_product_attention(*inputs.float(), is_causal=True, scale=1), 2e-3)


@triton.jit
def greet(x):
    tl.device_print("value", tl.load(x))


def printing():
    greet[(1,)](torch.tensor([42], dtype=torch.int32).cuda(), num_warps=1)
    torch.cuda.synchronize()


torch.manual_seed(0)
for case in small_updates, branches, maths, autotuning, locks, attention, printing:
    case()
