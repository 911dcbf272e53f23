"""torch.compile writes Triton kernels, which run like any other. This turns off what only makes a GPU quicker."""

from __future__ import annotations

import sys
from typing import Any

from ..hooks import after_import


@after_import("torch._inductor.config")
def _configure(config: Any) -> None:
    config.compile_threads = 1  # each worker would load all of PyTorch
    config.triton.autotune_pointwise = config.dynamic_scale_rblock = config.shape_padding = False
    for launcher in "use_static_cuda_launcher", "use_static_triton_launcher":  # it takes only cubins
        if hasattr(config, launcher):
            setattr(config, launcher, False)


@after_import("torch._inductor.compile_fx")
def _run_without_graphs(compile_fx: Any) -> None:
    """For mode="reduce-overhead". A graph cannot hold PyTorch's own operators."""
    compile_fx.cudagraphify = lambda model, *_, **__: model


@after_import("torch._inductor.runtime.benchmarking")
def _time_once(benchmarking: Any) -> None:
    def benchmark_gpu(run: Any, quantiles: list[float] | None = None, **_: Any) -> Any:
        times = sys.modules["triton.runtime"].driver.active.get_benchmarker()(run, quantiles=quantiles or [0.5])
        return times if len(times) > 1 else times[0]

    benchmarking.benchmarker.benchmark_gpu = benchmark_gpu
