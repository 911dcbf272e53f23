"""The findings that the runtime makes on the host. Each wrong program has a right twin, built with -DFIXED."""

import textwrap

from harness import Case, GpuCase, line_of

PRELUDE = """
#include <cstdio>
#include <cstdlib>
#ifdef FIXED
#define BUG(wrong, right) right
#else
#define BUG(wrong, right) wrong
#endif
const int n = 1000;
const size_t bytes = n * sizeof(float);
static float h[n];
__global__ void fill(float *out, int count) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = i;
}
"""


def program(body, before=""):
    return PRELUDE + textwrap.dedent(before) + "int main() {" + textwrap.dedent(body) + "}\n"


class Expectations:
    def expect(self, kind, body, *phrases, before="", name="program.cu"):
        """One finding of that kind, on the line marked `// here`; none in the twin."""
        source = program(body, before)
        result = self.run_source(source, "--fail-on", "warning", name=name)
        self.assert_status(result, 66)
        self.assertEqual(result.findings, [(kind, line_of(source, "// here"))], result.stderr)
        for phrase in phrases:
            self.assertIn(phrase, result.stderr)
        self.expect_clean(body, "-DFIXED", before=before, name=name)
        return result

    def expect_clean(self, body, *options, before="", name="program.cu"):
        result = self.run_source(program(body, before), *options, name=name)
        self.assertEqual(result.findings, [], result.stderr)
        self.assert_status(result, 0)
        return result


class CallChecks(Expectations):
    """These need nothing from inside a kernel, so they run on either device."""

    def around(self, *lines):
        """The lines, between the allocation of `d` and its copy back and free."""
        ending = "cudaMemcpy(h, d, bytes, cudaMemcpyDeviceToHost);\ncudaFree(d);\n"
        return "\nfloat *d;\ncudaMalloc(&d, bytes);\n" + "\n".join(lines) + "\n" + ending

    def test_block_too_large(self):
        self.expect(
            "launch-config",
            self.around("fill<<<BUG(1, 2), BUG(2048, 1024)>>>(d, n); // here"),
            "kernel `fill` never runs: its block has 2048 threads, and the limit is 1024",
            '"invalid configuration argument" or, since CUDA 13, "invalid argument"',
            "`<<<8, 256>>>`",
        )

    def test_grid_and_block_swapped(self):
        self.expect(
            "launch-config",
            self.around("fill<<<BUG(256, 3907), BUG(3907, 256)>>>(d, n); // here"),
            "look swapped",
            "`<<<3907, 256>>>`",
        )

    def test_grid_rounded_down_to_nothing(self):
        self.expect(
            "launch-config",
            self.around("int blocks = BUG(n, (n + 1023)) / 1024;", "fill<<<blocks, 1024>>>(d, n); // here"),
            "its grid has no blocks",
            "`blocks` is 0",
        )

    def test_copy_direction(self):
        self.expect(
            "bad-copy",
            self.around("cudaMemcpy(d, h, bytes, BUG(cudaMemcpyDeviceToHost, cudaMemcpyHostToDevice)); // here"),
            "`h` is host memory and `d` is device memory",
            "say cudaMemcpyHostToDevice",
            "the program ignores the status of this call",
        )

    def test_copy_to_the_address_of_the_pointer(self):
        self.expect(
            "bad-copy",
            self.around(
                "#ifdef FIXED",
                "cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice);",
                "#else",
                "cudaMemcpy(&d, h, bytes, cudaMemcpyHostToDevice); // here",
                "#endif",
            ),
            "the address of the pointer `d`",
            "remove the `&`",
        )

    def test_variables_need_the_symbol_calls(self):
        before = "__constant__ float weights[4];\n"
        self.expect(
            "bad-copy",
            "\nBUG(cudaMemcpy(weights, h, 16, cudaMemcpyHostToDevice), cudaMemcpyToSymbol(weights, h, 16)); // here\n",
            "use cudaMemcpyToSymbol",
            before=before,
        )
        self.expect(
            "bad-copy",
            '\ncudaMemcpyToSymbol(BUG("weights", weights), h, 16); // here\n',
            "is not a __device__ or __constant__ variable",
            '"invalid device symbol"',
            before=before,
        )

    def test_allocation_in_elements(self):
        self.expect(
            "bad-copy",
            """
            float *d;
            cudaMalloc((void **)&d, BUG(n, bytes));
            cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice); // here
            cudaFree(d);
            """,
            "cudaMemcpy writes past the end of `d`",
            "exactly 4 times",
        )

    def test_a_failed_allocation_is_named_once(self):
        self.expect(
            "bad-copy",
            """
            float *d = nullptr;
            cudaMalloc(&d, BUG(1ull << 50, bytes));
            cudaMemset(d, 0, bytes); // here
            cudaMemcpy(h, d, bytes, cudaMemcpyDeviceToHost);
            cudaFree(d);
            """,
            "`d`, which is a null pointer",
            'cudaMalloc of 1125899906842624 bytes failed with "out of memory"',
        )

    def test_double_free_speaks_hip(self):
        self.expect(
            "bad-free",
            """
            float *d;
            hipMalloc(&d, bytes);
            hipFree(d);
            BUG(hipFree(d), ); // here
            """,
            "hipFree is given `d`, which was already freed",
            "freed by hipFree at program.hip:",
            before="#include <hip/hip_runtime.h>\n",
            name="program.hip",
        )

    def test_free_of_the_wrong_family(self):
        self.expect(
            "bad-free",
            """
            float *pinned;
            cudaMallocHost(&pinned, bytes);
            BUG(cudaFree, cudaFreeHost)(pinned); // here
            """,
            "which came from cudaMallocHost",
            "release it with cudaFreeHost",
        )

    def test_host_writes_device_memory(self):
        result = self.expect(
            "device-pointer",
            self.around("cudaMemset(d, 0, bytes);", "((volatile float *)BUG(d, h))[3] = 1; // here"),
            "host code writes `d`, which is device memory",
        )
        self.assertEqual(result.report["program_status"], 139)

    def test_delete_of_device_memory(self):
        self.expect(
            "device-pointer",
            """
            float *d;
            cudaMalloc(&d, bytes);
            BUG(delete[] d, cudaFree(d)); // here
            """,
            "delete is given `d`, which came from cudaMalloc",
        )

    def test_copy_after_free(self):
        self.expect(
            "use-after-free",
            """
            float *d;
            cudaMalloc(&d, bytes);
            BUG(cudaFree(d), );
            cudaMemcpy(d, h, bytes, cudaMemcpyHostToDevice); // here
            BUG(, cudaFree(d));
            """,
            "cudaMemcpy writes `d` after it was freed",
        )

    def test_leak_in_a_loop(self):
        result = self.expect(
            "leak",
            """
            for (int i = 0; i < 3; i++) {
                float *d;
                cudaMalloc(&d, bytes); // here
                BUG(, cudaFree(d));
            }
            """,
            "3 allocations of `d`, 12000 bytes in all, are never freed",
        )
        self.assertEqual(result.report["findings"][0]["count"], 3)

    def test_destructors_and_exit_handlers_free_in_time(self):
        self.expect_clean(
            """
            cudaMalloc(&owner.d, bytes);
            cudaMalloc(&other, bytes);
            atexit([] { cudaFree(other); });
            """,
            before="static struct Owner { float *d; ~Owner() { cudaFree(d); } } owner;\nstatic float *other;\n",
        )

    def test_memset_races_with_a_non_blocking_stream(self):
        self.expect(
            "stream-race",
            self.around(
                "cudaStream_t s;",
                "cudaStreamCreateWithFlags(&s, BUG(cudaStreamNonBlocking, 0));",
                "cudaMemset(d, 0, bytes);",
                "cudaMemsetAsync(d + 10, 1, 8, s); // here",
                "cudaStreamSynchronize(s);",
            ),
            "writes bytes 40 to 47 of `d` in non-blocking stream `s`",
            "cudaMemset may return before the device has the data",
        )


class CallChecksOnCpu(CallChecks, Case):
    pass


class CallChecksOnGpu(CallChecks, GpuCase):
    pass


class Results(Expectations, Case):
    def test_leaks_are_shown_together(self):
        result = self.run_source(program("\nfloat *a, *b;\ncudaMalloc(&a, 8);\ncudaMalloc(&b, 16);\n"))
        self.assert_status(result, 0)
        self.assertEqual([kind for kind, _ in result.findings], ["leak", "leak"])
        self.assertEqual(result.stderr.count("warning[leak]"), 1)
        self.assertIn("`b`, 16 bytes, is never freed", result.stderr)

    def test_no_copy_back(self):
        self.expect(
            "unread-result",
            """
            float *d;
            cudaMalloc(&d, bytes);
            fill<<<4, 256>>>(d, n); // here
            BUG(, cudaMemcpy(h, d, 4, cudaMemcpyDeviceToHost));
            cudaFree(d);
            """,
            "kernel `fill` writes `d`, but nothing ever reads the result",
        )

    def test_managed_result_that_the_host_never_reads(self):
        self.expect(
            "unread-result",
            """
            float *m;
            cudaMallocManaged(&m, bytes);
            fill<<<4, 256>>>(m, n); // here
            cudaDeviceSynchronize();
            printf("%g", BUG(h, m)[5]);
            cudaFree(m);
            """,
            "read `m` on the host",
        )

    def test_managed_accumulator_that_the_host_never_sets(self):
        self.expect(
            "uninitialized-read",
            """
            int *total;
            cudaMallocManaged(&total, sizeof(int));
            BUG(, *total = 0);
            count<<<1, 32>>>(total);
            cudaDeviceSynchronize();
            printf("%d", *total);
            cudaFree(total);
            """,
            before="__global__ void count(int *total) { atomicAdd(total, 1); } // here\n",
        )

    def test_one_field_is_never_written(self):
        self.expect(
            "unwritten-output",
            """
            Pair *d, back[8];
            cudaMalloc(&d, sizeof back);
            pair_up<<<1, 8>>>(d);
            cudaMemcpy(back, d, sizeof back, cudaMemcpyDeviceToHost); // here
            cudaFree(d);
            """,
            "check the kernel's index and guard",
            before="""
            struct Pair { float key; int value; };
            __global__ void pair_up(Pair *p) { p[threadIdx.x].key = 1; BUG(, p[threadIdx.x].value = 2); }
            """,
        )

    def test_pinned_memory_is_given_to_free(self):
        self.expect(
            "bad-free",
            """
            float *pinned;
            cudaMallocHost(&pinned, bytes);
            BUG(free, cudaFreeHost)(pinned); // here
            """,
            "release it with cudaFreeHost",
        )

    def test_grid_rounded_down_seen_through_a_device_copy(self):
        self.expect(
            "unwritten-output",
            """
            float *d, *e;
            cudaMalloc(&d, bytes);
            cudaMalloc(&e, bytes);
            fill<<<BUG(3, 4), 256>>>(d, n);
            cudaMemcpy(e, d, bytes, cudaMemcpyDeviceToDevice);
            cudaMemcpy(h, e, bytes, cudaMemcpyDeviceToHost); // here
            cudaFree(d);
            cudaFree(e);
            """,
            "232 floats (928 bytes) of `e` that nothing wrote",
            "elements 768 to 999",
            "the grid is rounded down: 768 threads for 1000 elements",
        )

    def test_grid_too_small(self):
        self.expect(
            "unwritten-output",
            """
            float *d;
            cudaMalloc(&d, bytes);
            fill<<<BUG(1, 4), 256>>>(d, n);
            cudaMemcpy(h, d, bytes, cudaMemcpyDeviceToHost); // here
            cudaFree(d);
            """,
            "the grid is too small: 256 threads for 1000 elements",
            "gives the 4 blocks",
        )

    def test_padding_of_structs_and_rows_is_no_fault(self):
        self.expect_clean(
            """
            Pair *d, pairs[8];
            char *rows, copy[4096];
            size_t pitch;
            cudaMalloc(&d, sizeof pairs);
            set<<<1, 8>>>(d);
            cudaMemcpy(pairs, d, sizeof pairs, cudaMemcpyDeviceToHost);
            cudaMallocPitch(&rows, &pitch, 100, 4);
            cudaMemset2D(rows, pitch, 0, 100, 4);
            cudaMemcpy(copy, rows, 4 * pitch, cudaMemcpyDeviceToHost);
            cudaDeviceReset();
            """,
            before="""
            struct Pair { char tag; double value; };
            __global__ void set(Pair *p) { p[threadIdx.x].tag = 1; p[threadIdx.x].value = 2; }
            """,
        )


class Ordering(Expectations, Case):
    def test_download_in_another_stream(self):
        self.expect(
            "stream-race",
            """
            float *d;
            cudaStream_t compute, download;
            cudaEvent_t done;
            cudaStreamCreate(&download); cudaStreamCreate(&compute);
            cudaEventCreate(&done);
            cudaMalloc(&d, bytes);
            fill<<<4, 256, 0, compute>>>(d, n);
            cudaEventRecord(done, compute);
            BUG(, cudaStreamWaitEvent(download, done));
            cudaMemcpyAsync(h, d, bytes, cudaMemcpyDeviceToHost, download); // here
            cudaFree(d);
            """,
            "cudaMemcpyAsync reads `d` while kernel `fill` in another stream may still be writing it",
            "`d` in stream `download`",
            "the same bytes in stream `compute`",
        )

    def test_streams_on_their_own_parts_do_not_race(self):
        self.expect_clean(
            """
            float *d, *pinned;
            cudaStream_t s[40];
            cudaMalloc(&d, bytes);
            cudaMallocHost(&pinned, bytes);
            for (int i = 0; i < 40; i++) {
                cudaStreamCreate(&s[i]);
                fill<<<1, 32, 0, s[i]>>>(d + 25 * i, 25);
                cudaMemcpyAsync(pinned + 25 * i, d + 25 * i, 100, cudaMemcpyDeviceToHost, s[i]);
            }
            for (int i = 0; i < 40; i++) {
                cudaStreamSynchronize(s[i]);
                if (pinned[25 * i + 24] != 24) return 1;
            }
            cudaDeviceReset();
            """
        )

    def test_free_in_another_stream(self):
        self.expect(
            "use-after-free",
            """
            float *d;
            cudaStream_t a, b;
            cudaStreamCreate(&a);
            cudaStreamCreate(&b);
            cudaMallocAsync(&d, bytes, a);
            cudaMemsetAsync(d, 0, bytes, a); // here
            cudaFreeAsync(d, BUG(b, a));
            """,
            "cudaFreeAsync in another stream does not wait for it",
        )

    def test_managed_read_before_the_wait(self):
        self.expect(
            "missing-sync",
            """
            float *m;
            cudaMallocManaged(&m, bytes);
            fill<<<4, 256>>>(m, n);
            BUG(, cudaDeviceSynchronize());
            printf("%g", m[7]); // here
            cudaFree(m);
            """,
            "host code reads `m` while kernel `fill` may still be writing it",
            "reads element 7",
        )

    def test_managed_memory_behind_a_stored_pointer(self):
        self.expect(
            "missing-sync",
            """
            Series *s;
            cudaMallocManaged(&s, sizeof *s);
            cudaMallocManaged(&s->values, bytes);
            number<<<1, 32>>>(s);
            BUG(, cudaDeviceSynchronize());
            printf("%g", s->values[7]); // here
            cudaFree(s->values);
            cudaFree(s);
            """,
            "while kernel `number` may still be writing it",
            before="""
            struct Series { float *values; };
            __global__ void number(Series *s) { s->values[threadIdx.x] = threadIdx.x; }
            """,
        )

    def test_registered_buffer_refilled_during_an_upload(self):
        self.expect(
            "missing-sync",
            """
            volatile char *host = (char *)aligned_alloc(4096, 8192), *d;
            cudaHostRegister((void *)host, 8192, 0);
            cudaMalloc(&d, 8192);
            cudaMemcpyAsync((void *)d, (void *)host, 8192, cudaMemcpyHostToDevice);
            char first = host[0];
            BUG(, cudaStreamSynchronize(0));
            host[1] = first; // here
            cudaHostUnregister((void *)host);
            cudaFree((void *)d);
            """,
            "while cudaMemcpyAsync may still be reading it",
        )

    def test_host_may_use_bytes_that_the_kernel_does_not(self):
        self.expect_clean(
            """
            float *m;
            cudaMallocManaged(&m, bytes);
            fill<<<1, 256>>>(m, 100);
            m[100] = 1;
            cudaDeviceSynchronize();
            cudaFree(m);
            """
        )

    def test_host_may_poll_a_flag(self):
        self.expect_clean(
            """
            volatile int *box;
            cudaMallocHost(&box, 8);
            box[0] = box[1] = 0;
            post<<<1, 1>>>(box);
            while (!box[0]) {}
            return box[1] != 42;
            """,
            before="__global__ void post(volatile int *box) { box[1] = 42; __threadfence_system(); box[0] = 1; }\n",
        )

    def test_host_may_raise_a_flag_that_is_read_again_after_the_wait(self):
        self.expect_clean(
            """
            int *box;
            cudaMallocHost(&box, 16);
            box[0] = box[2] = 0;
            cudaStream_t first, second;
            cudaStreamCreate(&first), cudaStreamCreate(&second);
            wait_a_while<<<1, 1, 0, first>>>(box, box + 1);
            wait_a_while<<<1, 1, 0, second>>>(box + 2, box + 3);
            box[2] = 1;
            cudaStreamSynchronize(second);
            box[0] = 1;
            cudaStreamSynchronize(first);
            cudaStreamDestroy(first), cudaStreamDestroy(second);
            cudaFreeHost(box);
            """,
            before="__global__ void wait_a_while(volatile int *flag, int *gave_up) {\n"
            "    for (int i = 0; i < 1000 && !*flag; i++) {}\n"
            "    *gave_up = !*flag;\n"
            "}\n",
        )

    def test_files_can_be_read_into_watched_memory(self):
        self.expect_clean(
            """
            char *m;
            cudaMallocManaged(&m, 1 << 20);
            size_t got = fread(m, 1, 1 << 20, fopen("/dev/zero", "r"));
            cudaFree(m);
            return got != 1 << 20;
            """
        )

    def test_exit_with_output_pending(self):
        self.expect(
            "missing-sync",
            """
            hello<<<1, 1>>>(); // here
            BUG(, cudaDeviceSynchronize());
            """,
            "the program ends without waiting for kernel `hello`",
            before='__global__ void hello() { printf("hello\\n"); }\n',
        )


class WithoutManagedMemory:
    """A GPU's managed memory is not watched, and is no thing to try on a card that others share."""

    def run_source(self, source, *options, **keywords):
        if "Managed" in source or "__managed__" in source:
            self.skipTest("it uses managed memory")
        return super().run_source(source, *options, **keywords)


class ResultsOnGpu(WithoutManagedMemory, Results):
    device = "gpu"

    def test_one_field_is_never_written(self):
        self.skipTest("nvcc's PTX has no types, so a field looks like padding")


class OrderingOnGpu(WithoutManagedMemory, Ordering):
    device = "gpu"
