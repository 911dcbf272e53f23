"""Conflicts that are cleared without an exact attempt, and the races that look just like them."""

from kernel_cases import KernelCase, program


class EqualStores(KernelCase):
    @program("""
        __global__ void verdicts(const int *slot, int *out) {
            out[slot[blockIdx.x]] = blockIdx.x + BUG((id() == 150 * 64 + 40), 0); // here
        }
        MAIN {
            int *slot = ramp<int>(200), *out = fresh<int>(200);
            verdicts<<<200, 64>>>(slot, out);
            cudaFree(slot), show(out, 200, 150);
        }
    """)
    def test_one_lane_of_a_warp_disagrees(self):
        self.expect_race("element 150", twin=150)

    @program("""
        __global__ void visit(const int *next, char *seen) {
            seen[next[id()] * 7 % 5000] = BUG(id() != 12001, 1); // here
        }
        MAIN {
            int *next = ramp<int>(12800);
            char *seen = zeros<char>(5000);
            visit<<<100, 128>>>(next, seen);
            cudaFree(next), show(seen, 5000, 7);
        }
    """)
    def test_a_late_block_stores_what_was_there_before(self):
        self.expect_race("element 4007", twin=1)

    @program("""
        __global__ void early(const int *next, int *seen) {
            seen[next[id()] % 3000] = BUG(id() != 2, 1); // here
        }
        MAIN {
            int *next = ramp<int>(12800), *seen = zeros<int>(3000);
            early<<<100, 128>>>(next, seen);
            cudaFree(next), show(seen, 3000, 2);
        }
    """)
    def test_an_early_block_stores_what_was_there_before(self):
        self.expect_race("element 2", twin=1)

    @program("""
        __global__ void peek(int *flags, int *out) {
            if (id() == 40) *out = flags[BUG(0, 1)]; // here
            flags[0] = 1; // and here
        }
        MAIN {
            int *flags = zeros<int>(2), *out = fresh<int>(1);
            peek<<<50, 64>>>(flags, out);
            cudaFree(out), show(flags, 2);
        }
    """)
    def test_one_storer_has_read_the_word(self):
        self.expect_race(twin=1)

    @program("""
        __global__ void amend(int *flags, int who) {
            flags[0] = 1; // and here
            if (id() == who) flags[BUG(0, 1)] = 2; // here
        }
        MAIN {
            int *flags = zeros<int>(2);
            amend<<<50, 64>>>(flags, -1);
            amend<<<50, 64>>>(flags, -1);
            amend<<<50, 64>>>(flags, 0);
            show(flags, 2);
        }
    """)
    def test_the_first_storer_changes_it_in_a_later_launch(self):
        self.expect_race(twin=1)

    @program("""
        __global__ void pairs(const int *slot, int4 *out) {
            int i = slot[id()] % 100;
            out[i] = make_int4(i, 2, 3, BUG(id() == 3000, 0)); // here
        }
        MAIN {
            int *slot = ramp<int>(3200), *out = fresh<int>(400);
            pairs<<<50, 64>>>(slot, (int4 *)out);
            cudaFree(slot), show(out, 400, 28);
        }
    """)
    def test_the_last_element_of_a_vector_disagrees(self):
        self.expect_race(twin=7)

    @program("""
        __global__ void tally(int *words) {
            if (blockIdx.x < 40) words[0] = 0; // here
            else atomicOr(&words[BUG(0, 1)], 0); // and here
        }
        MAIN {
            int *words = zeros<int>(2);
            tally<<<50, 64>>>(words);
            show(words, 2);
        }
    """)
    def test_an_atomic_meets_equal_stores(self):
        self.expect_race(twin=0)

    @program("""
        __global__ void raise(const int *in, int *changed) {
            if (in[id()] % 3) *changed = 1 + BUG((in[id()] == 9001), 0); // here
        }
        MAIN {
            int *in = ramp<int>(12800), *changed = zeros<int>(1);
            raise<<<100, 128>>>(in, changed);
            cudaFree(in), show(changed, 1);
        }
    """)
    def test_a_word_that_passes_without_a_hook_gets_another_value(self):
        self.expect_race(twin=1)


class WithinBlocks(KernelCase):
    @program("""
        __global__ void swap_pairs(int *scratch, int *out) {
            scratch[id()] = id(); // here
            if (BUG(id() / 32 != 301, true)) __syncwarp();
            out[id()] = scratch[id() ^ 1]; // and here
        }
        MAIN {
            int *scratch = zeros<int>(12800), *out = fresh<int>(12800);
            swap_pairs<<<100, 128>>>(scratch, out);
            cudaFree(scratch), show(out, 12800, 9632);
        }
    """)
    def test_one_warp_does_not_meet(self):
        self.expect_race("of block 75", twin=9633)

    @program("""
        __global__ void reach(int *scratch, int *out, int stray) {
            scratch[id()] = id(); // here
            __syncwarp();
            out[id()] = scratch[id() == stray ? id() - 640 : id() ^ 1]; // and here
        }
        MAIN {
            int *scratch = zeros<int>(12800), *out = fresh<int>(12800);
            for (int i = 0; i < 3; i++) reach<<<100, 128>>>(scratch, out, BUG(i == 2 ? 9000 : -1, -1));
            cudaFree(scratch), show(out, 12800, 9000);
        }
    """)
    def test_a_later_launch_reads_another_block(self):
        self.expect_race("element 8360", twin=9001)

    @program("""
        __global__ void match(const int *keys, int *out) {
            __shared__ int masks[2][8];
            int lane = threadIdx.x % 32, *mine = masks[threadIdx.x / 32], sum = 0;
            if (lane < 8) mine[lane] = 0;
            __syncwarp();
            for (int turn = 0; turn < 4; turn++) {
                int *mask = &mine[(keys[id()] + turn) % 8];
                atomicOr(mask, 1 << lane); // here
                if (BUG(turn != 2, true)) __syncwarp();
                int seen = *mask; // and here
                __syncwarp();
                if (lane == __ffs(seen) - 1) *mask = 0;
                __syncwarp();
                sum += __popc(seen);
            }
            out[id()] = sum;
        }
        MAIN {
            int *keys = ramp<int>(640), *out = fresh<int>(640);
            match<<<10, 64>>>(keys, out);
            cudaFree(keys), show(out, 640, 100);
        }
    """)
    def test_a_load_comes_before_the_warps_atomics_are_over(self):
        self.expect_race(twin=16)


class LaterLaunches(KernelCase):
    @program("""
        __global__ void pass_on(int *cells, int *others, int at, int wrong) {
            if (threadIdx.x == 0) cells[at] = 5;
            __syncwarp();
            if (threadIdx.x == 1) cells[at] += 1;
            if (wrong && threadIdx.x > 30) others[300000] = threadIdx.x; // here
        }
        MAIN {
            int *cells = zeros<int>(400000), *others = zeros<int>(400000);
            for (int i = 0; i < 4; i++) pass_on<<<1, 64>>>(cells, i < 3 ? others : cells, i * 5000, BUG(i == 3, 0));
            cudaFree(others), show(cells, 400000, 15000);
        }
    """)
    def test_a_race_outside_what_the_last_launch_watched(self):
        self.expect_race("element 300000", twin=6)


class CertainRaces(KernelCase):
    @program("""
        __global__ void add_all(float *sums, int n) {
            for (int i = BUG(0, threadIdx.x); i < n; i += BUG(1, blockDim.x)) sums[i] += 1; // here
        }
        MAIN {
            float *sums = zeros<float>(20000);
            add_all<<<1, 256>>>(sums, 20000);
            show(sums, 20000);
        }
    """)
    def test_counting_stops(self):
        self.expect_race("at least 32 of 256", "heddle stopped counting", twin=1)

    @program("""
        __global__ void two_faults(float *sums, int *last, int n) {
            for (int i = 0; i < n; i++) sums[i] += 1; // first
            *last = threadIdx.x; // second
            if (threadIdx.x == 255) sums[n] = 0; // third
        }
        MAIN {
            float *sums = zeros<float>(20000);
            int *last = zeros<int>(1);
            two_faults<<<1, 256>>>(sums, last, 20000);
            cudaFree(last), show(sums, 20000);
        }
    """)
    def test_other_faults_are_still_found(self):
        expected = [("data-race", "// first"), ("data-race", "// second"), ("out-of-bounds", "// third")]
        result = self.run_every_way()
        self.assertCountEqual(result.findings, [(kind, self.line(mark)) for kind, mark in expected], result.stderr)

    @program("""
        __global__ void then_peek(float *sums, float *out, int n) {
            for (int i = 0; i < n; i++) sums[i] += 1;
            if (threadIdx.x == 255) out[0] = out[1] + 1;
        }
        MAIN {
            float *sums = zeros<float>(20000), *out = fresh<float>(2);
            then_peek<<<1, 256>>>(sums, out, 20000);
            cudaFree(out), show(sums, 20000, 19999);
        }
    """)
    def test_another_attempt_starts_from_the_same_bytes(self):
        result = self.run_every_way()
        self.assertCountEqual([kind for kind, _ in result.findings], ["data-race", "uninitialized-read"])
        self.assertEqual(result.stdout, "8\n")  # each warp's lanes add as one

    @program("""
        __global__ void trample(const int *shift, int *out) {
            __shared__ int tile[64];
            tile[threadIdx.x] = 1;
            __syncthreads();
            tile[threadIdx.x] = threadIdx.x; // first
            out[id()] = tile[threadIdx.x / 32 * 32];
            out[id()] += tile[threadIdx.x + shift[blockIdx.x]]; // second
        }
        MAIN {
            int *shift = zeros<int>(50), *out = fresh<int>(50 * 64), one = 1;
            trample<<<50, 64>>>(shift, out);
            cudaMemcpy(shift + 49, &one, sizeof one, cudaMemcpyHostToDevice);
            trample<<<50, 64>>>(shift, out);
            cudaFree(shift), show(out, 50 * 64);
        }
    """)
    def test_a_shared_array_that_races_keeps_its_bounds(self):
        result = self.run_every_way()
        self.assertIn(("out-of-bounds", self.line("// second")), result.findings, result.stderr)
        self.assertEqual({kind for kind, _ in result.findings}, {"data-race", "out-of-bounds"})

    @program("""
        __global__ void crowd(int *out, int last) {
            __shared__ int word, other;
            word = threadIdx.x; // first
            if (blockIdx.x == last) other = threadIdx.x; // second
            __syncthreads();
            out[id()] = word + (blockIdx.x == last ? other : 0);
        }
        MAIN {
            int *out = fresh<int>(1000 * 256);
            crowd<<<1000, 256>>>(out, -1);
            crowd<<<1000, 256>>>(out, 999);
            show(out, 1000 * 256);
        }
    """)
    def test_counting_stops_for_one_shared_array(self):
        result = self.run_every_way()
        self.assertEqual(result.findings, [("data-race", self.line(mark)) for mark in ("// first", "// second")])
        self.assertEqual(result.stderr.count("heddle stopped counting"), 1, result.stderr)
