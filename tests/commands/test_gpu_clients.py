"""Python's clients on a real GPU, behind the driver's proxy. test_proxy.py has what needs no GPU."""

import sys
import textwrap
from pathlib import Path

from clients import STOCK, ClientCase
from harness import line_of
from test_proxy import PRELUDE as DRIVER

TRITON = """
import torch, triton, triton.language as tl

@triton.jit
def double(source, target, n):
    places = tl.program_id(0) * 128 + tl.arange(0, 128)
    values = tl.load(source + places, mask=places < n)  # loads
    tl.store(target + places, values * 2, mask=places < n)  # stores

def doubled(x):
    y = torch.empty_like(x)
    double[(triton.cdiv(x.numel(), 128),)](x, y, x.numel())
    return y
"""
FRAMEWORKS = "the kernels that come with a framework or with NVIDIA's libraries"


class GpuClientCase(ClientCase):
    device = "gpu"
    python = STOCK if STOCK.exists() else Path(sys.executable)
    prelude = ""

    def run_text(self, text, *options, **keywords):
        self.source = self.prelude + textwrap.dedent(text)
        return self.run_script(self.source, *options, **keywords)

    def line(self, marker):
        return line_of(self.source, marker)

    def gaps(self, result):
        return [gap["message"] for gap in result.report.get("unchecked", [])]


class Tensors(GpuClientCase):
    prelude = TRITON

    def test_bounds_are_exact_under_each_allocator(self):
        for setting in "", "expandable_segments:True", "backend:cudaMallocAsync":
            with self.subTest(setting):
                result = self.run_text(
                    """
                    x = torch.ones(1024, device="cuda")
                    y = torch.zeros(1000, device="cuda")  # made
                    z = torch.zeros(1000, device="cuda")
                    double[(8,)](x, y, 1001)  # launched
                    print(y.sum().item(), z.sum().item())
                    """,
                    env={"PYTORCH_CUDA_ALLOC_CONF": setting},
                )
                self.assertEqual(result.findings, [("out-of-bounds", self.line("# stores"))], result.stderr)
                self.assertEqual(result.stdout, "2000.0 0.0\n")
                for words in "element 1000 of `target`", "# made", "# launched":
                    self.assertIn(words, result.stderr)

    def test_unseen_work_affects_only_the_tensors_that_it_is_given(self):
        result = self.run_text("""
            blank = torch.empty(512, device="cuda")  # made
            x = torch.ones(64, 64, device="cuda")
            print(doubled(x @ x + 1).sum().item())
            doubled(blank)
        """)
        self.assertEqual([kind for kind, _ in result.findings], ["uninitialized-read"], result.stderr)
        self.assertIn("# made", result.stderr)
        self.assertEqual(result.stdout, f"{130.0 * 64 * 64}\n")

    def test_what_the_framework_and_its_libraries_write_is_written(self):
        result = self.run_text("""
            import torch.nn.functional as F

            @triton.jit
            def count_positive(source, total, n):
                places = tl.program_id(0) * 128 + tl.arange(0, 128)
                tl.atomic_add(total + places * 0, 1, mask=tl.load(source + places, mask=places < n, other=0) > 0)

            def use(*tensors):
                for x in tensors:
                    x = torch.view_as_real(x) if x.is_complex() else x
                    total = torch.zeros(1, dtype=torch.int32, device="cuda")
                    count_positive[(triton.cdiv(x.numel(), 128),)](x, total, x.numel())  # launched
                    assert total.item() == (x > 0).sum().item()

            def with_gradients(function, *shapes):
                inputs = [torch.randn(shape, device="cuda", dtype=kind, requires_grad=True) for shape in shapes]
                output = function(*inputs)
                use(output, *torch.autograd.grad(output, inputs, torch.randn_like(output)))

            for kind in torch.float32, torch.bfloat16:
                for n in 1, 33, 256, 2048:
                    with_gradients(torch.matmul, (n, 512), (512, n))
                    with_gradients(F.linear, (n, 128), (n, 128), (n,))
                with_gradients(torch.bmm, (8, 64, 32), (8, 32, 64))
                with_gradients(lambda x, w: F.conv2d(x, w, padding=1), (4, 32, 16, 16), (64, 32, 3, 3))
                with_gradients(lambda x, w: F.conv2d(x, w, stride=2), (2, 3, 33, 33), (8, 3, 5, 5))
                with_gradients(lambda x: F.batch_norm(x, None, None, training=True), (4, 8, 16, 16))
                with_gradients(F.scaled_dot_product_attention, *[(2, 4, 128, 64)] * 3)
                with_gradients(lambda *parts: torch.cat(parts), *[(3, 5)] * 4)
            x = torch.randn(96, 96, device="cuda")
            use(torch.fft.rfft2(x), torch.linalg.inv(x), *torch.linalg.qr(x), *torch.linalg.eigh(x + x.T))
            use(torch.linalg.inv(torch.randn(16, 8, 8, device="cuda")), x.to_sparse_csr() @ x)
            use(*x.sort(), x.cumsum(1), x.unique(), x.nonzero(), *torch._foreach_add([x, x], 1))
            use(torch.nn.LSTM(96, 32).cuda()(x)[0], torch.ones(9).pin_memory().to("cuda", non_blocking=True))
            print("done")
        """)
        self.assert_clean(result, "done\n")
        self.assertIn(FRAMEWORKS, self.gaps(result))
        self.assertNotIn("no findings", result.stderr)

    def test_a_tensor_is_freed_although_its_pool_keeps_the_memory(self):
        result = self.run_text("""
            class Pointer:
                dtype = torch.float32
                def __init__(self, tensor): self.address = tensor.data_ptr()
                def data_ptr(self): return self.address
            x, y = torch.ones(128, device="cuda"), torch.ones(128, device="cuda")
            stale = Pointer(y)
            del y  # freed
            double[(1,)](x, stale, 128)
        """)
        self.assertEqual(result.findings, [("use-after-free", self.line("# stores"))], result.stderr)
        self.assertIn("# freed", result.stderr)

    def test_streams_race_unless_the_script_orders_them(self):
        for wait, kinds in ("pass", ["stream-race"]), ("side.wait_stream(torch.cuda.current_stream())", []):
            with self.subTest(wait):
                result = self.run_text(f"""
                    side = torch.cuda.Stream()
                    x, z = torch.ones(512, device="cuda"), torch.ones(512, device="cuda")
                    torch.cuda.synchronize()
                    y = doubled(x)
                    {wait}
                    with torch.cuda.stream(side):
                        double[(4,)](y, z, 512)
                    torch.cuda.synchronize()
                """)
                self.assertEqual([kind for kind, _ in result.findings], kinds, result.stderr)

    def test_a_graph_runs_and_is_named_as_a_gap(self):
        result = self.run_text("""
            x, graph = torch.ones(256, device="cuda"), torch.cuda.CUDAGraph()
            doubled(x)
            with torch.cuda.graph(graph):
                y = doubled(x + 1)
            x.fill_(3)
            graph.replay()
            print(doubled(y).sum().item())
        """)
        self.assert_clean(result, f"{16.0 * 256}\n")
        self.assertIn("kernel `double`, which is launched while a graph is captured", self.gaps(result))

    def test_the_autotuner_and_a_loader_with_workers(self):
        result = self.run_text("""
            tuned = triton.autotune([triton.Config({}, num_warps=n) for n in (1, 4)], key=["n"])(double)
            y = torch.empty(4, 64, device="cuda")
            for batch in torch.utils.data.DataLoader(torch.ones(8, 64), batch_size=4, num_workers=2, pin_memory=True):
                tuned[(2,)](batch.cuda(non_blocking=True), y, 256)
                print(y.sum().item())
        """)
        self.assert_clean(result, "512.0\n512.0\n")

    def test_the_kernels_of_torch_compile_are_checked(self):
        result = self.run_text("""
            model = torch.nn.Sequential(torch.nn.Linear(70, 33), torch.nn.LayerNorm(33), torch.nn.GELU()).cuda()
            x = torch.randn(50, 70, device="cuda")
            loss = lambda: model(x).log_softmax(1).sum()
            both = [torch.autograd.grad(f(), model[0].weight)[0] for f in (loss, torch.compile(loss))]
            print(torch.allclose(*both, atol=1e-3))
        """)
        self.assert_clean(result, "True\n")
        self.assertTrue(any("triton_" in launch["kernel"] for launch in result.report["launches"]))


class Extensions(GpuClientCase):
    def test_findings_name_both_languages(self):
        result = self.run_text('''
            import torch
            from torch.utils.cpp_extension import load_inline
            SOURCE = r"""
            #include <ATen/core/Tensor.h>
            #include <torch/library.h>
            __constant__ float factor;
            __global__ void scale(float *values, int n) {
                if (threadIdx.x <= n) values[threadIdx.x] *= factor; // overruns
                if (threadIdx.x == 0) printf("%g\\n", factor);
            }
            void run(const at::Tensor &x) {
                float three = 3;
                cudaMemcpyToSymbol(factor, &three, sizeof three);
                scale<<<1, 128>>>(x.data_ptr<float>(), x.numel());
            }
            TORCH_LIBRARY(mine, library) { library.def("run", run); }
            """
            load_inline("mine", "", SOURCE, is_python_module=False, no_implicit_headers=True)
            x = torch.ones(100, device="cuda")  # made
            torch.ops.mine.run(x)  # called
            print(x.sum().item())
        ''')
        self.assertEqual([kind for kind, _ in result.findings], ["out-of-bounds"], result.stderr)
        self.assertEqual(sorted(result.stdout.split()), ["3", "300.0"])
        for words in "// overruns", "element 100 of `values`", "scale<<<1, 128>>>", "# made", "# called":
            self.assertIn(words, result.stderr)


class OtherClients(GpuClientCase):
    def test_cupy_with_its_pool_and_its_cache(self):
        for _ in "cold", "warm":
            result = self.run_text('''
                import cupy as cp
                shift = cp.RawKernel("""extern "C" __global__ void shift(const float *from, float *to) {
                    to[threadIdx.x] = from[threadIdx.x + 1]; // overruns
                }""", "shift")
                x = cp.sort(cp.random.default_rng(1).random(100, dtype=cp.float32))  # made
                y = cp.empty_like(x)
                shift((1,), (100,), (x, y))  # launched
                print(bool((y[:99] == x[1:]).all()))
            ''')
            self.assertEqual([kind for kind, _ in result.findings], ["out-of-bounds"], result.stderr)
            self.assertEqual(result.stdout, "True\n")
            for words in "// overruns", "element 100 of `from`", "# made", "# launched":
                self.assertIn(words, result.stderr)

    def test_numba_on_a_tensor(self):
        result = self.run_text("""
            import torch
            from numba import cuda, float32

            @cuda.jit
            def reverse(values):
                tile = cuda.shared.array(64, float32)
                tile[cuda.threadIdx.x] = values[cuda.threadIdx.x]
                values[cuda.threadIdx.x] = tile[63 - cuda.threadIdx.x]  # races

            reverse[1, 64](torch.arange(64.0, device="cuda"))  # launched
        """)
        self.assertEqual([kind for kind, _ in result.findings], ["data-race"], result.stderr)
        for words in "# races", "`tile`", "# launched":
            self.assertIn(words, result.stderr)

    def test_a_context_may_end_before_the_script(self):
        result = self.run_text(
            DRIVER
            + textwrap.dedent("""
            context = ok(cu.cuCtxCreate(None, 0, 0))
            kernels = load(b'extern "C" __global__ void add(int *out) { atomicAdd(out + *out, 0); }')
            out = ok(cu.cuMemAlloc(4))
            cu.cuMemsetD8(out, 0, 4)
            detach = ctypes.CDLL("libcuda.so.1").cuCtxDetach  # as PyCUDA ends it
            print(launch("add", out, threads=1).name, detach(ctypes.c_void_p(int(context))))
        """)
        )
        self.assert_clean(result, "CUDA_SUCCESS 0\n")

    def test_a_driver_that_was_loaded_first_is_a_gap(self):
        result = self.run_text("""
            import ctypes
            ctypes.CDLL("libcuda.so.1")
            import torch
            print(torch.ones(3, device="cuda").sum().item())
        """)
        self.assertEqual(result.stdout, "3.0\n")
        self.assertIn("all work on the GPU", result.stderr)
        self.assertNotIn("no findings", result.stderr)
