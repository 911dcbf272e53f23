"""Each kind of proof: the right program is proved, and its faulty twin is still reported."""

from kernel_cases import KernelCase, program


class Proofs(KernelCase):
    def expect_proof(self, *lines):
        """Of the right twin. Each line starts as given."""
        result = self.run_program("-DFIXED", env={"HEDDLE_PRINT_PROOFS": "1"})
        said = [line.split(": ", 1)[1] for line in result.stderr.splitlines() if line.startswith("proof of")]
        self.assertEqual([line.split(":")[0] for line in said], list(lines), result.stderr)

    @program("""
        __global__ void tally(float *sums, int turns) {
            for (int k = 0; k < turns; k++)
                sums[k * 32 + threadIdx.x] += 1; // here
        }
        MAIN {
            float *sums = zeros<float>(32 * 40000);
            tally<<<1, 32>>>(sums, BUG(40001, 40000));
            show(sums, 32 * 40000, 77);
        }
    """)
    def test_the_last_turn_of_a_long_loop(self):
        result = self.run_every_way()
        self.assertEqual(set(result.findings), {("out-of-bounds", self.line("// here"))}, result.stderr)
        self.expect_clean_twin(1)
        self.expect_proof("whole")

    @program("""
        __global__ void follow(int *next, int steps) {
            if (threadIdx.x >= BUG(2, 1)) return;
            for (int at = 0; steps--;) at = next[at]++; // here
        }
        MAIN {
            int *next = zeros<int>(64);
            follow<<<1, 32>>>(next, 3);
            show(next, 64);
        }
    """)
    def test_a_thread_that_is_alone_cannot_race(self):
        self.assertEqual({kind for kind, _ in self.run_program().findings}, {"data-race"})
        self.expect_clean_twin(2)
        self.expect_proof("bounds of next")

    @program("""
        __global__ void relax(int *out, int turns) {
            __shared__ int ring[64];
            int t = threadIdx.x, mine = t;
            for (int k = 0; k < turns; k++) {
                ring[t] = mine; // here
                __syncthreads();
                mine = ring[63 - t]; // and here
                if (k != BUG(700, -1)) __syncthreads();
            }
            out[t] = mine;
        }
        MAIN {
            int *out = fresh<int>(64);
            relax<<<1, 64>>>(out, 1001);
            show(out, 64);
        }
    """)
    def test_one_turn_without_its_barrier(self):
        self.expect_race(twin=63)
        self.expect_proof("whole")

    @program("""
        struct Body { double place, speed, mass; };
        __global__ void pull(Body *bodies, const int *partner) {
            int i = id();
            double other = bodies[partner[i]].BUG(speed, place); // here
            bodies[i].speed = other + 1; // and here
        }
        MAIN {
            Body *bodies = zeros<Body>(128);
            int *partner = zeros<int>(128);
            pull<<<2, 64>>>(bodies, partner);
            cudaFree(partner);
            show((double *)bodies, 384, 4);
        }
    """)
    def test_a_field_that_nothing_changes(self):
        self.expect_race(twin=1)
        self.expect_proof("bounds of bodies")

    @program("""
        __global__ void publish(const int *in, int *out) {
            __shared__ int tile[64];
            tile[threadIdx.x] = in[id()];
            __syncthreads();
            out[blockIdx.x / BUG(2, 1)] = tile[5] * 2; // here
        }
        MAIN {
            int *in = ramp<int>(256), *out = zeros<int>(4);
            publish<<<4, 64>>>(in, out);
            cudaFree(in);
            show(out, 4, 1);
        }
    """)
    def test_a_value_that_is_the_same_only_within_a_block(self):
        self.expect_race(twin=138)
        self.expect_proof("whole")

    @program("""
        __global__ void greatest(const unsigned *in, unsigned *best) {
            unsigned seen = *best, expected;
            do {
                expected = seen;
                seen = atomicCAS(best, expected, max(expected, in[id()])); // and here
            } while (seen != expected);
            if (BUG(id() == 9, false)) *best = 3; // here
        }
        MAIN {
            unsigned *in = ramp<unsigned>(256), *best = zeros<unsigned>(1);
            greatest<<<4, 64>>>(in, best);
            cudaFree(in);
            show(best, 1);
        }
    """)
    def test_a_store_beside_a_compare_and_swap_loop(self):
        self.assertIn("data-race", [kind for kind, _ in self.run_program().findings])
        self.expect_clean_twin(255)
        self.expect_proof("whole")

    @program("""
        __global__ void vote(const int *choice, int *out) {
            __shared__ int counts[64];
            if (threadIdx.x != BUG(7, 99)) counts[threadIdx.x] = 0;
            __syncthreads();
            atomicAdd(&counts[choice[threadIdx.x]], 1); // here
            __syncthreads();
            out[threadIdx.x] = counts[3];
        }
        MAIN {
            int *choice = ramp<int>(64), *out = fresh<int>(64);
            vote<<<1, 64>>>(choice, out);
            cudaFree(choice);
            show(out, 64);
        }
    """)
    def test_a_bin_that_was_not_cleared(self):
        self.expect("uninitialized-read", twin=1)
        self.expect_proof("bounds of counts")

    @program("""
        __global__ void settle(const int *turns, int *out) {
            int i = id();
            out[i] = i; // here
            for (int k = 0; k < turns[blockIdx.x]; k++) __syncthreads();
            int other = out[BUG(i ^ 1, i)]; // and here
            out[128 + i] = other;
        }
        MAIN {
            int *turns = ramp<int>(2), *out = fresh<int>(256);
            settle<<<2, 64>>>(turns, out);
            cudaFree(turns);
            show(out, 256, 130);
        }
    """)
    def test_a_barrier_that_depends_on_data(self):
        self.expect_race(twin=2)
        self.expect_proof("bounds of (other pointers)")

    @program("""
        __global__ void total(int *out) {
            __shared__ int of_warp[32];
            int t = threadIdx.x;
            if (t % 32 == 0) of_warp[__mul24(t, 2) / 64] = t;
            __syncthreads();
            if (t < blockDim.x / BUG(31.f, 32.f)) out[abs(t - 2)] = of_warp[t] + 1; // here
        }
        MAIN {
            int *out = zeros<int>(3);
            total<<<1, 64>>>(out);
            show(out, 3, 1);
        }
    """)
    def test_a_limit_that_is_a_float(self):
        self.expect("uninitialized-read", twin=33)
        self.expect_proof("whole")

    @program("""
        struct View {
            int *cells, length, steps[2];
            __device__ int &operator[](int i) const { return cells[i]; }
        };
        __global__ void shift(View from, View to) {
            if (id() < from.length) to[id() * to.steps[0]] = from[id()]; // here
        }
        MAIN {
            int *in = ramp<int>(100), *out = fresh<int>(100);
            shift<<<2, 64>>>({in, 100, {1}}, {out, 100, {BUG(2, 1)}});
            cudaFree(in);
            show(out, 100, 7);
        }
    """)
    def test_pointers_and_sizes_in_a_struct(self):
        self.expect("out-of-bounds", twin=7)
        self.expect_proof("whole")

    @program("""
        __global__ void turn(const int *in, int *out, int width, int height) {
            int row = id() / width, column = id() % width;
            if (row < height) out[column * BUG(6, 7) + row] = in[id()]; // here
        }
        MAIN {
            int *in = ramp<int>(350), *out = zeros<int>(350);
            turn<<<6, 64>>>(in, out, 50, 7);
            cudaFree(in);
            show(out, 350, 8);
        }
    """)
    def test_rows_that_do_not_end_with_blocks(self):
        self.expect_race(twin=51)
        self.expect_proof("whole")

    @program("""
        struct Tensor { int *cells, rank, sizes[3], strides[3]; };
        __global__ void number(Tensor t) {
            int rest = id(), offset = 0;
            for (int d = 0; d < t.rank; d++) offset += rest % t.sizes[d] * t.strides[d], rest /= t.sizes[d];
            t.cells[offset] = id(); // here
        }
        MAIN {
            int *cells = fresh<int>(120);
            number<<<3, 40>>>({cells, 2, {12, 10}, {1, 12}});
            number<<<3, 40>>>({cells, 2, {12, 10}, {BUG(11, 10), 1}});
            show(cells, 120, 1);
        }
    """)
    def test_strides_in_a_struct_that_change(self):
        self.expect("out-of-bounds", twin=12)
        self.expect_proof("whole", "whole")

    @program("""
        struct Taps { int count, offsets[3]; };
        __global__ void blur(Taps taps, int *out) {
            __shared__ int tile[64];
            tile[threadIdx.x] = threadIdx.x;
            __syncthreads();
            int sum = 0;
            for (int k = 0; k < taps.count && threadIdx.x < 60; k++) sum += tile[threadIdx.x + taps.offsets[k]]; // here
            out[threadIdx.x] = sum;
        }
        MAIN {
            int *out = fresh<int>(64);
            blur<<<1, 64>>>({3, {0, 1, 2}}, out);
            blur<<<1, 64>>>({3, {0, 1, BUG(5, 4)}}, out);
            show(out, 64, 1);
        }
    """)
    def test_offsets_in_a_struct_that_index_shared_memory(self):
        self.expect("out-of-bounds", twin=8)
        self.expect_proof("whole", "whole")

    @program("""
        __global__ void look_up(const int *table, int *out, int width) {
            int place[2] = {id() / width, id() % width}, row = place[0], column = place[1], sum = 0;
            for (int k = 0; k < table[column]; k++) sum += table[k];
            out[row * BUG(49, 50) + column] = sum; // here
        }
        MAIN {
            int *table = ramp<int>(50), *out = zeros<int>(400);
            look_up<<<6, 64>>>(table, out, 50);
            cudaFree(table);
            show(out, 400, 54);
        }
    """)
    def test_one_buffer_by_itself(self):
        self.expect_race(twin=6)
        self.expect_proof("bounds of table")
