"""--strict: the races that are left out by default. Which programs have one follows from PTX's memory model."""

from kernel_cases import KernelCase, program

EQUAL, GUESS, NO_FENCE = "store the same value", "its first guess", "no fence after it"


class Strict(KernelCase):
    def expect_only_strictly(self, why, *, prints):
        self.assert_clean(self.run_program(), prints)
        result = self.run_program("--strict", "--threads", "1")
        self.assertEqual([kind for kind, _ in result.findings], ["data-race"], result.stderr)
        self.assert_status(result, 66)
        (finding,) = result.report["findings"]
        self.assertIn(self.line("// here"), [finding["line"], *(note["line"] for note in finding["related"])])
        self.assert_says(result, ["only --strict reports this: ", why])
        self.assertEqual(self.run_program("--strict", "--threads", "4").report, result.report)
        self.assert_clean(self.run_program("--strict", "-DFIXED"), prints)

    @program("""
        __global__ void found(int *flag) {
            BUG(*flag = 1, atomicExch(flag, 1));   // here
        }
        MAIN { int *flag = zeros<int>(1); found<<<4, 1>>>(flag); show(flag, 1); }
    """)
    def test_blocks_store_a_constant(self):
        self.expect_only_strictly(EQUAL, prints=1)

    @program("""
        __global__ void limit(int *out, int n) {
            __shared__ int most;
            if (BUG(true, threadIdx.x == 0)) most = n;   // here
            __syncthreads();
            out[id()] = most;
        }
        MAIN { int *out = fresh<int>(64); limit<<<2, 32>>>(out, 7); show(out, 64); }
    """)
    def test_lanes_store_an_argument_in_shared_memory(self):
        self.expect_only_strictly(EQUAL, prints=7)

    @program("""
        __global__ void visit(const int *keys, char *seen) {
            BUG(seen, ((volatile char *)seen))[keys[id()] / 2] = 1;   // here
        }
        MAIN {
            int *keys = ramp<int>(4096);
            char *seen = zeros<char>(2048);
            for (int i = 0; i < 3; i++) visit<<<16, 256>>>(keys, seen);
            show(seen, 2048), cudaFree(keys);
        }
    """)
    def test_scattered_equal_stores(self):
        self.expect_only_strictly(EQUAL, prints=1)

    @program("""
        __global__ void greatest(int *best) {
            if (id() > *BUG(best, (volatile int *)best))   // here
                atomicMax(best, id());
        }
        MAIN { int *best = zeros<int>(1); greatest<<<2, 64>>>(best); show(best, 1); }
    """)
    def test_load_before_a_maximum(self):
        self.expect_only_strictly(GUESS, prints=127)

    @program("""
        __device__ void increment(unsigned *word) {
            unsigned old = BUG(*word, 0), assumed;   // here
            do old = atomicCAS(word, assumed = old, old + 1);
            while (old != assumed);
        }
        __global__ void count(unsigned *out) {
            __shared__ unsigned total;
            if (threadIdx.x == 0) total = 0;
            __syncthreads();
            increment(&total);
            __syncthreads();
            if (threadIdx.x == 0) *out = total;
        }
        MAIN { unsigned *out = fresh<unsigned>(1); count<<<1, 64>>>(out); show(out, 1); }
    """)
    def test_load_before_a_compare_and_swap(self):
        self.expect_only_strictly(GUESS, prints=64)

    @program("""
        __global__ void last_sums(int *parts, unsigned *tickets, int *out) {
            __shared__ bool is_last;
            if (threadIdx.x == 0) {
                parts[blockIdx.x] = 2;
                __threadfence();
                is_last = atomicAdd(tickets, 1) == gridDim.x - 1;
            }
            __syncthreads();
            if (!is_last) return;
            BUG(__threadfence_block(), __threadfence());
            atomicAdd(out, parts[threadIdx.x]);   // here
            if (threadIdx.x == 0) *tickets = 0;
        }
        MAIN {
            int *parts = fresh<int>(40), *out = zeros<int>(1);
            unsigned *tickets = zeros<unsigned>(1);
            last_sums<<<40, 40>>>(parts, tickets, out);
            show(out, 1), cudaFree(parts), cudaFree(tickets);
        }
    """)
    def test_last_block_needs_a_fence_for_the_device(self):
        self.expect_only_strictly(NO_FENCE, prints=80)

    @program("""
        __device__ int ready, message;
        __global__ void receive(int *out) {
            if (blockIdx.x == 0) {
                message = 5;
                asm volatile("st.release.gpu.u32 [%0], 1;" ::"l"(&ready) : "memory");
                return;
            }
            for (int seen = 0; !seen;)
                asm volatile("ld." BUG("relaxed", "acquire") ".gpu.u32 %0, [%1];" : "=r"(seen) : "l"(&ready));
            *out = message;   // here
        }
        MAIN { int *out = fresh<int>(1); receive<<<2, 1>>>(out); show(out, 1); }
    """)
    def test_relaxed_load_acquires_nothing(self):
        self.expect_only_strictly(NO_FENCE, prints=5)

    @program("""
        __device__ int mutex;
        template <bool fences> __device__ void add_locked(int *total) {
            while (atomicCAS(&mutex, 0, 1) != 0) {}
            if (fences) __threadfence();
            *total += 1;   // here
            __threadfence();
            atomicExch(&mutex, 0);
        }
        __global__ void first_is_careless(int *total) {
            blockIdx.x == 0 ? add_locked<BUG(false, true)>(total) : add_locked<true>(total);
        }
        MAIN { int *total = zeros<int>(1); first_is_careless<<<3, 1>>>(total); show(total, 1); }
    """)
    def test_first_owner_of_a_lock_needs_a_fence_too(self):
        self.expect_only_strictly(NO_FENCE, prints=3)

    @program("""
        __device__ int latch;
        __global__ void plain_unlock(int *total) {
            while (atomicExch(&latch, 1)) {}
            __threadfence();
            *total += 1;
            __threadfence();
            *BUG(&latch, (volatile int *)&latch) = 0;   // here
        }
        MAIN { int *total = zeros<int>(1); plain_unlock<<<4, 1>>>(total); show(total, 1); }
    """)
    def test_plain_store_releases_a_lock(self):
        self.expect_only_strictly("looks like the raising of a flag", prints=4)

    @program("""
        __global__ void either(int *word) {
            if (threadIdx.x == 0) atomicExch(word, 3);
            if (threadIdx.x == 32) BUG(*(volatile int *)word = 3, atomicExch(word, 3));   // here
        }
        MAIN { int *word = zeros<int>(1); either<<<1, 64>>>(word); show(word, 1); }
    """)
    def test_volatile_store_against_an_exchange(self):
        self.expect_only_strictly("either value may be left", prints=3)

    @program("""
        __device__ int gate;
        __global__ void unfenced_release(volatile int *data) {
            while (atomicCAS(&gate, 0, 1) != 0) {}
            __threadfence();
            *data = blockIdx.x;   // here
            BUG(, __threadfence());
            atomicExch(&gate, 0);
        }
        MAIN { int *data = zeros<int>(2); unfenced_release<<<2, 1>>>(data); show(data, 2, 1); }
    """)
    def test_volatile_data_after_a_fence_is_no_flag_even_by_default(self):
        self.expect_race(twin=0)

    @program("""
        __global__ void mixed(int *word) {
            *word = 1;
            if (id() == 63) *word = 2;   // here
        }
        MAIN { int *word = zeros<int>(1); mixed<<<1, 64>>>(word); show(word, 1); }
    """)
    def test_ordinary_race_is_not_put_down_to_the_option(self):
        result = self.run_program(env={"HEDDLE_STRICT": "1"})
        self.assertEqual(result.findings, [("data-race", self.line("// here"))], result.stderr)
        self.assertNotIn("only --strict", result.stderr)
        self.assertIs(result.report["strict"], True)
        self.assertIn("numeric (--strict);", result.stderr)
        self.assertNotIn("strict", self.run_program().report)

    @program("""
        #include <cooperative_groups.h>
        #include <cuda_fp16.h>
        __device__ int slot_state, slot, next_ticket;
        __device__ volatile int serving;
        __global__ void idioms(int *out, __half *sum) {
            atomicAdd(sum, __half(1));
            if (threadIdx.x == 0) {
                if (atomicCAS(&slot_state, 0, 1) == 0) {   // claimed once, so there is nothing to acquire
                    slot = 2;
                    __threadfence();
                    atomicExch(&slot_state, 2);
                }
                while (atomicAdd(&slot_state, 0) != 2) {}
                int ticket = atomicAdd(&next_ticket, 1);
                while (serving != ticket) {}
                __threadfence();
                out[1] += slot;
                __threadfence();
                serving = ticket + 1;
            }
            cooperative_groups::this_grid().sync();
            if (id() == 70) out[0] = out[1];
        }
        MAIN {
            int *out = zeros<int>(2);
            __half *sum = zeros<__half>(1);
            void *arguments[] = {&out, &sum};
            cudaLaunchCooperativeKernel((void *)idioms, 4, 64, arguments);
            show(out, 2), cudaFree(sum);
        }
    """)
    def test_right_idioms_stay_clean(self):
        self.assert_clean(self.run_program("--strict"), 8)

    @program("""
        __global__ void alone(int *out) { *out = 1; }
        MAIN { int *out = fresh<int>(1); alone<<<1, 1>>>(out); show(out, 1); }
    """)
    def test_gpu_checker_names_the_gap(self):
        result = self.run_program("--strict", env={"HEDDLE_GPU_CHECKS": "1"})
        self.assertIn("unchecked: the further data races of --strict", result.stderr)
        self.assertNotIn("unchecked", self.run_program(env={"HEDDLE_GPU_CHECKS": "1"}).stderr)
