"""How the CPU back end runs what is hard for vector code. The answers follow from the CUDA programming guide."""

from harness import SharedFolderCase, line_of

PROGRAM = r"""
#include <cstdio>
#include <cstring>
__global__ void lock_in_one_warp(int *v) {
    while (atomicCAS(&v[1], 0, 1) != 0) {}
    __threadfence();
    v[0] += threadIdx.x;
    __threadfence();
    atomicExch(&v[1], 0);
}
__global__ void wait_for_a_later_block(int *v) {
    if (threadIdx.x == 0) {
        while (atomicAdd(&v[1], 0) != (int)(gridDim.x - 1 - blockIdx.x)) {}
        v[0] = v[0] * 2 % 1000 + blockIdx.x % 3;
        __threadfence();
        atomicAdd(&v[1], 1);
    }
    __syncthreads();
}
__global__ void poll_for_the_block(int *v) {
    __shared__ int arrived;
    if (threadIdx.x == 0) atomicAdd(&v[1], 1);
    do {
        __syncthreads();
        if (threadIdx.x == 0) arrived = atomicAdd(&v[1], 0);
        __syncthreads();
    } while (arrived < (int)gridDim.x);
    atomicAdd(&v[0], 1);
}
__global__ void shuffle_across_branches(int *v) {
    int got;
    if (threadIdx.x % 2) got = __shfl_xor_sync(~0u, 100, 1);
    else got = 2 * __shfl_xor_sync(~0u, 7, 1);
    atomicAdd(&v[0], got);
}
__global__ void named_barriers(int *v) {
    __shared__ int box[32];
    if (threadIdx.x < 32) {
        box[threadIdx.x] = threadIdx.x;
        asm volatile("bar.arrive 1, 64;" ::: "memory");
    } else if (threadIdx.x < 64) {
        asm volatile("bar.sync 1, 64;" ::: "memory");
        atomicAdd(&v[0], box[63 - threadIdx.x]);
    }
}
__global__ void return_from_a_scope(int *v, int n) {
    {
        int i = threadIdx.x;
        if (i >= n) { v[2 + i] = i; return; }
    }
    int others = __popc(__ballot_sync(~0u, 1));
    if (threadIdx.x == 0) v[0] = others;
}
__global__ void return_late_in_a_loop(int *v, int n) {
    for (int turn = 0; turn < n; turn++) {
        atomicAdd(&v[0], __popc(__ballot_sync(~0u, 1)));
        if (threadIdx.x / 8 == turn) {
            if (threadIdx.x % 2) v[2 + threadIdx.x] = turn;
            return;
        }
    }
    v[1] = n;
}
__global__ void meet_by_mask(int *v, int n) {
    unsigned odd = 0xaaaaaaaa, got = 0;
    for (int turn = 0; turn < n; turn++) {
        if (threadIdx.x % 4 == 1) got += __ballot_sync(odd, 0);
        else if (threadIdx.x % 4 == 3) got += __ballot_sync(odd, 0);
        got += __popc(__ballot_sync(~0u, 1));
    }
    atomicAdd(&v[0], got);
}
__global__ void idle_lane_wraps(int *v) {
    size_t before = threadIdx.x - 1;
    if (before < 40) v[2 + before] = 1;
    __syncthreads();
    if (threadIdx.x == 0) for (int i = 0; i < 62; i++) v[0] += v[2 + i];
}
__global__ void stored_shared_pointer(int *v, int n) {
    __shared__ int tile[32];
    int *cells[4];
    tile[threadIdx.x] = 1;
    for (int i = 0; i < n; i++) cells[i] = tile + threadIdx.x;
    *cells[n - 1] = 7;
    atomicAdd(&v[0], tile[threadIdx.x] + *cells[n - 2]);
}
__global__ void vectors_move_whole(int *v) {
    int *cell = v + 4 + threadIdx.x % 2 * 4;
    for (int turn = 0, a, b, c, d; turn < 20000; turn++) {
        if (blockIdx.x % 2)
            asm volatile("st.volatile.global.v4.s32 [%0], {%1, %1, %1, %1};" ::"l"(cell), "r"(turn));
        asm volatile("ld.volatile.global.v4.s32 {%0, %1, %2, %3}, [%4];"
                     : "=r"(a), "=r"(b), "=r"(c), "=r"(d) : "l"(cell));
        if (a != b || b != c || c != d) atomicAdd(&v[0], 1);
    }
}
__global__ void misaligned(int *v) { *(int *)((char *)v + 2) = 1; }
__global__ void wild_shared(int *v, int at) {
    __shared__ int tile[4];
    tile[at] = 1;
    v[0] = tile[0];
}
__device__ int depth(int n, int *v) { return n ? depth(n - 1, v) + 1 : *v; }
__global__ void recurse(int *v, int n) { v[0] = depth(n, v + 1); }
__global__ void lacking() { asm volatile("wgmma.fence.sync.aligned;"); }

int main(int, char **argv) {
    int *v, result = -1;
    cudaMalloc(&v, 256);
    cudaMemset(v, 0, 256);
#define CASE(kernel, blocks, threads, ...) if (!strcmp(argv[1], #kernel)) kernel<<<blocks, threads>>>(__VA_ARGS__)
    CASE(lock_in_one_warp, 3, 40, v);
    CASE(wait_for_a_later_block, 50, 64, v);
    CASE(poll_for_the_block, 20, 64, v);
    CASE(shuffle_across_branches, 1, 32, v);
    CASE(named_barriers, 1, 96, v);
    CASE(return_from_a_scope, 1, 32, v, 20);
    CASE(return_late_in_a_loop, 1, 32, v, 3);
    CASE(meet_by_mask, 1, 32, v, 2);
    CASE(idle_lane_wraps, 1, 64, v);
    CASE(stored_shared_pointer, 1, 32, v, 3);
    CASE(vectors_move_whole, 64, 32, v);
    CASE(misaligned, 1, 1, v);
    CASE(wild_shared, 1, 1, v, 1 << 29);
    CASE(recurse, 1, 1, v, atoi(argv[2]));
    CASE(lacking, 1, 1);
    cudaError_t status = cudaMemcpy(&result, v, 4, cudaMemcpyDeviceToHost);
    printf("%d %s\n", result, cudaGetErrorName(status));
    cudaFree(v);
}
"""


def in_reverse_order(blocks):
    value = 0
    for block in reversed(range(blocks)):
        value = value * 2 % 1000 + block % 3
    return value


class Execution(SharedFolderCase):
    def run_case(self, *arguments, check="none", threads="2", plain="0"):
        if not (self.folder / "execution.cu").exists():
            self.write("execution.cu", PROGRAM)
        options = ["--check", check, "--threads", threads]
        return self.run_file("execution.cu", *options, arguments=arguments, env={"HEDDLE_PLAIN": plain})

    def test_answers_in_every_mode(self):
        answers = {
            ("lock_in_one_warp",): 3 * sum(range(40)),
            ("wait_for_a_later_block",): in_reverse_order(50),
            ("poll_for_the_block",): 20 * 64,
            ("shuffle_across_branches",): 16 * 7 + 16 * 200,
            ("named_barriers",): sum(range(32)),
            ("return_from_a_scope",): 20,
            ("return_late_in_a_loop",): 32 * 32 + 24 * 24 + 16 * 16,
            ("meet_by_mask",): 32 * 2 * 32,
            ("idle_lane_wraps",): 40,
            ("stored_shared_pointer",): 32 * 14,
            ("recurse", "30"): 30,
        }
        for arguments, answer in answers.items():
            for check, threads, plain in (("none", "1", "0"), ("none", "4", "1"), ("all", "4", "0")):
                with self.subTest(arguments, check=check, threads=threads, plain=plain):
                    result = self.run_case(*arguments, check=check, threads=threads, plain=plain)
                    self.assert_prints(result, f"{answer} cudaSuccess\n")
                    self.assertEqual(result.findings, [])

    def test_a_volatile_vector_is_never_seen_half_written(self):
        for plain in "01":
            self.assert_prints(self.run_case("vectors_move_whole", threads="4", plain=plain), "0 cudaSuccess\n")

    def test_unchecked_faults_give_a_gpus_errors(self):
        self.assert_prints(self.run_case("misaligned"), "-1 cudaErrorMisalignedAddress\n")
        self.assert_prints(self.run_case("wild_shared"), "-1 cudaErrorIllegalAddress\n")
        self.assert_prints(self.run_case("recurse", "100000"), "-1 cudaErrorIllegalAddress\n")

    def test_an_instruction_that_heddle_lacks_is_named_with_its_line(self):
        result = self.run_case("lacking")
        self.assert_status(result, 125)
        self.assertIn(f"execution.cu:{line_of(PROGRAM, 'wgmma')}: ", result.stderr)
        self.assertIn("`wgmma.fence.sync.aligned`", result.stderr)
