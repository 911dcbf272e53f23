"""A guarded launch proves the next, until anything that decides its accesses has changed."""

from harness import GPU_EMULATED, SharedFolderCase, line_of

PROGRAM = r"""
#include <cstdio>
#include <cublas_v2.h>
#include <cuda_pipeline.h>
#include <curand.h>
#include <string>
#include <vector>
enum { N = 256, BYTES = N * sizeof(int) };
__constant__ int fixed[N];
__global__ void scatter(const int *place, const float *in, float *out, int shift, float scale) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = in[i];
    if (value > 100) value = value * 0.5f + 50;
    float scaled = scale / value; // divides
    out[place[i] + shift] += scaled; // scatters
}
__global__ void by_symbol(float *out) { out[fixed[threadIdx.x]] = threadIdx.x; } // by symbol
__global__ void staged(const int *place, float *out) {
    __shared__ int tile[N];
    tile[threadIdx.x] = place[threadIdx.x];
    __syncthreads();
    int own[2] = {tile[N - 1 - threadIdx.x], tile[N - 1 - threadIdx.x]};
    out[__shfl_xor_sync(~0u, own[blockIdx.y], 1)] = threadIdx.x; // staged
}
__global__ void chosen(const int *place, const int *flags, float *out) {
    int extra = 0;
    for (int k = flags[threadIdx.x]; k > N; k /= 2) extra++;
    out[place[threadIdx.x] + extra] = threadIdx.x; // chosen
}
__global__ void agree(const int *place, const float *in, float *out) {
    out[place[threadIdx.x] / 2] = in[threadIdx.x]; // agrees
}
__global__ void agree_in_block(const int *place, const float *in, float *out) {
    __shared__ float tile[N];
    tile[place[threadIdx.x] / 2] = in[threadIdx.x]; // in a block
    __syncthreads();
    out[threadIdx.x] = tile[threadIdx.x / 2];
}
template <int WAY> __global__ void halo(const int *keep, const float *in, float *out) {
    __shared__ int tile[N + 1], moved[N];
    int t = threadIdx.x, wanted = keep[t] != 0, value = 0; // only the last thread's is 0
    tile[t] = in[t];
    __syncthreads();
    moved[t] = tile[t + 1]; // halo
    int next = moved[t];
    if (WAY == 0 && wanted) value = next;
    if (WAY == 1)
        asm("{.reg .pred p; setp.ne.s32 p, %2, 0; selp.b32 %0, %1, 0, p;}" : "=r"(value) : "r"(next), "r"(wanted));
    if (WAY == 2) value = next * wanted;
    int own[2] = {0, 0};
    if (WAY == 3) own[t % 2] = next, value = own[(t + 1 - wanted) % 2];
    out[t] = value + 1;
}
__global__ void copied(const int *place, const int *keep, const float *in, float *out) {
    __shared__ float tile[N];
    __pipeline_memcpy_async(tile + threadIdx.x, in + threadIdx.x, 4);
    if (keep[0]) __pipeline_commit();
    if (keep[1]) __pipeline_wait_prior(0);
    out[place[threadIdx.x]] = tile[threadIdx.x];
}
__global__ void drift(int *place, float *out) { out[place[threadIdx.x]++] = 1; } // drifts
__global__ void ticket(int *next, float *out) { out[atomicAdd(next, 1)] = 1; } // by ticket
__global__ void set(int *word, int value) { *word = value; }
__global__ void set_at(int *words, const int *at, int value) { words[*at] = value; }
__global__ void set_through(int **words, int value) { atomicExch(*words, value); }
__global__ void add_to(int *word, int value) { atomicAdd(word, value); }
#ifdef CHILDREN
__global__ void parent(int *word, int value) { set<<<1, 1>>>(word, value); }
#endif
template <class T> T *upload(std::vector<T> host) {
    T *device;
    cudaMalloc(&device, host.size() * sizeof(T));
    cudaMemcpy(device, host.data(), host.size() * sizeof(T), cudaMemcpyHostToDevice);
    return device;
}
int main(int, char **argv) {
    std::string how = argv[1];
    std::vector<int> order(N);
    for (int i = 0; i < N; i++) order[i] = i * 7 % N;
    int *place = upload(order), *flags = upload(order), *beyond = upload<int>({N}), **holder = upload<int *>({place});
    float *in = upload(std::vector<float>(N, 1)), *out = upload(std::vector<float>(N, 0)), *fresh;
    std::vector<int> ones(N, 1);
    ones.back() = 0;
    int *keep = upload(ones), shift = 0, wrong = N, blocks = 2;
    cudaMalloc(&fresh, BYTES);
    cudaMemcpyToSymbol(fixed, order.data(), BYTES);
    if (how == "managed") cudaMallocManaged(&place, BYTES), cudaMemcpy(place, flags, BYTES, cudaMemcpyDefault);
    cudaStream_t stream;
    if (how == "graph" || how == "stream") cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    for (int round = 0; round < 4; round++) {
        if (how == "symbol") by_symbol<<<1, N>>>(out);
        else if (how == "staged") staged<<<1, N>>>(place, out);
        else if (how == "chosen") chosen<<<1, N>>>(place, flags, out);
        else if (how == "agree") agree<<<1, N>>>(place, in, out);
        else if (how == "block") agree_in_block<<<1, N>>>(place, in, out);
        else if (how == "halo" || how == "branch") halo<0><<<1, N>>>(keep, in, out);
        else if (how == "select") halo<1><<<1, N>>>(keep, in, out);
        else if (how == "product") halo<2><<<1, N>>>(keep, in, out);
        else if (how == "local" || how == "index") halo<3><<<1, N>>>(keep, in, out);
        else if (how == "copied" || how == "commit" || how == "wait") copied<<<1, N>>>(place, keep, in, out);
        else if (how == "drift") drift<<<1, 1>>>(place + 219, out);
        else if (how == "ticket") ticket<<<1, N / 3>>>(place, out);
        else scatter<<<blocks, N / 2>>>(place, in, out, shift, round + 1);
        if (how == "stream" && round == 3) cudaMemsetAsync(out + 9, 0, 4, stream); // other stream
        cudaDeviceSynchronize();
        if (how == "same" || how == "halo" || how == "local") set<<<1, 1>>>((int *)in, 0x3f800000);
        if (round != 2) continue;
        float zero = 0;
        if (how == "copy" || how == "staged") cudaMemcpy(place + 5, &wrong, 4, cudaMemcpyHostToDevice);
        if (how == "device") cudaMemcpyAsync(place + 5, beyond, 4, cudaMemcpyDeviceToDevice);
        if (how == "rows") cudaMemcpy2D(place + 5, 8, beyond, 4, 4, 1, cudaMemcpyDeviceToDevice);
        if (how == "set") cudaMemset(place + 1, 0, 4);
        if (how == "kernel") set<<<1, 1>>>(place + 5, N);
        if (how == "guarded") set_at<<<1, 1>>>(place, flags, N);
        if (how == "pointer") set_through<<<1, 1>>>(holder, N);
        if (how == "atomic") add_to<<<1, 1>>>(place + 5, N);
#ifdef CHILDREN
        if (how == "child") parent<<<1, 1>>>(place + 5, N);
#endif
        if (how == "set rows") cudaMemset2D(place + 5, 8, 1, 4, 1);
        if (how == "random") {
            curandGenerator_t generator;
            curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
            curandGenerateUniform(generator, (float *)place + 4, 2); // as an index, any such float is huge
        }
        if (how == "managed") place[5] = N;
        if (how == "symbol") cudaMemcpyToSymbol(fixed, &wrong, 4);
        if (how == "chosen") set<<<1, 1>>>(flags + 5, 1 << 10);
        if (how == "agree" || how == "block" || how == "infinite") cudaMemcpy(in + 5, &zero, 4, cudaMemcpyHostToDevice);
        if (how == "branch" || how == "select" || how == "product" || how == "index") set<<<1, 1>>>(keep + N - 1, 1);
        if (how == "commit" || how == "wait") set<<<1, 1>>>(keep + (how == "wait"), 0);
        if (how == "argument") shift = 1;
        if (how == "grid") blocks = 3;
        if (how == "freed") cudaFree(out);
        if (how == "smaller") cudaFree(out), out = upload(std::vector<float>(N - 1, 0));
        if (how == "unwritten") cudaMemcpy(in + 5, fresh, 4, cudaMemcpyDeviceToDevice);
        if (how == "library") {
            cublasHandle_t blas;
            cublasCreate(&blas);
            cublasScopy(blas, 1, (float *)beyond, 1, (float *)place, 1);
        }
        if (how == "graph") {
            cudaGraph_t graph;
            cudaGraphExec_t ready;
            cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
            cudaMemcpyAsync(place, beyond, 4, cudaMemcpyDeviceToDevice, stream);
            cudaStreamEndCapture(stream, &graph);
            cudaGraphInstantiate(&ready, graph, 0);
            cudaGraphLaunch(ready, stream);
            cudaStreamSynchronize(stream);
        }
    }
    float sum = 0;
    if (how != "freed") cudaMemcpy(&sum, out + 7, 4, cudaMemcpyDeviceToHost);
    printf("%g\n", sum);
    cudaDeviceReset();
}
"""


class Precedents(SharedFolderCase):
    settings = {"HEDDLE_PRECEDENTS": "1", "HEDDLE_HASTY": "1"}

    flags = ("-rdc=true", "-DCHILDREN")
    writes = ("child",)

    def launch(self, how, **more):
        return self.run_source(PROGRAM, "-lcublas", "-lcurand", *self.flags, arguments=[how], env=self.settings | more)

    def expect(self, kind, marker, *ways):
        for how in ways:
            with self.subTest(how):
                self.assertIn((kind, line_of(PROGRAM, marker)), self.launch(how).findings)

    def test_other_values_at_the_same_indices_need_no_guards(self):
        variants = []
        for setting in "01":
            result = self.launch("same", HEDDLE_PRECEDENTS=setting, HEDDLE_HASTY="0", HEDDLE_PRINT_IR="instrument")
            self.assert_prints(result, "10\n")
            variants.append([text for text in result.stderr.split("; after instrument\n") if "kernel scatter" in text])
        self.assertEqual(len(variants[1]), len(variants[0]) + 1)
        self.assertIn("ld.guarded", variants[0][-1])
        self.assertNotIn("ld.guarded", variants[1][-1])

    def test_each_kind_of_write_to_the_indices_is_noticed(self):
        ways = ("copy", "device", "rows", "kernel", "guarded", "pointer", "managed", "library", "graph")
        self.expect("out-of-bounds", "// scatters", *ways, "atomic", "set rows", "random", *self.writes)
        self.expect("data-race", "// scatters", "set")
        self.expect("out-of-bounds", "// by symbol", "symbol")

    def test_the_launch_and_its_buffers_must_be_the_same(self):
        self.expect("out-of-bounds", "// scatters", "argument", "smaller")
        self.expect("out-of-bounds", "float value = in[i]", "grid")
        self.expect("use-after-free", "// scatters", "freed")
        self.expect("uninitialized-read", "float value = in[i]", "unwritten")

    def test_indices_are_followed_through_memory_shuffles_and_branches(self):
        self.expect("out-of-bounds", "// staged", "staged")
        self.expect("data-race", "// chosen", "chosen")

    def test_a_kernel_that_changes_its_own_indices_keeps_its_guards(self):
        self.expect("out-of-bounds", "// drifts", "drift")
        self.expect("out-of-bounds", "// by ticket", "ticket")

    def test_stores_that_were_equal_may_differ_later(self):
        self.expect("data-race", "// agrees", "agree")
        self.expect("data-race", "// in a block", "block")

    def test_values_are_still_watched_and_the_retry_starts_afresh(self):
        result = self.launch("infinite")
        self.assertEqual([line for _, line in result.findings], [line_of(PROGRAM, "// divides")])
        self.assertEqual(result.stdout, "10\n")

    def test_other_streams_still_see_its_footprint(self):
        self.expect("stream-race", "// other stream", "stream")


class IgnoredBytes(SharedFolderCase):
    """Only the CPU keeps a launch that loaded unwritten shared memory."""

    def launch(self, how, **more):
        settings = Precedents.settings | more
        return self.run_source(PROGRAM, "-lcublas", "-lcurand", *Precedents.flags, arguments=[how], env=settings)

    def test_they_need_no_guards_the_next_time(self):
        result = self.launch("halo", HEDDLE_PRINT_PROOFS="1")
        self.assert_prints(result, "2\n")
        self.assertEqual(result.stderr.count("proof of halo<0>: written bytes of tile"), 1, result.stderr)

    def test_nor_a_trace_if_they_pass_through_a_local_array(self):
        result = self.launch("local", HEDDLE_PRINT_PROOFS="1")
        self.assert_prints(result, "2\n")
        self.assertEqual(result.stderr.count("proof of halo<3>: written bytes of tile"), 1, result.stderr)

    def test_other_data_may_make_them_count(self):
        for how in ("branch", "select", "product", "index"):
            with self.subTest(how):
                self.assertEqual(self.launch(how).findings, [("uninitialized-read", line_of(PROGRAM, "// halo"))])


class AsynchronousCopies(SharedFolderCase):
    def test_whatever_decides_a_commit_or_a_wait_must_not_change(self):
        for how, kinds in ("copied", []), ("commit", ["data-race"]), ("wait", ["data-race"]):
            with self.subTest(how):
                result = self.run_source(PROGRAM, "-lcublas", "-lcurand", arguments=[how], env=Precedents.settings)
                self.assertEqual([kind for kind, _ in result.findings], kinds)


class GpuPrecedents(Precedents):
    settings = Precedents.settings | GPU_EMULATED
    flags = writes = ()
