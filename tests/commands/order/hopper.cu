// Each function is run as two kernels: NAME_faulty lacks a wait or a fence that the PTX ISA asks for, and NAME_fixed has it.
#include <cooperative_groups.h>
#include <cuda.h>
#include <stdint.h>

#define PTX(text, ...) asm volatile(text : : __VA_ARGS__ : "memory")
#define PAIR(name)                                                                                                     \
    __device__ void name(bool fixed, int *v);                                                                          \
    __global__ void name##_faulty(int *v) { name(false, v); }                                                          \
    __global__ void name##_fixed(int *v) { name(true, v); }                                                            \
    __device__ void name(bool fixed, int *v)
#define WAIT(groups) PTX("wgmma.wait_group.sync.aligned " #groups ";")
#define FENCE PTX("wgmma.fence.sync.aligned;")
#define COMMIT PTX("wgmma.commit_group.sync.aligned;")

__device__ unsigned sh(const void *p) { return (unsigned)__cvta_generic_to_shared(p); }

__device__ uint64_t zeroes() {
    __shared__ alignas(128) unsigned tile[128];
    tile[threadIdx.x] = 0;
    PTX("fence.proxy.async;");
    __syncthreads();
    return sh(tile) >> 4 | 8ull << 16 | 16ull << 32;
}

__device__ void product(float *d, unsigned a, uint64_t b) {
    asm volatile("wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, {%4, %4, %4, %4}, %5, 1, 1, 1, 0;"
                 : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3]) : "r"(a), "l"(b));
}

PAIR(older_sum) {
    uint64_t b = zeroes();
    float older[4] = {}, newer[4] = {};
    FENCE; product(older, 0, b); COMMIT; product(newer, 0, b); COMMIT; WAIT(1);
    v[threadIdx.x] = fixed ? older[1] : newer[1];
    WAIT(0);
}

PAIR(older_sum_in_array) {
    uint64_t b = zeroes();
    float d[2][4] = {};
    FENCE;
    for (int i = 0; i < 2; i++) { product(d[i], 0, b); COMMIT; }
    for (int i = 0; i < 4; i++) asm volatile("" : "+f"(d[1][i]) : : "memory");
    WAIT(1);
    for (int i = 0; i < 4; i++) v[threadIdx.x] += d[!fixed][i];
    WAIT(0);
}

// Once its loop is unrolled, each turn has an A of its own.
PAIR(uncommitted) {
    uint64_t b = zeroes();
    float d[4] = {};
#pragma unroll
    for (int i = 0; i < 2; i++) { unsigned a = i * threadIdx.x; FENCE; product(d, a, b); }
    if (fixed) COMMIT;
    WAIT(0);
    v[threadIdx.x] = d[0];
}

PAIR(factor) {
    uint64_t b = zeroes();
    float d[4] = {};
    for (int i = 0; i < v[200] + 2; i++) { unsigned a = v[i]; FENCE; product(d, a, b); COMMIT; if (fixed) WAIT(0); }
    WAIT(0);
}

PAIR(factor_in_array) {
    uint64_t b = zeroes();
    float d[4] = {};
    unsigned a[2];
    for (int i = 0; i < 4; i++) {
        a[i % 2] = i;
        FENCE; product(d, a[i % 2], b); COMMIT;
        asm volatile("" : "+r"(a[i % 2]) : : "memory");
        if (fixed) WAIT(1); else WAIT(2);
    }
    WAIT(0);
}

PAIR(first_product) {
    uint64_t b = zeroes();
    float d[4] = {};
    if (fixed) FENCE;
    product(d, 0, b); COMMIT; WAIT(0);
}

struct alignas(128) Box { int words[4]; uint64_t full; };

__device__ Box *new_box() {
    __shared__ Box box;
    if (!threadIdx.x) PTX("mbarrier.init.shared.b64 [%0], 1;", "r"(sh(&box.full)));
    __syncthreads();
    return &box;
}

#define FETCH(box, from)                                                                                               \
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 16;"                                                            \
        "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], 16, [%2];",                     \
        "r"(sh(box)), "l"(from), "r"(sh(&box->full)))
#define AWAIT(box, how) PTX("{ .reg .pred p; Again: mbarrier.try_wait.parity" how ".shared.b64 p, [%0], 0; @!p bra Again; }", "r"(sh(&box->full)))

__device__ void raise(int *flag) { __threadfence(), atomicExch(flag, 1); }
__device__ void poll(int *flag) { while (!atomicAdd(flag, 0)) {} __threadfence(); }

PAIR(source_changed) {
    Box *box = new_box();
    FETCH(box, v);
    if (fixed) AWAIT(box, "");
    v[1] = 5;
    AWAIT(box, "");
}

PAIR(target_handed_on) {
    Box *box = new_box();
    if (blockIdx.x) { poll(v + 64), v[8] = v[1]; return; }
    for (int &word : box->words) word = 7;
    PTX("fence.proxy.async; cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16; cp.async.bulk.commit_group;", "l"(v), "r"(sh(box)));
    if (fixed) PTX("cp.async.bulk.wait_group 0;"); else PTX("cp.async.bulk.wait_group.read 0;");
    raise(v + 64);
}

PAIR(stored_then_copied) {
    Box *box = new_box();
    v[1] = 5;
    if (fixed) PTX("fence.proxy.async.global;"); else PTX("fence.proxy.async.shared::cta;");
    FETCH(box, v); AWAIT(box, "");
}

// Block 0 fences before its flag, and block 2 leaves that to its reader.
PAIR(stored_elsewhere) {
    Box *box = new_box();
    int *own = v + blockIdx.x / 2 * 32;
    if (blockIdx.x % 2) poll(own + 16); else own[1] = 5;
    if (blockIdx.x == 0 || (fixed && blockIdx.x == 3)) PTX("fence.proxy.async;");
    if (blockIdx.x % 2) { FETCH(box, own); AWAIT(box, ""); } else raise(own + 16);
}

__device__ CUtensorMap map;

PAIR(map_changed) {
    Box *box = new_box();
    PTX("tensormap.replace.tile.global_address.global.b1024.b64 [%0], %1; fence.proxy.tensormap::generic.release.gpu;", "l"(&map), "l"(v));
    if (fixed) PTX("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;", "l"(&map));
    PTX("mbarrier.arrive.expect_tx.shared.b64 _, [%2], 16;"
        "cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1, {0}], [%2];",
        "r"(sh(box)), "l"(&map), "r"(sh(&box->full)));
    AWAIT(box, "");
}

PAIR(relaxed_in_block) {
    Box *box = new_box();
    if (threadIdx.x) { AWAIT(box, ""); *v = box->words[0]; return; }
    box->words[0] = 1;
    if (fixed) __threadfence_block();
    PTX("mbarrier.arrive.relaxed.cta.shared.b64 _, [%0];", "r"(sh(&box->full)));
}

PAIR(relaxed_in_cluster) {
    __shared__ int own;
    own = 1;
    if (fixed) PTX("fence.acq_rel.cluster;");
    PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
    v[blockIdx.x] = *cooperative_groups::this_cluster().map_shared_rank(&own, blockIdx.x ^ 1);
    PTX("barrier.cluster.arrive.relaxed; barrier.cluster.wait;");
}

// The last three are faults only under --strict.
PAIR(loaded) {
    Box *box = new_box();
    box->words[0] = 1;
    PTX("fence.proxy.async;");
    v[8] = box->words[0];
    if (fixed) PTX("fence.proxy.async;");
    FETCH(box, v); AWAIT(box, "");
}

PAIR(copied) {
    Box *box = new_box();
    PTX("cp.async.ca.shared.global [%0], [%1], 16; fence.proxy.async; cp.async.wait_all;", "r"(sh(box)), "l"(v));
    if (fixed) PTX("fence.proxy.async;");
    PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], 16; cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", "l"(v + 8), "r"(sh(box)));
}

PAIR(narrow_wait) {
    auto cluster = cooperative_groups::this_cluster();
    Box *box = new_box();
    cluster.sync();
    if (blockIdx.x) {
        cluster.map_shared_rank(box, 0)->words[0] = 1;
        PTX("{ .reg .b32 r; mapa.shared::cluster.u32 r, %0, 0; mbarrier.arrive.release.cluster.shared::cluster.b64 _, [r]; }", "r"(sh(&box->full)));
    } else {
        if (fixed) AWAIT(box, ".acquire.cluster"); else AWAIT(box, "");
        *v = box->words[0];
    }
    cluster.sync();
}

int *v;

void run(void (*faulty)(int *), void (*fixed)(int *), unsigned blocks, unsigned threads, unsigned together = 1) {
    cudaLaunchAttribute cluster = {cudaLaunchAttributeClusterDimension};
    cluster.val.clusterDim = {together, 1, 1};
    cudaLaunchConfig_t config = {blocks, threads, 0, 0, &cluster, 1};
    for (auto kernel : {fixed, faulty}) cudaMemset(v, 0, 1024), cudaLaunchKernelEx(&config, kernel, v);
}
#define RUN(name, ...) run(name##_faulty, name##_fixed, __VA_ARGS__)

int main(int argc, char **) {
    cudaMalloc(&v, 1024);
    CUtensorMap first;
    cuuint64_t extent = 4;
    cuuint32_t box = 4, step = 1;
    cuTensorMapEncodeTiled(&first, CU_TENSOR_MAP_DATA_TYPE_INT32, 1, v, &extent, &extent, &box, &step, {}, {}, {}, {});
    cudaMemcpyToSymbol(map, &first, sizeof first);
    if (argc == 1) {
        RUN(older_sum, 1, 128), RUN(older_sum_in_array, 1, 128), RUN(uncommitted, 1, 128);
        RUN(factor, 1, 128), RUN(factor_in_array, 1, 128), RUN(first_product, 1, 128);
        RUN(source_changed, 1, 1), RUN(target_handed_on, 2, 1), RUN(stored_then_copied, 1, 1);
        RUN(stored_elsewhere, 4, 1), RUN(map_changed, 1, 1);
        RUN(relaxed_in_block, 1, 2), RUN(relaxed_in_cluster, 2, 1, 2);
    }
    RUN(loaded, 1, 1), RUN(copied, 1, 1), RUN(narrow_wait, 2, 1, 2);
    cudaDeviceSynchronize();
    return cudaFree(v);
}
