"""Data races between the threads of one launch, and the idioms that order them."""

from kernel_cases import KernelCase, program


class Races(KernelCase):
    @program("""
        __global__ void broadcast(int *out) {
            __shared__ int slots[4];
            if (threadIdx.x < 4) slots[threadIdx.x] = 0;
            __syncthreads();
            if (threadIdx.x == 5) slots[2] = blockDim.x / 7; // here
            BUG(, __syncthreads());
            if (threadIdx.x == 40) *out = slots[2]; // and here
        }
        MAIN {
            int *out = fresh<int>(1);
            broadcast<<<1, 64>>>(out);
            show(out, 1);
        }
    """)
    def test_shared_read_after_write(self):
        self.expect_race(
            "threads of kernel `broadcast` race on `slots` in shared memory",
            "thread 5 of block 0 writes element 2 of `slots`",
            "thread 40 of block 0 reads the same element",
            "put __syncthreads() between the two",
            twin=9,
        )
        self.expect_only_with("race", "data-race")

    @program("""
        __global__ void reverse(int *data) {
            __shared__ int tile[64];
            tile[threadIdx.x] = data[threadIdx.x]; // here
            BUG(, __syncthreads());
            data[threadIdx.x] = tile[63 - threadIdx.x]; // and here
        }
        MAIN {
            int *data = ramp<int>(64);
            reverse<<<1, 64>>>(data);
            show(data, 64);
        }
    """)
    def test_an_early_read_is_a_race_and_not_also_uninitialized(self):
        self.expect_race("elements 0 to 63", twin=63)

    @program("""
        __global__ void tiles(const int *in, int *out) {
            __shared__ int tile[64];
            int t = threadIdx.x, sum = 0;
            for (int base = 0; base < 192; base += 64) {
                tile[t] = in[base + t]; // here
                __syncthreads();
                sum += tile[63 - t]; // and here
                BUG(, __syncthreads());
            }
            out[t] = sum;
        }
        MAIN {
            int *in = ramp<int>(192), *out = fresh<int>(64);
            tiles<<<1, 64>>>(in, out);
            cudaFree(in);
            show(out, 64);
        }
    """)
    def test_shared_write_after_read_in_a_loop(self):
        self.expect_race("`tile`", "__syncthreads()", twin=63 + 127 + 191)

    @program("""
        __global__ void normalize(float *row) {
            float pivot = row[63]; // and here
            BUG(, __syncthreads());
            row[threadIdx.x] /= pivot; // here
        }
        MAIN {
            float *row = ramp<float>(64);
            normalize<<<1, 64>>>(row);
            show(row, 64, 63);
        }
    """)
    def test_the_last_of_many_readers_writes(self):
        self.expect_race("thread 63 of block 0 writes element 63 of `row`", twin=1)

    @program("""
        __global__ void lockstep(int *out) {
            __shared__ volatile int part[32];
            int t = threadIdx.x;
            part[t] = 1;
            __syncwarp();
            for (int step = 16; step; step /= 2) {
                if (t < step) part[t] = part[t] + part[t + step]; // here
                BUG(, __syncwarp());
            }
            if (t == 0) *out = part[0];
        }
        MAIN {
            int *out = fresh<int>(1);
            lockstep<<<1, 32>>>(out);
            show(out, 1);
        }
    """)
    def test_a_warp_and_volatile_order_nothing(self):
        self.expect_race("`volatile` orders nothing", "put __syncwarp()", twin=32)

    @program("""
        __global__ void transpose(int *out) {
            __shared__ short square[6][6];
            square[threadIdx.y][threadIdx.x] = threadIdx.x; // here
            BUG(__syncwarp, __syncthreads)();
            out[threadIdx.y * 6 + threadIdx.x] = square[threadIdx.x][threadIdx.y]; // and here
        }
        MAIN {
            int *out = fresh<int>(36);
            transpose<<<1, dim3(6, 6)>>>(out);
            show(out, 36, 6);
        }
    """)
    def test_syncwarp_does_not_reach_the_next_warp(self):
        self.expect_race("`square`", "put __syncthreads()", twin=1)

    @program("""
        __global__ void shuffled(int *out) {
            __shared__ int lanes[32];
            lanes[threadIdx.x] = threadIdx.x; // here
            int zero = __shfl_sync(0xffffffff, threadIdx.x, 0);
            BUG(, __syncwarp());
            out[threadIdx.x] = lanes[31 - threadIdx.x] + zero; // and here
        }
        MAIN {
            int *out = fresh<int>(32);
            shuffled<<<1, 32>>>(out);
            show(out, 32);
        }
    """)
    def test_a_shuffle_orders_no_memory(self):
        self.expect_race("`lanes`", twin=31)

    @program("""
        __global__ void histogram(const int *in, int *bins) {
            BUG(bins[in[id()] % 50]++, atomicAdd(&bins[in[id()] % 50], 1)); // here
        }
        MAIN {
            int *in = ramp<int>(400), *bins = zeros<int>(50);
            histogram<<<4, 100>>>(in, bins);
            cudaFree(in);
            show(bins, 50);
        }
    """)
    def test_lost_updates(self):
        self.expect_race("race on `bins`", "elements 0 to 49", "use an atomic such as atomicAdd", twin=8)

    @program("""
        __global__ void stamp(int *out) {
            out[BUG(threadIdx.x, id())] = blockIdx.x; // here
        }
        MAIN {
            int *out = zeros<int>(64);
            stamp<<<2, 32>>>(out);
            show(out, 64, 40);
        }
    """)
    def test_blocks_write_different_values(self):
        self.expect_race("elements 0 to 31", "writes the same element", twin=1)

    @program("""
        __global__ void mirror(const double *in, double *out) {
            out[id()] = in[127 - id()]; // here
        }
        MAIN {
            double *a = ramp<double>(128), *b = ramp<double>(128);
            mirror<<<2, 64>>>(BUG(b, a), b);
            cudaFree(a);
            show(b, 128);
        }
    """)
    def test_two_arguments_are_one_buffer(self):
        self.expect_race("are the same memory", "second buffer", twin=127)

    @program("""
        __global__ void across(int *values, int *out) {
            if (threadIdx.x == 0) values[blockIdx.x] = 4; // here
            __syncthreads();
            if (id() == 33) *out = values[BUG(0, 1)]; // and here
        }
        MAIN {
            int *values = zeros<int>(2), *out = fresh<int>(1);
            across<<<2, 32>>>(values, out);
            cudaFree(values);
            show(out, 1);
        }
    """)
    def test_a_barrier_does_not_reach_the_next_block(self):
        self.expect_race(
            "thread 0 of block 0 writes element 0 of `values`",
            "thread 1 of block 1 reads the same element",
            "does not reach across",
            twin=4,
        )

    @program("""
        __global__ void ticket(volatile int *parts, int *drawn, int *out) {
            parts[blockIdx.x] = 1; // here
            BUG(, __threadfence());
            if (atomicAdd(drawn, 1) != gridDim.x - 1) return;
            BUG(, __threadfence());
            int sum = 0;
            for (int b = 0; b < gridDim.x; b++) sum += parts[b]; // and here
            *out = sum;
        }
        MAIN {
            int *parts = zeros<int>(8), *drawn = zeros<int>(1), *out = fresh<int>(1);
            ticket<<<8, 1>>>(parts, drawn, out);
            cudaFree(parts), cudaFree(drawn);
            show(out, 1);
        }
    """)
    def test_an_atomic_without_a_fence_publishes_nothing(self):
        self.expect_race("race on `parts`", twin=8)

    @program("""
        __global__ void locked(int *lock, int *sum) {
            while (atomicCAS(lock, 0, 1)) {}
            BUG(__threadfence_block, __threadfence)();
            *sum += 1; // here
            BUG(__threadfence_block, __threadfence)();
            atomicExch(lock, 0);
        }
        MAIN {
            int *lock = zeros<int>(1), *sum = zeros<int>(1);
            locked<<<4, 1>>>(lock, sum);
            cudaFree(lock);
            show(sum, 1);
        }
    """)
    def test_a_fence_of_block_scope(self):
        self.expect_race("race on `sum`", twin=4)

    @program("""
        __global__ void tally(int *sum) {
            BUG(atomicAdd_block, atomicAdd)(sum, 1); // here
        }
        MAIN {
            int *sum = zeros<int>(1);
            tally<<<4, 32>>>(sum);
            show(sum, 1);
        }
    """)
    def test_an_atomic_of_block_scope(self):
        self.expect_race("atomic only within its block", twin=128)

    @program("""
        __global__ void late(int *data, int *flag, int *out) {
            if (blockIdx.x == 1) {
                data[0] = 1;
                BUG(, data[1] = 2);
                __threadfence();
                atomicExch(flag, 1);
                BUG(data[1] = 2, ); // here
            } else {
                while (!atomicAdd(flag, 0)) {}
                __threadfence();
                *out = data[0] + data[1]; // and here
            }
        }
        MAIN {
            int *data = zeros<int>(2), *flag = zeros<int>(1), *out = fresh<int>(1);
            late<<<2, 1>>>(data, flag, out);
            cudaFree(data), cudaFree(flag);
            show(out, 1);
        }
    """)
    def test_a_write_after_the_flag_is_not_published(self):
        self.expect_race("writes element 1 of `data`", twin=3)

    @program("""
        __global__ void clear_and_add(int *sum) {
            if (BUG(id() == 0, false)) *sum = 0; // here
            __syncthreads();
            atomicAdd(sum, 1); // and here
        }
        MAIN {
            int *sum = zeros<int>(1);
            clear_and_add<<<4, 32>>>(sum);
            show(sum, 1);
        }
    """)
    def test_one_block_clears_what_all_add_to(self):
        self.expect_race("race on `sum`", "thread 0 of block 0 writes", twin=128)

    @program("""
        __global__ void progress(int *v) {
            if (atomicAdd(&v[2], 1) < 0) return;
            atomicAdd(&v[1], 1);
            __threadfence();
            BUG(v[0] += 1, atomicAdd(v, 1)); // here
            __threadfence();
            atomicAdd(&v[1], 1);
        }
        MAIN {
            int *v = zeros<int>(3);
            progress<<<8, 1>>>(v);
            show(v, 3);
        }
    """)
    def test_an_atomic_whose_result_is_dropped_acquires_nothing(self):
        self.expect_race("race on `v`", twin=8)

    @program("""
        __global__ void draw(int *v) {
            int ticket = atomicAdd(&v[1], 1);
            if (ticket == 0) v[2] = 1;
            __threadfence();
            BUG(v[0] += 1, atomicAdd(v, 1)); // here
            __threadfence();
            atomicAdd(&v[1], 1);
        }
        MAIN {
            int *v = zeros<int>(3);
            draw<<<8, 1>>>(v);
            show(v, 3);
        }
    """)
    def test_a_ticket_orders_only_what_it_decides(self):
        self.expect_race("race on `v`", twin=8)

    @program("""
        __global__ void restart(int *out) {
            __shared__ int used;
            if (threadIdx.x == 0) *(volatile int *)&used = 0; // here
            BUG(, __syncthreads());
            out[atomicAdd(&used, 1) % 64] = 1; // and here
        }
        MAIN {
            int *out = zeros<int>(64);
            restart<<<1, 64>>>(out);
            show(out, 64, 63);
        }
    """)
    def test_a_volatile_store_wipes_out_atomic_updates(self):
        self.expect_race("race on `used`", twin=1)

    @program("""
        __global__ void pairs(short *marks, int n) {
            marks[id() / 2] = 1; // here
            if (id() == 2 * n - 1) marks[BUG(77, n)] = 2; // and here
        }
        MAIN {
            const int n = 5 << 18;
            short *marks = zeros<short>(n + 1);
            pairs<<<n / 128, 256>>>(marks, n);
            show(marks, n + 1, n);
        }
    """)
    def test_a_race_at_the_start_is_found_at_the_end_of_much_memory(self):
        self.expect_race("element 77 of `marks`", twin=2)

    @program("""
        __global__ void halves(int *out) {
            __shared__ int slot[128];
            int t = threadIdx.x;
            slot[t] = t; // here
            asm volatile("bar.sync %0, 64;" ::"r"(1 + t / 64) : "memory");
            out[t] = slot[t ^ BUG(64, 32)]; // and here
        }
        MAIN {
            int *out = fresh<int>(128);
            halves<<<1, 128>>>(out);
            show(out, 128);
        }
    """)
    def test_a_numbered_barrier_orders_only_its_warps(self):
        self.expect_race("race on `slot`", twin=32)

    @program("""
        __global__ void hand_over(int *out) {
            __shared__ int box[32];
            int t = threadIdx.x;
            if (t < 32) {
                BUG(, box[t] = 5);
                asm volatile("bar.arrive 1, 64;" ::: "memory");
                BUG(box[t] = 5, ); // here
            } else {
                asm volatile("bar.sync 1, 64;" ::: "memory");
                out[t - 32] = box[t - 32]; // and here
            }
        }
        MAIN {
            int *out = fresh<int>(32);
            hand_over<<<1, 64>>>(out);
            show(out, 32);
        }
    """)
    def test_an_arrival_orders_only_what_came_before_it(self):
        self.expect_race("race on `box`", twin=5)

    @program("""
        __global__ void reuse(int *v, int *out) {
            if (blockIdx.x == 7) {
                while (atomicAdd(&v[1], 0) < BUG(6, 7)) {}
                __threadfence();
                v[0] = 9; // here
                return;
            }
            out[blockIdx.x] = v[0]; // and here
            __threadfence();
            if (BUG(blockIdx.x != 3, true)) atomicAdd(&v[1], 1);
        }
        MAIN {
            int *v = zeros<int>(2), *out = zeros<int>(7);
            reuse<<<8, 1>>>(v, out);
            cudaFree(out);
            show(v, 2);
        }
    """)
    def test_one_reader_of_many_was_not_waited_for(self):
        self.expect_race("thread 0 of block 3 reads", twin=9)

    @program("""
        __global__ void look_up(int *cubes, int *out, int n) {
            __shared__ int squares[8];
            for (int i = 0; i < n; i++) cubes[i] = i * i * i;
            if (BUG(threadIdx.x != 40, true))
                for (int i = 0; i < n; i++) squares[i] = i * i; // here
            out[id()] = cubes[id() % n] + squares[id() % n]; // and here
        }
        MAIN {
            int *cubes = fresh<int>(8), *out = fresh<int>(300);
            look_up<<<3, 100>>>(cubes, out, 8);
            cudaFree(cubes);
            show(out, 300, 299);
        }
    """)
    def test_each_thread_fills_the_table_that_it_reads(self):
        self.expect_race("race on `squares`", twin=27 + 9)

    @program("""
        __global__ void scribble(int *out) { out[0] = threadIdx.x; }
        __global__ void add_both(int *v) { v[0] += v[1]; }
        MAIN {
            int *v = fresh<int>(2);
            scribble<<<1, 2>>>(v);
            add_both<<<1, 1>>>(v);
            show(v, 1);
        }
    """)
    def test_a_race_does_not_hide_what_was_left_unwritten(self):
        expected = [("data-race", self.line("void scribble")), ("uninitialized-read", self.line("void add_both"))]
        self.assertEqual(self.run_every_way().findings, expected)

    @program("""
        __global__ void gather(int *v) {
            if (blockIdx.x == 7) {
                while (atomicAdd(&v[1], 0) < BUG(6, 7)) {}
                __threadfence();
                v[2] = v[0]; // and here
                return;
            }
            atomicAdd(v, 1); // here
            __threadfence();
            if (BUG(blockIdx.x != 2, true)) atomicAdd(&v[1], 1);
        }
        MAIN {
            int *v = zeros<int>(3);
            gather<<<8, 1>>>(v);
            show(v, 3, 2);
        }
    """)
    def test_one_adder_of_many_was_not_waited_for(self):
        self.expect_race("thread 0 of block 2", twin=7)


class ThirdAccesses(KernelCase):
    """The racing access is one of many to a word, and those around it are ordered."""

    @program("""
        __global__ void agree(int *out, int one) {
            __shared__ int agreed;
            if (threadIdx.x >= BUG(31, 32) && threadIdx.x < 40) agreed = one; // and here
            __syncwarp();
            if (threadIdx.x == 40) *out = agreed; // here
        }
        MAIN {
            int *out = fresh<int>(1);
            agree<<<1, 64>>>(out, 1);
            show(out, 1);
        }
    """)
    def test_a_store_of_the_same_value(self):
        self.expect_race("race on `agreed`", twin=1)

    @program("""
        __global__ void raise_flag(int *flag, int *out) {
            if (!threadIdx.x && !blockIdx.x) *out = BUG(*flag, 0); // and here
            if (!threadIdx.x) *flag = 1; // here
        }
        MAIN {
            int *flag = fresh<int>(1), *out = fresh<int>(1);
            cudaMemset(flag, 0, sizeof(int));
            raise_flag<<<4, 32>>>(flag, out);
            int seen;
            cudaMemcpy(&seen, out, sizeof seen, cudaMemcpyDeviceToHost);
            cudaFree(out);
            show(flag, 1);
        }
    """)
    def test_a_load_before_the_first_of_equal_stores(self):
        self.expect_race("race on `flag`", twin=1)

    @program("""
        __global__ void tally(int *out) {
            __shared__ int votes;
            if (!threadIdx.x) votes = 0;
            __syncthreads();
            if (threadIdx.x >= BUG(31, 32)) atomicAdd(&votes, 1); // and here
            __syncwarp();
            if (threadIdx.x == 40) *out = votes; // here
        }
        MAIN {
            int *out = fresh<int>(1);
            tally<<<1, 64>>>(out);
            show(out, 1);
        }
    """)
    def test_an_atomic_in_shared_memory(self):
        self.expect_race("race on `votes`", twin=32)

    @program("""
        __global__ void rotate(int *out, int zero) {
            __shared__ int ring[32];
            int lane = threadIdx.x;
            ring[lane] = lane;
            __syncwarp();
            int sum = ring[(lane + 1 + zero) % 32];
            __syncwarp();
            sum += ring[(lane + 2) % 32]; // and here
            sum += ring[lane];
            BUG(, __syncwarp());
            ring[lane] = sum; // here
            __syncwarp();
            out[lane] = ring[31 - lane];
        }
        MAIN {
            int *out = fresh<int>(32);
            rotate<<<1, 32>>>(out, 0);
            show(out, 32, 31);
        }
    """)
    def test_a_read_after_the_last_syncwarp(self):
        self.expect_race("race on `ring`", twin=3)

    @program("""
        __global__ void overwrite(int *out) {
            __shared__ int pivot;
            int lane = threadIdx.x, seen = 0;
            if (!lane) pivot = 4;
            __syncwarp();
            if (lane == 1) seen = pivot;
            if (lane == 20) out[1] = pivot; // and here
            if (lane == 2) seen = 2 * pivot;
            if (lane == 3) seen = 3 * pivot;
            if (lane < BUG(16, 24)) __syncwarp(BUG(0xffff, 0xffffff));
            if (lane == 3) pivot = seen; // here
            if (lane < 3 && seen) out[lane + 1] = seen;
            __syncwarp();
            if (!lane) *out = pivot;
        }
        MAIN {
            int *out = zeros<int>(4);
            overwrite<<<1, 32>>>(out);
            show(out, 4);
        }
    """)
    def test_a_read_by_a_lane_outside_the_mask(self):
        self.expect_race("race on `pivot`", twin=12)

    @program("""
        __global__ void confirm(int *v, int one) {
            if (blockIdx.x == 7) {
                while (atomicAdd(&v[1], 0) < BUG(6, 7)) {}
                __threadfence();
                v[2] = v[0]; // here
                return;
            }
            v[0] = one; // and here
            __threadfence();
            if (BUG(blockIdx.x != 3, true)) atomicAdd(&v[1], 1);
        }
        MAIN {
            int *v = zeros<int>(3);
            confirm<<<8, 1>>>(v, 1);
            show(v, 3, 2);
        }
    """)
    def test_one_storer_of_many_was_not_waited_for(self):
        self.expect_race("thread 0 of block 3 writes", twin=1)


class Gaps(KernelCase):
    def expect_gap(self, words):
        result = self.run_every_way()
        self.assertEqual(result.findings, [], result.stderr)
        self.assertIn(words, result.stderr)
        self.assertNotIn("; no findings\n", result.stderr)

    @program("""
        __global__ void busy(int *v) {
            for (int i = 0; i < 100000; i++) {
                while (atomicCAS(&v[1], 0, 1)) {}
                __threadfence();
                v[0]++;
                __threadfence();
                atomicExch(&v[1], 0);
            }
        }
        MAIN {
            int *v = zeros<int>(2);
            busy<<<4, 1>>>(v);
            show(v, 2);
        }
    """)
    def test_more_locking_than_is_followed(self):
        self.expect_gap("kernel `busy` that come after more fences and flags")

    @program("""
        __global__ void product(double *v, const double *factor) {
            double a = factor[id()], c = 0, d = 0;
            asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%2}, {%0, %1};"
                         : "+d"(c), "+d"(d) : "d"(a));
            v[id()] = c != d;
        }
        MAIN {
            double *v = fresh<double>(32), *factor = fresh<double>(32);
            product<<<1, 32>>>(v, factor);
            cudaFree(factor);
            show(v, 32);
        }
    """)
    def test_unwritten_factors(self):
        self.expect_gap("that kernel `product` gives to tensor cores")


class NoAlarm(KernelCase):
    @program("""
        __device__ unsigned finished;
        __global__ void last_block(volatile int *parts, int *out) {
            __shared__ bool last;
            if (threadIdx.x == 0) {
                parts[blockIdx.x] = blockIdx.x;
                __threadfence();
                last = atomicInc(&finished, gridDim.x) == gridDim.x - 1;
            }
            __syncthreads();
            if (!last) return;
            atomicAdd(out, parts[threadIdx.x]);
            if (threadIdx.x == 0) finished = 0;
        }
        MAIN {
            int *parts = fresh<int>(8), *out = zeros<int>(1);
            last_block<<<8, 8>>>(parts, out);
            last_block<<<8, 8>>>(parts, out);
            cudaFree(parts);
            show(out, 1);
        }
    """)
    def test_the_last_block_resets_the_counter(self):
        self.expect_clean(2 * 28)

    @program("""
        __global__ void bitonic(int *out) {
            __shared__ int keys[256];
            unsigned t = threadIdx.x;
            keys[t] = t * 77 % 256;
            __syncthreads();
            for (unsigned size = 2; size <= 256; size *= 2)
                for (unsigned step = size / 2; step; step /= 2) {
                    unsigned other = t ^ step;
                    if (other > t && ((t & size) == 0) == (keys[t] > keys[other])) {
                        int key = keys[t];
                        keys[t] = keys[other];
                        keys[other] = key;
                    }
                    __syncthreads();
                }
            out[id()] = keys[t];
        }
        MAIN {
            int *out = fresh<int>(512);
            bitonic<<<2, 256>>>(out);
            show(out, 512, 300);
        }
    """)
    def test_bitonic_sort(self):
        self.expect_clean(44)

    @program("""
        __global__ void interleave(char *bytes, short *shorts) {
            int i = threadIdx.x * gridDim.x + blockIdx.x;
            bytes[i] = i;
            shorts[i] = bytes[i] + 1;
        }
        MAIN {
            char *bytes = fresh<char>(99);
            short *shorts = fresh<short>(99);
            interleave<<<3, 33>>>(bytes, shorts);
            cudaFree(bytes);
            show(shorts, 99, 50);
        }
    """)
    def test_neighbouring_bytes_from_different_blocks(self):
        self.expect_clean(51)

    @program("""
        __global__ void sieve(char *composite, int n) {
            __shared__ int limit;
            limit = n;
            __syncthreads();
            for (int factor = id() + 2, i = factor * factor; i < limit; i += factor) composite[i] = 1;
        }
        MAIN {
            char *composite = zeros<char>(1000);
            sieve<<<2, 16>>>(composite, 1000);
            show(composite, 1000, 997);
        }
    """)
    def test_threads_store_the_same_value(self):
        self.expect_clean(0)

    @program("""
        __device__ void acquire(int *lock) { while (atomicExch(lock, 1)) {} __threadfence(); }
        __device__ void release(int *lock) { __threadfence(); atomicExch(lock, 0); }
        __global__ void transfer(int *locks, int *balances) {
            int from = id() % 7, to = 7 + id() % 5;
            acquire(locks + from), acquire(locks + to);
            balances[from]--, balances[to]++;
            release(locks + to), release(locks + from);
        }
        MAIN {
            int *locks = zeros<int>(12), *balances = zeros<int>(12);
            transfer<<<7, 40>>>(locks, balances);
            cudaFree(locks);
            show(balances, 12);
        }
    """)
    def test_nested_locks_taken_by_every_lane(self):
        self.expect_clean(-40)

    @program("""
        __global__ void block_lock(int *out) {
            __shared__ int lock, sum;
            if (threadIdx.x == 0) lock = sum = 0;
            __syncthreads();
            while (atomicCAS_block(&lock, 0, 1)) {}
            __threadfence_block();
            sum += threadIdx.x;
            __threadfence_block();
            atomicExch_block(&lock, 0);
            __syncthreads();
            if (threadIdx.x == 0) out[blockIdx.x] = sum;
        }
        MAIN {
            int *out = fresh<int>(2);
            block_lock<<<2, 70>>>(out);
            show(out, 2, 1);
        }
    """)
    def test_block_scope_is_enough_within_a_block(self):
        self.expect_clean(69 * 70 / 2)

    @program("""
        __global__ void climb(volatile int *tree, int *visits, int leaves) {
            int node = leaves + id();
            tree[node] = 1;
            for (node /= 2; node; node /= 2) {
                __threadfence();
                if (atomicAdd(&visits[node], 1) == 0) return;
                __threadfence();
                tree[node] = tree[2 * node] + tree[2 * node + 1];
            }
        }
        MAIN {
            int *tree = zeros<int>(1024), *visits = zeros<int>(512);
            climb<<<8, 64>>>(tree, visits, 512);
            cudaFree(visits);
            show(tree, 1024, 1);
        }
    """)
    def test_the_second_child_climbs_the_tree(self):
        self.expect_clean(512)

    @program("""
        __device__ unsigned arrived;
        __device__ void wait_for_grid(unsigned goal) {
            __syncthreads();
            if (threadIdx.x == 0) {
                __threadfence();
                atomicAdd(&arrived, 1);
                while (atomicAdd(&arrived, 0) < goal) {}
                __threadfence();
            }
            __syncthreads();
        }
        __global__ void shift(volatile int *data) {
            for (int turn = 0; turn < 3; turn++) {
                int value = data[(id() + 32) % 128];
                wait_for_grid(8 * turn + 4);
                data[id()] = value;
                wait_for_grid(8 * turn + 8);
            }
        }
        MAIN {
            int *data = ramp<int>(128);
            shift<<<4, 32>>>(data);
            show(data, 128);
        }
    """)
    def test_order_passes_through_barriers_and_fences(self):
        self.expect_clean(96)

    @program("""
        __global__ void pipe_through(volatile int *ring, int *head, int *tail, int *out) {
            for (int i = 0; i < 100; i++)
                if (blockIdx.x == 1) {
                    while (i - atomicAdd(tail, 0) >= 4) {}
                    __threadfence();
                    ring[i % 4] = i;
                    __threadfence();
                    atomicAdd(head, 1);
                } else {
                    while (atomicAdd(head, 0) <= i) {}
                    __threadfence();
                    *out += ring[i % 4];
                    __threadfence();
                    atomicAdd(tail, 1);
                }
        }
        MAIN {
            int *ring = fresh<int>(4), *ends = zeros<int>(2), *out = zeros<int>(1);
            pipe_through<<<2, 1>>>(ring, ends, ends + 1, out);
            cudaFree(ring), cudaFree(ends);
            show(out, 1);
        }
    """)
    def test_ring_buffer_between_blocks(self):
        self.expect_clean(4950)

    @program("""
        __global__ void add_by_cas(double *sum) {
            unsigned long long *bits = (unsigned long long *)sum, old = *bits, assumed;
            do {
                assumed = old;
                old = atomicCAS(bits, assumed, __double_as_longlong(1 + __longlong_as_double(assumed)));
            } while (assumed != old);
        }
        MAIN {
            double *sum = zeros<double>(1);
            add_by_cas<<<3, 50>>>(sum);
            show(sum, 1);
        }
    """)
    def test_the_plain_load_that_starts_a_cas_loop(self):
        self.expect_clean(150)

    @program("""
        __global__ void shrink(int *out) {
            __shared__ int part[32];
            int t = threadIdx.x;
            part[t] = 1;
            __syncwarp();
            for (int step = 16; step; step /= 2)
                if (t < step) {
                    part[t] += part[t + step];
                    __syncwarp((1u << step) - 1);
                }
            if (t == 0) *out = part[0];
        }
        MAIN {
            int *out = fresh<int>(1);
            shrink<<<1, 32>>>(out);
            show(out, 1);
        }
    """)
    def test_syncwarp_with_shrinking_masks(self):
        self.expect_clean(32)

    @program("""
        __global__ void many_barriers(int *out) {
            __shared__ int counts[2];
            counts[threadIdx.x] = 0;
            for (int i = 0; i < 70000; i++) {
                __syncthreads();
                counts[(threadIdx.x + i) % 2]++;
            }
            __syncthreads();
            out[threadIdx.x] = counts[threadIdx.x];
        }
        MAIN {
            int *out = fresh<int>(2);
            many_barriers<<<1, 2>>>(out);
            show(out, 2);
        }
    """)
    def test_more_barriers_than_16_bits_count(self):
        self.expect_clean(70000)

    @program("""
        __global__ void unlock_by_store(int *v) {
            while (atomicCAS(&v[1], 0, 1)) {}
            __threadfence();
            v[0] += 1;
            __threadfence();
            *(volatile int *)&v[1] = 0;
        }
        MAIN {
            int *v = zeros<int>(2);
            unlock_by_store<<<4, 2>>>(v);
            show(v, 2);
        }
    """)
    def test_lock_released_by_a_volatile_store(self):
        self.expect_clean(8)

    @program("""
        __global__ void take_turns(int *v) {
            volatile int *serving = &v[2];
            int ticket = atomicAdd(&v[1], 1);
            while (*serving != ticket) {}
            __threadfence();
            v[0] += 1;
            __threadfence();
            *serving = ticket + 1;
        }
        MAIN {
            int *v = zeros<int>(3);
            take_turns<<<8, 1>>>(v);
            show(v, 3);
        }
    """)
    def test_ticket_lock(self):
        self.expect_clean(8)
