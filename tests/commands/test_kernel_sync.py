"""The `sync` group: barriers, warp masks and waits that never end."""

from kernel_cases import KernelCase, program


class Mistakes(KernelCase):
    @program("""
        __global__ void both_arms(int *out) {
            if (threadIdx.x < BUG(40, 64)) {
                __syncthreads(); // here
                out[id()] = 1;
            } else {
                __syncthreads(); // the other
                out[id()] = 2;
            }
        }
        MAIN {
            int *out = fresh<int>(64);
            both_arms<<<1, 64>>>(out);
            show(out, 64, 63);
        }
    """)
    def test_barrier_in_both_arms(self):
        self.expect(
            "barrier-divergence",
            "threads of one block of kernel `both_arms` wait at different barriers",
            "move it out of the branch",
            related=[("// the other", "thread 40 of block 0")],
            first=(0, 0),
            count=40,
            twin=1,
        )
        self.expect_only_with("sync", "barrier-divergence")

    @program("""
        __global__ void uneven(int *out, int n) {
            int turns = 0;
            for (int i = BUG(threadIdx.x, 0); i < n; i += 64) {
                turns++;
                __syncthreads(); // here
            }
            __syncthreads(); // after
            out[id()] = turns;
        }
        MAIN {
            int *out = fresh<int>(64);
            uneven<<<1, 64>>>(out, 100);
            show(out, 64, 63);
        }
    """)
    def test_barrier_in_a_loop_of_uneven_length(self):
        self.expect("barrier-divergence", related=[("// after", "thread 36 of block 0")], count=36, twin=2)

    @program("""
        __device__ void put_and_wait(int *out, int value) {
            out[id()] = value;
            __syncthreads(); // here
        }
        __global__ void two_calls(int *out) {
            if (threadIdx.x < BUG(32, 64)) put_and_wait(out, 1);
            else put_and_wait(out, 2);
        }
        MAIN {
            int *out = fresh<int>(64);
            two_calls<<<1, 64>>>(out);
            show(out, 64, 63);
        }
    """)
    def test_one_barrier_reached_by_two_calls(self):
        self.expect("barrier-divergence", count=32, twin=1)

    @program("""
        __global__ void short_mask(int *out) {
            out[id()] = __popc(__ballot_sync(BUG(0xffff, 0xffffffff), 1)); // here
        }
        MAIN {
            int *out = fresh<int>(32);
            short_mask<<<1, 32>>>(out);
            show(out, 32);
        }
    """)
    def test_mask_omits_the_caller(self):
        self.expect(
            "warp-mask",
            "the mask 0x0000ffff lacks the calling lane, 16",
            "a whole warp is 0xffffffff",
            first=(0, 16),
            count=16,
            twin=32,
        )

    @program("""
        __global__ void vote_in_branch(int *out) {
            int votes = 0;
            if (threadIdx.x < 20) votes = __popc(__ballot_sync(BUG(0xffffffff, 0xfffff), 1)); // here
            __syncthreads();
            out[id()] = votes;
        }
        MAIN {
            int *out = fresh<int>(64);
            vote_in_branch<<<1, 64>>>(out);
            show(out, 64);
        }
    """)
    def test_mask_names_lanes_that_stay_away(self):
        self.expect("warp-mask", "names lanes that do not join it", "0xfff00000", first=(0, 0), count=20, twin=20)

    @program("""
        __global__ void half_a_warp(int *sum) {
            int value = 1;
            for (int step = 16; step; step /= 2)
                value += __shfl_down_sync(0xffffffff, value, step); // here
            if (threadIdx.x % 32 == 0) atomicAdd(sum, value);
        }
        MAIN {
            int *sum = zeros<int>(1);
            half_a_warp<<<1, BUG(48, 64)>>>(sum);
            show(sum, 1);
        }
    """)
    def test_shuffle_from_a_lane_that_does_not_exist(self):
        self.expect(
            "warp-mask",
            "lane 0 reads from lane 16",
            "neutral value",
            related=[("atomicAdd", "thread 32 of block 0 uses")],
            first=(0, 32),
            twin=64,
        )

    @program("""
        __global__ void never_released(int *lock, int *sum) {
            while (atomicCAS(lock, 0, 1)) {} // here
            __threadfence();
            *sum += 1;
            __threadfence();
            BUG(, atomicExch(lock, 0));
        }
        MAIN {
            int *lock = zeros<int>(1), *sum = zeros<int>(1);
            never_released<<<5, 1>>>(lock, sum);
            cudaFree(lock);
            show(sum, 1);
        }
    """)
    def test_lock_is_never_released(self):
        self.expect("deadlock", "kernel `never_released` can never finish", "every path releases it", count=4, twin=5)

    @program("""
        __global__ void flag_too_late(int *flag) {
            BUG(, if (threadIdx.x == 40) atomicExch(flag, 1));
            if (threadIdx.x == 3) while (!atomicAdd(flag, 0)) {} // here
            __syncthreads();
            if (threadIdx.x == 40) atomicExch(flag, 1);
        }
        MAIN {
            int *flag = zeros<int>(1);
            flag_too_late<<<1, 64>>>(flag);
            show(flag, 1);
        }
    """)
    def test_flag_is_raised_behind_a_barrier(self):
        self.expect("deadlock", related=[("__syncthreads", "63 threads")], first=(0, 3), count=1, twin=1)
        alone = self.run_program("--check", "sync")
        self.assertEqual(alone.findings, [("deadlock", self.line("// here"))], alone.stderr)

    @program("""
        __global__ void wrong_goal(int *arrived, int *out) {
            int spins = 0;
            atomicAdd(arrived, 1);
            while (atomicAdd(arrived, 0) < BUG(4, 3)) spins++; // here
            out[id()] = spins >= 0;
        }
        MAIN {
            int *arrived = zeros<int>(1), *out = fresh<int>(3);
            wrong_goal<<<3, 1>>>(arrived, out);
            cudaFree(arrived);
            show(out, 3);
        }
    """)
    def test_counting_the_spins_is_no_progress(self):
        self.expect("deadlock", first=(0, 0), count=3, twin=1)

    @program("""
        __global__ void back_off(int *lock) {
            unsigned pause = 8;
            while (atomicExch(lock, 1)) { if (pause < 256) pause *= 2; __nanosleep(pause); } // here
            BUG(, atomicExch(lock, 0));
        }
        MAIN {
            int *lock = zeros<int>(1);
            back_off<<<3, 1>>>(lock);
            show(lock, 1);
        }
    """)
    def test_backing_off_is_no_progress(self):
        self.expect("deadlock", first=(1, 0), count=2, twin=0)

    @program("""
        __global__ void poll_for_all(int *flag) {
            __shared__ int go;
            do {
                if (threadIdx.x == 0) go = atomicAdd(flag, 0) == BUG(1, 0); // here
                __syncthreads();
            } while (!__syncthreads_and(go));
        }
        MAIN {
            int *flag = zeros<int>(1);
            poll_for_all<<<2, 64>>>(flag);
            show(flag, 1);
        }
    """)
    def test_one_thread_polls_for_its_block(self):
        self.expect("deadlock", twin=0)

    @program("""
        __global__ void plain_spin(int *flag) {
            while (*flag == BUG(0, 1)) {} // here
        }
        MAIN {
            int *flag = zeros<int>(1);
            plain_spin<<<1, 40>>>(flag);
            show(flag, 1);
        }
    """)
    def test_spin_on_an_ordinary_load(self):
        self.expect("deadlock", count=40, twin=0)


class NoAlarm(KernelCase):
    @program("""
        __global__ void leave_early(int *out) {
            __shared__ int part[64];
            int t = threadIdx.x;
            part[t] = 1;
            __syncthreads();
            for (int step = 32; step; step /= 2) {
                if (t >= step) return;
                part[t] += part[t + step];
                __syncthreads();
            }
            *out = part[0];
        }
        MAIN {
            int *out = fresh<int>(1);
            leave_early<<<1, 64>>>(out);
            show(out, 1);
        }
    """)
    def test_threads_return_before_barriers(self):
        self.expect_clean(64)

    @program("""
        __global__ void by_block(int *out) {
            int value = id();
            if (blockIdx.x % 2) while (__syncthreads_or(value > 3)) value /= 2;
            else __syncthreads();
            out[id()] = value;
        }
        MAIN {
            int *out = fresh<int>(128);
            by_block<<<2, 64>>>(out);
            show(out, 128, 127);
        }
    """)
    def test_blocks_take_different_barriers(self):
        self.expect_clean(3)

    @program("""
        __global__ void sixteen(int *out) {
            if (threadIdx.x >= 16) return;
            int value = threadIdx.x;
            for (int step = 8; step; step /= 2) value += __shfl_down_sync(0xffff, value, step);
            if (threadIdx.x == 0) *out = value;
        }
        MAIN {
            int *out = fresh<int>(1);
            sixteen<<<1, 64>>>(out);
            show(out, 1);
        }
    """)
    def test_undefined_shuffle_results_that_are_dropped(self):
        self.expect_clean(120)

    @program("""
        __global__ void after_guard(int *out, int n) {
            if (id() >= n) return;
            out[id()] = __shfl_sync(0xffffffff, id(), 0) + __popc(__ballot_sync(0xffffffff, 1));
        }
        MAIN {
            int *out = fresh<int>(90);
            after_guard<<<2, 48>>>(out, 90);
            show(out, 90, 89);
        }
    """)
    def test_full_mask_names_lanes_that_returned(self):
        self.expect_clean(80 + 10)

    @program("""
        __global__ void vote_and_leave(int *out, int turns) {
            int votes = 0;
            for (int turn = 0; turn < turns; turn++) {
                votes += __popc(__ballot_sync(0xffffffff, 1));
                if (threadIdx.x / 8 == turn) {
                    out[id()] = __popc(__ballot_sync(0xffu << 8 * turn, 1));
                    return;
                }
            }
            out[id()] = votes;
        }
        MAIN {
            int *out = fresh<int>(32);
            vote_and_leave<<<1, 32>>>(out, 3);
            show(out, 32, 31);
        }
    """)
    def test_full_mask_names_lanes_that_vote_on_their_way_out(self):
        self.expect_clean(32 + 24 + 16)

    @program("""
        __global__ void mask_away(const int *table, int *out) {
            unsigned half = 0xffffu << (threadIdx.x & 16);
            int has_source = int(half * 0x4010000u) >> 31; // by an overflow, which is suspect too in an index
            out[id()] = table[__shfl_sync(half, id(), 5) & has_source];
        }
        MAIN {
            int *table = ramp<int>(8), *out = fresh<int>(32);
            mask_away<<<1, 32>>>(table, out);
            cudaFree(table);
            show(out, 32, 3);
        }
    """)
    def test_value_of_an_absent_lane_is_masked_away(self):
        self.expect_clean(5)

    @program("""
        __global__ void meet_across_arms(int *out) {
            int value = threadIdx.x;
            if (threadIdx.x % 2) value += __shfl_xor_sync(0xffffffff, value, 1);
            else value -= __shfl_xor_sync(0xffffffff, value, 1);
            out[id()] = value;
        }
        MAIN {
            int *out = fresh<int>(32);
            meet_across_arms<<<1, 32>>>(out);
            show(out, 32, 5);
        }
    """)
    def test_lanes_meet_at_shuffles_in_different_arms(self):
        self.expect_clean(5 + 4)

    @program("""
        __global__ void thinning(int *out) {
            int turns = threadIdx.x % 4, seen = 0;
            unsigned mask = __ballot_sync(0xffffffff, turns > 0);
            for (int i = 0; i < turns; i++) {
                seen += __popc(mask);
                mask = __ballot_sync(mask, i + 1 < turns);
            }
            __syncwarp();
            out[id()] = seen;
        }
        MAIN {
            int *out = fresh<int>(32);
            thinning<<<1, 32>>>(out);
            show(out, 32, 3);
        }
    """)
    def test_lanes_leave_a_loop_with_the_mask_following(self):
        self.expect_clean(24 + 16 + 8)

    @program("""
        __global__ void give_up(int *flag, int *out) {
            int tries = 0;
            while (!atomicAdd(flag, 0) && ++tries < 100000) {}
            *out = tries;
        }
        MAIN {
            int *flag = zeros<int>(1), *out = fresh<int>(1);
            give_up<<<1, 1>>>(flag, out);
            cudaFree(flag);
            show(out, 1);
        }
    """)
    def test_a_poll_that_gives_up(self):
        self.expect_clean(100000)

    @program("""
        __global__ void slow_partner(int *flag, unsigned *out) {
            if (threadIdx.x == 0) while (!atomicAdd(flag, 0)) {}
            if (threadIdx.x != 33) return;
            unsigned x = 1;
            for (int i = 0; i < 1000000; i++) x = x * 1664525u + (x >> 7);
            *out = x;
            atomicExch(flag, 1);
        }
        MAIN {
            int *flag = zeros<int>(1);
            unsigned *out = fresh<unsigned>(1);
            slow_partner<<<1, 64>>>(flag, out);
            cudaFree(out);
            show(flag, 1);
        }
    """)
    def test_waiting_for_a_long_computation(self):
        self.expect_clean(1)


class WrongMasks(KernelCase):
    """Only for the CPU. A GPU need not come back from these."""

    @program("""
        __global__ void lanes_below(int *out) {
            out[id()] = __popc(__ballot_sync((1u << threadIdx.x) - 1, 1));
        }
        MAIN {
            int *out = fresh<int>(32);
            lanes_below<<<1, 32>>>(out);
            show(out, 32, 20);
        }
    """)
    def test_a_ballot_counts_only_the_lanes_that_it_names_with_checks_or_without(self):
        for checks in "none", "all":
            self.assertEqual(self.run_program("--check", checks).stdout, "20\n")
