"""Blocks that are ordered by barriers of the grid, or by flags, on several workers; and the races that those leave."""

from kernel_cases import KernelCase, program


class GridBarriers(KernelCase):
    # The texts are joined in this order, so the first has what all need.
    @program("""
        #include <cooperative_groups.h>
        namespace cg = cooperative_groups;
        enum { CELLS = 8 * 64 };
        void cooperate(void (*kernel)(int *, int *), int which) {
            int *a = ramp<int>(CELLS), *b = zeros<int>(CELLS);
            void *arguments[] = {&a, &b};
            cudaLaunchCooperativeKernel((void *)kernel, 8, 64, arguments);
            cudaFree(b), show(a, CELLS, which);
        }
        __global__ void rotate(int *a, int *b) {
            for (int step = 0; step < 9; step++) {
                b[id()] = a[(id() + 64) % CELLS]; // here
                cg::this_grid().sync();
                a[id()] = b[id()]; // and here
                if (BUG(step != 6, true)) cg::this_grid().sync();
            }
        }
        MAIN { cooperate(rotate, 1); }
    """)
    def test_one_late_step_lacks_its_barrier(self):
        self.expect_race("`a`", twin=65)

    @program("""
        __global__ void early(int *a, int *b) {
            cg::grid_group grid = cg::this_grid();
            b[id()] = 3; // here
            auto token = grid.barrier_arrive();
            int seen = BUG(b[(id() + 64) % CELLS], 0); // and here
            grid.barrier_wait(std::move(token));
            a[id()] = seen + b[(id() + 128) % CELLS];
        }
        MAIN { cooperate(early, 1); }
    """)
    def test_arriving_is_not_waiting(self):
        self.expect_race("`b`", twin=3)

    @program("""
        __global__ void late(int *a, int *b) {
            cg::grid_group grid = cg::this_grid();
            grid.sync();
            if (BUG(false, true)) b[id()] = 4;
            auto token = grid.barrier_arrive();
            if (BUG(blockIdx.x == 0, false)) b[id()] = 4; // here
            grid.barrier_wait(std::move(token));
            a[id()] = b[(id() + 64) % CELLS]; // and here
        }
        MAIN { cooperate(late, 1); }
    """)
    def test_a_store_after_arriving_is_not_ordered(self):
        self.expect_race("`b`", twin=4)

    @program("""
        __global__ void settle(int *a, int *changed) {
            cg::grid_group grid = cg::this_grid();
            for (bool goes_on = true; goes_on;) {
                if (a[id()] > 500) a[id()]--, *changed = 1;
                grid.sync();
                goes_on = *changed; // here
                BUG(, grid.sync());
                if (id() == 70) *changed = 0; // and here
                grid.sync();
                if (BUG(true, false)) break;
            }
        }
        MAIN { cooperate(settle, CELLS - 1); }
    """)
    def test_a_flag_is_cleared_while_others_read_it(self):
        self.expect_race("`changed`", twin=500)

    @program("""
        __global__ void faint(int *a, int *b) {
            for (int step = 0; step < 3; step++) {
                int next = a[(id() + 64) % CELLS];
                cg::this_grid().sync();
                a[id()] = next + 1;
                cg::this_grid().sync();
            }
            b[id() + BUG(1, 0)] = 1; // here
        }
        MAIN { cooperate(faint, 0); }
    """)
    def test_a_retry_puts_back_every_epoch(self):
        result = self.expect("out-of-bounds", count=1, twin=195)
        self.assertEqual(result.stdout, "195\n")

    @program("""
        __global__ void hop(const int *from, int *a) {
            for (int step = 0; step < 200; step++) {
                int next = a[from[id()]];
                cg::this_grid().sync();
                a[from[id()] % 1000] = next + 1; // here
                cg::this_grid().sync();
            }
        }
        MAIN {
            int *from = ramp<int>(CELLS), *a = zeros<int>(1001), other = BUG(1000, 0);
            void *arguments[] = {&from, &a};
            for (int turn = 0; turn < 4; turn++) {
                if (turn == 3) cudaMemcpy(from + BUG(70, 0), &other, sizeof other, cudaMemcpyHostToDevice);
                cudaLaunchCooperativeKernel((void *)hop, 8, 64, arguments);
            }
            cudaFree(from), show(a, 1001);
        }
    """)
    def test_a_precedent_ends_when_an_index_changes(self):
        self.expect("data-race", "element 0", twin=800)


class Relays(KernelCase):
    """The blocks are slow and each kernel is launched again, so that its exact attempts get several workers."""

    @program("""
        __device__ int slowly(int value) {
            unsigned state = id();
            for (int i = 0; i < 3000; i++) state = state * state + i;
            return value + (state == 0xdeadbeef);
        }
        void four_times(void (*kernel)(int *, int *, int), int which) {
            int *data = zeros<int>(65), *flags = fresh<int>(64);
            for (int turn = 0; turn < 4; turn++) {
                cudaMemset(flags, 0, 64 * sizeof(int));
                kernel<<<64, 64>>>(data, flags, turn);
            }
            cudaFree(flags), show(data, 65, which);
        }
        __global__ void total(int *partial, int *ticket, int turn) {
            int value = slowly(turn);
            if (threadIdx.x) return;
            partial[blockIdx.x] = value; // here
            if (BUG(turn < 3 || blockIdx.x != 40, true)) __threadfence();
            if (atomicAdd(ticket, 1) != 63) return;
            for (int i = 0; i < 64; i++) partial[64] += partial[i]; // and here
        }
        MAIN { four_times(total, 64); }
    """)
    def test_one_block_of_a_late_launch_has_no_fence(self):
        self.expect_race("element 40", twin=64 * 6)

    @program("""
        __global__ void chain(int *sums, int *ready, int turn) {
            int value = slowly(turn), b = blockIdx.x;
            if (threadIdx.x) return;
            int awaited = b - 1 - BUG((turn == 3 && b == 50), 0);
            while (b && !atomicAdd(&ready[awaited], 0)) {}
            sums[b + 1] = sums[b] + value; // here
            __threadfence();
            atomicExch(&ready[b], 1);
        }
        MAIN { four_times(chain, 64); }
    """)
    def test_a_block_waits_for_the_wrong_one(self):
        self.expect_race("element 50", twin=64 * 3)

    @program("""
        __global__ void backwards(int *sums, int *ready, int turn) {
            int value = slowly(turn), b = blockIdx.x;
            if (threadIdx.x) return;
            while (b < 63 && !atomicAdd(&ready[b + 1], 0)) {}
            sums[b] = sums[b + 1] + value;
            __threadfence();
            atomicExch(&ready[b], 1);
        }
        MAIN { four_times(backwards, 0); }
    """)
    def test_blocks_wait_for_later_ones(self):
        self.expect_clean(64 * 3)

    # Nothing would order the two stores if block 2, which is quicker, had the lock before block 1.
    @program("""
        __global__ void by_luck(int *data, int *lock, int turn) {
            int value = blockIdx.x % 2 ? slowly(slowly(slowly(1))) : 1;
            if (threadIdx.x) return;
            if (blockIdx.x == 1) data[1] = 1;
            while (atomicCAS(lock, 0, 1)) {}
            data[0] += value;
            __threadfence();
            atomicExch(lock, 0);
            if (blockIdx.x == 2) data[1] = 2;
        }
        MAIN { four_times(by_luck, 0); }
    """)
    def test_a_lock_is_taken_in_the_same_order_on_any_number_of_workers(self):
        self.assertEqual(self.run_every_way().stdout, "256\n")
