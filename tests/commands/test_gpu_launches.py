"""How checked launches are run for a GPU: proofs, hoisted guards, second attempts, waits, and what passes through."""

from harness import GPU_EMULATED, ROOT
from kernel_cases import KernelCase, program


class Launches(KernelCase):
    """On the CPU back end. LaunchesOnGpu runs the same."""

    def run_program(self, *options, env=None):
        return super().run_program(*options, env=GPU_EMULATED)

    def run_every_way(self, *options):
        return self.run_program(*options)

    @program("""
        __global__ void row_sums(const int *starts, const int *values, int *sums) {
            int sum = 0;
            for (int j = starts[id()]; j < starts[id() + 1]; j++) sum += values[j]; // here
            sums[id()] = sum;
        }
        MAIN {
            int host[65], *starts = fresh<int>(65), *values = ramp<int>(640), *sums = fresh<int>(64);
            for (int i = 0; i < 65; i++) host[i] = 10 * i;
            host[64] += BUG(1, 0);
            cudaMemcpy(starts, host, sizeof host, cudaMemcpyHostToDevice);
            row_sums<<<1, 64>>>(starts, values, sums);
            cudaFree(starts), cudaFree(values);
            show(sums, 64, 63);
        }
    """)
    def test_the_last_turn_of_a_hoisted_loop_is_checked(self):
        self.expect("out-of-bounds", "reads element 640 of `values`", first=(0, 63), count=1, twin=sum(range(630, 640)))

    @program("""
        __global__ void downwards(const int *from, const int *values, int *sums, int step) {
            int sum = 0;
            for (int j = from[id()] + 100; j >= BUG(-3, 0); j -= step) sum += values[j]; // here
            sums[id()] = sum;
        }
        MAIN {
            int *from = zeros<int>(32), *values = ramp<int>(101), *sums = fresh<int>(32);
            downwards<<<1, 32>>>(from, values, sums, 3);
            cudaFree(from), cudaFree(values);
            show(sums, 32);
        }
    """)
    def test_a_hoisted_loop_may_count_down_by_any_step(self):
        self.expect("out-of-bounds", "reads element -2 of `values`", count=32, twin=sum(range(100, -1, -3)))

    @program("""
        __global__ void tiles(const int *in, int *out, int turns) {
            __shared__ int tile[64];
            int sum = 0;
            for (int turn = 0; turn < turns; turn++) {
                tile[threadIdx.x] = in[turn + threadIdx.x]; // here
                __syncthreads();
                for (int k = 0; k < 64; k++) sum += tile[k] & 1;
                __syncthreads();
            }
            out[id()] = sum;
        }
        MAIN {
            int *in = ramp<int>(2000 + BUG(62, 63)), *out = fresh<int>(64);
            tiles<<<1, 64>>>(in, out, 2000);
            cudaFree(in);
            show(out, 64);
        }
    """)
    def test_a_loop_too_long_to_prove_keeps_its_guards(self):
        self.expect("out-of-bounds", "reads element 2062 of `in`", first=(0, 63), count=1, twin=2000 * 32)

    @program("""
        __global__ void invert(float *values, const int *order) {
            float value = values[order[id()]] + BUG(-1, 1);
            values[order[id()]] = 1 / value; // here
        }
        MAIN {
            float *values = ramp<float>(4096);
            int *order = ramp<int>(4096);
            invert<<<16, 256>>>(values, order);
            cudaFree(order);
            show(values, 4096, 3);
        }
    """)
    def test_a_second_attempt_starts_from_the_same_input(self):
        result = self.expect("nan", "division", first=(0, 1), count=1, twin=0.25)
        self.assertEqual(result.stdout, "0.5\n")

    @program("""
        __global__ void halve(float *values, float by) { values[id()] /= by; } // here
        MAIN {
            float *values = ramp<float>(32);
            for (int i = 0; i < 1500; i++) halve<<<1, 32>>>(values, BUG(i != 1400, 1));
            show(values, 32, 5);
        }
    """)
    def test_a_launch_that_is_only_queued_is_heard_later(self):
        self.expect("nan", count=32, twin=5)

    @program("""
        __global__ void pick(const int *steps, const int *in, int *out, int turn) {
            int from = (int)threadIdx.x * steps[turn] % 100;
            out[threadIdx.x] = in[from]; // here
        }
        MAIN {
            int *steps = ramp<int>(300), *in = ramp<int>(100), *out = fresh<int>(4), last = BUG(1000000001, 1);
            cudaMemcpy(steps + 299, &last, sizeof last, cudaMemcpyHostToDevice);
            for (int turn = 0; turn < 300; turn++) pick<<<1, 4>>>(steps, in, out, turn);
            cudaFree(steps), cudaFree(in);
            show(out, 4, 3);
        }
    """)
    def test_the_last_of_many_brief_launches_is_still_traced(self):
        self.expect("out-of-bounds", "reads element -93 of `in`", "in 64 bits", first=(0, 3), count=1, twin=3)

    @program("""
        __global__ void mirror(const int *order, int *out) {
            __shared__ int tile[32];
            tile[order[threadIdx.x]] = blockIdx.x; // here
            if (BUG(blockIdx.x != 5900, true)) __syncthreads();
            out[id()] = tile[31 - threadIdx.x]; // and here
        }
        MAIN {
            int *order = ramp<int>(32), *out = fresh<int>(32 * 6000);
            mirror<<<6000, 32>>>(order, out);
            cudaFree(order);
            show(out, 32 * 6000, 32 * 5999);
        }
    """)
    def test_more_blocks_than_slots(self):
        self.expect_race("of block 5900", twin=5999)

    @program("""
        __global__ void put(const int *at, int *out, int offset) { out[at[id()] + offset] = 1; }
        MAIN {
            int *at = ramp<int>(512), *out = zeros<int>(1024);
            cudaStream_t first, second;
            cudaStreamCreate(&first), cudaStreamCreate(&second);
            put<<<2, 256, 0, first>>>(at, out, 0);
            put<<<2, 256, 0, second>>>(at, out, BUG(256, 512)); // here
            cudaDeviceSynchronize();
            cudaFree(at);
            show(out, 1024, 700);
        }
    """)
    def test_streams_race_where_nothing_is_proved(self):
        self.expect("stream-race", twin=1)

    @program("""
        __global__ void mark(const int *at, int *out) { out[2 * at[id()] + blockIdx.y] = 1; }
        __global__ void total(const int *at, const int *in, int *sum) { atomicAdd(sum, in[at[id()] + 40000]); } // here
        MAIN {
            int *at = ramp<int>(32768), *marks = fresh<int>(100000), *sum = zeros<int>(1);
            mark<<<dim3(128, BUG(1, 2)), 256>>>(at, marks);
            total<<<1, 64>>>(at, marks, sum);
            cudaFree(at), cudaFree(marks);
            show(sum, 1);
        }
    """)
    def test_written_bytes_outlast_their_launch(self):
        self.expect("uninitialized-read", first=(0, 1), count=32, twin=64)

    @program("""
        __global__ void put(const int *zero, int4 *out) {
            if (BUG(id() != 40000, true)) out[id() + *zero] = {1, 1, 1, 1};
        }
        __global__ void total(const int *zero, const int4 *in, int *sum) { atomicAdd(sum, in[id() + *zero].x); } // here
        MAIN {
            int *zero = zeros<int>(1), *sum = zeros<int>(1);
            int4 *most = fresh<int4>(70000);
            put<<<256, 256>>>(zero, most);
            cudaMemset(most + 69999, 0, sizeof *most);
            cudaMemset(most + 65536, 0, sizeof *most);
            total<<<256, 256>>>(zero, most + 1, sum);
            cudaFree(zero), cudaFree(most);
            show(sum, 1);
        }
    """)
    def test_one_hole_among_whole_stretches(self):
        self.expect("uninitialized-read", first=(156, 63), count=1, twin=65535)

    @program("""
        __global__ void vote_then_store(int *out) {
            int votes = 0;
            if (threadIdx.x < 20) votes = __popc(__ballot_sync(BUG(0xffffffff, 0xfffff), 1)); // here
            out[id()] = votes;
        }
        MAIN {
            int *out = fresh<int>(32);
            vote_then_store<<<1, 32>>>(out);
            show(out, 32);
        }
    """)
    def test_lanes_that_go_round_a_vote_and_then_exit(self):
        self.expect("warp-mask", "0xfff00000", count=20, twin=20)

    @program("""
        __global__ void logarithms(float *values) {
            values[id()] = logf(values[id()] + BUG(0, 1)); // here
        }
        MAIN {
            float *values = ramp<float>(32);
            logarithms<<<1, 32>>>(values);
            show(values, 32);
        }
    """)
    def test_the_logarithm_of_zero(self):
        self.expect("nan", first=(0, 0), count=1, twin=0)

    @program("""
        struct Shape { __device__ virtual int sides(const int *table) const = 0; };
        struct Square : Shape {
            __device__ int sides(const int *table) const override { return table[BUG(8, 4)]; } // here
        };
        struct Circle : Shape { __device__ int sides(const int *) const override { return 0; } };
        __global__ void make(Shape **shapes) { shapes[0] = new Circle, shapes[1] = new Square; }
        __global__ void ask(Shape **shapes, const int *table, int *out) { out[id()] = shapes[id()]->sides(table); }
        __global__ void unmake(Shape **shapes) { free(shapes[id()]); }
        MAIN {
            Shape **shapes = fresh<Shape *>(2);
            int *table = ramp<int>(8), *out = fresh<int>(2);
            make<<<1, 1>>>(shapes);
            ask<<<1, 2>>>(shapes, table, out);
            unmake<<<1, 2>>>(shapes);
            cudaFree(shapes), cudaFree(table);
            show(out, 2, 1);
        }
    """)
    def test_through_a_virtual_call(self):
        self.expect("out-of-bounds", first=(0, 1), count=1, twin=4)

    @program("""
        __global__ void copy_in(const int *in, int *out) {
            __shared__ int tile[32];
            unsigned to = (unsigned)__cvta_generic_to_shared(&tile[threadIdx.x]);
            const int *from = in + threadIdx.x + BUG(1, 0);
            asm volatile("cp.async.ca.shared.global [%0], [%1], 4;" ::"r"(to), "l"(from) : "memory"); // here
            asm volatile("cp.async.wait_all;" ::: "memory");
            __syncthreads();
            out[threadIdx.x] = tile[31 - threadIdx.x];
        }
        MAIN {
            int *in = ramp<int>(32), *out = zeros<int>(32);
            copy_in<<<1, 32>>>(in, out);
            cudaFree(in);
            show(out, 32, 1);
        }
    """)
    def test_an_asynchronous_copy_has_bounds(self):
        self.assertNotIn("unchecked", self.expect("out-of-bounds", count=1, twin=30).report)

    @program("""
        __global__ void stage(const int *in, int *out) {
            __shared__ __align__(16) int tile[32];
            tile[31 - threadIdx.x] = in[threadIdx.x];
            __syncthreads();
            unsigned row = (unsigned)__cvta_generic_to_shared(&tile[threadIdx.x % 8 * 4]), pair;
            asm volatile("ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];" : "=r"(pair) : "r"(row) : "memory");
            out[threadIdx.x + BUG(1, 0)] = pair; // here
        }
        MAIN {
            int *in = ramp<int>(32), *out = zeros<int>(32);
            stage<<<1, 32>>>(in, out);
            cudaFree(in);
            show(out, 32, 1);
        }
    """)
    def test_what_passes_through_is_named_and_the_rest_is_checked(self):
        result = self.expect("out-of-bounds", count=1, twin=30)
        self.assertIn("; unchecked: `ldmatrix` in kernel `stage`;", result.stderr)
        self.assertEqual(result.report["unchecked"], [{"message": "`ldmatrix` in kernel `stage`", "kernel": "stage"}])

    def expect_gap(self, words, number):
        """The run names it, and the twin's has none."""
        result, twin = self.run_program(), self.run_program("-DFIXED")
        self.assertEqual(result.findings, [], result.stderr)
        (gap,) = result.report["unchecked"]
        self.assertIn(words, gap["message"])
        self.assert_clean(twin, number)
        self.assertNotIn("unchecked", twin.report)

    @program("""
        __global__ void take_tickets(int *tickets, int *total) {
            int ticket = atomicAdd(tickets, 1);
            while (BUG(atomicAdd(tickets + 1, 0) != ticket, false)) continue;
            BUG(*total += ticket, atomicAdd(total, ticket));
            __threadfence();
            atomicAdd(tickets + 1, 1);
        }
        MAIN {
            int *tickets = zeros<int>(2), *total = zeros<int>(1);
            take_tickets<<<4, 1>>>(tickets, total);
            cudaFree(tickets);
            show(total, 1);
        }
    """)
    def test_an_order_that_rests_on_a_flag_is_a_gap(self):
        self.expect_gap("in kernel `take_tickets` between accesses that a flag or a lock may order", 6)

    @program("""
        __global__ void pass_along(const int *index, int *values, int turns) {
            for (int turn = 0; turn < turns; turn++) {
                values[index[(threadIdx.x + turn) % 32]]++;
                __syncwarp();
            }
        }
        MAIN {
            int *index = ramp<int>(32), *values = zeros<int>(32);
            pass_along<<<1, 32>>>(index, values, BUG(520, 500));
            cudaFree(index);
            show(values, 32);
        }
    """)
    def test_too_many_steps_to_count_are_a_gap(self):
        self.expect_gap("`pass_along`, which passes too many barriers", 500)

    @program("""
        // Stores that only turn out equal need access records.
        __global__ void mark_blocks(const int *zero, char *marks) { marks[blockIdx.x / 2] = 1 + zero[blockIdx.x % 2]; }
        MAIN {
            const int blocks = (1 << 18) + BUG(1, 0);
            int *zero = zeros<int>(2);
            char *marks = zeros<char>(blocks);
            mark_blocks<<<blocks, 1>>>(zero, marks);
            cudaFree(zero);
            show(marks, blocks);
        }
    """)
    def test_too_many_blocks_to_number_are_a_gap(self):
        self.expect_gap("`mark_blocks`, which has too many blocks", 1)

    @program("""
        __global__ void keep_squares(int *out, int count) {
            int squares[32];
            for (int i = 0; i < count; i++) squares[i] = i * i;
            out[id()] = squares[id()];
        }
        MAIN {
            int *out = fresh<int>(32);
            keep_squares<<<1, 32>>>(out, BUG(31, 32));
            show(out, 32, 3);
        }
    """)
    def test_reading_an_unwritten_local_array_is_a_gap(self):
        self.expect_gap("what kernel `keep_squares` read from a local array", 9)

    @program("""
        __global__ void tag_some(void *records) { ((char *)records)[id() * BUG(2, 1)] = 1; }
        MAIN {
            char *records = fresh<char>(32);
            tag_some<<<1, BUG(16, 32)>>>(records);
            show(records, 32);
        }
    """)
    def test_short_holes_of_unknown_type_are_a_gap(self):
        self.expect_gap("short holes in a buffer of unknown type", 1)

    @program("""
        __global__ void overrun_all(int **all, int count) {
            for (int i = 0; i < count; i++) all[i][1] = 1;
        }
        MAIN {
            int *each[130], **all = fresh<int *>(130);
            for (int *&buffer : each) buffer = fresh<int>(1);
            cudaMemcpy(all, each, sizeof each, cudaMemcpyHostToDevice);
            overrun_all<<<1, 1>>>(all, BUG(130, 128));
            for (int *buffer : each) cudaFree(buffer);
            cudaFree(all);
        }
    """)
    def test_faults_past_the_last_record_are_a_gap(self):
        (gap,) = self.run_program().report["unchecked"]
        self.assertIn("further faults in kernel `overrun_all`", gap["message"])
        self.assertNotIn("unchecked", self.run_program("-DFIXED").report)

    @program("""
        __global__ void stash(const int *in, int *out, int count) {
            int kept[32];
            for (int i = 0; i < count; i++) kept[i] = in[i];
            out[id()] = kept[id()] + 1;
        }
        MAIN {
            int *in = BUG(fresh, zeros)<int>(32), *out = fresh<int>(32);
            stash<<<1, 32>>>(in, out, 32);
            cudaFree(in);
            show(out, 32);
        }
    """)
    def test_an_undefined_value_in_a_local_array_is_a_gap(self):
        self.expect_gap("that kernel `stash` keeps in a local array", 1)

    @program("""
        BUG(__constant__, __device__) int gains[32];
        __global__ void set_gains(int *to) { to[id()] = 5; } // here
        MAIN {
            int *address, last;
            cudaGetSymbolAddress((void **)&address, gains);
            set_gains<<<1, 32>>>(address);
            cudaMemcpyFromSymbol(&last, gains, sizeof last);
            printf("%d\\n", last);
        }
    """)
    def test_a_store_to_constant_memory_through_an_argument(self):
        self.expect("invalid-pointer", "writes constant memory", count=32, twin=5)

    def test_lanes_meet_again_whatever_is_checked(self):
        for checks in ("all", "memory"):
            with self.subTest(checks):
                result = self.run_file(
                    ROOT / "tests/commands/device/active_lanes.cu", "--check", checks, env=GPU_EMULATED
                )
                self.assertEqual(result.findings, [], result.stderr)
                self.assert_prints(result, "8 held the lock\n")


class LaunchesOnGpu(Launches):
    device = "gpu"

    @classmethod
    def programs(cls):
        return Launches.programs()
