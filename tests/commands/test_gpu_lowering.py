"""The PTX that heddle writes for a GPU, and what it asks of the driver, with no GPU."""

import os
import shutil
import sys
import unittest

from harness import BUILD, ROOT, Case

CONFORMANCE = ROOT / "corpus/conformance"
# Between them: calls, pointers to functions, variables, collectives, atomics, tensor cores, textures and inline PTX.
SAMPLES = ["core/calls_recursion", "core/symbols", "core/shuffle_vote", "core/atomics", "wide/indirect_calls"]
SAMPLES += ["wide/mma_ldmatrix", "wide/texture_objects", "wide/inline_ptx", "wide/grid_sync"]
SAMPLES += ["../../tests/commands/device/active_lanes"]
# And what only some kernels are checked for.
SAMPLES += [f"../bugs/wider/{name}" for name in ("nan_half_accumulator", "divide_by_zero_count", "uninit_local_array")]


@unittest.skipUnless(shutil.which("ptxas") and shutil.which("nvcc"), "NVIDIA's toolkit is not on the PATH")
class WithToolkit(Case):
    """nvcc's output is only read and assembled here, never run."""

    def environment(self, changes=None):
        return super().environment({"PATH": os.environ["PATH"], **(changes or {})})

    def test_what_is_written_parses_and_assembles(self):
        for name in SAMPLES:
            with self.subTest(name):
                folder = self.folder / os.path.basename(name)
                folder.mkdir(parents=True)
                flags = ["-arch=sm_90", "-lineinfo", "-ptx", "-w"]
                self.assert_status(self.execute("nvcc", *flags, CONFORMANCE / f"{name}.cu", "-o", "own.ptx"), 0)
                self.assert_status(self.execute(BUILD / "tests/bin/rewrite_ptx", "own.ptx", folder), 0)
                written = sorted(folder.glob("*.ptx"))
                self.assertGreaterEqual(len(written), 3)
                for path in written:
                    self.assert_status(self.execute("ptxas", "-arch=sm_90", "-O0", path, "-o", "out.cubin"), 0)

    def test_nvcc_compiles_the_checker_for_a_build_without_llvm(self):
        source = self.write("all.cu", "".join(f'#include "{c}"\n' for c in ROOT.glob("src/check/gpu/device/*.c")))
        self.assert_status(self.execute("nvcc", "-rdc=true", "-ptx", f"-I{ROOT}/src", source, "-o", "all.ptx"), 0)
        ptx = (self.folder / "all.ptx").read_text()
        self.assertIn("heddle_race(", ptx)
        self.assertNotIn("__local_depot", ptx, "the linker takes no variables")

    def run_idly(self, source, *options, env=None):
        """With a driver that runs nothing. Also gives the PTX of each launch, or None for the program's own code."""
        log = self.folder / "log"
        shutil.rmtree(log, ignore_errors=True)
        log.mkdir()
        env = {"LD_LIBRARY_PATH": BUILD / "tests/idle", "IDLE_DRIVER_LOG": log, **(env or {})}
        self.device = "gpu"
        result = self.run_source(source, "--fail-on", "none", *options, env=env)
        self.assert_status(result, 0)
        numbers = (log / "launches").read_text().split()
        return result, [(log / f"{number}.ptx").read_text() if number != "0" else None for number in numbers]

    SOURCE = """
        __global__ void multiply(const float *a, const float *b, float *c, int n) {
            int row = blockIdx.y * 16 + threadIdx.y, column = blockIdx.x * 16 + threadIdx.x;
            float sum = 0;
            for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
            c[row * n + column] = sum;
        }
        __global__ void rows(const int *starts, const float *values, float *sums) {
            float sum = 0;
            for (int j = starts[threadIdx.x]; j < starts[threadIdx.x + 1]; j++) sum += values[j];
            sums[starts[threadIdx.x]] += sum;
        }
        int main() {
            float *a, *c;
            cudaMalloc(&a, 1 << 24), cudaMalloc(&c, 1 << 24);
            cudaMemset(a, 0, 1 << 24);
            multiply<<<dim3(128, 128), dim3(16, 16)>>>(a, a, c, 2048);
            rows<<<1, 32>>>((int *)a, a, c);
        }
    """

    def test_a_proved_launch_runs_the_programs_own_code(self):
        _, (proved, guarded) = self.run_idly(self.SOURCE, "--check", "api,memory,init,race,sync")
        self.assertIsNone(proved)
        self.assertIn("atom.global.exch.b32", guarded, "a conflict filter")

    def test_watching_its_values_takes_no_guard(self):
        _, (proved, _) = self.run_idly(self.SOURCE)
        self.assertNotIn("heddle_out_of_bounds", proved)

    def test_a_proved_launch_is_still_watched_for_what_its_code_allows(self):
        _, launches = self.run_idly("""
            __global__ void by_argument(int *v, int n) { v[threadIdx.x] /= n; }
            __global__ void by_data(int *v, int n) { v[threadIdx.x] = n / v[threadIdx.x]; }
            __global__ void unset(int *v, int n) {
                int sum;
                for (int i = 0; i < n; i++) sum += v[32 + i];
                v[threadIdx.x] = sum;
            }
            int main() {
                int *v;
                cudaMalloc(&v, 4096), cudaMemset(v, 1, 4096);
                for (auto kernel : {by_argument, by_data, unset}) kernel<<<1, 32>>>(v, 5);
                by_argument<<<1, 32>>>(v, 0);
            }
        """)
        self.assertEqual(
            [ptx is not None and "call heddle_fault" in ptx for ptx in launches], [False, True, True, True]
        )

    def test_replays_become_graphs_of_the_driver_with_their_guards(self):
        source = """
            __global__ void plain(int *v, const int *from) { v[threadIdx.x] = from[threadIdx.x]; }
            __global__ void gather(int *v, const int *from) { v[threadIdx.x] = from[v[threadIdx.x]]; }
            int main() {
                int *v, *from;
                cudaMalloc(&v, 128), cudaMemset(v, 0, 128), cudaMalloc(&from, 128), cudaMemset(from, 0, 128);
                cudaStream_t stream;
                cudaGraph_t graph;
                cudaGraphExec_t executable;
                cudaStreamCreate(&stream);
                cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
                for (int i = 0; i < 3; i++)
                    for (auto kernel : {plain, gather}) kernel<<<1, 32, 0, stream>>>(v, from);
                cudaStreamEndCapture(stream, &graph);
                cudaGraphInstantiate(&executable, graph);
                for (int i = 0; i < 40; i++) cudaGraphLaunch(executable, stream);
                return cudaDeviceSynchronize();
            }
        """
        _, launches = self.run_idly(source, env={"IDLE_DRIVER_POINTERS": 2})
        self.assertEqual(len(launches), 6 * 40)
        self.assertTrue(all("heddle_out_of_bounds" in ptx for ptx in launches[-5::2]))
        last_replay = (self.folder / "log/launches").read_text().split()[-6:]
        self.assertEqual((self.folder / "log/graphs").read_text().splitlines()[-1].split(), last_replay)

    def test_a_shuffle_that_every_lane_reaches_needs_no_check(self):
        _, (whole, partial, early) = self.run_idly("""
            __global__ void whole(float *v) {
                if (threadIdx.x < 5) v[threadIdx.x + 32] = 0;
                v[threadIdx.x] += __shfl_xor_sync(~0u, v[threadIdx.x], 1);
            }
            __global__ void partial(float *v) {
                if (threadIdx.x < 5) v[threadIdx.x] += __shfl_xor_sync(~0u, v[threadIdx.x], 1);
            }
            int main() {
                float *v;
                cudaMalloc(&v, 256), cudaMemset(v, 0, 256);
                whole<<<1, 32>>>(v);
                partial<<<1, 32>>>(v);
                whole<<<1, 5>>>(v);
            }
        """)
        meetings = [
            "match.any.sync.b64" in ptx.partition(".entry")[2].partition("\n}\n")[0] for ptx in (whole, partial, early)
        ]
        self.assertEqual(meetings, [False, True, True])

    def test_an_access_with_a_policy_for_the_cache_is_checked(self):
        result, (guarded,) = self.run_idly("""
            __global__ void put(int *out) {
                asm("{ .reg .b64 policy; createpolicy.fractional.L2::evict_last.b64 policy, 1.0;"
                    "st.global.L2::cache_hint.b32 [%0], 1, policy; }" :: "l"(out + threadIdx.x));
            }
            int main() {
                int *out;
                cudaMalloc(&out, 4);
                put<<<1, 2>>>(out);
            }
        """)
        self.assertNotIn("unchecked", result.stderr)
        self.assertNotIn("cache_hint", guarded)

    def test_a_kernel_with_pointers_into_its_cluster_runs_as_it_is(self):
        result, launches = self.run_idly("""
            #include <cooperative_groups.h>
            __global__ void __cluster_dims__(2) pass(int *v) {
                __shared__ int inbox;
                auto cluster = cooperative_groups::this_cluster();
                cluster.sync();
                *cluster.map_shared_rank(&inbox, v[0]) = 1;
                cluster.sync();
            }
            int main() {
                int *v;
                cudaMalloc(&v, 4), cudaMemset(v, 0, 4);
                pass<<<2, 1>>>(v);
            }
        """)
        self.assertEqual(launches, [None])
        self.assertIn("kernel `pass`, which uses pointers to the shared memory of other blocks", result.stderr)

    def test_an_affine_loop_has_a_copy_without_guards(self):
        _, (_, guarded) = self.run_idly(self.SOURCE, "--check", "memory")
        loads = [line.strip() for line in guarded.splitlines() if "ld.global.f32" in line]
        self.assertGreaterEqual(sum(not line.startswith("@") for line in loads), 4, loads)

    def test_an_outgrown_workspace_is_released_first(self):
        self.run_idly("""
            __global__ void put(const int *at, int *out) { out[at[threadIdx.x]] = threadIdx.x; }
            int main() {
                int *at, *out;
                cudaMalloc(&at, 128), cudaMemset(at, 0, 128);
                for (int megabytes = 40; megabytes < 100; megabytes += 50) {
                    cudaMalloc(&out, megabytes << 20), cudaMemset(out, 0, megabytes << 20);
                    put<<<1, 32>>>(at, out);
                }
            }
        """)
        live, large_at_once = {}, 0
        for address, *size in map(str.split, (self.folder / "log/memory").read_text().splitlines()):
            live[address] = int(size[0]) if size else 0
            large_at_once = max(large_at_once, sum(size > 32 << 20 for size in live.values()))
        self.assertEqual(large_at_once, 3, "the two buffers and one workspace")

    def test_a_shadow_that_does_not_fit_is_dropped(self):
        result, (_, guarded) = self.run_idly(self.SOURCE, env={"IDLE_DRIVER_MOST_BYTES": 1 << 26})
        self.assertIn(
            "unchecked: data races in global memory in kernel `rows`, whose shadow does not fit", result.stderr
        )
        self.assertNotIn("heddle_race, (", guarded)
        self.assertIn("heddle_out_of_bounds, (", guarded)

    def test_a_very_large_kernel_shares_its_guards(self):
        source = """
            __global__ void chase(const int *next, float *out) {
                int at = threadIdx.x;
                #pragma unroll
                for (int i = 0; i < 100; i++) at = next[at], out[at] = out[at + 1] * 3;
            }
            int main() {
                int *next;
                float *out, back[64];
                cudaMalloc(&next, 256), cudaMalloc(&out, 256);
                cudaMemset(next, 0, 256);
                chase<<<1, 32>>>(next, out);
                cudaMemcpy(back, out, 256, cudaMemcpyDeviceToHost);
                cudaFree(next), cudaFree(out);
            }
        """
        result, (guarded,) = self.run_idly(source, "--timeout", "100")  # under which no variant is optimistic
        self.assertNotIn("unchecked", result.stderr)
        self.assertGreaterEqual(guarded.count("heddle_guard_"), 200)
        self.assertIn(guarded.count("heddle_race, ("), range(1, 8))
        self.assertEqual([kind for kind, _ in result.findings], ["unwritten-output"], "since the driver ran nothing")

    def test_a_program_for_the_gpu_that_makes_no_call_is_not_said_to_run_on_the_cpu(self):
        source = self.write("idle.cu", "__global__ void unused() {}\nint main() {}\n")
        self.assert_status(self.heddle("cc", "--device", "gpu", "-arch=sm_90", source, "-o", "idle"), 0)
        self.assertIn("ran on the GPU", self.heddle("run", "./idle").stderr)

    def test_work_that_goes_straight_to_the_driver_is_a_gap(self):
        result = self.run_source(
            """
            #include <dlfcn.h>
            __global__ void unused() {}
            int main() { return !dlopen("libcuda.so.1", RTLD_NOW); }
            """,
            "--device",
            "gpu",
            env={"LD_LIBRARY_PATH": BUILD / "tests/idle"},
        )
        self.assertIn("unchecked: all work on the GPU, which went straight to NVIDIA's own", result.stderr)

    def test_so_is_that_of_a_program_that_never_loads_heddle(self):
        script = "import ctypes; ctypes.CDLL('libcuda.so.1').cuInit(0)"
        env = {"LD_LIBRARY_PATH": BUILD / "tests/idle"}
        result = self.heddle("exec", "--device", "gpu", sys.executable, "-c", script, env=env)
        self.assert_status(result, 125)
        self.assertIn("heddle cannot see its kernels", result.stderr)
        self.assert_status(self.heddle("exec", "--device", "gpu", "nvcc", "--version", env=env), 0)

    def test_a_library_with_nvidias_own_runtime_is_a_gap(self):
        self.write("kernel.cu", "__global__ void hidden() {}\n")
        self.assert_status(self.execute("nvcc", "-shared", "-Xcompiler=-fPIC", "kernel.cu", "-o", "libhidden.so"), 0)
        result, _ = self.run_idly("""
            #include <dlfcn.h>
            __global__ void seen() {}
            int main() { seen<<<1, 1>>>(); return !dlopen("./libhidden.so", RTLD_NOW); }
        """)
        (gap,) = result.report["unchecked"]
        self.assertEqual(gap["message"], "the kernels of libhidden.so, which go to NVIDIA's own runtime")

    def test_a_kernel_with_no_ptx_runs_unchecked(self):
        self.write("kernel.cu", "__global__ void bare() {}\nvoid launch() { bare<<<1, 1>>>(); }\n")
        self.assert_status(self.execute("nvcc", "-gencode=arch=compute_90,code=sm_90", "-c", "kernel.cu"), 0)
        result, launches = self.run_idly("void launch();\nint main() { launch(); }\n", "kernel.o")
        self.assertEqual(launches, [None])
        self.assertEqual(result.report["unchecked"], [{"message": "kernel `bare`, which has no PTX", "kernel": "bare"}])
