"""What scripts do around their kernels. Each case runs on "cuda" and on "cpu", and the results must agree."""

import copy
import io
import threading
import traceback

import torch
import torch.nn.functional as F
import torch.utils.checkpoint
from torch import nn

CASES = {}


def case(function):
    CASES[function.__name__] = function


def matrix(device):
    return torch.randn(6, 8).to(device)


def training(make, *shape, optimiser=torch.optim.SGD, **options):
    def run(device):
        model = make().to(device)
        steps = optimiser(model.parameters(), lr=0.01, **options)
        for _ in range(2):
            result = model(torch.randn(*shape).to(device))
            steps.zero_grad()
            (result[0] if isinstance(result, tuple) else result).sin().mean().backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            steps.step()
        with torch.inference_mode():
            return model.eval()(torch.randn(*shape).to(device))

    return run


def convolutional():
    return nn.Sequential(nn.Conv2d(2, 4, 3, groups=2, bias=False), nn.BatchNorm2d(4), nn.ReLU(), nn.MaxPool2d(2))


CASES |= {
    "adam": training(
        lambda: nn.Sequential(nn.Linear(8, 8), nn.GELU(), nn.LayerNorm(8)), 4, 8, optimiser=torch.optim.Adam
    ),
    "fused": training(
        lambda: nn.Sequential(nn.Linear(8, 8), nn.RMSNorm(8)), 4, 8, optimiser=torch.optim.AdamW, fused=True
    ),
    "convolution": training(convolutional, 2, 2, 8, 8, momentum=0.9),
    "transformer": training(lambda: nn.TransformerEncoderLayer(8, 2, 16, 0.0, batch_first=True), 3, 2, 8),
    "lstm": training(lambda: nn.LSTM(8, 8, 2), 3, 2, 8),
    "gru": training(lambda: nn.GRU(8, 8), 3, 2, 8),
    "factories": lambda d: (torch.eye(3, device=d), torch.tensor([1.0, 2], device=d), torch.arange(5, device=d)),
    "products": lambda d: (matrix(d) @ matrix(d).T, torch.einsum("ab,cb->ac", matrix(d), matrix(d))),
    "selections": lambda d: (matrix(d)[torch.tensor([1, 2])], (matrix(d) > 0).nonzero(), matrix(d).topk(2)),
    "scans": lambda d: (matrix(d).cumsum(1), matrix(d).cummax(1), matrix(d).sort()),
    "losses": lambda d: F.cross_entropy(F.embedding(torch.arange(3, device=d), matrix(d)), torch.arange(3, device=d)),
    "attention": lambda d: F.scaled_dot_product_attention(*[matrix(d)[None, None]] * 3, is_causal=True),
    "algebra": lambda d: (torch.fft.fft(matrix(d)), torch.linalg.inv(matrix(d)[:, :6])),
    "numbers": lambda d: (matrix(d).half() * 2, 1 - matrix(d), matrix(d) * torch.tensor(3), matrix(d).long() / 2),
}


@case
def assignments(device):
    x = torch.zeros(6, 8, device=device)
    x[:, 2] = 1
    x[x > 0] = 5
    x[1::2] += 1
    return x


@case
def partly_written(device):
    x = torch.empty(6, 8, device=device)
    x[:, :4] = 1
    return torch.cat([x, x]).clone()[:, :4] + 1


@case
def saved(device):
    file = io.BytesIO()
    torch.save({"x": matrix(device)}, file)
    file.seek(0)
    loaded = torch.load(file)["x"]
    assert loaded.device.type == device
    return copy.deepcopy(loaded)


@case
def default_device(device):
    with torch.device(device):
        made = nn.Linear(2, 2).weight * 0 + torch.ones(2)
    assert made.device.type == device
    return made


@case
def mixed_precision(device):
    model, scaler = nn.Linear(8, 8).to(device), torch.amp.GradScaler(device, init_scale=4.0)
    steps = torch.optim.SGD(model.parameters(), lr=0.01)
    with torch.autocast(device, dtype=torch.float16):
        result = model(matrix(device))
    assert result.dtype == torch.float16
    scaler.scale(result.float().square().mean()).backward()
    scaler.step(steps)
    scaler.update()
    return model.weight


@case
def loader(device):
    data = torch.utils.data.TensorDataset(torch.arange(40.0).view(10, 4))
    total = torch.zeros(4, device=device)
    for workers in 0, 1:
        for (batch,) in torch.utils.data.DataLoader(data, 2, num_workers=workers, pin_memory=device == "cuda"):
            assert batch.is_pinned() == (device == "cuda")
            total += batch.to(device, non_blocking=True).sum(0)
    return total


@case
def streams(device):
    x = matrix(device)
    if device == "cpu":
        return x * 2 + 1
    side, start, end = torch.cuda.Stream(), torch.cuda.Event(enable_timing=True), torch.cuda.Event(enable_timing=True)
    start.record()
    side.wait_event(start)
    with torch.cuda.stream(side):
        assert torch.cuda.current_stream() == side != torch.cuda.default_stream()
        x.record_stream(side)
        doubled = x * 2
    torch.cuda.current_stream().wait_stream(side)
    end.record()
    end.synchronize()
    assert end.query() and start.elapsed_time(end) >= 0
    return doubled + 1


@case
def threads(device):
    x, sums = matrix(device), {}
    workers = [threading.Thread(target=lambda i=i: sums.update({i: (x * i).sum()})) for i in range(4)]
    for action in threading.Thread.start, threading.Thread.join:
        list(map(action, workers))
    return [sums[i] for i in range(4)]


@case
def seeds(device):
    torch.manual_seed(1)
    first, second = torch.randn(999, device=device), torch.randn(999, device=device)
    torch.manual_seed(1)
    again = torch.randn(999, device=device)
    own = [torch.rand(9, device=device, generator=torch.Generator(device).manual_seed(5)) for _ in range(2)]
    kept = F.dropout(torch.ones(999, device=device)).count_nonzero()
    return first.equal(again), first.equal(second), own[0].equal(own[1]), 400 < kept.item() < 600


@case
def checkpoints(device):
    x = torch.ones(99, device=device, requires_grad=True)
    dropped = torch.utils.checkpoint.checkpoint(F.dropout, x, use_reentrant=False)
    dropped.sum().backward()
    return x.grad.equal(dropped)


def queries():
    assert torch.cuda.is_available() and torch.backends.cuda.is_built() and torch.version.cuda
    assert (torch.cuda.device_count(), torch.cuda.current_device()) == (1, 0)
    assert torch.accelerator.current_accelerator().type == "cuda"
    assert torch.cuda.get_device_capability() == (8, 0) and torch.cuda.is_bf16_supported()
    assert torch.cuda.get_device_name() and torch.cuda.get_device_properties(0).warp_size == 32
    free, total = torch.cuda.mem_get_info()
    assert 0 < free <= total == torch.cuda.get_device_properties(0).total_memory
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    before = torch.cuda.memory_allocated()
    with torch.cuda.nvtx.range("one tensor"), torch.cuda.device(0):
        torch.empty(1024, device="cuda")
    assert (torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()) == (before, before + 4096)
    assert torch.cuda.memory_summary()
    assert repr(torch.ones(2).cuda()) == "tensor([1., 1.], device='cuda:0')"


def refusals():
    on_device = torch.ones(3, 3, device="cuda")
    for error, words, mistake in (
        (RuntimeError, "same device", lambda: torch.ones(3) + on_device),
        (RuntimeError, "same device", lambda: nn.Linear(3, 3)(on_device)),
        (RuntimeError, "same device", lambda: torch.cat([on_device, torch.ones(3, 3)])),
        (TypeError, "Tensor.cpu()", on_device.numpy),
        (torch.OutOfMemoryError, "out of memory", lambda: torch.zeros(1 << 44, device="cuda")),
        (NotImplementedError, "sparse", on_device.to_sparse),
    ):
        try:
            mistake()
        except error as raised:
            assert words in str(raised), raised
        else:
            raise AssertionError(f"no error about {words}")


def compare(run):
    results = []
    for device in "cuda", "cpu":
        torch.manual_seed(0)
        results.append(run(device))
    torch.testing.assert_close(*results, check_device=False, atol=1e-3, rtol=1e-3)


for name, test in {"queries": queries, "refusals": refusals, **CASES}.items():
    try:
        compare(test) if name in CASES else test()
    except Exception:
        print(name, traceback.format_exc())
print("done")
