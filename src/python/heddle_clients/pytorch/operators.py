"""Runs each of PyTorch's own CUDA operators as its CPU kernel, on the device's bytes and in stream order."""

from __future__ import annotations

import functools
import warnings
from collections.abc import Callable
from typing import Any

import torch
from torch._C import DispatchKey

from . import copies, differences, moves, random
from .runtime import MOVED, READ, WRITTEN
from .tensors import CPU, Aliases, Arguments, Tensor, enter, map_tensors, operand, synchronise, tensors_in

# These touch no element, so each kind of torch has kernels for them that launch nothing. So do the views.
METADATA = {"empty", "empty_strided", "resize_", "set_", "is_set_to", "record_stream", "is_pinned", "_pin_memory"}
METADATA |= {"_efficientzerotensor"}
# Composite operators that pick code for a GPU by their tensors' device, and not through the dispatcher.
WHOLE = {"convolution", "_convolution", "convolution_backward"}
# These change a tensor without reading it.
OVERWRITING = {"fill_", "zero_", "random_", "uniform_", "normal_", "bernoulli_", "exponential_", "geometric_"}
OVERWRITING |= {"cauchy_", "log_normal_", "copy_"}
# These fill all their other tensors, though their schemas do not call those outputs.
FILLING = {"_cummax_helper", "_cummin_helper", "rrelu_with_noise", "rrelu_with_noise_"}
# The parameters that take a CPU tensor with dimensions.
FROM_HOST = {"indices", "input_lengths", "target_lengths"}

has_kernel = torch._C._dispatch_has_kernel_for_dispatch_key
_libraries: list[Any] = []  # kernels last as long as these


def parts_of(name: str) -> tuple[str, str, str]:
    """Of `aten::add.out`."""
    space, _, rest = name.partition("::")
    base, _, overload = rest.partition(".")
    return space, base, overload


def host_key(name: str) -> Any:
    """The dispatch key of the kernel that serves the CPU, or None."""
    keys = "CPU", "CompositeExplicitAutogradNonFunctional", "CompositeExplicitAutograd", "CompositeImplicitAutograd"
    return next((getattr(DispatchKey, key) for key in keys if has_kernel(name, key)), None)


class Operator:
    def __init__(self, qualified: str) -> None:
        space, self.base, overload = parts_of(qualified)
        self.overload = getattr(getattr(getattr(torch.ops, space), self.base), overload or "default")
        self.name = f"{'torch' if space == 'aten' and hasattr(torch, self.base) else space}.{self.base}"
        self.key = host_key(qualified)
        parameters = self.overload._schema.arguments
        self.names = [p.name for p in parameters]
        self.outputs = [p.name for p in parameters if p.is_out]
        self.changed = [p.name for p in parameters if p.alias_info and p.alias_info.is_write and not p.is_out]
        self.plain_tensors = [p.name for p in parameters if str(p.type) == "Tensor"]
        self.tensor_names = [p.name for p in parameters if "Tensor" in str(p.type)]
        self.takes_numbers = torch._C._should_allow_numbers_as_tensors(self.base)
        self.has_dynamic_shape = torch.Tag.dynamic_output_shape in self.overload.tags
        self.is_random = torch.Tag.nondeterministic_seeded in self.overload.tags

    def bind(self, args: tuple[Any, ...], kwargs: Arguments) -> Arguments:
        """The dispatcher unwraps a number that stood for a tensor, and few operators would take it back."""
        arguments = dict(zip(self.names, args, strict=False)) | kwargs
        for name in () if self.takes_numbers else self.plain_tensors:
            if isinstance(number := arguments[name], int | float | complex):
                others = (arguments[other] for other in reversed(self.plain_tensors))
                dtype = torch.result_type([*tensors_in(list(others)), number][0], number)
                arguments[name] = torch.tensor(number, dtype=dtype, device=CPU)
        return arguments

    def on_cpu(self, arguments: Arguments) -> Any:
        return self.overload._op_dk(self.key, **arguments)

    def device_of(self, arguments: Arguments, tensors: list[tuple[str, int, Tensor]]) -> Any:
        device = next((tensor.device for _, _, tensor in tensors if tensor.is_cuda), None) or arguments["device"]
        for name, _, tensor in tensors:
            if tensor.device == device:
                continue
            is_scalar = not tensor.dim() and name not in self.outputs and name not in self.changed
            if not (tensor.is_cpu and (is_scalar or name in FROM_HOST)):
                raise RuntimeError(
                    "Expected all tensors to be on the same device, but found at least two devices, "
                    f"{device} and {tensor.device}! (when checking argument for argument {name} in method {self.base})"
                )
        return device if device.index is not None else torch.device("cuda", torch.cuda.current_device())

    def use_of(self, name: str, arguments: Arguments, moved: tuple[str, ...]) -> int:
        if name in self.outputs:
            return 0
        is_scaled_away = arguments.get("beta") == 0 and self.base.startswith(("add", "badd"))
        is_ignored = self.base in OVERWRITING or is_scaled_away if name == "self" else self.base in FILLING
        reading = 0 if is_ignored else READ | MOVED if name in moved else READ
        return reading | (WRITTEN if name in self.changed else 0)

    def waits(self, arguments: Arguments, result: Any) -> bool:
        """Whether on a GPU the host needs an answer from the device, and so waits for the stream."""
        if "indices" in arguments and isinstance(arguments["indices"], list | tuple):
            return any(t.is_cpu or t.dtype in (torch.bool, torch.uint8) for t in tensors_in(arguments["indices"]))
        is_number = isinstance(result, int | float | complex)
        return is_number or self.has_dynamic_shape

    def compute(self, device: Any, arguments: Arguments, types: set[Any]) -> Any:
        run = functools.partial(differences.run_as_on_gpu, self, types)
        return random.draw(run, device, arguments, "generator" in self.names) if self.is_random else run(arguments)

    def run(self, arguments: Arguments) -> Any:
        names = [name for name in self.tensor_names if name in arguments]
        tensors = [(name, *numbered) for name in names for numbered in enumerate(tensors_in(arguments[name]))]
        device, alias = self.device_of(arguments, tensors), Aliases()
        staged = arguments | {"device": CPU} if "device" in arguments else dict(arguments)
        for name in names:
            # The CPU's kernel may resize an output, so it gets one of its own.
            stage = functools.partial(torch.empty_like, device=CPU) if name in self.outputs else alias
            staged[name] = map_tensors(stage, arguments[name])
        moved = moves.sources(self.base, arguments)
        trace = moves.Trace(self, device, moved, arguments, staged)
        operands = [
            operand(name, tensor, use, *trace.masks(name, index))
            for name, index, tensor in tensors
            if tensor.is_cuda and tensor.numel() and (use := self.use_of(name, arguments, moved))
        ]
        enter(self.name, device, operands)
        result = self.compute(device, staged, {tensor.dtype for _, _, tensor in tensors})
        placed = self.place(device, arguments, staged, result, trace.unwritten)
        if self.waits(arguments, result):
            synchronise(device)
        return placed

    def place(self, device: Any, arguments: Arguments, staged: Arguments, result: Any, unwritten: Tensor) -> Any:
        """Moves the outputs to the device, and gives the result with CUDA tensors in it."""
        homes, outputs = {}, []
        for name in self.changed + self.outputs:
            for host, tensor in zip(tensors_in(staged[name]), tensors_in(arguments[name]), strict=True):
                homes[id(host)] = tensor
                if name in self.outputs:
                    outputs.append((name, tensor if tensor.shape == host.shape else tensor.resize_(host.shape), host))

        def home_of(host: Tensor) -> Tensor:
            if host.layout != torch.strided:
                raise NotImplementedError("heddle does not support sparse CUDA tensors on the CPU")
            if id(host) not in homes:
                homes[id(host)] = torch.empty_like(host, device=device)
                outputs.append(("result", homes[id(host)], host))
            return homes[id(host)]

        placed = map_tensors(home_of, result)
        if outputs := [output for output in outputs if output[1].numel()]:
            enter(self.name, device, [operand(name, to, WRITTEN, None, unwritten) for name, to, _ in outputs])
        for _, to, host in outputs:
            Aliases()(to).copy_(host)
        return placed


operator_named = functools.cache(Operator)


def run_on_cpu(name: str, /, *args: Any, **kwargs: Any) -> Any:
    with torch._C.DisableTorchFunction():
        operator = operator_named(name)
        return operator.run(operator.bind(args, kwargs))


def run_composite(name: str, /, *args: Any, **kwargs: Any) -> Any:
    """For an operator whose kernel for a GPU is only a quicker way to do what others do."""
    with torch._C.DisableTorchFunction():
        operator = operator_named(name)
        return operator.on_cpu(operator.bind(args, kwargs))


def run_copy(name: str, /, to: Tensor, source: Any, non_blocking: bool = False) -> Tensor:
    with torch._C.DisableTorchFunction():
        operator = operator_named(name)
        source = source if isinstance(source, torch.Tensor) else torch.tensor(source, dtype=to.dtype, device=CPU)
        return copies.copy(to, source, non_blocking, lambda to, source: operator.run({"self": to, "src": source}))


def refuse(name: str, /, *args: Any, **kwargs: Any) -> None:
    raise NotImplementedError(f"heddle cannot run {name} on the CPU, since PyTorch has only code for a GPU for it")


def kernel_for(name: str) -> Callable[..., Any] | None:
    space, base, overload = parts_of(name)
    has = functools.partial(has_kernel, name)
    if base == "copy_" and has("CompositeExplicitAutograd"):
        return run_copy
    if base in METADATA or not (has("CPU") or has("CUDA") or base in WHOLE):
        return None
    results = torch._C._get_schema(f"{space}::{base}", overload).returns
    if results and results[0].alias_info and not results[0].alias_info.is_write:
        return None
    if has("CPU") or base in WHOLE:
        return run_on_cpu
    return refuse if host_key(name) is None else run_composite


def install(space: str) -> None:
    library = torch.library.Library(space, "IMPL")
    _libraries.append(library)
    # torch.compile must not trace these when it runs an operator outside a graph.
    frames = torch._C._dynamo.eval_frame
    never = frames._FrameExecStrategy(frames._FrameAction.SKIP, frames._FrameAction.SKIP)
    for function in run_on_cpu, run_composite, run_copy, refuse:
        frames.set_code_exec_strategy(function.__code__, never)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # that kernels are replaced
        for name in torch._C._dispatch_get_all_op_names():
            if name.startswith(f"{space}::") and (kernel := kernel_for(name)):
                library.m.impl(name, DispatchKey.CUDA, functools.partial(kernel, name), False)
