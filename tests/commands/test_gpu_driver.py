"""What only a real GPU can show: waits, time limits, NVIDIA's libraries and Hopper's instructions. No kernel here can
hang: each loop has a limit of its own."""

import subprocess

from harness import GpuCase, line_of

PRELUDE = """
#include <cassert>
#include <cstdio>
#include <unistd.h>
const long long SECONDS = 2000000000;
template <class T> T *zeros(size_t count) {
    T *memory;
    cudaMalloc(&memory, count * sizeof(T));
    cudaMemset(memory, 0, count * sizeof(T));
    return memory;
}
template <class T> T take(T *memory) {
    T value;
    cudaMemcpy(&value, memory, sizeof value, cudaMemcpyDeviceToHost);
    cudaFree(memory);
    return value;
}
"""


class OnGpu(GpuCase):
    def run_program(self, text, *options):
        self.source = PRELUDE + text
        return self.run_source(self.source, *options)

    def test_a_kernel_may_wait_for_the_host(self):
        result = self.run_program("""
            __global__ void wait(volatile int *flag, int *out) {
                for (long long start = clock64(); !*flag && clock64() - start < 10 * SECONDS;) {}
                *out = *flag;
            }
            int main() {
                volatile int *flag;
                cudaMallocHost(&flag, sizeof(int));
                *flag = 0;
                int *out = zeros<int>(1);
                wait<<<1, 1>>>(flag, out);
                *flag = 7;
                printf("%d\\n", take(out));
            }
        """)
        self.assert_prints(result, "7\n")
        self.assertEqual(result.findings, [])

    def test_a_kernel_may_wait_for_a_later_one(self):
        result = self.run_program("""
            __global__ void meet(int *flags, int mine, int theirs) {
                atomicExch(&flags[mine], 1);
                for (long long start = clock64(); !atomicAdd(&flags[theirs], 0) && clock64() - start < 10 * SECONDS;) {}
                if (mine == 1) flags[0] = atomicAdd(&flags[theirs], 0);
            }
            int main() {
                int *flags = zeros<int>(3);
                cudaStream_t first, second;
                cudaStreamCreate(&first), cudaStreamCreate(&second);
                meet<<<1, 1, 0, first>>>(flags, 1, 2);
                meet<<<1, 1, 0, second>>>(flags, 2, 1);
                cudaDeviceSynchronize();
                printf("%d\\n", take(flags));
            }
        """)
        self.assert_prints(result, "1\n")

    def test_the_host_goes_on_after_a_guarded_launch(self):
        """The stream is held by a kernel that waits for the host, so nothing behind it can have run."""
        result = self.run_program("""
            __global__ void hold(volatile int *flag) {
                for (long long start = clock64(); !*flag && clock64() - start < 10 * SECONDS;) {}
            }
            __global__ void count(const int *at, int *out, int offset) { atomicAdd(&out[*at + offset], 1); } // here
            int main() {
                volatile int *flag;
                cudaMallocHost(&flag, sizeof(int));
                int *at = zeros<int>(1), *out = zeros<int>(1), *other = zeros<int>(1);
                *flag = 1;
                count<<<1, 1>>>(at, out, 0);
                hold<<<1, 1>>>(flag);
                cudaDeviceSynchronize();
                *flag = 0;
                hold<<<1, 1>>>(flag);
                for (int i = 0; i < 100; i++) {
                    cudaMemsetAsync(other, 0, sizeof(int));
                    count<<<1, 1>>>(at, out, i == 70);
                }
                printf("%s ", cudaGetErrorName(cudaStreamQuery(0)));
                *flag = 1;
                printf("%d\\n", take(out) + take(at) + take(other));
            }
        """)
        self.assertEqual(result.stdout, "cudaErrorNotReady 100\n", result.stderr)
        self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))], result.stderr)

    def test_what_a_launch_wrote_is_known_to_the_next(self):
        result = self.run_program("""
            __global__ void put(const int *zero, int *out) { out[*zero + threadIdx.x] = 1; }
            __global__ void get(const int *in, int *sum) { atomicAdd(sum, in[threadIdx.x]); } // here
            int main() {
                int *zero = zeros<int>(1), *sum = zeros<int>(1), *some, *copy;
                cudaMalloc(&some, 256), cudaMalloc(&copy, 256);
                for (int i = 1; i <= 40; i++) put<<<1, 8>>>(zero, some + i / 2);
                get<<<1, 28>>>(some, sum);
                put<<<1, 8>>>(zero, some + 28);
                cudaMemcpyAsync(copy, some, 256, cudaMemcpyDeviceToDevice);
                get<<<1, 37>>>(copy, sum);
                take(zero), take(sum), cudaFree(some), cudaFree(copy);
            }
        """)
        self.assertEqual(result.findings, [("uninitialized-read", line_of(self.source, "// here"))], result.stderr)
        self.assertIn("element 36", result.stderr)
        self.assertNotIn("unchecked", result.report)

    def test_no_precedent_outlives_a_pending_change(self):
        for change in ("set<<<1, 1>>>(zero, at)", "cudaMemsetAsync(at, 1, 1)"):
            result = self.run_program(f"""
                __global__ void add(const int *at, int *out) {{ atomicAdd(&out[*at], 1); }} // here
                __global__ void set(const int *zero, int *at) {{ atomicExch(&at[*zero], 1); }}
                int main() {{
                    int *zero = zeros<int>(1), *at = zeros<int>(1), *out = zeros<int>(1), *other = zeros<int>(1);
                    set<<<1, 1>>>(zero, other);
                    for (int i = 0; i < 5; i++) add<<<1, 1>>>(at, out), cudaDeviceSynchronize();
                    cudaMemset(zero, 0, sizeof(int));
                    set<<<1, 1>>>(zero, other);
                    {change};
                    add<<<1, 1>>>(at, out);
                    printf("%d\\n", take(out) + take(at) + take(zero) + take(other));
                }}
            """)
            self.assertEqual(result.stdout, "7\n", result.stderr)
            self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))])

    def test_a_pending_launch_has_its_findings_before_the_host_aborts(self):
        result = self.run_program("""
            __global__ void put(const int *zero, int *out) { out[*zero + 1] += 1; } // here
            int main() {
                put<<<1, 1>>>(zeros<int>(1), zeros<int>(1));
                abort();
            }
        """)
        self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))], result.stderr)

    def test_each_replay_of_a_graph_is_checked(self):
        result = self.run_program("""
            __global__ void step(int *at, int *out) { out[(*at)++] += 1; } // here
            int main() {
                int *at = zeros<int>(1), *out = zeros<int>(999);
                cudaStream_t stream;
                cudaGraph_t graph;
                cudaGraphExec_t executable;
                cudaStreamCreate(&stream);
                cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
                for (int i = 0; i < 10; i++) step<<<1, 1, 0, stream>>>(at, out);
                cudaStreamEndCapture(stream, &graph);
                cudaGraphInstantiate(&executable, graph, 0);
                for (int i = 0; i < 100; i++) cudaGraphLaunch(executable, stream);
                cudaStreamDestroy(stream);
                printf("%d\\n", take(at) + take(out));
            }
        """)
        self.assertEqual(result.stdout, "1001\n", result.stderr)
        self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))])
        self.assertNotIn("unchecked", result.report)

    def test_the_time_limit_ends_a_kernel_that_spins(self):
        text = """
            __global__ void spin(volatile int *flag) {
                for (long long start = clock64(); !*flag && clock64() - start < 15 * SECONDS;) {} // the loop
            }
            int main(int count, char **) {
                spin<<<count - 1, 32>>>(zeros<int>(1)); // the launch
                cudaDeviceSynchronize();
            }
        """
        for check in ("all", "none"):
            with self.subTest(check):
                self.run_program(text, "--check", check)  # an empty grid, so that compiling is over
                result = self.run_file("program.cu", "--check", check, "--timeout", "4", arguments=["go"])
                self.assert_status(result, 124)
                launch, loop = line_of(self.source, "the launch"), line_of(self.source, "the loop")
                self.assertIn(f"while kernel `spin`, launched at program.cu:{launch}, was running", result.stderr)
                self.assertEqual(f"in the loop at program.cu:{loop}" in result.stderr, check == "all")

    def test_an_assertion_is_sticky_until_a_reset(self):
        result = self.run_program("""
            __global__ void demand(int value) { assert(value); } // here
            int main() {
                demand<<<1, 4>>>(0);
                printf("%s ", cudaGetErrorName(cudaDeviceSynchronize()));
                printf("%s ", cudaGetErrorName(cudaMalloc(new void *, 4)));
                cudaDeviceReset();
                demand<<<1, 4>>>(1);
                puts(cudaGetErrorName(cudaDeviceSynchronize()));
            }
        """)
        self.assertEqual(result.stdout, "cudaErrorAssert cudaErrorAssert cudaSuccess\n")
        self.assertEqual(result.findings, [("assert", line_of(self.source, "// here"))])
        self.assertIn("block: [0,0,0], thread: [0,0,0] Assertion `value` failed.", result.stderr)

    def test_beside_cublas(self):
        text = """
            #include <cublas_v2.h>
            __global__ void fill(float *x) { x[threadIdx.x] = 2; }
            __global__ void add(const float *y, float *sum) { atomicAdd(sum, y[threadIdx.x + 1]); } // here
            int main() {
                float *x, *y, *sum = zeros<float>(1), unused;
                cudaMalloc(&x, 128), cudaMalloc(&y, 128);
                cudaStream_t stream;
                cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
                cublasHandle_t blas;
                cublasCreate(&blas), cublasSetStream(blas, stream);
                fill<<<1, 32, 0, stream>>>(x);
                cublasScopy(blas, 32, x, 1, y, 1);
                cublasSasum(blas, 32, y, 1, &unused); // it waits
                add<<<1, 32>>>(y, sum);
                printf("%g\\n", take(sum));
                cublasDestroy(blas), cudaFree(x), cudaFree(y);
            }
        """
        result = self.run_program(text, "-lcublas")
        self.assertEqual(result.stdout, "62\n")
        self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))], result.stderr)
        self.assertIn("unchecked: the work of libcublas", result.stderr)

    def test_hoppers_instructions_pass_through(self):
        query = ["nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"]
        if not subprocess.run(query, capture_output=True, text=True, check=True).stdout.startswith("9.0"):
            self.skipTest("this is no Hopper GPU")
        text = """
            __global__ void product(float *out) {
                __shared__ alignas(128) unsigned short ones[64 * 16];
                for (int i = threadIdx.x; i < 64 * 16; i += 128) ones[i] = 0x3c00;
                asm volatile("fence.proxy.async;" ::: "memory");
                __syncthreads();
                unsigned long long matrix = __cvta_generic_to_shared(ones) >> 4 & 0x3fff | 8ull << 16 | 16ull << 32;
                float a = 1, b = 1, c = 1, d = 1;
                asm volatile("wgmma.fence.sync.aligned;"
                             "wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 "
                             "{%0, %1, %2, %3}, %4, %4, 1, 1, 1, 0, 0;"
                             "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                             : "+f"(a), "+f"(b), "+f"(c), "+f"(d) : "l"(matrix) : "memory");
                out[threadIdx.x] = a + b + c + d; // here
            }
            int main() {
                float *out = zeros<float>(127);
                product<<<1, 128>>>(out);
                printf("%g\\n", take(out));
            }
        """
        result = self.run_program(text, "-arch=sm_90a")
        self.assertEqual(result.stdout, "68\n", result.stderr)
        self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))])
        self.assertIn("`wgmma` in kernel `product`", result.stderr)

    def test_a_shadow_that_does_not_fit_is_dropped(self):
        result = self.run_program("""
            __global__ void scatter(const int *at, char *out) { out[at[threadIdx.x] - 1] += 1; } // here
            int main() {
                size_t available, total;
                cudaMemGetInfo(&available, &total);
                char *out = zeros<char>(total / 16); // its cells would take twice the GPU
                int *at = zeros<int>(32);
                scatter<<<1, 32>>>(at, out);
                printf("%d\\n", take(out) + take(at));
            }
        """)
        self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))], result.stderr)
        self.assertIn("data races in global memory in kernel `scatter`, whose shadow does not fit", result.stderr)

    def test_with_nvccs_optimiser_off(self):
        text = """
            __global__ void local(int *out) {
                int table[4] = {1, 2, 3, 4};
                out[threadIdx.x] = table[threadIdx.x % 4]; // here
            }
            int main() {
                int *out = zeros<int>(31);
                local<<<1, 32>>>(out);
                printf("%d\\n", take(out));
            }
        """
        for flags in (["-G"], ["-Xcicc", "-O0"]):
            with self.subTest(flags):
                result = self.run_program(text, *flags)
                self.assertEqual(result.stdout, "1\n", result.stderr)
                self.assertEqual(result.findings, [("out-of-bounds", line_of(self.source, "// here"))])
